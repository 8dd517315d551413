#include "ObservedKey.h"

#include <carob/Foundation.h>
#include <carob/Foundation/AttributedString.h>
#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/Measurement.h>
#include <carob/Foundation/detail/Hashing.h>
#include <carob/Foundation/detail/KeyResolution.h>
#include <carob/Foundation/detail/StoredValues.h>
#include <carob/Notifications/detail/SameName.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/PerClass.h>

#include <algorithm>
#include <format>
#include <memory>
#include <set>
#include <unordered_map>

namespace carob::detail {
namespace {

template <class... Values> bool isClassOfAny(Class cls) {
    return (cls.isSubclassOf(Values::classObject()) || ...);
}

struct ObservedClass {
    explicit ObservedClass(Class cls)
        : isValue(isClassOfAny<String, Number, Data, Date, URL, UUID, Null, Decimal, IndexSet, IndexPath,
                               AttributedString, Locale, CharacterSet, DateInterval, Unit, Measurement, Value,
                               Array, MutableArray, Dictionary, MutableDictionary, Set, MutableSet,
                               OrderedSet, MutableOrderedSet, CountedSet>(cls)) {}

    const bool isValue;
    mutable std::atomic<const ObservedKey*> recent[32]{}; // A lock-free cache, indexed by the name's hash.
    mutable std::atomic<const ObservedKey*> recentIvars[16]{}; // The same, indexed by the Member's address.
    mutable std::atomic<const AllKeys*> allKeys{nullptr};
    mutable std::atomic<std::uint64_t> allKeysGeneration{~std::uint64_t{0}}; // A methodGeneration.
    mutable SpinLock lock;
    mutable std::unordered_map<std::string_view, const ObservedKey*> keys CAROB_GUARDED_BY(lock);
    mutable std::vector<std::unique_ptr<ObservedKey>> ownedKeys CAROB_GUARDED_BY(lock);
    mutable std::vector<std::unique_ptr<AllKeys>> ownedAllKeys CAROB_GUARDED_BY(lock);
};

constinit PerClass<ObservedClass> observedClasses;

std::optional<Selector> findKeySetter(Class cls, std::string_view key) {
    const std::string_view capitalized = capitalizeKey(key);
    return findFirstImplemented(cls,
                                {std::format("set{}:", capitalized), std::format("_set{}:", capitalized)});
}

bool notifiesAutomatically(Class cls, const Member* member, std::string_view key) {
    if (member && member->attribute("manualNotice"))
        return false;
    const Class meta = cls.metaclass();
    if (const auto own = findFirstImplemented(
            meta, {std::format("automaticallyNotifiesObserversOf{}", capitalizeKey(key))}))
        return send<bool>(cls, *own);
    const auto general = findFirstImplemented(meta, {"automaticallyNotifiesObserversForKey:"});
    return !general || send<bool>(cls, *general, key);
}

/// Returns the paths on which `key` depends. Every superclass is queried, so a subclass keeps inherited ones.
std::set<std::string> collectAffectingPaths(Class cls, std::string_view key) {
    using Paths = std::vector<std::string>;
    std::set<std::string> paths;
    const auto add = [&](const auto& more) {
        for (const std::string_view path : more)
            paths.emplace(path);
    };
    for (; cls; cls = cls.superclass()) {
        if (const Member* member = cls.member(key))
            for (const Attribute& attribute : member->attributes)
                if (attribute.name == "dependsOn")
                    add(*static_cast<const std::span<const std::string_view>*>(attribute.details));
        const Class meta = cls.metaclass();
        if (const auto own =
                findFirstImplemented(meta, {std::format("keyPathsForValuesAffecting{}", capitalizeKey(key))}))
            add(send<Paths>(cls, *own));
        if (const auto general = findFirstImplemented(meta, {"keyPathsForValuesAffectingValueForKey:"}))
            add(send<Paths>(cls, *general, key));
    }
    return paths;
}

void prepareSetter(ObservedKey& key) {
    const MethodSignature signature = key.cls.signatureOf(*key.setterName);
    if (signature.resultType().kind != TypeKind::none)
        return key.mutators.push_back({*key.setterName});
    NotifyingSetter& setter = key.setter;
    setter.function = selectNotifyingSetter(*signature.argumentTypes()[0], false);
    setter.signature = &signature.data();
    setter.key = &key;
    setter.site = &siteFor(*key.setterName, signature.data());
    if (!key.member || key.member->isDynamic || key.member->isAtomic ||
        !(key.type->isTrivial || key.type->kind == TypeKind::string))
        return;
    const Implementation original = key.cls.implementationOf(*key.setterName);
    if (const Body* body = original.body(); !body->destroy && body->offset == key.member->offset) {
        setter.function = selectNotifyingSetter(*signature.argumentTypes()[0], isScalar(*key.type));
        setter.trivialSetter = body;
        setter.bucket = &key.cls.head()->cache[setter.site->bucket];
        setter.name = &key.name.data();
        setter.keyPath = &key.keyPath;
        setter.type = key.type;
        setter.offset = body->offset;
    }
}

} // namespace

std::optional<Selector> findFirstImplemented(Class cls, std::initializer_list<std::string> names) {
    for (const std::string& name : names)
        if (const auto selector = Selector::find(name); selector && cls.signatureOf(*selector))
            return selector;
    return std::nullopt;
}

std::string_view capitalizeKey(std::string_view key) {
    const std::string_view setter = Selector::setterFor(key).name();
    return setter.substr(3, setter.size() - 4);
}

PathSteps parseSteps(std::string_view path) {
    PathSteps steps;
    for (KeyPathReader reader(path); !reader.atEnd();) {
        std::string key(reader.next());
        steps.push_back({std::move(key), reader.isOperator()});
    }
    return steps;
}

bool mayContainKind(const Type& type, TypeKind kind, int depth) {
    const auto partMay = [&](const Type* part) { return part && mayContainKind(*part, kind, depth + 1); };
    return type.kind == kind || depth == 8 || partMay(type.element) || partMay(type.key) ||
           std::ranges::any_of(type.fields, [&](const RecordField& field) { return partMay(field.type); });
}

bool isValueClass(Class cls) {
    return observedClasses[cls].isValue;
}

bool isMutableDictionaryClass(Class cls) {
    return isValueClass(cls) && cls == MutableDictionary::classObject();
}

const AllKeys& AllKeys::of(Class cls) {
    const ObservedClass& table = observedClasses[cls];
    const std::uint64_t generation = methodGeneration.load(std::memory_order_acquire);
    if (table.allKeysGeneration.load(std::memory_order_acquire) == generation)
        return *table.allKeys.load(std::memory_order_acquire);

    auto created = std::make_unique<AllKeys>();
    for (const Member* property : cls.properties())
        created->keys.push_back(&ObservedKey::of(cls, property->name));
    for (const std::string& name : findToManyKeys(cls))
        if (const ObservedKey& key = ObservedKey::of(cls, name);
            key.hasToManyAccessors && !(key.member && key.member->isProperty))
            created->keys.push_back(&key);
    for (const ObservedKey* key : created->keys) {
        if (!key->mutators.empty())
            created->withMutators.push_back(key);
        if (!key->dependencies.empty())
            created->withDependencies.push_back(key);
    }
    for (const Member& ivar : cls.ivars())
        if (!ivar.isTransient && mayContainKind(*ivar.type, TypeKind::object))
            created->referenceIvars.push_back(&ivar);

    const SpinGuard guard(table.lock);
    if (table.ownedAllKeys.empty() || table.ownedAllKeys.back()->keys != created->keys)
        table.allKeys.store(table.ownedAllKeys.emplace_back(std::move(created)).get(),
                            std::memory_order_release);
    table.allKeysGeneration.store(generation, std::memory_order_release);
    return *table.ownedAllKeys.back();
}

void AllKeys::installIn(Class subclass) const {
    if (isInstalled.load(std::memory_order_acquire))
        return;
    for (const ObservedKey* key : keys)
        key->installIn(subclass);
    isInstalled.store(true, std::memory_order_release);
}

Id copyIfMutable(Id value) {
    if (!isInstance(value.word()))
        return value;
    if (const CollectionKind kind = getCollectionKind(value); kind != CollectionKind::none)
        return getCollectionStorage(value.word()).isMutable ? Id(Adopt{}, makeMutable(kind, value))
                                                            : std::move(value);
    return isMutableString(value.word()) ? Id(MutableString(String::from(value))) : std::move(value);
}

const ObservedKey& ObservedKey::of(Class cls, std::string_view name) {
    const ObservedClass& table = observedClasses[cls];
    std::atomic<const ObservedKey*>& recent = table.recent[hashBytes(name) % std::size(table.recent)];
    const ObservedKey* cached = recent.load(std::memory_order_acquire);
    if (!cached || !isSameName(cached->name.name(), name)) {
        const SpinGuard guard(table.lock);
        const auto found = table.keys.find(name);
        cached = found == table.keys.end() ? nullptr : found->second;
        recent.store(cached, std::memory_order_release);
    }
    // A setter may have been added since the key was cached.
    if (cached &&
        (cached->setterName || (cached->member && cached->member->isStored) || !findKeySetter(cls, name)))
        return *cached;

    auto created = std::make_unique<ObservedKey>(cls, name);
    const SpinGuard guard(table.lock);
    const ObservedKey*& slot = table.keys[created->name.name()];
    if (slot == cached)
        slot = table.ownedKeys.emplace_back(std::move(created)).get();
    recent.store(slot, std::memory_order_release);
    return *slot;
}

const ObservedKey& ObservedKey::of(Class cls, const Member& ivar) {
    auto& slots = observedClasses[cls].recentIvars;
    auto& recent = slots[reinterpret_cast<std::uintptr_t>(&ivar) / sizeof(Member) % std::size(slots)];
    const ObservedKey* cached = recent.load(std::memory_order_acquire);
    if (!cached || cached->ivarOfName != &ivar) {
        cached = &of(cls, ivar.name);
        recent.store(cached, std::memory_order_release);
    }
    return *cached;
}

ObservedKey::ObservedKey(Class owner, std::string_view key)
    : cls(owner), name(key), keyPath(key), member(owner.member(key)) {
    if (isMutableDictionaryClass(cls)) // A key is an entry, even if a method such as `count` has its name.
        return;
    const std::span<const Member> ivars = cls.ivars();
    if (const auto ivar = std::ranges::find(ivars, key, &Member::name);
        ivar != ivars.end() && member && member->isStored)
        ivarOfName = &*ivar;
    // Key-value coding reaches `_name` or `isName` by the key `name`.
    const Member* aliased = member ? nullptr : findIvarReadForKey(cls, key);
    if (aliased && !aliased->isProperty)
        member = aliased;
    std::optional<Selector> getterName = member && member->isDynamic ? member->getter : std::nullopt;
    const Class base = Class::of<Object>();
    const bool overridesValueForKey = cls.isSubclassOf(base) && cls.implementationOf("valueForKey:") !=
                                                                    base.implementationOf("valueForKey:");
    if (member ? !member->isProperty : !overridesValueForKey) {
        const std::string_view capitalized = capitalizeKey(key);
        getterName = findFirstImplemented(cls, {std::format("get{}", capitalized), std::string(key),
                                                std::format("is{}", capitalized), std::format("_{}", key)});
        if (getterName && (getterName->argumentCount() != 0 ||
                           cls.signatureOf(*getterName).resultType().kind == TypeKind::none))
            getterName.reset();
    }
    if (member)
        type = member->type;
    if (const MethodSignature signature = getterName ? cls.signatureOf(*getterName) : MethodSignature()) {
        type = &signature.resultType();
        getter = &siteFor(*getterName, signature.data());
    }

    const bool isStored = member && member->isStored;
    isRounded = isRoundedByBoxing(*type);
    getterReturnsWord = getter && type->isTrivial && type->size <= sizeof(Word);
    mayHoldObjects = mayContainKind(*type, TypeKind::object);
    isReadInPlace = !getter && isStored && !member->isAtomic;
    isStoredCollection = isStored && !member->isTransient &&
                         (type->object ? !type->object->canBeNil || !type->object->declaredClass()
                                       : type->container && type->kind != TypeKind::optional);
    isReadByIndex =
        !getter && !isStored && findFirstImplemented(cls, {std::format("countOf{}", capitalizeKey(key))});

    isAutomatic = notifiesAutomatically(cls, member, key);
    for (const std::string& path : collectAffectingPaths(cls, key))
        dependencies.push_back(parseSteps(path));
    setterName = findKeySetter(cls, key);
    if (aliased && aliased->isProperty && !setterName)
        dependencies.push_back({{std::string(aliased->name), false}});
    // The accessors of a stored property edit it through calls that already notify observers.
    if (isAutomatic && !(isStored && member->isProperty))
        mutators = findToManyMutators(cls, key);
    hasToManyAccessors = !mutators.empty();
    classAcceptsDottedKeys = acceptsDottedKeys(cls);
    supportsIncrementalUpdates = !overridesValueForKey && !classAcceptsDottedKeys &&
                                 !(member && member->isAtomic) && !mayContainKind(*type, TypeKind::weak) &&
                                 (setterName || hasToManyAccessors || !dependencies.empty() ||
                                  isStoredCollection || (isStored && member->isProperty));
    if (setterName && isAutomatic)
        prepareSetter(*this);
}

void ObservedKey::copySlowPath(Instance& object, AnyValue& storage) const {
    if (member && member->isStored) {
        storage.emplace(
            *type, [&](void* result) { constructCopy(*type, result, IvarReader(object, *member).get()); });
    } else {
        const Id value = valueForKey(object, name.name());
        storage.emplace(*type, [&](void* result) { convertValue(typeOf<Id>(), &value, *type, result); });
    }
}

} // namespace carob::detail
