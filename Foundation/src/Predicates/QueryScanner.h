#pragma once

#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>
#include <carob/Runtime/Error.h>

namespace carob::detail {

/// Reads the words, symbols and literals of a predicate. Each read also skips the white space after the
/// token.
class QueryScanner {
public:
    /// Errors: invalidEncoding.
    explicit QueryScanner(std::string_view text);

    [[nodiscard]] std::size_t offset() const noexcept { return offset_; }
    [[nodiscard]] bool atEnd() const noexcept { return offset_ == text_.size(); }
    [[nodiscard]] char peek(std::size_t ahead = 0) const noexcept {
        return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0';
    }

    /// Consumes `token`, a complete symbol or a case-insensitive keyword, if it is next. Returns whether it
    /// was.
    bool accept(std::string_view token);
    void expect(std::string_view token);

    /// Returns the operator or the single character at the offset, without consuming it.
    [[nodiscard]] std::string_view peekSymbol() const;

    /// Returns the run of key characters at the offset, without consuming it.
    [[nodiscard]] std::string_view peekWord() const;
    std::string_view readWord(std::string_view expected);

    [[nodiscard]] bool atKey() const;

    /// Consumes one key, and returns it with its escapes.
    std::string readKey();
    Number readNumber(bool isNegative);
    String readString();

    /// Consumes a `%` placeholder, and returns its conversion letter.
    char readPlaceholder();

    [[noreturn]] void fail(std::string message, std::size_t offset, ErrorCode code = ErrorCode::syntax) const;
    [[noreturn]] void failExpecting(std::string_view expected) const;

private:
    void advance(std::size_t count);
    [[nodiscard]] std::optional<char32_t> peekDigits(std::size_t distance, std::size_t count, int base) const;
    void appendEscape(std::string& text);

    std::string_view text_;
    std::size_t offset_ = 0;
};

} // namespace carob::detail
