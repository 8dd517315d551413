#include "Support/DecimalConversion.h"
#include "Support/TimeTicks.h"
#include "Support/ValueClass.h"
#include "WideInteger.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/detail/RealText.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

namespace carob {
namespace detail {
namespace {

constexpr double twoToThe63 = 0x1p63;
constexpr double twoToThe64 = 0x1p64;

template <class T> int compareArithmetic(T a, T b) noexcept {
    return a < b ? -1 : a > b;
}

int compareRealToInteger(double real, WideInteger integer) noexcept {
    if (!(real >= -twoToThe63)) // Or NaN.
        return -1;
    if (real >= twoToThe64)
        return 1;
    const double integerPart = std::trunc(real);
    const int order = compareArithmetic(static_cast<WideInteger>(integerPart), integer);
    return order != 0 ? order : compareArithmetic(real, integerPart);
}

[[gnu::noinline]] Number convertDecimalObject(const Id& object) {
    if (const std::optional<Number> number = convertToNumber(Decimal::from(object)))
        return *number;
    throw Error(ErrorCode::typeMismatch, std::format("Number cannot hold {} exactly", describe(object)));
}

} // namespace

int compareScalars(Scalar a, Scalar b) noexcept {
    const bool aIsReal = a.kind == TypeKind::floatingPoint;
    const bool bIsReal = b.kind == TypeKind::floatingPoint;
    if (aIsReal && bIsReal)
        return std::isunordered(a.real, b.real) ? compareArithmetic(std::isnan(b.real), std::isnan(a.real))
                                                : compareArithmetic(a.real, b.real);
    if (aIsReal)
        return compareRealToInteger(a.real, widenScalar(b));
    return bIsReal ? -compareRealToInteger(b.real, widenScalar(a))
                   : compareArithmetic(widenScalar(a), widenScalar(b));
}

std::size_t hashScalar(Scalar value) noexcept {
    if (value.kind != TypeKind::floatingPoint)
        return hashWord(static_cast<std::uint64_t>(widenScalar(value)));
    const double real = value.real;
    if (real >= -twoToThe63 && real < twoToThe64 && std::trunc(real) == real)
        return hashWord(real < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real))
                                 : static_cast<std::uint64_t>(real));
    return hashCombine(std::isnan(real) ? 0 : std::bit_cast<std::uint64_t>(real), 1);
}

int compareStoredTicks(Word a, Word b) noexcept {
    return compareTicks(getValueStorage<NumberObject>(a).ticks, getValueStorage<NumberObject>(b).ticks);
}

Word storeNumber(Scalar value) {
    return Id(make<NumberObject>(value, Word{0})).leakWord();
}
Scalar getStoredScalar(Word word) noexcept {
    return getValueStorage<NumberObject>(word).value;
}

CAROB_DEFINE_CLASS(NumberObject, "Number");

std::string NumberObject::descriptionBody() const {
    return Number::from(this).description();
}
bool NumberObject::isEqualBody(const Id& other) const {
    return isNumber(other.word()) && compareNumbers(toWord(this), other.word()) == 0;
}
std::size_t NumberObject::hashBody() const {
    return hashScalar(value);
}
Id NumberObject::copyBody() const {
    return Number::from(this);
}
int NumberObject::compareBody(const Id& other) const {
    return other.is<Decimal>() ? compareNumberToDecimal(Number::from(this), Decimal::from(other))
                               : compareValueToObject(Number::from(this), other);
}
bool NumberObject::boolValueBody() const {
    return Number(value).boolValue();
}
double NumberObject::doubleValueBody() const {
    return Number(value).doubleValue();
}

} // namespace detail

Number Number::parse(std::string_view text) {
    if (text == "true" || text == "false")
        return text == "true";
    const std::string_view body = text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
    const auto parseAs = [&](auto value) {
        const auto [end, error] = std::from_chars(body.data(), body.data() + body.size(), value);
        if (error == std::errc::invalid_argument || end != body.data() + body.size())
            throw Error(ErrorCode::syntax, std::format("{:?} is not a number", text.substr(0, 40)),
                        {.offset = static_cast<std::size_t>(end - text.data())});
        if (error != std::errc())
            throw Error(ErrorCode::outOfRange,
                        std::format("{:.40} does not fit in {}", text,
                                    std::is_integral_v<decltype(value)> ? "64 bits" : "a double"));
        return value;
    };
    const std::size_t signSize = body.starts_with('-') ? 1 : 0;
    if (signSize + detail::getDigitsAt(body, signSize).size() != body.size())
        return parseAs(0.0);
    if (signSize > 0)
        return parseAs(std::int64_t{});
    const std::uint64_t unsignedValue = parseAs(std::uint64_t{});
    return unsignedValue > INT64_MAX ? Number(unsignedValue)
                                     : Number(static_cast<std::int64_t>(unsignedValue));
}

Number::Kind Number::kind() const noexcept {
    switch (scalar().kind) {
    case TypeKind::boolean: return Kind::boolean;
    case TypeKind::signedInteger: return Kind::signedInteger;
    case TypeKind::unsignedInteger: return Kind::unsignedInteger;
    default: break;
    }
    const detail::Word canonical = detail::isImmediate(word())
                                       ? word()
                                       : detail::getValueStorage<detail::NumberObject>(word()).immediate;
    return detail::tagOf(canonical) == detail::Tag::float32 ? Kind::float32 : Kind::float64;
}

double Number::doubleValue() const noexcept {
    const detail::Scalar value = scalar();
    if (value.kind == TypeKind::floatingPoint)
        return value.real;
    return value.kind == TypeKind::signedInteger ? static_cast<double>(value.integer)
                                                 : static_cast<double>(value.unsignedValue);
}

std::string Number::description() const {
    const detail::Scalar value = scalar();
    switch (kind()) {
    case Kind::boolean: return value.unsignedValue != 0 ? "true" : "false";
    case Kind::signedInteger: return std::to_string(value.integer);
    case Kind::unsignedInteger: return std::to_string(value.unsignedValue);
    default: break;
    }
    if (std::isnan(value.real))
        return "nan";
    return kind() == Kind::float32 ? detail::formatRealText(static_cast<float>(value.real))
                                   : detail::formatRealText(value.real);
}

void Number::throwInexact(const Type& type) const {
    throw Error(ErrorCode::typeMismatch,
                std::format("{} cannot hold {} exactly", type.name(), description()));
}

Class Number::classObject() {
    return Class::of<detail::NumberObject>();
}

Number Number::from(const Id& object) {
    if (!detail::isNumber(object.word()) && object.is<Decimal>()) [[unlikely]]
        return detail::convertDecimalObject(object);
    return {detail::Adopt{},
            detail::retainValue<detail::NumberObject>(object, detail::isImmediateNumber(object.word()))};
}

std::ostream& operator<<(std::ostream& stream, const Number& number) {
    return stream << number.description();
}

} // namespace carob
