#pragma once

/// \file
/// Finds the directory entry that a path denotes, for the code that replaces and locks files.

#include <carob/Runtime/Export.h>

#include <filesystem>

namespace carob::detail {

/// Follows the symbolic links in the last component of `path`, and returns a path with a parent directory.
/// The target need not exist. A link under `/proc` is not followed, because it denotes an open descriptor.
/// Errors: io if the links form a loop.
CAROB_EXPORT [[nodiscard]] std::filesystem::path followSymbolicLinks(const std::string& path);

} // namespace carob::detail
