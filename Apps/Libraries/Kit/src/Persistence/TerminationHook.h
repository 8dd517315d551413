#pragma once

#include <carob/Notifications/RunLoop.h>

#include <functional>

namespace carob::detail {

/// Calls a function on a loop's thread when the program ends in a way that runs no local destructors:
/// ApplicationWillTerminate, and `std::exit` on any thread.
///
/// The hook is never called in a forked child, where the loop belongs to no thread.
/// Threads: use it on the loop's thread.
class TerminationHook {
public:
    /// `onTerminate` handles ApplicationWillTerminate, and its exceptions reach the poster. `onExit` handles
    /// `std::exit` and the end of the thread, and must not throw.
    TerminationHook(const RunLoopRef& loop, std::function<void()> onTerminate, std::function<void()> onExit);
    TerminationHook(const TerminationHook&) = delete;
    TerminationHook& operator=(const TerminationHook&) = delete;
    ~TerminationHook();

    /// Records that this process has changed the data.
    void noteChange() noexcept;

    /// False in a forked child that has not changed the data.
    [[nodiscard]] bool ownsChanges() const noexcept;

    struct Entry;

private:
    std::shared_ptr<Entry> entry_;

    unsigned changeForkGeneration_;
    Subscription terminateSubscription_;
};

} // namespace carob::detail
