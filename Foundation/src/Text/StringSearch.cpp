#include "StringSearch.h"

#include "ByteVector.h"
#include "CaseFoldIterator.h"
#include "StringIndex.h"
#include "StringSplitting.h"

#include <algorithm>
#include <cstring>

namespace carob {
namespace {

using detail::CaseFoldIterator;
using detail::isFolding;

using MatchVisitor = FunctionRef<bool(Range)>;

/// Calls `visit` with every match that consists of complete characters, including overlapping ones, until it
/// returns false. It uses the Knuth-Morris-Pratt algorithm, so each character is folded at most once.
[[gnu::noinline]] void visitFoldedMatches(std::string_view text, std::size_t unit, std::string_view needle,
                                          CompareOptions options, MatchVisitor visit) {
    const std::string pattern = CaseFoldIterator(needle, options).foldAll();
    if (pattern.empty())
        return;
    std::vector<std::size_t> fallback(pattern.size() + 1);
    const auto extend = [&](std::size_t matched, char byte) {
        while (matched == pattern.size() || (matched > 0 && pattern[matched] != byte))
            matched = fallback[matched];
        return pattern[matched] == byte ? matched + 1 : 0;
    };
    for (std::size_t i = 1; i < pattern.size(); ++i)
        fallback[i + 1] = extend(fallback[i], pattern[i]);

    // A ring buffer over the latest folded bytes: the unit index of the character that starts at each, or
    // `noStart`.
    constexpr std::size_t noStart = SIZE_MAX;
    std::vector<std::size_t> starts(pattern.size(), noStart);
    std::size_t slot = 0;
    std::size_t matched = 0;
    std::string folded;
    for (CaseFoldIterator iterator(text, options); !iterator.isDone(); folded.clear()) {
        std::size_t start = unit;
        unit += iterator.appendNext(folded);
        for (const char byte : folded) {
            starts[slot] = std::exchange(start, noStart);
            slot = slot + 1 == starts.size() ? 0 : slot + 1;
            matched = extend(matched, byte);
        }
        const std::size_t first = starts[slot];
        if (!folded.empty() && matched == pattern.size() && first != noStart && !visit({first, unit - first}))
            return;
    }
}

/// Returns the offset of the first occurrence of `pattern` in `text`, or `npos`.
inline std::size_t findBytes(std::string_view text, std::string_view pattern) noexcept {
    // memmem() takes linear time, but first fills a table, which costs more than searching a short text.
    constexpr std::size_t maxNaiveTextSize = 96;
    if (text.size() <= maxNaiveTextSize)
        return text.find(pattern);
    const void* found = ::memmem(text.data(), text.size(), pattern.data(), pattern.size());
    return found ? static_cast<std::size_t>(static_cast<const char*>(found) - text.data()) : text.npos;
}

/// Calls `visit` with each non-overlapping match in `slice`, until it returns false.
template <class Visit>
void visitMatches(detail::TextSlice slice, const String& needle, CompareOptions options, const Visit& visit) {
    if (needle.empty())
        return;
    auto [remaining, unit] = slice;
    const std::string_view pattern = needle.utf8();
    if (isFolding(options)) {
        std::size_t end = unit;
        return visitFoldedMatches(remaining, unit, pattern, options, [&](Range match) {
            if (match.location < end)
                return true;
            end = match.end();
            return visit(match);
        });
    }
    const std::size_t length = needle.length();
    for (std::size_t offset = 0; (offset = findBytes(remaining, pattern)) != remaining.npos;) {
        unit += detail::countUnitsBetween(remaining, 0, offset);
        if (!visit(Range{unit, length}))
            return;
        unit += length;
        remaining.remove_prefix(offset + pattern.size());
    }
}

} // namespace

std::vector<String> detail::splitAroundRanges(const BasicString& string, const std::vector<Range>& matches) {
    std::vector<String> parts;
    parts.reserve(matches.size() + 1);
    std::size_t start = 0;
    for (const Range match : matches) {
        parts.push_back(string.substring({start, match.location - start}));
        start = match.end();
    }
    parts.push_back(string.substringFrom(start));
    return parts;
}

detail::TextSlice detail::sliceText(const BasicString& string, Range range) {
    const std::size_t length = string.length();
    requireWithin(range, length);
    const std::string_view text = string.utf8();
    if (text.size() == length)
        return {text.substr(range.location, range.length), range.location};
    const TextPosition start = StringIndex::locate(string, range.location);
    const std::size_t startOffset = start.offset + (start.isLowSurrogate ? 4U : 0U);
    const std::size_t endOffset =
        range.end() == length ? text.size() : StringIndex::locate(string, range.end()).offset;
    return {text.substr(startOffset, endOffset - std::min(startOffset, endOffset)),
            range.location + start.isLowSurrogate};
}

std::optional<std::size_t> detail::matchPrefix(std::string_view text, std::string_view prefix,
                                               CompareOptions options) {
    if (!isFolding(options))
        return text.starts_with(prefix) ? std::optional(prefix.size()) : std::nullopt;
    const std::string foldedPrefix = CaseFoldIterator(prefix, options).foldAll();
    std::string folded;
    CaseFoldIterator iterator(text, options);
    while (!iterator.isDone() && folded.size() < foldedPrefix.size())
        iterator.appendNext(folded);
    return folded == foldedPrefix ? std::optional(text.size() - iterator.getRemainingSize()) : std::nullopt;
}

std::optional<Range> BasicString::find(const String& text, CompareOptions options, std::size_t from) const {
    if (from > length())
        detail::throwIndexPastEnd(from, length());
    return findInRange(text, {from, length() - from}, options);
}

std::optional<Range> BasicString::findLast(const String& text, CompareOptions options) const {
    return findLastInRange(text, {0, length()}, options);
}

std::vector<Range> BasicString::findAll(const String& text, CompareOptions options) const {
    return findAllInRange(text, {0, length()}, options);
}

std::optional<Range> BasicString::findInRange(const String& text, Range range, CompareOptions options) const {
    std::optional<Range> first;
    visitMatches(detail::sliceText(*this, range), text, options, [&](Range match) {
        first = match;
        return false;
    });
    return first;
}

std::optional<Range> BasicString::findLastInRange(const String& text, Range range,
                                                  CompareOptions options) const {
    constexpr std::size_t maxNaivePatternSize = 32;
    const detail::TextSlice slice = detail::sliceText(*this, range);
    if (!isFolding(options) && text.utf8().size() <= maxNaivePatternSize) {
        const std::size_t offset = text.empty() ? std::string_view::npos : slice.bytes.rfind(text.utf8());
        if (offset == std::string_view::npos)
            return std::nullopt;
        const std::size_t sliceEnd =
            range.end() - detail::StringIndex::locate(*this, range.end()).isLowSurrogate;
        return Range{sliceEnd - detail::utf16Length(slice.bytes.substr(offset)), text.length()};
    }
    std::optional<Range> last;
    visitFoldedMatches(slice.bytes, slice.location, text.utf8(), options, [&](Range match) {
        last = match;
        return true;
    });
    return last;
}

std::vector<Range> BasicString::findAllInRange(const String& text, Range range,
                                               CompareOptions options) const {
    std::vector<Range> matches;
    visitMatches(detail::sliceText(*this, range), text, options, [&](Range match) {
        matches.push_back(match);
        return true;
    });
    return matches;
}

bool BasicString::contains(const String& text, CompareOptions options) const {
    return text.empty() || find(text, options).has_value();
}

bool BasicString::hasPrefix(const String& text, CompareOptions options) const {
    return detail::matchPrefix(utf8(), text.utf8(), options).has_value();
}

bool BasicString::hasSuffix(const String& text, CompareOptions options) const {
    if (!isFolding(options) || text.empty())
        return utf8().ends_with(text.utf8());
    const std::optional<Range> last = findLast(text, options);
    return last && last->end() == length();
}

String BasicString::replacingAll(const String& text, const String& replacement,
                                 CompareOptions options) const {
    return String::join(detail::splitAroundRanges(*this, findAll(text, options)), replacement);
}

std::size_t MutableString::replaceAll(const String& text, const String& replacement,
                                      CompareOptions options) const {
    const std::vector<Range> matches = findAll(text, options);
    if (!matches.empty())
        assign(String::join(detail::splitAroundRanges(*this, matches), replacement));
    return matches.size();
}

std::vector<String> BasicString::split(const String& separator) const {
    return detail::splitAroundRanges(*this, findAll(separator));
}

} // namespace carob
