#include <carob/Foundation/detail/DecimalLiteral.h>

#include "Mantissa.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>

namespace carob::detail {

namespace {

std::expected<DecimalLiteral, std::size_t> parseDecimalText(std::string_view text, bool isLenient) {
    std::size_t offset = 0;
    const auto consume = [&](char byte) {
        const bool isFound = offset < text.size() && text[offset] == byte;
        offset += isFound ? 1 : 0;
        return isFound;
    };
    const auto consumeDigits = [&] {
        const std::string_view digits = getDigitsAt(text, offset);
        offset += digits.size();
        return digits;
    };

    DecimalLiteral number;
    const auto appendDigits = [&](std::string_view digits) {
        constexpr std::size_t maxLoopSize = 4; // A few bytes are copied faster without a call.
        if (digits.size() > maxLoopSize)
            number.digits += digits;
        else
            for (const char digit : digits)
                number.digits.push_back(digit);
    };
    number.isNegative = !(isLenient && consume('+')) && consume('-');
    appendDigits(consumeDigits());
    if (consume('.')) {
        const std::string_view fraction = consumeDigits();
        if (!isLenient && (number.digits.empty() || fraction.empty()))
            return std::unexpected(offset);
        appendDigits(fraction);
        number.exponent = -std::ssize(fraction);
    }
    if (number.digits.empty())
        return std::unexpected(offset);
    if (consume('e') || consume('E')) {
        const bool isNegativePower = !consume('+') && consume('-');
        const std::string_view digits = consumeDigits();
        if (digits.empty())
            return std::unexpected(offset);
        std::int32_t power = INT32_MAX; // std::from_chars leaves it unchanged on overflow.
        std::from_chars(digits.data(), digits.data() + digits.size(), power);
        number.exponent += isNegativePower ? -power : power;
    }
    if (offset != text.size())
        return std::unexpected(offset);
    number.normalize();
    return number;
}

template <class Real> std::optional<DecimalLiteral> parseShortestText(Real real) {
    char text[32];
    return DecimalLiteral::parse(
        {text, std::to_chars(text, std::end(text), real, std::chars_format::scientific).ptr});
}

template <class Real> Real convertToNearestReal(const DecimalLiteral& number) {
    const std::string text =
        (number.digits.empty() ? "0" : number.digits) + 'e' + std::to_string(number.exponent);
    // std::from_chars leaves this value unchanged if the number is out of range.
    Real real = std::ssize(number.digits) + number.exponent > 0 ? std::numeric_limits<Real>::infinity() : 0;
    std::from_chars(text.data(), text.data() + text.size(), real);
    return number.isNegative ? -real : real;
}

/// Adds `amount`, which is at least -10, to the digit at `index`, and propagates the carry or borrow.
void addAtDigit(std::string& digits, std::size_t index, int amount) {
    for (; amount != 0; --index) {
        CAROB_ASSERT(index < digits.size());
        const int sum = digits[index] - '0' + amount;
        digits[index] = static_cast<char>('0' + (sum + 10) % 10);
        amount = sum < 0 ? -1 : sum / 10;
    }
}

/// Multiplies non-negative values. Returns false if the product is so large that adding two could overflow.
bool multiplyWithHeadroom(__int128_t& value, __int128_t factor) noexcept {
    __uint128_t product = 0;
    if (__builtin_mul_overflow(static_cast<__uint128_t>(value), static_cast<__uint128_t>(factor), &product) ||
        product >> 125U != 0)
        return false;
    value = static_cast<__int128_t>(product);
    return true;
}

/// Returns the digits of `number` × 10^`power`, or nothing if that has more than 36 digits.
std::optional<__int128_t> toBoundedMantissa(const DecimalLiteral& number, std::int64_t power = 0) noexcept {
    constexpr std::int64_t maxDigitCount = 36;
    return std::ssize(number.digits) + power > maxDigitCount
               ? std::nullopt
               : std::optional<__int128_t>(number.toMantissa(power));
}

} // namespace

std::optional<DecimalLiteral> DecimalLiteral::parse(std::string_view text) {
    auto number = parseDecimalText(text, false);
    return number ? std::optional(*std::move(number)) : std::nullopt;
}

std::expected<DecimalLiteral, std::size_t> DecimalLiteral::parseLenient(std::string_view text) {
    return parseDecimalText(text, true);
}

DecimalLiteral DecimalLiteral::fromMantissa(__uint128_t mantissa, std::int64_t exponent, bool isNegative) {
    char digits[40];
    char* first = std::end(digits);
    for (; mantissa > UINT64_MAX; mantissa /= 10)
        *--first = static_cast<char>('0' + mantissa % 10);
    for (auto remaining = static_cast<std::uint64_t>(mantissa); remaining != 0; remaining /= 10)
        *--first = static_cast<char>('0' + remaining % 10);
    DecimalLiteral number{isNegative, {first, std::end(digits)}, exponent};
    number.normalize();
    return number;
}

DecimalLiteral DecimalLiteral::fromInteger(__int128_t value, std::int64_t exponent) {
    return fromMantissa(static_cast<__uint128_t>(value < 0 ? -value : value), exponent, value < 0);
}

std::optional<DecimalLiteral> DecimalLiteral::fromReal(double real) {
    return parseShortestText(real);
}

std::optional<DecimalLiteral> DecimalLiteral::fromReal(float real) {
    return parseShortestText(real);
}

void DecimalLiteral::normalize() {
    const std::size_t last = digits.find_last_not_of('0');
    if (last == std::string::npos) {
        *this = {};
        return;
    }
    exponent += static_cast<std::int64_t>(digits.size() - last - 1);
    if (digits.back() == '0')
        digits.erase(last + 1);
    if (digits.front() == '0')
        digits.erase(0, digits.find_first_not_of('0'));
}

std::optional<__uint128_t> DecimalLiteral::toMantissa(std::int64_t power) const noexcept {
    CAROB_ASSERT(power >= 0);
    constexpr std::size_t maxWordDigitCount = 19;
    std::uint64_t leadingValue = 0;
    std::size_t index = 0;
    for (; index < std::min(digits.size(), maxWordDigitCount); ++index)
        leadingValue = leadingValue * 10 + static_cast<unsigned>(digits[index] - '0');
    Mantissa value = leadingValue;
    for (; index < digits.size(); ++index)
        if (!scaleMantissa(value, 1) ||
            __builtin_add_overflow(value, static_cast<unsigned>(digits[index] - '0'), &value))
            return std::nullopt;
    if (!scaleMantissa(value, static_cast<int>(std::min<std::int64_t>(power, mantissaDigitCount))))
        return std::nullopt;
    return value;
}

double DecimalLiteral::toDouble() const {
    return convertToNearestReal<double>(*this);
}

float DecimalLiteral::toFloat() const {
    return convertToNearestReal<float>(*this);
}

std::string DecimalLiteral::formatFixed() const {
    std::string text = digits.empty() ? "0" : digits;
    const auto shift = static_cast<std::size_t>(std::abs(exponent));
    if (exponent >= 0) {
        text.append(shift, '0');
    } else {
        text.insert(0, shift >= text.size() ? shift + 1 - text.size() : 0, '0');
        text.insert(text.size() - shift, ".");
    }
    return isNegative ? '-' + text : text;
}

DecimalLiteral DecimalLiteral::add(const DecimalLiteral& other) const {
    if (digits.empty() || other.digits.empty())
        return digits.empty() ? other : *this;
    const std::int64_t minExponent = std::min(exponent, other.exponent);
    std::string larger = digits + std::string(static_cast<std::size_t>(exponent - minExponent), '0');
    std::string smaller =
        other.digits + std::string(static_cast<std::size_t>(other.exponent - minExponent), '0');
    const bool isOtherLarger =
        larger.size() != smaller.size() ? larger.size() < smaller.size() : larger < smaller;
    if (isOtherLarger)
        larger.swap(smaller);
    DecimalLiteral sum{isOtherLarger ? other.isNegative : isNegative, '0' + larger, minExponent};
    const int sign = isNegative == other.isNegative ? 1 : -1;
    for (std::size_t i = 0; i < smaller.size(); ++i)
        addAtDigit(sum.digits, sum.digits.size() - smaller.size() + i, sign * (smaller[i] - '0'));
    sum.normalize();
    return sum;
}

DecimalLiteral DecimalLiteral::multiply(const DecimalLiteral& other) const {
    DecimalLiteral product{isNegative != other.isNegative,
                           std::string(digits.size() + other.digits.size(), '0'), exponent + other.exponent};
    for (std::size_t i = 0; i < digits.size(); ++i)
        for (std::size_t j = 0; j < other.digits.size(); ++j)
            addAtDigit(product.digits, i + j + 1, (digits[i] - '0') * (other.digits[j] - '0'));
    product.normalize();
    return product;
}

DecimalLiteral DecimalLiteral::multiplyByPowerOfTen(std::int64_t power) && {
    exponent += digits.empty() ? 0 : power;
    return std::move(*this);
}

DecimalLiteral DecimalLiteral::roundToPower(std::int64_t power, Rounding rounding) const {
    CAROB_ASSERT(!digits.ends_with('0'));
    if (power <= exponent || digits.empty())
        return *this;
    const auto droppedCount = static_cast<std::size_t>(std::min(power - exponent, std::ssize(digits) + 1));
    DecimalLiteral result{isNegative, "00" + digits, power};
    const std::size_t retainedCount = result.digits.size() - droppedCount;
    const int orderToHalf = result.digits.compare(retainedCount, droppedCount, "5");
    result.digits.resize(retainedCount);
    const bool isAwayFromZero =
        roundsAwayFromZero(rounding, orderToHalf <=> 0, (result.digits.back() - '0') % 2 == 1, isNegative);
    addAtDigit(result.digits, retainedCount - 1, isAwayFromZero ? 1 : 0);
    result.normalize();
    return result;
}

std::optional<__int128_t> DecimalLiteral::scaleToInteger(__int128_t numerator, __int128_t denominator) const {
    auto value = toBoundedMantissa(*this, std::max<std::int64_t>(exponent, 0));
    if (!value)
        return std::nullopt;
    for (std::int64_t power = exponent; power < 0; ++power) {
        if (numerator % 10 == 0)
            numerator /= 10;
        else if (!multiplyWithHeadroom(denominator, 10))
            return std::nullopt;
    }
    if (!multiplyWithHeadroom(*value, numerator) || *value % denominator != 0)
        return std::nullopt;
    return (isNegative ? -*value : *value) / denominator;
}

std::optional<DecimalLiteral> DecimalLiteral::multiplyByRatio(std::int64_t numerator,
                                                              std::int64_t denominator) const {
    CAROB_ASSERT(numerator > 0 && denominator > 0);
    std::int64_t power = exponent;
    for (; numerator % 10 == 0; numerator /= 10)
        ++power;
    for (; denominator % 10 == 0; denominator /= 10)
        --power;
    auto value = toBoundedMantissa(*this);
    for (__int128_t factor = numerator; value && multiplyWithHeadroom(*value, factor); factor = 10, --power)
        if (*value % denominator == 0)
            return fromInteger((isNegative ? -*value : *value) / denominator, power);
    return std::nullopt;
}

std::optional<DecimalLiteral> DecimalLiteral::addInteger(std::int64_t addend) const {
    const std::int64_t scale = std::max<std::int64_t>(-exponent, 0);
    const auto value = toBoundedMantissa(*this, exponent + scale);
    auto scaledAddend = toBoundedMantissa({.digits = "1"}, scale);
    if (!value || !scaledAddend || !multiplyWithHeadroom(*scaledAddend, std::abs(addend)))
        return std::nullopt;
    return fromInteger((isNegative ? -*value : *value) + (addend < 0 ? -*scaledAddend : *scaledAddend),
                       -scale);
}

} // namespace carob::detail
