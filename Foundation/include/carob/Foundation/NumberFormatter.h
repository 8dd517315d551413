#pragma once

/// \file
/// Localized formatting and parsing of numbers, currency amounts and byte counts.

#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/String.h>

#include <memory>

namespace carob {

/// The form of a number's text. ICU has `spellOut` and `ordinal` only for some languages.
enum class NumberStyle {
    decimal,
    percent,
    scientific,
    currency,
    accounting,
    spellOut,
    ordinal,
    currencyISOCode
};

/// The text that replaces a locale's symbols. Formatting and parsing both use it.
struct NumberSymbols {
    std::optional<String> decimalSeparator = {};  ///< Also for currency amounts.
    std::optional<String> groupingSeparator = {}; ///< Also for currency amounts.
    std::optional<String> minusSign = {};         ///< Also in an exponent.
    std::optional<String> plusSign = {};          ///< Where the pattern has `+`.
    std::optional<String> percentSymbol = {};     ///< Where the pattern has `%`.
    std::optional<String> perMillSymbol = {};     ///< Where the pattern has `‰`.
    std::optional<String> currencySymbol = {};    ///< Where the pattern has `¤`.
    std::optional<String> exponentSymbol = {};    ///< Before the exponent.
    std::optional<String> notANumberSymbol = {};  ///< The text of NaN.
    std::optional<String> infinitySymbol = {};    ///< The text of infinity, which gets the affixes.
    std::optional<String> zeroSymbol = {};        ///< The entire text of a number that is exactly zero.
    std::optional<String> positivePrefix = {};    ///< Replaces the text before a positive number.
    std::optional<String> positiveSuffix = {};    ///< Replaces the text after a positive number.
    std::optional<String> negativePrefix = {}; ///< Replaces the text before a negative number, sign included.
    std::optional<String> negativeSuffix = {}; ///< Replaces the text after a negative number.
    friend bool operator==(const NumberSymbols&, const NumberSymbols&) = default;
};

/// The options of a NumberFormatter. An unset option takes the default of the locale and the currency; for
/// `spellOut`, that is every digit.
struct NumberFormat {
    NumberStyle style = NumberStyle::decimal;
    std::string currency = {}; ///< An ISO 4217 code, such as "EUR".
    std::optional<int> minimumFractionDigits = {};
    std::optional<int> maximumFractionDigits = {};
    bool usesGrouping = true;
    Rounding rounding = Rounding::halfEven;

    // The `spellOut` and `ordinal` styles support none of the remaining options but `symbols.zeroSymbol`.

    /// A Unicode number pattern, such as "#,##0.00;(#,##0.00)", which replaces the style's. Its symbols are
    /// localized, and the other options override its digit counts. In Cocoa's form `positive;zero;negative`,
    /// the second part is literal text, and the default for `symbols.zeroSymbol`.
    String pattern = {};
    std::optional<int> minimumSignificantDigits = {}; ///< Excludes the options for fraction digits.
    std::optional<int> maximumSignificantDigits = {}; ///< Excludes the options for fraction digits.
    std::optional<int> minimumIntegerDigits = {};     ///< Zeros are prepended up to this count.
    std::optional<int> maximumIntegerDigits = {};     ///< Higher digits are dropped: 1997 becomes "97".
    std::optional<int> groupingSize = {};          ///< The digits in the group before the decimal separator.
    std::optional<int> secondaryGroupingSize = {}; ///< The digits in each other group.
    std::optional<double> roundingIncrement = {}; ///< Values are rounded to a multiple of this, such as 0.05.
    std::optional<int> multiplier = {};           ///< Formatting multiplies by this, and parsing divides.
    bool alwaysShowsDecimalSeparator = false;     ///< Writes 5 as "5.".
    NumberSymbols symbols = {};                   ///< Replacements for the locale's symbols.
};

/// Formats and parses localized numbers and currency amounts. Integers and decimals never pass through a
/// double. Threads: safe from any.
class CAROB_EXPORT NumberFormatter {
public:
    /// Errors: invalidArgument for a locale that ICU lacks the style for, a malformed currency code, money
    /// with no currency or country, digit counts that are not in order between 0 and 340, an invalid pattern,
    /// equal decimal and grouping separators, or options that the style does not support.
    explicit NumberFormatter(LocaleIdentifier locale, const NumberFormat& format = {});

    // Moving copies, so that no formatter is ever unusable.
    NumberFormatter(const NumberFormatter&) = default;
    NumberFormatter& operator=(const NumberFormatter&) = default;

    [[nodiscard]] String format(const Number& number) const;
    template <std::same_as<Decimal> D> [[nodiscard]] String format(const D& decimal) const {
        return formatDecimal(decimal);
    }

    /// Parses all of `text`, ignoring surrounding white space. Grouping may be absent but not misplaced, so
    /// "1,5" is an error in English. Errors: syntax, with the offset; outOfRange if a Decimal cannot hold the
    /// value exactly.
    [[nodiscard]] Decimal parse(const String& text) const;

private:
    [[nodiscard]] String formatDecimal(const Decimal& decimal) const;

    struct State;
    std::shared_ptr<const State> state_;
};

/// Whether a kilobyte is 1,000 bytes or 1,024.
enum class ByteCountStyle { file, memory };

/// Such as "512 bytes", "12 kB", "1.5 MB" or "2.25 GB". Errors: invalidArgument for an unknown locale.
CAROB_EXPORT [[nodiscard]] String formatByteCount(std::int64_t bytes, LocaleIdentifier locale = "en",
                                                  ByteCountStyle style = ByteCountStyle::file);

} // namespace carob
