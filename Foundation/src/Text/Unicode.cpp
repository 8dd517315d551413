#include "BlockTranscoding.h"
#include "Support/WordScanning.h"

#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/UTF16Conversion.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

constexpr char surrogateLead = '\xED';

char32_t joinSurrogates(char32_t high, char32_t low) noexcept {
    return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
}

char32_t loadUnit(const char* bytes, std::endian order) noexcept {
    const auto unit = loadUnaligned<std::uint16_t>(bytes);
    return order == std::endian::native ? unit : std::rotl(unit, 8);
}

char* writeCodePoint(char* out, char32_t codePoint) noexcept {
    if (codePoint < 0x80) {
        *out = static_cast<char>(codePoint);
        return out + 1;
    }
    const unsigned size = codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    for (unsigned i = size - 1; i > 0; --i, codePoint >>= 6U)
        out[i] = static_cast<char>(0x80U | (codePoint & 0x3FU));
    out[0] = static_cast<char>(0xF00U >> size | codePoint);
    return out + size;
}

/// The states of the UTF-8 validator. Each value is also the bit offset of that state's six bits in a row of
/// `nextUTF8States`.
enum UTF8State : std::uint8_t {
    invalidState = 0,
    expectLead = 6,
    expectOneByte = 12,
    expectTwoBytes = 18,
    expectThreeBytes = 24,
    afterE0 = 30,
    afterED = 36,
    afterF0 = 42,
    afterF4 = 48,
};

/// Table 3-7 of the Unicode standard. A byte's row holds the next state for every state, so a step is one
/// shift.
constexpr auto nextUTF8States = [] {
    std::array<std::uint64_t, 256> rows{};
    const auto allow = [&](UTF8State from, unsigned firstByte, unsigned lastByte, UTF8State to) {
        for (unsigned byte = firstByte; byte <= lastByte; ++byte)
            rows[byte] |= std::uint64_t{to} << from;
    };
    allow(expectLead, 0x00, 0x7F, expectLead);
    allow(expectLead, 0xC2, 0xDF, expectOneByte);
    allow(expectLead, 0xE0, 0xE0, afterE0);
    allow(expectLead, 0xE1, 0xEC, expectTwoBytes);
    allow(expectLead, 0xED, 0xED, afterED);
    allow(expectLead, 0xEE, 0xEF, expectTwoBytes);
    allow(expectLead, 0xF0, 0xF0, afterF0);
    allow(expectLead, 0xF1, 0xF3, expectThreeBytes);
    allow(expectLead, 0xF4, 0xF4, afterF4);
    allow(expectOneByte, 0x80, 0xBF, expectLead);
    allow(expectTwoBytes, 0x80, 0xBF, expectOneByte);
    allow(expectThreeBytes, 0x80, 0xBF, expectTwoBytes);
    allow(afterE0, 0xA0, 0xBF, expectOneByte);
    allow(afterED, 0x80, 0x9F, expectOneByte);
    allow(afterF0, 0x90, 0xBF, expectTwoBytes);
    allow(afterF4, 0x80, 0x8F, expectTwoBytes);
    return rows;
}();

/// Returns the size of the longest prefix of `bytes` that is valid UTF-8.
std::size_t getValidPrefixSize(std::string_view bytes) noexcept {
    const auto step = [](std::uint64_t state, char byte) {
        return nextUTF8States[static_cast<unsigned char>(byte)] >> (state & 63U);
    };
    const auto isInState = [](std::uint64_t state, UTF8State expected) { return (state & 63U) == expected; };
    std::uint64_t state = expectLead;
    std::size_t cursor = 0;
    for (; bytes.size() - cursor >= 8; cursor += 8) {
        if ((loadUnaligned<std::uint64_t>(&bytes[cursor]) & highBits) == 0 && isInState(state, expectLead))
            continue;
        std::uint64_t next = state;
        for (std::size_t i = 0; i < 8; ++i)
            next = step(next, bytes[cursor + i]);
        if (isInState(next, invalidState))
            break;
        state = next;
    }
    std::size_t valid = cursor;
    if (!isInState(state, expectLead))
        while (isContinuationByte(bytes[--valid])) {
        }
    while (cursor < bytes.size() && !isInState(state, invalidState)) {
        state = step(state, bytes[cursor++]);
        valid = isInState(state, expectLead) ? cursor : valid;
    }
    return valid;
}

