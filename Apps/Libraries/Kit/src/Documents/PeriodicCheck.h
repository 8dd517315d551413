#pragma once

#include "Support/OwnedHandle.h"

#include <carob/Notifications/RunLoop.h>
#include <carob/Runtime/Class.h>

namespace carob::detail {

/// The timer that makes a document look for edits that no observer reported. The checks of all documents on
/// a thread together take about 2% of its time at most. The timer does not keep an external `uv_run` running.
///
/// Threads: use it on the loop's thread.
class PeriodicCheck {
public:
    using Duration = RunLoopRef::Duration;

    /// `check` runs on `loop`, at least `minimumInterval` after each restart().
    PeriodicCheck(const RunLoopRef& loop, Duration minimumInterval, Job check);
    PeriodicCheck(const PeriodicCheck&) = delete;
    PeriodicCheck& operator=(const PeriodicCheck&) = delete;
    ~PeriodicCheck();

    /// Schedules the next check of a model of class `modelClass`, which took `encodingTime` to encode.
    void restart(Class modelClass, Duration encodingTime) noexcept;

private:
    void startTimer(Duration delay) noexcept;
    void handleTimer();

    const RunLoopRef loop_;
    const Duration minimumInterval_;
    Job check_;
    Class modelClass_;
    Duration encodingTime_{};
    bool allowsUnobservedEdits_ = false;
    bool isDeferred_ = false;
    OwnedHandle timer_;
    Subscription closeSubscription_;
};

} // namespace carob::detail
