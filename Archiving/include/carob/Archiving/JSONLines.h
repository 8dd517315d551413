#pragma once

/// \file
/// Reads and writes JSON Lines, which has one value per line. Memory use depends only on the longest line.

#include <carob/Archiving/JSON.h>

#include <iosfwd>
#include <iterator>
#include <memory>
#include <optional>

namespace carob {

namespace detail {

class CAROB_EXPORT LineMapper {
public:
    LineMapper(std::istream& input, const MappingOptions& options);
    ~LineMapper();

    /// Maps the next non-blank line to `target`. Returns false at the end of the input.
    bool mapNextLine(const MappingTarget& target);
    [[nodiscard]] std::size_t line() const noexcept;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace detail

/// Reads a `T` from each non-blank line, with next() or as a range.
///
/// Ownership: the stream must outlive the reader. Threads: the same as the stream.
/// Errors: io if the stream fails; those of fromJSON(), with the line number in the stream. After an invalid
/// line, next() continues with the following line.
template <class T> class JSONLinesReader {
public:
    using Value = detail::Mapped<T>;

    explicit JSONLinesReader(std::istream& input, const MappingOptions& options = {})
        : mapper_(input, options) {}

    /// Returns the next value, or nothing at the end of the input.
    [[nodiscard]] std::optional<Value> next() {
        Value value{};
        if (!mapper_.mapNextLine(detail::makeMappingTarget<T>(value)))
            return std::nullopt;
        return value;
    }

    /// The 1-based number of the latest line read.
    [[nodiscard]] std::size_t line() const noexcept { return mapper_.line(); }

    /// Reads one line per increment. An error propagates out of the loop, and a new loop resumes after that
    /// line.
    class Iterator {
    public:
        using value_type = Value;
        using difference_type = std::ptrdiff_t;

        explicit Iterator(JSONLinesReader& reader) : reader_(&reader) { ++*this; }

        const Value& operator*() const noexcept { return value_; }
        Iterator& operator++() {
            if (std::optional<Value> value = reader_->next())
                value_ = std::move(*value);
            else
                reader_ = nullptr;
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t) const noexcept { return reader_ == nullptr; }

    private:
        JSONLinesReader* reader_;
        Value value_{};
    };

    [[nodiscard]] Iterator begin() { return Iterator(*this); }
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

private:
    detail::LineMapper mapper_;
};

/// Writes each value as one line.
/// Ownership: the stream must outlive the writer. Threads: the same as the stream.
class CAROB_EXPORT JSONLinesWriter {
public:
    explicit JSONLinesWriter(std::ostream& output, const MappingOptions& options = {}) noexcept
        : output_(&output), options_(options) {}

    /// Errors: those of toJSON(), in which case nothing is written; io if the stream fails.
    template <class T> void write(const T& value) {
        detail::withMappedValue(value,
                                [&](const Type& type, const void* address) { writeLine(type, address); });
    }

    /// Flushes the stream. Errors: io.
    void flush();

private:
    void writeLine(const Type& type, const void* value);

    std::ostream* output_;
    MappingOptions options_;
};

} // namespace carob
