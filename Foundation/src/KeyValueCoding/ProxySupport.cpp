#include "ProxySupport.h"

#include "Collections/Storage.h"
#include "Keys.h"

namespace carob::detail {

void ElementMutator::call(const Id& object, std::initializer_list<Id> arguments) const {
    sendBoxed(object, forOne ? *forOne : *forSeveral, {arguments.begin(), arguments.size()});
}

void ElementMutator::callWithEach(const Id& object, const Set& elements) const {
    if (const Id argument = elements; forSeveral && !elements.empty())
        return void(sendBoxed(object, *forSeveral, {&argument, 1}));
    for (const Id& element : elements)
        call(object, {element});
}

std::optional<IndexedMutators> findIndexedMutators(Class cls, std::string_view key, ChangeKind kind) {
    const ElementMutator inserter{findInserter(cls, key)};
    if (!inserter)
        return std::nullopt;
    const ElementMutator remover{{findAccessor(cls, "removeObjectFrom", key, "AtIndex:"),
                                  findAccessor(cls, "remove", key, "AtIndexes:")}};
    if (!remover)
        return std::nullopt;
    if (kind != ChangeKind::replacement)
        return IndexedMutators{inserter, remover, {}};
    return IndexedMutators{
        inserter,
        remover,
        {{findAccessor(cls, "replaceObjectIn", key, "AtIndex:withObject:"),
          findAccessor(cls, "replace", key, makeAccessorName("AtIndexes:with", key, ":"))}}};
}

std::optional<UnorderedMutators> findUnorderedMutators(Class cls, std::string_view key) {
    const auto findMutator = [&](std::string_view prefix) {
        return ElementMutator{
            {findAccessor(cls, prefix, key, "Object:"), findAccessor(cls, prefix, key, ":")}};
    };
    const ElementMutator adder = findMutator("add");
    const ElementMutator remover = adder ? findMutator("remove") : ElementMutator();
    return remover ? std::optional(UnorderedMutators{adder, remover}) : std::nullopt;
}

AnyValue unboxProxied(const Id& element, const Type& type) {
    AnyValue typed(type);
    unbox(element, type, typed.get());
    return typed;
}

bool containsInStandardSet(const Instance& owner, const Member& ivar, const Id& element) {
    const AnyValue typed = unboxProxied(element, *ivar.type->element);
    return ivar.type->container->find(addressOf(owner, ivar.offset), typed.get()) != nullptr;
}

void editStandardSet(Instance& owner, const Member& ivar, ChangeKind kind, const AnyValue& element) {
    editIvar(owner, ivar.offset, {.kind = kind, .key = element.get()}, [&] {
        void* set = addressOf(owner, ivar.offset);
        if (kind == ChangeKind::insertion)
            ivar.type->container->insert(set, AnyValue(*element.type(), element.get()).get());
        else
            ivar.type->container->erase(set, element.get());
    });
}

void setProxiedCopy(const Id& object, std::string_view key, const Id& old, const Id& changed) {
    const bool wasMutable = !old.isNil() && getClassTraits(old).isMutableValue;
    const CollectionKind kind = getCollectionKind(old);
    Id contents = snapshotOf(changed);
    if (kind == CollectionKind::orderedSet)
        contents = collect<Id>(kind, getCollectionElements(changed, key));
    setValueForKey(object, key,
                   wasMutable ? Id(Adopt{}, makeMutable(getCollectionKind(contents), contents)) : contents);
}

} // namespace carob::detail
