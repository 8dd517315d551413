/// \file
/// The operations of ArrayProxy and SetProxy that change several elements.

#include <carob/Foundation/CollectionProxies.h>

#include "AtomicUpdate.h"
#include "Collections/Storage.h"
#include "Keys.h"
#include "ProxySupport.h"

#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/detail/ObservedElements.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <cstring>
#include <format>

namespace carob {
namespace detail {
namespace {

/// Runs `perform`, and reports it to the observers of `ivar` as the one change `edit`.
void reportBulkEdit(Instance& owner, const Member& ivar, const BulkEdit& edit, FunctionRef<void()> perform) {
    if (CollectionObservation* observation = CollectionObservation::find(owner))
        observation->editElements(owner, ivar, edit, perform);
    else
        perform();
}

/// An insertion, a removal or a replacement at a nonempty set of indexes.
struct IndexedEdit {
    ChangeKind kind;
    IndexSet indexes;
    Array elements;

    /// Errors: outOfRange unless the edit applies to a sequence of `size` elements.
    void checkRange(std::size_t size) const {
        requireRange(*indexes.last(), 1, size + (kind == ChangeKind::insertion ? elements.size() : 0));
    }

    /// Calls `splice(index, removedCount, firstElement, addedCount)` for each run, in an order that is valid
    /// in place.
    template <class F> void forEachSplice(const F& splice) const {
        const std::span<const Range> runs = indexes.ranges();
        std::size_t firstElement = 0;
        for (std::size_t i = 0; i < runs.size(); ++i) {
            const Range run = runs[kind == ChangeKind::removal ? runs.size() - 1 - i : i];
            const std::size_t addedCount = kind == ChangeKind::removal ? 0 : run.length;
            splice(run.location, kind == ChangeKind::insertion ? 0 : run.length, firstElement, addedCount);
            firstElement += addedCount;
        }
    }

    /// Calls `append(isNew, index, count)` for each run of the result, which comes from `elements` if
    /// `isNew`, and otherwise from the old sequence of `size` elements.
    template <class F> void forEachResultRun(std::size_t size, const F& append) const {
        std::size_t oldIndex = 0;
        std::size_t elementIndex = 0;
        for (const Range run : indexes.ranges()) {
            const std::size_t oldEnd = run.location - (kind == ChangeKind::insertion ? elementIndex : 0);
            append(false, oldIndex, oldEnd - oldIndex);
            if (kind != ChangeKind::removal)
                append(true, std::exchange(elementIndex, elementIndex + run.length), run.length);
            oldIndex = oldEnd + (kind == ChangeKind::insertion ? 0 : run.length);
        }
        append(false, oldIndex, size - oldIndex);
    }

    /// Whether splicing each run would move the tail of the sequence more than once.
    [[nodiscard]] bool needsRebuild() const {
        return kind != ChangeKind::replacement && indexes.ranges().size() > 1;
    }

    void applyToArray(const MutableArray& array) const {
        checkRange(array.size());
        if (!needsRebuild())
            return forEachSplice(
                [&](std::size_t index, std::size_t removedCount, std::size_t first, std::size_t count) {
                    array.replace(index, removedCount,
                                  Array::fromRange(std::span(elements.begin() + first, count)));
                });
        const Array old = array;
        CollectionBuilder result(CollectionKind::array, old.size() + elements.size());
        forEachResultRun(old.size(), [&](bool isNew, std::size_t index, std::size_t count) {
            for (const Id& element : std::span((isNew ? elements : old).begin() + index, count))
                result.add(element);
        });
        array.assign(result.finishAs<Array>());
    }

    /// Applies a removal to a `std::vector` of `type`, by moving the bytes of the remaining elements.
    void removeTrivialElements(const Type& type, void* vector) const {
        auto* const bytes = static_cast<std::byte*>(type.container->elements(vector));
        const std::size_t elementSize = type.element->size;
        std::size_t remainingCount = 0;
        forEachResultRun(type.container->size(vector), [&](bool, std::size_t index, std::size_t count) {
            std::memmove(bytes + remainingCount * elementSize, bytes + index * elementSize,
                         count * elementSize);
            remainingCount += count;
        });
        type.container->truncate(vector, remainingCount);
    }

