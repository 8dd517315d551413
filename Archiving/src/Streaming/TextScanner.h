#pragma once

#include "Support/LimitChecks.h"
#include "ValueSink.h"

#include <carob/Runtime/detail/Assert.h>

#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace carob::detail {

/// Whether `c` is a space, tab, CR or LF, which are the white space of XML and JSON.
constexpr bool isWhiteSpace(char c) noexcept {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

/// Returns `text` without its leading and trailing white space.
[[nodiscard]] std::string_view trimWhiteSpace(std::string_view text) noexcept;

/// Returns the start of `text` for an error message: in quotes, on one line and with controls replaced.
[[nodiscard]] std::string quoteExcerpt(std::string_view text);

/// Returns the line and column of `offset`. The result has no byte offset, because `text` may have been
/// converted from another encoding.
[[nodiscard]] ErrorLocation locateInText(std::string_view text, std::size_t offset);

/// The base class of hand-written text readers: a cursor, the stack of open containers, and error reporting.
class TextScanner {
protected:
    TextScanner(std::string_view text, ValueSink& sink, const Limits& limits) noexcept
        : text_(text), cursor_(text.data()), end_(text.data() + text.size()), sink_(sink), limits_(limits) {}

    struct OpenContainer {
        ContainerKind kind;
        const char* start;
    };

    [[nodiscard]] bool atEnd() const noexcept { return cursor_ == end_; }
    [[nodiscard]] std::string_view remainingText() const noexcept { return {cursor_, end_}; }
    [[nodiscard]] std::size_t offsetOf(const char* position) const noexcept {
        CAROB_ASSERT(position >= text_.data() && position <= end_);
        return static_cast<std::size_t>(position - text_.data());
    }

    /// Whether the text at the cursor starts with `literal`.
    template <std::size_t Size>
    [[nodiscard, gnu::always_inline]] bool peek(const char (&literal)[Size]) const noexcept {
        return static_cast<std::size_t>(end_ - cursor_) >= Size - 1 &&
               std::memcmp(cursor_, literal, Size - 1) == 0;
    }

    /// Advances past `literal` if it is at the cursor. Returns whether it was.
    template <std::size_t Size> [[gnu::always_inline]] bool consume(const char (&literal)[Size]) noexcept {
        if (!peek(literal))
            return false;
        cursor_ += Size - 1;
        return true;
    }

    /// Advances past the next `terminator` and returns the text before it. If there is none, throws an error
    /// at `start` that names the unterminated `construct`.
    std::string_view consumeUntil(std::string_view terminator, const char* start, std::string_view construct);

    /// Sets the sink's range to the text from `start` to the cursor, and returns the sink.
    ValueSink& markToken(const char* start) noexcept {
        sink_.range = {offsetOf(start), offsetOf(cursor_)};
        return sink_;
    }

    void openContainer(ContainerKind kind, const char* start) {
        if (open_.size() >= limits_.maxDepth) [[unlikely]]
            throw makeDepthError(limits_, locateInText(text_, offsetOf(start)));
        open_.push_back({kind, start});
        markToken(start).begin(kind);
    }

    void closeContainer(const char* start) {
        CAROB_ASSERT(!open_.empty());
        markToken(start).end(open_.back().kind);
        open_.pop_back();
    }

    void reportIncompatibility(const char* position, std::string_view message) const {
        sink_.reportIncompatibility(offsetOf(position), message);
    }

    /// Throws invalidEncoding unless `substring`, which is a view into the text, is UTF-8.
    void requireValidUTF8(std::string_view substring) const;

    [[noreturn]] void throwError(const char* position, std::string message,
                                 ErrorCode code = ErrorCode::syntax) const;

    /// Throws a syntax error at the cursor that gives `expected` and the actual text.
    [[noreturn]] void throwExpected(std::string_view expected) const;

    std::string_view text_;
    const char* cursor_;
    const char* end_;
    ValueSink& sink_;
    const Limits& limits_;
    std::vector<OpenContainer> open_;
    std::string scratch_;
};

} // namespace carob::detail
