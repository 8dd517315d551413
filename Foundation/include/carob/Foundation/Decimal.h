#pragma once

/// \file
/// Decimal arithmetic.

#include <carob/Foundation/Number.h>

#include <array>

namespace carob {

/// The rounding modes of Decimal.
enum class Rounding {
    halfEven, ///< To the nearest value, with ties to even.
    halfUp,   ///< To the nearest value, with ties away from zero.
    towardZero,
    floor,
    ceiling,
    halfDown, ///< To the nearest value, with ties toward zero.
    awayFromZero,
};

/// A decimal number with the layout of Cocoa's NSDecimal: a 128-bit mantissa (38 digits) times a power of ten
/// from -128 to 127. The default value is 0. Trailing zeros are not stored, so 1.50 is 1.5.
///
/// Arithmetic is exact if the result fits, and otherwise rounds half to even. NaN comes only from text and
/// files; it propagates through arithmetic, equals itself and sorts before every number. isEqual() is false
/// for a Decimal and a Number. Errors: outOfRange on overflow, or if a nonzero result would round to zero;
/// invalidArgument on division by zero. Threads: immutable, so safe from any thread.
class CAROB_EXPORT Decimal : public detail::ImmutableHandle<detail::emptyDecimalWord> {
public:
    /// The fields of Cocoa's NSDecimal.
    struct Parts {
        std::array<std::uint16_t, 8> mantissa{}; ///< The least significant word is first.
        int exponent = 0;
        bool isNegative = false;
        bool isNaN = false;
    };

    using ImmutableHandle::ImmutableHandle;
    Decimal() noexcept = default;
    template <std::integral T> Decimal(T value) : Decimal(Number(value)) {}

    /// Converts a floating-point `number` through its shortest text, so 0.1 is exactly one tenth.
    /// Errors: outOfRange.
    explicit Decimal(const Number& number);
    [[nodiscard]] static Decimal fromParts(const Parts& parts);

    /// Parses text such as `-12.50`, `1e-3` or `NaN`, regardless of the locale.
    /// Errors: syntax, with the offset; outOfRange if the value cannot be represented exactly.
    [[nodiscard]] static Decimal parse(std::string_view text);

    [[nodiscard]] Parts parts() const noexcept;
    [[nodiscard]] bool isNaN() const noexcept { return parts().isNaN; }

    /// Returns the nearest double.
    [[nodiscard]] double doubleValue() const;

    /// Whether the value has no fraction. It is false for NaN.
    [[nodiscard]] bool isInteger() const noexcept;

    /// Returns the value as any arithmetic type. Errors: typeMismatch unless the conversion is lossless.
    template <class T>
        requires std::is_arithmetic_v<T>
    [[nodiscard]] T as() const {
        if constexpr (std::is_integral_v<T>)
            if (const std::int64_t integer = toSmallInteger();
                integer != notSmallInteger && (std::is_signed_v<T> || integer >= 0) &&
                static_cast<std::int64_t>(static_cast<T>(integer)) == integer)
                return static_cast<T>(integer);
        T value{};
        storeLosslessly(typeOf<T>(), &value);
        return value;
    }

    /// Returns the integer part, truncating toward zero. Errors: outOfRange for NaN or past 64 bits.
    [[nodiscard]] std::int64_t integerValue() const;

    /// Returns the integer part, truncating toward zero. Errors: outOfRange for NaN, -1 or less, or past 64
    /// bits.
    [[nodiscard]] std::uint64_t unsignedIntegerValue() const;

    /// Returns the absolute value.
    [[nodiscard]] Decimal magnitude() const { return parts().isNegative ? -*this : *this; }

    /// Returns the value raised to the power `exponent`, which may be negative. Zero to the power 0 is 1. An
    /// inexact result is within one unit of the 38th digit.
    [[nodiscard]] Decimal raisedToPower(int exponent) const;

