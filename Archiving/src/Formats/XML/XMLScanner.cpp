#include "XMLScanner.h"

#include "XMLReferences.h"

#include <carob/Foundation/Unicode.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <format>

namespace carob::detail {

namespace {

constexpr std::array<std::string_view, 13> xmlElementNames = {"key",   "string", "integer",  "real", "dict",
                                                              "array", "true",   "false",    "date", "data",
                                                              "plist", "set",    "reference"};

std::string_view getElementName(XMLName name) noexcept {
    return xmlElementNames[static_cast<std::size_t>(name)];
}

/// Whether Apple's reader decodes entities and CDATA sections inside this element.
bool allowsEscapedText(XMLName name) noexcept {
    return name == XMLName::key || name == XMLName::string || name == XMLName::real;
}

} // namespace

bool XMLScanner::consumeCommentOrInstruction() {
    const char* start = cursor_;
    if (consume("<!--"))
        consumeUntil("-->", start, "a comment");
    else if (consume("<?"))
        consumeUntil("?>", start, "a processing instruction");
    return cursor_ != start;
}

void XMLScanner::skipBlanksSlowPath() {
    while (consumeCommentOrInstruction())
        skipSpace();
}

void XMLScanner::skipProlog() {
    for (skipBlanks(); peek("<!DOCTYPE"); skipBlanks()) {
        const char* start = cursor_;
        if (consumeUntil(">", start, "the DOCTYPE").contains('['))
            throwError(start, "a DOCTYPE with an internal subset is not allowed in a property list");
    }
}

XMLScanner::Tag XMLScanner::parseStartTagSlowPath(std::string_view expected) {
    const char* start = cursor_;
    if (peek("</") || !consume("<"))
        throwExpected(expected);
    std::string_view content = consumeUntil(">", start, "a tag");
    const bool isEmpty = content.ends_with('/');
    content.remove_suffix(isEmpty ? 1 : 0);
    const std::string_view elementName = content.substr(0, content.find_first_of(" \t\r\n"));
    const auto* found = std::ranges::find(xmlElementNames, elementName);
    if (found == xmlElementNames.end())
        throwError(start, quoteExcerpt(elementName) + " is not an element of a property list");
    const auto name = static_cast<XMLName>(found - xmlElementNames.begin());
    if (elementName.size() == content.size() || !findXMLAttribute(content, "IDREF")) {
        if (name == XMLName::reference)
            throwError(start, "<reference> has no IDREF attribute");
        return {name, isEmpty, start};
    }
    if (!isEmpty) {
        skipBlanks();
        parseEndTag(name);
    }
    return {XMLName::reference, true, start};
}

void XMLScanner::parseEndTag(XMLName name) {
    const char* start = cursor_;
    const std::string_view elementName = getElementName(name);
    if (consume("</") && remainingText().starts_with(elementName)) {
        cursor_ += elementName.size();
        skipSpace();
        if (consume(">"))
            return;
    }
    cursor_ = start;
    throwExpected(std::format("</{}>", elementName));
}

std::string_view XMLScanner::parseTextSlowPath(const Tag& tag, const char* start) {
    const char* unvalidated = cursor_;
    skipUntil(StopAt::markup);
    requireValidUTF8({unvalidated, cursor_});
    std::string_view text(start, cursor_);
    if (!atEnd() && !peek("</")) {
        scratch_.reserve(text.size() + std::min(remainingText().find("</"), remainingText().size()));
        scratch_ = text;
        while (!atEnd() && !peek("</"))
            appendNextSegment(tag);
        text = scratch_;
    }
    parseEndTag(tag.name);
    return text;
}

/// Parses one run of text, entity, CDATA section or comment, and appends its characters to `scratch_`.
void XMLScanner::appendNextSegment(const Tag& tag) {
    const char* start = cursor_;
    const auto report = [&](std::string_view construct) {
        reportIncompatibility(start, std::format("Apple's reader does not support {} inside <{}>", construct,
                                                 getElementName(tag.name)));
    };
    if (*start == '&') {
        if (!allowsEscapedText(tag.name))
            report("an entity");
        appendEntity();
    } else if (*start != '<') {
        skipUntil(StopAt::markup);
        appendValidated({start, cursor_});
    } else if (consume("<![CDATA[")) {
        if (!allowsEscapedText(tag.name))
            report("a CDATA section");
        appendValidated(consumeUntil("]]>", start, "a CDATA section"));
    } else if (consumeCommentOrInstruction()) {
        report(start[1] == '!' ? "a comment" : "a processing instruction");
    } else {
        throwExpected(std::format("</{}>", getElementName(tag.name)));
    }
}

void XMLScanner::appendValidated(std::string_view segment) {
    requireValidUTF8(segment);
    scratch_ += segment;
}

void XMLScanner::appendEntity() {
    const char* start = cursor_;
    const char predefined = consume("&amp;")    ? '&'
                            : consume("&lt;")   ? '<'
                            : consume("&gt;")   ? '>'
                            : consume("&quot;") ? '"'
                            : consume("&apos;") ? '\''
                                                : '\0';
    if (predefined != '\0')
        return scratch_.push_back(predefined);
    if (!consume("&#"))
        throwError(start, "unknown entity " + quoteExcerpt(remainingText()) + "; write a literal & as &amp;");
    const int base = consume("x") ? 16 : 10;
    std::uint32_t code = 0;
    const auto [stop, status] = std::from_chars(cursor_, end_, code, base);
    const std::ptrdiff_t digitCount = stop - std::exchange(cursor_, stop);
    if (status != std::errc() || code > 0x10FFFF || !consume(";"))
        throwError(start, "invalid character reference " + quoteExcerpt({start, end_}));
    if (isHighSurrogate(code) || isLowSurrogate(code))
        reportIncompatibility(
            start,
            std::format("Apple's reader rejects a character reference to the surrogate U+{:04X}", code));
    else if (digitCount > 8)
        reportIncompatibility(start, "Apple's reader rejects a character reference with more than 8 digits");
    appendCodePoint(scratch_, code);
}

} // namespace carob::detail
