#include "GNUstepValues.h"
#include "OpenStepFormat.h"
#include "Streaming/LossyFilter.h"

#include <carob/Foundation/Unicode.h>

#include <algorithm>
#include <format>
#include <vector>

namespace carob::detail {

namespace {

class OpenStepWriter final : public ValueSink {
public:
    OpenStepWriter(OutputBuffer& out, const OpenStepStyle& style) : out_(out), style_(style) {}

    void null() override { throwUnsupported("null"); }
    void boolean(bool value) override {
        writeTypedValue("a boolean", 'B', [&] { return value ? 'Y' : 'N'; });
    }
    void integer(std::int64_t value) override {
        writeTypedValue("a number", 'I', [&] { return value; });
    }
    void unsignedInteger(std::uint64_t value) override {
        writeTypedValue("a number", 'I', [&] { return value; });
    }
    void real(double value) override {
        writeTypedValue("a number", 'R', [&] { return value; });
    }
    void date(double seconds) override {
        writeTypedValue("a date", 'D', [&] { return formatGNUstepDate(seconds); });
    }
    void uid(std::uint32_t) override { throwUnsupported("a UID"); }

    void data(std::string_view bytes) override {
        beginValue();
        out_.append('<');
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            if (i != 0 && i % 4 == 0)
                out_.append(' ');
            writeHexDigits(static_cast<unsigned char>(bytes[i]), 2);
        }
        out_.append('>');
        endValue();
    }

    void string(std::string_view text) override {
        const bool needsQuotes = style_.scalars == OpenStepScalars::unquotedNumbers && isOpenStepNumber(text);
        beginValue();
        writeString(text, allowsUnquotedValue() && !needsQuotes &&
                              (canOmitQuotes(text) || (style_.isFragment && isOpenStepNumber(text))));
        endValue();
    }

    void numberLiteral(std::string_view text) override {
        if (style_.scalars != OpenStepScalars::unquotedNumbers)
            return ValueSink::numberLiteral(text);
        beginValue();
        writeString(text, allowsUnquotedValue() && std::ranges::all_of(text, isUnquotedCharacter));
        endValue();
    }

    void key(std::string_view text) override {
        startLine();
        writeString(text, canOmitQuotes(text));
        out_.append(" = ");
    }

    void begin(ContainerKind kind) override {
        if (kind == ContainerKind::set)
            throwUnsupported("a set");
        if (!atBracelessRoot() || kind != ContainerKind::dictionary) {
            beginValue();
            out_.append(kind == ContainerKind::array ? '(' : '{');
        }
        open_.push_back(kind);
        endOfLastOpening_ = out_.size();
    }

    void end(ContainerKind kind) override {
        open_.pop_back();
        if (atBracelessRoot())
            return;
        if (out_.size() != endOfLastOpening_)
            startLine();
        out_.append(kind == ContainerKind::array ? ')' : '}');
        endValue();
    }

private:
    [[noreturn]] static void throwUnsupported(const std::string& typeDescription) {
        throw Error(ErrorCode::unsupported, "an OpenStep property list cannot hold " + typeDescription);
    }

    /// Writes a GNUstep typed value with the content that `getContent` returns, if the style allows that.
    void writeTypedValue(const char* typeDescription, char typeCode, auto getContent) {
        if (style_.scalars != OpenStepScalars::gnustep)
            throwUnsupported(typeDescription);
        beginValue();
        out_.append(std::format("<*{}{}>", typeCode, getContent()));
        endValue();
    }

    [[nodiscard]] bool canOmitQuotes(std::string_view text) const noexcept {
        const bool isMinimal = style_.quoting == OpenStepQuoting::minimal;
        const auto isAllowed = [&](char c) {
            return isUnquotedCharacter(c) && (isMinimal || (c != '-' && c != ':'));
        };
        return !text.empty() && std::ranges::all_of(text, isAllowed) && !text.contains("//");
    }

