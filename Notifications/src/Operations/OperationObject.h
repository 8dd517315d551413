#pragma once

#include "RunLoop/WorkerPool.h"

#include <carob/Notifications/Observing.h>
#include <carob/Notifications/Operation.h>
#include <carob/Runtime/Weak.h>

namespace carob::detail {

/// The state of an operation.
///
/// A dependency retains its dependents until it finishes, and they refer to it weakly, so the graph has no
/// retain cycle. A thread that holds an operation's lock may take its pool's, and never another operation's.
/// `pool_` is valid under the lock, because a pool is shut down only after its operations have finished or
/// are running on its threads.
class OperationObject : public Object {
    CAROB_LIBRARY_CLASS(OperationObject, Object)
public:
    enum StatusBit : std::uint8_t { executing = 1, finished = 2, cancelled = 4 };

    OperationObject(Job&& work, const OperationOptions& options);
    ~OperationObject();

    static OperationObject& from(const AnyOperation& operation) noexcept {
        return static_cast<OperationObject&>(*toInstance(operation.object_.word()));
    }
    static OperationObject& from(PoolItem& item) noexcept { return static_cast<Item&>(item).owner; }

    /// The operation whose work this thread is running, or null.
    [[nodiscard]] static OperationObject* findRunning() noexcept;

    CAROB_COMPUTED(isExecuting, bool, ManualNotice, ReadOnly);
    CAROB_COMPUTED(isFinished, bool, ManualNotice, ReadOnly);
    CAROB_COMPUTED(isCancelled, bool, ManualNotice, ReadOnly);

    [[nodiscard]] bool hasStatus(StatusBit bit) const noexcept { return (status_.load() & bit) != 0; }

    void submitTo(WorkerPool& pool);
    void addDependency(OperationObject& dependency);
    void cancel() noexcept;
    Subscription addFinishHandler(Job handler);
    [[nodiscard]] std::stop_token getStopToken();

    /// Returns the error of a finished operation, which is then no longer reported as unhandled.
    [[nodiscard]] std::exception_ptr retrieveError();

private:
    struct Item final : PoolItem {
        explicit Item(OperationObject& operation) noexcept : owner(operation) {}
        void retain() noexcept override;
        void release() noexcept override;
        void runOnWorker() noexcept override { owner.run(); }
        OperationObject& owner;
    };

    /// The members that most operations never need.
    struct Extras {
        std::string name;
        std::stop_source stopSource{std::nostopstate};
        std::vector<Ref<OperationObject>> dependents;
        std::vector<Weak<OperationObject>> dependencies;
        IntrusivePtr<CallbackList> finishHandlers;
    };

    /// A dependent that has yet to learn the result of a finished dependency.
    struct DependencyResult {
        Ref<OperationObject> dependent;
        std::exception_ptr error;
        bool isCancelled;
    };
    using DependencyResults = std::vector<DependencyResult>;

    void run() noexcept;
    Extras& getExtras() CAROB_REQUIRES(lock_);

    /// Prevents the work from starting, and obliges the caller to call finish(). Returns false if it is too
    /// late.
    bool claimUnstarted() noexcept CAROB_REQUIRES(lock_);

    /// Finishes a claimed or running operation, and appends its dependents to `results`.
    void finish(std::exception_ptr error, bool isCancellation, DependencyResults& results) noexcept;
    static void propagateResults(DependencyResults& results) noexcept;

    enum class EdgeDirection : std::uint8_t { toDependents, toDependencies };
    using Operations = std::vector<Ref<OperationObject>>;

    /// Whether `candidate` is this operation, or waits for it directly or indirectly. `reached` retains the
    /// visited operations, so that the caller can release them after it unlocks the graph.
    [[nodiscard]] bool hasTransitiveDependent(OperationObject& candidate, Operations& reached);

    /// Whether a path of unfinished operations leads to `target`, or nothing if `maxEdgeCount` edges do not
    /// decide it.
    [[nodiscard]] std::optional<bool> findPath(const OperationObject& target, EdgeDirection direction,
                                               std::size_t maxEdgeCount, Operations& reached);
    [[nodiscard]] std::string describeForError();
    [[nodiscard]] std::exception_ptr makeCancellationError();

    /// The status as the getters return it, which is the old one while observers read the old value.
    [[nodiscard]] std::uint8_t readObservedStatus() const noexcept;
    void notifyObservers(std::uint8_t oldStatus, std::uint8_t changedBits) noexcept;

    Item item_{*this};
    Job work_; // Used only by the thread that runs or claims the operation.
    const bool ignoresFailedDependencies_;
    std::atomic<std::uint8_t> status_{0}; // Written under the lock.
    SpinLock lock_;
    bool isClaimed_ CAROB_GUARDED_BY(lock_) = false;
    bool wasSkipped_ CAROB_GUARDED_BY(lock_) = false; // Claimed, and not by a worker.
    bool wasSubmitted_ CAROB_GUARDED_BY(lock_) = false;
    bool isErrorHandled_ CAROB_GUARDED_BY(lock_) = false;
    std::size_t unfinishedDependencyCount_ CAROB_GUARDED_BY(lock_) = 0;
    WorkerPool* pool_ CAROB_GUARDED_BY(lock_) = nullptr;
    std::exception_ptr error_ CAROB_GUARDED_BY(lock_);
    std::unique_ptr<Extras> extras_ CAROB_GUARDED_BY(lock_);
};

} // namespace carob::detail
