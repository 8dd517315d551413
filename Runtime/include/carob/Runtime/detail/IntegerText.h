#pragma once

/// \file
/// Formatting integers in decimal.

#include <carob/Runtime/Export.h>

#include <array>
#include <cstdint>
#include <cstring>

namespace carob::detail {

/// The capacity that formatInteger() requires. It may overwrite bytes after the text, up to this size.
inline constexpr std::size_t integerTextCapacity = 24;

/// Four bytes for each number below 1000: its three digits, and padding. One more
/// entry lets four bytes be loaded from any digit.
CAROB_EXPORT extern const std::array<char, 4 * 1001> digitGroups;

/// Writes `group`, which is below 1000, as three digits. Overwrites four bytes.
[[gnu::always_inline]] inline char* formatDigitGroup(char* out, std::size_t group) noexcept {
    std::memcpy(out, digitGroups.data() + 4 * group, 4);
    return out + 3;
}

/// Writes `value` / `Divisor`, which is below 1000, without leading zeros. Overwrites four bytes.
template <std::uint32_t Divisor = 1>
[[gnu::always_inline]] inline char* formatLeadingDigitGroup(char* out, std::uint32_t value) noexcept {
    // The sign bits of the differences give the length without a branch, and without waiting for the
    // division.
    const std::size_t zeroCount = ((value - 10 * Divisor) >> 31U) + ((value - 100 * Divisor) >> 31U);
    std::memcpy(out, digitGroups.data() + 4 * std::size_t{value / Divisor} + zeroCount, 4);
    return out + (3 - zeroCount);
}

/// Writes `value`, which is at least 10^9. Returns the end of the text.
CAROB_EXPORT char* formatLargeInteger(char* out, std::uint64_t value) noexcept;

/// Writes `value` to `out`, which has `integerTextCapacity` bytes. Returns the end of the text.
[[gnu::always_inline]] inline char* formatInteger(char* out, std::uint64_t value) noexcept {
    if (value < 1000)
        return formatLeadingDigitGroup(out, static_cast<std::uint32_t>(value));
    if (value >= 1'000'000'000)
        return formatLargeInteger(out, value);
    const auto narrowed = static_cast<std::uint32_t>(value);
    const std::uint32_t thousands = narrowed / 1000;
    if (narrowed < 1'000'000)
        out = formatLeadingDigitGroup<1000>(out, narrowed);
    else
        out = formatDigitGroup(formatLeadingDigitGroup<1'000'000>(out, narrowed),
                               thousands - narrowed / 1'000'000 * 1000);
    return formatDigitGroup(out, narrowed - 1000 * thousands);
}

/// Writes `value` to `out`, which has `integerTextCapacity` bytes. Returns the end of the text.
[[gnu::always_inline]] inline char* formatInteger(char* out, std::int64_t value) noexcept {
    auto magnitude = static_cast<std::uint64_t>(value);
    if (value < 0) [[unlikely]] {
        *out++ = '-';
        magnitude = 0 - magnitude;
    }
    return formatInteger(out, magnitude);
}

} // namespace carob::detail
