#include "NumberText.h"

#include "TextScanner.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Foundation/detail/DecimalLiteral.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace carob::detail {

bool isJSONNumber(std::string_view text) noexcept {
    std::size_t offset = 0;
    const auto consume = [&](char byte) {
        const bool isFound = offset < text.size() && text[offset] == byte;
        offset += isFound ? 1 : 0;
        return isFound;
    };
    const auto consumeDigits = [&] {
        const std::size_t count = getDigitsAt(text, offset).size();
        offset += count;
        return count != 0;
    };
    consume('-');
    if ((!consume('0') && !consumeDigits()) || (consume('.') && !consumeDigits()))
        return false;
    if (consume('e') || consume('E')) {
        if (!consume('+'))
            consume('-');
        if (!consumeDigits())
            return false;
    }
    return offset == text.size();
}

template <class Real> Real parseNearest(std::string_view text) {
    if (Real value = 0; std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc())
        return value;
    // std::from_chars does not distinguish overflow from underflow.
    const DecimalLiteral number = DecimalLiteral::parse(text).value();
    if constexpr (std::is_same_v<Real, float>)
        return number.toFloat();
    else
        return number.toDouble();
}

template float parseNearest(std::string_view);
template double parseNearest(std::string_view);

bool isShortestTextOf(std::string_view text, double value) {
    std::array<char, 32> buffer{};
    const std::string_view shortest(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
    // Fixed notation prints every digit of a large integer, and not the fewest that identify it.
    if (shortest == text && std::abs(value) < 0x1p53)
        return true;
    return std::isfinite(value) && DecimalLiteral::fromReal(value) == DecimalLiteral::parse(text);
}

bool preservesDigits(std::string_view text, double value) {
    if (isShortestTextOf(text, value))
        return true;
    const DecimalLiteral number = DecimalLiteral::parse(text).value();
    std::array<char, 128> buffer{};
    const int precision = static_cast<int>(std::clamp<std::size_t>(number.digits.size(), 1, 100)) - 1;
    const char* end =
        std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific, precision).ptr;
    return DecimalLiteral::parse({buffer.data(), end}) == number;
}

bool needsNumberLiteralSlowPath(std::string_view text, double nearest, bool isExact) {
    if (isIntegerText(text))
        return isExact || !preservesDigits(text, nearest);
    if (isExact)
        return !isShortestTextOf(text, nearest);
    if (std::isinf(nearest))
        throw Error(ErrorCode::syntax, "the number " + quoteExcerpt(text) + " is too large for a double");
    return false;
}

} // namespace carob::detail
