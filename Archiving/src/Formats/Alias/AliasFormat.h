#pragma once

#include "Formats/Translation/TranslationWriter.h"

namespace carob::detail {

/// An alias record has no signature, so this checks its size, version and target kind.
[[nodiscard]] bool hasAliasHeader(std::string_view file) noexcept;

/// Translates the alias record `file` to a dictionary. Errors: syntax, limitExceeded, with a byte offset.
[[nodiscard]] Data translateAlias(std::string_view file, const TranslationLimits& limits);

} // namespace carob::detail
