#include "Mantissa.h"
#include "Support/LeafValue.h"
#include "Support/ValueClass.h"

#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/detail/DecimalLiteral.h>

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <format>
#include <memory>

namespace carob {
namespace detail {

/// The fields are canonical: zero is positive with exponent 0, and the mantissa ends in 0 only if the
/// exponent is at its maximum.
struct DecimalFields {
    __uint128_t mantissa = 0;
    int exponent = 0;
    bool isNegative = false;
    bool isNaN = false;
};

} // namespace detail

CAROB_VALUE_CLASS(Decimal, DecimalFields);

namespace {

using detail::Mantissa;
using detail::mantissaDigitCount;
using detail::maxMantissa;
using detail::scaleMantissa;

constexpr int minDecimalExponent = -128;
constexpr int maxDecimalExponent = 127;

const detail::DecimalFields& getDecimalFields(const Decimal& decimal) noexcept {
    return detail::getPayload<detail::DecimalObject>(decimal);
}

/// Returns the fields of an allocated Decimal. The caller has the only reference to it, so a change of the
/// immutable object cannot be observed.
detail::DecimalFields& getUniqueFields(detail::Word word) noexcept {
    return const_cast<detail::DecimalFields&>(detail::getValueStorage<detail::DecimalObject>(word).payload);
}

bool hasUniqueStorage(const Decimal& decimal) noexcept {
    return !detail::isImmediate(decimal.word()) &&
           detail::Header::isUnique(*detail::toInstance(decimal.word()));
}

/// Whether `exponent` is in the range of a Decimal.
constexpr bool isDecimalExponent(std::int64_t exponent) noexcept {
    return exponent >= minDecimalExponent && exponent <= maxDecimalExponent;
}

[[gnu::always_inline]] inline Decimal storeDecimalFields(const detail::DecimalFields& fields) {
    using Allocator = detail::LeafAllocator<detail::DecimalObject, detail::LeafSlot::decimal>;
    return {detail::Adopt{},
            Allocator::create(fields.mantissa, fields.exponent, fields.isNegative, fields.isNaN)};
}

[[gnu::noinline]] Decimal makeDecimalNaN() {
    return storeDecimalFields({.isNaN = true});
}

/// Returns nothing if the value is too large or too small to represent exactly.
[[gnu::flatten]] std::optional<Decimal> makeExactDecimal(Mantissa mantissa, std::int64_t exponent,
                                                         bool isNegative) {
    if (mantissa == 0)
        return Decimal();
    exponent += detail::removeTrailingZeros(mantissa);
    for (; exponent > maxDecimalExponent && mantissa <= maxMantissa / 10; --exponent)
        mantissa *= 10;
    if (!isDecimalExponent(exponent))
        return std::nullopt;
    return storeDecimalFields({mantissa, static_cast<int>(exponent), isNegative});
}

detail::DecimalLiteral toDecimalLiteral(const detail::DecimalFields& fields) {
    return detail::DecimalLiteral::fromMantissa(fields.mantissa, fields.exponent, fields.isNegative);
}

std::optional<Decimal> makeExactDecimal(const detail::DecimalLiteral& number) {
    const std::optional<Mantissa> mantissa = number.toMantissa();
    return mantissa ? makeExactDecimal(*mantissa, number.exponent, number.isNegative) : std::nullopt;
}

/// Rounds half to even. Errors: outOfRange on overflow, or if a nonzero `number` would round to zero.
Decimal roundToDecimal(const detail::DecimalLiteral& number) {
    const std::int64_t orderOfMagnitude = number.exponent + std::ssize(number.digits);
    for (const int precision : {mantissaDigitCount, mantissaDigitCount - 1}) {
        const std::int64_t power = orderOfMagnitude - precision;
        const detail::DecimalLiteral rounded =
            number.roundToPower(std::max<std::int64_t>(power, minDecimalExponent), Rounding::halfEven);
        if (rounded.digits.empty() && !number.digits.empty())
            throw Error(ErrorCode::outOfRange,
                        std::format("the result, about 1e{}, is too small for a Decimal (minimum 1e-128)",
                                    orderOfMagnitude - 1));
        if (std::optional<Decimal> decimal = makeExactDecimal(rounded))
            return *decimal;
    }
    throw Error(ErrorCode::outOfRange,
                std::format("the result, about 1e{}, is too large for a Decimal (maximum 3.4e165)",
                            orderOfMagnitude - 1));
}

/// Moves `value` to `result`, and returns `result`.
Decimal&& assignDecimal(Decimal& result, Decimal value) noexcept {
    return std::move(result = std::move(value));
}

[[gnu::noinline]] Decimal&& assignMantissaSlowPath(Decimal& result, Mantissa mantissa, std::int64_t exponent,
                                                   bool isNegative) {
    std::optional<Decimal> exact = makeExactDecimal(mantissa, exponent, isNegative);
    return assignDecimal(
        result, exact ? *std::move(exact)
                      : roundToDecimal(detail::DecimalLiteral::fromMantissa(mantissa, exponent, isNegative)));
}

[[gnu::noinline]] Decimal&& assignAllocatedFields(Decimal& result, Mantissa mantissa, int exponent,
                                                  bool isNegative) {
    return assignDecimal(result, storeDecimalFields({mantissa, exponent, isNegative}));
}

/// Assigns a value, rounded as by roundToDecimal(), to `result`, and returns `result`.
[[gnu::always_inline]] inline Decimal&& assignMantissa(Decimal& result, Mantissa mantissa,
                                                       std::int64_t exponent, bool isNegative) {
    if (detail::isMultipleOfTen(mantissa) || !isDecimalExponent(exponent))
        return assignMantissaSlowPath(result, mantissa, exponent, isNegative);
    if (!hasUniqueStorage(result))
        return assignAllocatedFields(result, mantissa, static_cast<int>(exponent), isNegative);
    std::construct_at(&getUniqueFields(result.word()), mantissa, static_cast<int>(exponent), isNegative);
    return std::move(result);
}

int compareMagnitudes(detail::DecimalFields a, detail::DecimalFields b) noexcept {
    if (!scaleMantissa(a.mantissa, a.exponent - b.exponent))
        return 1;
    if (!scaleMantissa(b.mantissa, b.exponent - a.exponent))
        return -1;
    return a.mantissa < b.mantissa ? -1 : a.mantissa > b.mantissa;
}

Decimal requireExactDecimal(std::optional<Decimal> decimal) {
    if (!decimal)
        throw Error(ErrorCode::outOfRange, "the number exceeds the capacity of a Decimal, which is 38 digits "
                                           "with an exponent from -128 to 127");
    return *std::move(decimal);
}

/// Returns the magnitude of the integer part, or `maxMantissa` for NaN or on overflow.
inline Mantissa truncateMagnitude(const detail::DecimalFields& fields) noexcept {
    if (fields.exponent < 0)
        return -fields.exponent < mantissaDigitCount
                   ? detail::divideMantissa(fields.mantissa, detail::getPowerOfTen(-fields.exponent))
                   : 0;
    Mantissa magnitude = fields.mantissa;
    return !fields.isNaN && scaleMantissa(magnitude, fields.exponent) ? magnitude : maxMantissa;
}

[[noreturn, gnu::noinline]] void throwIntegerRangeError(const Decimal& decimal, std::string_view typeName) {
    throw Error(ErrorCode::outOfRange,
                std::format("{} is outside the range of {}", decimal.description(), typeName));
}

constexpr int maxExactPower = 18; // 10^18 is exact as an int64_t and as a double.

/// Stores a double whose mantissa has at most 15 digits, without a conversion to text. Returns false for any
/// other value or type.
inline bool tryStoreShortDecimal(const detail::DecimalFields& fields, const Type& type,
                                 void* value) noexcept {
    const int power = std::abs(fields.exponent);
    if (type.kind != TypeKind::floatingPoint || type.size != sizeof(double) || fields.isNaN ||
        fields.mantissa >= detail::getPowerOfTen(DBL_DIG) || power > maxExactPower)
        return false;
    const auto mantissa =
        static_cast<double>(static_cast<std::int64_t>(fields.mantissa) * (fields.isNegative ? -1 : 1));
    const auto scale = static_cast<double>(static_cast<std::int64_t>(detail::getPowerOfTen(power)));
    // Both operands are exact, so the result is the nearest double, whose shortest text has the same digits.
    *static_cast<double*>(value) = fields.exponent < 0 ? mantissa / scale : mantissa * scale;
    return true;
}

[[gnu::noinline]] void storeLosslesslySlowPath(const Decimal& decimal, const Type& type, void* value) {
    if (!detail::storeDecimal(decimal, type, value))
        throw Error(ErrorCode::typeMismatch, std::format("{} cannot be converted to {} without loss",
                                                         decimal.description(), type.name()));
}

/// Returns `base` to the power `exponent`. Each product keeps 60 digits, so the accumulated rounding error
/// is far below the precision of a Decimal.
detail::DecimalLiteral raiseLiteral(detail::DecimalLiteral base, std::uint32_t exponent) {
    const auto multiplyRounded = [](const detail::DecimalLiteral& a, const detail::DecimalLiteral& b) {
        constexpr std::int64_t precision = 60;
        const detail::DecimalLiteral product = a.multiply(b);
        return product.roundToPower(product.exponent + std::ssize(product.digits) - precision,
                                    Rounding::halfEven);
    };
    detail::DecimalLiteral result = detail::DecimalLiteral::fromInteger(1);
    for (; exponent != 0; exponent >>= 1U) {
        if (exponent % 2 == 1)
            result = multiplyRounded(result, base);
        if (exponent > 1)
            base = multiplyRounded(base, base);
    }
    return result;
}

[[gnu::always_inline]] inline detail::LongDivision startDivision(Mantissa dividend, Mantissa divisor) {
    if (divisor == 0)
        throw Error(ErrorCode::invalidArgument, "division by zero");
    return {dividend, divisor};
}

/// Continues `division`, whose digits are multiplied by 10^`exponent`, until it is exact or has more than 60
/// significant digits.
detail::DecimalLiteral finishQuotient(detail::LongDivision division, int exponent, bool isNegative) {
    constexpr std::size_t precision = 60;
    constexpr int maxDigitsPerStep = 19;
    detail::DecimalLiteral result{isNegative, std::format("{}", division.digits), exponent};
    while (division.remainder != 0 &&
           result.digits.size() <=
               std::min(result.digits.find_first_not_of('0'), result.digits.size()) + precision) {
        division.digits = 0;
        const int count = division.appendDigits(maxDigitsPerStep);
        std::format_to(std::back_inserter(result.digits), "{:0{}}", division.digits, count);
        result.exponent -= count;
    }
    if (division.remainder != 0) { // A sticky digit prevents an inexact quotient from being rounded as a tie.
        result.digits += '1';
        --result.exponent;
    }
    result.normalize();
    return result;
}

[[gnu::noinline]] Decimal raiseWithRounding(const detail::DecimalFields& base, int exponent) {
    return roundToDecimal(raiseLiteral(
        exponent < 0 ? finishQuotient(startDivision(1, base.mantissa), -base.exponent, base.isNegative)
                     : toDecimalLiteral(base),
        static_cast<std::uint32_t>(std::abs(std::int64_t{exponent}))));
}

[[gnu::noinline]] Decimal raiseSlowPath(const Decimal& decimal, int exponent) {
    const detail::DecimalFields& base = getDecimalFields(decimal);
    if (base.isNaN)
        return decimal;
    Mantissa mantissa = base.mantissa;
    if (exponent < 0 || !detail::raiseMantissa(mantissa, static_cast<std::uint32_t>(exponent)))
        return raiseWithRounding(base, exponent);
    Decimal result;
    return assignMantissa(result, mantissa, std::int64_t{base.exponent} * exponent,
                          base.isNegative && exponent % 2 == 1);
}

[[gnu::noinline]] Decimal&& assignScaledSlowPath(Decimal& result, const Decimal& value, int exponent) {
    const detail::DecimalFields& fields = getDecimalFields(value);
    if (fields.isNaN)
        return assignDecimal(result, value);
    return assignMantissa(result, fields.mantissa, std::int64_t{fields.exponent} + exponent,
                          fields.isNegative);
}

} // namespace

Decimal detail::toExactDecimal(const DecimalLiteral& number) {
    return requireExactDecimal(makeExactDecimal(number));
}

Decimal::Decimal(const Number& number) {
    const detail::Scalar value = number.scalar();
    if (value.kind == TypeKind::floatingPoint)
        *this = parse(number.description());
    else if (value.kind == TypeKind::signedInteger)
        assignMantissa(*this,
                       static_cast<Mantissa>(value.integer < 0 ? -__int128_t{value.integer} : value.integer),
                       0, value.integer < 0);
    else
        assignMantissa(*this, value.unsignedValue, 0, false);
}

Decimal Decimal::from(const Id& object) {
    if (detail::isNumber(object.word()))
        return Decimal(Number::from(object));
    return {detail::Adopt{},
            detail::retainValue<detail::DecimalObject>(object, object.word() == detail::emptyDecimalWord)};
}

Decimal Decimal::fromParts(const Parts& parts) {
    return parts.isNaN ? makeDecimalNaN()
                       : requireExactDecimal(makeExactDecimal(std::bit_cast<Mantissa>(parts.mantissa),
                                                              parts.exponent, parts.isNegative));
}

Decimal::Parts Decimal::parts() const noexcept {
    const detail::DecimalFields& fields = getDecimalFields(*this);
    return {std::bit_cast<decltype(Parts::mantissa)>(fields.mantissa), fields.exponent, fields.isNegative,
            fields.isNaN};
}

Decimal Decimal::parse(std::string_view text) {
    if (text == "NaN" || text == "nan")
        return makeDecimalNaN();
    if (text == "inf" || text == "-inf")
        throw Error(ErrorCode::outOfRange, "a Decimal cannot be infinite");
    const auto number = detail::DecimalLiteral::parseLenient(text);
    if (!number)
        throw Error(ErrorCode::syntax, "the text is not a decimal number", {.offset = number.error()});
    return detail::toExactDecimal(*number);
}

std::string Decimal::description() const {
    const detail::DecimalFields& fields = getDecimalFields(*this);
    if (fields.isNaN)
        return "NaN";
    std::string text = std::format("{:0{}}", fields.mantissa, std::max(1, 1 - fields.exponent));
    if (fields.exponent < 0)
        text.insert(text.end() + fields.exponent, '.');
    else
        text.append(static_cast<std::size_t>(fields.exponent), '0');
    return fields.isNegative ? '-' + text : text;
}

double Decimal::doubleValue() const {
    const std::string text = description();
    double value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

bool Decimal::isInteger() const noexcept {
    return !getDecimalFields(*this).isNaN && getDecimalFields(*this).exponent >= 0;
}

std::int64_t Decimal::toSmallInteger() const noexcept {
    const detail::DecimalFields& fields = getDecimalFields(*this);
    std::int64_t magnitude = 0;
    if (fields.isNaN || fields.mantissa > INT64_MAX || fields.exponent < 0 ||
        fields.exponent > maxExactPower ||
        __builtin_mul_overflow(static_cast<std::int64_t>(fields.mantissa),
                               static_cast<std::int64_t>(detail::getPowerOfTen(fields.exponent)), &magnitude))
        return notSmallInteger;
    return fields.isNegative ? -magnitude : magnitude;
}

void Decimal::storeLosslessly(const Type& type, void* value) const {
    if (!tryStoreShortDecimal(getDecimalFields(*this), type, value))
        storeLosslesslySlowPath(*this, type, value);
}

std::int64_t Decimal::integerValue() const {
    const detail::DecimalFields& fields = getDecimalFields(*this);
    const Mantissa magnitude = truncateMagnitude(fields);
    if (magnitude > std::uint64_t{INT64_MAX} + (fields.isNegative ? 1 : 0))
        throwIntegerRangeError(*this, "int64_t");
    return static_cast<std::int64_t>(fields.isNegative ? 0 - magnitude : magnitude);
}

std::uint64_t Decimal::unsignedIntegerValue() const {
    const detail::DecimalFields& fields = getDecimalFields(*this);
    const Mantissa magnitude = truncateMagnitude(fields);
    if (magnitude > (fields.isNegative ? 0 : UINT64_MAX))
        throwIntegerRangeError(*this, "uint64_t");
    return static_cast<std::uint64_t>(magnitude);
}

Decimal Decimal::raisedToPower(int exponent) const {
    const detail::DecimalFields& base = getDecimalFields(*this);
    const auto mantissa = static_cast<std::uint64_t>(base.mantissa);
    const auto power = static_cast<std::uint32_t>(exponent); // A negative exponent exceeds the limit below.
    const std::int64_t resultExponent = std::int64_t{base.exponent} * exponent;
    if (mantissa == 0 || mantissa != base.mantissa || !isDecimalExponent(resultExponent) ||
        static_cast<std::uint64_t>(std::bit_width(mantissa)) * power > 128)
        return raiseSlowPath(*this, exponent);
    // A power ends in 0 only if its base does, so the result is canonical.
    return storeDecimalFields({detail::raiseWithoutOverflow(mantissa, power),
                               static_cast<int>(resultExponent), base.isNegative && power % 2 == 1});
}

Decimal&& Decimal::assignScaled(const Decimal& value, int exponent) {
    if (this != &value || !hasUniqueStorage(value))
        return assignScaledSlowPath(*this, value, exponent);
    detail::DecimalFields& fields = getUniqueFields(word());
    const std::int64_t resultExponent = std::int64_t{fields.exponent} + exponent;
    if (fields.mantissa == 0 || fields.exponent == maxDecimalExponent || !isDecimalExponent(resultExponent))
        return assignScaledSlowPath(*this, value, exponent);
    fields.exponent = static_cast<int>(resultExponent);
    return std::move(*this);
}

Decimal&& Decimal::assignRounded(const Decimal& value, int scale, Rounding rounding) {
    const detail::DecimalFields& fields = getDecimalFields(value);
    const std::int64_t power = -std::int64_t{scale};
    if (fields.isNaN || fields.exponent >= power)
        return this == &value ? std::move(*this) : assignDecimal(*this, value);
    if (power - fields.exponent >= mantissaDigitCount)
        return assignDecimal(*this, roundToDecimal(toDecimalLiteral(fields).roundToPower(power, rounding)));
    const detail::LongDivision division(fields.mantissa,
                                        detail::getPowerOfTen(static_cast<int>(power - fields.exponent)));
    return assignMantissa(*this, division.roundQuotient(rounding, fields.isNegative), power,
                          fields.isNegative);
}

Decimal Decimal::operator-() const {
    return Decimal() - *this;
}

Decimal&& Decimal::assignSum(const Decimal& left, const Decimal& right, bool negatesRight) {
    const detail::DecimalFields& a = getDecimalFields(left);
    const detail::DecimalFields& b = getDecimalFields(right);
    if (a.isNaN || b.isNaN)
        return assignDecimal(*this, makeDecimalNaN());
    const bool isRightNegative = b.isNegative != negatesRight;
    const int exponent = a.mantissa == 0 ? b.exponent : std::min(a.exponent, b.exponent);
    if (Mantissa x = a.mantissa, y = b.mantissa;
        scaleMantissa(x, a.exponent - exponent) && scaleMantissa(y, b.exponent - exponent)) {
        if (a.isNegative != isRightNegative)
            return assignMantissa(*this, x < y ? y - x : x - y, exponent,
                                  x < y ? isRightNegative : a.isNegative);
        if (x <= maxMantissa - y)
            return assignMantissa(*this, x + y, exponent, a.isNegative);
    }
    return assignDecimal(*this, roundToDecimal(toDecimalLiteral(a).add(
                                    toDecimalLiteral({b.mantissa, b.exponent, isRightNegative}))));
}

Decimal&& Decimal::assignProduct(const Decimal& left, const Decimal& right) {
    const detail::DecimalFields& a = getDecimalFields(left);
    const detail::DecimalFields& b = getDecimalFields(right);
    if (a.isNaN || b.isNaN)
        return assignDecimal(*this, makeDecimalNaN());
    if (Mantissa product = 0; !__builtin_mul_overflow(a.mantissa, b.mantissa, &product))
        return assignMantissa(*this, product, a.exponent + b.exponent, a.isNegative != b.isNegative);
    return assignDecimal(*this, roundToDecimal(toDecimalLiteral(a).multiply(toDecimalLiteral(b))));
}

Decimal&& Decimal::assignQuotient(const Decimal& dividend, const Decimal& divisor) {
    const detail::DecimalFields& a = getDecimalFields(dividend);
    const detail::DecimalFields& b = getDecimalFields(divisor);
    if (a.isNaN || b.isNaN)
        return assignDecimal(*this, makeDecimalNaN());
    detail::LongDivision division = startDivision(a.mantissa, b.mantissa);
    const bool isNegative = a.isNegative != b.isNegative;
    int exponent = a.exponent - b.exponent;
    // The division stops at the last digit that the result keeps, so that it is rounded only once.
    while (division.remainder != 0 && exponent > minDecimalExponent) {
        // Any 38 digits fit. `maxMantissa` ends in 5, so a 39th fits after a prefix that is below its own.
        const int capacity = std::max(mantissaDigitCount - 1 - detail::countDigits(division.digits),
                                      division.digits < maxMantissa / 10 ? 1 : 0);
        if (capacity == 0)
            break;
        exponent -= division.appendDigits(std::min(capacity, exponent - minDecimalExponent));
    }
    const Mantissa mantissa = division.roundQuotient(Rounding::halfEven, isNegative);
    if (division.remainder == 0 ||
        (exponent >= minDecimalExponent && mantissa != 0 && division.digits != maxMantissa / 10))
        return assignMantissa(*this, mantissa, exponent, isNegative);
    // The quotient underflows, or only its rounded 39th digit decides whether that digit fits.
    return assignDecimal(*this, roundToDecimal(finishQuotient(division, exponent, isNegative)));
}

std::size_t Decimal::hash() const noexcept {
    const detail::DecimalFields& fields = getDecimalFields(*this);
    const std::size_t magnitude = detail::hashCombine(static_cast<std::uint64_t>(fields.mantissa),
                                                      static_cast<std::uint64_t>(fields.mantissa >> 64U));
    return detail::hashCombine(magnitude,
                               static_cast<std::uint64_t>(fields.exponent) * 2 + (fields.isNegative ? 1 : 0));
}

int Decimal::compare(const Decimal& other) const noexcept {
    const detail::DecimalFields& a = getDecimalFields(*this);
    const detail::DecimalFields& b = getDecimalFields(other);
    if (a.isNaN || b.isNaN)
        return int{b.isNaN} - int{a.isNaN};
    if (a.isNegative != b.isNegative)
        return a.isNegative ? -1 : 1;
    return a.isNegative ? compareMagnitudes(b, a) : compareMagnitudes(a, b);
}

} // namespace carob
