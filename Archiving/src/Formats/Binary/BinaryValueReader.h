#pragma once

#include "BinaryView.h"

#include <carob/Archiving/Limits.h>
#include <carob/Runtime/Id.h>

namespace carob::detail {

/// Converts the object `index` and its descendants to immutable values, in time and memory proportional to
/// the file size. The first of duplicate keys wins. Errors: syntax, cycle, limitExceeded.
[[nodiscard]] Id readBinaryValue(const BinaryView& view, std::size_t index, const Limits& limits);

} // namespace carob::detail
