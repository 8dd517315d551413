#pragma once

/// \file
/// Run loops. A loop belongs to one thread, where it runs posted jobs, timers and I/O callbacks one at a
/// time.

#include <carob/Notifications/Job.h>
#include <carob/Notifications/Outcome.h>
#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/detail/CallbackList.h>

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

struct uv_loop_s;

namespace carob {

namespace detail {

class LoopCore;

/// The behaviour of posting when the queue is at its limit.
enum class WhenFull { reject, wait, exceed };
enum class PostResult { queued, full, closed };

/// The process-wide thread pools. Only the libraries use `io`, so that a program's work cannot delay theirs.
enum class ThreadPoolKind { background, io };

/// The result type of a function that takes a `std::stop_token` or no arguments.
template <class F>
using WorkResult = std::decay_t<
    typename std::conditional_t<std::is_invocable_v<F&, std::stop_token>,
                                std::invoke_result<F&, std::stop_token>, std::invoke_result<F&>>::type>;

/// Calls `work` with the result of `getToken` if it takes a `std::stop_token`, and otherwise with no
/// arguments.
template <class F, class GetToken> WorkResult<F> invokeWithStopToken(F& work, GetToken getToken) {
    if constexpr (std::is_invocable_v<F&, std::stop_token>)
        return work(getToken());
    else
        return work();
}

} // namespace detail

/// A thread-safe reference to a run loop, copied from a RunLoop. It may outlive the loop, and then rejects
/// jobs.
///
/// Threads: every member is safe from any thread. Callbacks run on the loop's thread, never before the call
/// that scheduled them returns on that thread.
/// Errors: scheduling throws cancelled after the loop is destroyed, invalidState in a forked child, and
/// invalidArgument for an empty job. An exception from a callback goes to the loop's error handler, and the
/// remaining callbacks still run.
class CAROB_EXPORT RunLoopRef {
public:
    using Duration = std::chrono::nanoseconds;
    using ErrorHandler = std::function<void(const std::exception_ptr&)>;

    static constexpr std::size_t defaultQueueLimit = std::size_t{1} << 20U;

    RunLoopRef(const RunLoopRef& other) noexcept;
    RunLoopRef& operator=(const RunLoopRef& other) noexcept;
    ~RunLoopRef();

    /// Queues a job. Jobs from one thread run in order. Errors: limitExceeded if the queue is full.
    void post(Job job) const;

    /// Queues a job. Returns false if the queue is full or the loop has been destroyed.
    [[nodiscard]] bool tryPost(Job job) const;

    /// Queues a job, blocking while the queue is full. On the loop's thread it throws limitExceeded instead.
    void postWhenRoom(Job job) const;

    /// Runs a job once no other job or timer is ready. Errors: limitExceeded if the queue is full.
    void postWhenIdle(Job job) const;

    /// Runs `work` on the loop, waits for it, and returns its result or rethrows its exception. On the loop's
    /// thread it runs immediately. Errors: limitExceeded if the queue is full; cancelled if the loop is
    /// destroyed first.
    template <class F> auto postAndWait(F&& work) const {
        Outcome<std::decay_t<std::invoke_result_t<F>>> outcome;
        runAndWait([&] { outcome.capture(std::forward<F>(work)); });
        return outcome.take();
    }

    /// Calls `callback` once, no sooner than `delay` from this call. A negative delay is zero.
    Subscription after(Duration delay, Job callback) const;

    /// Calls `callback` at each multiple of `interval` from this call, so it does not drift. Ticks that are
    /// missed while the loop is busy are coalesced into one call. Errors: invalidArgument unless `interval`
    /// is positive.
    Subscription every(Duration interval, Job callback) const;

    /// Runs `work` on the process's background thread pool, then `done` on the loop. `done` takes the result,
    /// in which case an exception from `work` goes to the error handler instead; or it takes an Outcome.
    /// After the subscription is cancelled, neither function starts. If `work` takes a `std::stop_token`,
    /// cancelling the subscription or destroying the loop requests a stop on it.
    template <class Work, class Done> Subscription runInBackground(Work work, Done done) const {
        return runInThreadPool(detail::ThreadPoolKind::background, std::move(work), std::move(done));
    }

    /// \cond
    template <class Work, class Done>
    Subscription runInThreadPool(detail::ThreadPoolKind poolKind, Work work, Done done) const {
        using T = detail::WorkResult<Work>;
        auto outcome = std::make_shared<Outcome<T>>();
        std::stop_source stopSource(std::nostopstate);
        if constexpr (std::is_invocable_v<Work&, std::stop_token>)
            stopSource = std::stop_source();
        auto run = [outcome, token = stopSource.get_token(), work = std::move(work)]() mutable {
            outcome->capture([&] { return detail::invokeWithStopToken(work, [&] { return token; }); });
        };
        return startWork(poolKind, std::move(stopSource), std::move(run),
                         [outcome, done = std::move(done)]() mutable {
                             if constexpr (std::is_void_v<T> && std::is_invocable_v<Done&>)
                                 outcome->take(), done();
                             else if constexpr (std::is_invocable_v<Done&, T>)
                                 done(outcome->take());
                             else
                                 done(std::move(*outcome));
                         });
    }
    /// \endcond

    /// Calls `callback` while the loop is destroyed, when it already rejects jobs. Close libuv handles here.
    Subscription onClose(Job callback) const;

