#include "Streaming/ScalarScanning.h"
#include "XMLFormat.h"
#include "XMLReferences.h"
#include "XMLScalars.h"
#include "XMLScanner.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace carob::detail {

namespace {

/// Parses a document without recursion. A reference is expanded by moving the cursor to its target, parsing
/// that element again, and moving the cursor back.
class XMLReader : XMLScanner {
public:
    enum class References : bool { skip, expand };

    XMLReader(std::string_view text, ValueSink& sink, const Limits& limits, References mode)
        : XMLScanner(text, sink, limits), referenceMode_(mode) {}

    void parseDocument() {
        skipProlog();
        const Tag root = parseStartTag("a value");
        const bool hasPlistElement = root.name == XMLName::plist;
        if (hasPlistElement)
            parsePlistContent(root);
        else
            parseValue(root);
        do {
            while (open_.size() > expansionDepth_)
                parseEntry();
        } while (returnFromExpansion());
        skipBlanks();
        if (hasPlistElement && !atEnd() && !peek("</"))
            throwError(cursor_, "<plist> contains more than one value: " + quoteExcerpt(remainingText()));
        if (hasPlistElement)
            parseEndTag(XMLName::plist);
        skipBlanks();
        if (remainingText().find_first_not_of('\0') != std::string_view::npos)
            throwError(cursor_, "text follows the root value: " + quoteExcerpt(remainingText()));
    }

private:
    /// The state to restore after a reference has been expanded.
    struct ReturnPoint {
        const char* cursor;
        std::size_t expansionDepth;
    };

    void parsePlistContent(const Tag& plist) {
        if (plist.isEmpty)
            throwError(plist.start, "<plist> contains no value");
        skipBlanks();
        if (!peek("</plist"))
            return parseValue(parseStartTag("a value"));
        reportIncompatibility(plist.start, "Apple's reader rejects a <plist> that contains no value");
        markToken(cursor_).null();
    }

    /// Parses the next element or key-value pair of the innermost container, or its end tag.
    void parseEntry() {
        skipBlanks();
        const ContainerKind kind = open_.back().kind;
        const bool isDictionary = kind == ContainerKind::dictionary;
        const char* start = cursor_;
        if (peek("</") || atEnd()) {
            if (!(isDictionary ? consume("</dict>") : kind == ContainerKind::array && consume("</array>")))
                parseEndTag(isDictionary                 ? XMLName::dict
                            : kind == ContainerKind::set ? XMLName::set
                                                         : XMLName::array);
            return closeContainer(start);
        }
        if (isDictionary) {
            const std::string_view key =
                consume("<key>") ? parseKey({XMLName::key, false, start}) : parseKeySlowPath();
            skipBlanks();
            if (peek("</")) [[unlikely]]
                throwError(start, "the key " + quoteExcerpt(key) + " has no value");
        }
        parseValueInline(parseStartTag(isDictionary ? std::string_view("a value")
                                                    : std::string_view("a value or </array>")));
    }

    [[gnu::always_inline]] std::string_view parseKey(const Tag& tag) {
        const std::string_view key = parseText(tag);
        markToken(tag.start).key(key);
        return key;
    }

    [[gnu::noinline]] std::string_view parseKeySlowPath() {
        const Tag tag = parseStartTag("<key> or </dict>");
        if (tag.name == XMLName::key)
            return parseKey(tag);
        if (tag.name != XMLName::reference) {
            cursor_ = tag.start;
            throwExpected("<key> or </dict>");
        }
        const auto target = enterReference(tag);
        if (!target)
            return {};
        if (target->name != XMLName::key && target->name != XMLName::string)
            throwError(tag.start, "the target of this key's IDREF is not a string");
        const std::string_view key = parseKey(*target);
        returnFromExpansion();
        return key;
    }

    [[gnu::noinline]] void parseValue(Tag tag) { parseValueInline(tag); }

