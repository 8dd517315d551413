#pragma once

#include "Formats/Translation/TranslationWriter.h"

namespace carob::detail {

[[nodiscard]] bool hasTypedstreamHeader(std::string_view file) noexcept;

/// Translates the typedstream `file` to a keyed archive. Errors: syntax, limitExceeded, with a byte offset.
[[nodiscard]] Data translateTypedstream(std::string_view file, const TranslationLimits& limits);

} // namespace carob::detail
