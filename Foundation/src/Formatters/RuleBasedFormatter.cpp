#include "RuleBasedFormatter.h"

#include "ParserInput.h"

#include <carob/Runtime/Error.h>

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace carob::detail {
namespace {

std::unique_ptr<icu::NumberFormat> makeDecimalFormat(const icu::Locale& locale, int fractionDigitCount) {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::NumberFormat> format(icu::NumberFormat::createInstance(locale, status));
    requireSuccess(status, "load the locale's number format");
    format->setMaximumFractionDigits(fractionDigitCount);
    format->setLenient(false);
    return format;
}

/// Returns the decimal digits in `text`, in any script, as ASCII.
std::string extractDigits(const icu::UnicodeString& text) {
    std::string digits;
    for (std::int32_t index = 0; index < text.length(); index = text.moveIndex32(index, 1))
        if (const std::int32_t value = u_charDigitValue(text.char32At(index)); value >= 0)
            digits += static_cast<char>('0' + value);
    return digits;
}

} // namespace

icu::UnicodeString formatDigits(const icu::NumberFormat& format, std::string_view number) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Formattable value(number, status);
    icu::UnicodeString text;
    format.format(value, text, status);
    requireSuccess(status, "format the number");
    return text;
}

Decimal toDecimal(icu::Formattable& value) {
    UErrorCode status = U_ZERO_ERROR;
    if (const double real = value.getDouble(status); !std::isfinite(real))
        return Decimal(real);
    const auto digits = value.getDecimalNumber(status);
    requireSuccess(status, "read the number");
    return Decimal::parse({digits.data(), static_cast<std::size_t>(digits.size())});
}

RuleBasedFormatter::RuleBasedFormatter(const icu::NumberFormat& rules, const icu::Locale& locale,
                                       const NumberFormat& options)
    : isOrdinal_(options.style == NumberStyle::ordinal), rules_(rules.clone()),
      numerals_(makeDecimalFormat(locale, maxFractionDigitCount)),
      rounder_(
          makeDecimalFormat(icu::Locale::getRoot(),
                            isOrdinal_ ? 0 : options.maximumFractionDigits.value_or(maxFractionDigitCount))) {
    rounder_->setGroupingUsed(false);
    rounder_->setRoundingMode(rules.getRoundingMode());
    rules_->setLenient(false);
    if (!isOrdinal_) {
        rules_->setMaximumFractionDigits(maxFractionDigitCount);
        fractionGrammar_ = inferFractionGrammar();
    }
}

std::optional<RuleBasedFormatter::FractionGrammar> RuleBasedFormatter::inferFractionGrammar() const {
    FractionGrammar grammar;
    for (std::size_t digit = 0; digit < grammar.digitNames.size(); ++digit)
        grammar.digitNames[digit] = formatDigits(*rules_, std::to_string(digit));
    const auto extractInfix = [&](const char* number, std::int32_t prefixLength, std::size_t lastDigit) {
        const icu::UnicodeString text = formatDigits(*rules_, number);
        const std::int32_t length = text.length() - prefixLength - grammar.digitNames[lastDigit].length();
        return icu::UnicodeString(text, prefixLength, std::max(length, 0));
    };
    grammar.negativePrefix = extractInfix("-7", 0, 7);
    grammar.decimalSeparator = extractInfix("7.5", grammar.digitNames[7].length(), 5);
    grammar.digitSeparator = extractInfix("7.56", formatDigits(*rules_, "7.5").length(), 6);
    for (const char* sample : {"0.5", "-1.25", "21.0123456789", "1000001.98"})
        if (formatFraction(grammar, sample) != formatDigits(*rules_, sample))
            return std::nullopt;
    return grammar;
}

icu::UnicodeString RuleBasedFormatter::formatFraction(const FractionGrammar& grammar,
                                                      std::string_view digits) const {
    icu::UnicodeString text;
    if (digits.starts_with('-')) {
        text = grammar.negativePrefix;
        digits.remove_prefix(1);
    }
    const std::size_t pointIndex = digits.find('.');
    text += formatDigits(*rules_, digits.substr(0, pointIndex));
    for (std::size_t index = pointIndex + 1; index < digits.size(); ++index) {
        text += index == pointIndex + 1 ? grammar.decimalSeparator : grammar.digitSeparator;
        text += grammar.digitNames.at(static_cast<std::size_t>(digits[index] - '0'));
    }
    return text;
}

icu::UnicodeString RuleBasedFormatter::formatLargeOrdinal(std::string_view digits) const {
    // ICU selects the suffix with a 32-bit integer. A smaller number with the same last digits has the same
    // suffix.
    const std::string_view sign = digits.substr(0, digits.starts_with('-') ? 1 : 0);
    const std::string substitute = "100" + std::string(digits.substr(digits.size() - 6));
    icu::UnicodeString text = formatDigits(*rules_, std::string(sign) + substitute);
    const icu::UnicodeString substituteNumerals = formatDigits(*numerals_, substitute);
    if (text.indexOf(substituteNumerals) < 0)
        return formatDigits(*rules_, digits);
    return text.findAndReplace(substituteNumerals, formatDigits(*numerals_, digits.substr(sign.size())));
}

