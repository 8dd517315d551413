#include "NumberFormats.h"

#include "RuleBasedFormatter.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <unicode/decimfmt.h>
#include <unicode/rbnf.h>
#include <unicode/udata.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <vector>

namespace carob::detail {
namespace {

void applyCurrency(icu::NumberFormat& format, const NumberFormat& options, const icu::Locale& locale) {
    const std::string& code = options.currency;
    if (code.empty()) {
        if (isMoneyFormat(options) && !options.symbols.currencySymbol &&
            format.getCurrency() == std::u16string_view(u"XXX"))
            throw Error(ErrorCode::invalidArgument,
                        std::format("the locale \"{}\" has no currency, so set NumberFormat::currency",
                                    locale.getName()));
        return;
    }
    if (!isMoneyFormat(options))
        throw Error(ErrorCode::invalidArgument, "a currency needs a currency style, or a pattern with ¤");
    if (code.size() != 3 || !std::all_of(code.begin(), code.end(), isASCIILetter))
        throw Error(ErrorCode::invalidArgument,
                    std::format("\"{}\" is not a three-letter currency code", code));
    UErrorCode status = U_ZERO_ERROR;
    format.setCurrency(toUTF16(code).c_str(), status);
    requireSuccess(status, "set the currency");
}

void applyDigits(icu::NumberFormat& format, const NumberFormat& options) {
    const int minDigits = options.minimumFractionDigits.value_or(0);
    const int maxDigits = options.maximumFractionDigits.value_or(maxFractionDigitCount);
    requireDigitCounts("fraction", minDigits, maxDigits, 0);
    if (options.minimumFractionDigits || options.maximumFractionDigits) {
        const int defaultMinDigits = format.getMinimumFractionDigits();
        const int defaultMaxDigits = format.getMaximumFractionDigits();
        format.setMaximumFractionDigits(
            options.maximumFractionDigits.value_or(std::max(minDigits, defaultMaxDigits)));
        format.setMinimumFractionDigits(
            options.minimumFractionDigits.value_or(std::min(maxDigits, defaultMinDigits)));
    }
    if (!options.usesGrouping)
        format.setGroupingUsed(false);
    using enum icu::NumberFormat::ERoundingMode;
    format.setRoundingMode(std::array{kRoundHalfEven, kRoundHalfUp, kRoundDown, kRoundFloor, kRoundCeiling,
                                      kRoundHalfDown, kRoundUp}
                               .at(static_cast<std::size_t>(options.rounding)));
}

void applyNumberPattern(icu::DecimalFormat& format, const String& pattern) {
    UErrorCode status = U_ZERO_ERROR;
    format.applyPattern(toICU(pattern.utf8()), status);
    if (U_FAILURE(status) || pattern.utf8().find_first_of("#@0123456789") == std::string_view::npos)
        throw Error(
            ErrorCode::invalidArgument,
            std::format("the number pattern \"{}\" is invalid ({}); expected one such as \"#,##0.00\"",
                        pattern.utf8(), U_FAILURE(status) ? u_errorName(status) : "it has no digit"));
}

void applyDigitLimits(icu::DecimalFormat& format, const NumberFormat& options) {
    const std::optional<int> minSignificant = options.minimumSignificantDigits;
    const std::optional<int> maxSignificant = options.maximumSignificantDigits;
    if (minSignificant || maxSignificant) {
        if (options.minimumFractionDigits || options.maximumFractionDigits || options.roundingIncrement)
            throw Error(ErrorCode::invalidArgument,
                        "significant digits cannot be combined with fraction digits or a rounding increment");
        requireDigitCounts("significant", minSignificant.value_or(1),
                           maxSignificant.value_or(maxFractionDigitCount), 1);
        format.setMaximumSignificantDigits(maxSignificant.value_or(maxFractionDigitCount));
        format.setMinimumSignificantDigits(minSignificant.value_or(1));
    }
    requireDigitCounts("integer", options.minimumIntegerDigits.value_or(0),
                       options.maximumIntegerDigits.value_or(maxFractionDigitCount), 0);
    if (options.minimumIntegerDigits)
        format.setMinimumIntegerDigits(*options.minimumIntegerDigits);
    if (options.maximumIntegerDigits)
        format.setMaximumIntegerDigits(*options.maximumIntegerDigits);
}

template <class T> T requirePositiveOption(std::string_view name, T value) {
    if (!(value > 0) || !std::isfinite(static_cast<double>(value)))
        throw Error(ErrorCode::invalidArgument,
                    std::format("NumberFormat::{} is {}; expected a positive number", name, value));
    return value;
}

void applyLayoutOptions(icu::DecimalFormat& format, const NumberFormat& options) {
    if (options.groupingSize) {
        format.setGroupingUsed(options.usesGrouping);
        format.setGroupingSize(requirePositiveOption("groupingSize", *options.groupingSize));
    }
    if (options.secondaryGroupingSize)
        format.setSecondaryGroupingSize(
            requirePositiveOption("secondaryGroupingSize", *options.secondaryGroupingSize));
    if (options.roundingIncrement)
        format.setRoundingIncrement(requirePositiveOption("roundingIncrement", *options.roundingIncrement));
    if (options.multiplier)
        format.setMultiplier(requirePositiveOption("multiplier", *options.multiplier));
    if (options.alwaysShowsDecimalSeparator)
        format.setDecimalSeparatorAlwaysShown(true);
}

void applyNumberSymbols(icu::DecimalFormat& format, const NumberSymbols& options) {
    using Symbols = icu::DecimalFormatSymbols;
    Symbols symbols(*format.getDecimalFormatSymbols());
    for (const auto& [text, symbol] :
         {std::pair{&options.decimalSeparator, Symbols::kDecimalSeparatorSymbol},
          {&options.decimalSeparator, Symbols::kMonetarySeparatorSymbol},
          {&options.groupingSeparator, Symbols::kGroupingSeparatorSymbol},
          {&options.groupingSeparator, Symbols::kMonetaryGroupingSeparatorSymbol},
          {&options.minusSign, Symbols::kMinusSignSymbol},
          {&options.plusSign, Symbols::kPlusSignSymbol},
          {&options.percentSymbol, Symbols::kPercentSymbol},
          {&options.perMillSymbol, Symbols::kPerMillSymbol},
          {&options.currencySymbol, Symbols::kCurrencySymbol},
          {&options.exponentSymbol, Symbols::kExponentialSymbol},
          {&options.notANumberSymbol, Symbols::kNaNSymbol},
          {&options.infinitySymbol, Symbols::kInfinitySymbol}})
        if (*text)
            symbols.setSymbol(symbol, toICU((*text)->utf8()));
    if (options.decimalSeparator && options.decimalSeparator->empty())
        throw Error(ErrorCode::invalidArgument, "NumberSymbols::decimalSeparator is empty");
    if (format.isGroupingUsed() && format.getGroupingSize() > 0 &&
        symbols.getSymbol(Symbols::kDecimalSeparatorSymbol) ==
            symbols.getSymbol(Symbols::kGroupingSeparatorSymbol))
        throw Error(ErrorCode::invalidArgument,
                    std::format("the decimal separator and the grouping separator are both \"{}\"; set both, "
                                "or set usesGrouping to false",
                                fromICU(symbols.getSymbol(Symbols::kDecimalSeparatorSymbol)).utf8()));
    format.setDecimalFormatSymbols(symbols);
}

void applyNumberAffixes(icu::DecimalFormat& format, const NumberSymbols& options) {
    if (options.positivePrefix)
        format.setPositivePrefix(toICU(options.positivePrefix->utf8()));
    if (options.positiveSuffix)
        format.setPositiveSuffix(toICU(options.positiveSuffix->utf8()));
    if (options.negativePrefix)
        format.setNegativePrefix(toICU(options.negativePrefix->utf8()));
    if (options.negativeSuffix)
        format.setNegativeSuffix(toICU(options.negativeSuffix->utf8()));
}

/// Whether `options` has one that only a style with digits supports.
bool hasNumeralOptions(const NumberFormat& options) {
    return !options.pattern.empty() || options.minimumSignificantDigits || options.maximumSignificantDigits ||
           options.minimumIntegerDigits || options.maximumIntegerDigits || options.groupingSize ||
           options.secondaryGroupingSize || options.roundingIncrement || options.multiplier ||
           options.alwaysShowsDecimalSeparator ||
           options.symbols != NumberSymbols{.zeroSymbol = options.symbols.zeroSymbol};
}

/// Splits `pattern` at each semicolon that is not quoted or a pad character.
std::vector<std::string_view> splitNumberPattern(std::string_view pattern) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    bool isQuoted = false;
    for (std::size_t offset = 0; offset < pattern.size(); ++offset) {
        if (pattern[offset] == '\'') {
            isQuoted = !isQuoted;
        } else if (!isQuoted && pattern.substr(offset).starts_with("*;")) {
            ++offset;
        } else if (!isQuoted && pattern[offset] == ';') {
            parts.push_back(pattern.substr(start, offset - start));
            start = offset + 1;
        }
    }
    parts.push_back(pattern.substr(start));
    return parts;
}

/// Removes the quotes from a part of a pattern. Two adjacent quotes stand for a literal one.
String unquotePatternText(std::string_view quoted) {
    std::string text;
    for (std::size_t offset = 0; offset < quoted.size(); ++offset)
        if (quoted.substr(offset).starts_with("''"))
            text += quoted[offset++];
        else if (quoted[offset] != '\'')
            text += quoted[offset];
    return String::fromValidUTF8(text);
}

} // namespace

