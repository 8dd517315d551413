#include <carob/Notifications/Task.h>

#include "TaskScope.h"

#include <carob/Runtime/Error.h>

#include <deque>
#include <thread>

namespace carob {
namespace detail {
namespace {

constinit thread_local std::coroutine_handle<> nextCoroutine;

/// The task whose background work is returning on this thread, or null.
constinit thread_local const TaskRoot* taskLeavingBackground = nullptr;

[[noreturn]] void throwLoopDestroyed() {
    throw Error(ErrorCode::cancelled, "cannot run a task on a run loop that has been destroyed");
}

/// Runs `step`, or defers it to the outermost call if the calls nest deeply, as they do when nested scopes
/// are cancelled.
void runWithBoundedDepth(Job step) noexcept {
    constexpr unsigned maxDepth = 16;
    constinit thread_local unsigned depth = 0;
    constinit thread_local std::deque<Job>* deferredSteps = nullptr;

    if (depth == maxDepth)
        return deferredSteps->push_back(std::move(step));
    if (++depth > 1) {
        step();
    } else {
        std::deque<Job> steps;
        deferredSteps = &steps;
        for (step(); !steps.empty(); steps.pop_front())
            steps.front()();
        deferredSteps = nullptr;
    }
    --depth;
}

} // namespace

void TaskFrame::destroy() noexcept {
    // A coroutine's locals may own other tasks, whose destruction recurses. Past this depth it is deferred
    // until the outermost call, through a FIFO list that reuses `awaiting` as its link.
    constexpr unsigned maxDepth = 64;
    constinit thread_local unsigned depth = 0;
    constinit thread_local TaskFrame* deferredFrames = nullptr;
    constinit thread_local TaskFrame* lastDeferredFrame = nullptr;

    unlinkFromAwaiting();
    if (depth == maxDepth) {
        (deferredFrames ? lastDeferredFrame->awaiting : deferredFrames) = this;
        lastDeferredFrame = this;
        return;
    }
    ++depth;
    for (TaskFrame* outermost = this; outermost;) {
        TaskFrame* frame = outermost;
        while (frame->awaited)
            frame = frame->awaited;
        while (frame != outermost) {
            *frame->owner = nullptr;
            std::exchange(frame, frame->awaiting)->coroutine.destroy();
        }
        outermost->coroutine.destroy();
        outermost = depth == 1 ? deferredFrames : nullptr;
        if (outermost)
            deferredFrames = std::exchange(outermost->awaiting, nullptr);
    }
    --depth;
}

void throwEmptyTask() {
    throw Error(ErrorCode::invalidState, "the task has already been started, or moved from");
}

Subscription TaskRoot::start(const RunLoopRef& loop, TaskFrame& frame, TaskRoot*& slot) {
    const std::coroutine_handle<> coroutine = frame.coroutine;
    auto* root = slot = new TaskRoot(loop, frame);
    Subscription subscription = loop.adopt(root);
    if (!root->resumeOn(loop, coroutine))
        throwLoopDestroyed();
    return subscription;
}

void TaskRoot::continueWith(std::coroutine_handle<> next) noexcept {
    nextCoroutine = next;
}

bool TaskRoot::resumeOn(const RunLoopRef& loop, std::coroutine_handle<> coroutine) {
    auto resume = [root = IntrusivePtr<TaskRoot>(this), coroutine] {
        if (const CallbackCall call{*root})
            for (auto next = coroutine; next; next = std::exchange(nextCoroutine, nullptr))
                next.resume();
    };
    // A task has at most one queued resumption, and would never finish if a full queue rejected it.
    return loop.enqueue(std::move(resume), WhenFull::exceed) == PostResult::queued;
}

void TaskRoot::moveTo(const RunLoopRef& loop, std::coroutine_handle<> coroutine) {
    if (loop.isClosed())
        throwLoopDestroyed();
    onLoopClose_ = loop.onClose([root = IntrusivePtr<TaskRoot>(this)] { root->cancelWithoutWaiting(); });
    loop_ = loop;
    if (!resumeOn(loop, coroutine))
        cancelWithoutWaiting();
}

void TaskRoot::finish(const std::exception_ptr& error) noexcept {
    if (scope_)
        scope_->childDidFinish(indexInScope_, error);
    else
        loop_.reportError(error);
    cancelWithoutWaiting();
}

bool TaskRoot::runBackgroundWork(FunctionRef<void()> work) {
    bool hasRun = false;
    {
        const CallbackCall call{*this};
        if (call) {
            work();
            hasRun = true;
        }
        taskLeavingBackground = this;
    }
    taskLeavingBackground = nullptr;
    return hasRun;
}

std::stop_token TaskRoot::getStopToken() {
    const SpinGuard guard(stopLock_);
    if (!stopSource_.stop_possible()) {
        stopSource_ = std::stop_source();
        if (isStopRequested_)
            stopSource_.request_stop();
    }
    return stopSource_.get_token();
}

void TaskRoot::requestStop() noexcept {
    std::stop_source source(std::nostopstate);
    {
        const SpinGuard guard(stopLock_);
        isStopRequested_ = true;
        source = stopSource_;
    }
    source.request_stop();
}

void TaskRoot::didCancel() noexcept {
    requestStop();
}

void TaskRoot::destroyFrame() noexcept {
    frame_.destroy();
    onLoopClose_ = {};
    if (const std::shared_ptr<TaskScope> scope = std::move(scope_))
        scope->childWasDestroyed(indexInScope_);
}

void TaskRoot::destroyFrameOnLoop() noexcept {
    // The deleter runs whether the loop runs, drops or rejects the job.
    const auto destroy = [](TaskRoot* root) {
        root->destroyFrame();
        root->release();
    };
    const RunLoopRef loop = loop_;
    retain();
    loop.enqueue([root = std::unique_ptr<TaskRoot, decltype(destroy)>(this)] {}, WhenFull::exceed);
}

void TaskRoot::destroyClosure() noexcept {
    if (taskLeavingBackground == this)
        return destroyFrameOnLoop();
    if (!childWork_)
        return destroyFrame();
    runWithBoundedDepth([root = IntrusivePtr<TaskRoot>(this)] {
        root->childWork_->cancelAndNotify([root, canceller = std::this_thread::get_id()] {
            if (canceller == std::this_thread::get_id() || root->loop_.isOnThisThread())
                runWithBoundedDepth([root] { root->destroyFrame(); });
            else
                root->destroyFrameOnLoop();
        });
    });
}

} // namespace detail

Awaitable<void> delay(RunLoopRef::Duration duration) {
    return Awaitable<void>(
        [duration](const Resumer<void>& resume) { return resume.loop().after(duration, resume); });
}

} // namespace carob
