#include "XMLScalars.h"

#include "Streaming/TextScanner.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Foundation/detail/Base64.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <format>

namespace carob::detail {

namespace {

constexpr auto xmlBase64Digits = [] {
    std::array<bool, 256> digits{};
    for (unsigned c = 0; c < 0x80; ++c)
        digits[c] = isASCIIAlphanumeric(static_cast<char>(c)) || c == '/' || c == '+';
    return digits;
}();

/// About 95 million years. Up to this magnitude, a double represents every whole second.
constexpr double maxXMLDateSeconds = 3e15;

constexpr int realDigitCount = 17;

/// Returns `magnitude` times 10 to the power `scale`, rounded exactly, with ties to even. `magnitude` is
/// normal, `scale` is from 0 to 21, and the result is from 2^53 to 2^63.
std::uint64_t scaleAndRound(double magnitude, int scale) noexcept {
    static constexpr auto powersOfFive = [] {
        std::array<std::uint64_t, 22> powers{1};
        for (std::size_t i = 1; i < powers.size(); ++i)
            powers[i] = 5 * powers[i - 1];
        return powers;
    }();
    constexpr std::uint64_t hiddenBit = std::uint64_t{1} << 52U;
    const auto bits = std::bit_cast<std::uint64_t>(magnitude);
    const __uint128_t product =
        __uint128_t{bits % hiddenBit + hiddenBit} * powersOfFive[static_cast<std::size_t>(scale)];
    const int shift = 1075 - static_cast<int>(bits >> 52U) - scale;
    if (shift <= 0)
        return static_cast<std::uint64_t>(product) << -shift;
    const __uint128_t isOdd = product >> shift & 1U;
    return static_cast<std::uint64_t>((product + (__uint128_t{1} << (shift - 1)) - 1 + isOdd) >> shift);
}

} // namespace

char* formatXMLReal(char* cursor, double value) noexcept {
    const double magnitude = std::abs(value);
    // In this range the notation is fixed, and 128 bits give exact digits far sooner than std::to_chars does.
    if (!(magnitude >= 1e-3 && magnitude < 1e16))
        return std::to_chars(cursor, cursor + xmlRealBufferSize, value, std::chars_format::general,
                             realDigitCount)
            .ptr;
    // The factor is log10(2), so this decimal exponent is exact or too small by 1.
    int exponent = (static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52U) - 1023) * 1233 >> 12;
    std::uint64_t significand = scaleAndRound(magnitude, realDigitCount - 1 - exponent);
    if (significand >= 100'000'000'000'000'000)
        significand = scaleAndRound(magnitude, realDigitCount - 1 - ++exponent);

    // Four zeros precede the digits, and the copies of a fixed size below read past them.
    std::array<char, 40> buffer{'0', '0', '0', '0'};
    char* const digits = buffer.data() + 4;
    std::to_chars(digits, digits + realDigitCount, significand);
    const char* fraction = digits + exponent + 1;
    const char* end = digits + realDigitCount;
    while (end != fraction && end[-1] == '0')
        --end;
    *cursor = '-';
    cursor += value < 0 ? 1 : 0;
    std::memcpy(cursor, exponent < 0 ? buffer.data() : digits, 16);
    cursor += std::max(exponent, 0) + 1;
    if (end == fraction)
        return cursor;
    *cursor = '.';
    std::memcpy(cursor + 1, fraction, 20);
    return cursor + 1 + (end - fraction);
}

std::optional<double> parseXMLDate(std::string_view text) noexcept {
    constexpr std::string_view pattern = "-00-00T00:00:00Z";
    const bool isNegative = text.starts_with('-');
    text.remove_prefix(isNegative ? 1 : 0);
    if (text.size() <= pattern.size())
        return {};
    const std::string_view tail = text.substr(text.size() - pattern.size());
    std::uint32_t digits = 0;
    const auto [stop, status] = std::from_chars(text.data(), tail.data(), digits);
    const auto matches = [](char expected, char c) {
        return expected == '0' ? isASCIIDigit(c) : c == expected;
    };
    if (status != std::errc() || stop != tail.data() ||
        !std::equal(pattern.begin(), pattern.end(), tail.begin(), matches))
        return {};
    const auto parseField = [&](std::size_t n) {
        return (tail[3 * n + 1] - '0') * 10 + (tail[3 * n + 2] - '0');
    };

    // The calendar repeats every 400 years, and std::chrono::year has a small range.
    using namespace std::chrono;
    const std::int64_t fullYear = isNegative ? -std::int64_t{digits} : std::int64_t{digits};
    const sys_days start = (year(static_cast<int>(fullYear % 400)) / January + months(parseField(0) - 1)) / 1;
    const std::int64_t day = start.time_since_epoch().count() + fullYear / 400 * 146'097 + parseField(1) - 1;
    const auto result = static_cast<double>(((day * 24 + parseField(2)) * 60 + parseField(3)) * 60 +
                                            parseField(4) - Date::referenceEpoch);
    return std::abs(result) <= maxXMLDateSeconds ? std::optional(result) : std::nullopt;
}

std::string_view formatXMLDate(double seconds, std::string& buffer) {
    if (!(std::abs(seconds) <= maxXMLDateSeconds))
        throw Error(
            ErrorCode::unsupported,
            std::format(
                "an XML property list cannot hold a date this far from 2001: {} seconds, expected at most {}",
                seconds, maxXMLDateSeconds));
    buffer.clear();
    appendISO8601(buffer, {static_cast<std::int64_t>(std::floor(seconds)) + Date::referenceEpoch, 0});
    return std::string_view(buffer).substr(buffer.starts_with('+') ? 1 : 0);
}

XMLDataErrors parseXMLData(std::string_view text, std::string& bytes) {
    XMLDataErrors errors;
    std::array<char, 4> group{}; // Digits that other characters interrupt or follow.
    std::size_t groupSize = 0;
    std::size_t padding = 0;
    char* out = nullptr;
    const auto flushGroup = [&] {
        errors.isTruncated |= groupSize == 1;
        errors.lacksPadding |= groupSize > 1 && groupSize + padding < 4;
        if (groupSize > 1) {
            std::fill(group.begin() + static_cast<std::ptrdiff_t>(groupSize), group.end(), 'A');
            decodeBase64Groups(out, {group.data(), group.size()});
            out += groupSize - 1;
        }
        groupSize = padding = 0;
    };
    const auto decodeText = [&] {
        for (const char *cursor = text.data(), *end = cursor + text.size(); cursor != end; ++cursor) {
            if (!xmlBase64Digits[static_cast<unsigned char>(*cursor)]) {
                if ((*cursor & 0x80) != 0) {
                    errors = {cursor};
                    return;
                }
                if (*cursor == '=')
                    ++padding;
                else if (!isWhiteSpace(*cursor) && !errors.invalidCharacter)
                    errors.invalidCharacter = cursor;
                continue;
            }
            if (padding != 0 || groupSize == group.size())
                flushGroup();
            if (const std::size_t groupCount = groupSize == 0 ? decodeBase64Groups(out, {cursor, end}) : 0) {
                out += 3 * groupCount;
                cursor += 4 * groupCount - 1;
            } else {
                group[groupSize++] = *cursor;
            }
        }
        flushGroup();
    };
    const std::size_t initialSize = bytes.size();
    bytes.resize_and_overwrite(initialSize + text.size() / 4 * 3 + 6, [&](char* start, std::size_t) {
        out = start + initialSize;
        decodeText();
        return static_cast<std::size_t>(out - start);
    });
    return errors;
}

} // namespace carob::detail
