#include <carob/Runtime/detail/RealText.h>

#include <carob/Runtime/detail/IntegerText.h>

#include <dragonbox/dragonbox.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace carob::detail {

namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t smallestOf16Digits = 1'000'000'000'000'000;

/// The 16 decimal digits of an integer below 10^16, as ASCII in memory order.
struct SixteenDigits {
    [[gnu::always_inline]] explicit SixteenDigits(std::uint64_t value) noexcept {
#ifdef __SSE2__
        // Each step splits every lane into a quotient and a remainder of half the width, by 10^4, 100 and 10.
        const __m128i octets = _mm_set_epi64x(static_cast<std::int64_t>(value % 100'000'000),
                                              static_cast<std::int64_t>(value / 100'000'000));
        const __m128i myriads = _mm_srli_epi64(_mm_mul_epu32(octets, _mm_set1_epi64x(109'951'163)), 40);
        const __m128i quads = _mm_or_si128(
            myriads,
            _mm_slli_epi64(_mm_sub_epi64(octets, _mm_madd_epi16(myriads, _mm_set1_epi64x(10'000))), 32));
        const __m128i hundreds = _mm_srli_epi16(_mm_mulhi_epu16(quads, _mm_set1_epi32(5243)), 3);
        const __m128i pairs = _mm_or_si128(
            hundreds,
            _mm_slli_epi32(_mm_sub_epi16(quads, _mm_mullo_epi16(hundreds, _mm_set1_epi32(100))), 16));
        const __m128i tens = _mm_mulhi_epu16(pairs, _mm_set1_epi16(6554));
        const __m128i digits =
            _mm_sub_epi16(_mm_slli_epi16(pairs, 8), _mm_mullo_epi16(tens, _mm_set1_epi16((10 << 8U) - 1)));
        nonzeroMask = static_cast<unsigned>(_mm_movemask_epi8(_mm_cmpgt_epi8(digits, _mm_setzero_si128())));
        const __m128i text = _mm_or_si128(digits, _mm_set1_epi8('0'));
        words = {static_cast<std::uint64_t>(_mm_cvtsi128_si64(text)),
                 static_cast<std::uint64_t>(_mm_cvtsi128_si64(_mm_unpackhi_epi64(text, text)))};
#else
        for (unsigned i = 16; i-- != 0; value /= 10) {
            words[i / 8] |= ('0' + value % 10) << 8 * (i % 8);
            nonzeroMask |= (value % 10 != 0 ? 1U : 0U) << i;
        }
#endif
    }

    std::array<std::uint64_t, 2> words{};
    unsigned nonzeroMask = 0; ///< Bit `i` is set if digit `i` is not zero.
};

/// The 17 decimal digits of a positive number, of which only the first may be a leading zero.
class DecimalDigits {
public:
    /// Represents `integer` + `tenths` / 10, times ten to the power of `exponent`. `integer` has 16 digits,
    /// or 15 if `exponent` is not positive.
    [[gnu::always_inline]] DecimalDigits(std::uint64_t integer, std::uint64_t tenths, int exponent) noexcept
        : digits_(integer), last_(static_cast<char>('0' + tenths)),
          start_(integer < smallestOf16Digits ? 1 : 0), point_(exponent + 16) {
        // The addition carries into bit 16 unless `tenths` is 0. A comparison would be compiled to a branch.
        const auto lastBit = static_cast<unsigned>((tenths + 0xFFFF) & 0x1'0000U);
        end_ = std::bit_width(digits_.nonzeroMask | lastBit | 1U);
    }

    /// Returns the end of the text. It has no branch on the number of digits, which is unpredictable.
    [[gnu::always_inline]] char* format(char* out) const noexcept {
        const int exponent = point_ - start_ - 1;
        if (exponent >= 0 && exponent < 16) [[likely]] {
            storeWithPoint(out, point_);
            return out + (std::max(end_, point_ + 1) + 1 - start_);
        }
        if (exponent >= -4 && exponent < 0) {
            char* first = out + (2 - point_);
            std::memcpy(out, "00000000", 8);
            storeWord(first, digits_.words[0]);
            storeWord(first + 8, digits_.words[1]);
            first[16] = last_;
            out[1] = '.';
            return first + end_;
        }
        storeWithPoint(out, start_ + 1);
        return formatExponent(out + (end_ - start_ == 1 ? 1 : end_ - start_ + 1), exponent);
    }

private:
    static void storeWord(char* out, std::uint64_t word) noexcept { std::memcpy(out, &word, sizeof word); }

    /// Stores the digits from `start_`, with a point before the one at `index`, which is at most 16.
    [[gnu::always_inline]] void storeWithPoint(char* out, int index) const noexcept {
        const std::uint64_t high = digits_.words[0];
        const std::uint64_t low = digits_.words[1];
        char* point = out + (index - start_);
        storeWord(out, high >> 8 * start_);
        if (index < 8) {
            storeWord(point + 1, high >> 8 * index);
            storeWord(out + (9 - start_), low);
        } else {
            storeWord(out + (8 - start_), low);
            storeWord(point + 1, low >> 8 * (index % 8));
        }
        *point = '.';
        out[17 - start_] = last_;
    }

    static char* formatExponent(char* out, int exponent) noexcept {
        const auto magnitude = static_cast<std::uint32_t>(std::abs(exponent));
        out[0] = 'e';
        out[1] = exponent < 0 ? '-' : '+';
        out[2] = '0'; // An exponent has at least two digits.
        return formatLeadingDigitGroup(out + (magnitude < 10 ? 3 : 2), magnitude);
    }

    SixteenDigits digits_;
    char last_;
    int start_; ///< The index of the first digit that is not zero.
    int end_;   ///< The index after the last digit that is not zero.
    int point_; ///< The index of the digit that follows the decimal point. It may be outside the digits.
};

/// Writes the magnitude of `value`, which is not zero.
template <class Real> [[gnu::noinline]] char* formatWithDragonbox(char* out, Real value) noexcept {
    namespace policy = jkj::dragonbox::policy;
    const auto decimal =
        jkj::dragonbox::to_decimal(value, policy::sign::ignore, policy::trailing_zero::ignore);
    constexpr bool isFloat = std::is_same_v<Real, float>; // A float has at most nine digits.
    std::uint64_t significand = decimal.significand * std::uint64_t{isFloat ? 100'000'000 : 1};
    int exponent = decimal.exponent - (isFloat ? 8 : 0);
    for (; significand < 10 * smallestOf16Digits; --exponent)
        significand *= 10;
    return DecimalDigits(significand / 10, significand % 10, exponent + 1).format(out);
}

/// The spacing of some doubles, times the power of ten that puts it in [0.1, 1).
struct ScaledSpacing {
    std::uint64_t fraction; ///< In units of 2^-64. It is exact and even.
    int exponent;           ///< Of the power of ten.
};

/// Entry `i` is for the doubles whose spacing is 2^-(`i` + 1).
constexpr auto scaledSpacings = [] {
    std::array<ScaledSpacing, 88> spacings{};
    ScaledSpacing spacing{std::uint64_t{1} << 63U, 0};
    for (ScaledSpacing& entry : spacings) {
        entry = spacing;
        spacing.fraction /= 2;
        if (spacing.fraction <= UINT64_MAX / 10)
            spacing = {spacing.fraction * 10, spacing.exponent + 1};
    }
    return spacings;
}();
static_assert(scaledSpacings.back().fraction % 2 == 0);

/// Writes the positive `value`.
///
/// From about 1e-11 to 4e15, one exact multiplication scales it to an integer of 15 or 16 digits and a
/// fraction. If an integer is within half the scaled spacing, it is the shortest text; none is exactly at
/// that distance. Otherwise the nearest tenth is. Unlike Dragonbox, this does not branch on which case
/// applies.
[[gnu::always_inline]] inline char* formatPositiveDouble(char* out, double value) noexcept {
    constexpr std::uint64_t hiddenBit = std::uint64_t{1} << 52U;
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t index = 1074 - (bits >> 52U);
    if (index >= scaledSpacings.size()) [[unlikely]]
        return formatWithDragonbox(out, value);
    const std::uint64_t spacing = scaledSpacings[index].fraction;
    const __uint128_t scaled = __uint128_t{bits % hiddenBit | hiddenBit} * spacing;
    const auto fraction = static_cast<std::uint64_t>(scaled);
    // The spacing below a power of two is half of that above it. A tie rounds to even, which is down only for
    // 0.25.
    if (bits % hiddenBit == 0 || fraction == std::uint64_t{1} << 62U) [[unlikely]]
        return formatWithDragonbox(out, value);
    const __uint128_t upperBound = scaled + spacing / 2;
    const bool needsTenths = static_cast<std::uint64_t>(upperBound) >= spacing;
    const auto tenths =
        static_cast<std::uint64_t>((__uint128_t{fraction} * 10 + (std::uint64_t{1} << 63U)) >> 64U);
    return DecimalDigits(static_cast<std::uint64_t>(upperBound >> 64U),
                         tenths & (0 - std::uint64_t{needsTenths}), -scaledSpacings[index].exponent)
        .format(out);
}

template <class Real> char* formatSign(char* out, Real value) noexcept {
    *out = '-';
    return out + (std::signbit(value) ? 1 : 0);
}

[[gnu::noinline]] char* formatThousandths(char* out, std::uint64_t thousandths) noexcept {
    out = formatInteger(out, thousandths / 1000);
    *out = '.';
    const auto fraction = static_cast<unsigned>(thousandths % 1000);
    formatDigitGroup(out + 1, fraction);
    return out + 2 + (fraction % 100 != 0 ? 1 : 0) + (fraction % 10 != 0 ? 1 : 0);
}

template <class Real> std::string formatAsString(Real value) {
    if (!std::isfinite(value))
        return std::string(std::signbit(value) ? "-" : "") + (std::isnan(value) ? "nan" : "inf");
    char buffer[realTextCapacity];
    const std::string_view text(buffer, formatReal(buffer, value));
    return std::string(text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)));
}

} // namespace

char* formatReal(char* out, double value) noexcept {
    out = formatSign(out, value);
    const double magnitude = std::abs(value);
    // Fast path for at most three fractional digits, including zero. Text of at most 15 digits that parses to
    // the same double is its shortest representation. The significand of the sum holds the thousandths, and
    // then 12 fractional bits that reject most other values without a division.
    const std::uint64_t fixedPoint =
        std::bit_cast<std::uint64_t>(magnitude * 1000 + 0x1p40) - std::bit_cast<std::uint64_t>(0x1p40);
    if (fixedPoint % 4096 == 0 && magnitude < 1e9) {
        const auto thousandths = static_cast<std::int64_t>(fixedPoint / 4096);
        if (static_cast<double>(thousandths) / 1000 == magnitude)
            return formatThousandths(out, static_cast<std::uint64_t>(thousandths));
    }
    return formatPositiveDouble(out, magnitude);
}

char* formatReal(char* out, float value) noexcept {
    out = formatSign(out, value);
    return value == 0 ? formatThousandths(out, 0) : formatWithDragonbox(out, value);
}

std::string formatRealText(double value) {
    return formatAsString(value);
}

std::string formatRealText(float value) {
    return formatAsString(value);
}

} // namespace carob::detail
