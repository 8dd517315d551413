#pragma once

/// \file
/// Scans the scalars of padded JSON text. Each function may read 64 bytes past the end of its token.

#include <carob/Runtime/detail/Unaligned.h>

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace carob::detail {

/// The value `significand * 10^exponent` of a number's text, without its sign.
struct ScannedNumber {
    std::uint64_t significand = 0;
    std::int64_t exponent = 0;
    std::size_t digitCount = 0;
    const char* end = nullptr; ///< The end of the scanned text.
    bool isNegative = false;
};

/// Its tables and vectors are members, so that each is a memory operand relative to the parser. As constants,
/// they would take several instructions to materialize at each use.
///
/// A function that scans a number returns false for text that it does not handle, whether valid or not.
class JSONScalarScanner {
public:
    /// The number of bytes that are examined at a time.
    static constexpr unsigned blockSize = 16;

    constexpr JSONScalarScanner() noexcept {
        for (const char terminator : std::string_view(" \t\r\n,:[]{}"))
            terminators_[static_cast<unsigned char>(terminator)] = true;
        constexpr std::uint64_t inverseOfFive = 0xCCCC'CCCC'CCCC'CCCD;
        powersOfTen_[0] = inversePowersOfFive_[0] = 1;
        for (unsigned n = 1; n <= blockSize; ++n) {
            powersOfTen_[n] = powersOfTen_[n - 1] * 10;
            inversePowersOfFive_[n] = inversePowersOfFive_[n - 1] * inverseOfFive;
        }
    }

    /// Whether the token at `position` is `keyword`.
    [[gnu::always_inline]] bool isKeywordAt(const char* position, std::string_view keyword) const noexcept {
        return std::memcmp(position, keyword.data(), keyword.size()) == 0 &&
               isTerminator(position[keyword.size()]);
    }

    /// Returns the offset of the first quote or backslash in the block at `position`, or `blockSize`.
    [[gnu::always_inline]] unsigned findQuoteOrBackslash(const char* position) const noexcept {
#ifdef __SSE2__
        const auto block = loadUnaligned<__m128i>(position);
        return findHighBit(
            _mm_or_si128(_mm_cmpeq_epi8(block, quotes_.load()), _mm_cmpeq_epi8(block, backslashes_.load())));
#else
        unsigned offset = 0;
        while (offset < blockSize && position[offset] != '"' && position[offset] != '\\')
            ++offset;
        return offset;
#endif
    }

    /// Returns a bit for each backslash in the 64 bytes at `position`.
    [[gnu::always_inline]] std::uint64_t findBackslashes(const char* position) const noexcept {
        std::uint64_t matches = 0;
#ifdef __SSE2__
        for (unsigned offset = 0; offset < 64; offset += blockSize) {
            const __m128i isMatch =
                _mm_cmpeq_epi8(loadUnaligned<__m128i>(position + offset), backslashes_.load());
            matches |= std::uint64_t{static_cast<unsigned>(_mm_movemask_epi8(isMatch))} << offset;
        }
#else
        for (unsigned offset = 0; offset < 64; ++offset)
            matches |= std::uint64_t{position[offset] == '\\'} << offset;
#endif
        return matches;
    }

    /// Sets `integer` if the token at `position` is an integer whose magnitude is less than 2^63.
    [[gnu::always_inline]] bool scanInteger(const char* position, std::int64_t& integer) const noexcept {
        ScannedNumber number;
        // The branch lets the compiler omit the negation, and the caller's range check of a 64-bit target.
        if (*position != '-') [[likely]]
            return scanMagnitude(position, number) && convertToInteger(number, integer);
        number.isNegative = true;
        return scanMagnitude(position + 1, number) && convertToInteger(number, integer);
    }

    /// Sets `real` if the token at `position` is a number that convertToReal() accepts.
    [[gnu::always_inline]] bool scanReal(const char* position, double& real) const noexcept {
        ScannedNumber number;
        number.isNegative = *position == '-';
        const char* digits = position + (number.isNegative ? 1 : 0);
        // The integer part is usually short. With predicted branches, loading the fraction does not wait for
        // its length.
        number.digitCount = accumulateDigitsSerially(digits, 0, number.significand);
        return checkMagnitude(digits, number) && scanFractionAndExponent(number) &&
               convertToReal(number, real);
    }

    /// Scans the sign and the integer part at `position` into `number`, which has its default value.
    [[gnu::always_inline]] bool scanIntegerPart(const char* position, ScannedNumber& number) const noexcept {
        number.isNegative = *position == '-';
        return scanMagnitude(position + (number.isNegative ? 1 : 0), number);
    }

    /// Whether the token ends where the scan of `number` has stopped.
    [[nodiscard]] bool isComplete(const ScannedNumber& number) const noexcept {
        return isTerminator(*number.end);
    }

    /// Sets `integer` if the integer part is the entire token, and its magnitude is less than 2^63.
    [[gnu::always_inline]] bool convertToInteger(const ScannedNumber& number,
                                                 std::int64_t& integer) const noexcept {
        integer = static_cast<std::int64_t>(number.isNegative ? 0 - number.significand : number.significand);
        return isComplete(number) && number.significand <= INT64_MAX;
    }

    /// Scans the optional fraction and exponent, which must end the token.
    [[gnu::always_inline]] bool scanFractionAndExponent(ScannedNumber& number) const noexcept {
        if (*number.end == '.') [[likely]] {
            const std::size_t count = accumulateDigits(number.end + 1, number.significand);
            number.end += 1 + count;
            number.exponent = -static_cast<std::int64_t>(count);
            number.digitCount += count;
            if (count == 0 || number.digitCount > maxDigitCount) [[unlikely]]
                return false;
        }
        if (isComplete(number)) [[likely]]
            return true;
        return (*number.end == 'e' || *number.end == 'E') && scanExponent(number);
    }

    /// Sets `real` to the nearest double, if that is finite and 128 bits of precision determine it.
    [[gnu::always_inline]] bool convertToReal(const ScannedNumber& number, double& real) const noexcept {
        bool isValid = true;
        // Both operands of the division are exact for up to 15 digits. That length is excluded, so that the
        // branch is predictable for full-precision doubles, of which few are shorter.
        if (number.digitCount < 15 && static_cast<std::uint64_t>(-number.exponent) <= blockSize) {
            real = static_cast<double>(static_cast<std::int64_t>(number.significand)) /
                   static_cast<double>(static_cast<std::int64_t>(powersOfTen_[-number.exponent]));
        } else {
            using Format = fast_float::binary_format<double>;
            const fast_float::adjusted_mantissa binary =
                fast_float::compute_float<Format>(number.exponent, number.significand);
            fast_float::to_float(false, binary, real);
            isValid = binary.power2 >= 0 && binary.power2 < Format::infinite_power();
        }
        real = std::bit_cast<double>(std::bit_cast<std::uint64_t>(real) | std::uint64_t{number.isNegative}
                                                                              << 63U);
        return isValid;
    }

private:
    /// Any number of this many digits fits 64 bits.
    static constexpr std::size_t maxDigitCount = 19;

    /// Whether `byte` may follow a number or a keyword.
    [[nodiscard]] bool isTerminator(char byte) const noexcept {
        return terminators_[static_cast<unsigned char>(byte)];
    }

    [[gnu::always_inline]] bool scanMagnitude(const char* digits, ScannedNumber& number) const noexcept {
        number.digitCount = accumulateDigits(digits, number.significand);
        return checkMagnitude(digits, number);
    }

    /// Ends the integer part that starts at `digits`. Returns whether its length is valid and it has no
    /// leading zero.
    [[gnu::always_inline]] static bool checkMagnitude(const char* digits, ScannedNumber& number) noexcept {
        number.end = digits + number.digitCount;
        if (number.digitCount - 1 >= maxDigitCount) [[unlikely]]
            return false;
        return *digits != '0' || number.digitCount == 1;
    }

    /// Appends the decimal digits at `position` to `value`, modulo 2^64, and returns their number.
    [[gnu::always_inline]] std::size_t accumulateDigits(const char* position,
                                                        std::uint64_t& value) const noexcept {
        std::size_t count = 0;
#ifdef __SSE2__
        // No branch depends on the length of a run that is shorter than a block.
        const __m128i block = _mm_xor_si128(loadUnaligned<__m128i>(position), zeroDigits_.load());
        count = findHighBit(_mm_adds_epu8(block, nonDigitBias_.load()));
        const std::size_t zeroCount = blockSize - count;
        const __m128i digits = _mm_and_si128(
            block, loadUnaligned<__m128i>(reinterpret_cast<const char*>(prefixMasks_) + zeroCount));

        // Each step combines adjacent groups of digits: into pairs, into groups of 4, and into groups of 8.
        const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, pairWeights_.load()), 8);
        const __m128i quads = _mm_madd_epi16(pairs, quadWeights_.load());
        const __m128i octets = _mm_madd_epi16(_mm_packs_epi32(quads, quads), octetWeights_.load());
        const auto halves = loadUnaligned<std::uint64_t>(&octets);
        const std::uint64_t zeroPadded = (halves & UINT32_MAX) * 100'000'000 + (halves >> 32U);

        // The division by 10^zeroCount is exact, so it is a shift and a multiplication by an inverse.
        value = value * powersOfTen_[count] + (zeroPadded >> zeroCount) * inversePowersOfFive_[zeroCount];
        if (count < blockSize) [[likely]]
            return count;
#endif
        return accumulateDigitsSerially(position, count, value);
    }

    /// Continues accumulateDigits() after `count` digits, one at a time.
    [[gnu::always_inline]] static std::size_t
    accumulateDigitsSerially(const char* position, std::size_t count, std::uint64_t& value) noexcept {
        for (std::uint64_t digit = 0;
             (digit = static_cast<unsigned char>(position[count]) - std::uint64_t{'0'}) < 10; ++count)
            value = value * 10 + digit;
        return count;
    }

    [[gnu::always_inline]] bool scanExponent(ScannedNumber& number) const noexcept {
        const char sign = number.end[1];
        const char* digits = number.end + (sign == '-' || sign == '+' ? 2 : 1);
        std::int64_t magnitude = 0;
        for (number.end = digits; number.end - digits < 4 && *number.end >= '0' && *number.end <= '9';
             ++number.end)
            magnitude = magnitude * 10 + (*number.end - '0');
        number.exponent += sign == '-' ? -magnitude : magnitude;
        return number.end != digits && isComplete(number);
    }

