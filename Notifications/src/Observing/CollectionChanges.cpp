/// \file
/// Changes of several elements, which proxies and manual notification report, and changes of dictionary
/// entries.

#include <carob/Notifications/Observing.h>

#include "ChangeTransaction.h"
#include "DirectWrite.h"

#include <carob/Foundation/CollectionProxies.h>
#include <carob/Foundation/detail/ASCII.h>

#include <ranges>

namespace carob {
namespace detail {

ElementEdit makeIndexedEdit(ChangeKind kind, const IndexSet& indexes) {
    const std::span<const Range> runs = indexes.ranges();
    if (runs.size() > 1)
        return {{kind, runs[0].location, indexes.size()}, indexes};
    return runs.empty() ? ElementEdit{{kind}} : ElementEdit{{kind, runs[0].location, runs[0].length}};
}

ElementEdit toElementEdit(const ObservedKey& key, const BulkEdit& edit) {
    if (edit.isUnordered && key.isRounded) // Only the whole value can be restored exactly.
        return {};
    ElementEdit result = makeIndexedEdit(edit.kind, edit.indexes);
    result.removed = edit.removed;
    result.inserted = edit.inserted;
    result.isBoxed = result.isUnordered = edit.isUnordered;
    return result;
}

[[gnu::always_inline]] inline void ChangeTransaction::performDirectEdit(Instance& object, ObserverList& list,
                                                                        Edit edit,
                                                                        FunctionRef<void()> perform) {
    CAROB_ASSERT(changeNesting.depth == 0);
    const ObservedKey& key = *list.key.load(std::memory_order_acquire);
    const TransactionScope scope;
    const Id retained(object);
    transactionStack.directEdit = {&object, &key};
    try {
        perform();
    } catch (...) { // Without the old elements, a transaction reports no failed edit either.
        transactionStack.directEdit.object = nullptr;
        throw;
    }
    transactionStack.directEdit.object = nullptr;
    const FirstCall::Claim claim = FirstCall::claim(list);
    // `perform` or another thread may have added or cancelled observers.
    if (!claim || list.size() != 1 || static_cast<const Observer&>(*claim.callback).flags() != 0)
        [[unlikely]] {
        FirstCall::giveUp();
        return reportFinishedEdit(object, key, list, Edit(edit));
    }
    const FirstCall call(claim);
    const ElementEdit elementEdit{edit};
    const void* newValue = key.isReadInPlace ? addressOf(object, key.member->offset) : nullptr;
    static_cast<Observer&>(*claim.callback)
        .route({&key.keyPath, &object, key.type, nullptr, newValue, &elementEdit, &key}, nullptr);
}

void ChangeTransaction::reportFinishedEdit(Instance& object, const ObservedKey& key, ObserverList& list,
                                           const Edit& edit) {
    ObserverLists lists(object, key);
    lists.first = &list; // Observers of all keys that were added during the edit do not receive it.
    lists.second = nullptr;
    ElementEdit elementEdit{edit};
    ChangeTransaction transaction(object, key, lists);
    transaction.setEdit(elementEdit);
    transaction.push();
    transaction.notifyObservers();
    transaction.firstError_.rethrowIfAny();
}

void ObjectObservation::editElements(Instance& object, const Member& ivar, const BulkEdit& edit,
                                     FunctionRef<void()> perform) {
    const ObservedKey* key = findEditedKey(object, ivar);
    if (!key)
        return perform();
    ChangeTransaction::performBulkChange(object, *key, toElementEdit(*key, edit), perform);
}

Id ObjectObservation::changeEntry(Instance& dictionary, std::string_view key, const Id& newValue,
                                  FunctionRef<Id()> perform) {
    const ObserverList* list = findListNamed(key);
    if (!list || list->isEmpty())
        return perform();
    const ObservedKey& observed = *list->key.load(std::memory_order_acquire);
    const ObserverLists lists(dictionary, observed);
    Id oldValue;
    const auto write = [&](Observer& observer) {
        // Without an entry for a key of digits, key-value coding reads the entry for that number.
        if ((observer.flags() & needsPrior) || (!key.empty() && isASCIIDigit(key[0])))
            return false;
        oldValue = perform();
        observer.route({&observed.keyPath, &dictionary, observed.type, &oldValue, &newValue}, nullptr);
        return true;
    };
    if (!tryDirectWrite(dictionary, lists, write))
        ChangeTransaction::runChange(
            dictionary, observed, lists, [&] { oldValue = perform(); }, nullptr, false);
    return oldValue;
}

void ObjectObservation::replaceEntries(Instance& dictionary, const Dictionary& newEntries,
                                       FunctionRef<void()> perform) {
    const MutableDictionary entries = MutableDictionary::from(dictionary);
    std::vector<const ObservedKey*> keys;
    for (const ObserverList* list = lists_.load(std::memory_order_acquire); list; list = list->next)
        if (!list->isEmpty() && entries[list->name->name].word() != newEntries[list->name->name].word())
            keys.push_back(list->key.load(std::memory_order_acquire));
    FirstStepError firstError;
    for (const ObservedKey* key : keys)
        firstError.attempt([&] { ChangeTransaction::beginManualChange(dictionary, *key); });
    firstError.attempt(perform);
    // In reverse, so that keys are reported in the order first observed, and each is the newest open
    // transaction.
    for (const ObservedKey* key : keys | std::views::reverse)
        firstError.attempt([&] { ChangeTransaction::endManualChange(dictionary, key->name.name()); });
    firstError.rethrowIfAny();
}

namespace {

const ObservedKey* findManuallyChangedKey(Instance& object, std::string_view key) {
    const ObjectObservation* observation = ObjectObservation::find(object);
    return observation ? observation->findKey(object, key) : nullptr;
}

void endElementChange(Receiver object, std::string_view key) {
    Instance& instance = requireInstance(object, "report a change of");
    if (ObjectObservation::find(instance))
        ChangeTransaction::endManualChange(instance, key);
}

void requireElementChangeKind(ChangeKind kind) {
    if (kind == ChangeKind::setting)
        throw Error(
            ErrorCode::invalidArgument,
            "the kind of a change at indexes must be insertion, removal or replacement, but is setting");
}

[[gnu::noinline]] void changeIndexesSlowPath(Receiver object, std::string_view key, ChangeKind kind,
                                             const IndexSet& indexes, FunctionRef<void()> change) {
    Instance& instance = requireInstance(object, "report a change of");
    requireElementChangeKind(kind);
    const ObservedKey* observed = findManuallyChangedKey(instance, key);
    if (!observed)
        return change();
    ChangeTransaction::performBulkChange(instance, *observed, makeIndexedEdit(kind, indexes), change);
}

} // namespace
} // namespace detail

void willChange(Receiver object, std::string_view key, ChangeKind kind, const IndexSet& indexes) {
    using namespace detail;
    Instance& instance = requireInstance(object, "report a change of");
    requireElementChangeKind(kind);
    if (const ObservedKey* observed = findManuallyChangedKey(instance, key))
        ChangeTransaction::beginManualChange(instance, *observed, makeIndexedEdit(kind, indexes));
}

void didChange(Receiver object, std::string_view key, ChangeKind, const IndexSet&) {
    detail::endElementChange(object, key);
}

void willChange(Receiver object, std::string_view key, SetMutation mutation, const AnySet& elements) {
    using namespace detail;
    Instance& instance = requireInstance(object, "report a change of");
    if (const ObservedKey* observed = findManuallyChangedKey(instance, key))
        ChangeTransaction::beginManualChange(
            instance, *observed, toElementEdit(*observed, computeSetEdit(object, key, mutation, elements)));
}

void didChange(Receiver object, std::string_view key, SetMutation, const AnySet&) {
    detail::endElementChange(object, key);
}

void changeValueForKey(Receiver object, std::string_view key, ChangeKind kind, const IndexSet& indexes,
                       FunctionRef<void()> change) {
    using namespace detail;
    const std::span<const Range> runs = indexes.ranges();
    Instance* instance = object.instance();
    const ObjectObservation* observation = instance ? ObjectObservation::find(*instance) : nullptr;
    ObserverList* list = observation ? observation->findDirectEditList(key) : nullptr;
    if (!list || runs.size() != 1 || kind == ChangeKind::setting || changeNesting.depth != 0 ||
        isDeallocating(*instance))
        return changeIndexesSlowPath(object, key, kind, indexes, change);
    ChangeTransaction::performDirectEdit(*instance, *list, {kind, runs[0].location, runs[0].length}, change);
}

void changeValueForKey(Receiver object, std::string_view key, SetMutation mutation, const AnySet& elements,
                       FunctionRef<void()> change) {
    using namespace detail;
    Instance& instance = requireInstance(object, "report a change of");
    const ObservedKey* observed = findManuallyChangedKey(instance, key);
    if (!observed)
        return change();
    ChangeTransaction::performBulkChange(
        instance, *observed, toElementEdit(*observed, computeSetEdit(object, key, mutation, elements)),
        change);
}

} // namespace carob
