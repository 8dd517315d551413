#include "KeyPlan.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>

namespace carob::detail {

constinit PerClass<KeyPlans> keyPlans;

namespace {

constexpr KeyPlan plansOfUndefinedKeys[]{
    {}, {.interceptsGet = true}, {.interceptsSet = true}, {.interceptsGet = true, .interceptsSet = true}};

bool hasOwnResolver(Class cls) {
    return !cls.isMetaclass() && classTraits[cls].hasOwnResolver.get([&] {
        const Selector resolver("resolveInstanceMethod:");
        return cls.metaclass().implementationOf(resolver) !=
               Class::of<Object>().metaclass().implementationOf(resolver);
    });
}

/// Whether setting the key only stores the ivar that getting it reads.
bool onlyStoresReadIvar(const KeyPlan& plan, Class cls) {
    const Member* ivar = plan.readIvar;
    if (!ivar || plan.interceptsGet || plan.interceptsSet)
        return false;
    if (plan.set != KeyPlan::Set::method)
        return plan.writtenIvar == ivar;
    const Class original(cls.head()->original);
    return original.instancesRespondTo(*plan.setter) &&
           original.implementationOf(*plan.setter).body()->offset == ivar->offset;
}

const Type* findUnboxedType(const KeyPlan& plan) {
    if (!plan.readIvar || !plan.setterSite || plan.interceptsSet)
        return nullptr;
    const Type& type = *plan.readIvar->type;
    return isScalar(type) && type.cases.empty() && type == *plan.setType ? &type : nullptr;
}

const Member* findIvarForKey(Class cls, std::string_view key) {
    if (!classTraits[cls].hasIvars)
        return nullptr;
    const std::string names[]{makeAccessorName("_", key), makeAccessorName("_is", key), std::string(key),
                              makeAccessorName("is", key), makeAccessorName("", key, "_")};
    for (const std::string& name : names)
        if (const Member* member = cls.member(name); member && member->isStored)
            return send<"accessInstanceVariablesDirectly", bool>(Class(cls.head()->original)) ? member
                                                                                              : nullptr;
    return nullptr;
}

void planGetter(KeyPlan& plan, Class cls, std::string_view key) {
    for (const std::string_view prefix : {"get", "", "is", "_get", "_"}) {
        const std::optional<Selector> getter = findAccessor(cls, prefix, key);
        if (!getter)
            continue;
        const MethodSignature signature = cls.signatureOf(*getter);
        const Type& resultType = signature.resultType();
        const TypeKind result = resultType.kind;
        if (result == TypeKind::none || result == TypeKind::pointer || result == TypeKind::opaque)
            continue;
        const Member* member = cls.isMetaclass() ? nullptr : cls.member(getter->name());
        plan.isDeclared = member && member->isProperty;
        plan.declaredType = plan.isDeclared ? member->type : &resultType;
        if (plan.isDeclared && !member->isDynamic) {
            plan.get = KeyPlan::Get::ivar;
            plan.readIvar = member;
        } else {
            plan.get = KeyPlan::Get::method;
            plan.getter = getter;
        }
        return;
    }
    if ((plan.counter = findAccessor(cls, "countOf", key))) {
        plan.getter = findAccessor(cls, "objectIn", key, "AtIndex:");
        if (!plan.getter) {
            plan.getter = findAccessor(cls, "", key, "AtIndexes:");
            plan.getterTakesIndexes = plan.getter.has_value();
        }
        if (plan.getter) {
            plan.get = KeyPlan::Get::indexedAccessors;
            plan.isOrderedSet = findAccessor(cls, "indexIn", key, "OfObject:").has_value();
        } else if (findAccessor(cls, "memberOf", key, ":") &&
                   (plan.getter = findAccessor(cls, "enumeratorOf", key))) {
            plan.get = KeyPlan::Get::unorderedAccessors;
        }
    }
    if (plan.get == KeyPlan::Get::undefined && (plan.readIvar = findIvarForKey(cls, key))) {
        plan.get = KeyPlan::Get::ivar;
        plan.isDeclared = true;
        plan.declaredType = plan.readIvar->type;
    }
}

void planSetter(KeyPlan& plan, Class cls, std::string_view key) {
    std::optional<Selector> setter = findAccessor(cls, "set", key, ":");
    if (!setter)
        setter = findAccessor(cls, "_set", key, ":");
    const Member* property = cls.isMetaclass() ? nullptr : cls.member(key);
    const Member* ivar = setter || (property && property->isProperty) ? nullptr : findIvarForKey(cls, key);
    if (ivar && ivar->isProperty)
        setter = ivar->setter;
    if (setter) {
        const Signature& types = cls.signatureOf(*setter).data();
        plan.set = KeyPlan::Set::method;
        plan.setter = setter;
        plan.setType = types.arguments[0];
        if (types.call && types.result->kind == TypeKind::none && plan.setType->construct)
            plan.setterSite = &siteFor(*setter, types);
    } else if (ivar && !ivar->isReadOnly) {
        plan.set = KeyPlan::Set::ivar;
        plan.writtenIvar = ivar;
        plan.setType = ivar->type;
    } else if (ivar || (property && property->isProperty)) {
        plan.set = KeyPlan::Set::readOnly;
    }
}

} // namespace

std::string makeAccessorName(std::string_view prefix, std::string_view key, std::string_view suffix) {
    std::string name = std::string(prefix).append(key).append(suffix);
    if (!prefix.empty() && prefix.back() != '_')
        name[prefix.size()] = toUpperASCII(name[prefix.size()]);
    return name;
}

std::optional<Selector> findAccessor(Class cls, std::string_view prefix, std::string_view key,
                                     std::string_view suffix) {
    if (key.empty() || key.contains(':'))
        return std::nullopt;
    const std::string name = makeAccessorName(prefix, key, suffix);
    const std::optional<Selector> selector = hasOwnResolver(cls) ? Selector(name) : Selector::find(name);
    return selector && cls.instancesRespondTo(*selector) ? selector : std::nullopt;
}

ToManyMutator findInserter(Class cls, std::string_view key) {
    return {findAccessor(cls, "insertObject:in", key, "AtIndex:"),
            findAccessor(cls, "insert", key, ":atIndexes:")};
}

KeyPlan buildKeyPlan(Class cls, std::string_view key) {
    KeyPlan plan;
    const ClassTraits& traits = classTraits[cls];
    if (!traits.isObject && !traits.isClass) {
        plan.interceptsGet = plan.interceptsSet = true;
        return plan;
    }
    plan.interceptsGet = intercepts(cls, site<"valueForKey:", Id, std::string>);
    plan.interceptsSet = intercepts(cls, site<"setValue:forKey:", void, Id, std::string>);
    if (traits.collection == CollectionKind::none && !key.empty()) {
        planGetter(plan, cls, key);
        planSetter(plan, cls, key);
        plan.setterOnlyStores = onlyStoresReadIvar(plan, cls);
        if (plan.setterOnlyStores && !plan.readIvar->isAtomic && !plan.readIvar->isCopy)
            plan.editableIvar = plan.readIvar;
        if (plan.readIvar && !hasOwnResolver(cls))
            plan.mayHaveInserter = static_cast<bool>(findInserter(cls, key));
    }
    return plan;
}

const KeyPlan& KeyPlans::search(std::string_view key) const {
    const std::uint64_t generation = methodGeneration.load(std::memory_order_acquire);
    const KeyPlan plan = buildKeyPlan(class_, key);
    for (const KeyPlan& undefined : plansOfUndefinedKeys)
        if (plan == undefined)
            return undefined;
    const SpinGuard guard(lock_);
    const auto [slot, existing] = reserveSlot().findSlot(key);
    if (existing && existing->plan == plan) {
        existing->generation.store(generation, std::memory_order_relaxed);
        return existing->plan;
    }
    CAROB_ASSERT(count_ < table_.load(std::memory_order_relaxed)->mask); // A probe must end at an empty slot.
    const auto* entry = new Entry{ShortStringKey(key),  std::string(key), generation, plan, class_, existing,
                                  findUnboxedType(plan)};
    slot->store(entry, std::memory_order_release);
    count_ += existing ? 0 : 1;
    return entry->plan;
}

[[gnu::noinline]] std::size_t KeyPlans::hashLongKey(std::string_view key) noexcept {
    return hashBytes(key);
}

const KeyPlans::Table& KeyPlans::reserveSlot() const {
    const Table* old = table_.load(std::memory_order_relaxed);
    if (old && 4 * count_ <= old->mask)
        return *old;
    const std::size_t size = old ? 2 * (old->mask + 1) : 16;
    const Table* table = new Table{size - 1, new Table::Slot[size](), old};
    for (std::size_t at = 0; old && at <= old->mask; ++at)
        if (const Entry* entry = old->slots[at].load(std::memory_order_relaxed))
            table->findSlot(entry->key).first->store(entry, std::memory_order_relaxed);
    table_.store(table, std::memory_order_release);
    return *table;
}

} // namespace carob::detail
