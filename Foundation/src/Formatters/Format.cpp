#include <carob/Foundation/Format.h>

#include "Support/DecimalConversion.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Foundation/detail/StoredValues.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace carob::detail {
namespace {

/// The parts of a standard format specification that has no nested replacement fields.
struct FormatSpec {
    explicit FormatSpec(std::string_view text) {
        const auto consumeAny = [&](std::string_view characters) {
            const char found = !text.empty() && characters.contains(text.front()) ? text.front() : '\0';
            text.remove_prefix(found != '\0' ? 1 : 0);
            return found;
        };
        const auto consumeCount = [&] {
            const std::string_view digits = getDigitsAt(text, 0);
            std::uint16_t count = 0;
            if (std::from_chars(digits.data(), digits.data() + digits.size(), count).ec != std::errc())
                throw std::format_error(std::format("expected a count up to 65535, found \"{}\"", text));
            text.remove_prefix(digits.size());
            return int{count};
        };
        if (!text.empty()) {
            for (const std::size_t fillSize : {sequenceSize(text.front()), std::size_t{0}})
                if (fillAndAlign.empty() && fillSize < text.size() &&
                    std::string_view("<^>").contains(text[fillSize]))
                    fillAndAlign = text.substr(0, fillSize + 1);
        }
        text.remove_prefix(fillAndAlign.size());
        sign = consumeAny("+- ");
        isAlternate = consumeAny("#") != '\0';
        padsWithZeros = consumeAny("0") != '\0';
        if (!getDigitsAt(text, 0).empty())
            width = consumeCount();
        if (consumeAny(".") != '\0')
            precision = consumeCount();
        isLocalized = consumeAny("L") != '\0';
        type = consumeAny("aAbBcdeEfFgGosxX?");
        if (!text.empty())
            throw std::format_error(std::format("unexpected \"{}\" in a format specification", text));
    }

    [[nodiscard]] bool hasType(std::string_view types) const { return type != '\0' && types.contains(type); }

    /// Whether it has no option but fill, alignment and width.
    [[nodiscard]] bool isPaddingOnly() const {
        return sign == '\0' && !isAlternate && !padsWithZeros && !precision && !isLocalized && type == '\0';
    }

