#pragma once

/// \file
/// Text as bytes. Carob's text is UTF-8, in which a lone surrogate may stand as the three bytes that UTF-8's
/// pattern gives it (the form known as WTF-8). Only conversion from UTF-16 or UTF-32, and cutting a String
/// inside a pair, make one.

#include <carob/Runtime/Export.h>

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace carob {

/// Converts bytes in any encoding that ICU knows, such as "UTF-16BE", "GB18030" or "macintosh", to UTF-8.
/// "UTF-16" and "UTF-32" follow and drop a byte-order mark. The UTF encodings load no ICU data.
/// Errors: invalidEncoding, with the offset; invalidArgument for an unknown encoding.
CAROB_EXPORT [[nodiscard]] std::string decodeText(std::string_view bytes, std::string_view encoding);

/// Converts UTF-8 `text` to bytes in `encoding`. Errors: unsupported, naming the character that the encoding
/// lacks; invalidArgument.
CAROB_EXPORT [[nodiscard]] std::string encodeText(std::string_view text, std::string_view encoding);

namespace detail {

enum class LoneSurrogates : bool { reject, allow };

/// The offset of the first sequence that is not UTF-8, if any.
CAROB_EXPORT [[nodiscard]] std::optional<std::size_t>
findInvalidUTF8(std::string_view bytes, LoneSurrogates loneSurrogates = LoneSurrogates::reject) noexcept;

/// Errors: invalidEncoding, at `baseOffset` plus the sequence's offset.
CAROB_EXPORT void requireUTF8(std::string_view bytes, std::size_t baseOffset = 0,
                              LoneSurrogates loneSurrogates = LoneSurrogates::reject);

CAROB_EXPORT [[nodiscard]] bool isASCII(std::string_view bytes) noexcept;

// The functions below take text that is already valid.

CAROB_EXPORT [[nodiscard]] std::optional<std::size_t> findLoneSurrogate(std::string_view text) noexcept;
CAROB_EXPORT [[nodiscard]] std::size_t utf16Length(std::string_view text) noexcept;
CAROB_EXPORT [[nodiscard]] std::u16string toUTF16(std::string_view text);
CAROB_EXPORT [[nodiscard]] std::string fromUTF16(std::u16string_view units);

/// Appends the text of UTF-16 bytes, which need no alignment. Errors: invalidEncoding for an odd size.
CAROB_EXPORT void appendFromUTF16(std::string& text, std::string_view bytes, std::endian order);

/// Appends the UTF-16 bytes of the text.
CAROB_EXPORT void appendAsUTF16(std::string& bytes, std::string_view text, std::endian order);

/// Appends a code point up to U+10FFFF. A low surrogate joins a high one that ends the text.
CAROB_EXPORT void appendCodePoint(std::string& text, char32_t codePoint);

/// Appends more text, joining a surrogate pair that spans the boundary.
CAROB_EXPORT void appendText(std::string& text, std::string_view more);

/// Orders by UTF-16 units, as Cocoa's literal comparison does: negative, zero or positive.
CAROB_EXPORT [[nodiscard]] int compareText(std::string_view a, std::string_view b) noexcept;

constexpr bool isHighSurrogate(char32_t unit) noexcept {
    return unit >= 0xD800 && unit < 0xDC00;
}
constexpr bool isLowSurrogate(char32_t unit) noexcept {
    return unit >= 0xDC00 && unit < 0xE000;
}
constexpr char16_t highSurrogateOf(char32_t codePoint) noexcept {
    return static_cast<char16_t>(0xD7C0 + (codePoint >> 10U));
}
constexpr char16_t lowSurrogateOf(char32_t codePoint) noexcept {
    return static_cast<char16_t>(0xDC00 | (codePoint & 0x3FFU));
}
constexpr bool isContinuationByte(char byte) noexcept {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

/// The size of the sequence that starts with this byte.
constexpr std::size_t sequenceSize(char lead) noexcept {
    const auto byte = static_cast<unsigned char>(lead);
    return byte < 0x80 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

/// Reads the code point at `offset`, and moves past it.
constexpr char32_t nextCodePoint(std::string_view text, std::size_t& offset) noexcept {
    const char32_t lead = static_cast<unsigned char>(text[offset++]);
    if (lead < 0x80)
        return lead;
    const auto extended = [&](char32_t bits) -> char32_t {
        return bits << 6U | (static_cast<unsigned char>(text[offset++]) & 0x3FU);
    };
    if (lead < 0xE0)
        return extended(lead & 0x1FU);
    return lead < 0xF0 ? extended(extended(lead & 0x0FU)) : extended(extended(extended(lead & 0x07U)));
}

} // namespace detail
} // namespace carob
