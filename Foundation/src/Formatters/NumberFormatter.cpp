#include "NumberFormats.h"
#include "ParserInput.h"
#include "RuleBasedFormatter.h"

#include <carob/Foundation/NumberFormatter.h>
#include <carob/Runtime/Error.h>

#include <unicode/decimfmt.h>
#include <unicode/numberformatter.h>
#include <unicode/parsepos.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace carob {
namespace detail {

/// The prefix and suffix of a positive or a negative number, such as `-$` or ` %`.
struct NumberAffixes {
    icu::UnicodeString prefix;
    icu::UnicodeString suffix;
    bool isNegative = false;

    /// Returns the start and end indexes of the digits, if `text` has these affixes. Spaces and units of
    /// `padding` in and beside the affixes are ignored.
    [[nodiscard]] std::optional<std::pair<std::int32_t, std::int32_t>>
    findDigits(std::u16string_view text, std::u16string_view padding) const {
        const auto skipAffix = [&](auto at, auto end, auto expected,
                                   auto expectedEnd) -> std::optional<decltype(at)> {
            for (;; ++at, ++expected) {
                const auto isVisible = [&](char16_t unit) { return unit != u' ' && !padding.contains(unit); };
                at = std::find_if(at, end, isVisible);
                expected = std::find_if(expected, expectedEnd, isVisible);
                if (expected == expectedEnd)
                    return at;
                if (at == end || *at != *expected)
                    return std::nullopt;
            }
        };
        const std::u16string_view prefixUnits = detail::getUnits(prefix);
        const std::u16string_view suffixUnits = detail::getUnits(suffix);
        const auto start = skipAffix(text.begin(), text.end(), prefixUnits.begin(), prefixUnits.end());
        if (!start)
            return std::nullopt;
        const auto end =
            skipAffix(text.rbegin(), std::reverse_iterator(*start), suffixUnits.rbegin(), suffixUnits.rend());
        if (!end)
            return std::nullopt;
        return std::pair(static_cast<std::int32_t>(*start - text.begin()),
                         static_cast<std::int32_t>(end->base() - text.begin()));
    }
};

} // namespace detail

using detail::NumberAffixes;

namespace {

/// Removes the affixes from `format` and returns them, because ICU's strict parser requires the locale's
/// exact space characters.
std::vector<NumberAffixes> extractAffixes(icu::DecimalFormat& format, bool isMoney) {
    icu::UnicodeString text;
    std::vector<NumberAffixes> affixes;
    affixes.push_back({detail::normalizeSymbols(format.getNegativePrefix(text)),
                       detail::normalizeSymbols(format.getNegativeSuffix(text)), true});
    affixes.push_back({detail::normalizeSymbols(format.getPositivePrefix(text)),
                       detail::normalizeSymbols(format.getPositiveSuffix(text)), false});
    if (affixes[0].prefix == affixes[1].prefix && affixes[0].suffix == affixes[1].suffix)
        affixes.erase(affixes.begin()); // Text without a sign is positive.

    using Symbols = icu::DecimalFormatSymbols;
    Symbols symbols(*format.getDecimalFormatSymbols());
    if (isMoney) {
        symbols.setSymbol(Symbols::kDecimalSeparatorSymbol,
                          symbols.getSymbol(Symbols::kMonetarySeparatorSymbol));
        symbols.setSymbol(Symbols::kGroupingSeparatorSymbol,
                          symbols.getSymbol(Symbols::kMonetaryGroupingSeparatorSymbol));
    }
    for (const auto symbol :
         {Symbols::kMinusSignSymbol, Symbols::kPlusSignSymbol, Symbols::kExponentialSymbol})
        symbols.setSymbol(symbol, detail::normalizeSymbols(symbols.getSymbol(symbol)));
    format.setDecimalFormatSymbols(symbols);
    format.setPositivePrefix({});
    format.setPositiveSuffix({});
    format.setNegativePrefix({});
    format.setNegativeSuffix({});
    return affixes;
}

} // namespace

struct [[gnu::visibility("hidden")]] NumberFormatter::State {
    std::unique_ptr<icu::NumberFormat> writer;
    std::unique_ptr<icu::NumberFormat> reader = {};
    std::vector<NumberAffixes> affixes = {};
    std::optional<detail::RuleBasedFormatter> ruleBased = {}; ///< Replaces `reader` and `affixes`.
    std::optional<String> zeroSymbol = {};
    icu::UnicodeString padding = {}; ///< The pattern's pad character, unless it is a digit.
    int divisor = 1;

    /// Whether `writer` rounds a double as it does the double's shortest text, so that the text is not
    /// needed.
    bool supportsDoubles = false;

    [[nodiscard]] String write(const icu::Formattable& value) const {
        UErrorCode status = U_ZERO_ERROR;
        icu::UnicodeString text;
        writer->format(value, text, status);
        detail::requireSuccess(status, "format the number");
        return detail::fromICU(text);
    }

    [[nodiscard]] String writeDigits(const std::string& digits) const {
        return detail::fromICU(ruleBased ? ruleBased->format(digits) : detail::formatDigits(*writer, digits));
    }
};

