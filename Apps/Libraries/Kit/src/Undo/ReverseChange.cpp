#include "ReverseChange.h"

#include <carob/Foundation.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <format>

namespace carob::detail {
namespace {

bool isEditableInPlace(const Member* member) noexcept {
    return member && member->isStored && !member->isAtomic;
}

bool isVectorType(const Type& type) noexcept {
    return type.kind == TypeKind::sequence && type.container->append;
}

bool isStoredSequence(const Member* member) {
    return isEditableInPlace(member) && (isVectorType(*member->type) || *member->type == typeOf<Array>() ||
                                         *member->type == typeOf<MutableArray>());
}

/// Whether the class has a method that adds elements to `key`. Such methods may maintain other state.
bool hasToManyAccessors(const Instance& object, std::string key) {
    key[0] = toUpperASCII(key[0]);
    const auto hasMethod = [&](std::string_view prefix, std::string_view suffix) {
        const std::optional<Selector> selector =
            Selector::find(std::string(prefix).append(key).append(suffix));
        return selector && classOf(object).instancesRespondTo(*selector);
    };
    return hasMethod("insertObject:in", "AtIndex:") || hasMethod("insert", ":atIndexes:") ||
           (hasMethod("add", "Object:") && hasMethod("remove", "Object:")) ||
           (hasMethod("add", ":") && hasMethod("remove", ":"));
}

/// A key without accessor methods also denotes the ivar `_key`.
const Member* findChangedMember(Class cls, const std::string& key) {
    if (const Member* member = cls.member(key))
        return member;
    const Member* ivar = cls.member("_" + key);
    return ivar && !cls.instancesRespondTo(Selector(key)) && !cls.instancesRespondTo(Selector::setterFor(key))
               ? ivar
               : nullptr;
}

AnyValue unboxAs(const Type& type, const Id& boxed) {
    AnyValue value(type);
    unbox(boxed, type, value.get());
    return value;
}

std::size_t getSequenceSize(const Type& type, const void* sequence) {
    return isVectorType(type) ? type.container->size(sequence)
                              : getStorage(static_cast<const Handle*>(sequence)->word()).size;
}

/// The last index of `element` if it has moved from `recordedIndex`, or else `recordedIndex`.
std::size_t findInsertedElement(const MutableArray& array, const Id& element, std::size_t recordedIndex) {
    if (recordedIndex >= array.size() || !isEqual(array[recordedIndex], element))
        for (std::size_t index = array.size(); index-- > 0;)
            if (isEqual(array[index], element))
                return index;
    return recordedIndex;
}

ChangeKind getInverseKind(ChangeKind kind) noexcept {
    return kind == ChangeKind::insertion ? ChangeKind::removal
           : kind == ChangeKind::removal ? ChangeKind::insertion
                                         : kind;
}

} // namespace

std::optional<ReverseChange> ReverseChange::create(const Change& change) {
    const Class cls = originalClassOf(change.object());
    const Member* member = findChangedMember(cls, change.keyPath());
    // A collection without a setter is changed, and changed back, through its accessors.
    const bool usesAccessors = change.kind() != ChangeKind::setting && !(member && member->isStored) &&
                               hasToManyAccessors(*Receiver(change.object()).instance(), change.keyPath());
    if (!usesAccessors &&
        (member ? member->isReadOnly : !cls.instancesRespondTo(Selector::setterFor(change.keyPath()))))
        return std::nullopt;
    return ReverseChange(change, member);
}

ReverseChange::ReverseChange(const Change& change, const Member* member)
    : object_(change.object()), key_(change.keyPath()), member_(member), elements_(change.elements()) {
    // Removing by index needs no value, and retaining one would hide who owns the elements.
    if (elements_.kind != ChangeKind::insertion || elements_.count == 0)
        value_ = change.exactValue();
    else if (elements_.count == 1 && isEditableInPlace(member) && *member->type == typeOf<MutableArray>())
        insertedElement_ = change.newValue().as<Array>().first();
    if (elements_.kind == ChangeKind::replacement && change.newValue().is<Set>())
        addedMembers_ = change.newValue();
    if (elements_.count > 1 && change.indexes().ranges().size() > 1)
        scatteredIndexes_ = change.indexes();
}

void ReverseChange::apply() const {
    const Id object = object_.lock();
    if (object.isNil())
        return;
    Instance& instance = *Receiver(object).instance();
    if (elements_.kind == ChangeKind::setting)
        restoreValue(instance);
    else if (member_ && member_->isStored && member_->type->kind == TypeKind::map)
        editStoredMap(instance);
    else if (value_.is<Set>())
        editSet(instance);
    else if (isStoredSequence(member_) && scatteredIndexes_.empty() && !hasToManyAccessors(instance, key_))
        spliceStoredSequence(instance);
    else
        editThroughArrayProxy(instance);
}

void ReverseChange::restoreValue(Instance& object) const {
    setValueForKey(object, key_, value_);
    if (!isEditableInPlace(member_) || member_->isDynamic)
        return;
    // The generated setter stores its argument unchanged. A custom one may sort, clamp or ignore it.
    const Type& type = *member_->type;
    const void* stored = addressOf(object, member_->offset);
    if (type.isTrivial && !Receiver(value_).instance() && box(type, stored).word() == value_.word())
        return;
    const AnyValue expected = unboxAs(type, value_);
    if (!areEqualValues(type, stored, expected.get()))
        editIvar(object, member_->offset, {}, [&] { storeIvar(object, *member_, expected.get()); });
}

// One splice, because restoring the elements of a range one by one would move the tail each time.
void ReverseChange::spliceStoredSequence(Instance& object) const {
    const Type& type = *member_->type;
    void* stored = addressOf(object, member_->offset);
    std::size_t index = elements_.index;
    if (const Id inserted = insertedElement_.lock(); !inserted.isNil())
        index = findInsertedElement(*static_cast<MutableArray*>(stored), inserted, index);
    const std::size_t removedCount = elements_.kind == ChangeKind::removal ? 0 : elements_.count;
    const Array restored = elements_.kind == ChangeKind::insertion ? Array() : value_.as<Array>();
    const AnyValue restoredVector = isVectorType(type) ? unboxAs(type, restored) : AnyValue();
    const auto checkRange = [&] {
        if (const std::size_t size = getSequenceSize(type, stored); index + removedCount > size)
            throw Error(
                ErrorCode::outOfRange,
                std::format("cannot undo a change of {} elements at index {}: the collection has {} elements",
                            elements_.count, index, size),
                {.keyPath = key_});
    };
    checkRange();
    editIvar(object, member_->offset, {getInverseKind(elements_.kind), index, elements_.count}, [&] {
        checkRange(); // An observer of the prior notification may have changed the collection.
        if (isVectorType(type))
            return spliceSequence(type, stored, index, removedCount, restoredVector.get());
        if (type == typeOf<MutableArray>())
            return static_cast<MutableArray*>(stored)->replace(index, removedCount, restored);
        // With the ivar's reference released, the storage is changed without a copy.
        Array& array = *static_cast<Array*>(stored);
        const MutableArray elements = std::exchange(array, {}).mutableCopy();
        try {
            elements.replace(index, removedCount, restored);
        } catch (...) {
            array = elements;
            throw;
        }
        array = elements;
    });
}

void ReverseChange::editThroughArrayProxy(Instance& object) const {
    const ArrayProxy sequence(object, key_);
    const Array restored = elements_.kind == ChangeKind::insertion ? Array() : value_.as<Array>();
    const IndexSet indexes =
        scatteredIndexes_.empty() ? IndexSet(Range{elements_.index, elements_.count}) : scatteredIndexes_;
    // A single element takes the single-element accessors, which edit an ordered set in place.
    if (elements_.kind == ChangeKind::insertion)
        elements_.count == 1 ? sequence.removeAt(elements_.index) : sequence.removeAt(indexes);
    else if (elements_.kind == ChangeKind::removal)
        elements_.count == 1 ? sequence.insert(elements_.index, restored[0])
                             : sequence.insert(indexes, restored);
    else
        elements_.count == 1 ? sequence.replace(elements_.index, restored[0])
                             : sequence.replace(indexes, restored);
}

void ReverseChange::editSet(Instance& object) const {
    if (!addedMembers_.isNil())
        editSetMembers(object, addedMembers_.as<Set>(), true);
    editSetMembers(object, value_.as<Set>(), elements_.kind == ChangeKind::insertion);
}

void ReverseChange::editSetMembers(Instance& object, const Set& members, bool removes) const {
    if (!isEditableInPlace(member_) || member_->type->kind != TypeKind::set ||
        hasToManyAccessors(object, key_)) {
        const SetProxy set(object, key_);
        return removes ? set.subtract(members) : set.unite(members);
    }
    const ContainerOperations& operations = *member_->type->container;
    void* set = addressOf(object, member_->offset);
    for (const Id& boxed : members) {
        const AnyValue element = unboxAs(*member_->type->element, boxed);
        if ((operations.find(set, element.get()) != nullptr) == removes)
            editIvar(object, member_->offset,
                     {.kind = removes ? ChangeKind::removal : ChangeKind::insertion, .key = element.get()},
                     [&] {
                         if (removes)
                             operations.erase(set, element.get());
                         else
                             operations.insert(set, AnyValue(element).get());
                     });
    }
}

void ReverseChange::editStoredMap(Instance& object) const {
    const Type& type = *member_->type;
    const ContainerOperations& operations = *type.container;
    void* map = addressOf(object, member_->offset);
    const bool removes = elements_.kind == ChangeKind::insertion;
    for (const DictionaryEntry& entry : value_.as<Dictionary>()) {
        const AnyValue key = unboxAs(*type.key, entry.key);
        const AnyValue value = unboxAs(*type.element, entry.value);
        const bool isPresent = operations.find(map, key.get()) != nullptr;
        if (removes && !isPresent)
            continue;
        const ChangeKind kind = removes     ? ChangeKind::removal
                                : isPresent ? ChangeKind::replacement
                                            : ChangeKind::insertion;
        editIvar(object, member_->offset, {.kind = kind, .key = key.get()}, [&] {
            if (removes)
                operations.erase(map, key.get());
            else
                type.element->moveAssign(operations.insert(map, AnyValue(key).get()), value.get());
        });
    }
}

} // namespace carob::detail
