#pragma once

#include "Formats/Translation/TranslationWriter.h"

namespace carob::detail {

[[nodiscard]] bool hasNIBArchiveHeader(std::string_view file) noexcept;

/// Translates the NIBArchive `file` to a keyed archive whose root is its first object.
/// Errors: syntax, limitExceeded, with a byte offset.
[[nodiscard]] Data translateNIBArchive(std::string_view file, const TranslationLimits& limits);

} // namespace carob::detail
