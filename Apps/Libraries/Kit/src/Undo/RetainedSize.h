#pragma once

#include <carob/Runtime/Id.h>

namespace carob::detail {

/// Estimates the bytes of memory that a reference to `value` keeps allocated. It excludes model objects, and
/// the contents of nested collections, that something else also retains. It may stop once it exceeds `limit`.
[[nodiscard]] std::size_t estimateRetainedSize(const Id& value, std::size_t limit);

} // namespace carob::detail
