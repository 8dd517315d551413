/// \file
/// The arithmetic and bitwise operators of predicates.

#include "Numbers/Mantissa.h"
#include "Numbers/WideInteger.h"
#include "QueryNode.h"
#include "Support/ClassTraits.h"

#include <carob/Foundation/Date.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Runtime/Error.h>

#include <bit>
#include <cmath>
#include <format>

namespace carob::detail {
namespace {

[[noreturn]] void throwPredicateDividesByZero() {
    throw Error(ErrorCode::invalidArgument, "the predicate divides by zero");
}

template <class T> T applyBasicOperation(Operation operation, const T& a, const T& b) {
    using enum Operation;
    return operation == add ? a + b : operation == subtract ? a - b : operation == multiply ? a * b : a / b;
}

Number toNumberOperand(const Id& value) {
    return isDecimalObject(value) ? Number::parse(Decimal::from(value).description()) : Number::from(value);
}

/// Errors: typeMismatch if `value` is not an integral number.
WideInteger toIntegerOperand(const Id& value) {
    const Number number = toNumberOperand(value);
    return number.isFloatingPoint() ? WideInteger{Id(number).as<std::int64_t>()}
                                    : widenScalar(number.scalar());
}

Id applyBitwiseOperation(Operation operation, WideInteger a, WideInteger b) {
    using enum Operation;
    if (operation == shiftLeft || operation == shiftRight) {
        if (b < 0 || b > 63)
            throw Error(ErrorCode::outOfRange,
                        std::format("the shift count is {}, but must be at least 0 and less than 64",
                                    describe(narrowToNumber(b))));
        const auto count = static_cast<unsigned>(b);
        return narrowToNumber(operation == shiftLeft ? a * (WideInteger{1} << count) : a >> count);
    }
    const WideInteger bits = operation == bitwiseAnd ? a & b : operation == bitwiseOr ? a | b : a ^ b;
    // The complement of an unsigned value above INT64_MAX has 64 bits, as in C.
    return narrowToNumber(bits < INT64_MIN ? bits & WideInteger{UINT64_MAX} : bits);
}

/// Exponentiation by squaring.
WideInteger raiseToIntegerPower(WideInteger base, WideInteger exponent) {
    WideInteger result = 1;
    for (; exponent != 0; exponent /= 2) {
        if (exponent % 2 != 0)
            result = result * base;
        if (exponent > 1)
            base = base * base;
    }
    return result;
}

/// Exact for an integer or Decimal base and an integer exponent, if the result is representable.
Id raiseToPower(const Id& left, const Id& right) {
    const double base = toDoubleOperand(left);
    const double exponent = toDoubleOperand(right);
    if (base == 0 && exponent < 0)
        throwPredicateDividesByZero();
    const double approximation = std::pow(base, exponent);
    if (isNumber(right.word()) ? Number::from(right).isFloatingPoint() : !Decimal::from(right).isInteger())
        return approximation;
    if (areDecimalOperands(left, right))
        return std::abs(exponent) <= INT32_MAX
                   ? Id(Decimal::from(left).raisedToPower(static_cast<int>(exponent)))
                   : Id(approximation);

    const WideInteger count = toIntegerOperand(right);
    if (Number::from(left).isFloatingPoint() || count < 0 || std::abs(approximation) > 0x1p65)
        return approximation;
    const WideInteger exact = raiseToIntegerPower(toIntegerOperand(left), count);
    return exact < INT64_MIN || exact > UINT64_MAX ? Id(approximation) : Id(narrowToNumber(exact));
}

/// The result is exact even if the quotient has more digits than a Decimal holds. `divisor` is not 0.
Decimal computeDecimalRemainder(const Decimal& dividend, const Decimal& divisor) {
    Decimal::Parts result = dividend.parts();
    const Decimal::Parts modulus = divisor.parts();
    if (result.isNaN || modulus.isNaN)
        return dividend + divisor;
    auto scaledModulus = std::bit_cast<Mantissa>(modulus.mantissa);
    if (!scaleMantissa(scaledModulus, modulus.exponent - result.exponent))
        return dividend;
    LongDivision division(std::bit_cast<Mantissa>(result.mantissa), scaledModulus);
    while (division.remainder != 0 && result.exponent > modulus.exponent) {
        division.digits = 0;
        result.exponent -= division.appendDigits(result.exponent - modulus.exponent);
    }
    result.mantissa = std::bit_cast<decltype(result.mantissa)>(division.remainder);
    return Decimal::fromParts(result);
}

/// Adds seconds to a date, or subtracts seconds or a date from it.
Id applyDateOperation(Operation operation, const Date& date, const Id& right) {
    if (operation == Operation::subtract && right.is<Date>())
        return (date - Date::from(right)).count();
    return Date::fromReferenceSeconds(
        applyBasicOperation(operation, date.referenceSeconds(), toDoubleOperand(right)));
}

inline double convertScalarToDouble(Scalar value) noexcept {
    return value.kind == TypeKind::floatingPoint   ? value.real
           : value.kind == TypeKind::signedInteger ? static_cast<double>(value.integer)
                                                   : static_cast<double>(value.unsignedValue);
}

/// Adds, subtracts, multiplies or divides.
[[gnu::always_inline]] inline Id applyScalarOperation(Operation operation, Scalar a, Scalar b) {
    using enum Operation;
    if (operation == divide && convertScalarToDouble(b) == 0)
        throwPredicateDividesByZero();
    if (a.kind == TypeKind::floatingPoint || b.kind == TypeKind::floatingPoint ||
        (operation == divide && widenScalar(a) % widenScalar(b) != 0))
        return applyBasicOperation(operation, convertScalarToDouble(a), convertScalarToDouble(b));
    if (WideInteger product = 0; operation == multiply)
        return narrowToNumber(__builtin_mul_overflow(widenScalar(a), widenScalar(b), &product)
                                  ? WideInteger{1} << 64U
                                  : product);
    return narrowToNumber(applyBasicOperation(operation, widenScalar(a), widenScalar(b)));
}

} // namespace

double toDoubleOperand(const Id& value) {
    if (isImmediateNumber(value.word()))
        return convertScalarToDouble(scalarIn(value.word()));
    return isDecimalObject(value) ? Decimal::from(value).doubleValue() : Number::from(value).doubleValue();
}

Id computeRemainder(const Id& dividend, const Id& divisor) {
    if (toDoubleOperand(divisor) == 0)
        throwPredicateDividesByZero();
    if (areDecimalOperands(dividend, divisor))
        return computeDecimalRemainder(Decimal::from(dividend), Decimal::from(divisor));
    const Number a = Number::from(dividend);
    const Number b = Number::from(divisor);
    if (a.isFloatingPoint() || b.isFloatingPoint())
        return std::fmod(a.doubleValue(), b.doubleValue());
    return narrowToNumber(widenScalar(a.scalar()) % widenScalar(b.scalar()));
}

Id applyOperation(Operation operation, const Id& left, const Id& right) {
    using enum Operation;
    if (operation >= add && operation != power && isImmediateNumber(left.word()) &&
        isImmediateNumber(right.word()))
        return applyScalarOperation(operation, scalarIn(left.word()), scalarIn(right.word()));
    if (isNilOrNull(left) || isNilOrNull(right))
        return {};
    if (operation < add)
        return applyBitwiseOperation(operation, toIntegerOperand(left), toIntegerOperand(right));
    if (operation == power)
        return raiseToPower(left, right);
    if (!isNumber(left.word()) && operation <= subtract && left.is<Date>())
        return applyDateOperation(operation, Date::from(left), right);
    if (operation == add && !isNumber(right.word()) && right.is<Date>())
        return applyDateOperation(operation, Date::from(right), left);
    if (areDecimalOperands(left, right))
        return applyBasicOperation(operation, Decimal::from(left), Decimal::from(right));
    const Number a = Number::from(left);
    const Number b = Number::from(right);
    return applyScalarOperation(operation, a.scalar(), b.scalar());
}

} // namespace carob::detail
