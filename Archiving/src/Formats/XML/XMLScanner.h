#pragma once

#include "Streaming/TextScanner.h"

#include <carob/Runtime/detail/Unaligned.h>

#include <bit>

namespace carob::detail {

/// The elements of a property list. `reference` stands for any element with an IDREF attribute.
enum class XMLName { key, string, integer, real, dict, array, yes, no, date, data, plist, set, reference };

/// Scans the tags and text of Apple's dialect, which is not conforming XML: text is not normalized, control
/// characters are allowed, and attributes are not validated. The common cases are inline.
class XMLScanner : protected TextScanner {
protected:
    using TextScanner::TextScanner;

    struct Tag {
        XMLName name;
        bool isEmpty; ///< The element has been consumed, including any end tag.
        const char* start;
    };

    [[gnu::always_inline]] void skipSpace() noexcept {
        const char* cursor = cursor_;
        // Nearly all white space is a line break and some tabs.
        if (end_ - cursor > 9 && *cursor == '\n') {
            const std::uint64_t nonTabs = loadUnaligned<std::uint64_t>(cursor + 1) ^ 0x0909'0909'0909'0909;
            cursor += 1 + static_cast<unsigned>(std::countr_zero(nonTabs)) / 8;
        }
        while (cursor != end_ && *cursor != '<' && isWhiteSpace(*cursor))
            ++cursor;
        cursor_ = cursor;
    }

    /// Skips white space, comments and processing instructions.
    [[gnu::always_inline]] void skipBlanks() {
        skipSpace();
        if (end_ - cursor_ > 1 && (cursor_[1] == '!' || cursor_[1] == '?')) [[unlikely]]
            skipBlanksSlowPath();
    }

    void skipProlog();

    /// `expected` describes what is valid at the cursor, for the error if there is no start tag.
    [[gnu::always_inline]] Tag parseStartTag(std::string_view expected) {
        const char* start = cursor_;
        if (consume("<string>"))
            return {XMLName::string, false, start};
        if (consume("<integer>"))
            return {XMLName::integer, false, start};
        if (consume("<dict>"))
            return {XMLName::dict, false, start};
        if (consume("<real>"))
            return {XMLName::real, false, start};
        if (consume("<array>"))
            return {XMLName::array, false, start};
        if (consume("<true/>"))
            return {XMLName::yes, true, start};
        if (consume("<false/>"))
            return {XMLName::no, true, start};
        if (consume("<date>"))
            return {XMLName::date, false, start};
        if (consume("<data>"))
            return {XMLName::data, false, start};
        return parseStartTagSlowPath(expected);
    }

    [[gnu::noinline]] void parseEndTag(XMLName name);

    /// Parses the content and the end tag of the element that `tag` starts. Returns the decoded content,
    /// which is valid until `scratch_` changes.
    [[gnu::always_inline]] std::string_view parseText(const Tag& tag) {
        if (tag.isEmpty)
            return {};
        const char* start = cursor_;
        skipUntil(StopAt::markupOrNonASCII);
        const std::string_view asciiPrefix(start, cursor_);
        if (tag.name == XMLName::key       ? consume("</key>")
            : tag.name == XMLName::string  ? consume("</string>")
            : tag.name == XMLName::integer ? consume("</integer>")
            : tag.name == XMLName::real    ? consume("</real>")
                                           : tag.name == XMLName::date && consume("</date>"))
            return asciiPrefix;
        return parseTextSlowPath(tag, start);
    }

private:
    /// Markup starts with `<` or `&`.
    enum class StopAt : bool { markup, markupOrNonASCII };

    [[gnu::always_inline]] void skipUntil(StopAt stopAt) noexcept {
        const bool stopsAtNonASCII = stopAt == StopAt::markupOrNonASCII;
        const char* cursor = cursor_;
        constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
        for (std::uint64_t word = 0; end_ - cursor >= 8; cursor += 8) {
            std::memcpy(&word, cursor, 8);
            // A byte that matches becomes zero and borrows, which affects only the bytes after it.
            const std::uint64_t borrows = ((word ^ ones * '<') - ones) | ((word ^ ones * '&') - ones);
            const std::uint64_t matches = (stopsAtNonASCII ? borrows | word : borrows & ~word) & ones * 0x80;
            if (matches != 0) {
                cursor_ = cursor + std::countr_zero(matches) / 8;
                return;
            }
        }
        while (cursor != end_ && *cursor != '<' && *cursor != '&' &&
               !(stopsAtNonASCII && (*cursor & 0x80) != 0))
            ++cursor;
        cursor_ = cursor;
    }

    bool consumeCommentOrInstruction();
    [[gnu::noinline]] void skipBlanksSlowPath();
    [[gnu::noinline]] Tag parseStartTagSlowPath(std::string_view expected);
    [[gnu::noinline]] std::string_view parseTextSlowPath(const Tag& tag, const char* start);
    void appendNextSegment(const Tag& tag);
    void appendValidated(std::string_view segment);
    void appendEntity();
};

} // namespace carob::detail