    /// Inlined after parseStartTag(), each of whose comparisons then leads directly to its case.
    [[gnu::always_inline]] void parseValueInline(Tag tag) {
        switch (tag.name) {
        case XMLName::key:
        case XMLName::string: {
            const std::string_view text = parseText(tag);
            return text.data() == scratch_.data() ? markToken(tag.start).takeString(scratch_)
                                                  : markToken(tag.start).string(text);
        }
        case XMLName::integer: return parseInteger(tag);
        case XMLName::real: return parseReal(tag);
        case XMLName::date: return parseDate(tag);
        case XMLName::data: return parseData(tag);
        case XMLName::yes:
        case XMLName::no:
            if (!tag.isEmpty)
                parseBooleanEndTag(tag);
            return markToken(tag.start).boolean(tag.name == XMLName::yes);
        case XMLName::set: return parseSet(tag);
        case XMLName::dict:
        case XMLName::array:
            if (tag.name == XMLName::dict && !tag.isEmpty && consumeUid(tag))
                return;
            openContainer(tag.name == XMLName::dict ? ContainerKind::dictionary : ContainerKind::array,
                          tag.start);
            if (tag.isEmpty)
                closeContainer(tag.start);
            return;
        case XMLName::reference: return parseReference(tag);
        case XMLName::plist: throwError(tag.start, "<plist> is inside another element");
        }
    }

    [[gnu::noinline]] void parseSet(const Tag& tag) {
        reportIncompatibility(tag.start, "Apple's property list reader rejects IOKit's <set> element");
        openContainer(ContainerKind::set, tag.start);
        if (tag.isEmpty)
            closeContainer(tag.start);
    }

    [[gnu::noinline]] void parseReference(const Tag& tag) {
        if (const auto target = enterReference(tag))
            parseValue(*target);
    }

    /// Reports the reference to the sink. Unless references are skipped, moves the cursor to the target and
    /// returns the target's start tag. The first call resolves and checks all references of the document.
    std::optional<Tag> enterReference(const Tag& tag) {
        markToken(tag.start).reference();
        if (referenceMode_ == References::skip)
            return std::nullopt;
        if (references_.empty()) {
            references_ = resolveXMLReferences(text_, limits_, [&](ValueSink& sink) {
                XMLReader(text_, sink, limits_, References::skip).parseDocument();
            });
            reportIncompatibility(tag.start,
                                  "Apple's property list reader does not resolve IOKit's IDREF attribute");
        }
        const auto found =
            std::ranges::lower_bound(references_, offsetOf(tag.start), {}, &XMLReference::offset);
        CAROB_ASSERT(found != references_.end() && found->offset == offsetOf(tag.start));
        returnPoints_.push_back({std::exchange(cursor_, text_.data() + found->targetOffset),
                                 std::exchange(expansionDepth_, open_.size())});
        return parseStartTag("a value");
    }

    /// Moves the cursor back to the end of the innermost expanded reference. Returns false if there is none.
    bool returnFromExpansion() noexcept {
        if (returnPoints_.empty())
            return false;
        CAROB_ASSERT(open_.size() == expansionDepth_);
        cursor_ = returnPoints_.back().cursor;
        expansionDepth_ = returnPoints_.back().expansionDepth;
        returnPoints_.pop_back();
        return true;
    }

    [[gnu::noinline]] void parseBooleanEndTag(const Tag& tag) {
        const char* content = cursor_;
        skipBlanks();
        if (cursor_ != content)
            reportIncompatibility(content, "Apple's reader rejects any content inside a boolean element");
        parseEndTag(tag.name);
    }

    /// Returns the text of a number or date without the white space around it.
    std::string_view parseTrimmedText(const Tag& tag) {
        const std::string_view text = parseText(tag);
        if (text.empty() || (!isWhiteSpace(text.front()) && !isWhiteSpace(text.back())))
            return text;
        if (tag.name == XMLName::date || isWhiteSpace(text.back()))
            reportIncompatibility(tag.start, "Apple's reader rejects the white space in this value");
        return trimWhiteSpace(text);
    }

    void parseInteger(const Tag& tag) {
        const std::string_view text = parseTrimmedText(tag);
        const auto number = scanInteger(text);
        if (!number)
            throwError(tag.start, quoteExcerpt(text) + " is not an integer from -2^63 to 2^64-1");
        number->sendTo(markToken(tag.start));
    }

    void parseReal(const Tag& tag) {
        const std::string_view text = parseTrimmedText(tag);
        const auto number = scanReal(text);
        if (!number)
            throwError(tag.start, quoteExcerpt(text) + " is not a real number");
        if (std::isnan(*number) && text.size() > 3) [[unlikely]]
            reportIncompatibility(tag.start, "Apple's reader rejects a sign before nan");
        markToken(tag.start).real(*number);
    }

