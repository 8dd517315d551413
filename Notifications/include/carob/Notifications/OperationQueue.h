#pragma once

/// \file
/// Runs operations on threads of its own. `<carob/carob.h>` does not include this header.

#include <carob/Notifications/Operation.h>

namespace carob {

namespace detail {
class WorkerPool;
}

/// The configuration of an OperationQueue.
struct OperationQueueOptions {
    /// The maximum number of operations that run at once. By default, the number of processors.
    std::optional<std::size_t> maxConcurrency = {};

    bool isSuspended = false; ///< Whether the queue starts no operation until setSuspended() resumes it.
};

/// Runs operations by priority once their dependencies have finished. It starts up to `maxConcurrency`
/// threads on demand and shares them with nothing else, so an operation may block.
///
///     OperationQueue queue({.maxConcurrency = 2});
///     const auto download = queue.add([&](std::stop_token token) { return fetch(url, token); });
///     const auto index = queue.add([=] { buildIndex(download.get()); }, {.dependencies = {download}});
///     co_await index;
///
/// Ownership: the destructor cancels the unfinished operations, and waits for those that are running. To let
/// all of them complete, call waitUntilIdle() first. Threads: every member is thread-safe. A forked child
/// must create a queue of its own. Re-entry: an operation may add and cancel operations, and destroy the
/// queue.
class CAROB_EXPORT OperationQueue final {
public:
    /// Creates an empty queue. Errors: invalidArgument if `options.maxConcurrency` is 0.
    explicit OperationQueue(const OperationQueueOptions& options = {});
    OperationQueue(const OperationQueue&) = delete;
    OperationQueue& operator=(const OperationQueue&) = delete;
    ~OperationQueue();

    /// Adds an operation that calls `work`, which takes a `std::stop_token` or no arguments.
    ///
    /// If `work` returns a Task or an Awaitable, the operation awaits it on a run loop of the operation's
    /// thread, and counts against `maxConcurrency` until it finishes. Errors: invalidState in a forked child.
    template <detail::OperationWork F>
    Operation<detail::OperationResult<F>> add(F work, const OperationOptions& options = {}) {
        Operation<detail::OperationResult<F>> operation(std::move(work), options);
        add(operation);
        return operation;
    }

    /// Adds an operation that awaits `task` on a run loop of the operation's thread.
    template <class T> Operation<T> add(Task<T> task, const OperationOptions& options = {}) {
        return add([task = std::move(task)]() mutable { return std::move(task); }, options);
    }

    /// Adds an existing `operation`. Errors: invalidState if it has been added to a queue before.
    void add(const AnyOperation& operation);

    /// Cancels every unfinished operation. It does not wait.
    void cancelAll();

    /// Blocks until the queue has no unfinished operations. Errors: invalidState inside one of them.
    void waitUntilIdle() const;

    /// Waits, without blocking the loop, until the queue has no unfinished operations. It retrieves no
    /// exceptions.
    [[nodiscard]] Task<> wait() const;

    /// The number of unfinished operations.
    [[nodiscard]] std::size_t size() const noexcept;

    /// Sets whether the queue refrains from starting operations. Those that are running continue.
    void setSuspended(bool isSuspended) noexcept;

    /// Whether the queue is suspended.
    [[nodiscard]] bool isSuspended() const noexcept;

    /// Sets the maximum number of operations that run at once. Errors: invalidArgument if `count` is 0.
    void setMaxConcurrency(std::size_t count);

    /// The maximum number of operations that run at once.
    [[nodiscard]] std::size_t maxConcurrency() const noexcept;

private:
    std::shared_ptr<detail::WorkerPool> pool_;
    std::atomic<bool> isBeingDestroyed_{false};
};

} // namespace carob
