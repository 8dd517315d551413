#pragma once

/// \file
/// The text of XML dates, reals and data.

#include <optional>
#include <string>
#include <string_view>

namespace carob::detail {

/// The start of the processing instruction that follows an XML date with its exact value.
inline constexpr char exactDateInstruction[] = "<?carob-seconds ";

/// Returns seconds since 2001. As in Apple's reader, a field that is too large carries into the next.
[[nodiscard]] std::optional<double> parseXMLDate(std::string_view text) noexcept;

/// Formats seconds since 2001 without the fraction, and returns a view into `buffer`.
/// Errors: unsupported beyond about 95 million years.
[[nodiscard]] std::string_view formatXMLDate(double seconds, std::string& buffer);

/// The number of bytes that formatXMLReal() may write.
inline constexpr std::size_t xmlRealBufferSize = 48;

/// Writes the finite `value` as Apple's writer does, which is as `%.17g`, and returns the end of the text.
char* formatXMLReal(char* cursor, double value) noexcept;

struct XMLDataErrors {
    /// The first non-ASCII byte, at which decoding stopped, or otherwise the first character that was
    /// skipped.
    const char* invalidCharacter = nullptr;
    bool lacksPadding = false; ///< A group of two or three digits was decoded without its padding.
    bool isTruncated = false;  ///< A group has only one digit, which cannot be decoded.
};

/// Decodes the base64 `text` and appends it to `bytes`. As in Apple's reader, ASCII characters outside the
/// alphabet are skipped, and more digits may follow padding.
[[nodiscard]] XMLDataErrors parseXMLData(std::string_view text, std::string& bytes);

} // namespace carob::detail
