#include "ScalarScanning.h"

#include "TextScanner.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace carob::detail {

namespace {

/// Removes a leading sign from `text`. Returns whether it was a minus.
bool consumeNumberSign(std::string_view& text) noexcept {
    const bool isNegative = text.starts_with('-');
    if (isNegative || text.starts_with('+'))
        text.remove_prefix(1);
    return isNegative;
}

/// Given a decimal that is outside the range of a double, returns true for overflow and false for underflow.
bool overflowsDouble(std::string_view text) noexcept {
    const std::string_view digits = text.substr(0, text.find_first_of("eE"));
    std::string_view power = text.substr(std::min(digits.size() + 1, text.size()));
    const bool isNegative = consumeNumberSign(power);
    double exponent = 0;
    for (const char digit : power)
        exponent = exponent * 10 + (digit - '0');
    const double leading = static_cast<double>(std::min(digits.find('.'), digits.size())) -
                           static_cast<double>(digits.find_first_not_of("0."));
    return leading + (isNegative ? -exponent : exponent) > 0;
}

} // namespace

std::optional<ScannedInteger> scanInteger(std::string_view text) noexcept {
    ScannedInteger result{0, consumeNumberSign(text)};
    text = trimWhiteSpace(text);
    const bool hexadecimal = text.size() > 1 && text[0] == '0' && (text[1] | 0x20) == 'x';
    const char* end = text.data() + text.size();
    const auto [stop, status] = hexadecimal ? std::from_chars(text.data() + 2, end, result.magnitude, 16)
                                            : std::from_chars(text.data(), end, result.magnitude);
    if (status != std::errc() || stop != end ||
        (result.isNegative && result.magnitude > std::uint64_t{1} << 63))
        return {};
    return result;
}

std::optional<double> scanReal(std::string_view text) noexcept {
    const bool isNegative = consumeNumberSign(text);
    if (text.empty() || text.front() == '-' || text.back() == ')')
        return {};
    double value = 0;
    const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (stop != text.data() + text.size())
        return {};
    if (status == std::errc::result_out_of_range)
        value = overflowsDouble(text) ? std::numeric_limits<double>::infinity() : 0;
    return isNegative && !std::isnan(value) ? -value : value;
}

} // namespace carob::detail
