#include <carob/Foundation/CollectionProxies.h>

#include "AtomicUpdate.h"
#include "Collections/Storage.h"
#include "Keys.h"
#include "ProxySupport.h"

#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob {
namespace detail {
namespace {

/// Returns the ivar that `key` reads if it can be read in place, and otherwise null.
const Member* findProxiedIvar(const Id& object, std::string_view key) {
    const Member* ivar = findIvarReadForKey(object, key);
    return ivar && !ivar->isAtomic ? ivar : nullptr;
}

void* getProxiedIvarAddress(const Id& object, const Member& ivar) {
    return addressOf(*toInstance(object.word()), ivar.offset);
}

template <class Sequence>
void editBoxedSequence(const Sequence& sequence, ChangeKind kind, std::size_t index, const Id& element) {
    if (kind == ChangeKind::removal)
        sequence.removeAt(index);
    else if (kind == ChangeKind::insertion)
        sequence.insert(index, element);
    else
        sequence.replace(index, element);
}

/// Calls `change` on an ivar of type `Immutable` or `Mutable`. An immutable ivar gives up its storage during
/// the call, so that the elements are copied only if the storage has another owner.
template <class Immutable, class Mutable>
void editStoredSet(const Member& ivar, void* value, FunctionRef<void(const Mutable&)> change) {
    if (*ivar.type == typeOf<Mutable>())
        return change(getValueAt<Mutable>(value));
    struct StorageTransfer {
        Immutable& owner;
        const Mutable elements = owner.mutableCopy();
        ~StorageTransfer() { owner = elements; }
    };
    const StorageTransfer transfer{getValueAt<Immutable>(value)};
    transfer.owner = {};
    change(transfer.elements);
}

void editStoredArray(Array& array, ChangeKind kind, std::size_t index, Id element) {
    if (kind == ChangeKind::removal)
        SequenceEditor<Array>::remove(array, index, 1);
    else if (kind == ChangeKind::insertion)
        SequenceEditor<Array>::insert(array, index, std::move(element));
    else
        SequenceEditor<Array>::replace(array, index, std::move(element));
}

bool editByIndexedAccessors(const Id& object, std::string_view key, ChangeKind kind, std::size_t index,
                            const Id& element) {
    const std::optional<IndexedMutators> mutators = findIndexedMutators(classOf(object), key, kind);
    if (!mutators)
        return false;
    const auto& [inserter, remover, replacer] = *mutators;
    if (kind == ChangeKind::replacement && replacer) {
        replacer.call(object, {replacer.at(index), replacer.with<Array>(element)});
        return true;
    }
    // Without a replacer, insert first, so that the old element stays if the insertion throws.
    if (kind != ChangeKind::removal)
        inserter.call(object, {inserter.with<Array>(element), inserter.at(index)});
    if (kind != ChangeKind::insertion)
        remover.call(object, {remover.at(kind == ChangeKind::removal ? index : index + 1)});
    return true;
}

bool editByUnorderedAccessors(const Id& object, std::string_view key, bool isAdding, const Id& element) {
    const std::optional<UnorderedMutators> mutators = findUnorderedMutators(classOf(object), key);
    if (!mutators)
        return false;
    const ElementMutator& mutator = isAdding ? mutators->adder : mutators->remover;
    mutator.call(object, {mutator.with<Set>(element)});
    return true;
}

std::optional<std::size_t> findProxiedSize(const Id& object, std::string_view key) {
    if (object.isNil())
        return std::nullopt;
    const KeyPlan& plan = getKeyPlan(classOf(object), key);
    const Member* ivar = plan.interceptsGet ? nullptr : plan.readIvar;
    if (ivar && !ivar->isAtomic && ivar->type->container && ivar->type->kind != TypeKind::optional)
        return ivar->type->container->size(getProxiedIvarAddress(object, *ivar));
    if (plan.counter)
        return sendBoxed(object, *plan.counter).as<std::size_t>();
    return std::nullopt;
}

} // namespace
} // namespace detail

