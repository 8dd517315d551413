#pragma once

#include "Support/ICU.h"

#include <carob/Foundation/NumberFormatter.h>

#include <unicode/numfmt.h>

#include <array>
#include <optional>

namespace carob::detail {

class ParserInput;

/// Formats and parses spelled-out numbers and ordinals exactly. ICU's rules compute with doubles, so they
/// receive only the parts of a number that they can represent. Threads: safe from any.
class RuleBasedFormatter {
public:
    /// `rules` is the locale's format for `options.style`, with the digit options applied.
    RuleBasedFormatter(const icu::NumberFormat& rules, const icu::Locale& locale,
                       const NumberFormat& options);

    /// Formats a finite number, given as decimal text with an optional exponent.
    [[nodiscard]] icu::UnicodeString format(const std::string& number) const;

    /// Errors: syntax; outOfRange if the exact value cannot be determined or does not fit a Decimal.
    [[nodiscard]] Decimal parse(const ParserInput& text) const;

private:
    /// The grammar of a language that spells a fraction digit by digit, as in "minus one point two five".
    struct FractionGrammar {
        icu::UnicodeString negativePrefix;
        icu::UnicodeString decimalSeparator;
        icu::UnicodeString digitSeparator;
        std::array<icu::UnicodeString, 10> digitNames;
    };

    /// Derives the grammar from sample numbers. Returns nothing for a language that has another one.
    [[nodiscard]] std::optional<FractionGrammar> inferFractionGrammar() const;

    /// `digits` has the form `[-]integer.fraction`.
    [[nodiscard]] icu::UnicodeString formatFraction(const FractionGrammar& grammar,
                                                    std::string_view digits) const;
    [[nodiscard]] icu::UnicodeString formatLargeOrdinal(std::string_view digits) const;

    [[nodiscard]] std::optional<Decimal> parseFraction(const FractionGrammar& grammar,
                                                       icu::UnicodeString text) const;

    /// Parses all of `text` with the rules, and corrects their rounding errors. Updates `position`.
    [[nodiscard]] std::optional<Decimal> parseWithRules(const icu::UnicodeString& text,
                                                        icu::ParsePosition& position) const;

    bool isOrdinal_;
    std::unique_ptr<icu::NumberFormat> rules_;
    std::unique_ptr<icu::NumberFormat> numerals_; ///< The locale's decimal format, with every digit.
    std::unique_ptr<icu::NumberFormat> rounder_;  ///< Gives rounded ASCII digits with no exponent.
    std::optional<FractionGrammar> fractionGrammar_;
};

/// The most fraction digits that ICU's formats show, which is enough for any double.
inline constexpr int maxFractionDigitCount = 340;

/// Formats the exact value of `number`, which is decimal text with an optional exponent.
[[nodiscard]] icu::UnicodeString formatDigits(const icu::NumberFormat& format, std::string_view number);

/// Returns the exact value of a number that ICU has parsed. Errors: outOfRange.
[[nodiscard]] Decimal toDecimal(icu::Formattable& value);

} // namespace carob::detail
