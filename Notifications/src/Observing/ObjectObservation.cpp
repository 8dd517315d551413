#include "ObjectObservation.h"

#include "ChangeTransaction.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Notifications/detail/SameName.h>
#include <carob/Runtime/Hooks.h>
#include <carob/Runtime/detail/Assert.h>

#include <format>

namespace carob::detail {

void ObjectObservation::throwNotObservable(Instance& object) {
    throw Error(ErrorCode::unsupported,
                std::format("cannot observe {}, which does not report changes; observe the key that holds it",
                            originalClassOf(object).name()));
}

void ObjectObservation::rejectIfDictionary(std::string_view subject) const {
    if (isDictionary_)
        throw Error(
            ErrorCode::unsupported,
            std::format("cannot observe {} of a MutableDictionary; observe one of its keys", subject));
}

ObserverList::ObserverList(ObjectObservation& observation, const ObservedKey* observedKey) noexcept
    : owner(&observation), name(observedKey ? &observedKey->name.data() : nullptr), key(observedKey) {}

void ObserverList::updateOtherFlagCounts(unsigned flags, int step) noexcept {
    unsigned all = 0;
    for (unsigned bit = 0; bit < std::size(otherCounts_); ++bit) {
        otherCounts_[bit] += ((flags >> bit) & 1U) * static_cast<std::uint32_t>(step);
        all |= (otherCounts_[bit] != 0 ? 1U : 0U) << bit;
    }
    otherFlags_ = static_cast<std::uint8_t>(all);
}

inline void ObserverList::count(unsigned flags, int step) noexcept {
    CAROB_ASSERT(step > 0 || observerCount_ != 0);
    observerCount_ += static_cast<std::uint32_t>(step);
    if (commonCount_ == 0 ? step > 0 : flags == commonFlags_) {
        commonCount_ += static_cast<std::uint32_t>(step);
        commonFlags_ = static_cast<std::uint8_t>(commonCount_ == 0 ? 0 : flags);
    } else {
        updateOtherFlagCounts(flags, step);
    }
    const unsigned all = commonFlags_ | otherFlags_;
    flags_.store(static_cast<std::uint8_t>(all), std::memory_order_relaxed);
    hasSingleObserver_.store(observerCount_ == 1 && !(all & needsPrior), std::memory_order_relaxed);
}

ObjectObservation::ObjectObservation(Instance& object)
    : isDictionary_(isMutableDictionaryClass(originalClassOf(object))),
      isObservable_(isDictionary_ ||
                    (!isValueClass(originalClassOf(object)) && !originalClassOf(object).isMetaclass())),
      object_(&object) {}

ObjectObservation& ObjectObservation::createFor(Instance& object) {
    SideRecord& side = sideRecordOf(object);
    auto* created = new ObjectObservation(object);
    Observation* existing = nullptr;
    if (side.observation.compare_exchange_strong(existing, created, std::memory_order_acq_rel))
        return *created;
    delete created;
    return static_cast<ObjectObservation&>(*existing);
}

void ObjectObservation::release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1)
        delete this;
}

ObserverList* ObjectObservation::findIndexedList(std::string_view key) const noexcept {
    const SpinGuard guard(lock_);
    const auto found = listIndex_->find(key);
    return found == listIndex_->end() ? nullptr : found->second;
}

void ObjectObservation::addList(const ObservedKey& key) {
    const SpinGuard guard(lock_);
    ObserverList* const newest = lists_.load(std::memory_order_relaxed);
    if (listCount_ == maxUnindexedLists && !listIndex_) {
        auto index = std::make_unique<ListIndex>();
        for (ObserverList* list = newest; list; list = list->next)
            index->emplace(list->name->name, list);
        listIndex_ = std::move(index);
        slowPathCount_.store(getSlowPathCount() | indexedBit, std::memory_order_relaxed);
    }
    const auto isForKey = [&](const ObserverList& list) { return list.name == &key.name.data(); };
    if (listIndex_ ? listIndex_->contains(key.name.name()) : findInChain(isForKey) != nullptr)
        return;
    auto created = std::make_unique<ObserverList>(*this, &key);
    if (listIndex_)
        listIndex_->emplace(key.name.name(), created.get());
    created->next = newest;
    lists_.store(created.release(), std::memory_order_release);
    ++listCount_;
}

ObserverList& ObjectObservation::getKeyList(Instance& object, std::string_view key) {
    ObserverList* list = findListNamed(key);
    const ObservedKey* cached = list ? list->key.load(std::memory_order_acquire) : nullptr;
    return cached && cached->cls == originalClassOf(object) && cached->setterName
               ? *list
               : refreshKeyList(object, key, list);
}

ObserverList& ObjectObservation::refreshKeyList(Instance& object, std::string_view key,
                                                ObserverList* existing) {
    const Class cls = originalClassOf(object);
    if (!existing && !cls.member(key))
        (void)valueForKey(object, key);
    const ObservedKey& observed = ObservedKey::of(cls, key);
    if (existing) {
        existing->key.store(&observed, std::memory_order_release);
        return *existing;
    }
    addList(observed);
    return *findList(observed.name);
}