Array ArrayProxy::snapshot() const {
    const Id value = valueForKey(object_, key_);
    if (detail::isNilOrNull(value))
        return {};
    return detail::getCollectionKind(value) == detail::CollectionKind::orderedSet
               ? detail::getCollectionElements(value, key_)
               : Array::from(value);
}

std::size_t ArrayProxy::size() const {
    if (const std::optional<std::size_t> count = detail::findProxiedSize(object_, key_))
        return *count;
    const Id value = valueForKey(object_, key_);
    return value.is<OrderedSet>()       ? value.as<OrderedSet>().size()
           : detail::isNilOrNull(value) ? 0
                                        : Array::from(value).size();
}

Id ArrayProxy::operator[](std::size_t index) const {
    detail::requireRange(index, 1, size());
    if (const Member* ivar = detail::findProxiedIvar(object_, key_);
        ivar && ivar->type->kind == TypeKind::sequence) {
        Id element = detail::box(
            *ivar->type->element,
            detail::getElementAddress(*ivar->type, detail::getProxiedIvarAddress(object_, *ivar), index));
        return element.isNil() ? Null() : std::move(element);
    }
    if (const detail::KeyPlan& plan = detail::getKeyPlan(classOf(object_), key_);
        plan.get == detail::KeyPlan::Get::indexedAccessors)
        return detail::getElementByAccessors(object_, plan, index);
    const Id value = valueForKey(object_, key_);
    return value.is<OrderedSet>() ? value.as<OrderedSet>()[index] : Array::from(value)[index];
}

std::size_t ArrayProxy::removeEqual(const Id& element) const {
    const Array all = snapshot();
    std::size_t removed = 0;
    for (std::size_t index = all.size(); index-- > 0;) {
        if (isEqual(element, all[index])) {
            removeAt(index);
            ++removed;
        }
    }
    return removed;
}

void ArrayProxy::edit(ChangeKind kind, std::size_t index, const Id& element) const {
    Instance& owner = detail::requireInstance(object_, "edit a collection");
    const auto check = [&] { detail::requireRange(index, kind == ChangeKind::insertion ? 0 : 1, size()); };
    check();
    if (kind != ChangeKind::removal)
        detail::requireElement(element);
    const detail::KeyPlan& plan = detail::getKeyPlan(classOf(object_), key_);
    if (plan.mayHaveInserter && detail::editByIndexedAccessors(object_, key_, kind, index, element))
        return;
    const Member* ivar = plan.editableIvar;
    const auto inPlace = [&](FunctionRef<void(void* value)> change) {
        detail::editIvar(owner, ivar->offset, {kind, index, 1}, [&] {
            check(); // A prior observer may have changed the collection.
            change(detail::getProxiedIvarAddress(object_, *ivar));
        });
    };
    const Member* stored = plan.interceptsGet ? nullptr : plan.readIvar;
    if (stored && stored->type->kind == TypeKind::sequence && stored->type->container->append) {
        const Type& type = *stored->type;
        const auto typed =
            kind == ChangeKind::removal ? detail::AnyValue() : detail::unboxProxied(element, *type.element);
        const auto splice = [&](void* vector, void* inserted) {
            detail::spliceVector(type, vector, index, kind == ChangeKind::insertion ? 0 : 1, inserted,
                                 kind == ChangeKind::removal ? 0 : 1);
        };
        if (ivar)
            return inPlace([&](void* vector) { splice(vector, typed.get()); });
        const auto changeCopy = [&](void* vector) {
            detail::requireRange(index, kind == ChangeKind::insertion ? 0 : 1, type.container->size(vector));
            // A retry needs the element again, and splicing moves from it.
            const detail::AnyValue inserted = typed;
            splice(vector, inserted.get());
        };
        if (detail::isWritableAtomicKey(owner, key_))
            return detail::updateAtomicKey(owner, key_, changeCopy);
        const detail::AnyValue copy(type, detail::IvarReader(owner, *stored).get());
        changeCopy(copy.get());
        detail::setTypedValueForKey(owner, key_, type, copy.get());
    } else if (detail::isIvarOf<Array>(ivar)) {
        inPlace([&](void* array) {
            detail::editStoredArray(detail::getValueAt<Array>(array), kind, index, element);
        });
    } else if (detail::isIvarOf<MutableArray>(ivar)) {
        inPlace([&](void* array) {
            detail::editBoxedSequence(detail::getValueAt<MutableArray>(array), kind, index, element);
        });
    } else if (detail::isIvarOf<OrderedSet, MutableOrderedSet>(ivar) &&
               (kind == ChangeKind::removal ||
                !valueForKey(object_, key_).as<OrderedSet>().contains(element))) {
        inPlace([&](void* set) {
            const Id old = kind == ChangeKind::insertion ? Id() : (*this)[index]; // Released after the edit.
            detail::editStoredSet<OrderedSet, MutableOrderedSet>(
                *ivar, set, [&](const MutableOrderedSet& elements) {
                    detail::editBoxedSequence(elements, kind, index, element);
                });
        });
    } else if (detail::isWritableAtomicKey(owner, key_)) {
        detail::updateBoxedAtomicKey(owner, key_, [&](const MutableDictionary& holder) {
            ArrayProxy(holder, key_).edit(kind, index, element);
        });
    } else {
        const MutableArray changed(snapshot());
        detail::editBoxedSequence(changed, kind, index, element);
        detail::setProxiedCopy(object_, key_, valueForKey(object_, key_), changed);
    }
}

