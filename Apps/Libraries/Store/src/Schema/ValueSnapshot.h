#pragma once

/// \file
/// Snapshots detect that a struct or a container is unedited, much faster than archiving it. A snapshot holds
/// the exact bytes of each number and string, and the size of each container. It is never stored or decoded.

#include <carob/Runtime/Type.h>

namespace carob::detail {

/// True if `type` consists only of numbers, times, std::string, containers and structs, and is not recursive.
/// Such a value refers to no object, and its snapshot determines its archive.
[[nodiscard]] bool isSelfContainedType(const Type& type);

/// `type` must be self-contained.
[[nodiscard]] std::string takeSnapshot(const Type& type, const void* value);

/// True if takeSnapshot() would return `snapshot`.
[[nodiscard]] bool matchesSnapshot(const Type& type, const void* value, std::string_view snapshot);

} // namespace carob::detail
