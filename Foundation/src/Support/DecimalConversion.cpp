#include "DecimalConversion.h"

#include <carob/Foundation/detail/ASCII.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <format>

namespace carob::detail {
namespace {

/// Returns the digits of a decimal text's mantissa, without leading and trailing zeros.
std::string getSignificantDigits(std::string_view text) {
    std::string digits;
    for (const char c : text.substr(0, text.find('e')))
        if (isASCIIDigit(c) && (c != '0' || !digits.empty()))
            digits += c;
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits;
}

template <class T> std::optional<Number> parseLosslessly(const std::string& text) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    if constexpr (std::is_floating_point_v<T>) {
        const std::string digits = getSignificantDigits(text);
        if (digits != getSignificantDigits(Number(value).description()) &&
            digits != getSignificantDigits(std::format("{:.100e}", value)))
            return std::nullopt;
    }
    return value;
}

} // namespace

int compareNumberToDecimal(const Number& number, const Decimal& decimal) {
    const auto toSign = [](auto order) { return order < 0 ? -1 : order > 0 ? 1 : 0; };
    if (!number.isFloatingPoint())
        return toSign(Decimal(number) <=> decimal);

    // Rounding is monotonic, so unequal doubles decide the order. This also covers the values that no Decimal
    // can hold.
    const double real = number.doubleValue();
    const int order = toSign(number <=> Number(decimal.doubleValue()));
    if (order != 0 || std::isnan(real))
        return order;
    if (real == std::trunc(real) && real >= -0x1p63 && real < 0x1p64)
        return toSign((real < 0 ? Decimal(static_cast<std::int64_t>(real))
                                : Decimal(static_cast<std::uint64_t>(real))) <=> decimal);
    return toSign(Decimal(Number(real)) <=> decimal);
}

std::optional<Number> convertToNumber(const Decimal& decimal) {
    // Most integers have a mantissa of under 48 bits and a small exponent, and need no text.
    if (const Decimal::Parts parts = decimal.parts(); !parts.isNaN && parts.exponent >= 0 &&
                                                      parts.exponent <= 4 &&
                                                      std::bit_cast<__uint128_t>(parts.mantissa) >> 48U == 0)
        return decimal.integerValue();
    const std::string text = decimal.description();
    return parseLosslessly<std::int64_t>(text)
        .or_else([&] { return parseLosslessly<std::uint64_t>(text); })
        .or_else([&] { return parseLosslessly<double>(text); });
}

bool storeDecimal(const Decimal& decimal, const Type& type, void* value) {
    const std::optional<Number> number = type.kind != TypeKind::floatingPoint ? convertToNumber(decimal)
                                         : type.size == sizeof(float)
                                             ? parseLosslessly<float>(decimal.description())
                                             : parseLosslessly<double>(decimal.description());
    return number && storeScalar(number->scalar(), type, value);
}

} // namespace carob::detail
