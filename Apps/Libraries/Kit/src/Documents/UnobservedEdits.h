#pragma once

#include <carob/Runtime/Class.h>

namespace carob::detail {

/// Whether the archived state that an instance of `modelClass` can reach may change without notifying
/// observers, other than by `store()` on a writable property. It considers every registered subclass, and
/// returns true when in doubt.
[[nodiscard]] bool allowsUnobservedEdits(Class modelClass);

} // namespace carob::detail
