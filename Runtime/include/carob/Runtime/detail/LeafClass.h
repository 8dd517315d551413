#pragma once

/// \file
/// Shorter allocation and deallocation for leaf classes. Their instances cannot form chains of references, so
/// destroying one needs no depth limit.

#include <carob/Runtime/detail/ClassHead.h>

#include <array>

namespace carob::detail {

/// Destroys the members of `object`, and frees or caches it.
using LeafDeallocator = void (*)(Instance& object) noexcept;

/// Makes the last release of an instance of `cls` call `deallocator` instead of the destructors. It does not
/// apply to a subclass or to an object with a side record, if `dealloc` is hooked, or if zombies are enabled.
CAROB_EXPORT void setLeafDeallocator(ClassHead& cls, LeafDeallocator deallocator) noexcept;

/// One released instance of each leaf class, which this thread reuses without running its constructors. They
/// own no resources, and are freed with the thread's BlockCache.
struct LeafCache {
    std::array<Instance*, 3> objects;
    bool isEnabled; ///< True while the BlockCache caches blocks.
};
CAROB_EXPORT extern CAROB_THREAD_LOCAL LeafCache leafCache;

} // namespace carob::detail
