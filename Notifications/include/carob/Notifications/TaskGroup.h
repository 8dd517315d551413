#pragma once

/// \file
/// A dynamic set of child tasks with a concurrency limit. `<carob/carob.h>` does not include this header.

#include <carob/Notifications/detail/ChildTasks.h>

#include <limits>

namespace carob {

namespace detail {
template <class T> using ResultList = std::conditional_t<std::is_void_v<T>, void, std::vector<NonVoid<T>>>;
}

/// The configuration of a TaskGroup.
struct TaskGroupOptions {
    /// The maximum number of children that have started and not ended.
    std::size_t maxConcurrency = std::numeric_limits<std::size_t>::max();

    /// Whether an exception cancels the other children. If false, they continue, and every exception after
    /// the first goes to the loop's error handler.
    bool cancelOnError = true;
};

/// Runs child tasks on this thread's loop, starting them in the order added. `TaskGroup<T>` collects their
/// results, and `TaskGroup<>` discards them.
///
///     TaskGroup<Page> group({.maxConcurrency = 8});
///     for (const URL& url : urls)
///         group.add(loadPage(url));
///     const std::vector<Page> pages = co_await group.wait();
///
/// Ownership: destroying the group cancels its children, like Subscription::cancel(), and passes an exception
/// that wait() has not thrown to the loop's error handler. Cancelling a task that is suspended in wait()
/// cancels the children too, and that task's locals outlive them. Threads: use it on the thread that created
/// it. Re-entry: a child may add children or cancel the group.
template <class T = void> class TaskGroup {
public:
    /// Creates an empty group. Errors: invalidArgument if `options.maxConcurrency` is 0.
    explicit TaskGroup(const TaskGroupOptions& options = {})
        : core_(RunLoop::current(), options.maxConcurrency, options.cancelOnError) {}

    /// Adds `awaitable` as a child. From a cancellation or a cancelling exception until wait() throws it, the
    /// group discards added children.
    template <detail::AnyAwaitable A> void add(A&& awaitable) {
        core_.add(detail::awaitIntoSlot(detail::takeAwaitable(std::forward<A>(awaitable)), addSlot()));
    }

    /// Adds a child that calls `function` when it starts, and awaits the result. `function` lives as long as
    /// the child, so it may be a lambda coroutine with captures.
    template <class F>
        requires detail::AnyAwaitable<std::invoke_result_t<F&>>
    void add(F function) {
        core_.add(detail::callAndAwaitIntoSlot(std::move(function), addSlot()));
    }

    /// Waits until the group has no children. Returns their results in the order added, unless `T` is `void`.
    /// The group can then be used again. Errors: the first exception of a child; cancelled after cancel().
    [[nodiscard]] Task<detail::ResultList<T>> wait() {
        if constexpr (std::is_void_v<T>)
            return core_.wait();
        else
            return collectResults(core_.wait(), resultSlots_);
    }

    /// Cancels the children that have started, and discards the others.
    void cancel() noexcept { core_.cancel(); }

    /// The number of children that are queued or running.
    [[nodiscard]] std::size_t size() const { return core_.countChildren(); }

private:
    using Slot = std::optional<detail::NonVoid<T>>;
    using Slots = std::vector<std::shared_ptr<Slot>>;

    auto addSlot() {
        if constexpr (std::is_void_v<T>)
            return nullptr;
        else
            return resultSlots_->emplace_back(std::make_shared<Slot>());
    }

    static Task<detail::ResultList<T>> collectResults(Task<> children, std::shared_ptr<Slots> resultSlots) {
        try {
            co_await children;
        } catch (...) {
            resultSlots->clear();
            throw;
        }
        std::vector<T> results;
        results.reserve(resultSlots->size());
        for (const std::shared_ptr<Slot>& slot : std::exchange(*resultSlots, {}))
            results.push_back(std::move(*slot).value());
        co_return results;
    }

    std::shared_ptr<Slots> resultSlots_ = std::is_void_v<T> ? nullptr : std::make_shared<Slots>();
    detail::TaskGroupCore core_;
};

} // namespace carob
