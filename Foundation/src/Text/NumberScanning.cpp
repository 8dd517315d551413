#include "NumberScanning.h"

#include "CharacterSpans.h"

#include <carob/Foundation/detail/ASCII.h>

#include <unicode/uchar.h>

#include <charconv>
#include <cmath>

namespace carob {
namespace detail {
namespace {

[[gnu::noinline]] int getNonASCIIDigitValue(std::string_view text) noexcept {
    std::size_t offset = 0;
    return u_charDigitValue(static_cast<UChar32>(nextCodePoint(text, offset)));
}

/// Removes one decimal digit and returns its value. Returns -1 if `text` does not start with one.
inline int consumeDigit(std::string_view& text) noexcept {
    if (text.empty())
        return -1;
    const std::size_t size = sequenceSize(text[0]);
    const int value = size != 1 ? getNonASCIIDigitValue(text) : isASCIIDigit(text[0]) ? text[0] - '0' : -1;
    if (value >= 0)
        text.remove_prefix(size);
    return value;
}

/// Removes the leading digits and returns their value, which saturates at the maximum.
std::uint64_t consumeMagnitude(std::string_view& text) noexcept {
    std::uint64_t magnitude = 0;
    for (int digit = consumeDigit(text); digit >= 0; digit = consumeDigit(text))
        if (magnitude < UINT64_MAX / 10) [[likely]]
            magnitude = magnitude * 10 + static_cast<unsigned>(digit);
        else if (magnitude > UINT64_MAX / 10 || __builtin_add_overflow(magnitude * 10, digit, &magnitude))
            magnitude = UINT64_MAX;
    return magnitude;
}

/// Moves leading digits from `text` to `digits`, as ASCII, and returns their count.
std::int64_t appendDigits(std::string& digits, std::string_view& text) {
    std::int64_t count = 0;
    for (int digit = consumeDigit(text); digit >= 0; digit = consumeDigit(text), ++count)
        digits += static_cast<char>('0' + digit);
    return count;
}

std::string_view skipLeadingSpace(std::string_view text) noexcept {
    if (text.empty() || (text[0] > ' ' && sequenceSize(text[0]) == 1))
        return text;
    return text.substr(measurePrefix(text, CharacterSet::whitespacesAndNewlines(), Membership::members));
}

ScannedInteger parseLeadingInteger(std::string_view text) {
    text = skipLeadingSpace(text);
    const bool isNegative = consumeSign(text);
    text = skipLeadingSpace(text);
    return {consumeMagnitude(text), isNegative};
}

[[gnu::noinline]] bool consumeDoubleSlowPath(std::string_view& text, std::string_view separator,
                                             double& value) {
    const double sign = text.starts_with('-') ? -1 : 1; // A DecimalLiteral has no -0.
    const std::optional<DecimalLiteral> literal = consumeDecimalLiteral(text, separator);
    if (literal)
        value = std::copysign(literal->toDouble(), sign);
    return literal.has_value();
}

} // namespace

bool consumeSign(std::string_view& text) noexcept {
    const bool isNegative = text.starts_with('-');
    if (isNegative || text.starts_with('+'))
        text.remove_prefix(1);
    return isNegative;
}

bool consumeInteger(std::string_view& text, const CharacterSet& skipped, ScannedInteger& integer) {
    integer.isNegative = consumeSign(text);
    if (!text.empty() && !isASCIIDigit(text[0]))
        text.remove_prefix(measurePrefix(text, skipped, Membership::members));
    const std::size_t oldSize = text.size();
    integer.magnitude = consumeMagnitude(text);
    return text.size() != oldSize;
}

std::optional<DecimalLiteral> consumeDecimalLiteral(std::string_view& text, std::string_view separator) {
    DecimalLiteral literal{consumeSign(text)};
    appendDigits(literal.digits, text);
    if (text.starts_with(separator)) {
        text.remove_prefix(separator.size());
        literal.exponent = -appendDigits(literal.digits, text);
    }
    if (literal.digits.empty())
        return std::nullopt;
    if (text.starts_with('e') || text.starts_with('E')) {
        std::string_view remaining = text.substr(1);
        if (ScannedInteger power; consumeInteger(remaining, {}, power)) {
            literal.exponent += power.clampTo<std::int32_t>();
            text = remaining;
        }
    }
    literal.normalize();
    return literal;
}

bool consumeDouble(std::string_view& text, std::string_view separator, double& value) {
    std::string_view magnitudeText = text;
    const double sign = consumeSign(magnitudeText) ? -1 : 1;
    if (separator == "." && !magnitudeText.empty() && isASCIIDigit(magnitudeText[0])) [[likely]] {
        double magnitude = 0;
        const char* textEnd = magnitudeText.data() + magnitudeText.size();
        const auto [end, error] = std::from_chars(magnitudeText.data(), textEnd, magnitude);
        // The slow path handles overflow, underflow, and a digit of another script that may follow.
        if (error == std::errc() &&
            (end == textEnd || (sequenceSize(*end) == 1 && toLowerASCII(*end) != 'e'))) {
            text = {end, textEnd};
            value = sign * magnitude;
            return true;
        }
    }
    return consumeDoubleSlowPath(text, separator, value);
}

} // namespace detail

int BasicString::intValue() const {
    return detail::parseLeadingInteger(utf8()).clampTo<int>();
}

std::int64_t BasicString::integerValue() const {
    return detail::parseLeadingInteger(utf8()).clampTo<std::int64_t>();
}

double BasicString::doubleValue() const {
    std::string_view text = detail::skipLeadingSpace(utf8());
    double value = 0;
    return detail::consumeDouble(text, ".", value) ? value : 0;
}

bool BasicString::boolValue() const {
    std::string_view text = detail::skipLeadingSpace(utf8());
    detail::consumeSign(text);
    const std::size_t offset = text.find_first_not_of('0');
    return offset != text.npos && std::string_view("YyTt123456789").contains(text[offset]);
}

} // namespace carob