icu::UnicodeString RuleBasedFormatter::format(const std::string& number) const {
    const std::string digits = fromICU(formatDigits(*rounder_, number)).str();
    const std::size_t pointIndex = std::min(digits.find('.'), digits.size());
    const std::size_t integerDigitCount = pointIndex - (digits.starts_with('-') ? 1 : 0);
    if (isOrdinal_)
        return integerDigitCount > 9 ? formatLargeOrdinal(digits) : formatDigits(*rules_, number);

    // The rules have no words for larger numbers, and other grammars have none for longer fractions.
    const std::size_t fractionDigitCount = digits.size() - std::min(pointIndex + 1, digits.size());
    if (integerDigitCount > 18)
        return formatDigits(*numerals_, digits);
    if (fractionDigitCount == 0)
        return formatDigits(*rules_, digits);
    if (fractionGrammar_)
        return formatFraction(*fractionGrammar_, digits);
    const bool fitsRules = fractionDigitCount <= 6 && integerDigitCount <= 9;
    return formatDigits(fitsRules ? *rules_ : *numerals_, digits);
}

std::optional<Decimal> RuleBasedFormatter::parseFraction(const FractionGrammar& grammar,
                                                         icu::UnicodeString text) const {
    const auto consumePrefix = [&](const icu::UnicodeString& symbol) {
        const icu::UnicodeString prefix = normalizeSymbols(symbol);
        const bool isPresent = prefix.isEmpty() || text.startsWith(prefix);
        if (isPresent && !prefix.isEmpty())
            text.remove(0, prefix.length());
        return isPresent;
    };
    const bool isNegative = consumePrefix(grammar.negativePrefix);
    const std::int32_t separatorIndex = text.lastIndexOf(normalizeSymbols(grammar.decimalSeparator));
    if (separatorIndex <= 0)
        return std::nullopt;
    icu::ParsePosition position;
    const std::optional<Decimal> integer = parseWithRules({text, 0, separatorIndex}, position);
    if (!integer || *integer < 0 || *integer != integer->rounded())
        return std::nullopt;
    text.remove(0, separatorIndex);
    consumePrefix(grammar.decimalSeparator);

    std::string digits = (isNegative ? "-" : "") + integer->description() + '.';
    constexpr std::size_t maxLength = 2 * std::size_t{maxFractionDigitCount};
    do {
        const auto* const name = std::ranges::find_if(grammar.digitNames, consumePrefix);
        if (name == grammar.digitNames.end() || digits.size() > maxLength)
            return std::nullopt;
        digits += static_cast<char>('0' + (name - grammar.digitNames.begin()));
    } while (!text.isEmpty() && consumePrefix(grammar.digitSeparator));
    return text.isEmpty() ? std::optional(Decimal::parse(digits)) : std::nullopt;
}

std::optional<Decimal> RuleBasedFormatter::parseWithRules(const icu::UnicodeString& text,
                                                          icu::ParsePosition& position) const {
    icu::Formattable value;
    rules_->parse(text, value, position);
    if (text.isEmpty())
        return std::nullopt;
    if (position.getIndex() != text.length()) {
        if (!fractionGrammar_)
            return std::nullopt;
        // ICU recognizes the words for numbers above 2^44 only in the integer part of a fraction.
        const icu::UnicodeString fraction =
            text + fractionGrammar_->decimalSeparator + fractionGrammar_->digitNames[0];
        icu::ParsePosition fractionPosition;
        rules_->parse(fraction, value, fractionPosition);
        if (fractionPosition.getIndex() != fraction.length())
            return std::nullopt;
    }
    UErrorCode status = U_ZERO_ERROR;
    const double estimate = value.getDouble(status);
    const bool isInteger = estimate == std::trunc(estimate);
    if (!std::isfinite(estimate) || (isInteger && std::abs(estimate) < 0x1p53))
        return toDecimal(value);
    if (!isInteger && std::abs(estimate) < 1e9)
        return Decimal::parse(std::format("{:.15g}", estimate));
    if (isOrdinal_ && isInteger)
        return Decimal::parse((estimate < 0 ? "-" : "") + extractDigits(text));

    // Above 2^53 the estimate can be off by a few units in the last place. Find the integer with this text.
    if (std::abs(estimate) < 0x1p62) {
        const auto maxError = static_cast<std::int64_t>(std::abs(estimate) * 0x1p-51);
        for (std::int64_t error = -maxError; error <= maxError; ++error) {
            const std::int64_t candidate = static_cast<std::int64_t>(estimate) + error;
            if (icu::UnicodeString words; normalizeSymbols(rules_->format(candidate, words)) == text)
                return Decimal(candidate);
        }
    }
    throw Error(ErrorCode::outOfRange,
                std::format("cannot determine the exact value of a spelled-out number near {}", estimate));
}

Decimal RuleBasedFormatter::parse(const ParserInput& text) const {
    const icu::UnicodeString& units = text.units();
    if (!isOrdinal_) {
        icu::Formattable value;
        icu::ParsePosition position;
        numerals_->parse(units, value, position);
        if (!units.isEmpty() && position.getIndex() == units.length())
            return toDecimal(value);
    }
    if (fractionGrammar_)
        if (const std::optional<Decimal> value = parseFraction(*fractionGrammar_, units))
            return *value;
    icu::ParsePosition position;
    if (const std::optional<Decimal> value = parseWithRules(units, position))
        return *value;
    text.throwSyntaxError(std::max(position.getIndex(), position.getErrorIndex()),
                          std::format("a number written like \"{}\"", fromICU(format("1234.5")).utf8()));
}

} // namespace carob::detail
