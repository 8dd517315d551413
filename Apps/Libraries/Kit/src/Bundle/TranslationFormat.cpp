/// \file
/// Expands the placeholders of a translation. They have the syntax of `printf`, but each is checked against
/// its argument and none is passed to the C library.

#include "Translation.h"

#include <carob/Foundation.h>
#include <carob/Foundation/detail/ASCII.h>

#include <unicode/numberformatter.h>

#include <charconv>
#include <climits>

namespace carob::detail {
namespace {

constexpr std::size_t maxPlaceholderWidth = 999;

/// Variables may refer to each other, so their expansion may be cyclic or exponential.
constexpr std::size_t maxPluralExpansionCount = 200;

/// `%[position$][flags][width][.precision][length]conversion`, or `%#@variable@`.
struct Placeholder {
    std::string_view text;
    std::optional<std::size_t> position;
    std::string_view flags;
    std::size_t width = 0;
    std::optional<std::size_t> precision;
    char conversion = '\0';
    std::string_view variable;
};

/// Parses the placeholder at the start of `format`.
Placeholder parsePlaceholder(std::string_view format) {
    std::size_t offset = 1;
    const auto reject = [&](std::string_view expectation) {
        return Error(ErrorCode::syntax, std::format("invalid placeholder {:?}; expected {}",
                                                    format.substr(0, offset + 1), expectation));
    };
    const auto consumeAny = [&](std::string_view characters) {
        const std::size_t start =
            std::exchange(offset, std::min(format.find_first_not_of(characters, offset), format.size()));
        return format.substr(start, offset - start);
    };
    const auto consumeNumber = [&] {
        const std::string_view digits = consumeAny("0123456789");
        std::size_t number = 0;
        if (!digits.empty() && (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc() ||
                                number > maxPlaceholderWidth))
            throw reject(std::format("a number up to {}", maxPlaceholderWidth));
        return number;
    };
    const auto consume = [&](std::string_view prefix) {
        const bool isPresent = format.substr(offset).starts_with(prefix);
        offset += isPresent ? prefix.size() : 0;
        return isPresent;
    };

    Placeholder placeholder;
    if (format.substr(1 + getDigitsAt(format, 1).size()).starts_with('$')) {
        placeholder.position = consumeNumber();
        consume("$");
    }
    placeholder.flags = consumeAny("-+ 0#'");
    placeholder.width = consumeNumber();
    if (consume("."))
        placeholder.precision = consumeNumber();
    consumeAny("hlqLztj");
    if (consume("#@") || (placeholder.flags.contains('#') && consume("@"))) {
        const std::size_t end = format.find('@', offset);
        if (end == format.npos)
            throw reject("a closing @");
        placeholder.variable = format.substr(offset, end - offset);
        offset = end + 1;
    } else if (consume("arg")) { // A string catalog's name for the argument of the enclosing variable.
        placeholder.conversion = 'a';
    } else if (offset < format.size() && std::string_view("@sSdDiuUxXofFeEgGcC").contains(format[offset])) {
        placeholder.conversion = format[offset++];
    } else {
        throw reject("a conversion such as %@, %d or %f, or %% for a percent sign");
    }
    placeholder.text = format.substr(0, offset);
    return placeholder;
}

bool isNumericArgument(const Id& argument) {
    return argument.is<Decimal>() || (argument.is<Number>() && !argument.as<Number>().isBoolean());
}

class TranslationFormatter {
public:
    TranslationFormatter(const Translation& translation, std::span<const Id> arguments,
                         const icu::Locale& locale)
        : translation_(translation), arguments_(arguments), locale_(locale) {}

    std::string format() {
        if (translation_.wholeText.formsByCategory.empty()) {
            appendFormat(translation_.format, 0);
            return std::move(output_);
        }
        const auto count = std::ranges::find_if(arguments_, isNumericArgument);
        if (count == arguments_.end())
            throw Error(ErrorCode::typeMismatch, "the text has plural forms, but no argument is a number");
        appendFormat(selectPluralForm(translation_.wholeText, *count), 0);
        return std::move(output_);
    }

private:
    /// A placeholder without a position takes the argument at `nextIndex`, and the next one the following.
    void appendFormat(std::string_view format, std::size_t nextIndex) {
        const std::size_t variableIndex = nextIndex;
        for (std::size_t start = 0; (start = format.find('%')) != format.npos;) {
            output_ += format.substr(0, start);
            format.remove_prefix(start);
            if (format.starts_with("%%")) {
                output_ += '%';
                format.remove_prefix(2);
                continue;
            }
            const Placeholder placeholder = parsePlaceholder(format);
            format.remove_prefix(placeholder.text.size());
            const std::size_t index = placeholder.position            ? *placeholder.position - 1
                                      : placeholder.conversion == 'a' ? variableIndex
                                                                      : nextIndex++;
            if (placeholder.conversion == '\0')
                appendVariable(placeholder, index);
            else
                appendPadded(placeholder, formatArgument(placeholder, getArgument(placeholder, index)));
        }
        output_ += format;
    }

    void appendVariable(const Placeholder& placeholder, std::size_t index) {
        const auto variable = translation_.variables.find(placeholder.variable);
        if (variable == translation_.variables.end())
            throw Error(ErrorCode::syntax,
                        std::format("the placeholder {} names no plural variable", placeholder.text));
        if (++expansionCount_ > maxPluralExpansionCount)
            throw Error(
                ErrorCode::limitExceeded,
                std::format("plural variables expand more than {} times; they may refer to each other",
                            maxPluralExpansionCount));
        index = variable->second.argumentIndex.value_or(index);
        const Id& count = getArgument(placeholder, index);
        requireArgument(isNumericArgument(count), placeholder, count, "a number");
        appendFormat(selectPluralForm(variable->second, count), index);
    }