    /// An unquoted root such as 42 or true would be read back as JSON.
    [[nodiscard]] bool allowsUnquotedValue() const noexcept { return style_.isFragment || !open_.empty(); }

    /// 0xED is the first byte of every surrogate.
    static bool mayNeedEscape(char byte) noexcept {
        return static_cast<unsigned char>(byte) < ' ' || byte == '"' || byte == '\\' || byte == '\x7F' ||
               byte == '\xED';
    }

    [[nodiscard]] bool atBracelessRoot() const noexcept { return style_.isBraceless && open_.empty(); }

    void startLine() {
        if (!style_.isBraceless || std::exchange(hasWrittenLine_, true))
            out_.append(style_.lineBreak);
        out_.append(open_.size() - (style_.isBraceless ? 1 : 0), '\t');
    }

    void beginValue() {
        if (atBracelessRoot())
            throw Error(ErrorCode::unsupported, "the root of a strings file must be a dictionary");
        if (!open_.empty() && open_.back() == ContainerKind::array)
            startLine();
    }

    void endValue() {
        if (!open_.empty())
            out_.append(open_.back() == ContainerKind::array ? ',' : ';');
    }

    void writeHexDigits(char32_t value, int digitCount) {
        while (digitCount-- > 0)
            out_.append(toLowerHexDigit(value >> (4 * digitCount)));
    }

    void writeString(std::string_view text, bool allowsUnquoted) {
        if (style_.quoting == OpenStepQuoting::verbatim ||
            (allowsUnquoted && style_.quoting != OpenStepQuoting::always))
            return out_.append(text);
        out_.append('"');
        for (std::size_t position = 0; position < text.size();) {
            std::size_t start = position;
            while (position < text.size() && !mayNeedEscape(text[position]))
                ++position;
            out_.append(text.substr(start, position - start));
            if (position == text.size())
                break;
            start = position;
            const char32_t code = nextCodePoint(text, position);
            const std::size_t escapeIndex = std::u32string_view(U"\"\\\n\r\t").find(code);
            if (escapeIndex != std::u32string_view::npos) {
                out_.append('\\');
                out_.append("\"\\nrt"[escapeIndex]);
            } else if (code < ' ' || code == 0x7F || isHighSurrogate(code) || isLowSurrogate(code)) {
                out_.append("\\U");
                writeHexDigits(code, 4);
            } else {
                out_.append(text.substr(start, position - start));
            }
        }
        out_.append('"');
    }

    OutputBuffer& out_;
    OpenStepStyle style_;
    std::vector<ContainerKind> open_;
    std::size_t endOfLastOpening_ = 0;
    bool hasWrittenLine_ = false;
};

} // namespace

bool isOpenStepNumber(std::string_view text) noexcept {
    text.remove_prefix(text.starts_with('-') ? 1 : 0);
    return std::ranges::any_of(text, isASCIIDigit) && std::ranges::count(text, '.') <= 1 &&
           std::ranges::all_of(text, [](char c) { return isASCIIDigit(c) || c == '.'; });
}

std::unique_ptr<ValueSink> makeOpenStepWriter(OutputBuffer& out, const OpenStepStyle& style) {
    return std::make_unique<OpenStepWriter>(out, style);
}

void writeOpenStepFile(OutputBuffer& out, FunctionRef<void(ValueSink&)> source, PropertyListFormat format,
                       bool isLossy) {
    const bool isStrings = format == PropertyListFormat::strings;
    out.append(isStrings ? "" : openStepHeader);
    OpenStepWriter writer(
        out, {.quoting = isStrings ? OpenStepQuoting::always : OpenStepQuoting::conventional,
              .scalars = isLossy ? OpenStepScalars::unquotedNumbers : OpenStepScalars::unsupported,
              .isBraceless = isStrings});
    isLossy ? source(*makeLossyFilter(writer, SupportedScalars::numberText)) : source(writer);
    out.append('\n');
}

} // namespace carob::detail
