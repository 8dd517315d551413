#pragma once

/// \file
/// Decimal arithmetic on 128-bit integers.

#include <carob/Foundation/Decimal.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace carob::detail {

using Mantissa = __uint128_t;
inline constexpr Mantissa maxMantissa = ~Mantissa{0};

/// The digit count of `maxMantissa`. Every integer with fewer digits is a Mantissa.
inline constexpr int mantissaDigitCount = 39;

inline constexpr auto mantissaPowersOfTen = [] {
    std::array<Mantissa, mantissaDigitCount> powers{1};
    for (std::size_t power = 1; power < powers.size(); ++power)
        powers[power] = powers[power - 1] * 10;
    return powers;
}();

constexpr Mantissa getPowerOfTen(int power) noexcept {
    CAROB_ASSERT(power >= 0 && power < mantissaDigitCount);
    return mantissaPowersOfTen[static_cast<std::size_t>(power)];
}

/// Returns the number of decimal digits in `mantissa`, which is 0 for zero.
inline int countDigits(Mantissa mantissa) noexcept {
    const auto high = static_cast<std::uint64_t>(mantissa >> 64U);
    const auto bitCount = static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                                     : std::bit_width(static_cast<std::uint64_t>(mantissa)));
    const int estimate = bitCount * 1233 / 4096; // The factor approximates log10(2).
    return estimate + (mantissa >= getPowerOfTen(estimate) ? 1 : 0);
}

/// Multiplies `mantissa` by 10^`power` if `power` is positive. Returns false on overflow.
inline bool scaleMantissa(Mantissa& mantissa, int power) noexcept {
    return power <= 0 || mantissa == 0 ||
           (power < mantissaDigitCount && !__builtin_mul_overflow(mantissa, getPowerOfTen(power), &mantissa));
}

/// Returns `dividend` / `divisor`. Operands of 64 bits need one instruction instead of a library call.
inline Mantissa divideMantissa(Mantissa dividend, Mantissa divisor) noexcept {
    return (dividend | divisor) <= UINT64_MAX
               ? static_cast<std::uint64_t>(dividend) / static_cast<std::uint64_t>(divisor)
               : dividend / divisor;
}

/// Returns `base` to the power `exponent`, where the bit width of `base` times `exponent` is at most 128. The
/// square root of such a result has 64 bits, so only the last two products are wider.
[[gnu::always_inline]] inline Mantissa raiseWithoutOverflow(std::uint64_t base,
                                                            std::uint32_t exponent) noexcept {
    const std::uint64_t oddFactor = exponent % 2 == 1 ? base : 1;
    std::uint64_t root = 1;
    for (; (exponent >>= 1U) != 0; base *= base)
        root *= exponent % 2 == 1 ? base : 1;
    return Mantissa{root} * root * oddFactor;
}

