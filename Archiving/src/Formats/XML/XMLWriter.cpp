#include "Streaming/LossyFilter.h"
#include "XMLFormat.h"
#include "XMLScalars.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Unicode.h>
#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/Unaligned.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace carob::detail {

namespace {

using XMLByteVector [[gnu::vector_size(16)]] = unsigned char;
using XMLWordVector [[gnu::vector_size(16)]] = std::uint64_t;

/// Tests whether a byte, or each byte of a vector, may start a character that needs escaping. 0xED starts the
/// surrogates, and 0xEF starts U+FFFE and U+FFFF. Setting bit 1 maps 0xED to 0xEF, and `<` to `>`.
template <class Bytes> [[gnu::always_inline]] inline auto testSpecialBytes(Bytes bytes) noexcept {
    // NOLINTBEGIN(readability-implicit-bool-conversion): vectors have no short-circuit operators.
    return ((bytes < ' ') & (bytes != '\t') & (bytes != '\n')) | ((bytes | 2) == '>') | (bytes == '&') |
           ((bytes | 2) == 0xEF);
    // NOLINTEND(readability-implicit-bool-conversion)
}

/// Returns the index of the first special byte among the 16 in two words, or 16.
[[gnu::always_inline]] inline std::size_t findSpecialByte(std::uint64_t low, std::uint64_t high) noexcept {
    const auto matches = std::bit_cast<XMLWordVector>(
        testSpecialBytes(std::bit_cast<XMLByteVector>(XMLWordVector{low, high})));
    if ((matches[0] | matches[1]) == 0)
        return 16;
    return static_cast<std::size_t>(matches[0] != 0 ? std::countr_zero(matches[0])
                                                    : 64 + std::countr_zero(matches[1])) /
           8;
}

/// Copies `text`, of one to two times the size of `Integer`, with two moves that may overlap. Returns whether
/// it has a control, markup or non-ASCII byte, which is a cheaper test than testSpecialBytes().
template <class Integer>
[[gnu::always_inline]] inline bool copyTextEnds(char* target, std::string_view text) noexcept {
    const auto first = loadUnaligned<Integer>(text.data());
    const auto last = loadUnaligned<Integer>(text.data() + text.size() - sizeof(Integer));
    std::memcpy(target, &first, sizeof first);
    std::memcpy(target + text.size() - sizeof last, &last, sizeof last);
    // Multiplying repeats a narrow integer throughout a word.
    constexpr std::uint64_t repeater = UINT64_MAX / std::numeric_limits<Integer>::max();
    using SignedBytes [[gnu::vector_size(16)]] = signed char;
    const auto bytes = std::bit_cast<SignedBytes>(XMLWordVector{first * repeater, last * repeater});
    const auto matches = std::bit_cast<XMLWordVector>((bytes < ' ') | ((bytes | 2) == '>') | (bytes == '&'));
    return (matches[0] | matches[1]) != 0;
}

/// Copies `text`, of at most 16 bytes. Returns whether it may have a special byte.
[[gnu::always_inline]] inline bool copyShortXMLText(char* target, std::string_view text) noexcept {
    return text.size() >= 8   ? copyTextEnds<std::uint64_t>(target, text)
           : text.size() >= 4 ? copyTextEnds<std::uint32_t>(target, text)
           : text.size() >= 2 ? copyTextEnds<std::uint16_t>(target, text)
                              : text.size() == 1 && copyTextEnds<std::uint8_t>(target, text);
}

/// Copies `text` up to its first special byte, and returns that byte's index or the size of `text`. It may
/// copy further bytes of `text`.
std::size_t copyUntilSpecialByte(char* target, std::string_view text) noexcept {
    std::size_t offset = 0;
    for (; text.size() - offset >= 16; offset += 16) {
        const char* source = text.data() + offset;
        std::memcpy(target + offset, source, 16);
        if (const std::size_t index = findSpecialByte(loadUnaligned<std::uint64_t>(source),
                                                      loadUnaligned<std::uint64_t>(source + 8));
            index != 16)
            return offset + index;
    }
    if (!copyShortXMLText(target + offset, text.substr(offset)))
        return text.size();
    while (offset != text.size() && testSpecialBytes(static_cast<unsigned char>(text[offset])) == 0)
        ++offset;
    return offset;
}

class XMLWriter final : public ValueSink {
public:
    XMLWriter(OutputBuffer& out, const XMLStyle& style) : out_(out), style_(style) {}

