#pragma once

/// \file
/// The inner loop of the base64 decoders, which differ in how they treat padding and other characters.

#include <carob/Runtime/Export.h>

#include <cstddef>
#include <string_view>

namespace carob::detail {

/// Decodes groups of four digits from the start of `text`, up to the first group that is incomplete or has
/// another character. Writes three bytes for each group to `bytes`, and returns the number of groups.
CAROB_EXPORT std::size_t decodeBase64Groups(char* bytes, std::string_view text) noexcept;

} // namespace carob::detail
