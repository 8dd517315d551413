#pragma once

#include "ObservedKey.h"
#include "Support/PooledVector.h"

#include <carob/Foundation/detail/ObservedElements.h>
#include <carob/Notifications/Observer.h>
#include <carob/Notifications/detail/SameName.h>

#include <memory>
#include <unordered_map>

namespace carob::detail {

class ObjectObservation;
class Registration;

/// Maps each observer object to its addObserver() registrations, in the order added.
using Registrations = std::unordered_map<Word, std::vector<Registration*>>;

inline bool isDeallocating(const Instance& object) noexcept {
    return !Header::isAliveCount(Header::count(object).load(std::memory_order_relaxed));
}

/// The observers of one key of one object, or of all its keys.
class ObserverList final : public CallbackList, public BlockAllocated {
public:
    ObserverList(ObjectObservation& observation, const ObservedKey* observedKey) noexcept;

    /// The union of the observers' ObserverFlags.
    [[nodiscard]] unsigned flags() const noexcept { return flags_.load(std::memory_order_relaxed); }

    /// Whether the list has exactly one observer, which needs no prior notification.
    [[nodiscard]] bool hasSingleObserver() const noexcept {
        return hasSingleObserver_.load(std::memory_order_relaxed);
    }

    /// Returns an upper bound of the observers' `order`.
    [[nodiscard]] std::uint64_t getLastOrder() const noexcept {
        return lastOrder_.load(std::memory_order_relaxed);
    }

    /// Returns true only if every observer of this list was added before every observer of `other`.
    [[nodiscard]] bool precedes(const ObserverList& other) const noexcept {
        return getLastOrder() < other.firstOrder_.load(std::memory_order_relaxed);
    }

    const IntrusivePtr<ObjectObservation> owner;
    const SelectorData* const name;      ///< Null for all keys.
    std::atomic<const ObservedKey*> key; ///< Replaced when the object's class changes.
    ObserverList* next = nullptr;

private:
    friend class ObjectObservation;

    void count(unsigned flags, int step) noexcept;
    void updateOtherFlagCounts(unsigned flags, int step) noexcept;

    std::atomic<std::uint8_t> flags_{0};
    std::atomic<bool> hasSingleObserver_{false};
    std::uint8_t commonFlags_ = 0; // Most observers have the same flags, and are counted as one group.
    std::uint8_t otherFlags_ = 0;
    std::uint32_t commonCount_ = 0;
    std::uint32_t otherCounts_[6]{}; // For each bit of ObserverFlags.
    std::uint32_t observerCount_ = 0;
    std::atomic<std::uint64_t> firstOrder_{0}; // Of the first observer since the list was empty.
    std::atomic<std::uint64_t> lastOrder_{0};
    std::vector<Subscription> mutatorHooks_;
};

/// The observers of one object, and the callbacks that its deallocation cancels.
///
/// Lists are never removed while the object is alive, so a thread that retains the object reads them without
/// a lock. The object and each list hold a reference to this record. An observer that is cancelled during
/// deallocation can therefore still check, under the lock, whether the object exists.
class ObjectObservation final : public CollectionObservation, public BlockAllocated {
public:
    /// Returns the record of `object`, creating it if necessary, or null if `object` is being deallocated.
    /// Errors: unsupported for a Foundation value other than a mutable dictionary.
    static ObjectObservation* of(Instance& object) {
        if (isDeallocating(object))
            return nullptr;
        ObjectObservation& observation = getOrCreate(object);
        if (!observation.isObservable_) [[unlikely]]
            throwNotObservable(object);
        return &observation;
    }

    /// Errors: unsupported for a dictionary, for which only single keys can be observed. `subject` names the
    /// request.
    void rejectIfDictionary(std::string_view subject) const;

    /// Returns the record of `object`, creating it even if `object` cannot be observed.
    static ObjectObservation& getOrCreate(Instance& object) {
        ObjectObservation* existing = find(object);
        return existing ? *existing : createFor(object);
    }

    static ObjectObservation* find(const Instance& object) noexcept {
        return static_cast<ObjectObservation*>(observationOf(object));
    }

    void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept;

    [[nodiscard, gnu::always_inline]] ObserverList* findList(Selector name) const noexcept {
        return findListBy(name.data().name,
                          [&](const ObserverList& list) { return list.name == &name.data(); });
    }
    [[nodiscard]] ObserverList* findAllKeysList() const noexcept {
        return allKeys_.load(std::memory_order_acquire);
    }

