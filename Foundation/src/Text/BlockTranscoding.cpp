#include "BlockTranscoding.h"

#ifdef __x86_64__

#include <carob/Foundation/Unicode.h>

#include <array>
#include <cstdint>
#include <cstring>

#include <immintrin.h>

// Both directions compute the output of 16 input positions at once, and then remove the unused bytes with a
// shuffle from a table. The only branch that depends on the text skips this for an ASCII block.

namespace carob::detail {
namespace {

using UnitVector [[gnu::vector_size(32)]] = std::uint16_t;
using SignedUnitVector [[gnu::vector_size(32)]] = std::int16_t;
using ShuffleTable = std::array<std::array<std::uint8_t, 16>, 256>;

/// Builds the shuffles that move to the front the bytes for which `isSelected(mask, byteIndex)` is true.
consteval ShuffleTable makeShuffleTable(auto isSelected) {
    ShuffleTable table{};
    for (unsigned mask = 0; mask < 256; ++mask) {
        std::uint8_t* next = table[mask].data();
        for (std::uint8_t byteIndex = 0; byteIndex < 16; ++byteIndex)
            if (isSelected(mask, byteIndex))
                *next++ = byteIndex;
    }
    return table;
}

/// A mask has one bit for each of eight units.
constexpr ShuffleTable unitShuffles =
    makeShuffleTable([](unsigned mask, unsigned byteIndex) { return (mask >> byteIndex / 2 & 1U) != 0; });

/// A mask has two bits for each of four 4-byte lanes, which select the lane's second and third bytes.
constexpr ShuffleTable sequenceShuffles = makeShuffleTable([](unsigned mask, unsigned byteIndex) {
    return (((mask >> byteIndex / 4 * 2 & 3U) << 1U | 1U) >> byteIndex % 4 & 1U) != 0;
});

[[gnu::target("avx2"), gnu::always_inline]] inline __m128i loadBytes(const void* bytes) noexcept {
    return _mm_loadu_si128(static_cast<const __m128i*>(bytes));
}

[[gnu::target("avx2"), gnu::always_inline]] inline UnitVector loadBytesAsUnits(const char* bytes) noexcept {
    return UnitVector(_mm256_cvtepu8_epi16(loadBytes(bytes)));
}

/// Returns the shuffle that converts units between `order` and the processor's byte order.
[[gnu::target("avx2"), gnu::always_inline]] inline __m256i getOrderShuffle(std::endian order) noexcept {
    return _mm256_broadcastsi128_si256(loadBytes(unitShuffles[0xFF].data())) ^
           _mm256_set1_epi8(order == std::endian::native ? 0 : 1);
}

/// Stores 16 bytes, of which the result starts with those that `mask` selects. Returns the bit count of
/// `mask`.
[[gnu::target("avx2"), gnu::always_inline]] inline std::size_t
storeSelected(char* output, __m128i bytes, const ShuffleTable& shuffles, unsigned mask) noexcept {
    bytes = _mm_shuffle_epi8(bytes, loadBytes(shuffles[mask].data()));
    std::memcpy(output, &bytes, sizeof bytes);
    return static_cast<std::size_t>(std::popcount(mask));
}

/// Returns the unit for each of the 16 bytes at `input`, and reads two more. The second byte of a 4-byte
/// sequence yields the low surrogate. `hasRangeError` reports an overlong sequence, a surrogate or a value
/// above U+10FFFF.
[[gnu::target("avx2"), gnu::always_inline]] inline UnitVector decodeUnits(const char* input,
                                                                          bool& hasRangeError) noexcept {
    const UnitVector lead = loadBytesAsUnits(input);
    const UnitVector second = loadBytesAsUnits(input + 1) & 0x3F;
    const UnitVector trailingBits = second << 6 | (loadBytesAsUnits(input + 2) & 0x3F);
    const UnitVector twoByteUnit = (lead & 0x1F) << 6 | second;
    const UnitVector threeByteUnit = lead << 12 | trailingBits;
    const UnitVector highSurrogate = ((lead & 0x0F) << 8 | trailingBits >> 4) + 0xD7C0;
    const UnitVector lowSurrogate = (trailingBits & 0x3FF) | 0xDC00;

    const auto leadValue = SignedUnitVector(lead);
    const auto topBits = SignedUnitVector(threeByteUnit >> 11);
    const SignedUnitVector errors = ((leadValue >> 1) == 0x60) |
                                    (((leadValue >> 4) == 0x0E) & ((topBits == 0) | (topBits == 0x1B))) |
                                    ((leadValue > 0xEF) & ((highSurrogate >> 10) != 0x36));
    hasRangeError = _mm256_movemask_epi8(__m256i(errors)) != 0;

    UnitVector units = leadValue > 0x7F ? lowSurrogate : lead;
    units = leadValue > 0xBF ? twoByteUnit : units;
    units = leadValue > 0xDF ? threeByteUnit : units;
    return leadValue > 0xEF ? highSurrogate : units;
}

[[gnu::target("avx2")]] std::size_t convertToUTF16WithAVX2(std::string_view text, std::endian order,
                                                           char*& result) noexcept {
    const __m256i orderShuffle = getOrderShuffle(order);
    char* output = result;
    std::size_t offset = 0;
    unsigned pendingContinuations =
        0; // A bit for each byte that belongs to the previous block's last sequence.
    unsigned pendingLowSurrogate = 0;
    for (; text.size() - offset >= minUTF8BlockInput; offset += 16) {
        // Each mask has one bit for each byte: whether the byte starts with at least that many 1 bits.
        const __m128i bytes = loadBytes(text.data() + offset);
        const auto oneBit = static_cast<unsigned>(_mm_movemask_epi8(bytes));
        if ((oneBit | pendingContinuations) == 0) {
            const __m256i units = _mm256_shuffle_epi8(_mm256_cvtepu8_epi16(bytes), orderShuffle);
            std::memcpy(output, &units, sizeof units);
            output += sizeof units;
            continue;
        }
        const auto twoBits = oneBit & static_cast<unsigned>(_mm_movemask_epi8(_mm_slli_epi16(bytes, 1)));
        const auto threeBits = twoBits & static_cast<unsigned>(_mm_movemask_epi8(_mm_slli_epi16(bytes, 2)));
        const auto fourBits = threeBits & static_cast<unsigned>(_mm_movemask_epi8(_mm_slli_epi16(bytes, 3)));
        const unsigned continuations = oneBit ^ twoBits;
        const unsigned expected = pendingContinuations | twoBits << 1U | threeBits << 2U | fourBits << 3U;
        bool hasRangeError = false;
        const __m256i units =
            _mm256_shuffle_epi8(__m256i(decodeUnits(text.data() + offset, hasRangeError)), orderShuffle);
        if (hasRangeError || (expected & 0xFFFFU) != continuations) [[unlikely]]
            break;
        const unsigned selected = ~continuations | fourBits << 1U | pendingLowSurrogate;
        output += 2 * storeSelected(output, _mm256_castsi256_si128(units), unitShuffles, selected & 0xFFU);
        output += 2 * storeSelected(output, _mm256_extracti128_si256(units, 1), unitShuffles,
                                    selected >> 8U & 0xFFU);
        pendingContinuations = expected >> 16U;
        pendingLowSurrogate = fourBits >> 15U;
    }
    if (pendingContinuations !=
        0) { // The last sequence is not completely validated, so its units are removed.
        while (isContinuationByte(text[--offset])) {
        }
        output -= sequenceSize(text[offset]) == 4 && pendingLowSurrogate == 0 ? 4 : 2;
    }
    result = output;
    return offset;
}

[[gnu::target("avx2"), gnu::always_inline]] inline UnitVector loadUnits(const char* bytes,
                                                                        __m256i orderShuffle) noexcept {
    __m256i units;
    std::memcpy(&units, bytes, sizeof units);
    return UnitVector(_mm256_shuffle_epi8(units, orderShuffle));
}

/// A file's next text usually follows this one, and the jumps between them defeat the hardware prefetcher.
[[gnu::always_inline]] inline void prefetchLaterInput(const char* input) noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside the input.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(input) + 3072));
}