    [[gnu::noinline]] void parseDate(const Tag& tag) {
        const std::string_view text = parseTrimmedText(tag);
        auto seconds = parseXMLDate(text);
        if (!seconds)
            throwError(tag.start, quoteExcerpt(text) + " is not a date such as 2001-01-31T23:59:59Z");
        const char* instruction = cursor_;
        if (consume(exactDateInstruction)) {
            const auto exactSeconds = scanReal(consumeUntil("?>", instruction, "a processing instruction"));
            // If the two differ, the date was edited by hand and the instruction is stale.
            if (exactSeconds && std::floor(*exactSeconds) == *seconds)
                seconds = exactSeconds;
        }
        markToken(tag.start).date(*seconds);
    }

    [[gnu::noinline]] void parseData(const Tag& tag) {
        scratch_.clear();
        if (tag.isEmpty) {
            reportIncompatibility(tag.start, "Apple's reader rejects <data/>; write <data></data>");
            return markToken(tag.start).data({});
        }
        const std::string_view text = remainingText().substr(0, remainingText().find('<'));
        XMLDataErrors errors = parseXMLData(text, scratch_);
        const char* invalidPosition = errors.invalidCharacter;
        std::string unescapedText;
        if (remainingText().substr(text.size()).starts_with("</") &&
            !(invalidPosition && text.contains('&'))) {
            cursor_ += text.size();
            parseEndTag(XMLName::data);
        } else {
            unescapedText = parseText(tag);
            scratch_.clear();
            errors = parseXMLData(unescapedText, scratch_);
            invalidPosition = tag.start;
        }

        if (errors.invalidCharacter) {
            // Without complete groups, the character is probably a digit of another alphabet, such as `-`.
            constexpr std::string_view message = "<data> contains a character that is not base64";
            if ((*errors.invalidCharacter & 0x80) != 0 || errors.lacksPadding)
                throwError(invalidPosition, std::string(message));
            reportIncompatibility(invalidPosition, message);
        }
        if (errors.isTruncated)
            throwError(tag.start, "the base64 in <data> is truncated: a group has 1 digit, expected 2 to 4");
        if (errors.lacksPadding)
            reportIncompatibility(tag.start,
                                  "Apple's reader drops the end of base64 that lacks its = padding");
        markToken(tag.start).takeData(scratch_);
    }

    /// If the dictionary that `dict` starts represents a UID, consumes it, emits the UID and returns true.
    bool consumeUid(const Tag& dict) {
        const char* content = cursor_;
        skipBlanks();
        const bool hasOtherKey =
            consume("<key>") && !atEnd() && *cursor_ != 'C' && *cursor_ != '&' && *cursor_ != '<';
        cursor_ = content;
        const auto uid = hasOtherKey ? std::nullopt : parseUidContent();
        if (uid)
            markToken(dict.start).uid(*uid);
        else
            cursor_ = content;
        return uid.has_value();
    }

    [[gnu::noinline]] std::optional<std::uint32_t> parseUidContent() {
        skipBlanks();
        const char* start = cursor_;
        if (!peek("<key"))
            return {};
        const Tag key = consume("<key>") ? Tag{XMLName::key, false, start} : parseStartTag("<key>");
        if (parseText(key) != "CF$UID")
            return {};
        skipBlanks();
        if (!peek("<integer") && !peek("<real"))
            return {};
        const Tag tag = parseStartTag("a value");
        const std::string_view text = parseTrimmedText(tag);
        double number = -1;
        if (tag.name == XMLName::real)
            number = scanReal(text).value_or(-1);
        else if (const auto integer = scanInteger(text); integer && !integer->isNegative)
            number = static_cast<double>(integer->magnitude);
        skipBlanks();
        if (!(number >= 0 && number <= std::numeric_limits<std::uint32_t>::max()) ||
            number != std::floor(number) || !peek("</dict"))
            return {};
        parseEndTag(XMLName::dict);
        return static_cast<std::uint32_t>(number);
    }

    References referenceMode_;
    std::vector<XMLReference> references_;
    std::vector<ReturnPoint> returnPoints_;
    std::size_t expansionDepth_ =
        0; ///< The size of `open_` at the innermost reference that is being expanded.
};

} // namespace

void readXML(std::string_view text, ValueSink& sink, const Limits& limits) {
    XMLReader(text, sink, limits, XMLReader::References::expand).parseDocument();
}

} // namespace carob::detail
