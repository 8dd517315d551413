#pragma once

/// \file
/// Coroutines on run loops. `<carob/carob.h>` does not include this header.

#include <carob/Notifications/RunLoop.h>

#include <coroutine>
#include <stop_token>

namespace carob {

template <class T = void> class Task;
template <class T> class Awaitable;

namespace detail {

class TaskScope;

template <class F> Awaitable<WorkResult<std::decay_t<F>>> inThreadPool(ThreadPoolKind poolKind, F&& work);

/// Concurrent work that a suspended task owns, and which may use the task's locals.
class CAROB_EXPORT ChildWork {
public:
    /// Cancels the work, and runs `completion` on any thread once the work has ended.
    virtual void cancelAndNotify(Job completion) noexcept = 0;

protected:
    ~ChildWork() = default;
};

/// Links a coroutine with the one that awaits it and the one that it awaits, so that a chain of any length
/// can be destroyed without recursion.
struct TaskFrame {
    TaskFrame() noexcept = default;
    TaskFrame(const TaskFrame&) = delete;
    TaskFrame& operator=(const TaskFrame&) = delete;
    ~TaskFrame() {
        if (awaited)
            awaited->awaiting = nullptr;
        unlinkFromAwaiting();
    }

    void unlinkFromAwaiting() noexcept {
        if (awaiting)
            std::exchange(awaiting, nullptr)->awaited = nullptr;
    }

    /// Destroys the coroutines that this one awaits, innermost first, and then this one.
    CAROB_EXPORT void destroy() noexcept;

    std::coroutine_handle<> coroutine;
    TaskFrame** owner = nullptr; ///< The member of the Task that owns this frame, while it is awaited.
    TaskFrame* awaiting = nullptr;
    TaskFrame* awaited = nullptr;
};

/// A spawned task with the tasks that it awaits. Its closure is the coroutine, and each resumption is a call.
class CAROB_EXPORT TaskRoot final : public Callback {
public:
    static Subscription start(const RunLoopRef& loop, TaskFrame& frame, TaskRoot*& slot);

    /// Runs `next` once the running coroutine has suspended, so that awaiting never deepens the stack.
    static void continueWith(std::coroutine_handle<> next) noexcept;

    [[nodiscard]] const RunLoopRef& loop() const noexcept { return loop_; }

    /// Queues a resumption of `coroutine`. Returns false if `loop` has been destroyed.
    bool resumeOn(const RunLoopRef& loop, std::coroutine_handle<> coroutine);
    void moveTo(const RunLoopRef& loop, std::coroutine_handle<> coroutine);
    void finish(const std::exception_ptr& error) noexcept;

    /// Runs `work` as a call of this task, unless the task is cancelled, and returns whether it ran. If the
    /// task is cancelled meanwhile, its frame is destroyed afterwards on its loop, or by a canceller that
    /// waits.
    bool runBackgroundWork(FunctionRef<void()> work);

    /// Returns a token on which a stop is requested when the task is cancelled or finishes. Thread-safe.
    [[nodiscard]] std::stop_token getStopToken();

    /// Sets the work that must end before the frame is destroyed. The frame keeps `work` alive. May be null.
    void setChildWork(ChildWork* work) noexcept { childWork_ = work; }

private:
    friend class TaskScope;

    TaskRoot(const RunLoopRef& loop, TaskFrame& frame) : loop_(loop), frame_(frame) {}
    void requestStop() noexcept;
    void destroyFrame() noexcept;
    void destroyFrameOnLoop() noexcept;
    void didCancel() noexcept override;
    void destroyClosure() noexcept override;