/// Stores the UTF-8 of `units`, with two bytes for each surrogate. Returns null if one of them is not paired.
[[gnu::target("avx2"), gnu::always_inline]] inline char*
encodeUnits(UnitVector units, UnitVector previousUnits, char* output) noexcept {
    // The test of the previous units sends a lone high surrogate before the block to the check below.
    if (_mm256_testz_si256(__m256i(units | (previousUnits & 0x8000)), _mm256_set1_epi16(-0x80)) != 0) {
        const __m128i bytes = _mm_packus_epi16(_mm256_castsi256_si128(__m256i(units)),
                                               _mm256_extracti128_si256(__m256i(units), 1));
        std::memcpy(output, &bytes, sizeof bytes);
        return output + sizeof bytes;
    }
    const SignedUnitVector isHigh = (units >> 10) == 0x36;
    const SignedUnitVector isLow = (units >> 10) == 0x37;
    if (_mm256_movemask_epi8(__m256i(isLow ^ ((previousUnits >> 10) == 0x36))) != 0) [[unlikely]]
        return nullptr;
    const SignedUnitVector hasSecondByte = SignedUnitVector(units >> 7) > 0;
    const SignedUnitVector hasThirdByte = (SignedUnitVector(units >> 11) > 0) & ~(isHigh | isLow);

    // The bits from 6 up, including the lead byte's prefix, give the first byte, and the others the second.
    UnitVector bits = hasThirdByte ? units >> 6 | 0x3800 : units | 0x3000;
    bits = isHigh ? ((units & 0x3FF) + 0x40) >> 2 | 0x3C00 : bits;
    bits = isLow ? (previousUnits & 3) << 10 | (units & 0x3FF) | 0x2000 : bits;
    const auto firstTwo = __m256i(hasSecondByte ? bits >> 6 | (bits & 0x3F) << 8 | 0x8000 : units);
    const auto third = __m256i((units & 0x3F) | 0x80);

    const auto masks =
        static_cast<unsigned>(_mm256_movemask_epi8(__m256i((hasSecondByte & 0xFF) | hasThirdByte << 8)));
    const __m256i even = _mm256_unpacklo_epi16(firstTwo, third);
    const __m256i odd = _mm256_unpackhi_epi16(firstTwo, third);
    output += 4 + storeSelected(output, _mm256_castsi256_si128(even), sequenceShuffles, masks & 0xFFU);
    output += 4 + storeSelected(output, _mm256_castsi256_si128(odd), sequenceShuffles, masks >> 8U & 0xFFU);
    output +=
        4 + storeSelected(output, _mm256_extracti128_si256(even, 1), sequenceShuffles, masks >> 16U & 0xFFU);
    return output + 4 +
           storeSelected(output, _mm256_extracti128_si256(odd, 1), sequenceShuffles, masks >> 24U);
}