    [[nodiscard]] const Id& getArgument(const Placeholder& placeholder, std::size_t index) const {
        if (index >= arguments_.size())
            throw Error(ErrorCode::outOfRange,
                        std::format("the placeholder {} needs argument {}, but the argument count is {}",
                                    placeholder.text, index + 1, arguments_.size()));
        return arguments_[index];
    }

    static void requireArgument(bool isValid, const Placeholder& placeholder, const Id& argument,
                                std::string_view expectedType) {
        if (!isValid)
            throw Error(ErrorCode::typeMismatch,
                        std::format("the placeholder {} needs {}, but its argument is {:?}", placeholder.text,
                                    expectedType, describe(argument)));
    }

    [[nodiscard]] std::string_view selectPluralForm(const PluralVariable& variable, const Id& count) const {
        UErrorCode status = U_ZERO_ERROR;
        const auto number = icu::number::NumberFormatter::withLocale(icu::Locale::getRoot())
                                .formatDecimal(describe(count), status);
        std::string category;
        translation_.source->pluralRules->select(number, status).toUTF8String(category);
        // Apple's files may have a form for zero in any language.
        for (const std::string& candidate :
             {isEqual(count, Id(0)) ? "zero" : category, category, std::string("other")})
            if (const auto form = variable.formsByCategory.find(candidate);
                form != variable.formsByCategory.end())
                return form->second;
        throw Error(ErrorCode::missingKey,
                    std::format("the text has neither the plural form '{}' nor 'other'", category));
    }

    [[nodiscard]] std::string formatArgument(const Placeholder& placeholder, const Id& argument) const {
        const char conversion = placeholder.conversion;
        if (std::string_view("@sS").contains(conversion))
            return std::format("{:.{}}", describe(argument), placeholder.precision.value_or(INT_MAX));
        requireArgument(isNumericArgument(argument), placeholder, argument, "a number");
        if (std::string_view("afF").contains(conversion))
            return formatNumber(placeholder, argument);
        if (std::string_view("eEgG").contains(conversion))
            return formatObject(argument, std::format(".{}{}", placeholder.precision.value_or(6), conversion),
                                true);

        const std::string digits = describe(argument);
        requireArgument(digits.find_first_not_of("-0123456789") == digits.npos, placeholder, argument,
                        "an integer");
        if (std::string_view("dDiuU").contains(conversion))
            return formatNumber(placeholder, argument);
        if (conversion == 'c' || conversion == 'C') {
            const icu::UnicodeString character(static_cast<UChar32>(argument.as<std::uint32_t>()));
            requireArgument(!character.isEmpty(), placeholder, argument, "a code point");
            std::string text;
            return character.toUTF8String(text);
        }
        const bool isZeroPadded = placeholder.flags.contains('0') && placeholder.width > 0;
        return formatObject(argument,
                            std::format("{}{}{}", placeholder.flags.contains('#') ? "#" : "",
                                        isZeroPadded ? std::format("0{}", placeholder.width) : "",
                                        conversion),
                            true);
    }

    [[nodiscard]] std::string formatNumber(const Placeholder& placeholder, const Id& argument) const {
        using namespace icu::number;
        const bool isFixed = toLowerASCII(placeholder.conversion) == 'f';
        const int fractionDigitCount = isFixed ? static_cast<int>(placeholder.precision.value_or(6)) : 0;
        LocalizedNumberFormatter formatter = icu::number::NumberFormatter::withLocale(locale_);
        if (placeholder.conversion != 'a')
            formatter = formatter.precision(Precision::fixedFraction(fractionDigitCount));
        if (placeholder.flags.contains('+'))
            formatter = formatter.sign(UNUM_SIGN_ALWAYS);
        if (placeholder.flags.contains('0') && !placeholder.flags.contains('-')) {
            const int otherWidth =
                (fractionDigitCount > 0 ? fractionDigitCount + 1 : 0) +
                (placeholder.flags.contains('+') || describe(argument).starts_with('-') ? 1 : 0);
            formatter = formatter.grouping(UNUM_GROUPING_OFF)
                            .integerWidth(IntegerWidth::zeroFillTo(
                                std::max(static_cast<int>(placeholder.width) - otherWidth, 1)));
        }
        UErrorCode status = U_ZERO_ERROR;
        const bool isReal = argument.is<Number>() && argument.as<Number>().isFloatingPoint();
        const FormattedNumber number = isReal ? formatter.formatDouble(argument.as<double>(), status)
                                              : formatter.formatDecimal(describe(argument), status);
        std::string text;
        number.toString(status).toUTF8String(text);
        requireArgument(U_SUCCESS(status), placeholder, argument, "a number that the locale can format");
        return text;
    }

    void appendPadded(const Placeholder& placeholder, const std::string& text) {
        output_ += placeholder.flags.contains('-') ? std::format("{:<{}}", text, placeholder.width)
                                                   : std::format("{:>{}}", text, placeholder.width);
    }

    const Translation& translation_;
    const std::span<const Id> arguments_;
    const icu::Locale& locale_;
    std::string output_;
    std::size_t expansionCount_ = 0;
};

} // namespace

std::string formatTranslation(const Translation& translation, std::span<const Id> arguments,
                              const icu::Locale& locale) {
    return TranslationFormatter(translation, arguments, locale).format();
}

} // namespace carob::detail