Set SetProxy::snapshot() const {
    const Id value = valueForKey(object_, key_);
    return detail::isNilOrNull(value) ? Set() : Set::from(value);
}

std::size_t SetProxy::size() const {
    const std::optional<std::size_t> count = detail::findProxiedSize(object_, key_);
    return count ? *count : snapshot().size();
}

bool SetProxy::contains(const Id& element) const {
    if (const Member* ivar = detail::findProxiedIvar(object_, key_);
        ivar && ivar->type->kind == TypeKind::set)
        return detail::containsInStandardSet(*detail::toInstance(object_.word()), *ivar, element);
    if (const auto member =
            object_.isNil() ? std::nullopt : detail::findAccessor(classOf(object_), "memberOf", key_, ":"))
        return !sendBoxed(object_, *member, {&element, 1}).isNil();
    return snapshot().contains(element);
}

bool SetProxy::edit(ChangeKind kind, const Id& element) const {
    Instance& owner = detail::requireInstance(object_, "edit a collection");
    detail::requireElement(element);
    const bool isAdding = kind == ChangeKind::insertion;
    if (contains(element) == isAdding)
        return false;
    if (detail::editByUnorderedAccessors(object_, key_, isAdding, element))
        return true;
    if (const Member* ivar = detail::getKeyPlan(classOf(object_), key_).editableIvar;
        ivar && ivar->type->kind == TypeKind::set) {
        detail::editStandardSet(owner, *ivar, kind, detail::unboxProxied(element, *ivar->type->element));
    } else if (detail::isIvarOf<Set, MutableSet>(ivar)) {
        const Id member = isAdding ? element : snapshot().member(element); // Released after the edit.
        detail::editIvar(owner, ivar->offset, {.kind = kind, .key = &member}, [&] {
            detail::editStoredSet<Set, MutableSet>(
                *ivar, detail::getProxiedIvarAddress(object_, *ivar), [&](const MutableSet& elements) {
                    isAdding ? elements.add(member) : elements.remove(member);
                });
        });
    } else if (detail::isWritableAtomicKey(owner, key_)) {
        bool hasChanged = false;
        detail::updateBoxedAtomicKey(owner, key_, [&](const MutableDictionary& holder) {
            hasChanged = SetProxy(holder, key_).edit(kind, element);
        });
        return hasChanged;
    } else {
        const MutableSet changed(snapshot());
        isAdding ? changed.add(element) : changed.remove(element);
        detail::setProxiedCopy(object_, key_, valueForKey(object_, key_), changed);
    }
    return true;
}

} // namespace carob
