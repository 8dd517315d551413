#include "ByteVector.h"
#include "CaseFoldIterator.h"
#include "CharacterSpans.h"
#include "StringIndex.h"
#include "StringSearch.h"

#include <algorithm>

namespace carob {
namespace {

using detail::Membership;

enum class TextBlock : bool { line, paragraph };

/// Returns the size in bytes of the terminator at `offset`, or 0 if none starts there.
inline std::size_t measureTerminator(std::string_view text, std::size_t offset, TextBlock block) noexcept {
    const char lead = text[offset];
    if (lead > '\r' && static_cast<unsigned char>(lead) < 0x80) [[likely]]
        return 0;
    const std::string_view remaining = text.substr(offset);
    switch (lead) {
    case '\n': return 1;
    case '\r': return remaining.starts_with("\r\n") ? 2 : 1;
    case '\xC2': return block == TextBlock::line && remaining.starts_with("\u0085") ? 2 : 0;
    case '\xE2':
        return remaining.starts_with("\u2029") ||
                       (block == TextBlock::line && remaining.starts_with("\u2028"))
                   ? 3
                   : 0;
    default: return 0;
    }
}

constexpr std::size_t scanWidth = sizeof(detail::ByteVector);

/// Marks each of the `scanWidth` bytes at `start` that may start a terminator.
inline detail::ByteVector markTerminatorCandidates(const char* start) noexcept {
    const auto bytes = detail::loadUnaligned<detail::ByteVector>(start);
    // The lead bytes C2 and E2 differ only in bit 5.
    return (bytes == '\n') | (bytes == '\r') | ((bytes | 0x20) == static_cast<std::int8_t>(0xE2));
}

/// Advances `offset` over bytes that cannot start a terminator. It can stop early near the end of `text`.
inline std::size_t skipForwardToCandidate(std::string_view text, std::size_t offset) noexcept {
    for (std::size_t count = scanWidth; count == scanWidth && text.size() - offset >= scanWidth;
         offset += count)
        count = detail::findFirstMark(markTerminatorCandidates(&text[offset]));
    return offset;
}

/// Moves `end` back over bytes that cannot start a terminator. It can stop early near the start of `text`.
inline std::size_t skipBackwardToCandidate(std::string_view text, std::size_t end) noexcept {
    for (std::size_t count = scanWidth; count == scanWidth && end > scanWidth; end -= count)
        count = detail::countLanesAfterLastMark(markTerminatorCandidates(&text[end - scanWidth]));
    return end;
}

LineBounds findBlockBounds(const BasicString& string, Range range, TextBlock block) {
    detail::requireWithin(range, string.length());
    const std::string_view text = string.utf8();
    const bool isASCII = string.length() == text.size();
    const auto countUnits = [&](std::size_t from, std::size_t to) {
        return isASCII || from == to ? to - from : detail::countUnitsBetween(text, from, to);
    };
    // Returns the byte offset and the UTF-16 index of the code point or the CRLF that contains `index`.
    const auto locateCharacter = [&](std::size_t index) -> std::pair<std::size_t, std::size_t> {
        const detail::TextPosition position = detail::StringIndex::locate(string, index);
        const std::size_t offset = position.offset;
        if (offset > 0 && offset < text.size() && text[offset] == '\n' && text[offset - 1] == '\r')
            return {offset - 1, index - 1};
        return {offset, index - position.isLowSurrogate};
    };

    const auto [firstOffset, firstIndex] = locateCharacter(range.location);
    std::size_t start = firstOffset;
    std::size_t terminatorSize = 0;
    while (start > 0 && (terminatorSize = measureTerminator(text, --start, block)) == 0)
        start = skipBackwardToCandidate(text, start);
    start += terminatorSize;

    const auto [lastOffset, lastIndex] =
        range.length <= 1 ? std::pair(firstOffset, firstIndex) : locateCharacter(range.end() - 1);
    std::size_t end = lastOffset;
    for (terminatorSize = 0; (end = skipForwardToCandidate(text, end)) < text.size(); ++end)
        if (terminatorSize = measureTerminator(text, end, block); terminatorSize != 0)
            break;
    const std::size_t contentsEnd = lastIndex + countUnits(lastOffset, end);
    const std::size_t terminatorLength = terminatorSize == 0 ? 0 : text[end] == '\r' ? terminatorSize : 1;
    return {firstIndex - countUnits(start, firstOffset), contentsEnd, contentsEnd + terminatorLength};
}

/// Returns the range of the code point that starts at the byte `offset` of `slice`.
inline Range getCodePointRange(const detail::TextSlice& slice, std::size_t offset) noexcept {
    return {slice.location + detail::countUnitsBetween(slice.bytes, 0, offset),
            detail::sequenceSize(slice.bytes[offset]) == 4 ? 2U : 1U};
}

} // namespace

LineBounds BasicString::lineBounds(Range range) const {
    return findBlockBounds(*this, range, TextBlock::line);
}

LineBounds BasicString::paragraphBounds(Range range) const {
    return findBlockBounds(*this, range, TextBlock::paragraph);
}

std::optional<Range> BasicString::findCharacter(const CharacterSet& set, std::optional<Range> range) const {
    const detail::TextSlice slice = range ? detail::sliceText(*this, *range) : detail::TextSlice{utf8()};
    const std::size_t offset = detail::measurePrefix(slice.bytes, set, Membership::nonMembers);
    return offset == slice.bytes.size() ? std::nullopt : std::optional(getCodePointRange(slice, offset));
}

std::optional<Range> BasicString::findLastCharacter(const CharacterSet& set,
                                                    std::optional<Range> range) const {
    const detail::TextSlice slice = range ? detail::sliceText(*this, *range) : detail::TextSlice{utf8()};
    const std::size_t end = detail::findSuffixOffset(slice.bytes, set, Membership::nonMembers);
    if (end == 0)
        return std::nullopt;
    // The index is counted from the end, so that the cost is proportional to the distance searched.
    const std::size_t offset = detail::findPreviousCodePoint(slice.bytes, end);
    const std::size_t sliceEnd =
        range ? range->end() - detail::StringIndex::locate(*this, range->end()).isLowSurrogate : length();
    return Range{sliceEnd - detail::countUnitsBetween(slice.bytes, offset, slice.bytes.size()),
                 end - offset == 4 ? 2U : 1U};
}

String BasicString::trimmed(const CharacterSet& set) const {
    std::string_view text = utf8();
    text.remove_prefix(detail::measurePrefix(text, set, Membership::members));
    text = text.substr(0, detail::findSuffixOffset(text, set, Membership::members));
    return text.size() == utf8().size() ? String::from(*this) : String::fromValidUTF8(text);
}

std::vector<String> BasicString::split(const CharacterSet& separators) const {
    std::vector<String> parts;
    for (std::string_view remaining = utf8();;) {
        const std::size_t size = detail::measurePrefix(remaining, separators, Membership::nonMembers);
        parts.push_back(String::fromValidUTF8(remaining.substr(0, size)));
        if (size == remaining.size())
            return parts;
        remaining.remove_prefix(size + detail::sequenceSize(remaining[size]));
    }
}

String BasicString::commonPrefix(const String& other, CompareOptions options) const {
    const std::string_view text = utf8();
    std::size_t size = 0;
    if (!detail::isFolding(options)) {
        size = static_cast<std::size_t>(std::ranges::mismatch(text, other.utf8()).in1 - text.begin());
        while (size < text.size() && detail::isContinuationByte(text[size]))
            --size;
        return String::fromValidUTF8(text.substr(0, size));
    }
    // The prefix ends at the last position at which both texts have a character boundary.
    detail::CaseFoldIterator iterator(text, options);
    detail::CaseFoldIterator otherIterator(other.utf8(), options);
    std::string folded;
    std::string otherFolded;
    for (;;) {
        const bool advancesThis = folded.size() <= otherFolded.size();
        detail::CaseFoldIterator& advanced = advancesThis ? iterator : otherIterator;
        if (advanced.isDone())
            break;
        advanced.appendNext(advancesThis ? folded : otherFolded);
        const std::size_t commonSize = std::min(folded.size(), otherFolded.size());
        if (folded.compare(0, commonSize, otherFolded, 0, commonSize) != 0)
            break;
        folded.erase(0, commonSize);
        otherFolded.erase(0, commonSize);
        if (folded.empty() && otherFolded.empty())
            size = text.size() - iterator.getRemainingSize();
    }
    return String::fromValidUTF8(text.substr(0, size));
}

} // namespace carob