/// Whether `remaining` starts with the three-byte encoding of an unpaired surrogate.
bool startsWithLoneSurrogate(std::string_view remaining) noexcept {
    if (remaining.size() < 3 || remaining[0] != surrogateLead || !isContinuationByte(remaining[1]) ||
        !isContinuationByte(remaining[2]))
        return false;
    const auto isLow = [&](std::size_t cursor) {
        return static_cast<unsigned char>(remaining[cursor + 1]) >= 0xB0;
    };
    return isLow(0) || remaining.size() < 5 || remaining[3] != surrogateLead || !isLow(3);
}

template <class Visit> void forEachUnit(std::string_view text, const Visit& visit) {
    for (std::size_t offset = 0; offset < text.size();) {
        const char32_t codePoint = nextCodePoint(text, offset);
        if (codePoint < 0x10000) {
            visit(static_cast<char16_t>(codePoint));
        } else {
            visit(highSurrogateOf(codePoint));
            visit(lowSurrogateOf(codePoint));
        }
    }
}

std::size_t getCommonPrefixSize(std::string_view a, std::string_view b) noexcept {
    const std::size_t size = std::min(a.size(), b.size());
    std::size_t offset = 0;
    for (; size - offset >= 8; offset += 8)
        if (const auto difference =
                loadUnaligned<std::uint64_t>(&a[offset]) ^ loadUnaligned<std::uint64_t>(&b[offset]))
            return offset + static_cast<std::size_t>(std::countr_zero(difference)) / 8;
    while (offset < size && a[offset] == b[offset])
        ++offset;
    return offset;
}

} // namespace

bool isASCII(std::string_view bytes) noexcept {
    // Checking a long text in chunks stops soon after its first byte that is not ASCII.
    constexpr std::size_t chunkSize = 128;
    for (; bytes.size() > chunkSize; bytes.remove_prefix(chunkSize))
        if (!areAllBytesASCII({bytes.data(), chunkSize}))
            return false;
    return areAllBytesASCII(bytes);
}

std::optional<std::size_t> findInvalidUTF8(std::string_view bytes, LoneSurrogates loneSurrogates) noexcept {
    for (std::size_t offset = 0;; offset += 3) {
        offset += getValidPrefixSize(bytes.substr(offset));
        if (offset == bytes.size())
            return std::nullopt;
        if (loneSurrogates == LoneSurrogates::reject || !startsWithLoneSurrogate(bytes.substr(offset)))
            return offset;
    }
}

void requireUTF8(std::string_view bytes, std::size_t baseOffset, LoneSurrogates loneSurrogates) {
    if (const auto offset = findInvalidUTF8(bytes, loneSurrogates))
        throw Error(ErrorCode::invalidEncoding,
                    std::format("invalid UTF-8, starting with byte 0x{:02X}",
                                static_cast<unsigned char>(bytes[*offset])),
                    {.offset = baseOffset + *offset});
}

std::optional<std::size_t> findLoneSurrogate(std::string_view text) noexcept {
    for (std::size_t cursor = text.find(surrogateLead); cursor != text.npos;
         cursor = text.find(surrogateLead, cursor + 3))
        if (static_cast<unsigned char>(text[cursor + 1]) >= 0xA0)
            return cursor;
    return std::nullopt;
}

std::size_t utf16Length(std::string_view text) noexcept {
    // Each byte is one unit, less one if it is 10xxxxxx, plus one if it is 1111xxxx.
    const auto sumOfBytes = [](std::uint64_t word) { return word * (highBits >> 7U) >> 56U; };
    std::size_t length = text.size();
    for (; text.size() >= 8; text.remove_prefix(8)) {
        const auto word = loadUnaligned<std::uint64_t>(text.data());
        length += sumOfBytes(markPairLeadBytes(word)) - sumOfBytes(markContinuationBytes(word));
    }
    for (const char byte : text)
        length = length + (sequenceSize(byte) == 4 ? 1 : 0) - (isContinuationByte(byte) ? 1 : 0);
    return length;
}

std::u16string toUTF16(std::string_view text) {
    std::u16string units(utf16Length(text), u'\0');
    char16_t* out = units.data();
    forEachUnit(text, [&](char16_t unit) { *out++ = unit; });
    return units;
}

std::string fromUTF16(std::u16string_view units) {
    std::string text;
    appendFromUTF16(text, {reinterpret_cast<const char*>(units.data()), units.size() * 2},
                    std::endian::native);
    return text;
}

char* convertToUTF16(std::string_view text, std::endian order, char* output) {
    const std::size_t offset =
        text.size() < minUTF8BlockInput ? 0 : convertBlocksToUTF16(text, order, output);
    text.remove_prefix(offset);
    requireUTF8(text, offset, LoneSurrogates::allow);
    char* cursor = output;
    forEachUnit(text, [&](std::uint16_t unit) {
        unit = order == std::endian::native ? unit : std::rotl(unit, 8);
        std::memcpy(cursor, &unit, 2);
        cursor += 2;
    });
    return cursor;
}

