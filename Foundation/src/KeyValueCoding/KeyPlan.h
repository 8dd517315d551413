#pragma once

#include "Support/ClassTraits.h"

#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/MethodSignature.h>
#include <carob/Runtime/detail/ShortStringKey.h>

namespace carob::detail {

/// How one class gets and sets one key: the result of the search for accessors and ivars.
struct KeyPlan {
    enum class Get : std::uint8_t { undefined, ivar, method, indexedAccessors, unorderedAccessors };
    enum class Set : std::uint8_t { undefined, readOnly, ivar, method };

    Get get = Get::undefined;
    Set set = Set::undefined;
    bool interceptsGet = false; ///< The class overrides `valueForKey:`, or is not an Object.
    bool interceptsSet = false;
    bool isDeclared = false;         ///< `get` reads a property or an ivar, not another method.
    bool getterTakesIndexes = false; ///< The indexed getter is `<key>AtIndexes:`.
    bool isOrderedSet = false;       ///< The indexed accessors include `indexIn<Key>OfObject:`.
    bool mayHaveInserter = true;     ///< False if the class is known to lack the ordered to-many mutators.

    bool setterOnlyStores = false; ///< Setting the key stores `readIvar`, and runs no custom code.

    const Type* declaredType = nullptr; ///< Of the ivar or of the getter's result; otherwise null.
    const Member* readIvar = nullptr;
    const Member* writtenIvar = nullptr;
    const Member* editableIvar = nullptr; ///< Can be edited in place without bypassing custom code.
    std::optional<Selector> getter = {};  ///< For to-many accessors, the method that returns elements.
    std::optional<Selector> counter = {};
    std::optional<Selector> setter = {};
    const Site* setterSite = nullptr; ///< Null unless the setter can be called with its own signature.
    const Type* setType = nullptr;

    [[nodiscard]] bool readsIvarDirectly() const noexcept { return get == Get::ivar && !interceptsGet; }

    bool operator==(const KeyPlan&) const = default;
};

KeyPlan buildKeyPlan(Class cls, std::string_view key);

/// Returns `<prefix><key><suffix>`. The key is capitalized if `prefix` ends with a letter.
std::string makeAccessorName(std::string_view prefix, std::string_view key, std::string_view suffix = {});

/// Returns the selector `<prefix><Key><suffix>` if `cls` implements it. An unknown name is not registered as
/// a selector.
std::optional<Selector> findAccessor(Class cls, std::string_view prefix, std::string_view key,
                                     std::string_view suffix = {});

/// The two forms of a to-many accessor: for one element and for several.
struct ToManyMutator {
    std::optional<Selector> forOne;
    std::optional<Selector> forSeveral;

    explicit operator bool() const noexcept { return forOne || forSeveral; }
};

ToManyMutator findInserter(Class cls, std::string_view key);

/// A cached plan. Never freed.
struct KeyPlanEntry {
    ShortStringKey shortKey;
    std::string key;
    mutable std::atomic<std::uint64_t> generation;
    KeyPlan plan;
    Class cls;
    const KeyPlanEntry* replaced;

    /// The type of `plan.readIvar`, if it is a scalar that can be compared and passed to `plan.setterSite`
    /// with the same result as its boxed form. Otherwise null.
    const Type* unboxedType;

    /// Whether no method has changed since `plan` was built or last confirmed.
    [[nodiscard]] bool isCurrent() const noexcept {
        return generation.load(std::memory_order_relaxed) == methodGeneration.load(std::memory_order_acquire);
    }
};

/// The cached plans of one class. Undefined keys are not cached, because they may come from untrusted input.
///
/// Readers take no lock. Entries and tables are published with release stores and are never freed. A plan is
/// immutable: when the class's methods change, a new entry replaces the old one in its slot.
class KeyPlans {
public:
    explicit KeyPlans(Class cls) : class_(cls) {}

    /// Returns the cached plan of `key`, or null if there is none or it may be out of date.
    [[nodiscard]] const KeyPlan* find(std::string_view key) const noexcept {
        const Entry* entry = findEntry(key);
        return entry ? &entry->plan : nullptr;
    }

    /// Returns the entry that holds the result of find(), or null.
    [[nodiscard]] const KeyPlanEntry* findEntry(std::string_view key) const noexcept {
        const Table* table = table_.load(std::memory_order_acquire);
        if (!table)
            return nullptr;
        const Entry* entry = table->findSlot(key).second;
        return entry && entry->isCurrent() ? entry : nullptr;
    }

    /// Builds and caches the plan of `key`. The result is never freed.
    const KeyPlan& search(std::string_view key) const;

private:
    using Entry = KeyPlanEntry;

    struct Table {
        using Slot = std::atomic<const Entry*>;

        std::size_t mask;
        Slot* slots;
        const Table* replaced;

        /// Returns the slot and the entry of `key`, or the empty slot into which it would be inserted.
        [[nodiscard]] std::pair<Slot*, const Entry*> findSlot(std::string_view key) const noexcept {
            const ShortStringKey shortKey(key);
            const std::size_t hash =
                key.size() <= ShortStringKey::coveredSize
                    ? multiplyAndFold(shortKey.head + std::rotl(shortKey.tail, 29), 0x9E37'79B9'7F4A'7C15)
                    : hashLongKey(key);
            for (std::size_t at = hash;; ++at) {
                Slot& slot = slots[at & mask];
                const Entry* entry = slot.load(std::memory_order_acquire);
                if (!entry || (entry->shortKey == shortKey && entry->key.size() == key.size() &&
                               (key.size() <= ShortStringKey::coveredSize || entry->key == key)))
                    return {&slot, entry};
            }
        }
    };

    /// Out of line, since few keys are long.
    [[gnu::pure]] static std::size_t hashLongKey(std::string_view key) noexcept;

    const Table& reserveSlot() const CAROB_REQUIRES(lock_);

    Class class_;
    mutable std::atomic<const Table*> table_{nullptr};
    mutable SpinLock lock_; ///< Also serializes the stores to `table_` and its slots.
    mutable std::size_t count_ CAROB_GUARDED_BY(lock_) = 0;
};

extern constinit PerClass<KeyPlans> keyPlans;

inline const KeyPlan& getKeyPlan(Class cls, std::string_view key) {
    const KeyPlan* cached = keyPlans[cls].find(key);
    return cached ? *cached : keyPlans[cls].search(key);
}

/// Returns the plan of `key` if it is cached and reads an ivar directly, or null. Runs no user code.
inline const KeyPlan* findCachedIvarPlan(Receiver object, std::string_view key) {
    const KeyPlan* plan = isInstance(object.word()) ? keyPlans[classOf(object)].find(key) : nullptr;
    return plan && plan->readsIvarDirectly() ? plan : nullptr;
}

} // namespace carob::detail