    [[nodiscard]] CallbackList* findLifetimeBindings() const noexcept {
        return lifetimeBindings_.load(std::memory_order_acquire);
    }

    /// Whether nothing observes all keys, and no key is between `willChange` and `didChange`.
    [[nodiscard]] bool isSimple() const noexcept { return (getSlowPathCount() & ~indexedBit) == 0; }

    /// An inline findList(). Also returns null if isSimple() is false or the lists are indexed.
    [[nodiscard, gnu::always_inline]] ObserverList*
    findListIfSimple(const SelectorData* name) const noexcept {
        if (getSlowPathCount() != 0) [[unlikely]]
            return nullptr;
        return findInChain([&](const ObserverList& list) { return list.name == name; });
    }

    /// Returns the list of `key` if an edit has one observer, which needs no value and no prior notification,
    /// and otherwise null.
    [[nodiscard, gnu::always_inline]] ObserverList* findDirectEditList(std::string_view key) const noexcept {
        ObserverList* list = isSimple() ? findListNamed(key) : nullptr;
        return list && list->hasSingleObserver() && list->flags() == 0 ? list : nullptr;
    }

    /// Returns the list that is closed after the object's destructors have run, creating it if necessary.
    CallbackList& lifetimeBindings();

    /// Returns the list of `key`, creating it if necessary. Errors: undefinedKey.
    ObserverList& getKeyList(Instance& object, std::string_view key);
    ObserverList& allKeysList();

    /// Adds `observer` to `list`, and overrides the setters of the list's keys.
    Subscription add(Instance& object, ObserverList& list, NewObserver observer);

    /// Adds an observer that is notified only through other observers, and is cancelled with the object.
    Subscription addIndirectObserver(NewObserver observer);

    void didRemove(ObserverList& list, unsigned flags) noexcept;

    /// Stores `transaction` from its `willChange` until its `didChange` or the object's deallocation.
    void storeOpenTransaction(std::unique_ptr<ChangeTransaction> transaction) noexcept;

    [[nodiscard]] bool hasOpenTransaction() const noexcept {
        return open_.load(std::memory_order_relaxed) != nullptr;
    }

    /// Returns the transaction for `key` that this thread has opened with `willChange`, or null.
    [[nodiscard]] ChangeTransaction* findOpenTransaction(std::string_view key) const noexcept;
    [[nodiscard]] std::unique_ptr<ChangeTransaction>
    takeOpenTransaction(ChangeTransaction& transaction) noexcept;

    /// Calls `use` with the table of addObserver() registrations, under the lock.
    template <class F> auto withRegistrations(F use) {
        const SpinGuard guard(lock_);
        return use(registrations_);
    }

    void edit(Instance& object, const Member& ivar, const Edit& edit, FunctionRef<void()> perform) override;
    void editElements(Instance& object, const Member& ivar, const BulkEdit& edit,
                      FunctionRef<void()> perform) override;
    Id changeEntry(Instance& dictionary, std::string_view key, const Id& newValue,
                   FunctionRef<Id()> perform) override;
    void replaceEntries(Instance& dictionary, const Dictionary& newEntries,
                        FunctionRef<void()> perform) override;
    void willChange(Instance& object, std::string_view key) override;
    void didChange(Instance& object, std::string_view key) override;
    void didChangeSubclass(Instance& object, Class subclass) override;
    void objectWillDeallocate(Instance& object) noexcept override;
    void objectDidDeallocate() noexcept override;

    /// Returns the description of `key` if it has an observer, and otherwise null.
    const ObservedKey* findKey(Instance& object, std::string_view key) const;

private:
    /// Above this number of lists, lookup uses a hash table.
    static constexpr unsigned maxUnindexedLists = 8;
    static constexpr std::uint32_t indexedBit = 1U << 31U;
    using ListIndex = std::unordered_map<std::string_view, ObserverList*>;

    static ObjectObservation& createFor(Instance& object);
    [[noreturn]] static void throwNotObservable(Instance& object);

    explicit ObjectObservation(Instance& object);
    ~ObjectObservation() = default;

