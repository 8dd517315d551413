#include <carob/Notifications/OperationQueue.h>

#include "OperationObject.h"

#include <carob/Runtime/Error.h>

#include <algorithm>

namespace carob {

using detail::OperationObject;
using detail::WorkerPool;

namespace {

std::size_t requirePositiveConcurrency(std::size_t count) {
    if (count == 0)
        throw Error(ErrorCode::invalidArgument, "maxConcurrency must be at least 1, but is 0");
    return count;
}

void requireOwnPool(const WorkerPool& pool) {
    if (pool.isInherited()) [[unlikely]]
        throw Error(
            ErrorCode::invalidState,
            "the operation queue belongs to the parent process; create a new OperationQueue after fork()");
}

Task<> waitForPoolOperations(std::shared_ptr<WorkerPool> pool) {
    for (bool hasWaited = true; std::exchange(hasWaited, false);) {
        for (const auto& item : pool->copyItems()) {
            OperationObject& operation = OperationObject::from(*item);
            if (operation.hasStatus(OperationObject::finished))
                continue;
            hasWaited = true;
            const auto start = [&](const Resumer<void>& resume) {
                return operation.addFinishHandler(resume);
            };
            co_await Awaitable<void>(start);
        }
    }
}

} // namespace

OperationQueue::OperationQueue(const OperationQueueOptions& options)
    : pool_(std::make_shared<WorkerPool>(options.maxConcurrency
                                             ? requirePositiveConcurrency(*options.maxConcurrency)
                                             : std::max(1U, std::thread::hardware_concurrency()),
                                         options.isSuspended)) {}

OperationQueue::~OperationQueue() {
    if (pool_->isInherited())
        return;
    isBeingDestroyed_.store(true);
    pool_->setSuspended(true);
    cancelAll();
    pool_->shutDown();
}

void OperationQueue::add(const AnyOperation& operation) {
    requireOwnPool(*pool_);
    OperationObject::from(operation).submitTo(*pool_);
    if (isBeingDestroyed_.load()) // The destructor is waiting for the caller, which may wait for `operation`.
        operation.cancel();
}

void OperationQueue::cancelAll() {
    requireOwnPool(*pool_);
    for (const auto& item : pool_->copyItems())
        OperationObject::from(*item).cancel();
}

void OperationQueue::waitUntilIdle() const {
    requireOwnPool(*pool_);
    if (pool_->isOnWorkerThread())
        throw Error(ErrorCode::invalidState, "an operation cannot wait until its own queue is idle");
    pool_->waitUntilEmpty();
}

Task<> OperationQueue::wait() const {
    requireOwnPool(*pool_);
    return waitForPoolOperations(pool_);
}

std::size_t OperationQueue::size() const noexcept {
    return pool_->countItems([](detail::PoolItem& item) {
        return OperationObject::from(item).hasStatus(OperationObject::finished);
    });
}

void OperationQueue::setSuspended(bool isSuspended) noexcept {
    pool_->setSuspended(isSuspended);
}

bool OperationQueue::isSuspended() const noexcept {
    return pool_->isSuspended();
}

void OperationQueue::setMaxConcurrency(std::size_t count) {
    pool_->setMaxConcurrency(requirePositiveConcurrency(count));
}

std::size_t OperationQueue::maxConcurrency() const noexcept {
    return pool_->getMaxConcurrency();
}

} // namespace carob