#ifdef __SSE2__
    /// A vector of four equal 32-bit lanes.
    struct alignas(blockSize) RepeatedLane {
        constexpr explicit RepeatedLane(std::uint32_t lane) noexcept : lanes{lane, lane, lane, lane} {}
        [[nodiscard]] __m128i load() const noexcept {
            return _mm_load_si128(reinterpret_cast<const __m128i*>(lanes));
        }

        std::uint32_t lanes[4];
    };

    /// Returns the index of the first byte of `block` whose high bit is set, or `blockSize`.
    static unsigned findHighBit(__m128i block) noexcept {
        return static_cast<unsigned>(
            std::countr_zero(static_cast<unsigned>(_mm_movemask_epi8(block)) | 1U << blockSize));
    }

    RepeatedLane quotes_{0x0101'0101U * '"'};
    RepeatedLane backslashes_{0x0101'0101U * '\\'};
    RepeatedLane zeroDigits_{0x0101'0101U * '0'};
    RepeatedLane nonDigitBias_{0x0101'0101U * (0x80 - 10)};
    RepeatedLane pairWeights_{0x0001'0001U * (10 << 8 | 1)};
    RepeatedLane quadWeights_{1 << 16 | 100};
    RepeatedLane octetWeights_{1 << 16 | 10'000};

    /// The 16 bytes from offset `16 - n` select the first `n` bytes of a block.
    alignas(blockSize) std::uint64_t prefixMasks_[4]{UINT64_MAX, UINT64_MAX, 0, 0};
#endif
    std::uint64_t powersOfTen_[blockSize + 1]{};
    std::uint64_t inversePowersOfFive_[blockSize + 1]{}; ///< Modulo 2^64.
    std::array<bool, 256> terminators_{};
};

} // namespace carob::detail
