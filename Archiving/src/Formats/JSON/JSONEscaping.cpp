#include "JSONEscaping.h"

#include "ByteScanning.h"
#include "Simdjson.h"

#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Unaligned.h>

#include <algorithm>
#include <array>
#include <bit>
#include <format>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace carob::detail {

namespace {

constexpr std::size_t escapeBlockSize = 32;

/// The letter of the two-byte escape of each control character; 0 if it is written as `\u00XX`.
constexpr std::array<char, 32> escapeLetters{0, 0, 0, 0, 0, 0, 0, 0, 'b', 't', 'n', 0, 'f', 'r'};

struct EscapedText {
    char* end;
    bool isASCII;
};

char* escapeByte(char* out, unsigned char byte) noexcept {
    if (byte >= 0x20 && byte != '"' && byte != '\\') {
        *out = static_cast<char>(byte);
        return out + 1;
    }
    out[0] = '\\';
    out[1] = byte < 0x20 ? escapeLetters[byte] : static_cast<char>(byte);
    if (out[1] != 0)
        return out + 2;
    out = std::copy_n(byte < 0x10 ? "u000" : "u001", 4, out + 1);
    *out = toLowerHexDigit(byte & 0xFU);
    return out + 1;
}

[[gnu::noinline]] EscapedText escapeByWords(char* out, std::string_view text) noexcept {
    const char* const end = text.data() + text.size();
    std::uint64_t allBits = 0;
    for (const char* position = text.data(); position != end;) {
        if (end - position >= 8) {
            const auto word = loadUnaligned<std::uint64_t>(position);
            std::memcpy(out, position, 8);
            allBits |= word;
            const std::uint64_t found = findBytesToEscape(word);
            if (found == 0) {
                position += 8;
                out += 8;
                continue;
            }
            position += std::countr_zero(found) / 8;
            out += std::countr_zero(found) / 8;
        }
        const auto byte = static_cast<unsigned char>(*position++);
        allBits |= byte;
        out = escapeByte(out, byte);
    }
    return {out, (allBits & highBitOfEachByte) == 0};
}

#ifdef __x86_64__

/// For each 8-bit mask, the shuffle that inserts byte 8, a backslash, before each selected one of bytes 0
/// to 7.
alignas(16) constexpr auto backslashShuffles = [] {
    std::array<std::array<std::uint8_t, 16>, 256> shuffles{};
    for (unsigned mask = 0; mask < 256; ++mask) {
        std::uint8_t* out = shuffles[mask].data();
        for (std::uint8_t i = 0; i < 8; ++i) {
            if ((mask >> i & 1U) != 0)
                *out++ = 8;
            *out++ = i;
        }
    }
    return shuffles;
}();

/// The classification of `escapeBlockSize` bytes. Each mask has one bit for each byte.
struct EscapeBlock {
    [[gnu::target("avx2"), gnu::always_inline]] explicit EscapeBlock(const char* text) noexcept {
        const __m256i source = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text));
        const __m256i isControl = _mm256_cmpeq_epi8(_mm256_min_epu8(source, _mm256_set1_epi8(0x1F)), source);
        const __m256i isDelimiter = _mm256_or_si256(_mm256_cmpeq_epi8(source, _mm256_set1_epi8('"')),
                                                    _mm256_cmpeq_epi8(source, _mm256_set1_epi8('\\')));
        // The saturating addition sets the high bit of each byte above 15, for which the shuffle yields 0.
        const __m256i letters =
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(
                                    _mm_loadu_si128(reinterpret_cast<const __m128i*>(escapeLetters.data()))),
                                _mm256_adds_epu8(source, _mm256_set1_epi8(0x70)));
        bytes = _mm256_max_epu8(source, letters);
        escapeMask = static_cast<unsigned>(_mm256_movemask_epi8(_mm256_or_si256(isControl, isDelimiter)));
        hexEscapeMask = static_cast<unsigned>(_mm256_movemask_epi8(
            _mm256_and_si256(isControl, _mm256_cmpeq_epi8(letters, _mm256_setzero_si256()))));
    }

    /// Writes the bytes with their backslashes. `hexEscapeMask` must be 0. It has no branch, because the
    /// offsets of escapes are unpredictable.
    [[gnu::target("avx2"), gnu::always_inline]] char* write(char* out) const noexcept {
        const __m256i even = _mm256_unpacklo_epi64(bytes, _mm256_set1_epi8('\\'));
        const __m256i odd = _mm256_unpackhi_epi64(bytes, _mm256_set1_epi8('\\'));
        out = writeWord(out, _mm256_castsi256_si128(even), escapeMask & 0xFFU);
        out = writeWord(out, _mm256_castsi256_si128(odd), escapeMask >> 8U & 0xFFU);
        out = writeWord(out, _mm256_extracti128_si256(even, 1), escapeMask >> 16U & 0xFFU);
        return writeWord(out, _mm256_extracti128_si256(odd, 1), escapeMask >> 24U);
    }

    [[gnu::target("avx2"), gnu::always_inline]] static char* writeWord(char* out, __m128i word,
                                                                       unsigned mask) noexcept {
        const __m128i shuffle =
            _mm_load_si128(reinterpret_cast<const __m128i*>(backslashShuffles[mask].data()));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_shuffle_epi8(word, shuffle));
        return out + 8 + __builtin_popcount(mask);
    }

    __m256i bytes; ///< A control character that has a two-byte escape is replaced with its letter.
    unsigned escapeMask;
    unsigned hexEscapeMask;
};