/// Raises `mantissa` to the power `exponent`. Returns false on overflow.
inline bool raiseMantissa(Mantissa& mantissa, std::uint32_t exponent) noexcept {
    Mantissa base = std::exchange(mantissa, 1);
    for (; exponent != 0; exponent >>= 1U)
        if ((exponent % 2 == 1 && __builtin_mul_overflow(mantissa, base, &mantissa)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return false;
    return true;
}

/// Divides `mantissa` by 10^`Power` and returns true, if it is a multiple of that. The test multiplies by a
/// modular inverse (Granlund and Montgomery, 1994), because a 128-bit division is a library call.
template <unsigned Power> [[gnu::always_inline]] inline bool removeFactorOfTen(Mantissa& mantissa) noexcept {
    static constexpr Mantissa maxQuotient = maxMantissa / getPowerOfTen(Power);
    static constexpr Mantissa inverseOfOddFactor = [] {
        const Mantissa oddFactor = getPowerOfTen(Power) >> Power;
        Mantissa inverse = 1;
        while (inverse * oddFactor != 1) // Each Newton step doubles the number of correct bits.
            inverse *= 2 - inverse * oddFactor;
        return inverse;
    }();
    if (mantissa % (Mantissa{1} << Power) != 0)
        return false;
    const Mantissa quotient = (mantissa >> Power) * inverseOfOddFactor;
    if (quotient > maxQuotient)
        return false;
    mantissa = quotient;
    return true;
}

inline bool isMultipleOfTen(Mantissa mantissa) noexcept {
    return removeFactorOfTen<1>(mantissa);
}

/// Removes the trailing decimal zeros of `mantissa`, which is not 0, and returns their count.
inline int removeTrailingZeros(Mantissa& mantissa) noexcept {
    if (!removeFactorOfTen<1>(mantissa))
        return 0;
    int count = 1;
    while (removeFactorOfTen<16>(mantissa))
        count += 16;
    while (removeFactorOfTen<4>(mantissa))
        count += 4;
    while (removeFactorOfTen<1>(mantissa))
        ++count;
    return count;
}

/// Whether `rounding` increments a truncated magnitude whose discarded fraction is not zero. `orderToHalf`
/// compares that fraction with one half, and `isOdd` describes the truncated magnitude.
constexpr bool roundsAwayFromZero(Rounding rounding, std::strong_ordering orderToHalf, bool isOdd,
                                  bool isNegative) noexcept {
    switch (rounding) {
    case Rounding::halfEven: return orderToHalf > 0 || (orderToHalf == 0 && isOdd);
    case Rounding::halfUp: return orderToHalf >= 0;
    case Rounding::halfDown: return orderToHalf > 0;
    case Rounding::awayFromZero: return true;
    case Rounding::floor: return isNegative;
    case Rounding::ceiling: return !isNegative;
    case Rounding::towardZero: break;
    }
    return false;
}

/// The state of a long division: the exact quotient is `digits` + `remainder` / `divisor`. The functions are
/// inlined so that the state stays in registers.
struct LongDivision {
    LongDivision(Mantissa dividend, Mantissa nonzeroDivisor) noexcept
        : divisor(nonzeroDivisor), digits(divideMantissa(dividend, divisor)),
          remainder(dividend - digits * divisor) {}

    /// Appends at least one digit of the fraction to `digits`, and at most `maxCount`, for which `digits`
    /// must have capacity. Returns their count.
    [[gnu::always_inline]] int appendDigits(int maxCount) noexcept {
        const int count = std::min(maxCount, mantissaDigitCount - 1 - countDigits(remainder));
        if (count <= 0) {
            digits = digits * 10 + computeDigitByAddition();
            return 1;
        }
        const Mantissa dividend = remainder * getPowerOfTen(count);
        const Mantissa quotient = divideMantissa(dividend, divisor);
        remainder = dividend - quotient * divisor;
        digits = digits * getPowerOfTen(count) + quotient;
        return count;
    }

    /// Returns the magnitude of the quotient, rounded to an integer.
    [[nodiscard, gnu::always_inline]] Mantissa roundQuotient(Rounding rounding,
                                                             bool isNegative) const noexcept {
        const bool increments =
            remainder != 0 &&
            roundsAwayFromZero(rounding, remainder <=> divisor - remainder, digits % 2 == 1, isNegative);
        return digits + (increments ? 1 : 0);
    }

    Mantissa divisor;
    Mantissa digits;
    Mantissa remainder;

private:
    /// Ten times the remainder can overflow, so this adds it ten times, modulo the divisor.
    [[gnu::always_inline]] unsigned computeDigitByAddition() noexcept {
        const Mantissa step = std::exchange(remainder, 0);
        unsigned digit = 0;
        for (int i = 0; i < 10; ++i) {
            const bool wraps = remainder >= divisor - step;
            remainder = wraps ? remainder - (divisor - step) : remainder + step;
            digit += wraps ? 1 : 0;
        }
        return digit;
    }
};

} // namespace carob::detail
