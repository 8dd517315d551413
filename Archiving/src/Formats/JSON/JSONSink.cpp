#include "JSONStream.h"
#include "JSONTags.h"
#include "JSONWriter.h"

#include <carob/Foundation/Date.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/Unicode.h>

#include <cmath>
#include <vector>

namespace carob::detail {

namespace {

std::string replaceLoneSurrogates(std::string_view text) {
    std::string result(text);
    while (const auto found = findLoneSurrogate(text)) {
        result.replace(result.size() - text.size() + *found, 3, "\xEF\xBF\xBD");
        text.remove_prefix(*found + 3);
    }
    return result;
}

/// Returns ISO 8601 text that parses to exactly this date, or nothing if there is none.
std::optional<std::string> formatExactDate(double seconds) {
    if (!(std::abs(seconds) < 1e16))
        return std::nullopt;
    std::string text = Date::fromReferenceSeconds(seconds).iso8601();
    const double parsed = Date::parseISO8601(text).referenceSeconds();
    if (parsed != seconds || std::signbit(parsed) != std::signbit(seconds))
        return std::nullopt;
    return text;
}

/// Writes property list values as JSON. A value with no JSON type is tagged, approximated or rejected,
/// according to the options.
class JSONSink final : public ValueSink {
public:
    JSONSink(OutputBuffer& output, const PropertyListWriteOptions& options)
        : buffer_(output), output_(output, options.pretty ? 2 : 0), writer_(output_), options_(options) {
        exactNumbers = true;
    }

    void null() override {
        writeScalar([](JSONWriter& out) { out.null(); });
    }
    void boolean(bool value) override {
        writeScalar([&](JSONWriter& out) { out.boolean(value); });
    }
    void integer(std::int64_t value) override {
        writeScalar([&](JSONWriter& out) { out.integer(value); });
    }
    void unsignedInteger(std::uint64_t value) override {
        writeScalar([&](JSONWriter& out) { out.unsignedInteger(value); });
    }

    void real(double value) override {
        if (std::isfinite(value))
            writeScalar([&](JSONWriter& out) { out.real(value); });
        else
            writeExtendedScalar(JSONTag::real, "a non-finite number",
                                [&](JSONWriter& out) { out.string(Number(value).description()); });
    }

    void numberLiteral(std::string_view text) override {
        writeScalar([&](JSONWriter& out) { out.literal(text); });
    }

    void date(double seconds) override {
        const std::optional<std::string> text = formatExactDate(seconds);
        writeExtendedScalar(text ? JSONTag::date : JSONTag::referenceDate, "a date", [&](JSONWriter& out) {
            if (text)
                out.string(*text);
            else if (options_.taggedJSON)
                out.string(seconds == 0 ? "-0.0" : Number(seconds).description());
            else
                out.string(Date::fromReferenceSeconds(seconds).description());
        });
    }

    void data(std::string_view bytes) override {
        writeExtendedScalar(JSONTag::data, "data", [&](JSONWriter& out) { out.data(bytes); });
    }

    void uid(std::uint32_t value) override {
        writeExtendedScalar(JSONTag::uid, "a UID", [&](JSONWriter& out) { out.integer(value); });
    }

    void string(std::string_view text) override {
        if (!findLoneSurrogate(text))
            return writeScalar([&](JSONWriter& out) { out.string(text); });
        writeExtendedScalar(JSONTag::utf16, "a string with a lone surrogate", [&](JSONWriter& out) {
            if (!options_.taggedJSON)
                return out.string(replaceLoneSurrogates(text));
            out.begin(ContainerKind::array);
            for (const char16_t unit : toUTF16(text))
                out.integer(unit);
            out.end(ContainerKind::array);
        });
    }

    void begin(ContainerKind kind) override {
        if (kind == ContainerKind::set) {
            requireTaggedOrLossy("a set");
            if (options_.taggedJSON)
                beginTag(writer_, JSONTag::set);
        }
        writer_.begin(kind);
        ++depth_;
        if (kind == ContainerKind::dictionary)
            dictionaries_.emplace_back();
    }

    void end(ContainerKind kind) override {
        if (kind == ContainerKind::dictionary) {
            if (const std::size_t offset = dictionaries_.back().tagLikeKey)
                writer_.duplicateByte(getOffset() - offset); // The key's leading `$`.
            dictionaries_.pop_back();
        }
        writer_.end(kind);
        --depth_;
        if (kind == ContainerKind::set && options_.taggedJSON)
            writer_.end(ContainerKind::dictionary);
        finishIfDone();
    }

    void key(std::string_view text) override {
        if (findLoneSurrogate(text)) {
            requireTaggedOrLossy("a key with a lone surrogate");
            otherKey();
            return string(text);
        }
        const bool isFirst = countKey();
        if (options_.taggedJSON && looksLikeEncodedKey(text))
            return writer_.key(std::string("$").append(text));
        writer_.key(text);
        if (options_.taggedJSON && isFirst && findTag(text))
            dictionaries_.back().tagLikeKey = getOffset() - text.size() - 2;
    }

    void otherKey() override {
        requireTaggedOrLossy("a key that is not a string");
        countKey();
        isAtKey_ = true;
    }

private:
    struct OpenDictionary {
        bool hasKeys = false;
        std::size_t tagLikeKey =
            0; // The output offset of a key that resembles a tag, while it is the only key.
    };

    bool countKey() { return !std::exchange(dictionaries_.back(), {.hasKeys = true}).hasKeys; }

    [[nodiscard]] std::size_t getOffset() const noexcept {
        return static_cast<std::size_t>(writer_.getCursor() - buffer_.data());
    }

    void requireTaggedOrLossy(const char* valueName) const {
        if (!options_.taggedJSON && !options_.lossy)
            throw Error(ErrorCode::unsupported, std::string("untagged JSON cannot represent ") + valueName);
    }

    static void beginTag(JSONWriter& out, JSONTag tag) {
        out.begin(ContainerKind::dictionary);
        out.key(jsonTagKeys[static_cast<std::size_t>(tag)]);
    }

    template <class Write> void writeExtendedScalar(JSONTag tag, const char* valueName, const Write& write) {
        requireTaggedOrLossy(valueName);
        if (!options_.taggedJSON)
            return writeScalar(write);
        writeScalar([&](JSONWriter& out) {
            beginTag(out, tag);
            write(out);
            out.end(ContainerKind::dictionary);
        });
    }

    template <class Write> void writeScalar(const Write& write) {
        if (std::exchange(isAtKey_, false)) [[unlikely]] {
            JSONStringOutput text(0);
            JSONWriter out(text);
            write(out);
            return writeOtherKey(text.getText(out.finish()));
        }
        write(writer_);
        finishIfDone();
    }

    void writeOtherKey(std::string_view json) {
        if (options_.taggedJSON)
            return writer_.key(std::string(encodedKeyPrefix).append(json));
        if (!json.starts_with('"'))
            return writer_.key(json);
        writer_.literalKey(json);
    }

    void finishIfDone() {
        if (depth_ == 0)
            output_.commit(writer_.finish());
    }

    OutputBuffer& buffer_;
    JSONBufferOutput output_;
    JSONWriter writer_;
    PropertyListWriteOptions options_;
    std::vector<OpenDictionary> dictionaries_;
    std::size_t depth_ = 0;
    bool isAtKey_ = false;
};

} // namespace

std::unique_ptr<ValueSink> makeJSONWriter(OutputBuffer& output, const PropertyListWriteOptions& options) {
    return std::make_unique<JSONSink>(output, options);
}

} // namespace carob::detail
