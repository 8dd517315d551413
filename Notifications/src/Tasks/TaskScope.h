#pragma once

#include <carob/Notifications/Task.h>
#include <carob/Runtime/detail/Mutex.h>

#include <deque>
#include <map>
#include <vector>

namespace carob::detail {

/// The child tasks of a combinator or a TaskGroup. Thread-safe, because a child may move to another loop.
///
/// Each child is a TaskRoot of its own. The scope is drained once the frame of every child has been
/// destroyed, which for a cancelled child happens after its background work returns. Waiters resume only
/// then, so children may use the locals of a waiter.
class TaskScope final : public ChildWork, public std::enable_shared_from_this<TaskScope> {
public:
    /// The event that cancels the remaining children.
    enum class StopCondition { never, firstError, firstCompletion };

    TaskScope(const RunLoopRef& loop, StopCondition stopCondition, std::size_t maxConcurrency) noexcept
        : loop_(loop), stopCondition_(stopCondition), maxConcurrency_(maxConcurrency) {}
    TaskScope(const TaskScope&) = delete;
    TaskScope& operator=(const TaskScope&) = delete;

    /// Passes an exception that no waiter received to the loop's error handler.
    ~TaskScope();

    /// Starts or queues `child`. A scope that is stopping discards it.
    void add(Task<> child);

    /// Cancels the running children and discards the queued ones.
    void cancel() noexcept;
    void cancelAndNotify(Job completion) noexcept override;

    /// Runs `completion` once the scope is drained.
    void notifyWhenDrained(Job completion);

    /// Returns the index of the child that finished first, or throws the first exception, and resets the
    /// scope.
    std::size_t takeResult();

    [[nodiscard]] std::size_t countChildren();

    void childDidFinish(std::size_t index, const std::exception_ptr& error) noexcept;
    void childWasDestroyed(std::size_t index) noexcept;

private:
    struct RunningChild {
        IntrusivePtr<TaskRoot> root; ///< Null while the child is being started.
        bool isFinished = false;
    };

    void startChild(std::size_t index, Task<> child);

    /// Starts queued children up to the limit, and runs the completions if the scope is drained.
    void advance() noexcept;

    const RunLoopRef loop_;
    const StopCondition stopCondition_;
    const std::size_t maxConcurrency_;

    Mutex mutex_;
    std::deque<Task<>> queued_ CAROB_GUARDED_BY(mutex_);
    std::map<std::size_t, RunningChild> running_ CAROB_GUARDED_BY(mutex_);
    std::vector<Job> completions_ CAROB_GUARDED_BY(mutex_);
    std::size_t nextIndex_ CAROB_GUARDED_BY(mutex_) = 0;
    std::size_t activeCancelCount_ CAROB_GUARDED_BY(mutex_) = 0; // Calls of cancel() in progress.
    std::optional<std::size_t> firstFinishedIndex_ CAROB_GUARDED_BY(mutex_);
    std::exception_ptr firstError_ CAROB_GUARDED_BY(mutex_);
    bool isStopping_ CAROB_GUARDED_BY(mutex_) = false;
};

} // namespace carob::detail
