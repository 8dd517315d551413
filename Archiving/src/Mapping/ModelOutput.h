#pragma once

/// \file
/// The destinations of the model writer.

#include "Formats/JSON/JSONWriter.h"
#include "MappingScalars.h"
#include "WritePlan.h"

namespace carob::detail {

/// Gives a ValueSink the interface of JSONWriter. The sink receives text that is not UTF-8 as data.
class SinkWriter {
public:
    explicit SinkWriter(ValueSink* sink = nullptr) noexcept : sink_(sink) {}

    [[nodiscard]] ValueSink* getSink() const noexcept { return sink_; }

    void null() { sink_->null(); }
    void boolean(bool value) { sink_->boolean(value); }
    void integer(std::int64_t value) { sink_->integer(value); }
    void unsignedInteger(std::uint64_t value) { sink_->unsignedInteger(value); }
    void real(double value) { sink_->real(value); }
    void real32(float value) { sink_->real32(value); }
    void date(double seconds) { sink_->date(seconds); }
    void data(std::string_view bytes) { sink_->data(bytes); }
    void begin(ContainerKind kind) { sink_->begin(kind); }
    void end(ContainerKind kind) { sink_->end(kind); }

    void emptyArray() {
        begin(ContainerKind::array);
        end(ContainerKind::array);
    }

    /// `text` must be valid, as the text of a String is.
    void string(std::string_view text) { sink_->string(text); }
    void key(std::string_view text) { sink_->key(text); }

    /// `text` may have any bytes.
    void storedString(std::string_view text);
    void storedKey(std::string_view text);

private:
    ValueSink* sink_;
};

[[gnu::always_inline]] inline void writeMemberKey(JSONWriter& out, const MemberWritePlan& member) {
    out.key(member.key);
}

inline void writeMemberKey(SinkWriter& out, const MemberWritePlan& member) {
    out.key(member.entry->key);
}

/// A JSONWriter or a SinkWriter, for the code that is compiled once for both.
class ModelOutput {
public:
    explicit ModelOutput(JSONWriter json) noexcept : json_(json) {}
    explicit ModelOutput(ValueSink& sink) noexcept : sink_(&sink) {}

    [[nodiscard]] bool isJSON() const noexcept { return sink_.getSink() == nullptr; }

    /// Returns the writer that is in use, which must be an `Out`.
    template <class Out> [[nodiscard]] Out& getWriter() noexcept {
        if constexpr (std::is_same_v<Out, JSONWriter>)
            return json_;
        else
            return sink_;
    }

    void begin(ContainerKind kind) { isJSON() ? json_.begin(kind) : sink_.begin(kind); }
    void end(ContainerKind kind);
    void writeNull();
    void writeData(std::string_view bytes);

    /// `text` must be the text of a String.
    void writeString(std::string_view text);

    /// `text` may have any bytes.
    void writeStoredString(std::string_view text);
    void writeStoredKey(std::string_view text);

    void writeKey(const MemberWritePlan& member);

    /// Errors: unsupported in JSON, unless `key` is a string.
    void writeKey(const Id& key);

    /// `isFloat` selects single precision for a floating-point `value`.
    void writeScalar(const Scalar& value, bool isFloat);
    void writeNumber(const Number& value);

    /// Writes the JSON number `text`. A sink receives it through ValueSink::numberLiteral().
    void writeNumberLiteral(std::string_view text);

    /// Writes the JSON number `text`. A sink receives a string if no Number represents it exactly.
    void writeExactNumber(std::string_view text);

    /// Writes the number or boolean that `text` denotes. A sink receives a string if a Number would print
    /// differently.
    void writeUnquoted(std::string_view text);

    void writeTime(const MappedTime& time);

private:
    template <class Write> void visit(const Write& write) { isJSON() ? write(json_) : write(sink_); }

    JSONWriter json_;
    SinkWriter sink_;
};

} // namespace carob::detail
