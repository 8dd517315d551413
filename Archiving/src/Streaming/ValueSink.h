#pragma once

#include <carob/Runtime/Error.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace carob::detail {

enum class ContainerKind : std::uint8_t { array, set, dictionary };

/// A half-open range of byte offsets in the UTF-8 text that a reader parses.
struct TextRange {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// Receives one value as a sequence of events. Every reader emits to a sink, and every writer is a sink.
///
/// The source validates text as UTF-8, in which lone surrogates are allowed as in String, and enforces the
/// depth limit. Views are valid only during the call. A sink rejects a value by throwing an Error without a
/// location, and the source adds the location.
class ValueSink {
public:
    ValueSink(const ValueSink&) = delete;
    ValueSink& operator=(const ValueSink&) = delete;
    virtual ~ValueSink() = default;

    virtual void null() = 0;
    virtual void boolean(bool value) = 0;
    virtual void integer(std::int64_t value) = 0;
    /// Called only for values of at least 2^63.
    virtual void unsignedInteger(std::uint64_t value) = 0;
    virtual void real(double value) = 0;
    virtual void real32(float value) { real(value); }
    /// Receives a JSON number as text; see `exactNumbers`. The default passes the nearest double to real().
    /// Errors: unsupported if that overflows, or changes the digits of an integer.
    virtual void numberLiteral(std::string_view text);
    /// Seconds from 2001-01-01 UTC.
    virtual void date(double seconds) = 0;
    virtual void data(std::string_view bytes) = 0;
    /// Like data(), but the sink may move from `bytes`.
    virtual void takeData(std::string& bytes) { data(bytes); }
    virtual void string(std::string_view text) = 0;
    /// Like string(), but the sink may move from `text`.
    virtual void takeString(std::string& text) { string(text); }
    virtual void uid(std::uint32_t value) = 0;

    virtual void begin(ContainerKind kind) = 0;
    virtual void end(ContainerKind kind) = 0;

    /// Precedes each value of a dictionary.
    virtual void key(std::string_view text) = 0;

    /// Called instead of key() if the next scalar is a key that is not a string, as binary files allow.
    virtual void otherKey() {
        throw Error(ErrorCode::unsupported, "this format supports only strings as dictionary keys");
    }

    /// Precedes a key or value that repeats an earlier one. `range` is that of the reference during this
    /// call, and that of the earlier text during the calls for the key or value.
    virtual void reference() {}

    /// Reports that the reader accepted a construct at `offset` that Apple's reader rejects or misreads.
    virtual void reportIncompatibility(std::size_t /*offset*/, std::string_view /*message*/) {}

    /// If true, a text reader sets `range` before each call: to the whole scalar or key, quotes and tags
    /// included, or to the container's opening or closing token.
    const bool reportsRanges;
    TextRange range;

    /// If true, the JSON reader calls numberLiteral() for every number that integer() or real() would change.
    /// If false, it does so only for an integer whose digits a double would change.
    bool exactNumbers = false;

protected:
    explicit ValueSink(bool ranges = false) noexcept : reportsRanges(ranges) {}
};

/// Ignores everything that a subclass does not override.
class DiscardingSink : public ValueSink {
public:
    explicit DiscardingSink(bool ranges = false) noexcept : ValueSink(ranges) {}

    void null() override {}
    void boolean(bool) override {}
    void integer(std::int64_t) override {}
    void unsignedInteger(std::uint64_t) override {}
    void real(double) override {}
    void numberLiteral(std::string_view) override {}
    void date(double) override {}
    void data(std::string_view) override {}
    void string(std::string_view) override {}
    void uid(std::uint32_t) override {}
    void begin(ContainerKind) override {}
    void end(ContainerKind) override {}
    void key(std::string_view) override {}
    void otherKey() override {}
};

} // namespace carob::detail
