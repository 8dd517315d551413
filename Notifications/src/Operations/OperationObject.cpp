#include "OperationObject.h"

#include <carob/Notifications/detail/JobCallback.h>
#include <carob/Notifications/detail/LoopSupport.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/BlockExchange.h>
#include <carob/Runtime/detail/Mutex.h>

#include <format>
#include <unordered_set>

namespace carob::detail {

CAROB_DEFINE_CLASS(OperationObject, "CarobOperation");

namespace {

constinit thread_local OperationObject* runningOperation = nullptr;

/// A status is changed before its observers are notified, so that one that is added concurrently cannot miss
/// the change. While the notifying thread reads the old value, this overrides the status for that thread.
struct StatusOverride {
    const OperationObject* operation = nullptr;
    std::uint8_t status = 0;
};
constinit thread_local StatusOverride statusOverride;

/// Serializes the cycle check of each added dependency with the addition.
constinit Mutex dependencyGraphMutex;

/// Returns the memory of finished operations from the workers to the threads that create operations.
constinit BlockExchange operationBlocks(sizeof(OperationObject));
static_assert(BlockCache::binOf(sizeof(OperationObject)) < BlockCache::binCount);

} // namespace

void OperationObject::Item::retain() noexcept {
    Header::retain(owner);
}

void OperationObject::Item::release() noexcept {
    Header::release(owner);
    operationBlocks.donateFullBin();
}

OperationObject::OperationObject(Job&& work, const OperationOptions& options)
    : work_(std::move(work)), ignoresFailedDependencies_(options.ignoreFailedDependencies) {
    operationBlocks.refillEmptyBin();
    item_.priority = std::to_underlying(std::min(options.priority, OperationPriority::veryHigh));
    if (!options.name.empty())
        extras_ = std::make_unique<Extras>(options.name);
}

OperationObject::~OperationObject() {
    if (error_ && !isErrorHandled_)
        reportUnhandledError(error_);
    if (!extras_ || hasStatus(finished))
        return;
    DependencyResults results;
    finish(nullptr, true, results);
    propagateResults(results);
}

OperationObject* OperationObject::findRunning() noexcept {
    return runningOperation;
}

std::uint8_t OperationObject::readObservedStatus() const noexcept {
    return statusOverride.operation == this ? statusOverride.status : status_.load();
}

bool OperationObject::isExecutingBody() const {
    return (readObservedStatus() & executing) != 0;
}

bool OperationObject::isFinishedBody() const {
    return (readObservedStatus() & finished) != 0;
}

bool OperationObject::isCancelledBody() const {
    return (readObservedStatus() & cancelled) != 0;
}

void OperationObject::notifyObservers(std::uint8_t oldStatus, std::uint8_t changedBits) noexcept {
    if (!observationOf(*this)) [[likely]]
        return;
    constexpr std::pair<StatusBit, std::string_view> keys[]{
        {cancelled, "isCancelled"}, {executing, "isExecuting"}, {finished, "isFinished"}};
    for (const auto& [bit, key] : keys) {
        if ((changedBits & bit) == 0)
            continue;
        const StatusOverride outer = std::exchange(statusOverride, {this, oldStatus});
        try {
            changeValueForKey(this, key, [&] { statusOverride = {}; });
        } catch (...) {
            reportUnhandledError(std::current_exception());
        }
        statusOverride = outer;
    }
}

OperationObject::Extras& OperationObject::getExtras() {
    if (!extras_)
        extras_ = std::make_unique<Extras>();
    return *extras_;
}

std::string OperationObject::describeForError() {
    const SpinGuard guard(lock_);
    return extras_ && !extras_->name.empty() ? std::format("operation '{}'", extras_->name) : "an operation";
}

std::exception_ptr OperationObject::makeCancellationError() {
    return std::make_exception_ptr(Error(ErrorCode::cancelled, describeForError() + " was cancelled"));
}

void OperationObject::submitTo(WorkerPool& pool) {
    const SpinGuard guard(lock_);
    if (std::exchange(wasSubmitted_, true))
        throw Error(ErrorCode::invalidState, "the operation has already been added to a queue");
    if (isClaimed_)
        return;
    pool_ = &pool;
    pool.submit(item_, unfinishedDependencyCount_ == 0);
}

bool OperationObject::claimUnstarted() noexcept {
    if (isClaimed_ || (pool_ && !pool_->withdraw(item_)))
        return false;
    pool_ = nullptr;
    return isClaimed_ = wasSkipped_ = true;
}

void OperationObject::run() noexcept {
    bool shouldRun = false;
    {
        const SpinGuard guard(lock_);
        isClaimed_ = true;
        pool_ = nullptr;
        shouldRun = !hasStatus(cancelled);
        if (shouldRun)
            status_.store(executing);
    }
    std::exception_ptr error;
    if (shouldRun) {
        notifyObservers(0, executing);
        runningOperation = this;
        try {
            work_();
        } catch (...) {
            error = std::current_exception();
        }
        runningOperation = nullptr;
    }
    DependencyResults results;
    finish(std::move(error), false, results);
    propagateResults(results);
}

void OperationObject::finish(std::exception_ptr error, bool isCancellation,
                             DependencyResults& results) noexcept {
    std::destroy_at(&work_); // Assigning an empty job would first move this one.
    std::construct_at(&work_);
    std::vector<Ref<OperationObject>> dependents;
    IntrusivePtr<CallbackList> handlers;
    std::uint8_t oldStatus = 0;
    // A cancellation error is created outside the lock, in a second pass.
    for (;; error = makeCancellationError()) {
        const SpinGuard guard(lock_);
        oldStatus = status_.load(std::memory_order_relaxed);
        isCancellation = isCancellation || (oldStatus & cancelled) != 0;
        if (isCancellation && !error)
            continue;
        if (extras_) {
            dependents.swap(extras_->dependents);
            extras_->dependencies.clear();
            handlers = std::move(extras_->finishHandlers);
        }
        error_ = error;
        isErrorHandled_ = isCancellation;
        status_.store(isCancellation ? finished | cancelled : finished);
        break;
    }
    notifyObservers(oldStatus, oldStatus ^ status_.load(std::memory_order_relaxed));
    if (handlers) {
        for (CallbackWalk walk(*handlers); auto* handler = walk.next<JobCallback>();) {
            try {
                handler->job();
            } catch (...) {
                reportUnhandledError(std::current_exception());
            }
        }
        handlers->close();
    }
    for (Ref<OperationObject>& dependent : dependents) {
        if (error && !dependent->ignoresFailedDependencies_ && !dependent->hasStatus(finished))
            static_cast<void>(retrieveError()); // The dependent inherits the duty to report it.
        results.push_back({std::move(dependent), error, isCancellation});
    }
}

void OperationObject::propagateResults(DependencyResults& results) noexcept {
    for (std::size_t index = 0; index < results.size(); ++index) {
        DependencyResult result = std::move(results[index]);
        OperationObject& dependent = *result.dependent;
        bool shouldFail = false;
        {
            const SpinGuard guard(dependent.lock_);
            --dependent.unfinishedDependencyCount_;
            if (result.error && !dependent.ignoresFailedDependencies_)
                shouldFail = dependent.claimUnstarted();
            else if (dependent.unfinishedDependencyCount_ == 0 && dependent.pool_)
                dependent.pool_->setReady(dependent.item_, true);
        }
        if (shouldFail)
            dependent.finish(std::move(result.error), result.isCancelled, results);
    }
}

void OperationObject::cancel() noexcept {
    const Ref<OperationObject> retained(this);
    std::stop_source stopSource(std::nostopstate);
    bool isUnstarted = false;
    std::uint8_t oldStatus = 0;
    {
        const SpinGuard guard(lock_);
        oldStatus = status_.load(std::memory_order_relaxed);
        if ((oldStatus & (finished | cancelled)) != 0)
            return;
        isUnstarted = claimUnstarted();
        if (!isUnstarted)
            status_.store(oldStatus | cancelled);
        if (extras_)
            stopSource = extras_->stopSource;
    }
    if (!isUnstarted) {
        notifyObservers(oldStatus, cancelled);
        stopSource.request_stop();
        return;
    }
    DependencyResults results;
    finish(nullptr, true, results);
    propagateResults(results);
}

std::optional<bool> OperationObject::findPath(const OperationObject& target, EdgeDirection direction,
                                              std::size_t maxEdgeCount, Operations& reached) {
    const bool isForward = direction == EdgeDirection::toDependents;
    const std::size_t firstIndex = reached.size();
    reached.emplace_back(this);
    std::unordered_set<const OperationObject*> visited;
    for (std::size_t index = firstIndex; index < reached.size(); ++index) {
        if (reached[index].get() == &target)
            return true;
        if (!reached[index] || !visited.insert(reached[index].get()).second)
            continue;
        OperationObject& operation = *reached[index];
        const SpinGuard guard(operation.lock_);
        const Extras* extras = operation.extras_.get();
        if (!extras)
            continue;
        const std::size_t edgeCount = isForward ? extras->dependents.size() : extras->dependencies.size();
        if (reached.size() - firstIndex + edgeCount > maxEdgeCount)
            return std::nullopt;
        for (std::size_t edge = 0; edge < edgeCount; ++edge)
            reached.push_back(isForward ? extras->dependents[edge] : extras->dependencies[edge].lock());
    }
    return false;
}

// A search from either end gives the answer. Trying both with a growing limit costs about as much as the
// smaller one, so a chain is cheap to build in any order.
bool OperationObject::hasTransitiveDependent(OperationObject& candidate, Operations& reached) {
    for (std::size_t maxEdgeCount = 4;; maxEdgeCount *= 4) {
        if (const auto result = findPath(candidate, EdgeDirection::toDependents, maxEdgeCount, reached))
            return *result;
        if (const auto result =
                candidate.findPath(*this, EdgeDirection::toDependencies, maxEdgeCount, reached))
            return *result && !hasStatus(finished);
    }
}

void OperationObject::addDependency(OperationObject& dependency) {
    DependencyResults results;
    Operations reached;
    {
        const MutexLock graphLock(dependencyGraphMutex);
        bool mayFormCycle = this == &dependency;
        {
            const SpinGuard guard(dependency.lock_);
            mayFormCycle = mayFormCycle || dependency.unfinishedDependencyCount_ != 0;
        }
        if (mayFormCycle && hasTransitiveDependent(dependency, reached))
            throw Error(ErrorCode::cycle, std::format("making {} depend on {} would form a dependency cycle",
                                                      describeForError(), dependency.describeForError()));
        {
            const SpinGuard guard(lock_);
            if (wasSkipped_)
                return;
            if (isClaimed_ || (pool_ && !pool_->setReady(item_, false)))
                throw Error(ErrorCode::invalidState,
                            "cannot add a dependency to an operation that has started");
            getExtras().dependencies.emplace_back(Ref<OperationObject>(&dependency));
            ++unfinishedDependencyCount_;
        }
        const SpinGuard guard(dependency.lock_);
        if (!dependency.hasStatus(finished))
            return dependency.getExtras().dependents.push_back(Ref<OperationObject>(this));
        dependency.isErrorHandled_ |= !ignoresFailedDependencies_;
        results.push_back({Ref<OperationObject>(this), dependency.error_, dependency.hasStatus(cancelled)});
    }
    propagateResults(results);
}

Subscription OperationObject::addFinishHandler(Job handler) {
    {
        const SpinGuard guard(lock_);
        if (!hasStatus(finished)) {
            IntrusivePtr<CallbackList>& handlers = getExtras().finishHandlers;
            if (!handlers)
                handlers = IntrusivePtr<CallbackList>::adopt(new CallbackList);
            return handlers->add(new JobCallback(std::move(handler)));
        }
    }
    handler();
    return {};
}

std::stop_token OperationObject::getStopToken() {
    const SpinGuard guard(lock_);
    std::stop_source& source = getExtras().stopSource;
    if (!source.stop_possible()) {
        source = std::stop_source();
        if (hasStatus(cancelled))
            source.request_stop();
    }
    return source.get_token();
}

std::exception_ptr OperationObject::retrieveError() {
    const SpinGuard guard(lock_);
    isErrorHandled_ = isErrorHandled_ || error_;
    return error_;
}

} // namespace carob::detail
