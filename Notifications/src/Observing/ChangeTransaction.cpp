#include "ChangeTransaction.h"

#include "DependentKeyReports.h"
#include "PathWatcher.h"

#include <carob/Foundation/CollectionProxies.h>

namespace carob::detail {

CAROB_THREAD_LOCAL TransactionStack transactionStack{};

void FirstStepError::keepUnlessRepeatedCycle() noexcept {
    if (!std::exchange(hasFailed_, true) || !changeNesting.hasExceededLimit)
        return keepCurrent();
    try {
        throw;
    } catch (const Error& error) {
        if (error.code() != ErrorCode::cycle)
            keepCurrent();
    } catch (...) {
        keepCurrent();
    }
}

bool ChangeTransaction::isCovered(Instance& object, const ObservedKey& key, const ObserverLists& lists) {
    if (transactionStack.pendingReports)
        transactionStack.pendingReports->reportRemaining();
    if (lists.observation->findOpenTransaction(key.name.name()))
        return true;
    for (ChangeTransaction* other = transactionStack.innermost; other; other = other->outer_) {
        if (other->event_.object != &object)
            continue;
        const bool isAccessor = other->stage_ == Stage::changing && other->key_.hasToManyAccessors;
        if (other->key_.name != key.name)
            other->isForwarded_ |= isAccessor && key.isStoredCollection;
        else if (isAccessor ||
                 (other->stage_ == Stage::changing && (!other->edit_ || other->coversNestedChanges_)))
            return true;
        else if (other->stage_ == Stage::notifying)
            other->notifyRemainingObservers();
    }
    if (const DirectEdit& direct = transactionStack.directEdit;
        direct.object == &object && direct.key->name == key.name)
        return true;
    return transactionStack.batch && isInBatch(object, key);
}

void ChangeTransaction::runChange(Instance& object, const ObservedKey& key, const ObserverLists& lists,
                                  FunctionRef<void()> perform, ElementEdit* edit, bool coversNestedChanges) {
    if (!lists)
        return perform();
    const TransactionScope scope;
    if (transactionStack.innermost || transactionStack.batch || transactionStack.pendingReports ||
        transactionStack.directEdit.object || lists.observation->hasOpenTransaction())
        runNestedChange(object, key, lists, perform, edit, coversNestedChanges);
    else
        runTransaction(object, key, lists, perform, edit, coversNestedChanges);
}

void ChangeTransaction::runNestedChange(Instance& object, const ObservedKey& key, const ObserverLists& lists,
                                        FunctionRef<void()> perform, ElementEdit* edit,
                                        bool coversNestedChanges) {
    const Id retained(object); // Observers of an earlier change may release the object or change the lists.
    if (isCovered(object, key, lists))
        return perform();
    if (const ObserverLists currentLists(object, key); currentLists)
        runTransaction(object, key, currentLists, perform, edit, coversNestedChanges);
    else
        perform();
}

void ChangeTransaction::runTransaction(Instance& object, const ObservedKey& key, const ObserverLists& lists,
                                       FunctionRef<void()> perform, ElementEdit* edit,
                                       bool coversNestedChanges) {
    ChangeTransaction transaction(object, key, lists);
    transaction.coversNestedChanges_ = coversNestedChanges;
    if (edit)
        transaction.setEdit(*edit);
    transaction.push();
    transaction.notifyWillChange();
    try {
        perform();
    } catch (...) {
        transaction.notifyAfterFailure();
        throw;
    }
    transaction.notifyObservers();
    transaction.firstError_.rethrowIfAny();
}

void ChangeTransaction::setEdit(ElementEdit& edit) {
    if (edit.kind == ChangeKind::setting)
        return;
    const bool comparesSets = edit.isUnordered && !edit.isBoxed;
    if (!comparesSets || (!key_.isRounded && (key_.type->kind == TypeKind::set ||
                                              (key_.type->kind == TypeKind::object && !readSet().isNil()))))
        event_.edit = edit_ = &edit;
}

void ChangeTransaction::performSetChange(Instance& object, const ObservedKey& key, ChangeKind kind,
                                         FunctionRef<void()> perform) {
    ElementEdit edit{{kind}};
    edit.isUnordered = true;
    performEdit(object, key, edit, perform);
}

/// Returns a snapshot of the key's value, or nil if it is not a set.
Id ChangeTransaction::readSet() {
    AnyValue storage;
    const Id value = box(*key_.type, key_.read(*event_.object, storage));
    return getCollectionKind(value) == CollectionKind::set ? Id(Set::from(value)) : Id();
}

void ChangeTransaction::computeSetDifference() {
    const Id newValue = readSet();
    const Set newSet = newValue.isNil() ? Set() : Set::from(newValue);
    const Set oldSet = Set::from(oldSet_);
    const Set removed = oldSet - newSet;
    const Set inserted = newSet - oldSet;
    if (!removed.empty() || !inserted.empty())
        edit_->kind = removed.empty()    ? ChangeKind::insertion
                      : inserted.empty() ? ChangeKind::removal
                                         : ChangeKind::replacement;
    edit_->removed = edit_->kind == ChangeKind::insertion ? Id() : Id(removed);
    edit_->inserted = edit_->kind == ChangeKind::removal ? Id() : Id(inserted);
    edit_->isBoxed = true;
}

void ChangeTransaction::boxElementsInto(Id& elements, bool isForUndo) {
    if (key_.isReadByIndex) {
        const ArrayProxy array(event_.object, key_.keyPath);
        elements = boxElementsAt(*edit_, array.size(), [&](std::size_t index) { return array[index]; });
        return;
    }
    const void* collection = event_.newValue ? event_.newValue : key_.read(*event_.object, newValue_);
    elements = boxElements(*key_.type, collection, *edit_);
    if (isForUndo && key_.isRounded)
        edit_->exact = boxElements(*key_.type, collection, *edit_, true);
}

[[gnu::always_inline]] inline void ChangeTransaction::boxOldElements() {
    if (!edit_ || !(flags_ & needsElements))
        return;
    if (edit_->isUnordered) {
        if (!edit_->isBoxed)
            oldSet_ = readSet();
        return;
    }
    edit_->isBoxed = true;
    if (edit_->kind != ChangeKind::insertion)
        boxElementsInto(edit_->removed, true);
}

MergedCallbacks<Observer> ChangeTransaction::mergeObserverLists(unsigned flags) const {
    MergedCallbacks<Observer> merged;
    for (ObserverList* list : {lists_.first, lists_.second})
        merged.add(*list, [&](const Observer& observer) { return (observer.flags() & flags) == flags; });
    return merged;
}

void ChangeTransaction::notifyPriorObservers() {
    ChangeEvent prior = event_;
    prior.isPrior = true;
    AnyValue existing;
    if (edit_)
        boxOldElements();
    else if (flags_ & needsOldValue)
        prior.oldValue = key_.read(*event_.object, existing);
    const bool isFirstListNotified = (lists_.first->flags() & needsPrior) != 0;
    if (isFirstListNotified && lists_.second && (lists_.second->flags() & needsPrior))
        return notifyMergedPriorObservers(prior);
    ObserverList& list = isFirstListNotified || !lists_.second ? *lists_.first : *lists_.second;
    for (CallbackWalk walk(list); auto* observer = walk.next<Observer>();)
        if (observer->flags() & needsPrior)
            firstError_.attempt([&] { observer->route(prior, this); });
}

void ChangeTransaction::notifyMergedPriorObservers(const ChangeEvent& prior) {
    for (MergedCallbacks<Observer> merged = mergeObserverLists(needsPrior);
         Observer* observer = merged.next();)
        if (const CallbackCall call{*observer})
            firstError_.attempt([&] { observer->route(prior, this); });
}

void ChangeTransaction::notifyWillChange() {
    if (flags_ & needsPrior)
        firstError_.attempt([&] { notifyPriorObservers(); });
    // Read the old value last, because a prior observer may have written the key.
    firstError_.attempt([&] {
        if (edit_)
            boxOldElements();
        if (flags_ & (edit_ ? needsOldCollection : needsOldValue)) {
            key_.copy(*event_.object, oldValue_);
            detachMutableValue(oldValue_);
            event_.oldValue = oldValue_.get();
        }
    });
    stage_ = Stage::changing;
}

[[gnu::always_inline]] inline void ChangeTransaction::readNewValue() {
    // A getter copies the whole collection, which the observers of an edit rarely need.
    if (!edit_ || key_.isReadInPlace || (flags_ & needsNewCollection))
        event_.newValue = key_.read(*event_.object, newValue_);
    if (!oldSet_.isNil())
        computeSetDifference();
    else if (edit_ && edit_->isBoxed && !edit_->isUnordered && edit_->kind != ChangeKind::removal)
        boxElementsInto(edit_->inserted, edit_->kind == ChangeKind::insertion);
}

void ChangeTransaction::notifyAfterFailure() {
    // The value may be partly changed. An insertion or a removal that throws has no effect.
    if (edit_ && (edit_->isUnordered ? oldSet_.isNil() : edit_->kind != ChangeKind::replacement))
        return;
    onlyIfChanged_ = true;
    notifyObservers();
}

void ChangeTransaction::notifyObservers() {
    stage_ = Stage::reading;
    firstError_.attempt([&] {
        readNewValue();
        if (onlyIfChanged_ && (!(event_.oldValue || (edit_ && edit_->isBoxed)) || hasEqualValues(event_)))
            return;
        ObserverList* earlier = lists_.first;
        ObserverList* later = lists_.second;
        if (later && !earlier->precedes(*later)) {
            if (!later->precedes(*earlier))
                return notifyMergedLists();
            std::swap(earlier, later);
        }
        lastOrder_ = (later ? later : earlier)->getLastOrder();
        currentList_ = earlier;
        nextList_ = later;
        stage_ = Stage::notifying;
        notifyRemainingLists();
    });
    stage_ = Stage::done;
    if (nextCapture_)
        reportCaptures(); // These watchers were unlinked from the key, or the change failed.
}

void ChangeTransaction::notifyMergedLists() {
    MergedCallbacks<Observer> merged = mergeObserverLists(0);
    notifyEach(merged);
}

void ChangeTransaction::notifyRemainingObservers() {
    if (merged_)
        return notifyEach(*merged_);
    if (walk_) {
        CallbackWalk remaining(*currentList_, *walk_);
        notifyEach(remaining);
    }
    currentList_ = std::exchange(nextList_, nullptr);
    notifyRemainingLists();
}

[[gnu::always_inline]] inline void ChangeTransaction::notifyRemainingLists() {
    for (; currentList_ && stage_ == Stage::notifying; currentList_ = std::exchange(nextList_, nullptr)) {
        CallbackWalk walk(*currentList_);
        notifyEach(walk);
    }
    stage_ = Stage::done;
}

[[gnu::always_inline]] inline void ChangeTransaction::notifyEach(CallbackWalk& walk) {
    walk_ = &walk;
    while (stage_ == Stage::notifying) {
        Observer* observer = walk.next<Observer>();
        if (!observer)
            break;
        if (observer->order <= lastOrder_)
            notifyObserver(*observer);
    }
    walk_ = nullptr;
}

void ChangeTransaction::notifyEach(MergedCallbacks<Observer>& merged) {
    merged_ = &merged;
    stage_ = Stage::notifying;
    while (Observer* observer = merged.next())
        if (const CallbackCall call{*observer})
            notifyObserver(*observer);
    stage_ = Stage::done;
    merged_ = nullptr;
}

[[gnu::always_inline]] inline void ChangeTransaction::notifyObserver(Observer& observer) noexcept {
    // An observer that was added during the change may need a value that was not stored.
    const unsigned flags = observer.flags();
    if ((!event_.oldValue && (flags & (edit_ ? needsOldCollection : needsOldValue))) ||
        (edit_ && ((!edit_->isBoxed && (flags & needsElements)) ||
                   (!event_.newValue && (flags & needsNewCollection)))))
        return observer.didMissEvent();
    firstError_.attempt([&] { observer.route(event_, this); });
}

void ChangeTransaction::reportCaptures() noexcept {
    while (nextCapture_)
        reportNextCapture(nullptr);
}

void ChangeTransaction::addCapture(std::unique_ptr<PathCapture> capture) noexcept {
    PathCapture* const added = capture.release();
    (lastCapture_ ? lastCapture_->next : firstCapture_) = added;
    lastCapture_ = added;
    nextCapture_ = nextCapture_ ? nextCapture_ : added;
}

bool ChangeTransaction::reportCapture(const PathWatcher& watcher) {
    // Captures are in the order of the observer lists, so only the next one can belong to `watcher`.
    while (nextCapture_ && nextCapture_->watcher.isCancelled())
        reportNextCapture(nullptr);
    if (!nextCapture_ || &nextCapture_->watcher != &watcher)
        return false;
    reportNextCapture(&event_);
    return true;
}

[[gnu::always_inline]] inline void ChangeTransaction::reportNextCapture(const ChangeEvent* event) noexcept {
    PathCapture& capture = *std::exchange(nextCapture_, nextCapture_->next);
    firstError_.attempt([&] { capture.watcher.report(capture, *this, event, onlyIfChanged_); });
}

void ChangeTransaction::destroyCaptures() noexcept {
    while (firstCapture_)
        delete std::exchange(firstCapture_, firstCapture_->next);
}

} // namespace carob::detail
