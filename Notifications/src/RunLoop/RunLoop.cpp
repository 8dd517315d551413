#include <carob/Notifications/RunLoop.h>

#include <carob/Runtime/Error.h>

#include "LoopCore.h"

#include <format>
#include <future>

namespace carob {

using detail::LoopCore;
using detail::PostResult;
using detail::WhenFull;

namespace {

constinit thread_local RunLoop* newestLoop = nullptr;

/// Shuts down the loops that still exist when their thread calls `exit`, which does not unwind the stack.
struct ExitGuard {
    ~ExitGuard() {
        for (const RunLoop* loop = newestLoop; loop; loop = LoopCore::getShadowedLoop(*loop))
            LoopCore::from(*loop).shutDown();
    }
};

RunLoop* registerLoop(RunLoop* loop) noexcept {
    thread_local const ExitGuard guard;
    return std::exchange(newestLoop, loop);
}

uv_loop_t* requireUvLoop(uv_loop_t* loop) {
    if (!loop)
        throw Error(ErrorCode::invalidArgument, "cannot wrap a null uv_loop_t");
    return loop;
}

} // namespace

RunLoopRef::RunLoopRef(LoopCore& core) noexcept : core_(&core) {}

RunLoopRef::RunLoopRef(const RunLoopRef& other) noexcept : core_(other.core_) {
    core_->retain();
}

RunLoopRef& RunLoopRef::operator=(const RunLoopRef& other) noexcept {
    RunLoopRef copy(other);
    std::swap(core_, copy.core_);
    return *this;
}

RunLoopRef::~RunLoopRef() {
    core_->release();
}

PostResult RunLoopRef::enqueue(Job&& job, WhenFull whenFull) const {
    return core_->enqueue(std::move(job), whenFull);
}

bool RunLoopRef::deliver(Job&& job) const {
    const PostResult result = core_->enqueue(std::move(job), WhenFull::reject);
    if (result == PostResult::full) [[unlikely]]
        core_->throwIfRejected(result);
    return result == PostResult::queued;
}

void RunLoopRef::post(Job job) const {
    if (const auto result = enqueue(std::move(job), WhenFull::reject); result != PostResult::queued)
        core_->throwIfRejected(result);
}

bool RunLoopRef::tryPost(Job job) const {
    return enqueue(std::move(job), WhenFull::reject) == PostResult::queued;
}

void RunLoopRef::postWhenRoom(Job job) const {
    if (const auto result = enqueue(std::move(job), WhenFull::wait); result != PostResult::queued)
        core_->throwIfRejected(result);
}

void RunLoopRef::postWhenIdle(Job job) const {
    if (const auto result = core_->enqueue(std::move(job), WhenFull::reject, detail::JobPriority::idle);
        result != PostResult::queued)
        core_->throwIfRejected(result);
}

void RunLoopRef::runAndWait(FunctionRef<void()> work) const {
    core_->requireOpen();
    if (isOnThisThread())
        return work();
    const RunLoopRef retained(*this);
    std::packaged_task<void()> task(work);
    std::future<void> finished = task.get_future();
    post(std::move(task));
    try {
        finished.get();
    } catch (const std::future_error&) {
        retained.core_->throwIfRejected(PostResult::closed);
    }
}

Subscription RunLoopRef::after(Duration delay, Job callback) const {
    return core_->addTimer(delay, Duration::zero(), std::move(callback));
}

Subscription RunLoopRef::every(Duration interval, Job callback) const {
    if (interval <= Duration::zero())
        throw Error(
            ErrorCode::invalidArgument,
            std::format("a repeating timer's interval must be positive, but is {} ns", interval.count()));
    return core_->addTimer(interval, interval, std::move(callback));
}

Subscription RunLoopRef::startWork(detail::ThreadPoolKind poolKind, std::stop_source stopSource, Job work,
                                   Job done) const {
    return core_->addWork(poolKind, std::move(stopSource), std::move(work), std::move(done));
}

Subscription RunLoopRef::onClose(Job callback) const {
    if (!callback)
        throw Error(ErrorCode::invalidArgument, "the onClose callback is empty");
    core_->requireOpen();
    return core_->addCloseCallback(std::move(callback));
}

Subscription RunLoopRef::adopt(detail::Callback* callback) const noexcept {
    return core_->adopt(callback);
}

void RunLoopRef::stop() const noexcept {
    core_->stop();
}

void RunLoopRef::setQueueLimit(std::size_t limit) const {
    if (limit == 0)
        throw Error(ErrorCode::invalidArgument, "the queue limit must be at least 1, but is 0");
    core_->setLimit(limit);
}

std::size_t RunLoopRef::queueLimit() const noexcept {
    return core_->limit();
}

void RunLoopRef::setErrorHandler(ErrorHandler handler) const {
    core_->setErrorHandler(std::move(handler));
}

void RunLoopRef::reportError(const std::exception_ptr& error) const noexcept {
    if (error)
        core_->report(error);
}

bool RunLoopRef::isOnThisThread() const noexcept {
    return core_->isOnThisThread();
}

bool RunLoopRef::isClosed() const noexcept {
    return core_->isClosed();
}

uv_loop_s* RunLoopRef::uvLoop() const {
    return core_->uvLoop();
}

RunLoop::RunLoop() : RunLoopRef(*new LoopCore(nullptr)), shadowed_(registerLoop(this)) {}

RunLoop::RunLoop(uv_loop_s* existing)
    : RunLoopRef(*new LoopCore(requireUvLoop(existing))), shadowed_(registerLoop(this)) {}

RunLoop::~RunLoop() {
    core_->shutDown();
    for (RunLoop** link = &newestLoop; *link; link = &(*link)->shadowed_) {
        if (*link == this) {
            *link = shadowed_;
            break;
        }
    }
}

RunLoop& RunLoop::current() {
    if (newestLoop)
        return *newestLoop;
    thread_local RunLoop implicit;
    if (!newestLoop)
        throw Error(ErrorCode::invalidState, "this thread is ending, and its run loop has been destroyed");
    return implicit;
}

RunLoop* RunLoop::currentIfAny() noexcept {
    return newestLoop;
}

void RunLoop::run() {
    runFor(Duration::max());
}

void RunLoop::runUntilIdle() {
    core_->runUntilIdle();
}

void RunLoop::runFor(Duration duration) {
    runUntil([] { return false; }, duration);
}

bool RunLoop::runUntil(FunctionRef<bool()> condition, Duration timeout) {
    return core_->runUntil(condition, detail::computeDeadline(timeout));
}

struct [[gnu::visibility("hidden")]] RunLoopThread::State {
    std::thread thread;
    RunLoopRef loop;
};

RunLoopThread::RunLoopThread() {
    std::promise<RunLoopRef> promise;
    std::future<RunLoopRef> started = promise.get_future();
    std::thread thread([promise = std::move(promise)]() mutable {
        std::optional<RunLoop> loop;
        try {
            promise.set_value(loop.emplace());
        } catch (...) {
            return promise.set_exception(std::current_exception());
        }
        loop->run();
    });
    try {
        const RunLoopRef loop = started.get();
        state_ = std::make_unique<State>(State{std::move(thread), loop});
    } catch (...) {
        if (thread.joinable())
            thread.detach();
        throw;
    }
}

RunLoopThread::~RunLoopThread() {
    if (LoopCore::from(state_->loop).isInherited()) {
        std::construct_at(
            &state_->thread); // The thread exists only in the parent, so its handle is abandoned.
        return;
    }
    state_->loop.stop();
    if (state_->loop.isOnThisThread())
        state_->thread.detach();
    else
        state_->thread.join();
}

const RunLoopRef& RunLoopThread::loop() const noexcept {
    return state_->loop;
}

constinit const Delivery Delivery::immediate;

Delivery Delivery::onThisThread() {
    if (!newestLoop)
        throw Error(ErrorCode::invalidState,
                    "this thread has no run loop: create a RunLoop first, or pass a loop "
                    "or Delivery::immediate");
    return *newestLoop;
}

} // namespace carob
