#pragma once

/// \file
/// ASCII character classes, case conversion and hexadecimal digits. Unlike `<cctype>`, these functions ignore
/// the process's locale and accept any `char`.

#include <cstddef>
#include <string_view>

namespace carob::detail {

constexpr bool isASCIIDigit(char c) noexcept {
    return c >= '0' && c <= '9';
}
constexpr bool isASCIIUpper(char c) noexcept {
    return c >= 'A' && c <= 'Z';
}
constexpr bool isASCIILower(char c) noexcept {
    return c >= 'a' && c <= 'z';
}
constexpr bool isASCIILetter(char c) noexcept {
    return isASCIILower(static_cast<char>(c | 0x20));
}
constexpr bool isASCIIAlphanumeric(char c) noexcept {
    return isASCIILetter(c) || isASCIIDigit(c);
}

/// Whether `c` is a space, tab, line feed, vertical tab, form feed or carriage return.
constexpr bool isASCIISpace(char c) noexcept {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/// Converts an ASCII letter to lower case. Returns any other byte unchanged.
constexpr char toLowerASCII(char c) noexcept {
    return isASCIIUpper(c) ? static_cast<char>(c + ('a' - 'A')) : c;
}

/// Converts an ASCII letter to upper case. Returns any other byte unchanged.
constexpr char toUpperASCII(char c) noexcept {
    return isASCIILower(c) ? static_cast<char>(c - ('a' - 'A')) : c;
}

/// Returns the run of decimal digits that starts at `offset`, which is at most `text.size()`.
constexpr std::string_view getDigitsAt(std::string_view text, std::size_t offset) noexcept {
    std::size_t end = offset;
    while (end < text.size() && isASCIIDigit(text[end]))
        ++end;
    return text.substr(offset, end - offset);
}

/// Returns the value of a hexadecimal digit in either case, or -1 for any other byte.
constexpr int parseHexDigit(char digit) noexcept {
    if (isASCIIDigit(digit))
        return digit - '0';
    if (digit >= 'a' && digit <= 'f')
        return digit - 'a' + 10;
    return digit >= 'A' && digit <= 'F' ? digit - 'A' + 10 : -1;
}

/// Returns the lower-case hexadecimal digit for the low four bits of `value`.
constexpr char toLowerHexDigit(unsigned value) noexcept {
    return "0123456789abcdef"[value & 0xFU];
}

/// Returns the upper-case hexadecimal digit for the low four bits of `value`.
constexpr char toUpperHexDigit(unsigned value) noexcept {
    return "0123456789ABCDEF"[value & 0xFU];
}

} // namespace carob::detail
