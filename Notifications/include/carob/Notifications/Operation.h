#pragma once

/// \file
/// A unit of work for an OperationQueue. `<carob/carob.h>` does not include this header.

#include <carob/Notifications/detail/ChildTasks.h>
#include <carob/Runtime/Id.h>

#include <string>

namespace carob {

struct OperationOptions;
template <class T = void> class Operation;

/// The order in which a queue starts its ready operations. Those of equal priority start in the order in
/// which they became ready.
enum class OperationPriority : std::uint8_t { veryLow, low, normal, high, veryHigh };

namespace detail {

class OperationObject;

/// Returns the stop token of the operation that this thread is running.
CAROB_EXPORT std::stop_token getRunningOperationStopToken();

/// Runs `task` on a run loop of its own, until it finishes or the running operation is cancelled.
CAROB_EXPORT void runOperationTask(Task<> task);

} // namespace detail

/// A handle to an operation of any result type. Copies refer to the same operation.
///
/// The keys `isExecuting`, `isFinished` and `isCancelled` can be observed, as in
/// `observe(operation, "isFinished", handler)`. Observers run on the thread that changes the state.
///
/// Ownership: a queue retains its unfinished operations. The work's captures are destroyed before the
/// operation finishes. Threads: every member is thread-safe. Errors: an exception of the work that is never
/// retrieved, or one of an observer, is reported as an unhandled error.
class CAROB_EXPORT AnyOperation {
public:
    AnyOperation(const AnyOperation&) noexcept = default; ///< Moving also copies, so no handle is empty.
    AnyOperation&
    operator=(const AnyOperation&) noexcept = default; ///< Makes this handle refer to another operation.
    ~AnyOperation() = default;

    /// Returns the object that key-value coding and observing use.
    operator Receiver() const noexcept { return object_; }

    /// Whether the work has started and not finished.
    [[nodiscard]] bool isExecuting() const noexcept;

    /// Whether the operation has succeeded, has failed, or has ended after a cancellation.
    [[nodiscard]] bool isFinished() const noexcept;

    /// Whether the operation, or a dependency that it requires, was cancelled before it finished.
    [[nodiscard]] bool isCancelled() const noexcept;

    /// Finishes the operation if it has not started, and otherwise requests a stop on its token; a coroutine
    /// is destroyed where it is suspended. Retrieving the result then throws cancelled. It does not wait.
    void cancel() const noexcept;

    /// Makes this operation start only after `dependency` has finished.
    /// Errors: cycle if `dependency` depends on this operation; invalidState if this operation has started.
    void addDependency(const AnyOperation& dependency) const;

    /// Calls `handler` once the operation has finished, on the thread that finishes it. If it has already
    /// finished, calls `handler` immediately. Errors: invalidArgument for an empty `handler`.
    Subscription onFinish(Job handler) const;

    /// Blocks until the operation has finished. Errors: invalidState inside the operation's own work.
    void waitUntilFinished() const;

    /// Returns the exception with which the operation finished, or null.
    [[nodiscard]] std::exception_ptr getError() const;

    /// Whether both handles refer to the same operation.
    friend bool operator==(const AnyOperation& a, const AnyOperation& b) noexcept {
        return a.object_.word() == b.object_.word();
    }

    /// \cond
    /// Suspends a task until the operation finishes. An owning awaiter cancels the operation with the task.
    class CAROB_EXPORT CompletionAwaiter;
    CompletionAwaiter operator co_await() const&;
    CompletionAwaiter operator co_await() &&;
    static constexpr bool hasOwningAwaiter = true;
    /// \endcond

protected:
    /// \cond
    AnyOperation(Job&& work, const OperationOptions& options);
    void rethrowError() const;
    /// \endcond

private:
    friend class detail::OperationObject;

    Id object_;
};

/// The configuration of an operation.
struct OperationOptions {
    OperationPriority priority = OperationPriority::normal; ///< Orders it among its queue's ready operations.
    std::vector<AnyOperation> dependencies = {}; ///< Operations, of any queue, that must finish first.
    std::string name = {};                       ///< Identifies the operation in error messages.

    /// Whether it runs although a dependency has failed or was cancelled. If false, it fails with that
    /// dependency's error instead.
    bool ignoreFailedDependencies = false;
};

/// \cond
class AnyOperation::CompletionAwaiter : detail::ChildWork {
public:
    CompletionAwaiter(const AnyOperation& operation, bool isOwner) noexcept
        : operation_(operation), isOwner_(isOwner) {}
    CompletionAwaiter(CompletionAwaiter&& other) noexcept
        : operation_(other.operation_), isOwner_(std::exchange(other.isOwner_, false)) {}
    ~CompletionAwaiter();