char* convertFromUTF16(std::string_view bytes, std::endian order, char* output) noexcept {
    for (std::size_t offset = 0; offset < bytes.size();) {
        char32_t codePoint = loadUnit(&bytes[offset], order);
        offset += 2;
        if (isHighSurrogate(codePoint) && offset < bytes.size() &&
            isLowSurrogate(loadUnit(&bytes[offset], order))) {
            codePoint = joinSurrogates(codePoint, loadUnit(&bytes[offset], order));
            offset += 2;
        }
        output = writeCodePoint(output, codePoint);
        if (bytes.size() - offset >= minUTF16BlockInput)
            offset += convertBlocksFromUTF16(bytes.substr(offset), order, output);
    }
    return output;
}

void appendFromUTF16(std::string& text, std::string_view bytes, std::endian order) {
    if (bytes.size() % 2 != 0)
        throw Error(ErrorCode::invalidEncoding, "UTF-16 text ends in the middle of a unit",
                    {.offset = bytes.size() - 1});
    if (!bytes.empty() && isLowSurrogate(loadUnit(bytes.data(), order))) {
        appendCodePoint(text, loadUnit(bytes.data(), order));
        bytes.remove_prefix(2);
    }
    // The capacity is that of the worst case. Pages that are not written use no memory.
    const std::size_t start = text.size();
    text.resize_and_overwrite(start + bytes.size() / 2 * 3, [&](char* buffer, std::size_t) {
        return static_cast<std::size_t>(convertFromUTF16(bytes, order, buffer + start) - buffer);
    });
}

void appendAsUTF16(std::string& bytes, std::string_view text, std::endian order) {
    const std::size_t start = bytes.size();
    bytes.resize(start + 2 * text.size());
    bytes.resize(static_cast<std::size_t>(convertToUTF16(text, order, bytes.data() + start) - bytes.data()));
}

void appendCodePoint(std::string& text, char32_t codePoint) {
    if (isLowSurrogate(codePoint) && text.size() >= 3 && text[text.size() - 3] == surrogateLead) {
        std::size_t offset = text.size() - 3;
        if (const char32_t last = nextCodePoint(text, offset); isHighSurrogate(last)) {
            text.resize(text.size() - 3);
            codePoint = joinSurrogates(last, codePoint);
        }
    }
    char bytes[4];
    text.append(bytes, writeCodePoint(bytes, codePoint));
}

void appendText(std::string& text, std::string_view more) {
    std::size_t offset = 0;
    if (more.starts_with(surrogateLead))
        appendCodePoint(text, nextCodePoint(more, offset));
    text.append(more, offset);
}

int compareText(std::string_view a, std::string_view b) noexcept {
    std::size_t offset = getCommonPrefixSize(a, b);
    if (offset == a.size() || offset == b.size())
        return a.size() < b.size() ? -1 : a.size() > b.size();
    const int byteOrder =
        static_cast<unsigned char>(a[offset]) < static_cast<unsigned char>(b[offset]) ? -1 : 1;

    // Byte order equals unit order, except that a pair sorts by its high surrogate. Either text may be
    // invalid UTF-8.
    while (offset > 0 && isContinuationByte(a[offset]))
        --offset;
    a.remove_prefix(offset);
    b.remove_prefix(offset);
    if ((sequenceSize(a[0]) == 4) == (sequenceSize(b[0]) == 4) || a.size() < sequenceSize(a[0]) ||
        b.size() < sequenceSize(b[0]))
        return byteOrder;
    const bool pairIsFirst = sequenceSize(a[0]) == 4;
    std::size_t pairEnd = 0;
    std::size_t otherEnd = 0;
    const std::string_view other = pairIsFirst ? b : a;
    const char32_t high = highSurrogateOf(nextCodePoint(pairIsFirst ? a : b, pairEnd));
    const char32_t unit = nextCodePoint(other, otherEnd);
    // No low surrogate follows an equal lone high surrogate, so only a unit from U+E000 up is greater than
    // the pair's low surrogate.
    const bool nextIsHigher =
        otherEnd < other.size() && (other[otherEnd] == '\xEE' || other[otherEnd] == '\xEF');
    const bool pairIsLess = high < unit || (high == unit && nextIsHigher);
    return pairIsLess == pairIsFirst ? -1 : 1;
}

} // namespace carob::detail