    /// Makes the current run call, or else the next one, return after the jobs that are already queued.
    void stop() const noexcept;

    /// Sets the maximum number of queued jobs. Errors: invalidArgument for 0.
    void setQueueLimit(std::size_t limit) const;
    [[nodiscard]] std::size_t queueLimit() const noexcept;

    /// Replaces the default handler, which writes a line to standard error, or to Kit's Logger. An empty one
    /// restores it.
    void setErrorHandler(ErrorHandler handler) const;

    /// Calls the error handler, on this thread.
    void reportError(const std::exception_ptr& error) const noexcept;

    /// Runs `work` on this thread, and passes any exception to the error handler.
    template <class F> void reportingErrors(F&& work) const noexcept {
        try {
            std::forward<F>(work)();
        } catch (...) {
            reportError(std::current_exception());
        }
    }

    /// Whether the caller is on the loop's thread.
    [[nodiscard]] bool isOnThisThread() const noexcept;
    [[nodiscard]] bool isClosed() const noexcept;

    /// The `uv_loop_t`, for handles of your own. Errors: invalidState on another thread; cancelled.
    [[nodiscard]] uv_loop_s* uvLoop() const;

    friend bool operator==(const RunLoopRef& a, const RunLoopRef& b) noexcept { return a.core_ == b.core_; }

    /// \cond
    /// Moves from `job` only if the result is `queued`.
    detail::PostResult enqueue(Job&& job, detail::WhenFull whenFull) const;

    /// Queues a delivery. Returns false if the loop has been destroyed. Errors: limitExceeded.
    bool deliver(Job&& job) const;

    /// Queues `call` as a call of `callback`. It is skipped if `callback` is cancelled first.
    template <class F> bool deliver(detail::Callback& callback, F call) const {
        return deliver(
            [guard = detail::IntrusivePtr<detail::Callback>(&callback), call = std::move(call)]() mutable {
                if (const detail::CallbackCall running{*guard})
                    call();
            });
    }

    /// Takes ownership of a callback created with `new`, and cancels it when the loop is destroyed.
    Subscription adopt(detail::Callback* callback) const noexcept;
    /// \endcond

protected:
    explicit RunLoopRef(detail::LoopCore& core) noexcept;

    detail::LoopCore* core_;

private:
    friend class detail::LoopCore;

    void runAndWait(FunctionRef<void()> work) const;
    Subscription startWork(detail::ThreadPoolKind poolKind, std::stop_source stopSource, Job work,
                           Job done) const;
};

/// A thread's run loop. It is the thread's current one for as long as it lives; an idle one uses no CPU.
///
/// Ownership: destroying it drops the queued jobs, cancels its timers and tasks, and waits for background
/// work that has started. Threads: run it and destroy it on the thread that created it. A forked child cannot
/// use it, and must create a loop of its own. Re-entry: a callback may do anything but run or destroy its
/// loop. Running it then throws invalidState.
class CAROB_EXPORT RunLoop final : public RunLoopRef {
public:
    RunLoop();

    /// Works inside a `uv_loop_t` that the program runs, and which must outlive this object. Only pending
    /// jobs, timers and work keep `uv_run` from returning. Run the `uv_loop_t` once more before closing it.
    explicit RunLoop(uv_loop_s* existing);

    RunLoop(const RunLoop&) = delete;
    RunLoop& operator=(const RunLoop&) = delete;
    ~RunLoop();

    /// This thread's loop. If it has none, creates one that lasts until the thread ends.
    static RunLoop& current();

    /// This thread's loop, or null.
    [[nodiscard]] static RunLoop* currentIfAny() noexcept;

    /// Runs until stop().
    void run();

    /// Runs until nothing is ready. It does not wait for later timers, for I/O or for background work.
    void runUntilIdle();

    /// Runs until `duration` has passed, or stop().
    void runFor(Duration duration);

    /// Runs until `condition` holds, `timeout` has passed, or stop(), and returns whether it holds. The
    /// condition is checked after each iteration of the loop.
    bool runUntil(FunctionRef<bool()> condition, Duration timeout = Duration::max());

private:
    friend class detail::LoopCore;

    RunLoop* shadowed_; ///< The loop that was current on this thread before this one.
};

/// A thread that runs a loop. Destroying it runs the jobs that are queued, then joins the thread; on that
/// thread itself, it detaches the thread.
class CAROB_EXPORT RunLoopThread final {
public:
    RunLoopThread();
    RunLoopThread(const RunLoopThread&) = delete;
    RunLoopThread& operator=(const RunLoopThread&) = delete;
    ~RunLoopThread();

    /// Valid as long as this object. Stopping it ends the thread.
    [[nodiscard]] const RunLoopRef& loop() const noexcept;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Where a callback runs: immediately on the sender's thread, or queued on a loop.
class CAROB_EXPORT Delivery {
public:
    /// On the sender's thread, before the send returns.
    static const Delivery immediate;

    constexpr Delivery() noexcept = default;
    Delivery(const RunLoopRef& loop) noexcept : loop_(loop) {}

    /// On this thread's loop. Errors: invalidState if it has none.
    [[nodiscard]] static Delivery onThisThread();

    /// Null for immediate delivery.
    [[nodiscard]] const RunLoopRef* loop() const noexcept { return loop_ ? &*loop_ : nullptr; }

private:
    std::optional<RunLoopRef> loop_;
};

} // namespace carob