ObserverList& ObjectObservation::getOrCreateList(std::atomic<ObserverList*>& slot) {
    const SpinGuard guard(lock_);
    if (!slot.load(std::memory_order_relaxed))
        slot.store(new ObserverList(*this, nullptr), std::memory_order_release);
    return *slot.load(std::memory_order_relaxed);
}

ObserverList& ObjectObservation::allKeysList() {
    return getOrCreateList(allKeys_);
}

CallbackList& ObjectObservation::lifetimeBindings() {
    const SpinGuard guard(lock_);
    if (!findLifetimeBindings())
        lifetimeBindings_.store(new CallbackList, std::memory_order_release);
    return *findLifetimeBindings();
}

void ObjectObservation::adjustSlowPathCount(int step) noexcept {
    slowPathCount_.store(getSlowPathCount() + static_cast<std::uint32_t>(step), std::memory_order_relaxed);
}

Subscription ObjectObservation::add(Instance& object, ObserverList& list, NewObserver observer) {
    {
        const SpinGuard guard(lock_);
        if (observerCount_ == 0 && !isDictionary_)
            enterInstanceSubclass(object);
        ++observerCount_;
        observer->order = ++lastOrder_;
        list.lastOrder_.store(lastOrder_, std::memory_order_relaxed);
        if (list.observerCount_ == 0)
            list.firstOrder_.store(lastOrder_, std::memory_order_relaxed);
        list.count(observer->flags(), 1);
        adjustSlowPathCount(list.name ? 0 : 1);
    }
    Subscription subscription = list.add(observer.take());
    if (const ObservedKey* key = list.key.load(std::memory_order_acquire)) {
        key->installIn(classOf(object));
        if (!key->mutators.empty())
            hookMutators(object, list, {&key, 1});
    } else {
        const AllKeys& all = AllKeys::of(originalClassOf(object));
        all.installIn(classOf(object));
        if (!all.withMutators.empty())
            hookMutators(object, list, all.withMutators);
    }
    return subscription;
}

void ObjectObservation::hookMutators(Instance& object, ObserverList& list,
                                     std::span<const ObservedKey* const> keys) {
    if (const SpinGuard guard(lock_); !list.mutatorHooks_.empty())
        return;
    std::vector<Subscription> hooks;
    for (const ObservedKey* key : keys) {
        for (const Mutator& mutator : key->mutators) {
            hooks.push_back(hookInstead(object, mutator.selector, [&object, key, &mutator](Invocation& call) {
                if (mutator.isUnordered)
                    return ChangeTransaction::performSetChange(object, *key, mutator.kind,
                                                               [&] { call.proceed(); });
                ElementEdit edit;
                static_cast<Edit&>(edit) = mutator.getEdit(call, edit.scattered);
                ChangeTransaction::performEdit(object, *key, edit, [&] { call.proceed(); });
            }));
        }
    }
    const SpinGuard guard(lock_);
    if (list.mutatorHooks_.empty())
        list.mutatorHooks_.swap(hooks);
}

Subscription ObjectObservation::addIndirectObserver(NewObserver observer) {
    return getOrCreateList(indirectObservers_).add(observer.take());
}

void ObjectObservation::didRemove(ObserverList& list, unsigned flags) noexcept {
    if (&list == indirectObservers_.load(std::memory_order_relaxed))
        return;
    std::vector<Subscription> hooks; // Cancelled after the lock is released.
    const SpinGuard guard(lock_);
    list.count(flags, -1);
    adjustSlowPathCount(list.name ? 0 : -1);
    if (list.observerCount_ == 0)
        hooks.swap(list.mutatorHooks_);
    if (--observerCount_ == 0 && object_ && !isDictionary_)
        leaveInstanceSubclass(*object_);
}

const ObservedKey* ObjectObservation::findKey(Instance& object, std::string_view key) const {
    if (const ObserverList* list = findListNamed(key); list && !list->isEmpty())
        return list->key.load(std::memory_order_acquire);
    if (const ObserverList* all = findAllKeysList(); all && !all->isEmpty())
        return &ObservedKey::of(originalClassOf(object), key);
    return nullptr;
}

const ObservedKey* ObjectObservation::findAliasKey(const Member& ivar) const {
    const auto findObservedKey = [&](std::string_view name) -> const ObservedKey* {
        const ObserverList* list = findListNamed(name);
        return list && !list->isEmpty() ? list->key.load(std::memory_order_acquire) : nullptr;
    };
    // The key `name` reaches the ivars `_name`, `name_`, `_isName` and `isName`.
    std::string_view name = ivar.name;
    if (name.starts_with('_') || name.ends_with('_')) {
        name = name.substr(name.starts_with('_') ? 1 : 0, name.size() - 1);
        if (const ObservedKey* key = findObservedKey(name))
            return key;
    }
    if (name.size() < 3 || !name.starts_with("is") || !isASCIIUpper(name[2]))
        return nullptr;
    const ObservedKey* key = findObservedKey(toLowerASCII(name[2]) + std::string(name.substr(3)));
    return key && key->member && key->member->name == ivar.name ? key : nullptr;
}

