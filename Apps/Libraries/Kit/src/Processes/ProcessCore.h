#pragma once

#include "Spawning.h"
#include "Support/OwnedHandle.h"

#include <carob/Notifications/detail/LoopSupport.h>

namespace carob::detail {

/// The state behind a Process or a runProcess() call. Its loop shares ownership until the child is reaped, so
/// the owner can be destroyed at any time. The child is watched through a process descriptor, which needs no
/// SIGCHLD handler.
///
/// Threads: use it on the loop's thread, except for abandon().
class ProcessCore : public std::enable_shared_from_this<ProcessCore> {
public:
    /// `afterOutput` keeps the exited child, and thereby its group ID, until reapChild() or terminate(), so
    /// that descendants that hold its pipes open can still be signalled.
    enum class Reaping { atExit, afterOutput };

    /// Errors: those of spawnChild(); cancelled if the loop has been destroyed.
    static std::shared_ptr<ProcessCore> start(const RunLoopRef& loop,
                                              const std::vector<std::string>& arguments,
                                              const ProcessOptions& options, Reaping reaping);

    ProcessCore(const RunLoopRef& runLoop, std::string programName, Reaping reaping)
        : loop(runLoop), program(std::move(programName)), reaping_(reaping) {}
    ProcessCore(const ProcessCore&) = delete;
    ProcessCore& operator=(const ProcessCore&) = delete;
    ~ProcessCore() { watchers_->close(); }

    /// Terminates the child, and releases the streams once it has ended. Safe from any thread.
    void abandon() noexcept;

    void terminate();

    /// Terminates the child, and makes `error` the outcome unless there already is an error.
    void fail(const Error& error);

    /// Returns an error number, or 0.
    int sendSignal(int number) const noexcept;

    /// Requires that the child has ended.
    void reapChild() noexcept;

    /// Calls `callback` after the child ends or an error occurs.
    Subscription onChange(Job callback) const;

    /// Errors: invalidState if the child's descriptor `number` is not a pipe.
    [[nodiscard]] const Ref<Stream>& getStream(int number) const;

    [[nodiscard]] const Ref<Stream>& findStream(int number) const noexcept { return streams_[number]; }
    [[nodiscard]] pid_t getIdentifier() const noexcept { return child_.identifier; }
    [[nodiscard]] const std::optional<ProcessStatus>& getStatus() const noexcept { return status_; }
    [[nodiscard]] const std::optional<Error>& getError() const noexcept { return error_; }

    const RunLoopRef loop;
    const std::string program;

private:
    using Clock = std::chrono::steady_clock;

    void openStreams(const ProcessOptions& options);
    void watchExit();
    void readStatus() noexcept;
    void update();
    void beginTermination() noexcept;
    [[nodiscard]] bool advanceTermination() noexcept;
    void startPolling();
    void loopWillClose();

    const Reaping reaping_;
    SpawnedChild child_;
    std::array<Ref<Stream>, 3> streams_;
    std::optional<ProcessStatus> status_;
    std::optional<Error> error_;
    bool isReaped_ = false;
    bool isAbandoned_ = false;
    bool isChangePending_ = false;

    RunLoopRef::Duration terminationTimeout_{};
    std::optional<Clock::time_point> terminationStart_; ///< Set while the child or its group is terminating.
    std::optional<TerminationBlocker> terminationBlocker_;

    UniqueDescriptor processDescriptor_;
    OwnedHandle exitHandle_;
    Subscription pollTimer_;
    Subscription timeoutTimer_;
    Subscription onLoopClose_;
    const IntrusivePtr<CallbackList> watchers_ = IntrusivePtr<CallbackList>::adopt(new CallbackList);
};

} // namespace carob::detail
