// The error messages of JSONTokens for invalid input.

#include "JSONTokens.h"
#include "Streaming/TextScanner.h"

#include <carob/Foundation/Unicode.h>

namespace carob::detail {

namespace {

/// Returns the offset of the first comment outside a string in invalid JSON, or npos. Slashes are ignored
/// after a string that contains a line break, and in what appears to be an unquoted URL.
std::size_t findJSONComment(std::string_view text) noexcept {
    bool inString = false;
    for (std::size_t i = 0; i + 1 < text.size() && !(inString && text[i] == '\n'); ++i) {
        if (text[i] == '"')
            inString = !inString;
        else if (inString)
            i += text[i] == '\\' ? 1U : 0U;
        else if (text[i] == '/' && (text[i + 1] == '/' || text[i + 1] == '*'))
            return i >= 2 && text[i - 1] == ':' && text[i - 2] >= 'a' ? std::string_view::npos : i;
    }
    return std::string_view::npos;
}

/// Returns the offset of the first control character in a string or, if there is none, of the opening quote
/// of the last string. simdjson reports no position for either error.
std::size_t findStringError(std::string_view text) noexcept {
    std::size_t openingQuote = 0;
    bool inString = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (inString && static_cast<unsigned char>(text[i]) < 0x20)
            return i;
        if (text[i] == '\\' && i + 1 < text.size() && (text[i + 1] == '"' || text[i + 1] == '\\')) {
            ++i;
        } else if (text[i] == '"') {
            inString = !inString;
            openingQuote = inString ? i : openingQuote;
        }
    }
    return openingQuote;
}

bool followsComma(std::string_view text, std::size_t offset) {
    const std::size_t previous = text.substr(0, offset).find_last_not_of(jsonWhitespace);
    return previous != std::string_view::npos && text[previous] == ',';
}

} // namespace

void JSONTokens::failInScalar(std::string_view raw) {
    const bool isNumber = !raw.empty() && (raw[0] == '-' || (raw[0] >= '0' && raw[0] <= '9'));
    fail(raw.data(), isNumber ? "expected a valid number" : "expected a value");
}

void JSONTokens::checkEncoding() const {
    if (text_.find_first_not_of(jsonWhitespace) == std::string_view::npos)
        throw Error(ErrorCode::syntax, "the JSON text is empty");
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF") ||
        (text_.size() >= 2 && (text_[0] == '\0' || text_[1] == '\0')))
        throw Error(ErrorCode::invalidEncoding, "JSON must be UTF-8, but the input is UTF-16 or binary data");
}

void JSONTokens::fail(const char* position, const char* defaultMessage) {
    hasFailed_ = true;
    std::string message = defaultMessage;
    const std::size_t offset = getOffset(position);
    // A comment that is adjacent to a number or a keyword is part of that token.
    failIfCommentBefore(text_.find_first_of(" \t\r\n,:[]{}\"", offset));
    if (offset == text_.size())
        message = "unexpected end of the JSON text";
    else if ((*position == ']' || *position == '}') && followsComma(text_, offset))
        message = "JSON does not allow a trailing comma";
    else if (message.starts_with("expected"))
        message +=
            ", found " + quoteExcerpt(text_.substr(offset, text_.find_first_of(", \t", offset + 1) - offset));
    throw Error(ErrorCode::syntax, std::move(message), ErrorLocation::inText(text_, offset));
}

void JSONTokens::failIfCommentBefore(std::size_t end) const {
    if (const std::size_t comment = findJSONComment(text_); comment < end)
        throw Error(ErrorCode::syntax, "JSON has no comments", ErrorLocation::inText(text_, comment));
}

void JSONTokens::failToIndex(JSONIndex::Status status) const {
    if (const auto offset = findInvalidUTF8(text_))
        throw Error(ErrorCode::invalidEncoding, "the JSON text is not UTF-8",
                    ErrorLocation::inText(text_, *offset));
    failIfCommentBefore(text_.size()); // The comment may contain an unmatched quote.
    if (status == JSONIndex::Status::unclosedString)
        throw Error(ErrorCode::syntax,
                    "a string is never closed: a quote is missing, or the JSON text is truncated",
                    ErrorLocation::inText(text_, findStringError(text_)));
    if (status == JSONIndex::Status::controlCharacter)
        throw Error(ErrorCode::syntax, "a string contains an unescaped line break or other control character",
                    ErrorLocation::inText(text_, findStringError(text_)));
    throw Error(ErrorCode::syntax, "the JSON text is malformed");
}

} // namespace carob::detail
