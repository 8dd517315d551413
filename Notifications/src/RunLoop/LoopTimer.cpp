#include "LoopCore.h"

#include <carob/Runtime/Error.h>

namespace carob::detail {

LoopClock::time_point computeDeadline(RunLoopRef::Duration delay) noexcept {
    const auto now = LoopClock::now();
    return now + std::clamp(delay, RunLoopRef::Duration::zero(), LoopClock::time_point::max() - now);
}

/// A timer is in its loop's schedule until it fires for the last time or is cancelled.
class LoopTimer final : public JobCallback {
public:
    LoopTimer(Job callback, RunLoopRef::Duration period) noexcept
        : JobCallback(std::move(callback)), interval(period) {}

    const RunLoopRef::Duration interval;                  // Zero for a one-shot timer.
    std::optional<LoopCore::Schedule::iterator> position; // Guarded by the loop's mutex.

private:
    void didCancel() noexcept override {
        auto& core = static_cast<LoopCore&>(list());
        MutexLock guard(core.mutex_);
        if (!position)
            return;
        core.schedule_.erase(*position);
        position.reset();
        const bool wasLast = core.schedule_.empty();
        guard.unlock();
        if (wasLast && core.loop_ != &core.ownLoop_)
            core.wake(); // Stops the libuv timer, which would keep the program's uv_run from returning.
    }
};

Subscription LoopCore::addTimer(RunLoopRef::Duration delay, RunLoopRef::Duration interval, Job job) {
    if (!job)
        throw Error(ErrorCode::invalidArgument, "the timer's callback is empty");
    requireOpen();
    auto* timer = new LoopTimer(std::move(job), interval);
    Subscription subscription = add(timer);
    MutexLock guard(mutex_);
    if (timer->isCancelled())
        return subscription;
    const auto position = schedule_.emplace(computeDeadline(delay), timer);
    timer->position = position;
    const bool isEarliest = position == schedule_.begin();
    guard.unlock();
    if (isEarliest && !(isOnThisThread() && isInIteration_))
        wake();
    return subscription;
}

LoopClock::time_point LoopCore::getEarliestDeadline() noexcept {
    const MutexLock guard(mutex_);
    return schedule_.empty() ? LoopClock::time_point::max() : schedule_.begin()->first;
}

void LoopCore::runTimers() noexcept {
    const auto start = LoopClock::now();
    for (;;) {
        MutexLock guard(mutex_);
        if (schedule_.empty() || schedule_.begin()->first >= start)
            return;
        auto node = schedule_.extract(schedule_.begin());
        const IntrusivePtr<LoopTimer> timer(node.mapped());
        const bool repeats = timer->interval.count() != 0;
        timer->position.reset();
        if (repeats) {
            node.key() += ((LoopClock::now() - node.key()) / timer->interval + 1) * timer->interval;
            timer->position = schedule_.insert(std::move(node));
        }
        guard.unlock();
        if (const CallbackCall call{*timer})
            runAndReportErrors(timer->job);
        if (!repeats)
            timer->cancelWithoutWaiting();
    }
}

} // namespace carob::detail