    std::string_view fillAndAlign;
    char sign = '\0';
    bool isAlternate = false;
    bool padsWithZeros = false;
    int width = 0;
    std::optional<int> precision;
    bool isLocalized = false;
    char type = '\0';
};

template <class T> std::string formatBuiltIn(std::string_view spec, const T& value) {
    return std::vformat(std::format("{{:{}}}", spec), std::make_format_args(value));
}

/// Returns `magnitude` with exactly `precision` fraction digits, and always with a decimal point.
std::string formatFixed(const Decimal& magnitude, int precision) {
    constexpr int maxFractionDigits = 128;
    std::string text = magnitude.rounded(std::min(precision, maxFractionDigits)).description();
    if (!text.contains('.'))
        text += '.';
    text.resize(text.find('.') + 1 + static_cast<std::size_t>(precision), '0');
    return text;
}

/// Returns the mantissa of `magnitude` in scientific notation, as formatFixed() does, and its exponent.
std::pair<std::string, int> formatScientific(const Decimal& magnitude, int precision) {
    Decimal::Parts parts = magnitude.parts();
    const int storedExponent = std::exchange(parts.exponent, 0);
    const int digitCount = static_cast<int>(Decimal::fromParts(parts).description().size());
    parts.exponent = 1 - digitCount;
    const std::string mantissa = formatFixed(Decimal::fromParts(parts), precision);
    if (mantissa.starts_with("10"))
        return {formatFixed(1, precision), storedExponent + digitCount};
    return {mantissa, magnitude == 0 ? 0 : storedExponent + digitCount - 1};
}

/// Formats a non-negative `magnitude` with the presentation type `e`, `f` or `g`, without rounding to a
/// double.
std::string formatMagnitude(const Decimal& magnitude, const FormatSpec& spec) {
    const bool isGeneral = !spec.hasType("eEfF");
    const int precision = std::max(spec.precision.value_or(6) - (isGeneral ? 1 : 0), 0);
    auto [text, exponent] = formatScientific(magnitude, precision);
    const bool isFixed = isGeneral ? exponent >= -4 && exponent <= precision : spec.hasType("fF");
    if (isFixed)
        text = formatFixed(magnitude, isGeneral ? precision - exponent : precision);
    if (!spec.isAlternate) {
        if (isGeneral)
            text.erase(text.find_last_not_of('0') + 1);
        if (text.ends_with('.'))
            text.pop_back();
    }
    return isFixed ? text : std::format("{}{}{:+03}", text, spec.hasType("EG") ? 'E' : 'e', exponent);
}

/// Applies the sign and padding options of `spec` to a formatted number.
std::string applySignAndPadding(std::string text, const FormatSpec& spec) {
    if (!text.starts_with('-') && (spec.sign == '+' || spec.sign == ' '))
        text.insert(0, 1, spec.sign);
    const auto width = static_cast<std::size_t>(spec.width);
    if (text.size() >= width)
        return text;
    if (spec.padsWithZeros && spec.fillAndAlign.empty())
        return text.insert(isASCIIDigit(text.front()) ? 0 : 1, width - text.size(), '0');
    return formatBuiltIn(std::format("{}{}", spec.fillAndAlign.empty() ? ">" : spec.fillAndAlign, width),
                         text);
}

std::string formatAsInteger(const Id& object, std::string_view spec) {
    const std::optional<Number> number =
        isNumber(object.word()) ? Number::from(object) : convertToNumber(Decimal::from(object));
    if (std::int64_t value = 0; number && storeScalar(number->scalar(), typeOf<std::int64_t>(), &value))
        return formatBuiltIn(spec, value);
    if (std::uint64_t value = 0; number && storeScalar(number->scalar(), typeOf<std::uint64_t>(), &value))
        return formatBuiltIn(spec, value);
    throw std::format_error(std::format("the format specification \"{}\" needs a 64-bit integer, found {}",
                                        spec, describe(object)));
}

std::string formatAsNumber(const Id& object, std::string_view specText, const FormatSpec& spec) {
    if (spec.hasType("bBcdoxX"))
        return formatAsInteger(object, specText);
    const bool showsAllDigits = spec.type == '\0' && !spec.precision;
    if (isNumber(object.word())) {
        const Number number = Number::from(object);
        if (showsAllDigits && !number.isFloatingPoint())
            return number.isBoolean() ? formatBuiltIn(specText, number.boolValue())
                                      : formatAsInteger(object, specText);
        if (showsAllDigits && !spec.isLocalized && !spec.isAlternate && std::isfinite(number.doubleValue()))
            return applySignAndPadding(number.description(), spec);
        if (number.kind() == Number::Kind::float32)
            return formatBuiltIn(specText, static_cast<float>(number.doubleValue()));
        if (number.isFloatingPoint())
            return formatBuiltIn(specText, number.doubleValue());
    }
    const Decimal decimal = Decimal::from(object);
    if (decimal.isNaN())
        return formatBuiltIn(specText, decimal.doubleValue());
    if (spec.isLocalized || spec.hasType("aA"))
        throw std::format_error(
            std::format("the format specification \"{}\" needs a floating-point Number, found {}", specText,
                        describe(object)));
    if (showsAllDigits)
        return applySignAndPadding(decimal.description(), spec);
    return applySignAndPadding(
        decimal < 0 ? '-' + formatMagnitude(-decimal, spec) : formatMagnitude(decimal, spec), spec);
}

} // namespace

std::string formatObject(const Id& object, std::string_view spec, bool hasNumericType) {
    if (isNumber(object.word()) || object.is<Decimal>()) {
        const FormatSpec parsed(spec);
        if (!parsed.hasType("s?") && (hasNumericType || !parsed.isPaddingOnly()))
            return formatAsNumber(object, spec, parsed);
    }
    return formatBuiltIn(spec, describe(object));
}

} // namespace carob::detail
