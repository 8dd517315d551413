#include <carob/Runtime/detail/SerializedCallable.h>

#include <carob/Runtime/detail/Mutex.h>
#include <carob/Runtime/detail/SpinLock.h>

#include <unordered_map>

namespace carob::detail {

namespace {

/// Its address identifies the thread.
CAROB_THREAD_LOCAL char callOwnerToken = 0;

/// The wait-for graph of the threads that are blocked in a SerializedCallScope.
///
/// Only a new wait can close a cycle, so a thread checks once, before it waits. A thread in the graph
/// releases nothing, so the path that the check follows is stable while the mutex is locked.
class CallWaitGraph {
public:
    /// Records that this thread waits for `owner`. Returns false, and records nothing, if that would
    /// deadlock.
    bool tryBeginWait(const CallOwner& owner) {
        const MutexLock lock(mutex_);
        const void* thread = owner.load();
        // A waiter that has just acquired appears to wait for itself, so the number of steps is bounded.
        for (std::size_t step = 0; step < waits_.size(); ++step) {
            const auto wait = waits_.find(thread);
            if (wait == waits_.end())
                break;
            thread = wait->second->load();
        }
        if (thread == &callOwnerToken)
            return false;
        waits_.emplace(&callOwnerToken, &owner);
        return true;
    }

    void endWait() {
        const MutexLock lock(mutex_);
        waits_.erase(&callOwnerToken);
    }

private:
    Mutex mutex_;
    std::unordered_map<const void*, const CallOwner*> waits_ CAROB_GUARDED_BY(mutex_);
};

bool tryAcquireCall(CallOwner& owner) noexcept {
    const void* expected = nullptr;
    return owner.compare_exchange_strong(expected, &callOwnerToken, std::memory_order_acquire);
}

/// Returns false, without acquiring `owner`, if the call is re-entrant.
[[gnu::noinline]] bool acquireCallSlowPath(CallOwner& owner) {
    static auto* const graph = new CallWaitGraph;
    if (owner.load(std::memory_order_relaxed) == &callOwnerToken || !graph->tryBeginWait(owner))
        return false;
    for (unsigned attempt = 0; !tryAcquireCall(owner); ++attempt)
        backOff(attempt);
    graph->endWait();
    return true;
}

} // namespace

SerializedCallScope::SerializedCallScope(CallOwner& owner)
    : acquired_(tryAcquireCall(owner) || acquireCallSlowPath(owner) ? &owner : nullptr) {}

} // namespace carob::detail
