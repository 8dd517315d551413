#pragma once

/// \file
/// Booleans, integers and reals as objects.

#include <carob/Foundation/detail/Immediate.h>
#include <carob/Runtime/TypeOf.h>
#include <carob/Runtime/detail/Conversion.h>

#include <compare>
#include <iosfwd>
#include <string>

namespace carob {

namespace detail {

/// For numbers too large to be immediates.
CAROB_EXPORT Word storeNumber(Scalar value);
CAROB_EXPORT Scalar getStoredScalar(Word word) noexcept;

/// The word of a new Number.
template <class T> Word numberWord(T value) {
    if (const Word word = encodeImmediateNumber(value)) [[likely]]
        return word;
    if constexpr (std::is_floating_point_v<T>)
        return storeNumber({.kind = TypeKind::floatingPoint, .real = value});
    else if constexpr (std::is_signed_v<T>)
        return storeNumber({.kind = TypeKind::signedInteger, .integer = value});
    else
        return storeNumber({.kind = TypeKind::unsignedInteger, .unsignedValue = value});
}

inline Word numberWord(Scalar value) {
    return value.kind == TypeKind::signedInteger     ? numberWord(value.integer)
           : value.kind == TypeKind::unsignedInteger ? numberWord(value.unsignedValue)
           : value.kind == TypeKind::boolean         ? numberWord(value.unsignedValue != 0)
                                                     : numberWord(value.real);
}

/// The value of a word that is known to be a Number.
inline Scalar scalarIn(Word word) noexcept {
    switch (tagOf(word)) {
    case Tag::integer: return {.kind = TypeKind::signedInteger, .integer = decodeImmediateInteger(word)};
    case Tag::unsignedValue: return {.kind = TypeKind::unsignedInteger, .unsignedValue = word >> 3U};
    case Tag::real: return {.kind = TypeKind::floatingPoint, .real = unpackDouble(word)};
    case Tag::float32:
        return {.kind = TypeKind::floatingPoint,
                .real = std::bit_cast<float>(static_cast<std::uint32_t>(word >> 32U))};
    case Tag::constant: return {.kind = TypeKind::boolean, .unsignedValue = word == trueWord ? 1U : 0U};
    default: return getStoredScalar(word);
    }
}

/// Compares exact values of any kinds, and returns a negative value, zero or a positive value. NaN equals
/// itself and precedes all else.
CAROB_EXPORT int compareScalars(Scalar a, Scalar b) noexcept;
CAROB_EXPORT std::size_t hashScalar(Scalar value) noexcept;

/// Orders two allocated Numbers of equal value by the durations that they were boxed from, if both were.
CAROB_EXPORT int compareStoredTicks(Word a, Word b) noexcept;

/// Compares the words of two Numbers, and returns a negative value, zero or a positive value.
inline int compareNumbers(Word a, Word b) noexcept {
    const int order = compareScalars(scalarIn(a), scalarIn(b));
    return order != 0 || isImmediate(a) || isImmediate(b) ? order : compareStoredTicks(a, b);
}

} // namespace detail

/// A boolean, a 64-bit integer, a float or a double, together with its kind. The default value is the integer
/// 0.
///
/// Numbers compare by exact value: 1, 1.0 and true are equal and have the same hash, while 2^53 + 1 equals no
/// double. NaN equals itself and precedes every other number. Only integers past 2^60, and doubles that are
/// not within about 1e-38 to 1e38, allocate. Threads: safe from any.
class CAROB_EXPORT Number : public detail::ImmutableHandle<detail::zeroWord> {
public:
    /// The type from which a Number was constructed.
    enum class Kind { boolean, signedInteger, unsignedInteger, float32, float64 };

    using ImmutableHandle::ImmutableHandle;
    Number() noexcept = default;

    template <class T>
        requires(std::is_arithmetic_v<T> && sizeof(T) <= 8)
    Number(T value) : ImmutableHandle(detail::Adopt{}, detail::numberWord(value)) {}

    explicit Number(detail::Scalar value) : ImmutableHandle(detail::Adopt{}, detail::numberWord(value)) {}

    /// Reads `true`, `false`, a decimal integer, or a real such as `-1.5e3`, `nan` or `inf`, in any locale.
    /// Errors: syntax; outOfRange for an integer past 64 bits or a real past a double's range.
    [[nodiscard]] static Number parse(std::string_view text);

    [[nodiscard]] Kind kind() const noexcept;
    [[nodiscard]] bool isBoolean() const noexcept { return scalar().kind == TypeKind::boolean; }
    [[nodiscard]] bool isFloatingPoint() const noexcept { return scalar().kind == TypeKind::floatingPoint; }
    [[nodiscard]] bool isInteger() const noexcept { return !isBoolean() && !isFloatingPoint(); }
    [[nodiscard]] detail::Scalar scalar() const noexcept { return detail::scalarIn(word()); }

    /// The value as any arithmetic type. Errors: typeMismatch unless the type holds it exactly.
    template <class T>
        requires std::is_arithmetic_v<T>
    [[nodiscard]] T as() const {
        T value{};
        if (!detail::storeScalar(scalar(), typeOf<T>(), &value))
            throwInexact(typeOf<T>());
        return value;
    }

    /// Whether the value is not zero.
    [[nodiscard]] bool boolValue() const noexcept { return doubleValue() != 0; }

    /// The nearest double.
    [[nodiscard]] double doubleValue() const noexcept;

    /// The shortest text that reads back as the same value: `true`, `42`, `0.1`, `1e+100`, `nan`, `-inf`.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept { return detail::hashScalar(scalar()); }

    friend bool operator==(const Number& a, const Number& b) noexcept {
        return a.word() == b.word() || (a <=> b) == 0;
    }
    friend std::weak_ordering operator<=>(const Number& a, const Number& b) noexcept {
        return detail::compareNumbers(a.word(), b.word()) <=> 0;
    }

    [[nodiscard]] static Class classObject();

    /// Also converts a Decimal, if that is lossless. Errors: typeMismatch; nilValue.
    [[nodiscard]] static Number from(const Id& object);

private:
    [[noreturn]] void throwInexact(const Type& type) const;
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Number& number);

} // namespace carob

template <> struct std::hash<carob::Number> {
    std::size_t operator()(const carob::Number& number) const noexcept { return number.hash(); }
};
