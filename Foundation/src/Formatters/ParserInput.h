#pragma once

#include "Support/ICU.h"

namespace carob::detail {

/// User input, normalized for a strict parser. Locales format spaces, minus signs and direction marks that
/// users do not type, so both the input and the parser's symbols pass through normalizeSymbols().
class ParserInput {
public:
    explicit ParserInput(const String& text);

    [[nodiscard]] const icu::UnicodeString& units() const noexcept { return units_; }

    /// Throws a syntax error at the byte offset in the original text that corresponds to the index `unit`.
    [[noreturn]] void throwSyntaxError(std::int32_t unit, std::string_view expected) const;

private:
    String original_;
    icu::UnicodeString units_;
};

/// Replaces every white space character with U+0020 and U+2212 with a hyphen, and removes direction marks.
icu::UnicodeString normalizeSymbols(const icu::UnicodeString& text);

} // namespace carob::detail
