#pragma once

/// \file
/// Searching and replacing by pattern.

#include <carob/Foundation/String.h>
#include <carob/Runtime/FunctionRef.h>

#include <memory>

namespace carob {

namespace detail {
struct CompiledPattern;
}

/// How a pattern is read and matched.
struct RegularExpressionOptions {
    bool ignoreCase = false;
    bool anchorsMatchLines = false; ///< For `^` and `$`.
    bool dotMatchesLineEnds = false;
    bool allowComments = false;    ///< Also ignores white space in the pattern.
    bool limitBacktracking = true; ///< See RegularExpression.
};

/// A compiled pattern in ICU's syntax, which is Cocoa's. Ranges count UTF-16 units.
///
/// Each call reads the whole text, so take all matches with one call, not in a loop.
/// Errors: limitExceeded when a call backtracks more than 20 million times plus 1,000 for each unit of text,
/// as `(a+)+b` can. Threads: safe from any.
class CAROB_EXPORT RegularExpression {
public:
    /// One match, which keeps its text alive. Group 0 is the entire match.
    /// Errors: outOfRange, or undefinedKey for a name, if the pattern has no such group.
    class CAROB_EXPORT Match {
    public:
        [[nodiscard]] Range range() const { return range_; }
        [[nodiscard]] String text() const { return text_.substring(range_); }

        /// Nothing if the group took no part in the match.
        [[nodiscard]] std::optional<Range> range(std::size_t group) const;
        [[nodiscard]] std::optional<Range> range(std::string_view name) const;

        /// Empty if the group took no part in the match.
        [[nodiscard]] String operator[](std::size_t group) const {
            return text_.substring(range(group).value_or(Range{}));
        }
        [[nodiscard]] String operator[](std::string_view name) const {
            return text_.substring(range(name).value_or(Range{}));
        }

    private:
        friend struct detail::CompiledPattern;
        Match() = default;

        std::shared_ptr<const detail::CompiledPattern> pattern_;
        String text_;
        Range range_;
        std::vector<std::optional<Range>> groups_;
    };

    /// Errors: syntax, with the line and column.
    explicit RegularExpression(const String& pattern, RegularExpressionOptions options = {});

    // Moving copies, so that no expression is ever without its pattern.
    RegularExpression(const RegularExpression&) = default;
    RegularExpression& operator=(const RegularExpression&) = default;

    /// A pattern that matches exactly this text.
    [[nodiscard]] static String escapePattern(const String& text);

    /// A template that gives exactly this text.
    [[nodiscard]] static String escapeTemplate(const String& text);

    [[nodiscard]] String pattern() const;
    [[nodiscard]] std::size_t groupCount() const;

    /// Whether the whole text matches.
    [[nodiscard]] bool matches(const String& text) const;
    [[nodiscard]] std::optional<Match> find(const String& text) const;
    [[nodiscard]] std::vector<Match> findAll(const String& text) const;

    /// In the template, `$1` and `${name}` are groups, and a backslash quotes the next character.
    /// Errors: invalidArgument for a `$` that names no group.
    [[nodiscard]] String replacingAll(const String& text, const String& replacementTemplate) const;

    /// Replaces each match with the result of `replacement`, which is inserted literally.
    [[nodiscard]] String replacingAll(const String& text,
                                      FunctionRef<String(const Match&)> replacement) const;

    /// The parts between matches, empty ones included.
    [[nodiscard]] std::vector<String> split(const String& text) const;

private:
    std::shared_ptr<const detail::CompiledPattern> compiled_;
};

} // namespace carob