    /// Edits a `std::vector` of `type`, moving the new elements from the vector `added`.
    void applyToVector(const Type& type, void* vector, void* added) const {
        const ContainerOperations& operations = *type.container;
        const auto getAddress = [&](void* source, std::size_t index) {
            return static_cast<std::byte*>(operations.elements(source)) + index * type.element->size;
        };
        const std::size_t size = operations.size(vector);
        checkRange(size);
        if (size == 0)
            return type.moveAssign(vector, added);
        if (indexes.ranges().size() == 1)
            return spliceSequence(type, vector, *indexes.first(),
                                  kind == ChangeKind::insertion ? 0 : indexes.size(), added);
        if (kind == ChangeKind::removal && type.element->isTrivial)
            return removeTrivialElements(type, vector);
        if (!needsRebuild())
            return forEachSplice(
                [&](std::size_t index, std::size_t removedCount, std::size_t first, std::size_t count) {
                    spliceVector(type, vector, index, removedCount, getAddress(added, first), count);
                });
        const AnyValue old(type); // Destroys the removed elements once the vector is consistent.
        const AnyValue result(type);
        operations.reserve(result.get(), size + elements.size());
        type.moveAssign(old.get(), vector);
        forEachResultRun(size, [&](bool isNew, std::size_t index, std::size_t count) {
            spliceVector(type, result.get(), operations.size(result.get()), 0,
                         getAddress(isNew ? added : old.get(), index), count);
        });
        type.moveAssign(vector, result.get());
    }

    /// Whether the edit is a removal, or inserts only elements that the ordered set behind `proxy` lacks.
    [[nodiscard]] bool keepsElementsDistinct(const ArrayProxy& proxy) const {
        return kind == ChangeKind::removal ||
               (kind == ChangeKind::insertion &&
                Set::fromRange(proxy.snapshot() + elements).size() == proxy.size() + elements.size());
    }

    void applyOneByOne(const ArrayProxy& proxy) const {
        forEachSplice([&](std::size_t index, std::size_t removedCount, std::size_t first, std::size_t count) {
            for (std::size_t i = 0; i < std::max(removedCount, count); ++i) {
                if (kind == ChangeKind::removal)
                    proxy.removeAt(index + removedCount - 1 - i);
                else if (kind == ChangeKind::insertion)
                    proxy.insert(index + i, elements[first + i]);
                else
                    proxy.replace(index + i, elements[first + i]);
            }
        });
    }

    /// Calls the accessor for several elements, if the class has it. Returns false if it does not.
    [[nodiscard]] bool applyByAccessor(const Id& object, const IndexedMutators& mutators) const {
        const std::optional<Selector>& selector = mutators.select(kind).forSeveral;
        if (!selector)
            return false;
        const bool isInsertion = kind == ChangeKind::insertion;
        const Id arguments[]{isInsertion ? Id(elements) : Id(indexes),
                             isInsertion ? Id(indexes) : Id(elements)};
        sendBoxed(object, *selector, {arguments, kind == ChangeKind::removal ? 1U : 2U});
        return true;
    }

