#include <carob/Notifications/detail/ChildTasks.h>

#include "TaskScope.h"

#include <carob/Runtime/Error.h>

#include <format>

namespace carob::detail {
namespace {

/// Returns the awaiting task without suspending it.
struct CurrentTaskAwaiter : std::suspend_always {
    template <class P> bool await_suspend(std::coroutine_handle<P> coroutine) noexcept {
        root = coroutine.promise().root;
        return false;
    }
    [[nodiscard]] TaskRoot* await_resume() const noexcept { return root; }

    TaskRoot* root = nullptr;
};

/// Suspends a task until `scope` is drained. Meanwhile the scope is the task's child work.
struct DrainAwaiter : std::suspend_always {
    explicit DrainAwaiter(TaskScope& awaitedScope) noexcept : scope(awaitedScope) {}

    template <class P> void await_suspend(std::coroutine_handle<P> coroutine) {
        root = coroutine.promise().root;
        scope.notifyWhenDrained([task = IntrusivePtr<TaskRoot>(root), loop = root->loop(), coroutine] {
            task->resumeOn(loop, coroutine);
        });
        root->setChildWork(&scope);
    }
    void await_resume() const noexcept { root->setChildWork(nullptr); }

    TaskScope& scope;
    TaskRoot* root = nullptr;
};

Task<std::size_t> runChildren(std::vector<Task<>> children, TaskScope::StopCondition stopCondition) {
    if (children.empty() && stopCondition == TaskScope::StopCondition::firstCompletion)
        throw Error(ErrorCode::invalidArgument,
                    "whenAny needs at least one awaitable, but the range is empty");
    const TaskRoot* root = co_await CurrentTaskAwaiter();
    const auto scope = std::make_shared<TaskScope>(root->loop(), stopCondition, children.size());
    for (Task<>& child : children)
        scope->add(std::move(child));
    co_await DrainAwaiter(*scope);
    co_return scope->takeResult();
}

Task<> waitForScope(std::shared_ptr<TaskScope> scope) {
    do // A child may be added between the notification and the resumption.
        co_await DrainAwaiter(*scope);
    while (scope->countChildren() != 0);
    scope->takeResult();
}

} // namespace

Task<std::size_t> runAllChildren(std::vector<Task<>> children) {
    return runChildren(std::move(children), TaskScope::StopCondition::firstError);
}

Task<std::size_t> runUntilFirstChild(std::vector<Task<>> children) {
    return runChildren(std::move(children), TaskScope::StopCondition::firstCompletion);
}

Task<> runChildWithTimeout(Task<> child, RunLoopRef::Duration timeout) {
    std::vector<Task<>> children;
    children.reserve(2);
    children.push_back(std::move(child));
    children.push_back(awaitIntoSlot(delay(timeout), nullptr));
    const std::size_t finishedIndex = co_await runUntilFirstChild(std::move(children));
    if (finishedIndex != 0)
        throw Error(ErrorCode::timedOut,
                    std::format("the task did not finish within its timeout of {} ms",
                                std::chrono::duration<double, std::milli>(timeout).count()));
}

TaskGroupCore::TaskGroupCore(const RunLoopRef& loop, std::size_t maxConcurrency, bool cancelsOnError) {
    using enum TaskScope::StopCondition;
    if (maxConcurrency == 0)
        throw Error(ErrorCode::invalidArgument, "maxConcurrency must be at least 1, but is 0");
    scope_ = std::make_shared<TaskScope>(loop, cancelsOnError ? firstError : never, maxConcurrency);
}

TaskGroupCore::~TaskGroupCore() {
    if (countChildren() != 0)
        cancel();
}

void TaskGroupCore::add(Task<> child) {
    scope_->add(std::move(child));
}

void TaskGroupCore::cancel() noexcept {
    scope_->cancel();
}

std::size_t TaskGroupCore::countChildren() const {
    return scope_->countChildren();
}

Task<> TaskGroupCore::wait() const {
    return waitForScope(scope_);
}

} // namespace carob::detail