    RunLoopRef loop_;
    TaskFrame& frame_;
    Subscription onLoopClose_;
    ChildWork* childWork_ = nullptr;
    std::shared_ptr<TaskScope> scope_; ///< The scope of which this task is a child, or null.
    std::size_t indexInScope_ = 0;
    SpinLock stopLock_;
    bool isStopRequested_ CAROB_GUARDED_BY(stopLock_) = false;
    std::stop_source stopSource_ CAROB_GUARDED_BY(stopLock_){std::nostopstate};
};

template <class T> struct PromiseBase : TaskFrame {
    struct Final : std::suspend_always {
        template <class P> void await_suspend(std::coroutine_handle<P> self) const noexcept {
            P& promise = self.promise();
            if (!promise.awaiting)
                return promise.root->finish(promise.outcome.error());
            TaskRoot::continueWith(promise.awaiting->coroutine);
            promise.unlinkFromAwaiting();
        }
    };

    [[nodiscard]] std::suspend_always initial_suspend() const noexcept { return {}; }
    [[nodiscard]] Final final_suspend() const noexcept { return {}; }
    void unhandled_exception() noexcept { outcome.fail(std::current_exception()); }

    TaskRoot* root = nullptr;
    Outcome<T> outcome;
};

template <class T> struct Promise : PromiseBase<T> {
    Task<T> get_return_object() noexcept { return Task<T>(*this); }
    void return_value(T value) { this->outcome.succeed(std::move(value)); }
};

template <> struct Promise<void> : PromiseBase<void> {
    Task<void> get_return_object() noexcept;
    void return_void() const noexcept {}
};

[[noreturn]] CAROB_EXPORT void throwEmptyTask();

} // namespace detail

/// A coroutine that returns a `T`. It starts when another task awaits it, or when it is given to spawn().
///
/// Ownership: a coroutine outlives the call that created it, so it should take its parameters by value.
/// Errors: the `co_await` rethrows its exception. Awaiting a moved-from task throws invalidState.
template <class T> class [[nodiscard]] Task {
public:
    using promise_type = detail::Promise<T>;

    Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
    Task& operator=(Task other) noexcept {
        std::swap(frame_, other.frame_);
        return *this;
    }
    ~Task() {
        if (frame_)
            frame_->destroy();
    }

    /// \cond
    explicit Task(promise_type& promise) noexcept : frame_(&promise) {
        promise.coroutine = std::coroutine_handle<promise_type>::from_promise(promise);
    }

    [[nodiscard]] bool await_ready() const {
        if (!frame_ || getPromise().root)
            detail::throwEmptyTask();
        return false;
    }
    template <class P> void await_suspend(std::coroutine_handle<P> awaiting) noexcept {
        getPromise().root = awaiting.promise().root;
        frame_->owner = &frame_;
        frame_->awaiting = &awaiting.promise();
        frame_->awaiting->awaited = frame_;
        detail::TaskRoot::continueWith(frame_->coroutine);
    }
    T await_resume() { return getPromise().outcome.take(); }

    Subscription startOn(const RunLoopRef& loop) {
        static_cast<void>(await_ready());
        promise_type& promise = getPromise();
        frame_ = nullptr;
        return detail::TaskRoot::start(loop, promise, promise.root);
    }
    /// \endcond

private:
    friend class detail::TaskScope;

    promise_type& getPromise() const noexcept { return static_cast<promise_type&>(*frame_); }

    detail::TaskFrame* frame_;
};

inline Task<void> detail::Promise<void>::get_return_object() noexcept {
    return Task<void>(*this);
}

/// Starts a task on a loop. Its exception goes to the error handler of the loop that it is then on.
///
/// Cancelling the subscription, or destroying the loop, ends the task where it is suspended: it never
/// resumes, and its locals are destroyed. The subscription becomes inactive when the task finishes.
template <class T> Subscription spawn(const RunLoopRef& loop, Task<T> task) {
    return task.startOn(loop);
}

/// Starts a task on this thread's loop.
template <class T> Subscription spawn(Task<T> task) {
    return task.startOn(RunLoop::current());
}

/// Ends the wait for an Awaitable. Copyable, and safe from any thread; only the first call counts.
template <class T> class Resumer {
public:
    /// Resumes the task on its loop with `value`; a `Resumer<void>` takes none.
    template <class... V> void operator()(V&&... value) const {
        resolve([&] { state_->outcome.succeed(std::forward<V>(value)...); });
    }

    /// The `co_await` throws `error`.
    void fail(std::exception_ptr error) const {
        resolve([&] { state_->outcome.fail(std::move(error)); });
    }

    /// The loop that the task is on.
    [[nodiscard]] const RunLoopRef& loop() const noexcept { return state_->loop; }

private:
    template <class> friend class Awaitable;
    template <class F>
    friend Awaitable<detail::WorkResult<std::decay_t<F>>>
    detail::inThreadPool(detail::ThreadPoolKind poolKind, F&& work);

    struct State {
        State(detail::TaskRoot& task, std::coroutine_handle<> waiting)
            : root(&task), loop(task.loop()), coroutine(waiting) {}

        detail::IntrusivePtr<detail::TaskRoot> root;
        RunLoopRef loop;
        std::coroutine_handle<> coroutine;
        std::atomic<bool> isResolved{false};
        Outcome<T> outcome;
    };

    explicit Resumer(std::shared_ptr<State> state) noexcept : state_(std::move(state)) {}

    template <class F> void resolve(F store) const {
        if (state_->isResolved.exchange(true))
            return;
        try {
            store();
        } catch (...) {
            state_->outcome.fail(std::current_exception());
        }
        state_->root->resumeOn(state_->loop, state_->coroutine);
    }

    std::shared_ptr<State> state_;
};

/// Adapts a subscription so that a Task can await its first callback. `start` runs at the `co_await`, and its
/// subscription lasts until the task resumes or is cancelled.
///
///     Awaitable<int>([&](const Resumer<int>& resume) { return sensor.onReading(resume); })
template <class T> class [[nodiscard]] Awaitable {
public:
    template <class F>
        requires std::is_invocable_r_v<Subscription, F&, const Resumer<T>&>
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): an Awaitable is not callable.
    explicit Awaitable(F&& start) : start_(std::forward<F>(start)) {}