[[gnu::target("avx2")]] std::size_t convertFromUTF16WithAVX2(std::string_view bytes, std::endian order,
                                                             char*& result) noexcept {
    const __m256i orderShuffle = getOrderShuffle(order);
    char* output = result;
    std::size_t offset = 0;
    // The last store of a block ends at most 52 bytes after the block's output starts, so 18 units must
    // remain.
    for (; bytes.size() - offset >= minUTF16BlockInput; offset += 32) {
        const char* input = bytes.data() + offset;
        prefetchLaterInput(input);
        char* end = encodeUnits(loadUnits(input, orderShuffle), loadUnits(input - 2, orderShuffle), output);
        if (!end)
            break;
        output = end;
    }
    if (offset != 0 && static_cast<unsigned char>(output[-2]) >= 0xF0) { // The last unit is a high surrogate.
        offset -= 2;
        output -= 2;
    }
    result = output;
    return offset;
}

} // namespace

std::size_t convertBlocksToUTF16(std::string_view text, std::endian order, char*& output) noexcept {
    return __builtin_cpu_supports("avx2") ? convertToUTF16WithAVX2(text, order, output) : 0;
}

std::size_t convertBlocksFromUTF16(std::string_view bytes, std::endian order, char*& output) noexcept {
    return __builtin_cpu_supports("avx2") ? convertFromUTF16WithAVX2(bytes, order, output) : 0;
}

} // namespace carob::detail

#else

namespace carob::detail {

std::size_t convertBlocksToUTF16(std::string_view, std::endian, char*&) noexcept {
    return 0;
}

std::size_t convertBlocksFromUTF16(std::string_view, std::endian, char*&) noexcept {
    return 0;
}

} // namespace carob::detail

#endif