NumberFormat extractZeroPattern(NumberFormat options) {
    const String pattern = options.pattern;
    const std::vector<std::string_view> parts = splitNumberPattern(pattern.utf8());
    if (parts.size() != 3)
        return options;
    if (!options.symbols.zeroSymbol)
        options.symbols.zeroSymbol = unquotePatternText(parts[1]);
    // Cocoa's default, "#;0;#", repeats the positive part and still writes a minus sign.
    options.pattern = String::fromValidUTF8(
        parts[0] == parts[2] ? std::string(parts[0]) : std::string(parts[0]).append(";").append(parts[2]));
    return options;
}

void requireDigitCounts(std::string_view kind, int minimum, int maximum, int lowerBound) {
    if (minimum < lowerBound || minimum > maximum || maximum > maxFractionDigitCount)
        throw Error(
            ErrorCode::invalidArgument,
            std::format("cannot show from {} to {} {} digits; expected ascending counts from {} to {}",
                        minimum, maximum, kind, lowerBound, maxFractionDigitCount));
}

bool isMoneyFormat(const NumberFormat& options) {
    return options.style == NumberStyle::currency || options.style == NumberStyle::accounting ||
           options.style == NumberStyle::currencyISOCode || options.pattern.contains("¤");
}

std::unique_ptr<icu::NumberFormat> makeNumberFormat(const icu::Locale& locale, NumberStyle style) {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::NumberFormat> format;
    if (style == NumberStyle::spellOut || style == NumberStyle::ordinal) {
        if (!hasDataFor(locale, U_ICUDATA_ALIAS "-rbnf"))
            throw Error(ErrorCode::invalidArgument,
                        std::format("there are no rules to spell or order numbers in the locale \"{}\"",
                                    locale.getName()));
        format = std::make_unique<icu::RuleBasedNumberFormat>(
            style == NumberStyle::ordinal ? icu::URBNF_ORDINAL : icu::URBNF_SPELLOUT, locale, status);
    } else {
        // In the order of NumberStyle.
        constexpr std::array styles{
            UNUM_DECIMAL,  UNUM_PERCENT, UNUM_SCIENTIFIC,  UNUM_CURRENCY, UNUM_CURRENCY_ACCOUNTING,
            UNUM_SPELLOUT, UNUM_ORDINAL, UNUM_CURRENCY_ISO};
        format.reset(
            icu::NumberFormat::createInstance(locale, styles.at(static_cast<std::size_t>(style)), status));
    }
    requireSuccess(status, "load the locale's number format");
    return format;
}

std::unique_ptr<icu::NumberFormat> makeNumberFormat(const icu::Locale& locale, const NumberFormat& options) {
    std::unique_ptr<icu::NumberFormat> format = makeNumberFormat(locale, options.style);
    auto* decimal = dynamic_cast<icu::DecimalFormat*>(format.get());
    if (!decimal && hasNumeralOptions(options))
        throw Error(ErrorCode::invalidArgument,
                    "the spellOut and ordinal styles support no pattern, and only the options for fraction "
                    "digits, rounding and zeroSymbol");
    if (decimal && !options.pattern.empty())
        applyNumberPattern(*decimal, options.pattern);
    applyCurrency(*format, options, locale);
    applyDigits(*format, options);
    if (decimal && hasNumeralOptions(options)) {
        applyDigitLimits(*decimal, options);
        applyLayoutOptions(*decimal, options);
        applyNumberSymbols(*decimal, options.symbols);
        applyNumberAffixes(*decimal, options.symbols);
    }
    return format;
}

} // namespace carob::detail
