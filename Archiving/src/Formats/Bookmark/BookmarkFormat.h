#pragma once

#include "Formats/Translation/TranslationWriter.h"

namespace carob::detail {

[[nodiscard]] bool hasBookmarkHeader(std::string_view file) noexcept;

/// Translates bookmark data or a Finder alias file to a dictionary.
/// Errors: syntax, limitExceeded, with a byte offset.
[[nodiscard]] Data translateBookmark(std::string_view file, const TranslationLimits& limits);

} // namespace carob::detail
