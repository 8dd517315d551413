#pragma once

#include <carob/Archiving/PropertyList.h>

#include <optional>
#include <string_view>

namespace carob::detail {

/// Returns a description such as "a zip archive" if `file` has the signature of an unsupported format.
[[nodiscard]] std::optional<std::string_view> detectForeignFormat(std::string_view file) noexcept;

/// Returns the encoding in the XML declaration of `file`, or an empty string.
[[nodiscard]] std::string_view findDeclaredEncoding(std::string_view file) noexcept;

/// Returns `xml`, `json` or `openStep`, judging by the first tokens. Text that is valid as both JSON and
/// OpenStep is JSON.
[[nodiscard]] PropertyListFormat detectTextFormat(std::string_view text);

} // namespace carob::detail