    void null() override { throwUnsupported("null"); }
    void boolean(bool value) override {
        out_.advanceTo(value ? writeLiteral(startLine(8), "<true/>")
                             : writeLiteral(startLine(8), "<false/>"));
    }
    void integer(std::int64_t value) override { writeInteger(value); }
    void unsignedInteger(std::uint64_t value) override { writeInteger(value); }

    void real(double value) override {
        char* cursor = writeLiteral(startLine(16 + xmlRealBufferSize), "<real>");
        if (std::isnan(value))
            cursor = writeLiteral(cursor, "nan");
        else if (std::isinf(value))
            cursor = writeLiteral(cursor, value > 0 ? "+infinity" : "-infinity");
        else if (value == 0)
            cursor = std::signbit(value) ? writeLiteral(cursor, "-0.0") : writeLiteral(cursor, "0.0");
        else if (style_.shortestReals)
            cursor = std::to_chars(cursor, cursor + maxNumberSize, value).ptr;
        else
            cursor = formatXMLReal(cursor, value);
        out_.advanceTo(writeLiteral(cursor, "</real>"));
    }

    void date(double seconds) override {
        const std::string_view text = formatXMLDate(seconds, dateBuffer_);
        char* content = writeLiteral(startLine(16 + text.size()), "<date>");
        out_.advanceTo(writeLiteral(content + text.copy(content, text.size()), "</date>"));
        if (seconds == std::floor(seconds))
            return;
        char* cursor = writeLiteral(out_.reserveBytes(sizeof exactDateInstruction + maxNumberSize + 2),
                                    exactDateInstruction);
        out_.advanceTo(writeLiteral(std::to_chars(cursor, cursor + maxNumberSize, seconds).ptr, "?>"));
    }

    void data(std::string_view bytes) override {
        out_.advanceTo(writeLiteral(startLine(6), "<data>"));
        const std::size_t tabCount = std::min<std::size_t>(depth_, 8);
        const std::size_t bytesPerLine = (76 - 8 * tabCount) / 4 * 3;
        for (std::size_t start = 0; start < bytes.size(); start += bytesPerLine) {
            const std::string_view chunk = bytes.substr(start, bytesPerLine);
            out_.advanceTo(writeBase64(startLineAt(tabCount, base64Size(chunk.size())), chunk));
        }
        out_.advanceTo(writeLiteral(startLine(7), "</data>"));
    }

    void string(std::string_view text) override { writeElement("<string>", text, "</string>"); }
    void key(std::string_view text) override { writeElement("<key>", text, "</key>"); }

    void uid(std::uint32_t value) override {
        begin(ContainerKind::dictionary);
        key("CF$UID");
        integer(value);
        end(ContainerKind::dictionary);
    }

    void begin(ContainerKind kind) override {
        if (kind == ContainerKind::set)
            throwUnsupported("a set");
        out_.advanceTo(kind == ContainerKind::array ? writeLiteral(startLine(7), "<array>")
                                                    : writeLiteral(startLine(7), "<dict>"));
        ++depth_;
        endOfLastStartTag_ = out_.size();
    }

    void end(ContainerKind kind) override {
        CAROB_ASSERT(depth_ > 0);
        --depth_;
        if (out_.size() == endOfLastStartTag_) {
            out_.truncate(out_.size() - 1);
            return out_.append("/>");
        }
        out_.advanceTo(kind == ContainerKind::array ? writeLiteral(startLine(8), "</array>")
                                                    : writeLiteral(startLine(8), "</dict>"));
    }

private:
    static constexpr std::size_t maxNumberSize = 32;

    [[noreturn]] static void throwUnsupported(const std::string& typeDescription) {
        throw Error(ErrorCode::unsupported, "an XML property list cannot hold " + typeDescription);
    }

    template <std::size_t Size>
    static char* writeLiteral(char* cursor, const char (&literal)[Size]) noexcept {
        std::memcpy(cursor, literal, Size - 1);
        return cursor + Size - 1;
    }

