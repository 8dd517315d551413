#pragma once

#include "Mutators.h"

#include <carob/Foundation/Object.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/AnyValue.h>

namespace carob::detail {

struct PathStep {
    std::string key;
    bool isOperator;
};
using PathSteps = std::vector<PathStep>;

/// Splits `path` into keys and operators. Errors: syntax.
PathSteps parseSteps(std::string_view path);

/// Returns `key` as it appears in accessor names: `Age` for `age`.
std::string_view capitalizeKey(std::string_view key);

/// Returns the first of `names` that instances of `cls` implement.
std::optional<Selector> findFirstImplemented(Class cls, std::initializer_list<std::string> names);

/// Whether `type` or one of its parts can have `kind`. Returns true beyond a nesting depth of 8.
bool mayContainKind(const Type& type, TypeKind kind, int depth = 0);

inline bool isRoundedByBoxing(const Type& type) {
    if (type.kind <= TypeKind::enumeration || type.kind == TypeKind::object)
        return false;
    return mayContainKind(type, TypeKind::timePoint) || mayContainKind(type, TypeKind::duration);
}

/// Whether `cls` is a Foundation value class, whose instances never change class.
bool isValueClass(Class cls);

/// Whether `cls` is MutableDictionary, the one value class whose keys can be observed.
bool isMutableDictionaryClass(Class cls);

struct ObservedKey;

/// The method with which a run-time subclass overrides a setter.
struct NotifyingSetter : Body {
    const ObservedKey* key = nullptr;
    const Site* site = nullptr;
    const Imp* trivialSetter =
        nullptr; ///< The class's setter, if it only stores a value and runs no user code.

    // These are copies, so that a write dereferences fewer pointers.
    const Bucket* bucket = nullptr; ///< The bucket of `site` in the class's method cache.
    const SelectorData* name = nullptr;
    const std::string* keyPath = nullptr;
    const Type* type = nullptr;
};

/// How one key of one class is read and set. Never freed.
struct ObservedKey {
    /// Returns the description of `name`. The first call sends the class methods that configure observing.
    static const ObservedKey& of(Class cls, std::string_view name);

    /// Returns the description of the name of `ivar`, which is a stored member of `cls`.
    static const ObservedKey& of(Class cls, const Member& ivar);

    ObservedKey(Class owner, std::string_view key);

    /// Returns the address of the ivar, or of a copy of the value in `storage`.
    [[gnu::always_inline]] const void* read(Instance& object, AnyValue& storage) const {
        if (isReadInPlace)
            return addressOf(object, member->offset);
        return readCopy(object, storage);
    }

    /// Replaces the contents of `storage` with a copy of the value.
    [[gnu::always_inline]] void copy(Instance& object, AnyValue& storage) const {
        if (storage.type())
            storage.reset();
        if (isReadInPlace)
            storage.emplaceInline(*type, [&](void* result) {
                constructCopy(*type, result, addressOf(object, member->offset));
            });
        else if (getter)
            storage.emplaceInline(*type,
                                  [&](void* result) { dispatchPacked(*getter, object, nullptr, result); });
        else
            copySlowPath(object, storage);
    }

    /// Overrides the key's setter. Runs no user code.
    void installIn(Class subclass) const {
        if (!setter.function || isInstalled.load(std::memory_order_acquire))
            return;
        overrideInInstanceSubclass(subclass, *setterName, setter);
        isInstalled.store(true, std::memory_order_release);
    }

    Class cls;
    Selector name;
    std::string keyPath; ///< The text of `name`.
    const Member* member;
    const Member* ivarOfName = nullptr; ///< The element of `cls.ivars()` that has this name.
    const Type* type = &typeOf<Id>();
    const Site* getter = nullptr; ///< If null, the ivar is loaded or valueForKey() is called.
    bool isAutomatic = true;
    bool isReadInPlace = false;
    bool isRounded = false;     ///< Boxing may round the value.
    bool isReadByIndex = false; ///< It has `countOf<Key>` and no getter, so the whole value is costly.
    bool hasToManyAccessors = false;
    bool mayHoldObjects = true;
    bool getterReturnsWord = false;  ///< The result of `getter` is trivial and fits a Word.
    bool isStoredCollection = false; ///< Stored, not transient, and of a type that may hold elements.
    bool classAcceptsDottedKeys = false;

    /// Whether the value changes only on one thread at a time and with a notification, so that it can be
    /// cached.
    bool supportsIncrementalUpdates = false;
    std::vector<PathSteps> dependencies;
    std::optional<Selector> setterName;
    NotifyingSetter setter;
    std::vector<Mutator> mutators;
    mutable std::atomic<bool> isInstalled{false};

private:
    [[gnu::noinline]] const void* readCopy(Instance& object, AnyValue& storage) const {
        copy(object, storage);
        return storage.get();
    }

    /// Copies an Atomic ivar, or the result of valueForKey().
    [[gnu::noinline]] void copySlowPath(Instance& object, AnyValue& storage) const;
};

/// The keys of a class that observeAllKeys() reports. Never freed.
struct AllKeys {
    static const AllKeys& of(Class cls);

    /// Overrides every key's setter. Runs no user code.
    void installIn(Class subclass) const;

    /// The properties, then the other keys that have to-many accessors.
    std::vector<const ObservedKey*> keys;
    std::vector<const ObservedKey*> withMutators;
    std::vector<const ObservedKey*> withDependencies;

    /// The ivars that are not transient and may hold objects.
    std::vector<const Member*> referenceIvars;
    mutable std::atomic<bool> isInstalled{false};
};

/// Returns a copy-on-write copy of a mutable collection or string, and any other `value` unchanged.
Id copyIfMutable(Id value);

/// Applies copyIfMutable() to `value` if it is an object, so that later edits of the original do not alter
/// it.
inline void detachMutableValue(AnyValue& value) {
    if (!value.type() || value.type()->kind != TypeKind::object)
        return;
    const Handle& handle = *static_cast<const Handle*>(value.get());
    if (!isInstance(handle.word()))
        return;
    if (const Id copy = copyIfMutable(Id(handle)); copy.word() != handle.word())
        value.type()->object->assign(value.get(), copy);
}

/// Returns the function of a NotifyingSetter whose argument has type `type`.
Function selectNotifyingSetter(const Type& type, bool hasTrivialSetter);

} // namespace carob::detail