    /// Calls `change` with the address of `ivar`, and reports one change.
    void applyToIvar(Instance& owner, const Member& ivar, FunctionRef<void(void* value)> change) const {
        const auto perform = [&] { change(addressOf(owner, ivar.offset)); };
        if (indexes.ranges().size() == 1)
            return editIvar(owner, ivar.offset, {kind, *indexes.first(), indexes.size()}, perform);
        reportBulkEdit(owner, ivar, {kind, indexes}, [&] { editIvar(owner, ivar.offset, {}, perform); });
    }
};

void editImmutableArray(Array& array, const IndexedEdit& edit) {
    edit.checkRange(array.size());
    struct StorageTransfer { // Without the ivar's reference, the storage is changed without a copy.
        Array& owner;
        const MutableArray elements = std::exchange(owner, {}).mutableCopy();
        ~StorageTransfer() { owner = elements; }
    };
    const Array removed = edit.kind == ChangeKind::insertion ? Array() : array; // Released after the edit.
    const StorageTransfer transfer{array};
    edit.applyToArray(transfer.elements);
}

/// Applies `edit`, whose sets are `removed` and `inserted`, to the standard set `ivar`, and reports one
/// change.
void applyToStandardSet(Instance& owner, const Member& ivar, const BulkEdit& edit, const Set& removed,
                        const Set& inserted) {
    const Type& elementType = *ivar.type->element;
    std::vector<AnyValue> added; // Every element is converted before the first change.
    added.reserve(inserted.size());
    try {
        for (const Id& element : inserted)
            unbox(element, elementType, added.emplace_back(elementType).get());
    } catch (Error& error) {
        error.prependIndex(added.size() - 1);
        throw;
    }
    reportBulkEdit(owner, ivar, edit, [&] {
        for (const Id& element : removed)
            editStandardSet(owner, ivar, ChangeKind::removal, unboxProxied(element, elementType));
        for (const AnyValue& element : added)
            editStandardSet(owner, ivar, ChangeKind::insertion, element);
    });
}

/// Returns the object that owns the last key of `path`, and that key.
std::pair<Id, std::string> resolveProxyPath(Receiver object, std::string_view path) {
    KeyPathReader reader(path);
    std::string key(reader.next());
    while (!reader.atEnd())
        key = reader.next();
    if (reader.isOperator())
        throw Error(ErrorCode::readOnly, std::format("cannot edit the result of the operator {}", key),
                    {.keyPath = std::string(path)});
    return {reader.before().empty() ? Id(object) : valueForKeyPath(object, reader.before()), std::move(key)};
}

} // namespace

BulkEdit computeSetEdit(Receiver object, std::string_view key, SetMutation mutation, const AnySet& operand) {
    const SetProxy proxy(object, key);
    const Member* ivar = findIvarReadForKey(object, key);
    // A standard set is searched in place, unless all of its elements are needed.
    const bool isSearchedInPlace = ivar && !ivar->isAtomic && ivar->type->kind == TypeKind::set &&
                                   (mutation == SetMutation::unite || mutation == SetMutation::subtract);
    const Set old = isSearchedInPlace ? Set() : proxy.snapshot();
    const Set elements = operand;
    const auto isPresent = [&](const Id& element) {
        return isSearchedInPlace ? containsInStandardSet(*object.instance(), *ivar, element)
                                 : old.contains(element);
    };
    BulkEdit edit{.kind = ChangeKind::removal, .isUnordered = true};
    if (mutation == SetMutation::unite || mutation == SetMutation::assign) {
        edit.kind = mutation == SetMutation::unite ? ChangeKind::insertion : ChangeKind::replacement;
        edit.inserted = elements.filtered([&](const Id& element) { return !isPresent(element); });
    }
    if (mutation == SetMutation::subtract) {
        CollectionBuilder members(CollectionKind::set, 0);
        for (const Id& element : elements)
            if (isPresent(element))
                members.add(isSearchedInPlace ? element : old.member(element));
        edit.removed = members.finish();
    } else if (mutation != SetMutation::unite) {
        edit.removed = old - elements;
    }
    return edit;
}

} // namespace detail

ArrayProxy mutableArrayValueForKeyPath(Receiver object, std::string_view path) {
    const auto [owner, key] = detail::resolveProxyPath(object, path);
    return {owner, key};
}

SetProxy mutableSetValueForKeyPath(Receiver object, std::string_view path) {
    const auto [owner, key] = detail::resolveProxyPath(object, path);
    return {owner, key};
}

std::size_t ArrayProxy::removeIf(ElementTest shouldRemove) const {
    std::vector<Range> runs;
    std::size_t runStart = 0;
    std::size_t index = 0;
    for (const Id& element : snapshot()) {
        if (!shouldRemove(element)) {
            if (runStart != index)
                runs.emplace_back(runStart, index - runStart);
            runStart = index + 1;
        }
        ++index;
    }
    runs.emplace_back(runStart, index - runStart);
    const IndexSet indexes = IndexSet::fromRanges(std::move(runs));
    removeAt(indexes);
    return indexes.size();
}

void ArrayProxy::editAtIndexes(ChangeKind kind, const IndexSet& indexes, const Array& elements) const {
    Instance& owner = detail::requireInstance(object_, "edit a collection");
    if (kind != ChangeKind::removal && indexes.size() != elements.size())
        throw Error(ErrorCode::invalidArgument,
                    std::format("the index count is {}, but the element count is {}", indexes.size(),
                                elements.size()),
                    {.keyPath = escapeKey(key_)});
    if (indexes.empty())
        return;
    const detail::IndexedEdit edit{kind, indexes, elements};
    edit.checkRange(size());
    const detail::KeyPlan& plan = detail::getKeyPlan(classOf(object_), key_);
    const Member* ivar = plan.editableIvar;
    const Member* stored = plan.interceptsGet ? nullptr : plan.readIvar;
    const bool isSequence =
        stored && stored->type->kind == TypeKind::sequence && stored->type->container->append;
    const bool isVector = isSequence && stored->type->container->elements && stored->type->container->reserve;

    if (const auto mutators =
            plan.mayHaveInserter ? detail::findIndexedMutators(classOf(object_), key_, kind) : std::nullopt) {
        if (!edit.applyByAccessor(object_, *mutators))
            edit.applyOneByOne(*this);
    } else if (isVector) {
        const Type& type = *stored->type;
        const auto change = [&](void* vector) {
            edit.applyToVector(type, vector, detail::unboxProxied(elements, type).get());
        };
        if (ivar) {
            const detail::AnyValue added = detail::unboxProxied(elements, type);
            edit.applyToIvar(owner, *ivar,
                             [&](void* vector) { edit.applyToVector(type, vector, added.get()); });
        } else if (detail::isWritableAtomicKey(owner, key_)) {
            detail::updateAtomicKey(owner, key_, change);
        } else {
            const detail::AnyValue copy(type, detail::IvarReader(owner, *stored).get());
            change(copy.get());
            detail::setTypedValueForKey(owner, key_, type, copy.get());
        }
    } else if (detail::isIvarOf<Array>(ivar)) {
        edit.applyToIvar(owner, *ivar,
                         [&](void* array) { editImmutableArray(detail::getValueAt<Array>(array), edit); });
    } else if (detail::isIvarOf<MutableArray>(ivar)) {
        edit.applyToIvar(owner, *ivar,
                         [&](void* array) { edit.applyToArray(detail::getValueAt<MutableArray>(array)); });
    } else if (ivar && (isSequence || (detail::isIvarOf<OrderedSet, MutableOrderedSet>(ivar) &&
                                       edit.keepsElementsDistinct(*this)))) {
        if (isSequence) // Checks every element before the first is stored.
            detail::unboxProxied(elements, *ivar->type);
        detail::reportBulkEdit(owner, *ivar, {kind, indexes}, [&] { edit.applyOneByOne(*this); });
    } else if (detail::isWritableAtomicKey(owner, key_)) {
        detail::updateBoxedAtomicKey(owner, key_, [&](const MutableDictionary& holder) {
            ArrayProxy(holder, key_).editAtIndexes(kind, indexes, elements);
        });
    } else {
        const MutableArray changed(snapshot());
        edit.applyToArray(changed);
        detail::setProxiedCopy(object_, key_, valueForKey(object_, key_), changed);
    }
}

std::size_t SetProxy::removeIf(ElementTest shouldRemove) const {
    const Set removed = snapshot().filtered(shouldRemove);
    subtract(removed);
    return removed.size();
}

void SetProxy::mutate(SetMutation mutation, const AnySet& operand) const {
    Instance& owner = detail::requireInstance(object_, "edit a collection");
    const auto mutators = detail::findUnorderedMutators(classOf(object_), key_);
    if (!mutators && detail::isWritableAtomicKey(owner, key_))
        return detail::updateBoxedAtomicKey(owner, key_, [&](const MutableDictionary& holder) {
            SetProxy(holder, key_).mutate(mutation, operand);
        });

    const detail::BulkEdit edit = detail::computeSetEdit(object_, key_, mutation, operand);
    const Set removed = edit.removed.isNil() ? Set() : Set::from(edit.removed);
    const Set inserted = edit.inserted.isNil() ? Set() : Set::from(edit.inserted);
    if (removed.empty() && inserted.empty())
        return;
    const Member* ivar = detail::getKeyPlan(classOf(object_), key_).editableIvar;
    if (mutators) {
        const auto intersector = detail::findAccessor(classOf(object_), "intersect", key_, ":");
        if (const Id argument = Set(operand); intersector && mutation == SetMutation::intersect)
            return void(sendBoxed(object_, *intersector, {&argument, 1}));
        mutators->remover.callWithEach(object_, removed);
        mutators->adder.callWithEach(object_, inserted);
    } else if (ivar && ivar->type->kind == TypeKind::set) {
        detail::applyToStandardSet(owner, *ivar, edit, removed, inserted);
    } else if (detail::isIvarOf<Set, MutableSet>(ivar)) {
        detail::reportBulkEdit(owner, *ivar, edit, [&] {
            for (const Id& element : removed)
                remove(element);
            for (const Id& element : inserted)
                add(element);
        });
    } else {
        detail::setProxiedCopy(object_, key_, valueForKey(object_, key_), (snapshot() - removed) | inserted);
    }
}

} // namespace carob
