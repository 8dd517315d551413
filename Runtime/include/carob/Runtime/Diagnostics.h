#pragma once

/// \file
/// Diagnostics for use after deallocation and for leaks.

#include <carob/Runtime/Class.h>

#include <string>

namespace carob {

/// While zombies are enabled, a deallocated object's memory is not freed, and a message to it throws
/// deallocatedInstance with the selector, the class and the stack of the deallocation. Setting
/// `CAROB_ZOMBIES=1` in the environment enables them at startup.
CAROB_EXPORT void setZombiesEnabled(bool enabled) noexcept;

/// While counting is enabled, each new object is counted until it is deallocated.
CAROB_EXPORT void setInstanceCountingEnabled(bool enabled) noexcept;

struct InstanceCount {
    Class cls;
    std::size_t count;
};

/// Returns the classes that have live counted instances, in descending order of count.
CAROB_EXPORT [[nodiscard]] std::vector<InstanceCount> liveInstanceCounts();

/// Returns a cycle of strong references that is reachable from `object`, as a path such as
/// `Person.children[0].parent -> Person`. It follows ivars, collections and associated objects; closures and
/// undeclared members are opaque to it. Threads: no other thread may change the objects meanwhile.
CAROB_EXPORT [[nodiscard]] std::optional<std::string> findRetainCycle(Receiver object);

} // namespace carob
