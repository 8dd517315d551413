#include "TaskScope.h"

#include <carob/Runtime/Error.h>

namespace carob::detail {

TaskScope::~TaskScope() {
    loop_.reportError(firstError_);
}

void TaskScope::add(Task<> child) {
    {
        const MutexLock lock(mutex_);
        if (isStopping_)
            return;
        queued_.push_back(std::move(child));
    }
    advance();
}

void TaskScope::startChild(std::size_t index, Task<> child) {
    Promise<void>& promise = child.getPromise();
    const std::coroutine_handle<> coroutine = promise.coroutine;
    const IntrusivePtr<TaskRoot> root(new TaskRoot(loop_, promise));
    child.frame_ = nullptr;
    promise.root = root.get();
    root->scope_ = shared_from_this();
    root->indexInScope_ = index;
    loop_.adopt(root.get()).detach();

    MutexLock lock(mutex_);
    if (const auto entry = running_.find(index); entry != running_.end())
        entry->second.root = root;
    const bool isStopping = isStopping_;
    lock.unlock();
    if (isStopping || !root->resumeOn(loop_, coroutine))
        root->cancelWithoutWaiting();
}

void TaskScope::advance() noexcept {
    MutexLock lock(mutex_);
    while (!isStopping_ && !queued_.empty() && running_.size() < maxConcurrency_) {
        Task<> child = std::move(queued_.front());
        queued_.pop_front();
        const std::size_t index = nextIndex_++;
        running_.try_emplace(running_.end(), index);
        lock.unlock();
        startChild(index, std::move(child));
        lock.lock();
    }
    if (!running_.empty() || !queued_.empty() || activeCancelCount_ != 0)
        return;
    std::vector<Job> completions = std::exchange(completions_, {});
    lock.unlock();
    for (Job& completion : completions)
        completion();
}

void TaskScope::cancel() noexcept {
    const std::shared_ptr<TaskScope> retained = shared_from_this();
    MutexLock lock(mutex_);
    isStopping_ = true;
    ++activeCancelCount_;
    std::deque<Task<>> discarded = std::exchange(queued_, {});
    std::vector<IntrusivePtr<TaskRoot>> roots;
    for (const auto& [index, child] : running_)
        if (child.root)
            roots.push_back(child.root);
    lock.unlock();

    discarded.clear();
    // Outside a callback, cancel() waits for background work, so all of that work is asked to stop first.
    for (const IntrusivePtr<TaskRoot>& root : roots)
        root->requestStop();
    for (const IntrusivePtr<TaskRoot>& root : roots)
        root->cancel();

    lock.lock();
    --activeCancelCount_;
    lock.unlock();
    advance();
}

void TaskScope::cancelAndNotify(Job completion) noexcept {
    cancel();
    notifyWhenDrained(std::move(completion));
}

void TaskScope::notifyWhenDrained(Job completion) {
    const std::shared_ptr<TaskScope> retained = shared_from_this(); // `completion` may release the scope.
    {
        const MutexLock lock(mutex_);
        completions_.push_back(std::move(completion));
    }
    advance();
}

std::size_t TaskScope::takeResult() {
    const MutexLock lock(mutex_);
    const bool wasStopped = std::exchange(isStopping_, false);
    const std::optional<std::size_t> index = std::exchange(firstFinishedIndex_, std::nullopt);
    if (firstError_)
        std::rethrow_exception(std::exchange(firstError_, nullptr));
    if (wasStopped && !(stopCondition_ == StopCondition::firstCompletion && index))
        throw Error(ErrorCode::cancelled,
                    "the child tasks were cancelled, or the run loop of one was destroyed");
    return index.value_or(0);
}

std::size_t TaskScope::countChildren() {
    const MutexLock lock(mutex_);
    return queued_.size() + running_.size();
}

void TaskScope::childDidFinish(std::size_t index, const std::exception_ptr& error) noexcept {
    MutexLock lock(mutex_);
    running_[index].isFinished = true;
    if (isStopping_)
        return;
    if (!firstFinishedIndex_)
        firstFinishedIndex_ = index;
    const bool isLaterError = error && firstError_;
    if (!firstError_)
        firstError_ = error;
    const bool shouldStop = stopCondition_ == StopCondition::firstCompletion ||
                            (error && stopCondition_ == StopCondition::firstError);
    isStopping_ = shouldStop;
    lock.unlock();
    if (isLaterError)
        loop_.reportError(error);
    if (shouldStop)
        cancel();
}

void TaskScope::childWasDestroyed(std::size_t index) noexcept {
    MutexLock lock(mutex_);
    const auto entry = running_.extract(index);
    const bool wasLoopDestroyed = !entry.mapped().isFinished && !isStopping_;
    isStopping_ |= wasLoopDestroyed;
    lock.unlock();
    if (wasLoopDestroyed)
        cancel();
    else
        advance();
}

} // namespace carob::detail
