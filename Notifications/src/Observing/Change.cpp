#include <carob/Notifications/Change.h>

#include "ChangeTransaction.h"

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/Set.h>
#include <carob/Foundation/Value.h>
#include <carob/Foundation/detail/StoredValues.h>
#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob {
namespace detail {
namespace {

Id boxElement(const Type& type, const void* value, bool isExact) {
    if (isExact && isRoundedByBoxing(type))
        return Value::copyOf(type, value);
    Id boxed = box(type, value);
    return boxed.isNil() ? Id(Null()) : boxed;
}

[[gnu::noinline]] Id boxSnapshotSlowPath(const Type& type, const void* value) {
    Id boxed = box(type, value);
    const bool isAlias = type.kind == TypeKind::object || type.kind == TypeKind::optional;
    return isAlias ? copyIfMutable(std::move(boxed)) : std::move(boxed);
}

/// Boxes `value` so that a later edit of the property does not alter the result.
[[gnu::always_inline]] inline Id boxSnapshot(const Type& type, const void* value) {
    Word word = 0;
    if (type.kind == TypeKind::signedInteger)
        word = encodeImmediateNumber(loadScalar(type, value).integer);
    else if (type.kind == TypeKind::unsignedInteger)
        word = encodeImmediateNumber(loadScalar(type, value).unsignedValue);
    else if (type.kind == TypeKind::object && isImmediate(getValueAt<const Handle>(value).word()))
        word = getValueAt<const Handle>(value).word();
    return word != 0 ? Id(Adopt{}, word) : boxSnapshotSlowPath(type, value);
}

/// Returns the old or the new value of a Change for `event`, given its `value` and its `elements`.
[[gnu::always_inline]] inline Id boxChangeValue(const ChangeEvent& event, const void* value,
                                                Id ElementEdit::* elements) {
    if (event.edit)
        return event.edit->*elements;
    return value ? boxSnapshot(*event.type, value) : Id();
}

} // namespace

Id boxElementsAt(const ElementEdit& edit, std::size_t size, FunctionRef<Id(std::size_t)> elementAt) {
    const Range adjacent{edit.index, edit.count};
    const std::span<const Range> runs = isScattered(edit) ? edit.scattered.ranges() : std::span(&adjacent, 1);
    requireWithin(runs.back(), size);
    CollectionBuilder slice(CollectionKind::array, edit.count);
    for (const Range run : runs)
        for (std::size_t i = run.location; i < run.location + run.length; ++i)
            slice.add(elementAt(i));
    return slice.finish();
}

Id boxElements(const Type& type, const void* collection, const ElementEdit& edit, bool isExact) {
    if (type.kind == TypeKind::set && edit.key)
        return Set{boxElement(*type.element, edit.key, isExact)};
    if (type.kind == TypeKind::map && edit.key) {
        const void* value = type.container->find(collection, edit.key);
        return value ? Dictionary{{boxElement(*type.key, edit.key, isExact),
                                   boxElement(*type.element, value, isExact)}}
                     : Dictionary();
    }
    if (type.kind == TypeKind::object && edit.key)
        return Set{*static_cast<const Id*>(edit.key)};
    if (type.kind != TypeKind::sequence) {
        const auto boxAt = [&](const auto& all) {
            return boxElementsAt(edit, all.size(), [&](std::size_t i) { return all[i]; });
        };
        const Id boxed = box(type, collection);
        return getCollectionKind(boxed) == CollectionKind::orderedSet ? boxAt(boxed.as<OrderedSet>())
                                                                      : boxAt(boxed.as<Array>());
    }
    ElementCursor elements(type, collection);
    return boxElementsAt(edit, type.container->size(collection),
                         [&](std::size_t i) { return boxElement(*type.element, elements[i], isExact); });
}

[[gnu::noinline]] bool hasEqualValues(const ChangeEvent& event) {
    const auto isEmptySet = [](const Id& elements) {
        return elements.isNil() || Set::from(elements).empty();
    };
    if (const ElementEdit* edit = event.edit; edit && edit->isBoxed && edit->isUnordered)
        return isEmptySet(edit->removed) && isEmptySet(edit->inserted);
    if (const ElementEdit* edit = event.edit; edit && edit->isBoxed)
        return edit->kind == ChangeKind::replacement // Rounded elements may hide a difference.
                   ? edit->exact.isNil() && isEqual(edit->removed, edit->inserted)
                   : !edit->key && edit->count == 0;
    if (!event.oldValue || !event.newValue)
        return false;
    return isScalar(*event.type) ? areEqualScalars(*event.type, event.oldValue, event.newValue)
                                 : areEqualValues(*event.type, event.oldValue, event.newValue);
}

void forEachRun(const ChangeEvent& event, FunctionRef<void(CollectionChange)> visit) {
    if (!event.edit || !isScattered(*event.edit))
        return visit(toCollectionChange(event));
    const std::span<const Range> runs = event.edit->scattered.ranges();
    const ChangeKind kind = event.edit->kind;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Range run = runs[kind == ChangeKind::removal ? runs.size() - 1 - i : i];
        visit({kind, run.location, run.length, event.isPrior});
    }
}

} // namespace detail

Change::Change(const detail::ChangeEvent& event, bool hasOldValue, bool hasNewValue)
    : object_(event.object), keyPath_(*event.keyPath),
      oldValue_(hasOldValue && !event.isInitial
                    ? detail::boxChangeValue(event, event.oldValue, &detail::ElementEdit::removed)
                    : Id()),
      newValue_(hasNewValue && !event.isPrior
                    ? detail::boxChangeValue(event, event.newValue, &detail::ElementEdit::inserted)
                    : Id()),
      elements_(detail::toCollectionChange(event)), isInitial_(event.isInitial) {
    if (const detail::ElementEdit* edit = event.edit) {
        scattered_ = edit->scattered;
        exact_ = edit->exact;
    } else if (!oldValue_.isNil() && detail::isRoundedByBoxing(*event.type)) {
        exact_ = Value::copyOf(*event.type, event.oldValue);
    }
}

IndexSet Change::indexes() const {
    return scattered_.empty() ? IndexSet(Range{elements_.index, elements_.count}) : scattered_;
}

} // namespace carob
