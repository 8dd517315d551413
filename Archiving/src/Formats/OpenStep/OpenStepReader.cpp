#include "GNUstepValues.h"
#include "OpenStepFormat.h"
#include "Streaming/TextScanner.h"

#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>

namespace carob::detail {

namespace {

/// The characters of the octal escapes from 200 to 375, in the NeXTSTEP encoding.
constexpr std::u32string_view nextStepCharacters =
    U"\u00A0ÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖÙÚÛÜÝÞµ×÷©¡¢£⁄¥ƒ§¤’“«‹›ﬁﬂ®–†‡·¦¶•‚„”»…‰¬¿"
    U"¹ˋ´ˆ˜¯˘˙¨²˚¸³˝˛ˇ—±¼½¾àáâãäåçèéêëìÆíªîïðñŁØŒºòóôõöæùúûıüýłøœßþÿ";
static_assert(nextStepCharacters.size() == 0xFE - 0x80);

class OpenStepReader : TextScanner {
public:
    OpenStepReader(std::string_view text, ValueSink& sink, const Limits& limits)
        : TextScanner(text, sink, limits) {}

    PropertyListFormat parseDocument() {
        requireValidUTF8(text_);
        skipBlanks();
        isBraceless_ = startsWithPair();
        if (isBraceless_) {
            cursor_ = text_.data();
            openContainer(ContainerKind::dictionary, cursor_);
        } else {
            parseValue();
        }
        while (!open_.empty())
            parseEntry();
        skipBlanks();
        if (!atEnd())
            throwError(cursor_, "text follows the root value: " + quoteExcerpt(remainingText()));
        return isBraceless_ ? PropertyListFormat::strings : PropertyListFormat::openStep;
    }

private:
    [[nodiscard]] bool peekString() const noexcept {
        return !atEnd() && (*cursor_ == '"' || *cursor_ == '\'' || isUnquotedCharacter(*cursor_));
    }

    bool startsWithPair() {
        if (!peekString())
            return atEnd();
        const char* start = cursor_;
        parseString();
        skipBlanks();
        return std::exchange(cursor_, start) != end_;
    }

    void skipBlanks() {
        while (!atEnd()) {
            const char* start = cursor_;
            if (isASCIISpace(*start))
                ++cursor_;
            else if ((*start != '/' && (*start & 0x80) == 0) || !consumeCommentOrUnicodeBlank())
                return;
        }
    }

    bool consumeCommentOrUnicodeBlank() {
        const char* start = cursor_;
        if (consume("/*"))
            consumeUntil("*/", start, "a comment");
        else if (consume("//"))
            skipLine();
        else if (consume("\uFEFF")) // Concatenating two files leaves a byte-order mark between their entries.
            reportIncompatibility(start, "Apple's reader stops at a byte-order mark inside the file");
        else
            return consumeUnicodeLineBreak();
        return true;
    }

    bool consumeUnicodeLineBreak() noexcept { return consume("\u2028") || consume("\u2029"); }

    void skipLine() noexcept {
        while (!atEnd() && *cursor_ != '\n' && *cursor_ != '\r' && !consumeUnicodeLineBreak())
            ++cursor_;
    }

    /// Parses the next element or key-value pair of the innermost container, or its closing token.
    void parseEntry() {
        skipBlanks();
        const char* start = cursor_;
        const bool inArray = open_.back().kind == ContainerKind::array;
        const bool isBracelessRoot = isBraceless_ && open_.size() == 1;
        if (isBracelessRoot ? atEnd() : inArray ? consume(")") : consume("}")) {
            closeContainer(start);
            return parseSeparator();
        }
        if (inArray)
            return parseValue();
        if (!peekString())
            throwExpected(isBracelessRoot ? "a key" : "a key or }");
        const std::string_view key = parseString();
        markToken(start).key(key);
        skipBlanks();
        if (consume(";"))
            return sink_.string(key); // Short for `key = key;`, so the value has the key's range.
        if (peek(":") || (!peek("=") && key.ends_with(':')))
            throwError(start, "expected = after the key " + quoteExcerpt(key) +
                                  "; JSON allows keys only in double quotes");
        if (!consume("="))
            throwExpected("= after the key " + quoteExcerpt(key));
        skipBlanks();
        parseValue();
    }

    void parseValue() {
        const char* start = cursor_;
        if (consume("{"))
            return openContainer(ContainerKind::dictionary, start);
        if (consume("("))
            return openContainer(ContainerKind::array, start);
        if (peek("<*") || peek("<[")) {
            parseGNUstepValue();
        } else if (consume("<")) {
            parseData();
            markToken(start).takeData(scratch_);
        } else if (peekString()) {
            const std::string_view text = parseString();
            markToken(start).string(text);
        } else if (peek("[")) {
            throwError(start, "an OpenStep array starts with (, not [");
        } else {
            throwExpected("a value");
        }
        parseSeparator();
    }

