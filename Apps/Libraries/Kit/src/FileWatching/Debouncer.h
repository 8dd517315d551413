#pragma once

#include <carob/Notifications/RunLoop.h>

#include <algorithm>

namespace carob::detail {

/// Calls `action` once for a burst of events: `delay` after the last one, or `maxDelay` after the first.
///
/// Threads: use it on the loop's thread. Re-entry: `action` may destroy it.
class Debouncer {
public:
    Debouncer(const RunLoopRef& loop, RunLoopRef::Duration delay, RunLoopRef::Duration maxDelay,
              std::function<void()> action)
        : loop_(loop), delay_(delay), maxDelay_(maxDelay), action_(std::move(action)) {}
    Debouncer(const Debouncer&) = delete;
    Debouncer& operator=(const Debouncer&) = delete;

    void recordEvent() {
        lastEventTime_ = Clock::now();
        if (timer_.isActive())
            return;
        firstEventTime_ = lastEventTime_;
        timer_ = loop_.after(std::min(delay_, maxDelay_), [this] { didFireTimer(); });
    }

private:
    using Clock = std::chrono::steady_clock;

    void didFireTimer() {
        const auto now = Clock::now();
        const auto remaining = std::min(delay_ - (now - lastEventTime_), maxDelay_ - (now - firstEventTime_));
        if (remaining.count() > 0) {
            timer_ = loop_.after(remaining, [this] { didFireTimer(); });
        } else {
            timer_ = {};
            const auto action = action_;
            action();
        }
    }

    const RunLoopRef loop_;
    const RunLoopRef::Duration delay_;
    const RunLoopRef::Duration maxDelay_;
    const std::function<void()> action_;
    Clock::time_point firstEventTime_;
    Clock::time_point lastEventTime_;
    Subscription timer_;
};

} // namespace carob::detail