    /// Returns the value × 10^`exponent`.
    [[nodiscard]] Decimal multipliedByPowerOfTen(int exponent) const& {
        return Decimal().assignScaled(*this, exponent);
    }
    [[nodiscard]] Decimal multipliedByPowerOfTen(int exponent) && { return assignScaled(*this, exponent); }

    /// Rounds to `scale` fractional digits. A negative `scale` rounds to tens, hundreds and so on.
    [[nodiscard]] Decimal rounded(int scale = 0, Rounding rounding = Rounding::halfEven) const& {
        return Decimal().assignRounded(*this, scale, rounding);
    }
    [[nodiscard]] Decimal rounded(int scale = 0, Rounding rounding = Rounding::halfEven) && {
        return assignRounded(*this, scale, rounding);
    }

    [[nodiscard]] Decimal operator-() const;
    friend Decimal operator+(const Decimal& a, const Decimal& b) { return Decimal().assignSum(a, b, false); }
    friend Decimal operator-(const Decimal& a, const Decimal& b) { return Decimal().assignSum(a, b, true); }
    friend Decimal operator*(const Decimal& a, const Decimal& b) { return Decimal().assignProduct(a, b); }
    friend Decimal operator/(const Decimal& a, const Decimal& b) { return Decimal().assignQuotient(a, b); }

    /// \cond
    // The result reuses the storage of a temporary left operand.
    template <std::same_as<Decimal> D> friend Decimal operator+(D&& a, const Decimal& b) {
        return std::move(a += b);
    }
    template <std::same_as<Decimal> D> friend Decimal operator-(D&& a, const Decimal& b) {
        return std::move(a -= b);
    }
    template <std::same_as<Decimal> D> friend Decimal operator*(D&& a, const Decimal& b) {
        return std::move(a *= b);
    }
    template <std::same_as<Decimal> D> friend Decimal operator/(D&& a, const Decimal& b) {
        return std::move(a /= b);
    }
    /// \endcond

    Decimal& operator+=(const Decimal& other) {
        assignSum(*this, other, false);
        return *this;
    }
    Decimal& operator-=(const Decimal& other) {
        assignSum(*this, other, true);
        return *this;
    }
    Decimal& operator*=(const Decimal& other) {
        assignProduct(*this, other);
        return *this;
    }
    Decimal& operator/=(const Decimal& other) {
        assignQuotient(*this, other);
        return *this;
    }

    /// Returns every digit, without an exponent.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;
    friend bool operator==(const Decimal& a, const Decimal& b) noexcept { return a.compare(b) == 0; }
    friend std::strong_ordering operator<=>(const Decimal& a, const Decimal& b) noexcept {
        return a.compare(b) <=> 0;
    }

    [[nodiscard]] static Class classObject();

    /// Converts `object`, which is a Decimal or a Number.
    [[nodiscard]] static Decimal from(const Id& object);

private:
    static constexpr std::int64_t notSmallInteger = INT64_MIN;

    /// Returns the value if it is an integer whose magnitude has at most 63 bits, and otherwise
    /// `notSmallInteger`.
    [[nodiscard]] std::int64_t toSmallInteger() const noexcept;
    void storeLosslessly(const Type& type, void* value) const;

    // Each assigns its result to this handle, which may be an operand, and returns the handle. It overwrites
    // the storage if nothing else refers to it. If it throws, the handle is unchanged.
    Decimal&& assignSum(const Decimal& left, const Decimal& right, bool negatesRight);
    Decimal&& assignProduct(const Decimal& left, const Decimal& right);
    Decimal&& assignQuotient(const Decimal& dividend, const Decimal& divisor);
    Decimal&& assignScaled(const Decimal& value, int exponent);
    Decimal&& assignRounded(const Decimal& value, int scale, Rounding rounding);

    [[nodiscard]] int compare(const Decimal& other) const noexcept;
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Decimal& decimal);

} // namespace carob

template <> struct std::hash<carob::Decimal> {
    std::size_t operator()(const carob::Decimal& decimal) const noexcept { return decimal.hash(); }
};
