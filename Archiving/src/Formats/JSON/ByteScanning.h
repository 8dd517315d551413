#pragma once

/// \file
/// Finds special bytes in a JSON string, eight bytes at a time. Each result has the high bit set in the first
/// matching byte, and in no earlier byte.

#include <cstdint>
#include <string_view>

namespace carob::detail {

inline constexpr std::string_view jsonWhitespace = " \t\r\n";

constexpr bool isJSONWhitespace(char byte) noexcept {
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

inline constexpr std::uint64_t lowBitOfEachByte = 0x0101'0101'0101'0101;
inline constexpr std::uint64_t highBitOfEachByte = lowBitOfEachByte * 0x80;

constexpr std::uint64_t findBytesBelow(std::uint64_t word, unsigned char bound) noexcept {
    return (word - lowBitOfEachByte * bound) & ~word & highBitOfEachByte;
}

constexpr std::uint64_t findQuotesAndBackslashes(std::uint64_t word) noexcept {
    return findBytesBelow(word ^ (lowBitOfEachByte * '"'), 1) |
           findBytesBelow(word ^ (lowBitOfEachByte * '\\'), 1);
}

constexpr std::uint64_t findBytesToEscape(std::uint64_t word) noexcept {
    return findQuotesAndBackslashes(word) | findBytesBelow(word, 0x20);
}

/// Finds the bytes that must be escaped or validated as UTF-8.
constexpr std::uint64_t findSlowPathBytes(std::uint64_t word) noexcept {
    return findBytesToEscape(word) | (word & highBitOfEachByte);
}

} // namespace carob::detail
