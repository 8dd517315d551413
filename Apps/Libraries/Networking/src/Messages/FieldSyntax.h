#pragma once

#include <carob/Networking/HTTPHeaders.h>

#include <cstdint>

namespace carob::detail {

bool isSameFieldName(std::string_view first, std::string_view second) noexcept;

/// Whether `text` is a token of RFC 9110, as a method and a field name must be.
bool isHTTPToken(std::string_view text) noexcept;

std::string_view trimFieldValue(std::string_view text) noexcept;

/// Returns nothing unless all of `text` is a decimal number that fits.
std::optional<std::uint64_t> parseFieldNumber(std::string_view text) noexcept;

/// Errors: invalidArgument, naming `subject` but not the text, if `text` has a control character other than
/// a tab.
void rejectControlCharacters(std::string_view text, std::string_view subject);

/// Errors: invalidArgument for a name that is not a token, or a control character in a value.
void validateHeaders(const HTTPHeaders& headers);

/// Whether the body that `headers` describe is compressed.
bool hasContentEncoding(const HTTPHeaders& headers);

} // namespace carob::detail