NumberFormatter::NumberFormatter(LocaleIdentifier locale, const NumberFormat& options) {
    const NumberFormat format = detail::extractZeroPattern(options);
    const icu::Locale numberLocale = detail::resolveFormattingLocale(
        locale,
        detail::isMoneyFormat(format) ? detail::LocaleCategory::money : detail::LocaleCategory::numbers);
    State state{detail::makeNumberFormat(numberLocale, format)};
    state.zeroSymbol = format.symbols.zeroSymbol;
    if (auto* decimal = dynamic_cast<icu::DecimalFormat*>(state.writer.get())) {
        std::unique_ptr<icu::DecimalFormat> reader(decimal->clone());
        reader->setLenient(false);
        state.affixes = extractAffixes(*reader, detail::isMoneyFormat(format));
        if (reader->getFormatWidth() > 0 && !u_isdigit(reader->getPadCharacterString().char32At(0)))
            state.padding = detail::normalizeSymbols(reader->getPadCharacterString());
        reader->setFormatWidth(0);
        state.supportsDoubles = !format.multiplier && decimal->getRoundingIncrement() == 0;
        if (format.multiplier) { // ICU would multiply by a rounded reciprocal.
            reader->setMultiplier(1);
            state.divisor = *format.multiplier;
        }
        state.reader = std::move(reader);
    } else {
        state.ruleBased.emplace(*state.writer, numberLocale, format);
    }
    state_ = std::make_shared<const State>(std::move(state));
}

String NumberFormatter::format(const Number& number) const {
    if (state_->zeroSymbol && number == Number(0))
        return *state_->zeroSymbol;
    if (number.isBoolean() || !std::isfinite(number.doubleValue()))
        return state_->write(number.doubleValue());
    if (state_->supportsDoubles && number.kind() == Number::Kind::float64 &&
        std::abs(number.doubleValue()) < 1e15) {
        icu::UnicodeString text;
        return detail::fromICU(state_->writer->format(number.doubleValue(), text));
    }
    return state_->writeDigits(number.description());
}

String NumberFormatter::formatDecimal(const Decimal& decimal) const {
    if (state_->zeroSymbol && decimal == Decimal())
        return *state_->zeroSymbol;
    return decimal.isNaN() ? state_->write(decimal.doubleValue())
                           : state_->writeDigits(decimal.description());
}

Decimal NumberFormatter::parse(const String& text) const {
    const detail::ParserInput input(text);
    if (state_->zeroSymbol && input.units() == detail::ParserInput(*state_->zeroSymbol).units())
        return {};
    if (state_->ruleBased)
        return state_->ruleBased->parse(input);
    std::int32_t errorIndex = 0;
    for (const NumberAffixes& affixes : state_->affixes) {
        const auto digits =
            affixes.findDigits(detail::getUnits(input.units()), detail::getUnits(state_->padding));
        if (!digits)
            continue;
        const auto [start, end] = *digits;
        icu::ParsePosition position(start);
        icu::Formattable value;
        state_->reader->parse(input.units().tempSubString(0, end), value, position);
        if (start < end && position.getIndex() == end) {
            const Decimal number = affixes.isNegative ? -detail::toDecimal(value) : detail::toDecimal(value);
            return state_->divisor == 1 ? number : number / state_->divisor;
        }
        errorIndex = std::max({errorIndex, position.getIndex(), position.getErrorIndex()});
    }
    input.throwSyntaxError(errorIndex, std::format("a number written like \"{}\"", format(1234.5).utf8()));
}

String formatByteCount(std::int64_t bytes, LocaleIdentifier locale, ByteCountStyle style) {
    struct ByteUnit {
        icu::MeasureUnit (*get)();
        int fractionDigits;
    };
    using icu::MeasureUnit;
    constexpr ByteUnit units[]{{MeasureUnit::getByte, 0},     {MeasureUnit::getKilobyte, 0},
                               {MeasureUnit::getMegabyte, 1}, {MeasureUnit::getGigabyte, 2},
                               {MeasureUnit::getTerabyte, 2}, {MeasureUnit::getPetabyte, 2}};
    const int step = style == ByteCountStyle::file ? 1000 : 1024;
    Decimal amount = bytes;
    const ByteUnit* unit = units;
    const auto getRoundedAmount = [&] { return amount.rounded(unit->fractionDigits, Rounding::halfUp); };
    for (; unit + 1 != std::end(units) && (getRoundedAmount() >= step || getRoundedAmount() <= -step); ++unit)
        amount /= step;

    UErrorCode status = U_ZERO_ERROR;
    const icu::UnicodeString text =
        icu::number::NumberFormatter::withLocale(
            detail::resolveFormattingLocale(locale, detail::LocaleCategory::numbers))
            .unit(unit->get())
            .unitWidth(unit == units ? UNUM_UNIT_WIDTH_FULL_NAME : UNUM_UNIT_WIDTH_SHORT)
            .formatDecimal(getRoundedAmount().description(), status)
            .toString(status);
    detail::requireSuccess(status, "format the byte count");
    return detail::fromICU(text);
}

} // namespace carob