    /// \cond
    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <class P> void await_suspend(std::coroutine_handle<P> coroutine) {
        state_ = std::make_shared<typename Resumer<T>::State>(*coroutine.promise().root, coroutine);
        try {
            subscription_ = start_(Resumer<T>(state_));
        } catch (...) {
            Resumer<T>(state_).fail(std::current_exception());
        }
    }
    T await_resume() {
        subscription_.cancel();
        return state_->outcome.take();
    }
    /// \endcond

private:
    std::function<Subscription(const Resumer<T>&)> start_;
    std::shared_ptr<typename Resumer<T>::State> state_;
    Subscription subscription_;
};

/// `co_await delay(100ms)` resumes no sooner than that.
CAROB_EXPORT Awaitable<void> delay(RunLoopRef::Duration duration);

namespace detail {

template <class F> Awaitable<WorkResult<std::decay_t<F>>> inThreadPool(ThreadPoolKind poolKind, F&& work) {
    using Work = std::decay_t<F>;
    using T = WorkResult<Work>;
    const auto start = [poolKind,
                        shared = std::make_shared<Work>(std::forward<F>(work))](const Resumer<T>& resume) {
        return resume.loop().runInThreadPool(
            poolKind,
            [shared, resume] {
                TaskRoot& root = *resume.state_->root;
                const auto run = [&]() -> T {
                    return invokeWithStopToken(*shared, [&] { return root.getStopToken(); });
                };
                if (root.runBackgroundWork([&] { resume.state_->outcome.capture(run); }))
                    resume.resolve([] {});
            },
            [] {});
    };
    return Awaitable<T>(start);
}

/// Like inBackground(), for the libraries' own file and DNS work.
template <class F> auto inIOThreadPool(F&& work) {
    return inThreadPool(ThreadPoolKind::io, std::forward<F>(work));
}

} // namespace detail

/// `co_await inBackground(work)` runs `work` on the thread pool and returns its result or rethrows its
/// exception. The work may use the task's locals: cancelling the task does not destroy them until the work
/// returns. If `work` takes a `std::stop_token`, cancelling the task requests a stop on it.
template <class F> auto inBackground(F&& work) {
    return detail::inThreadPool(detail::ThreadPoolKind::background, std::forward<F>(work));
}

/// `co_await ResumeOn(loop)` moves the task, with those that await it, to that loop.
/// Errors: cancelled if that loop has been destroyed.
class [[nodiscard]] ResumeOn {
public:
    explicit ResumeOn(const RunLoopRef& loop) noexcept : loop_(loop) {}

    /// \cond
    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <class P> void await_suspend(std::coroutine_handle<P> coroutine) const {
        coroutine.promise().root->moveTo(RunLoopRef(loop_), coroutine);
    }
    void await_resume() const noexcept {}
    /// \endcond

private:
    RunLoopRef loop_;
};

} // namespace carob
