#include "PathWatcher.h"

#include "PathLinker.h"

#include <carob/Foundation/detail/Collection.h>
#include <carob/Runtime/detail/Assert.h>

namespace carob::detail {

PathWatcher::PathWatcher(Observer& observer, Instance& root, std::string_view path, PathSteps steps,
                         const ObservedKey* key)
    : observer_(observer), root_(toWord(&root)), path_(path),
      cachedPath_(key ? std::nullopt : std::optional<CachedKeyPath>(path)), steps_(std::move(steps)),
      key_(key), aggregate_(key ? nullptr : AggregateCache::createForPath(path)) {}

void PathWatcher::relink() {
    if (relinkRequests_.fetch_add(1, std::memory_order_acq_rel) == 0)
        serveRelinkRequests();
}

void PathWatcher::serveRelinkRequests() {
    FirstStepError firstError;
    std::size_t served = 0;
    do {
        served = relinkRequests_.load(std::memory_order_acquire);
        CAROB_ASSERT(served != 0);
        firstError.attempt([&] { relinkOnce(); });
    } while (relinkRequests_.fetch_sub(served, std::memory_order_acq_rel) != served);
    firstError.rethrowIfAny();
}

void PathWatcher::relinkOnce() {
    ++round_;
    isIncremental_ = true;
    aggregatedList_ = nullptr;
    if (aggregate_)
        aggregate_->invalidate();
    FirstStepError firstError;
    if (const Id root(Adopt{}, isCancelled() ? 0 : root_.retainedWord()); !root.isNil())
        firstError.attempt([&] {
            Linker(*this, Linker::Mode::relink).traverse(root, {&steps_, 0, key_ ? Role::source : Role::end});
        });
    for (auto entry = links_.begin(); entry != links_.end();) {
        Attachment& attachment = entry->second;
        if (attachment.round == round_) {
            attachment.link->role.store(attachment.role, std::memory_order_relaxed);
            ++entry;
        } else {
            entry = detachLink(entry);
        }
    }
    firstError.rethrowIfAny();
}

PathWatcher::Attachments::iterator PathWatcher::detachLink(Attachments::iterator entry) {
    // Cancelling the observer waits for its running calls, so the link does not have to.
    if (entry->second.link)
        entry->second.link->cancelWithoutWaiting();
    entry->second.subscription.detach();
    return links_.erase(entry);
}

bool PathWatcher::tryWithExclusiveAccess(FunctionRef<bool()> operation) {
    if (std::size_t idle = 0; !relinkRequests_.compare_exchange_strong(idle, 1, std::memory_order_acq_rel))
        return false;
    bool hasSucceeded = false;
    try {
        hasSucceeded = isIncremental_ && operation();
    } catch (...) {
        hasSucceeded = false;
    }
    if (relinkRequests_.fetch_sub(1, std::memory_order_acq_rel) != 1)
        serveRelinkRequests();
    return hasSucceeded;
}

std::size_t PathWatcher::countElements(Receiver value) {
    return getCollectionKind(value) == CollectionKind::none ? 0 : getStorage(value.word()).size;
}

bool PathWatcher::applyEdit(const ObserverList& list, const ChangeEvent& event) {
    const ElementEdit& edit = *event.edit;
    const auto entry = links_.find(&list);
    if (!edit.isBoxed || entry == links_.end() || entry->second.visitCount != 1 ||
        !entry->second.hasOnePosition)
        return false;
    Position next = entry->second.position;
    if (++next.index == next.steps->size() || indexInKey((*next.steps)[next.index].key))
        return false;

    const ObservedKey& key = *list.key.load(std::memory_order_acquire);

    if (key.isStoredCollection && key.isReadInPlace) {
        // A size that does not match reveals a direct change of the collection, which was not reported.
        const std::size_t size = key.type->container
                                     ? key.type->container->size(event.newValue)
                                     : countElements(*static_cast<const Handle*>(event.newValue));
        const std::size_t oldSize = std::exchange(entry->second.elementCount, size);
        if (oldSize + countElements(edit.inserted) != size + countElements(edit.removed))
            return false;
    }
    Linker(*this, Linker::Mode::link).traverse(edit.inserted, next);
    Linker(*this, Linker::Mode::unlink).traverse(edit.removed, next);
    if (&list == aggregatedList_)
        aggregate_->applyEdit(edit);
    else if (aggregate_)
        aggregate_->invalidate();
    return isIncremental_;
}

bool PathWatcher::applyOperandChange(const ObserverList& list, const ChangeEvent& event) {
    const auto entry = links_.find(&list);
    if (!event.oldValue || !event.newValue || !aggregate_->isLastKeyOperand() || entry == links_.end() ||
        !entry->second.hasOnePosition ||
        entry->second.position != Position{&steps_, steps_.size() - 1, Role::source})
        return false;
    aggregate_->replaceOperand(box(*event.type, event.oldValue), box(*event.type, event.newValue),
                               entry->second.visitCount);
    return true;
}

void PathWatcher::markStale(Role role) noexcept {
    if (role == Role::branch)
        isStale_.store(true);
    if (aggregate_)
        isAggregateStale_.store(true);
}

void PathWatcher::readSlowPath(Instance& root, PathValue& value, bool isSnapshot) {
    if (key_) {
        key_->copy(root, value.other.emplace());
        if (isSnapshot)
            detachMutableValue(*value.other);
        value.address = value.other->get();
    } else {
        value.boxed = isSnapshot ? copyIfMutable(readPath(root)) : readPath(root);
        value.address = &value.boxed;
    }
}

Id PathWatcher::readPath(Instance& root) {
    Id value;
    const auto readAggregate = [&] {
        if (isAggregateStale_.exchange(false))
            aggregate_->invalidate();
        std::optional<Id> cached = aggregatedList_ ? aggregate_->read(root) : std::nullopt;
        value = cached.value_or(Id());
        return cached.has_value();
    };
    if (aggregate_ && tryWithExclusiveAccess(readAggregate))
        return value;
    try {
        return cachedPath_->getValue(root);
    } catch (const Error& error) {
        // An index that is currently out of range is treated as a nil value.
        if (error.code() != ErrorCode::outOfRange)
            throw;
        return {};
    }
}

void PathWatcher::handlePriorEvent(const Link& link, const ChangeEvent& event,
                                   ChangeTransaction& transaction) {
    const RootReference root(*this, transaction.getRetainedObject());
    if (!root || isCancelled())
        return;
    const void* const thisThread = &transactionStack;
    const Role role = link.role.load(std::memory_order_relaxed);
    if (capturedOn_.load() == thisThread)
        return markStale(role);
    const bool receivesPrior = (observer_.flags() & needsPrior) != 0;
    if (passesThrough(role, event))
        return receivesPrior ? deliver(makeEvent(*root, event)) : void();
    if (receivesPrior)
        reportPrior(*root);
    auto capture = std::make_unique<PathCapture>(*this, static_cast<const ObserverList&>(link.list()),
                                                 role == Role::branch);
    readOldValue(*root, capture->oldValue);
    const void* noThread = nullptr;
    capture->isExclusive = capturedOn_.compare_exchange_strong(noThread, thisThread);
    transaction.addCapture(std::move(capture));
}

void PathWatcher::reportPrior(Instance& root) {
    PathValue existing;
    if (observer_.flags() & needsOldValue)
        read(root, existing);
    deliver(makeEvent(root, {.type = getValueType(), .oldValue = existing.address, .isPrior = true}));
}

void PathWatcher::handleUncapturedEvent(const Link& link, const ChangeEvent& event,
                                        const ChangeTransaction& transaction) {
    const RootReference root(*this, transaction.getRetainedObject());
    if (!root || isCancelled())
        return;
    const Role role = link.role.load(std::memory_order_relaxed);
    markStale(role);
    if (capturedOn_.load() == &transactionStack)
        return;
    if (consumeStaleFlag())
        relink();
    if (passesThrough(role, event))
        deliver(makeEvent(*root, event));
}

void PathWatcher::report(PathCapture& capture, const ChangeTransaction& transaction, const ChangeEvent* event,
                         bool onlyIfChanged) {
    const bool isOnlyChange = capture.isExclusive;
    capture.releaseWatcher();
    const RootReference root(*this, transaction.getRetainedObject());
    if (!root || isCancelled())
        return;
    if (capture.isBranch || aggregate_ || isStale_.load())
        applyChange(capture, isOnlyChange ? event : nullptr);
    PathValue newValue;
    const ChangeEvent pathEvent = readChange(*root, capture.oldValue, newValue);
    if (!onlyIfChanged || (pathEvent.oldValue && !hasEqualValues(pathEvent)))
        deliver(pathEvent);
}

void PathWatcher::applyChange(const PathCapture& capture, const ChangeEvent* event) {
    if (consumeStaleFlag()) {
        relink();
    } else if (capture.isBranch) {
        if (!event || !event->edit ||
            !tryWithExclusiveAccess([&] { return applyEdit(*capture.list, *event); }))
            relink();
    } else if (aggregate_ && (!event || event->edit || !tryWithExclusiveAccess([&] {
                   return applyOperandChange(*capture.list, *event);
               }))) {
        isAggregateStale_.store(true);
    }
}

void PathWatcher::checkReadable() {
    PathValue value;
    read(*toInstance(root_.word()), value);
}

void PathWatcher::reportInitial() {
    Instance& root = *toInstance(root_.word());
    PathValue value;
    read(root, value);
    deliver(makeEvent(
        root,
        {.type = getValueType(), .oldValue = value.address, .newValue = value.address, .isInitial = true}));
}

} // namespace carob::detail
