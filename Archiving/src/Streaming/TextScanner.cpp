#include "TextScanner.h"

#include <carob/Foundation/Unicode.h>

namespace carob::detail {

std::string_view trimWhiteSpace(std::string_view text) noexcept {
    while (!text.empty() && isWhiteSpace(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isWhiteSpace(text.back()))
        text.remove_suffix(1);
    return text;
}

std::string quoteExcerpt(std::string_view text) {
    constexpr std::size_t maxLength = 60;
    std::string_view excerpt = text.substr(0, std::min(maxLength, text.find_first_of("\r\n")));
    excerpt = excerpt.substr(0, findInvalidUTF8(excerpt).value_or(excerpt.size()));
    std::string result = "\"";
    for (std::size_t position = 0; position < excerpt.size();) {
        const char32_t code = nextCodePoint(excerpt, position);
        appendCodePoint(result, code < ' ' || (code >= 0x7F && code < 0xA0) ? U'\uFFFD' : code);
    }
    const bool isTruncated =
        excerpt.size() < text.size() && !trimWhiteSpace(text.substr(excerpt.size())).empty();
    return result + (isTruncated ? "...\"" : "\"");
}

ErrorLocation locateInText(std::string_view text, std::size_t offset) {
    ErrorLocation location = ErrorLocation::inText(text, offset);
    location.offset.reset();
    return location;
}

std::string_view TextScanner::consumeUntil(std::string_view terminator, const char* start,
                                           std::string_view construct) {
    const std::size_t size = remainingText().find(terminator);
    if (size == std::string_view::npos)
        throwError(start, std::string(construct) + " is not closed");
    return {std::exchange(cursor_, cursor_ + size + terminator.size()), size};
}

void TextScanner::requireValidUTF8(std::string_view substring) const {
    if (const auto offset = findInvalidUTF8(substring))
        throwError(substring.data() + *offset,
                   "the text is not valid UTF-8, and the file declares no other encoding",
                   ErrorCode::invalidEncoding);
}

void TextScanner::throwError(const char* position, std::string message, ErrorCode code) const {
    throw Error(code, std::move(message), locateInText(text_, offsetOf(position)));
}

void TextScanner::throwExpected(std::string_view expected) const {
    std::string message = "expected " + std::string(expected);
    if (!atEnd())
        throwError(cursor_, message + ", found " + quoteExcerpt(remainingText()));
    message += ", but the file ends";
    if (!open_.empty() && open_.back().start != text_.data())
        message += " inside the container from line " +
                   std::to_string(locateInText(text_, offsetOf(open_.back().start)).line);
    throwError(cursor_, message);
}

} // namespace carob::detail
