#pragma once

/// \file
/// Wraps any awaitable in a child task, for the combinators and TaskGroup.

#include <carob/Notifications/Task.h>

#include <optional>
#include <variant>
#include <vector>

namespace carob::detail {

template <class A>
concept Awaiter = requires(std::remove_cvref_t<A>& awaiter) { awaiter.await_resume(); };

/// A Task, an Awaitable, an Operation, or another type that a Task can await.
template <class A>
concept AnyAwaitable =
    Awaiter<A> || requires(A&& awaitable) { std::forward<A>(awaitable).operator co_await(); };

/// Returns an awaitable that a child task can own. A move-only lvalue is moved from, because awaiting
/// consumes it.
template <class A> auto takeAwaitable(A&& awaitable) {
    using Decayed = std::remove_cvref_t<A>;
    if constexpr (requires { Decayed::hasOwningAwaiter; })
        return std::forward<A>(awaitable).operator co_await();
    else if constexpr (std::is_copy_constructible_v<Decayed>)
        return Decayed(std::forward<A>(awaitable));
    else
        return Decayed(std::move(awaitable)); // NOLINT(bugprone-move-forwarding-reference)
}

template <class A> decltype(auto) resumeAwaitable(A& awaitable) {
    if constexpr (Awaiter<A>)
        return awaitable.await_resume();
    else
        return std::move(awaitable).operator co_await().await_resume();
}

/// The type of `co_await` on an `A`.
template <class A>
using AwaitResult = std::decay_t<decltype(resumeAwaitable(std::declval<std::remove_cvref_t<A>&>()))>;

template <class T> using NonVoid = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

/// The result of an `A` as an element of a tuple or a variant.
template <class A> using StoredResult = NonVoid<AwaitResult<A>>;

/// Awaits `awaitable`, and stores its result in the optional that `slot` points to, unless `slot` is
/// `nullptr`.
template <class A, class Slot> Task<> awaitIntoSlot(A awaitable, [[maybe_unused]] Slot slot) {
    using Operand = std::conditional_t<Awaiter<A>, A&, A&&>;
    if constexpr (std::is_null_pointer_v<Slot>) {
        static_cast<void>(co_await static_cast<Operand>(awaitable));
    } else if constexpr (std::is_void_v<AwaitResult<A>>) {
        co_await static_cast<Operand>(awaitable);
        slot->emplace();
    } else {
        slot->emplace(co_await static_cast<Operand>(awaitable));
    }
}

// GCC warns about a coroutine frame in a header that holds a local lambda, although no other unit can name
// it.
#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

/// Awaits the result of `function`, which stays alive meanwhile, so that a lambda coroutine may use its
/// captures.
template <class F, class Slot> Task<> callAndAwaitIntoSlot(F function, Slot slot) {
    co_await awaitIntoSlot(takeAwaitable(function()), std::move(slot));
}

#ifndef __clang__
#pragma GCC diagnostic pop
#endif

/// Runs `children` concurrently until all have finished or one throws.
CAROB_EXPORT Task<std::size_t> runAllChildren(std::vector<Task<>> children);

/// Runs `children` concurrently until one finishes, and returns its index.
CAROB_EXPORT Task<std::size_t> runUntilFirstChild(std::vector<Task<>> children);

/// Runs `child` for at most `timeout`. Errors: timedOut.
CAROB_EXPORT Task<> runChildWithTimeout(Task<> child, RunLoopRef::Duration timeout);

/// The part of TaskGroup that does not depend on the result type.
class CAROB_EXPORT TaskGroupCore {
public:
    TaskGroupCore(const RunLoopRef& loop, std::size_t maxConcurrency, bool cancelsOnError);
    TaskGroupCore(const TaskGroupCore&) = delete;
    TaskGroupCore& operator=(const TaskGroupCore&) = delete;
    ~TaskGroupCore();

    void add(Task<> child);
    void cancel() noexcept;
    [[nodiscard]] std::size_t countChildren() const;
    [[nodiscard]] Task<> wait() const;

private:
    std::shared_ptr<TaskScope> scope_;
};

} // namespace carob::detail
