#pragma once

/// \file
/// Escaping of untrusted text for a terminal or a log.

#include <carob/Runtime/Export.h>

#include <string>
#include <string_view>

namespace carob::detail {

/// Appends `text` to `escaped`, with escape sequences for control characters, bidirectional overrides and
/// invalid UTF-8. If `isQuoted` is true, quotation marks and backslashes are escaped too.
CAROB_EXPORT void appendTerminalEscaped(std::string& escaped, std::string_view text, bool isQuoted = false);

} // namespace carob::detail
