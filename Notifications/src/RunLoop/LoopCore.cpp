#include "LoopCore.h"

#include <carob/Notifications/detail/LoopSupport.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <format>

namespace carob::detail {
namespace {

template <class Handle> uv_handle_t* toBaseHandle(Handle& handle) noexcept {
    return reinterpret_cast<uv_handle_t*>(&handle);
}

[[noreturn]] void throwLoopCreationError(int status) {
    throw Error(ErrorCode::io, std::format("cannot create a run loop: {}", uv_strerror(status)));
}

} // namespace

/// Marks the loop as running for a scope, during which libuv waits even with nothing pending.
class LoopCore::RunScope {
public:
    RunScope(LoopCore& core, LoopClock::time_point deadline) : core_(core) {
        core.uvLoop();
        if (core.isRunning_ || core.isInIteration_)
            throw Error(ErrorCode::invalidState, "cannot run a loop from one of its own callbacks");
        core.isRunning_ = true;
        core.hasStopped_ = false;
        core.runDeadline_ = deadline;
        core.scheduleNextIteration();
    }
    RunScope(const RunScope&) = delete;
    RunScope& operator=(const RunScope&) = delete;
    ~RunScope() {
        core_.isRunning_ = false;
        core_.runDeadline_ = LoopClock::time_point::max();
        core_.scheduleNextIteration();
    }

private:
    LoopCore& core_;
};

LoopCore::LoopCore(uv_loop_t* existing) : loop_(existing ? existing : &ownLoop_) {
    if (const int status = existing ? 0 : uv_loop_init(loop_); status < 0)
        throwLoopCreationError(status);
    const auto onWake = [](uv_async_t* handle) { static_cast<LoopCore*>(handle->data)->requestIteration(); };
    if (const int status = uv_async_init(loop_, &asyncHandle_, onWake); status < 0) {
        if (!existing)
            uv_loop_close(loop_);
        throwLoopCreationError(status);
    }
    retain(); // Released by shutDown(), so that a forked child never frees open handles.
    uv_timer_init(loop_, &timerHandle_);
    uv_check_init(loop_, &checkHandle_);
    uv_idle_init(loop_, &idleHandle_);
    uv_unref(toBaseHandle(asyncHandle_));
    asyncHandle_.data = timerHandle_.data = checkHandle_.data = idleHandle_.data = this;
}

PostResult LoopCore::enqueue(Job&& job, WhenFull whenFull, JobPriority priority) {
    if (!job) [[unlikely]]
        throw Error(ErrorCode::invalidArgument, "cannot post an empty job");
    if (isInherited()) [[unlikely]]
        return PostResult::closed;
    for (;;) {
        std::uint32_t epoch = 0;
        {
            const SpinGuard guard(queueLock_);
            if (isClosed_.load(std::memory_order_relaxed)) [[unlikely]]
                return PostResult::closed;
            if (queuedCount_ < limit() || whenFull == WhenFull::exceed) [[likely]] {
                getQueue(priority).push(std::move(job));
                ++queuedCount_;
                if (!std::exchange(isAsleep_, false))
                    return PostResult::queued;
                retain(); // The job may destroy the poster's reference as soon as the lock is released.
                break;
            }
            if (whenFull == WhenFull::reject || isOnThisThread())
                return PostResult::full;
            hasWaitingPosters_ = true;
            epoch = capacityEpoch_.load();
        }
        capacityEpoch_.wait(epoch);
    }
    wake();
    release();
    return PostResult::queued;
}

void LoopCore::throwIfRejected(PostResult result) const {
    if (isInherited())
        throw Error(ErrorCode::invalidState,
                    "the run loop belongs to the parent process; create a new RunLoop after fork()");
    if (result == PostResult::closed)
        throw Error(ErrorCode::cancelled, "the run loop has been destroyed");
    if (result == PostResult::full)
        throw Error(ErrorCode::limitExceeded,
                    std::format("the run loop's queue is at its limit of {} jobs", limit()));
}

void LoopCore::requireOpen() const {
    if (isClosed())
        throwIfRejected(PostResult::closed);
}

void LoopCore::wake() noexcept {
    // Outside a run call, a program may be waiting on the descriptor of the `uv_loop_t`, which needs an
    // event.
    if (isOnThisThread() && isRunning_ && !isClosed())
        requestIteration();
    else
        sendWakeEvent();
}

void LoopCore::requestIteration() noexcept {
    uv_idle_start(&idleHandle_, [](uv_idle_t*) {});
    uv_check_start(&checkHandle_, [](uv_check_t* handle) {
        auto& core = *static_cast<LoopCore*>(handle->data);
        uv_idle_stop(&core.idleHandle_);
        uv_check_stop(handle);
        core.runIteration();
    });
}

void LoopCore::sendWakeEvent() noexcept {
    activeWakers_.fetch_add(1);
    if (!isClosed_.load() && !isInherited()) {
        if (isOnThisThread())
            uv_ref(toBaseHandle(asyncHandle_));
        uv_async_send(&asyncHandle_);
    }
    activeWakers_.fetch_sub(1);
}

void LoopCore::stop() noexcept {
    const IntrusivePtr<LoopCore> retained(this);
    isStopRequested_.store(true);
    sendWakeEvent();
}

void LoopCore::wakeBlockedPosters() noexcept {
    capacityEpoch_.fetch_add(1);
    capacityEpoch_.notify_all();
}

void LoopCore::setLimit(std::size_t limit) noexcept {
    {
        const SpinGuard guard(queueLock_);
        limit_.store(limit, std::memory_order_relaxed);
    }
    wakeBlockedPosters();
}

void LoopCore::setErrorHandler(RunLoopRef::ErrorHandler handler) {
    auto shared = handler ? std::make_shared<RunLoopRef::ErrorHandler>(std::move(handler)) : nullptr;
    const MutexLock guard(mutex_);
    errorHandler_.swap(shared);
}

void LoopCore::report(const std::exception_ptr& error) noexcept {
    MutexLock guard(mutex_);
    const auto handler = errorHandler_;
    guard.unlock();
    try {
        handler ? (*handler)(error) : reportUnhandledError(error);
    } catch (...) {
        reportUnhandledError(std::current_exception());
    }
}

void LoopCore::runAndReportErrors(Job& job) noexcept {
    if (isInherited()) [[unlikely]] // An earlier callback of this iteration has forked.
        return;
    try {
        job();
    } catch (...) {
        report(std::current_exception());
    }
}

bool LoopCore::hasJobs(JobPriority priority) noexcept {
    const SpinGuard guard(queueLock_);
    return !getQueue(priority).isEmpty();
}

bool LoopCore::tryEnterSleep() noexcept {
    const SpinGuard guard(queueLock_);
    return isAsleep_ = jobs_.isEmpty() && idleJobs_.isEmpty();
}

void LoopCore::runJobs(JobPriority priority) noexcept {
    JobQueue batch;
    {
        const SpinGuard guard(queueLock_);
        getQueue(priority).moveTo(batch);
    }
    while (auto block = batch.popBlock()) {
        const std::size_t count = block->size();
        block->consume([this](Job& job) { runAndReportErrors(job); });
        bool shouldWakePosters = false;
        {
            const SpinGuard guard(queueLock_);
            CAROB_ASSERT(queuedCount_ >= count);
            queuedCount_ -= count;
            getQueue(priority).recycleBlock(block);
            if (queuedCount_ <= limit() / 2 || batch.isEmpty())
                shouldWakePosters = std::exchange(hasWaitingPosters_, false);
        }
        if (shouldWakePosters)
            wakeBlockedPosters();
    }
}

void LoopCore::runIteration() noexcept {
    CAROB_ASSERT(!isInIteration_);
    isInIteration_ = true;
    const bool shouldStop = isStopRequested_.exchange(false);
    runJobs(JobPriority::normal);
    runTimers();
    if (hasJobs(JobPriority::idle) && !hasJobs(JobPriority::normal) &&
        getEarliestDeadline() > LoopClock::now())
        runJobs(JobPriority::idle);
    isInIteration_ = false;
    hasStopped_ |= shouldStop;
    if ((shouldStop && !isRunning_) || isInherited())
        uv_stop(loop_);
    scheduleNextIteration();
}

void LoopCore::scheduleNextIteration() noexcept {
    const auto deadline = std::min(getEarliestDeadline(), runDeadline_);
    const auto remaining = std::chrono::ceil<std::chrono::milliseconds>(deadline - LoopClock::now()).count();
    uv_timer_stop(&timerHandle_);
    if (deadline != LoopClock::time_point::max() && remaining > 0) {
        // The timer only calls wake(), because libuv blocks after running a timer and spins on one that
        // restarts.
        const auto onTimer = [](uv_timer_t* handle) { static_cast<LoopCore*>(handle->data)->wake(); };
        uv_update_time(loop_);
        uv_timer_start(&timerHandle_, onTimer, static_cast<std::uint64_t>(remaining), 0);
    }
    if (!tryEnterSleep() || remaining <= 0)
        wake();
    else if (isRunning_ || pendingWorkCount_ != 0 || isStopRequested_.load())
        uv_ref(toBaseHandle(asyncHandle_));
    else
        uv_unref(toBaseHandle(asyncHandle_));
}

uv_loop_t* LoopCore::uvLoop() const {
    requireOpen();
    if (!isOnThisThread())
        throw Error(ErrorCode::invalidState, "this call must be made on the run loop's own thread");
    return loop_;
}

bool LoopCore::runUntil(FunctionRef<bool()> condition, LoopClock::time_point deadline) {
    const RunScope running(*this, deadline);
    for (bool isFirst = true; !condition(); isFirst = false) {
        if (hasStopped_ || (!isFirst && LoopClock::now() >= deadline))
            return false;
        uv_run(loop_, UV_RUN_ONCE);
        requireOpen();
    }
    return true;
}

void LoopCore::runUntilIdle() {
    const RunScope running(*this, LoopClock::time_point::max());
    do {
        uv_run(loop_, UV_RUN_NOWAIT);
        requireOpen();
    } while (!hasStopped_ && (hasJobs(JobPriority::normal) || hasJobs(JobPriority::idle) ||
                              isStopRequested_.load() || getEarliestDeadline() <= LoopClock::now()));
}

void LoopCore::shutDown() noexcept {
    if (isClosed())
        return;
    {
        JobQueue dropped;
        JobQueue droppedIdle;
        const SpinGuard guard(queueLock_);
        isClosed_.store(true);
        jobs_.moveTo(dropped);
        idleJobs_.moveTo(droppedIdle);
    }
    wakeBlockedPosters();
    dependents_->close();
    close();
    for (CallbackWalk walk(*closeCallbacks_); auto* closer = walk.next<JobCallback>();)
        runAndReportErrors(closer->job);
    closeCallbacks_->close();
    setErrorHandler(nullptr);
    for (Job& job : std::exchange(finalJobs, {}))
        runAndReportErrors(job);
    release(); // The RunLoop still has its own reference.
    for (unsigned attempt = 0; activeWakers_.load() != 0; ++attempt)
        backOff(attempt);

    for (uv_handle_t* handle : {toBaseHandle(asyncHandle_), toBaseHandle(timerHandle_),
                                toBaseHandle(checkHandle_), toBaseHandle(idleHandle_)}) {
        retain();
        uv_close(handle, [](uv_handle_t* closed) { static_cast<LoopCore*>(closed->data)->release(); });
    }
    while (const std::uint32_t workCount = isRunning_ ? 0 : runningWorkCount_.load())
        runningWorkCount_.wait(workCount);
    if (loop_ != &ownLoop_)
        return;
    if (isRunning_) { // The program is exiting from a callback, and libuv cannot be entered again.
        retain();
        return;
    }
    const auto closeRemainingHandle = [](uv_handle_t* handle, void*) {
        if (!uv_is_closing(handle))
            uv_close(handle, nullptr);
    };
    do {
        uv_walk(loop_, closeRemainingHandle, nullptr);
        uv_run(loop_, UV_RUN_DEFAULT);
    } while (uv_loop_close(loop_) == UV_EBUSY);
}

} // namespace carob::detail
