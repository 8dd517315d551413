#include "WorkerPool.h"

#include <carob/Notifications/detail/LoopSupport.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <system_error>

namespace carob::detail {
namespace {

constinit thread_local const WorkerPool* poolOfThisThread = nullptr;

} // namespace

void WorkerPool::link(PoolItem& item, std::uint8_t listIndex) noexcept {
    ItemList& list = lists_[listIndex];
    item.listIndex_ = listIndex;
    item.next_ = nullptr;
    item.previous_ = std::exchange(list.last, &item);
    (item.previous_ ? item.previous_->next_ : list.first) = &item;
    ++itemCount_;
    readyCount_ += listIndex < blockedList ? 1 : 0;
    runningCount_ += listIndex == runningList ? 1 : 0;
}

void WorkerPool::unlink(PoolItem& item) noexcept {
    CAROB_ASSERT(itemCount_ != 0);
    ItemList& list = lists_[item.listIndex_];
    (item.previous_ ? item.previous_->next_ : list.first) = item.next_;
    (item.next_ ? item.next_->previous_ : list.last) = item.previous_;
    --itemCount_;
    readyCount_ -= item.listIndex_ < blockedList ? 1 : 0;
    runningCount_ -= item.listIndex_ == runningList ? 1 : 0;
}

bool WorkerPool::Intake::push(PoolItem& item) noexcept {
    const SpinGuard guard(lock_);
    items_.push_back(&item);
    if (items_.size() != 1)
        return false;
    hasItems_.store(true);
    return true;
}

void WorkerPool::Intake::takeItems(std::vector<PoolItem*>& emptyBuffer) noexcept {
    const SpinGuard guard(lock_);
    items_.swap(emptyBuffer);
    hasItems_.store(false);
}

void WorkerPool::drainIntake(std::uint8_t priority) noexcept {
    constexpr std::size_t maxRetainedCapacity = 4096;
    if (intakes_[priority].isEmpty())
        return;
    intakes_[priority].takeItems(drainBuffer_);
    for (PoolItem* item : drainBuffer_)
        link(*item, priority);
    drainBuffer_.clear();
    if (drainBuffer_.capacity() > maxRetainedCapacity)
        drainBuffer_.shrink_to_fit();
}

void WorkerPool::drainAllIntakes() noexcept {
    for (std::uint8_t priority = 0; priority < PoolItem::priorityCount; ++priority)
        drainIntake(priority);
}

bool WorkerPool::hasReadyItem() const noexcept {
    return readyCount_ != 0 || !std::ranges::all_of(intakes_, &Intake::isEmpty);
}

bool WorkerPool::mayStartItem() const noexcept {
    return runningCount_ < maxConcurrency_ && !isSuspended_ && !isShutDown_;
}

PoolItem* WorkerPool::takeReadyItem() noexcept {
    if (!mayStartItem())
        return nullptr;
    for (std::uint8_t priority = PoolItem::priorityCount; priority-- != 0;) {
        if (!lists_[priority].first)
            drainIntake(priority);
        if (PoolItem* item = lists_[priority].first) {
            unlink(*item);
            link(*item, runningList);
            return item;
        }
    }
    return nullptr;
}

WorkerPool::PendingAction WorkerPool::planAction() noexcept {
    if (itemCount_ == 0 && hasEmptyWaiters_ && !hasReadyItem()) {
        hasEmptyWaiters_ = false;
        return PendingAction::notifyEmpty;
    }
    if (searchingCount_ != 0 || !mayStartItem() || !hasReadyItem())
        return PendingAction::none;
    ++searchingCount_;
    if (sleepingCount_ != 0) {
        --sleepingCount_;
        return PendingAction::wakeWorker;
    }
    ++startingCount_;
    return PendingAction::startWorker;
}

void WorkerPool::performAction(PendingAction action) noexcept {
    if (action == PendingAction::wakeWorker) {
        wakeUps_.release();
    } else if (action == PendingAction::startWorker) {
        startWorker();
    } else if (action == PendingAction::notifyEmpty) {
        emptyEpoch_.fetch_add(1);
        emptyEpoch_.notify_all();
    }
}

void WorkerPool::startWorker() noexcept {
    const std::shared_ptr<WorkerPool> retained = shared_from_this();
    try {
        std::thread thread([retained] { retained->runWorker(); });
        const SpinGuard guard(lock_);
        threads_.push_back(std::move(thread));
        --startingCount_;
    } catch (const std::system_error&) {
        // The existing workers take the item. Without any, the next change of the pool tries again.
        bool hasWorkers = false;
        {
            const SpinGuard guard(lock_);
            --startingCount_;
            --searchingCount_;
            drainAllIntakes();
            hasWorkers = !threads_.empty();
        }
        if (!hasWorkers)
            reportUnhandledError(std::current_exception());
    }
}

void WorkerPool::runWorker() noexcept {
    constexpr unsigned maxYieldCount = 16;
    poolOfThisThread = this;
    PoolItem* finished = nullptr;
    for (unsigned yieldCount = 0;;) {
        PoolItem* item = nullptr;
        auto action = PendingAction::none;
        bool shouldSleep = false;
        bool shouldExit = false;
        {
            const SpinGuard guard(lock_);
            if (finished)
                unlink(*finished);
            else
                --searchingCount_;
            item = takeReadyItem();
            shouldExit = isShutDown_;
            shouldSleep = !item && yieldCount == maxYieldCount;
            if (!item && !shouldExit)
                ++(shouldSleep ? sleepingCount_ : searchingCount_);
            action = planAction();
        }
        performAction(action);
        if (finished)
            finished->release();
        finished = item;
        yieldCount = item || shouldSleep ? 0 : yieldCount + 1;
        if (item)
            item->runOnWorker();
        else if (shouldExit)
            return;
        else if (shouldSleep)
            wakeUps_.acquire();
        else
            std::this_thread::yield();
    }
}

void WorkerPool::submit(PoolItem& item, bool isReady) noexcept {
    CAROB_ASSERT(item.priority < PoolItem::priorityCount);
    item.retain();
    if (isReady && !intakes_[item.priority].push(item))
        return;
    auto action = PendingAction::none;
    {
        const SpinGuard guard(lock_);
        if (!isReady)
            link(item, blockedList);
        action = planAction();
    }
    performAction(action);
}

bool WorkerPool::setReady(PoolItem& item, bool isReady) noexcept {
    auto action = PendingAction::none;
    {
        const SpinGuard guard(lock_);
        drainIntake(item.priority);
        if (item.listIndex_ == runningList)
            return false;
        unlink(item);
        link(item, isReady ? item.priority : blockedList);
        action = planAction();
    }
    performAction(action);
    return true;
}

bool WorkerPool::withdraw(PoolItem& item) noexcept {
    const std::shared_ptr<WorkerPool> retained = shared_from_this(); // An empty pool may be shut down.
    auto action = PendingAction::none;
    {
        const SpinGuard guard(lock_);
        drainIntake(item.priority);
        if (item.listIndex_ == runningList)
            return false;
        unlink(item);
        action = planAction();
    }
    performAction(action);
    item.release();
    return true;
}

void WorkerPool::setSuspended(bool isSuspended) noexcept {
    auto action = PendingAction::none;
    {
        const SpinGuard guard(lock_);
        isSuspended_ = isSuspended;
        action = planAction();
    }
    performAction(action);
}

void WorkerPool::setMaxConcurrency(std::size_t maxConcurrency) noexcept {
    auto action = PendingAction::none;
    {
        const SpinGuard guard(lock_);
        maxConcurrency_ = maxConcurrency;
        action = planAction();
    }
    performAction(action);
}

bool WorkerPool::isSuspended() noexcept {
    const SpinGuard guard(lock_);
    return isSuspended_;
}

std::size_t WorkerPool::getMaxConcurrency() noexcept {
    const SpinGuard guard(lock_);
    return maxConcurrency_;
}

std::size_t WorkerPool::countItems(bool (*isFinished)(PoolItem&)) noexcept {
    const SpinGuard guard(lock_);
    drainAllIntakes();
    std::size_t count = itemCount_;
    for (PoolItem* item = lists_[runningList].first; item; item = item->next_)
        count -= isFinished(*item) ? 1 : 0;
    return count;
}

std::vector<IntrusivePtr<PoolItem>> WorkerPool::copyItems() {
    std::vector<IntrusivePtr<PoolItem>> items;
    const SpinGuard guard(lock_);
    drainAllIntakes();
    items.reserve(itemCount_);
    for (const ItemList& list : lists_)
        for (PoolItem* item = list.first; item; item = item->next_)
            items.emplace_back(item);
    return items;
}

void WorkerPool::waitUntilEmpty() noexcept {
    std::uint32_t epoch = 0;
    for (;; emptyEpoch_.wait(epoch)) {
        const SpinGuard guard(lock_);
        if (itemCount_ == 0 && !hasReadyItem())
            return;
        hasEmptyWaiters_ = true;
        epoch = emptyEpoch_.load();
    }
}

void WorkerPool::shutDown() noexcept {
    std::vector<std::thread> threads;
    std::uint32_t sleepingCount = 0;
    for (unsigned attempt = 0;; backOff(attempt++)) {
        const SpinGuard guard(lock_);
        isShutDown_ = true;
        if (startingCount_ != 0)
            continue;
        threads.swap(threads_);
        sleepingCount = std::exchange(sleepingCount_, 0);
        searchingCount_ += sleepingCount;
        break;
    }
    wakeUps_.release(sleepingCount);
    for (std::thread& thread : threads) {
        if (thread.get_id() == std::this_thread::get_id())
            thread.detach();
        else
            thread.join();
    }
}

bool WorkerPool::isOnWorkerThread() const noexcept {
    return poolOfThisThread == this;
}

} // namespace carob::detail