    /// Starts an indented line, reserves `size` bytes on it, and returns the cursor.
    [[gnu::always_inline]] char* startLine(std::size_t size) { return startLineAt(depth_, size); }

    [[gnu::always_inline]] char* startLineAt(std::size_t tabCount, std::size_t size) {
        char* cursor = out_.reserveBytes(1 + tabCount + 8 + size);
        *cursor = style_.lineBreak;
        cursor += std::exchange(hasWrittenLine_, true) ? 1 : 0;
        std::memset(cursor, '\t', 8);
        if (tabCount > 8)
            std::memset(cursor, '\t', tabCount);
        return cursor + tabCount;
    }

    template <class Integer> void writeInteger(Integer value) {
        char* cursor = writeLiteral(startLine(20 + maxNumberSize), "<integer>");
        out_.advanceTo(writeLiteral(std::to_chars(cursor, cursor + maxNumberSize, value).ptr, "</integer>"));
    }

    template <std::size_t Size>
    [[gnu::always_inline]] void writeElement(const char (&startTag)[Size], std::string_view text,
                                             const char (&endTag)[Size + 1]) {
        char* content = writeLiteral(startLine(2 * Size + text.size()), startTag);
        // Short text is copied speculatively, and written again if it needs escaping.
        char* cursor = content + text.size();
        if (style_.asciiOnly || text.size() > 16 || copyShortXMLText(content, text)) {
            out_.advanceTo(content);
            writeEscaped(text);
            cursor = out_.reserveBytes(Size);
        }
        out_.advanceTo(writeLiteral(cursor, endTag));
    }

    [[gnu::noinline]] void writeEscaped(std::string_view text) {
        constexpr std::size_t maxReferenceSize = sizeof "&#1114111;";
        while (!text.empty()) {
            char* cursor = out_.reserveBytes(text.size() + maxReferenceSize);
            const std::size_t start = style_.asciiOnly ? 0 : copyUntilSpecialByte(cursor, text);
            cursor += start;
            std::size_t end = start;
            if (start != text.size()) {
                const char32_t code = nextCodePoint(text, end);
                cursor = needsReference(code) ? writeReference(cursor, code)
                                              : cursor + text.copy(cursor, end - start, start);
            }
            out_.advanceTo(cursor);
            text.remove_prefix(end);
        }
    }

    static char* writeReference(char* cursor, char32_t code) noexcept {
        switch (code) {
        case '<': return writeLiteral(cursor, "&lt;");
        case '>': return writeLiteral(cursor, "&gt;");
        case '&': return writeLiteral(cursor, "&amp;");
        default:
            cursor = writeLiteral(cursor, "&#");
            return writeLiteral(std::to_chars(cursor, cursor + 7, std::uint32_t{code}).ptr, ";");
        }
    }

    /// Whether `code` must be escaped. Other readers change or reject these characters unescaped.
    [[nodiscard]] bool needsReference(char32_t code) const noexcept {
        if (code < 0x80)
            return testSpecialBytes(static_cast<unsigned char>(code)) != 0;
        return style_.asciiOnly || isHighSurrogate(code) || isLowSurrogate(code) || code == 0xFFFE ||
               code == 0xFFFF;
    }

    OutputBuffer& out_;
    XMLStyle style_;
    std::size_t depth_ = 0;
    std::size_t endOfLastStartTag_ = 0;
    bool hasWrittenLine_ = false;
    std::string dateBuffer_;
};

} // namespace

std::unique_ptr<ValueSink> makeXMLWriter(OutputBuffer& out, const XMLStyle& style) {
    return std::make_unique<XMLWriter>(out, style);
}

void writeXMLFile(OutputBuffer& out, FunctionRef<void(ValueSink&)> source, bool isLossy) {
    out.append("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
               "<!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" "
               "\"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n"
               "<plist version=\"1.0\">\n");
    XMLWriter writer(out, {});
    isLossy ? source(*makeLossyFilter(writer, SupportedScalars::allExceptNull)) : source(writer);
    out.append("\n</plist>\n");
}

} // namespace carob::detail
