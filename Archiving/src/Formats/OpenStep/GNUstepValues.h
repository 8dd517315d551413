#pragma once

/// \file
/// GNUstep's typed values in OpenStep text: `<*I2>`, `<*R1.5>`, `<*BY>`, `<*D2001-01-31 23:59:59 +0000>`, and
/// base64 data, `<[AQID]>`.

#include "Streaming/ValueSink.h"

namespace carob::detail {

/// Parses `content`, the text between `<` and `>`, and emits its value to `sink`. Returns false if it is
/// invalid.
[[nodiscard]] bool emitGNUstepValue(std::string_view content, ValueSink& sink);

/// Formats seconds since 2001 as the text after `<*D`.
/// Errors: unsupported for a fraction of a second, or a year outside 0 to 9999.
[[nodiscard]] std::string formatGNUstepDate(double seconds);

} // namespace carob::detail