/// `text` has at least `escapeBlockSize` bytes.
[[gnu::target("avx2")]] EscapedText escapeByBlocks(char* out, std::string_view text) noexcept {
    const char* position = text.data();
    const char* const lastBlock = position + text.size() - escapeBlockSize;
    __m256i allBits = _mm256_setzero_si256();
    for (; position < lastBlock; position += escapeBlockSize, out += escapeBlockSize) {
        const EscapeBlock block(position);
        if (block.escapeMask != 0)
            break;
        allBits = _mm256_or_si256(allBits, block.bytes);
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), block.bytes);
    }
    for (; position < lastBlock; position += escapeBlockSize) {
        const EscapeBlock block(position);
        if (block.hexEscapeMask != 0) [[unlikely]]
            break;
        allBits = _mm256_or_si256(allBits, block.bytes);
        out = block.write(out);
    }
    const EscapeBlock block(lastBlock);
    const bool isASCII = _mm256_movemask_epi8(_mm256_or_si256(allBits, block.bytes)) == 0;
    if (position < lastBlock || block.hexEscapeMask != 0) [[unlikely]] {
        const EscapedText remaining = escapeByWords(out, {position, lastBlock + escapeBlockSize});
        return {remaining.end, isASCII && remaining.isASCII};
    }
    // The last block overlaps the previous one, and rewrites the output of the common bytes.
    const auto overlap = static_cast<unsigned>(position - lastBlock);
    return {block.write(out - overlap - __builtin_popcount(block.escapeMask & ((1U << overlap) - 1))),
            isASCII};
}

#endif

/// `out` must have capacity for six times the size of `text`.
EscapedText escapeText(char* out, std::string_view text) noexcept {
#ifdef __x86_64__
    if (text.size() >= escapeBlockSize && __builtin_cpu_supports("avx2"))
        return escapeByBlocks(out, text);
#endif
    return escapeByWords(out, text);
}

[[noreturn, gnu::cold]] void throwNotUTF8(std::string_view text) {
    if (const auto offset = findInvalidUTF8(text, LoneSurrogates::allow))
        throw Error(ErrorCode::invalidEncoding,
                    std::format("JSON requires UTF-8, but the string has an invalid sequence that starts "
                                "with byte 0x{:02X} at index {}",
                                static_cast<unsigned char>(text[*offset]), *offset));
    throw Error(ErrorCode::unsupported, "JSON cannot represent a string with a lone surrogate");
}

[[gnu::noinline]] char* writeQuotedSlowPath(JSONOutput& output, char* cursor, std::string_view text) {
    constexpr std::size_t maxChunkSize =
        2048; // Capacity is reserved per chunk, because a byte may expand to six.
    bool isASCII = true;
    *cursor++ = '"';
    for (std::size_t offset = 0; offset < text.size(); offset += maxChunkSize) {
        const std::string_view chunk = text.substr(offset, maxChunkSize);
        const EscapedText escaped = escapeText(output.reserveBytes(cursor, 6 * chunk.size() + 2), chunk);
        cursor = escaped.end;
        isASCII &= escaped.isASCII;
    }
    // simdjson validates faster only when the text fills most of a 64-byte block.
    if (!isASCII && (text.size() < 48 ? findInvalidUTF8(text).has_value() : !simdjson::validate_utf8(text)))
        throwNotUTF8(text);
    *cursor = '"';
    return cursor + 1;
}

/// Copies `text` to `out` in overlapping chunks. Returns false unless it is ASCII that needs no escapes.
bool tryCopyASCII(std::string_view text, char* out) noexcept {
    const char* in = text.data();
    const std::size_t size = text.size();
    const auto copy = [&]<class Chunk>(Chunk, std::size_t offset) {
        const auto chunk = loadUnaligned<Chunk>(in + offset);
        std::memcpy(out + offset, &chunk, sizeof chunk);
        return std::uint64_t{chunk};
    };
    if (size >= 8) {
        std::uint64_t found = findSlowPathBytes(copy(std::uint64_t{}, size - 8));
        for (std::size_t i = 0; i < size - 8 && found == 0; i += 8)
            found = findSlowPathBytes(copy(std::uint64_t{}, i));
        return found == 0;
    }
    if (size >= 4)
        return findSlowPathBytes(copy(std::uint32_t{}, 0) << 32U | copy(std::uint32_t{}, size - 4)) == 0;
    if (size == 0)
        return true;
    const std::uint64_t bytes = copy(std::uint8_t{}, 0) | copy(std::uint8_t{}, size / 2) << 8U |
                                copy(std::uint8_t{}, size - 1) << 16U;
    return (findSlowPathBytes(bytes) & 0xFF'FFFFU) == 0;
}

} // namespace

char* writeQuoted(JSONOutput& output, char* cursor, std::string_view text) {
    static_assert(escapeBlockSize + 3 <= JSONOutput::tokenCapacity);
    if (text.size() >= escapeBlockSize || !tryCopyASCII(text, cursor + 1))
        return writeQuotedSlowPath(output, cursor, text);
    cursor[0] = cursor[text.size() + 1] = '"';
    return cursor + text.size() + 2;
}

} // namespace carob::detail