    [[nodiscard]] bool await_ready() const noexcept { return operation_.isFinished(); }
    template <class P> void await_suspend(std::coroutine_handle<P> coroutine) {
        suspendTask(*coroutine.promise().root, coroutine);
    }
    void await_resume();

private:
    void suspendTask(detail::TaskRoot& root, std::coroutine_handle<> coroutine);
    void cancelAndNotify(Job completion) noexcept override;

    AnyOperation operation_;
    bool isOwner_;
    detail::TaskRoot* root_ = nullptr;
    Subscription resumption_;
};

inline AnyOperation::CompletionAwaiter AnyOperation::operator co_await() const& {
    return {*this, false};
}

inline AnyOperation::CompletionAwaiter AnyOperation::operator co_await() && {
    return {*this, true};
}

namespace detail {

template <class R> struct OperationResultOf {
    using Type = R;
};
template <class T> struct OperationResultOf<Task<T>> {
    using Type = T;
};
template <class T> struct OperationResultOf<Awaitable<T>> {
    using Type = T;
};

/// A standard container claims to be copyable whatever its elements are.
template <class T> inline constexpr bool isCopyableResult = std::is_copy_constructible_v<T>;
template <class T> inline constexpr bool isCopyableResult<std::vector<T>> = isCopyableResult<T>;

template <class F>
concept OperationWork = std::is_invocable_v<F&> || std::is_invocable_v<F&, std::stop_token>;

template <class F> using OperationResult = typename OperationResultOf<WorkResult<F>>::Type;

} // namespace detail
/// \endcond

/// A handle to an operation whose work returns a `T`.
///
/// `co_await operation` returns the result or rethrows the exception, without blocking the loop. The result
/// is copied, unless `T` is move-only. Cancelling the awaiting task does not affect an operation that is
/// awaited as an lvalue. An rvalue, as in `co_await queue.add(work)`, is the task's child, and is cancelled
/// with it.
template <class T> class Operation : public AnyOperation {
    using Slot = std::conditional_t<std::is_void_v<T>, std::nullptr_t,
                                    std::shared_ptr<std::optional<detail::NonVoid<T>>>>;

public:
    /// Creates an operation that belongs to no queue yet; see OperationQueue::add() for the forms of `work`.
    /// Releasing its last handle without adding it to a queue cancels it.
    template <detail::OperationWork F>
    explicit Operation(F work, const OperationOptions& options = {}) : Operation(makeSlot(), work, options) {}

    Operation(const Operation&) noexcept = default; ///< Moving also copies, so no handle is empty.
    Operation&
    operator=(const Operation&) noexcept = default; ///< Makes this handle refer to another operation.
    ~Operation() = default;

    /// Blocks until the operation has finished, and returns its result.
    /// Errors: the work's exception; cancelled; those of waitUntilFinished().
    T get() const {
        waitUntilFinished();
        rethrowError();
        return readSlot(slot_);
    }

    /// \cond
    struct ResultAwaiter final : CompletionAwaiter {
        ResultAwaiter(const Operation& operation, bool isOwner) noexcept
            : CompletionAwaiter(operation, isOwner), slot(operation.slot_) {}
        T await_resume() {
            CompletionAwaiter::await_resume();
            return readSlot(slot);
        }
        Slot slot;
    };
    ResultAwaiter operator co_await() const& { return {*this, false}; }
    ResultAwaiter operator co_await() && { return {*this, true}; }
    /// \endcond

private:
    template <class F>
    Operation(const Slot& slot, F& work, const OperationOptions& options)
        : AnyOperation([slot, work = std::move(work)]() mutable { runWork(work, slot); }, options),
          slot_(slot) {}

    static Slot makeSlot() {
        if constexpr (std::is_void_v<T>)
            return nullptr;
        else
            return std::make_shared<std::optional<T>>();
    }

    template <class F> static void runWork(F& work, [[maybe_unused]] const Slot& slot) {
        const auto invoke = [&] {
            return detail::invokeWithStopToken(work, detail::getRunningOperationStopToken);
        };
        if constexpr (!std::is_same_v<detail::WorkResult<F>, detail::OperationResult<F>>)
            detail::runOperationTask(detail::callAndAwaitIntoSlot(invoke, slot));
        else if constexpr (std::is_void_v<T>)
            static_cast<void>(invoke());
        else
            slot->emplace(invoke());
    }

    static T readSlot([[maybe_unused]] const Slot& slot) {
        if constexpr (detail::isCopyableResult<T>)
            return **slot;
        else if constexpr (!std::is_void_v<T>)
            return std::move(**slot);
    }

    Slot slot_;
};

/// Deduces the result type from `work`.
template <detail::OperationWork F>
Operation(F work, const OperationOptions& options = {}) -> Operation<detail::OperationResult<F>>;

} // namespace carob