const ObservedKey* ObjectObservation::findEditedKey(Instance& object, const Member& ivar) const {
    if (classOf(object) == originalClassOf(object))
        return nullptr;
    const std::string_view name = ivar.name;
    const bool mayHaveAlias = name.starts_with('_') || name.ends_with('_') || name.starts_with("is");
    const ObservedKey* alias = mayHaveAlias ? findAliasKey(ivar) : nullptr;
    const ObserverList* all = findAllKeysList();
    const ObservedKey* key = alias                    ? alias
                             : all && !all->isEmpty() ? &ObservedKey::of(originalClassOf(object), ivar)
                                                      : findKey(object, name);
    return key && key->isAutomatic ? key : nullptr;
}

void ObjectObservation::edit(Instance& object, const Member& ivar, const Edit& edit,
                             FunctionRef<void()> perform) {
    if (ChangeTransaction::isInsideBulkChange(object, ivar))
        return perform();
    reportEdit(object, ivar, edit, perform);
}

void ObjectObservation::reportEdit(Instance& object, const Member& ivar, const Edit& edit,
                                   FunctionRef<void()> perform) const {
    const ObservedKey* key = findEditedKey(object, ivar);
    if (!key)
        return perform();
    // `edit.key` has the ivar's element type, so a key with another type reports that its value was set.
    if (edit.key && *key->type != *ivar.type)
        return ChangeTransaction::performChange(object, *key, perform);
    ElementEdit elementEdit{edit};
    ChangeTransaction::performEdit(object, *key, elementEdit, perform);
}

void ObjectObservation::willChange(Instance& object, std::string_view key) {
    if (const ObservedKey* observed = findKey(object, key))
        ChangeTransaction::beginManualChange(object, *observed);
}

void ObjectObservation::didChange(Instance& object, std::string_view key) {
    ChangeTransaction::endManualChange(object, key);
}

void ObjectObservation::didChangeSubclass(Instance&, Class subclass) {
    for (ObserverList* list = lists_.load(std::memory_order_acquire); list; list = list->next) {
        const ObservedKey& key = ObservedKey::of(subclass.superclass(), list->name->name);
        list->key.store(&key, std::memory_order_release);
        key.installIn(subclass);
    }
    if (findAllKeysList())
        AllKeys::of(subclass.superclass()).installIn(subclass);
}

void ObjectObservation::storeOpenTransaction(std::unique_ptr<ChangeTransaction> transaction) noexcept {
    const SpinGuard guard(lock_);
    transaction->nextOpen = open_.load(std::memory_order_relaxed);
    open_.store(transaction.release(), std::memory_order_relaxed);
    adjustSlowPathCount(1);
}

ChangeTransaction* ObjectObservation::findOpenTransaction(std::string_view key) const noexcept {
    if (!hasOpenTransaction())
        return nullptr;
    const SpinGuard guard(lock_);
    ChangeTransaction* open = open_.load(std::memory_order_relaxed);
    while (open && !(open->isOnThisThread() && isSameName(open->key().name.name(), key)))
        open = open->nextOpen;
    return open;
}

std::unique_ptr<ChangeTransaction>
ObjectObservation::takeOpenTransaction(ChangeTransaction& transaction) noexcept {
    const SpinGuard guard(lock_);
    ChangeTransaction* first = open_.load(std::memory_order_relaxed);
    ChangeTransaction** link = &first;
    for (; *link != &transaction; link = &(*link)->nextOpen)
        CAROB_ASSERT(*link != nullptr);
    *link = transaction.nextOpen;
    open_.store(first, std::memory_order_relaxed);
    adjustSlowPathCount(-1);
    return std::unique_ptr<ChangeTransaction>(&transaction);
}

void ObjectObservation::objectWillDeallocate(Instance& object) noexcept {
    {
        const SpinGuard guard(lock_);
        if (!std::exchange(object_, nullptr))
            return;
        if (observerCount_ != 0 && !isDictionary_)
            leaveInstanceSubclass(object);
    }
    for (const auto* first : {&indirectObservers_, &allKeys_, &lists_})
        for (ObserverList* list = first->load(std::memory_order_acquire); list; list = list->next)
            list->close();
    while (ChangeTransaction* open = open_.load(std::memory_order_relaxed))
        takeOpenTransaction(*open)->abandon();
}

void ObjectObservation::objectDidDeallocate() noexcept {
    if (CallbackList* lifetimeBindings = findLifetimeBindings()) {
        lifetimeBindings->close();
        lifetimeBindings->release();
    }
    for (const auto* first : {&indirectObservers_, &allKeys_, &lists_})
        for (ObserverList* list = first->load(std::memory_order_acquire); list;)
            std::exchange(list, list->next)->release();
    release();
}

} // namespace carob::detail
