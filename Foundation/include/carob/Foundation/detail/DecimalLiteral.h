#pragma once

/// \file
/// Decimal numbers of arbitrary precision, for Decimal and for the numbers in text formats.

#include <carob/Foundation/Decimal.h>

#include <expected>
#include <optional>
#include <string>

namespace carob::detail {

/// The exact value `digits` × 10^`exponent`.
///
/// Every function returns a normalized value, and requires normalized operands: `digits` neither starts nor
/// ends with 0, and zero has no digits, no sign and exponent 0. Equal numbers therefore compare equal.
struct CAROB_EXPORT DecimalLiteral {
    bool isNegative = false;
    std::string digits = {}; ///< The most significant digit is first.
    std::int64_t exponent = 0;

    bool operator==(const DecimalLiteral&) const = default;

    /// Parses a JSON number, which may also have leading zeros. An exponent saturates at INT32_MAX.
    [[nodiscard]] static std::optional<DecimalLiteral> parse(std::string_view text);

    /// Like parse(), but also accepts `+1`, `.5` and `5.`. The error is the offset of the invalid byte.
    [[nodiscard]] static std::expected<DecimalLiteral, std::size_t> parseLenient(std::string_view text);

    [[nodiscard]] static DecimalLiteral fromMantissa(__uint128_t mantissa, std::int64_t exponent,
                                                     bool isNegative);
    [[nodiscard]] static DecimalLiteral fromInteger(__int128_t value, std::int64_t exponent = 0);

    /// Returns the shortest number that parses to `real`, or nothing if `real` is not finite.
    [[nodiscard]] static std::optional<DecimalLiteral> fromReal(double real);
    [[nodiscard]] static std::optional<DecimalLiteral> fromReal(float real);

    /// Establishes the invariant after the members have been assigned directly.
    void normalize();

    /// Returns `digits` × 10^`power`, or nothing if that exceeds 128 bits. `power` is not negative.
    [[nodiscard]] std::optional<__uint128_t> toMantissa(std::int64_t power = 0) const noexcept;

    /// Returns the nearest value: infinity on overflow, and zero on underflow.
    [[nodiscard]] double toDouble() const;
    [[nodiscard]] float toFloat() const;

    /// Formats the number without an exponent.
    [[nodiscard]] std::string formatFixed() const;

    // Arithmetic of unlimited precision. The cost grows with the digit count and, for add(), with the
    // difference of the exponents, so the caller must bound both.

    [[nodiscard]] DecimalLiteral add(const DecimalLiteral& other) const;
    [[nodiscard]] DecimalLiteral multiply(const DecimalLiteral& other) const;
    [[nodiscard]] DecimalLiteral multiplyByPowerOfTen(std::int64_t power) &&;

    /// Rounds to a multiple of 10^`power`.
    [[nodiscard]] DecimalLiteral roundToPower(std::int64_t power, Rounding rounding) const;

    // Arithmetic in 128 bits, at constant cost. Each function returns nothing if the result is not exact or
    // needs more than about 36 digits. `numerator` and `denominator` are positive.

    /// Returns the value × `numerator` / `denominator`, if that is an integer.
    [[nodiscard]] std::optional<__int128_t> scaleToInteger(__int128_t numerator = 1,
                                                           __int128_t denominator = 1) const;
    [[nodiscard]] std::optional<DecimalLiteral> multiplyByRatio(std::int64_t numerator,
                                                                std::int64_t denominator) const;
    [[nodiscard]] std::optional<DecimalLiteral> addInteger(std::int64_t addend) const;
};

/// Errors: outOfRange unless a Decimal holds `number` exactly.
CAROB_EXPORT [[nodiscard]] Decimal toExactDecimal(const DecimalLiteral& number);

} // namespace carob::detail
