#include "QueryScanner.h"

#include "QueryNode.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <format>

namespace carob::detail {

namespace {

bool isQueryKeyword(std::string_view word, std::string_view keyword) {
    return std::ranges::equal(word, keyword, [](char a, char b) { return toUpperASCII(a) == b; });
}

/// Includes the Unicode spaces that editors and input methods insert, and the byte-order mark.
bool isQuerySpace(char32_t character) {
    return (character < 0x80 && isASCIISpace(static_cast<char>(character))) || character == 0xA0 ||
           (character >= 0x2000 && character <= 0x200B) || character == 0x202F || character == 0x3000 ||
           character == 0xFEFF;
}

bool isCurlyQuote(char32_t character) {
    return character >= 0x2018 && character <= 0x201F;
}

char32_t decodeFirstCodePoint(std::string_view text) {
    std::size_t offset = 0;
    return text.empty() ? 0 : nextCodePoint(text, offset);
}

} // namespace

std::size_t getKeyCharacterSize(std::string_view text) {
    const char32_t character = decodeFirstCodePoint(text);
    if (character < 0x80)
        return character != 0 && (isASCIILetter(text[0]) || isASCIIDigit(text[0]) || text[0] == '_') ? 1 : 0;
    // General punctuation, mathematical operators and full-width forms are excluded, so that they cause a
    // syntax error instead of becoming part of a key.
    const bool isSymbol =
        (character >= 0x2000 && character <= 0x22FF) || (character >= 0xFF01 && character <= 0xFF20);
    return isQuerySpace(character) || isSymbol ? 0 : sequenceSize(text[0]);
}

bool isReservedInQueries(std::string_view word) {
    static constexpr std::string_view reserved[]{
        "AND",  "OR",   "NOT", "ANY",   "SOME", "ALL",      "NONE",          "SELF",          "NIL",
        "NULL", "TRUE", "YES", "FALSE", "NO",   "SUBQUERY", "TRUEPREDICATE", "FALSEPREDICATE"};
    // For each first letter, a mask of the sizes of the keywords. It rejects most keys in one step.
    static constexpr auto sizeMasks = [] {
        std::array<std::uint16_t, 256> masks{};
        const auto addKeyword = [&](std::string_view keyword) {
            masks[static_cast<unsigned char>(keyword[0])] |= static_cast<std::uint16_t>(1U << keyword.size());
        };
        std::ranges::for_each(reserved, addKeyword);
        std::ranges::for_each(relationNames, addKeyword, &RelationName::text);
        return masks;
    }();
    if (word.empty() || word.size() >= 16 ||
        (sizeMasks[static_cast<unsigned char>(toUpperASCII(word[0]))] >> word.size() & 1U) == 0)
        return false;
    return std::ranges::any_of(reserved, [&](std::string_view each) { return isQueryKeyword(word, each); }) ||
           std::ranges::any_of(relationNames,
                               [&](const RelationName& name) { return isQueryKeyword(word, name.text); });
}

QueryScanner::QueryScanner(std::string_view text) : text_(text) {
    requireUTF8(text);
    advance(0);
}

void QueryScanner::advance(std::size_t count) {
    CAROB_ASSERT(count <= text_.size() - offset_);
    offset_ += count;
    while (isQuerySpace(decodeFirstCodePoint(text_.substr(offset_))))
        offset_ += sequenceSize(peek());
}

std::string_view QueryScanner::peekWord() const {
    std::size_t end = offset_;
    while (const std::size_t size = getKeyCharacterSize(text_.substr(end)))
        end += size;
    return text_.substr(offset_, end - offset_);
}

std::string_view QueryScanner::peekSymbol() const {
    for (const std::string_view symbol :
         {"==", "!=", "<>", "<=", ">=", "=<", "=>", "&&", "||", "<<", ">>", "**"})
        if (text_.substr(offset_).starts_with(symbol))
            return symbol;
    return text_.substr(offset_, atEnd() ? 0 : sequenceSize(peek()));
}

bool QueryScanner::accept(std::string_view token) {
    if (toUpperASCII(peek()) != token[0] ||
        !(isASCIILetter(token[0]) ? isQueryKeyword(peekWord(), token) && peek(token.size()) != '\\'
                                  : peekSymbol() == token))
        return false;
    advance(token.size());
    return true;
}

void QueryScanner::expect(std::string_view token) {
    if (!accept(token))
        failExpecting(std::format("'{}'", token));
}

std::string_view QueryScanner::readWord(std::string_view expected) {
    const std::string_view found = peekWord();
    if (found.empty())
        failExpecting(expected);
    advance(found.size());
    return found;
}

bool QueryScanner::atKey() const {
    return peek() == '@' || peek() == '#' || peek() == '\\' ||
           getKeyCharacterSize(text_.substr(offset_)) != 0;
}

std::string QueryScanner::readKey() {
    if (peek() == '#')
        ++offset_;
    const std::size_t start = offset_;
    if (peek() == '@')
        ++offset_;
    for (offset_ += peekWord().size(); peek() == '\\'; offset_ += peekWord().size()) {
        if (++offset_ == text_.size())
            failExpecting("a character after the backslash");
        offset_ += sequenceSize(peek());
    }
    if (offset_ == start)
        failExpecting("a key");
    std::string written(text_.substr(start, offset_ - start));
    advance(0);
    return written;
}

Number QueryScanner::readNumber(bool isNegative) {
    const std::size_t start = offset_;
    std::string digits = isNegative ? "-" : "";
    const auto take = [&](std::string_view part) {
        digits += part;
        offset_ += part.size();
    };
    const std::size_t prefix = peek() == '0' ? std::string_view("box").find(peek(1)) : std::string_view::npos;
    if (prefix != std::string_view::npos) {
        constexpr int bases[]{2, 8, 16};
        std::uint64_t value = 0;
        const auto [end, error] =
            std::from_chars(text_.data() + offset_ + 2, text_.data() + text_.size(), value, bases[prefix]);
        if (error != std::errc())
            fail("expected an integer of at most 64 bits after the radix prefix", start);
        digits += std::to_string(value);
        offset_ = static_cast<std::size_t>(end - text_.data());
    } else {
        take(getDigitsAt(text_, offset_));
        if (peek() == '.' && isASCIIDigit(peek(1)))
            take(text_.substr(offset_, 1 + getDigitsAt(text_, offset_ + 1).size()));
        const std::size_t mark = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
        if (toLowerASCII(peek()) == 'e' && isASCIIDigit(peek(mark)))
            take(text_.substr(offset_, mark + getDigitsAt(text_, offset_ + mark).size()));
    }
    if (!peekWord().empty())
        failExpecting("the end of the number");
    advance(0);
    try {
        return Number::parse(digits);
    } catch (const Error& error) {
        fail(error.message(), start, error.code());
    }
}

std::optional<char32_t> QueryScanner::peekDigits(std::size_t distance, std::size_t count, int base) const {
    int value = 0;
    for (std::size_t index = 0; index < count; ++index) {
        const int digit = parseHexDigit(peek(distance + index));
        if (digit < 0 || digit >= base)
            return std::nullopt;
        value = value * base + digit;
    }
    return static_cast<char32_t>(value);
}

void QueryScanner::appendEscape(std::string& text) {
    const char letter = peek(1);
    if (const std::size_t index = std::string_view("nrt\\'\"").find(letter);
        index != std::string_view::npos) {
        text += "\n\r\t\\'\""[index];
        offset_ += 2;
    } else if (letter == 'u' || letter == 'U') {
        const std::optional<char32_t> unit = peekDigits(2, 4, 16);
        if (!unit)
            fail("expected four hexadecimal digits after \\u", offset_);
        appendCodePoint(text, *unit);
        offset_ += 6;
    } else if (const auto code = toLowerASCII(letter) == 'x' ? peekDigits(2, 2, 16) : peekDigits(1, 3, 8)) {
        appendCodePoint(text, *code);
        offset_ += 4;
    } else {
        text += text_[offset_++]; // Kept for MATCHES and LIKE, as in \d or \*.
    }
}

String QueryScanner::readString() {
    const std::size_t start = offset_++;
    std::string text;
    while (peek() != text_[start]) {
        if (atEnd())
            fail("the string has no closing quote", start);
        if (peek() == '\\')
            appendEscape(text);
        else
            text += text_[offset_++];
    }
    advance(1);
    return String::fromValidUTF8(text);
}

char QueryScanner::readPlaceholder() {
    std::size_t size = 1;
    while (std::string_view("lhqz").contains(peek(size)))
        ++size;
    const char letter = peek(size);
    if (!std::string_view("@Kdiufgs").contains(letter))
        fail("expected a placeholder such as %@ or %K", offset_);
    advance(size + 1);
    return letter;
}

void QueryScanner::fail(std::string message, std::size_t offset, ErrorCode code) const {
    throw Error(code, std::move(message), ErrorLocation::inText(text_, offset));
}

void QueryScanner::failExpecting(std::string_view expected) const {
    const std::string_view found = peekWord().empty() ? peekSymbol() : peekWord();
    if (isCurlyQuote(decodeFirstCodePoint(found)))
        fail(std::format("{} is a curly quote; expected a straight quote", found), offset_);
    fail(atEnd() ? std::format("expected {}, found the end of the predicate", expected)
                 : std::format("expected {}, found '{}'", expected, found),
         offset_);
}

} // namespace carob::detail
