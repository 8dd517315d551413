#pragma once

#include <carob/Runtime/Type.h>

namespace carob::detail {

/// Whether replacing `current` with `proposed`, both of `type`, would make no difference to mapped state.
///
/// Unlike isEqual(), it compares models by their mapped properties, and distinguishes `1`, `1.0` and `true`.
/// It uses no recursion, and terminates on cyclic graphs.
[[nodiscard]] bool isEquivalentValue(const Type& type, const void* current, const void* proposed);

} // namespace carob::detail
