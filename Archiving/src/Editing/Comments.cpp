#include "Comments.h"

#include "Streaming/TextScanner.h"

#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>

namespace carob::detail {

namespace {

struct SourceComment {
    TextRange range;
    std::string_view body;
    bool isLineComment;
    std::size_t lineBreakCount = 0; ///< Between this comment and the next comment or token.
};

/// The white space and comments between two tokens.
struct TokenGap {
    std::size_t initialLineBreakCount = 0;
    std::vector<SourceComment> comments;
    std::size_t end = 0;
};

/// Returns the size of the line break at the start of `text`, or 0. OpenStep includes U+2028 and U+2029.
std::size_t getLineBreakSize(std::string_view text) noexcept {
    for (const std::string_view lineBreak : {"\r\n", "\r", "\n", "\u2028", "\u2029"})
        if (text.starts_with(lineBreak))
            return lineBreak.size();
    return 0;
}

std::optional<SourceComment> scanComment(std::string_view text, std::size_t offset) {
    const std::string_view remaining = text.substr(offset);
    if (remaining.starts_with("//")) {
        std::size_t size = 2;
        while (size < remaining.size() && getLineBreakSize(remaining.substr(size)) == 0)
            ++size;
        return SourceComment{{offset, offset + size}, remaining.substr(2, size - 2), true};
    }
    using Delimiters = std::pair<std::string_view, std::string_view>;
    for (const auto& [opening, closing] : {Delimiters{"/*", "*/"}, {"<!--", "-->"}}) {
        if (!remaining.starts_with(opening))
            continue;
        const std::size_t bodyEnd = remaining.find(closing, opening.size());
        CAROB_ASSERT(bodyEnd != std::string_view::npos);
        return SourceComment{{offset, offset + bodyEnd + closing.size()},
                             remaining.substr(opening.size(), bodyEnd - opening.size()),
                             false};
    }
    return std::nullopt;
}

/// An XML processing instruction counts as a token.
TokenGap scanGap(std::string_view text, std::size_t offset) {
    constexpr std::string_view byteOrderMark = "\uFEFF";
    TokenGap gap;
    while (offset < text.size()) {
        const std::string_view remaining = text.substr(offset);
        if (const std::size_t size = getLineBreakSize(remaining)) {
            ++(gap.comments.empty() ? gap.initialLineBreakCount : gap.comments.back().lineBreakCount);
            offset += size;
        } else if (isASCIISpace(remaining.front())) {
            ++offset;
        } else if (remaining.starts_with(byteOrderMark)) {
            offset += byteOrderMark.size();
        } else if (const auto comment = scanComment(text, offset)) {
            offset = gap.comments.emplace_back(*comment).range.end;
        } else {
            break;
        }
    }
    gap.end = offset;
    return gap;
}

/// Returns how many of the comments in `gap` belong to the preceding token.
std::size_t countTrailingComments(std::string_view text, const TokenGap& gap) {
    if (gap.initialLineBreakCount != 0)
        return 0;
    const auto last = std::ranges::find_if(
        gap.comments, [](const SourceComment& comment) { return comment.lineBreakCount != 0; });
    if (last != gap.comments.end())
        return static_cast<std::size_t>(last - gap.comments.begin()) + 1;
    const std::string_view next = text.substr(gap.end);
    const bool startsEntry =
        !next.empty() && !std::string_view(",;)}").contains(next.front()) && !next.starts_with("</");
    return startsEntry ? 0 : gap.comments.size();
}

/// Whether a comment on a line of its own describes more than the next entry, or is a commented-out entry.
bool isStandaloneComment(const SourceComment& comment, bool isAtFileStart) {
    const std::string_view body = trimWhiteSpace(comment.body);
    const bool isSectionMarker =
        body.starts_with("MARK:") || body.starts_with("#pragma mark") ||
        ((body.starts_with("Begin ") || body.starts_with("End ")) && body.ends_with(" section"));
    const bool isFileHeader =
        body == "!$*UTF8*$!" || body.starts_with("SPDX-") ||
        (isAtFileStart && body.contains("Copyright") && std::ranges::any_of(body, isASCIIDigit));
    const bool isEntry =
        (body.ends_with(';') && body.contains('=')) || (body.starts_with('<') && body.ends_with('>'));
    return isSectionMarker || isFileHeader || isEntry;
}

} // namespace

std::size_t findNextToken(std::string_view text, std::size_t offset) {
    return scanGap(text, offset).end;
}

TrailingComments findTrailingComments(std::string_view text, std::size_t tokenEnd) {
    const TokenGap gap = scanGap(text, tokenEnd);
    TrailingComments result{tokenEnd, tokenEnd};
    for (const SourceComment& comment : std::span(gap.comments).first(countTrailingComments(text, gap))) {
        result.end = comment.range.end;
        if (!comment.isLineComment)
            result.blockCommentEnd = comment.range.end;
    }
    return result;
}

std::size_t findLeadingComments(std::string_view text, std::size_t previousTokenEnd) {
    const TokenGap gap = scanGap(text, previousTokenEnd);
    const bool isAtFileStart = previousTokenEnd == 0;
    const auto candidates =
        std::span(gap.comments).subspan(isAtFileStart ? 0 : countTrailingComments(text, gap));
    std::size_t start = gap.end;
    for (const SourceComment& comment : std::views::reverse(candidates)) {
        if (comment.lineBreakCount > 1 ||
            (comment.lineBreakCount == 1 && isStandaloneComment(comment, isAtFileStart)))
            break;
        start = comment.range.begin;
    }
    return start;
}

} // namespace carob::detail