    template <class Matches>
    [[nodiscard, gnu::always_inline]] ObserverList* findListBy(const std::string_view& key,
                                                               Matches matches) const noexcept {
        if (getSlowPathCount() & indexedBit) [[unlikely]]
            return findIndexedList(key);
        return findInChain(matches);
    }
    template <class Matches>
    [[nodiscard, gnu::always_inline]] ObserverList* findInChain(Matches matches) const noexcept {
        ObserverList* list = lists_.load(std::memory_order_acquire);
        if (list && !matches(*list)) [[unlikely]] {
            do
                list = list->next;
            while (list && !matches(*list));
        }
        return list;
    }
    [[nodiscard]] std::uint32_t getSlowPathCount() const noexcept {
        return slowPathCount_.load(std::memory_order_relaxed);
    }
    [[nodiscard, gnu::noinline]] ObserverList* findIndexedList(std::string_view key) const noexcept;
    [[nodiscard, gnu::always_inline]] ObserverList* findListNamed(std::string_view key) const noexcept {
        return findListBy(key, [&](const ObserverList& list) __attribute__((always_inline)) {
            return isSameName(list.name->name, key);
        });
    }
    [[gnu::noinline]] ObserverList& refreshKeyList(Instance& object, std::string_view key,
                                                   ObserverList* existing);

    /// Returns the observed key by which key-value coding reaches `ivar` under another name, or null.
    [[nodiscard]] const ObservedKey* findAliasKey(const Member& ivar) const;

    /// Returns the observed key that reports edits of `ivar` automatically, or null.
    [[nodiscard]] const ObservedKey* findEditedKey(Instance& object, const Member& ivar) const;
    [[gnu::noinline]] void reportEdit(Instance& object, const Member& ivar, const Edit& edit,
                                      FunctionRef<void()> perform) const;
    void addList(const ObservedKey& key);
    void hookMutators(Instance& object, ObserverList& list, std::span<const ObservedKey* const> keys);
    ObserverList& getOrCreateList(std::atomic<ObserverList*>& slot);
    void adjustSlowPathCount(int step) noexcept CAROB_REQUIRES(lock_);

    std::atomic<ObserverList*> lists_{nullptr};
    std::atomic<std::uint32_t> slowPathCount_{0}; // Observers of all keys plus open transactions; indexedBit.
    std::atomic<std::uint32_t> references_{1};
    std::atomic<ObserverList*> allKeys_{nullptr};
    std::atomic<ObserverList*> indirectObservers_{nullptr};
    std::atomic<CallbackList*> lifetimeBindings_{nullptr};
    std::atomic<ChangeTransaction*> open_{nullptr}; // Owned, and linked through `nextOpen`.
    const bool isDictionary_; // It reports its own changes, and needs no run-time subclass.
    const bool isObservable_;
    mutable SpinLock lock_; // Also serializes writes to the atomics above and to the lists' counts.
    std::uint32_t listCount_ CAROB_GUARDED_BY(lock_) = 0;
    Instance* object_ CAROB_GUARDED_BY(lock_);
    std::size_t observerCount_ CAROB_GUARDED_BY(lock_) = 0;
    std::uint64_t lastOrder_ CAROB_GUARDED_BY(lock_) = 0;
    std::unique_ptr<ListIndex> listIndex_ CAROB_GUARDED_BY(lock_);
    std::unique_ptr<Registrations> registrations_ CAROB_GUARDED_BY(lock_);
};

/// The nonempty observer lists of a change: that of all keys and that of its key.
struct ObserverLists {
    [[gnu::always_inline]] ObserverLists(const Instance& object, const ObservedKey& key) noexcept
        : observation(ObjectObservation::find(object)) {
        if (!observation || isDeallocating(object))
            return;
        if (ObserverList* own = observation->findList(key.name); own && !own->isEmpty())
            first = own;
        if (ObserverList* all = observation->findAllKeysList(); all && !all->isEmpty())
            second = std::exchange(first, all);
    }
    explicit operator bool() const noexcept { return first != nullptr; }

    ObjectObservation* observation;
    ObserverList* first = nullptr;
    ObserverList* second = nullptr;
};

/// What an observer that makes a Change needs.
unsigned computeChangeFlags(const ObserveOptions& options) noexcept;

Subscription observePath(Receiver object, std::string_view keyPath, NewObserver observer,
                         const ObserveOptions& options);

} // namespace carob::detail
