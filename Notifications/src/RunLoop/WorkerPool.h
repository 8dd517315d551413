#pragma once

#include "ForkHandling.h"

#include <carob/Runtime/detail/IntrusivePtr.h>
#include <carob/Runtime/detail/SpinLock.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <semaphore>
#include <thread>
#include <vector>

namespace carob::detail {

/// A unit of work for a WorkerPool, which retains it from submit() until it has run or is withdrawn.
class PoolItem {
public:
    static constexpr std::size_t priorityCount = 5;

    virtual void retain() noexcept = 0;
    virtual void release() noexcept = 0;
    virtual void runOnWorker() noexcept = 0;

    std::uint8_t priority = 0; ///< Below `priorityCount`; higher runs first. Constant after submit().

protected:
    ~PoolItem() = default;

private:
    friend class WorkerPool;

    // Guarded by the pool's lock.
    std::uint8_t listIndex_ = 0;
    PoolItem* previous_ = nullptr;
    PoolItem* next_ = nullptr;
};

/// Runs items by priority, and then in the order in which they became ready, on threads that it starts on
/// demand. Thread-safe. Each thread retains the pool until shutDown().
///
/// A worker that finds no item yields a few times before it sleeps, and another worker is woken only if none
/// is searching. A stream of short items therefore causes no system call for each item.
///
/// A ready item first enters the Intake of its priority, so that a submitter does not contend with the
/// workers for the pool's lock. A holder of that lock moves the entire intake to the end of the priority's
/// list. Only the submitter that finds the intake empty takes the lock, to wake a worker. That wake-up also
/// covers the later items, because each worker that takes an item checks whether another worker is needed.
class WorkerPool final : public std::enable_shared_from_this<WorkerPool> {
public:
    WorkerPool(std::size_t maxConcurrency, bool isSuspended) noexcept
        : maxConcurrency_(maxConcurrency), isSuspended_(isSuspended) {}

    /// Adds `item`. It does not start unless it `isReady`.
    void submit(PoolItem& item, bool isReady) noexcept;

    /// Changes whether a submitted item may start. Returns false if a worker has already taken it.
    bool setReady(PoolItem& item, bool isReady) noexcept;

    /// Removes and releases `item`, which the caller also retains. Returns false if a worker has already
    /// taken it.
    bool withdraw(PoolItem& item) noexcept;

    void setSuspended(bool isSuspended) noexcept;
    void setMaxConcurrency(std::size_t maxConcurrency) noexcept;
    [[nodiscard]] bool isSuspended() noexcept;
    [[nodiscard]] std::size_t getMaxConcurrency() noexcept;

    /// Counts the items, except the running ones that `isFinished` accepts. It is called under the lock.
    [[nodiscard]] std::size_t countItems(bool (*isFinished)(PoolItem&)) noexcept;

    /// Returns every item, those that have not started before those that are running.
    [[nodiscard]] std::vector<IntrusivePtr<PoolItem>> copyItems();

    /// Blocks until the pool has no items.
    void waitUntilEmpty() noexcept;

    /// Ends the threads after their current items, and joins all but the calling one.
    void shutDown() noexcept;

    /// Whether the caller is one of the pool's threads.
    [[nodiscard]] bool isOnWorkerThread() const noexcept;

    /// True in a child that was forked after the pool was created. The child has none of its threads.
    [[nodiscard]] bool isInherited() const noexcept {
        return forkDepth_ != forkDepth.load(std::memory_order_relaxed);
    }

private:
    // The lists of ready items come first, indexed by priority.
    static constexpr std::uint8_t blockedList = PoolItem::priorityCount;
    static constexpr std::uint8_t runningList = blockedList + 1;

    struct ItemList {
        PoolItem* first = nullptr;
        PoolItem* last = nullptr;
    };

    /// The submitted items of one priority that are not yet in its list. Each intake has a cache line of its
    /// own, so that checking an unused priority causes no cache miss. Its lock is taken after the pool's.
    class alignas(64) Intake {
    public:
        /// Returns whether the intake was empty.
        bool push(PoolItem& item) noexcept;
        void takeItems(std::vector<PoolItem*>& emptyBuffer) noexcept;
        [[nodiscard]] bool isEmpty() const noexcept { return !hasItems_.load(); }

    private:
        SpinLock lock_;
        std::atomic<bool> hasItems_{false}; // Written under the lock.
        std::vector<PoolItem*> items_ CAROB_GUARDED_BY(lock_);
    };

    /// The system call that a change requires once the lock is released.
    enum class PendingAction { none, wakeWorker, startWorker, notifyEmpty };

    void link(PoolItem& item, std::uint8_t listIndex) noexcept CAROB_REQUIRES(lock_);
    void unlink(PoolItem& item) noexcept CAROB_REQUIRES(lock_);
    void drainIntake(std::uint8_t priority) noexcept CAROB_REQUIRES(lock_);
    void drainAllIntakes() noexcept CAROB_REQUIRES(lock_);
    [[nodiscard]] bool hasReadyItem() const noexcept CAROB_REQUIRES(lock_);
    [[nodiscard]] bool mayStartItem() const noexcept CAROB_REQUIRES(lock_);
    [[nodiscard]] PoolItem* takeReadyItem() noexcept CAROB_REQUIRES(lock_);
    [[nodiscard]] PendingAction planAction() noexcept CAROB_REQUIRES(lock_);
    void performAction(PendingAction action) noexcept;
    void startWorker() noexcept;
    void runWorker() noexcept;

    const unsigned forkDepth_ = trackForks();
    std::counting_semaphore<> wakeUps_{0};
    std::atomic<std::uint32_t> emptyEpoch_{0};

    Intake intakes_[PoolItem::priorityCount];

    alignas(64) SpinLock lock_;
    std::size_t maxConcurrency_ CAROB_GUARDED_BY(lock_);
    bool isSuspended_ CAROB_GUARDED_BY(lock_);
    bool isShutDown_ CAROB_GUARDED_BY(lock_) = false;
    bool hasEmptyWaiters_ CAROB_GUARDED_BY(lock_) = false;
    std::size_t itemCount_ CAROB_GUARDED_BY(lock_) = 0;
    std::size_t readyCount_ CAROB_GUARDED_BY(lock_) = 0;
    std::uint32_t runningCount_ CAROB_GUARDED_BY(lock_) = 0;
    std::uint32_t
        searchingCount_ CAROB_GUARDED_BY(lock_) = 0; // Includes workers that are starting or waking.
    std::uint32_t sleepingCount_ CAROB_GUARDED_BY(lock_) = 0;
    std::uint32_t startingCount_ CAROB_GUARDED_BY(lock_) = 0; // Threads that are not yet in `threads_`.
    ItemList lists_[runningList + 1] CAROB_GUARDED_BY(lock_);
    std::vector<PoolItem*> drainBuffer_ CAROB_GUARDED_BY(lock_); // Empty outside drainIntake().
    std::vector<std::thread> threads_ CAROB_GUARDED_BY(lock_);
};

} // namespace carob::detail
