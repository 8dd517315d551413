#pragma once

#include <carob/Notifications/RunLoop.h>
#include <carob/Notifications/detail/JobCallback.h>
#include <carob/Runtime/detail/Mutex.h>
#include <carob/Runtime/detail/SpinLock.h>

#include "ForkHandling.h"
#include "JobQueue.h"

#include <uv.h>

#include <map>
#include <thread>
#include <vector>

namespace carob::detail {

using LoopClock = std::chrono::steady_clock;

/// The current time plus `delay`, saturating at the clock's maximum.
LoopClock::time_point computeDeadline(RunLoopRef::Duration delay) noexcept;

class LoopTimer;

enum class JobPriority { normal, idle };

/// The reference-counted state of a loop. The entries of its CallbackList base are the loop's timers.
///
/// Jobs and timers run in runIteration(), which libuv calls after it has polled for I/O, if wake() was called
/// or the earliest timer is due. An iteration runs only what was ready when it began, so a job that
/// reschedules itself cannot starve others.
///
/// A forked child shares the loop's epoll instance with its parent. The loop is therefore closed in the
/// child, and releases nothing there.
class LoopCore final : public CallbackList {
public:
    using Schedule = std::multimap<LoopClock::time_point, LoopTimer*>;

    explicit LoopCore(uv_loop_t* existing);

    static LoopCore& from(const RunLoopRef& loop) noexcept { return *loop.core_; }

    static const RunLoop* getShadowedLoop(const RunLoop& loop) noexcept { return loop.shadowed_; }

    // From any thread.
    PostResult enqueue(Job&& job, WhenFull whenFull, JobPriority priority = JobPriority::normal);
    void throwIfRejected(PostResult result) const;
    void requireOpen() const;
    Subscription addTimer(RunLoopRef::Duration delay, RunLoopRef::Duration interval, Job job);
    Subscription addWork(ThreadPoolKind poolKind, std::stop_source stopSource, Job work, Job done);
    Subscription addCloseCallback(Job job) { return closeCallbacks_->add(new JobCallback(std::move(job))); }
    Subscription adopt(Callback* callback) noexcept { return dependents_->add(callback); }
    void stop() noexcept;
    void setLimit(std::size_t limit) noexcept;
    void setErrorHandler(RunLoopRef::ErrorHandler handler);
    void report(const std::exception_ptr& error) noexcept;
    [[nodiscard]] std::size_t limit() const noexcept { return limit_.load(std::memory_order_relaxed); }
    [[nodiscard]] bool isClosed() const noexcept {
        return isClosed_.load(std::memory_order_acquire) || isInherited();
    }
    [[nodiscard]] bool isOnThisThread() const noexcept {
        return thread_ == std::this_thread::get_id() && !isInherited();
    }
    /// True in a child that was forked after the loop was created.
    [[nodiscard]] bool isInherited() const noexcept {
        return forkDepth_ != forkDepth.load(std::memory_order_relaxed);
    }

    // On the loop's thread.
    uv_loop_t* uvLoop() const;
    bool runUntil(FunctionRef<bool()> condition, LoopClock::time_point deadline);
    void runUntilIdle();
    void shutDown() noexcept;

    std::vector<Job> finalJobs; ///< See runAfterClose().
    std::size_t terminationBlockerCount = 0;

private:
    friend class LoopTimer;
    friend class LoopWork;
    class RunScope;

    /// Causes an iteration. From any thread. It makes no system call inside a run call of this loop.
    void wake() noexcept;
    void sendWakeEvent() noexcept;
    void requestIteration() noexcept;
    void runIteration() noexcept;
    void runJobs(JobPriority priority) noexcept;
    JobQueue& getQueue(JobPriority priority) noexcept CAROB_REQUIRES(queueLock_) {
        return priority == JobPriority::idle ? idleJobs_ : jobs_;
    }
    void runTimers() noexcept;
    void scheduleNextIteration() noexcept;
    void wakeBlockedPosters() noexcept;
    void runAndReportErrors(Job& job) noexcept;
    LoopClock::time_point getEarliestDeadline() noexcept;
    bool tryEnterSleep() noexcept;
    bool hasJobs(JobPriority priority) noexcept;

    const std::thread::id thread_ = std::this_thread::get_id();
    const unsigned forkDepth_ = trackForks();
    const IntrusivePtr<CallbackList> closeCallbacks_ = IntrusivePtr<CallbackList>::adopt(new CallbackList);
    const IntrusivePtr<CallbackList> dependents_ = IntrusivePtr<CallbackList>::adopt(new CallbackList);
    std::atomic<std::size_t> limit_{RunLoopRef::defaultQueueLimit};
    std::atomic<bool> isClosed_{false}; // Written under queueLock_.
    std::atomic<bool> isStopRequested_{false};

    // Used only on the loop's thread, except by uv_async_send in sendWakeEvent().
    uv_loop_t ownLoop_{};
    uv_loop_t* loop_;
    uv_async_t asyncHandle_{};
    uv_timer_t timerHandle_{};
    uv_check_t checkHandle_{}; // Runs a requested iteration.
    uv_idle_t idleHandle_{};   // Keeps the poll from blocking while an iteration is requested.
    LoopClock::time_point runDeadline_ = LoopClock::time_point::max();
    std::size_t pendingWorkCount_ = 0; // Background work whose completion has not run.
    bool isRunning_ = false;
    bool isInIteration_ = false;
    bool hasStopped_ = false;

    alignas(64) SpinLock queueLock_;
    JobQueue jobs_ CAROB_GUARDED_BY(queueLock_);
    JobQueue idleJobs_ CAROB_GUARDED_BY(queueLock_);
    // Includes the jobs of the current iteration until their block has run.
    std::size_t queuedCount_ CAROB_GUARDED_BY(queueLock_) = 0;
    // False while an iteration is pending, so that posting needs no system call.
    bool isAsleep_ CAROB_GUARDED_BY(queueLock_) = true;
    bool hasWaitingPosters_ CAROB_GUARDED_BY(queueLock_) = false;
    std::atomic<std::uint32_t> capacityEpoch_{0};
    std::atomic<std::uint32_t> activeWakers_{0}; // Calls of sendWakeEvent(), for which shutDown() waits.

    // Background work in progress, for which shutDown() waits.
    std::atomic<std::uint32_t> runningWorkCount_{0};

    alignas(64) Mutex mutex_;
    Schedule schedule_ CAROB_GUARDED_BY(mutex_);
    std::shared_ptr<RunLoopRef::ErrorHandler> errorHandler_ CAROB_GUARDED_BY(mutex_);
};

} // namespace carob::detail
