#pragma once

/// \file
/// Builds the key paths of mapping errors.

#include <carob/Runtime/Error.h>

namespace carob::detail {

void appendPathKey(std::string& path, std::string_view key);
void appendPathIndex(std::string& path, std::size_t index);

/// Converts the current exception to an Error whose key path starts with `path`. Rethrows `std::bad_alloc`.
[[nodiscard]] Error translateCurrentException(std::string path);

} // namespace carob::detail