    /// Parses the comma or semicolon after a value.
    void parseSeparator() {
        if (open_.empty())
            return;
        const char* endOfValue = cursor_;
        skipBlanks();
        if (open_.back().kind == ContainerKind::array) {
            if (!consume(",") && !peek(")"))
                throwExpected(", or )");
        } else if (!consume(";")) {
            throwError(endOfValue, "expected ; after the value");
        }
    }

    void parseGNUstepValue() {
        const char* start = cursor_++;
        const std::string_view content = consumeUntil(">", start, "a GNUstep typed value");
        if (!std::exchange(hasGNUstepValue_, true))
            reportIncompatibility(start, "Apple's reader rejects GNUstep's typed values");
        if (!emitGNUstepValue(content, markToken(start)))
            throwError(
                start,
                "invalid GNUstep typed value " + quoteExcerpt({start, cursor_}) +
                    "; expected <*I2>, <*R1.5>, <*BY>, <*BN>, <*D2001-01-31 23:59:59 +0000> or <[base64]>");
    }

    void parseData() {
        scratch_.clear();
        scratch_.reserve(std::min(remainingText().find('>'), remainingText().size()) / 2);
        for (;;) {
            while (!atEnd() && isASCIISpace(*cursor_))
                ++cursor_;
            if (consume(">"))
                return;
            if (consumeUnicodeLineBreak())
                continue;
            if (end_ - cursor_ < 2 || parseHexDigit(cursor_[0]) < 0 || parseHexDigit(cursor_[1]) < 0)
                throwExpected("a pair of hexadecimal digits or >");
            scratch_.push_back(static_cast<char>(parseHexDigit(cursor_[0]) * 16 + parseHexDigit(cursor_[1])));
            cursor_ += 2;
        }
    }

    /// Returns the decoded text, which is valid until `scratch_` changes.
    std::string_view parseString() {
        const char* start = cursor_;
        const char quote = *start;
        if (isUnquotedCharacter(quote)) {
            cursor_ = std::find_if_not(start, end_, [](char c) { return isUnquotedCharacter(c); });
            return {start, cursor_};
        }
        scratch_.clear();
        for (++cursor_;;) {
            const char* segment = cursor_;
            cursor_ = std::find_if(segment, end_, [quote](char c) { return c == quote || c == '\\'; });
            if (atEnd() || (*cursor_ == '\\' && cursor_ + 1 == end_))
                throwError(start, "a string is not closed");
            if (segment == start + 1 && *cursor_ == quote)
                return {segment, cursor_++};
            scratch_.append(segment, cursor_);
            if (*cursor_++ == quote)
                return scratch_;
            parseEscape();
        }
    }

    /// Parses at most `count` digits in `base`.
    char32_t parseDigits(int base, int count) noexcept {
        char32_t number = 0;
        for (; count > 0 && !atEnd(); --count, ++cursor_) {
            const int digit = parseHexDigit(*cursor_);
            if (digit < 0 || digit >= base)
                break;
            number = number * static_cast<char32_t>(base) + static_cast<char32_t>(digit);
        }
        return number;
    }

    void parseEscape() {
        const char* backslash = cursor_ - 1;
        if (*cursor_ >= '0' && *cursor_ <= '7') {
            const char32_t byte = parseDigits(8, 3) & 0xFF;
            if (byte >= 0xFE)
                reportIncompatibility(
                    backslash, "the octal escapes 376 and 377 are unassigned in the NeXTSTEP encoding");
            return appendCodePoint(scratch_, byte < 0x80   ? byte
                                             : byte < 0xFE ? nextStepCharacters[byte - 0x80]
                                                           : U'\uFFFD');
        }
        const char letter = *cursor_++;
        if (letter == 'U')
            return appendCodePoint(scratch_, parseDigits(16, 4));
        if (letter == 'u')
            reportIncompatibility(backslash, "\\u stands for the letter u; a character code needs \\U");
        const std::size_t control = std::string_view("abtnvfr").find(letter);
        scratch_.push_back(control == std::string_view::npos ? letter : static_cast<char>('\a' + control));
    }

    bool isBraceless_ = false;
    bool hasGNUstepValue_ = false;
};

} // namespace

PropertyListFormat readOpenStep(std::string_view text, ValueSink& sink, const Limits& limits) {
    return OpenStepReader(text, sink, limits).parseDocument();
}

} // namespace carob::detail
