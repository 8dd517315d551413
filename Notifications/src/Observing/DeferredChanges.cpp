/// \file
/// The transactions that stay open across several writes: manual changes and batches.

#include "ChangeTransaction.h"

#include <deque>
#include <unordered_set>

namespace carob::detail {

struct Batch {
    using ChangedKey = std::pair<const Instance*, const SelectorData*>;
    struct ChangedKeyHash {
        std::size_t operator()(const ChangedKey& changedKey) const noexcept { // Preserves locality.
            return reinterpret_cast<std::uintptr_t>(changedKey.first) + changedKey.second->hash;
        }
    };

    std::deque<ChangeTransaction> pending;
    std::unordered_set<ChangedKey, ChangedKeyHash> changedKeys;
    Batch* outer = nullptr; ///< An enclosing batch that is notifying its observers.
    bool isReporting = false;
};

bool ChangeTransaction::isInBatch(Instance& object, const ObservedKey& key) {
    Batch* batch = transactionStack.batch;
    const Batch::ChangedKey changedKey(&object, &key.name.data());
    for (const Batch* any = batch; any; any = any->outer)
        if (any->changedKeys.contains(changedKey))
            return true;
    if (!batch || batch->isReporting)
        return false;
    if (const ObserverLists lists(object, key); lists) {
        ChangeTransaction& added = batch->pending.emplace_back(object, key, lists);
        batch->changedKeys.insert(changedKey);
        added.notifyWillChange();
    }
    return true;
}

void ChangeTransaction::beginManualChange(Instance& object, const ObservedKey& key, const ElementEdit& edit) {
    ObserverLists lists(object, key);
    if (!lists)
        return;
    if (ChangeTransaction* open = lists.observation->findOpenTransaction(key.name.name())) {
        ++open->openCount_;
        return;
    }
    const TransactionScope scope;
    const Id retained(object);
    if (isCovered(object, key, lists) || !(lists = ObserverLists(object, key)))
        return;
    auto transaction = std::make_unique<ChangeTransaction>(object, key, lists);
    if (edit.kind != ChangeKind::setting) {
        transaction->ownedEdit_ = std::make_unique<ElementEdit>(edit);
        transaction->setEdit(*transaction->ownedEdit_);
    }
    transaction->push();
    transaction->notifyWillChange();
    transaction->pop();
    // Keep the reference if an observer released the last other one, because the caller still uses the
    // object.
    if (Header::count(object).load(std::memory_order_relaxed) > 2)
        transaction->object_ = {};
    lists.observation->storeOpenTransaction(std::move(transaction));
}

void ChangeTransaction::endManualChange(Instance& object, std::string_view key) {
    ObjectObservation& observation = *ObjectObservation::find(object);
    ChangeTransaction* open = isDeallocating(object) ? nullptr : observation.findOpenTransaction(key);
    if (!open || --open->openCount_ != 0)
        return;
    const std::unique_ptr<ChangeTransaction> transaction = observation.takeOpenTransaction(*open);
    transaction->object_ = Id(object);
    const TransactionScope scope;
    transaction->push();
    transaction->notifyObservers();
    transaction->firstError_.rethrowIfAny();
}

void ChangeTransaction::abandon() noexcept {
    reportCaptures();
    try {
        firstError_.rethrowIfAny();
    } catch (...) {
        reportUnclaimedError(std::current_exception());
    }
}

void ChangeTransaction::batch(FunctionRef<void()> changes) {
    if (transactionStack.batch && !transactionStack.batch->isReporting)
        return changes();
    const TransactionScope scope;
    Batch batch;
    batch.outer = std::exchange(transactionStack.batch, &batch);
    FirstStepError firstError;
    firstError.attempt(changes);
    batch.isReporting = true;
    for (; !batch.pending.empty(); batch.pending.pop_front()) {
        ChangeTransaction& transaction = batch.pending.front();
        batch.changedKeys.erase({transaction.event_.object, &transaction.key_.name.data()});
        transaction.push();
        transaction.notifyObservers();
        firstError.attempt([&] { transaction.firstError_.rethrowIfAny(); });
    }
    transactionStack.batch = batch.outer;
    firstError.rethrowIfAny();
}

} // namespace carob::detail
