/// \file
/// The classes of collections, and their methods.

#include "Storage.h"

#include <carob/Foundation/CountedSet.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Runtime/detail/References.h>

#include <cstdlib>
#include <format>
#include <memory>
#include <span>

namespace carob::detail {

namespace {

std::size_t computeTrailingSize(CollectionKind kind, bool isMutable, std::size_t capacity) {
    return isMutable ? sizeof(MutableState) : computeStorageBytes(kind, capacity);
}

/// glibc merges small freed blocks only on a large request. For a large collection, making one after each
/// chunk of `slots` lets it merge them while they are still in the processor's cache.
void destroySlots(std::span<Id> slots) noexcept {
    constexpr std::size_t minChunkedSlotCount = 32768;
    constexpr std::size_t chunkSize = 512;
    constexpr std::size_t largeRequestSize = 2048;
    if (slots.size() >= minChunkedSlotCount) [[unlikely]] {
        for (; slots.size() > chunkSize; slots = slots.subspan(chunkSize)) {
            std::ranges::destroy(slots.first(chunkSize));
            void* volatile block = std::malloc(largeRequestSize); // Volatile, so that the pair is not elided.
            std::free(block);
        }
    }
    std::ranges::destroy(slots);
}

} // namespace

class CollectionObject : public Object {
    CAROB_CLASS_AS(CollectionObject, Object, "Collection")
public:
    CollectionObject(CollectionKind kind, bool isMutable, std::size_t capacity)
        : storage_{.kind = kind, .isMutable = isMutable} {
        storage_.capacity = static_cast<std::uint32_t>(capacity);
        if (isMutable)
            ::new (&getMutableState(word()))
                MutableState{.storage = Id(Adopt{}, getEmptyCollectionWord(kind)),
                             .contents = const_cast<CollectionStorage*>(&emptyStorage),
                             .kind = kind};
    }
    ~CollectionObject() {
        if (storage_.isMutable)
            getMutableState(word()).~MutableState();
        else
            destroySlots({storage_.data(), elementAt(storage_, storage_.used)});
    }

    [[nodiscard]] std::size_t carobExtraBytes() const {
        return computeTrailingSize(storage_.kind, storage_.isMutable, storage_.capacity);
    }

    CAROB_METHOD(bool, isEqual, (const Id& other) const) { return carob::isEqual(this, other); }
    CAROB_METHOD(std::size_t, hash, () const) { return hashOf(this); }
    CAROB_METHOD(std::size_t, count, () const) { return getStorage(word()).size; }
    CAROB_METHOD(Id, mutableCopy, () const) { return {Adopt{}, makeMutable(storage_.kind, this)}; }

    CAROB_METHOD(Id, copy, () const) {
        return storage_.kind == CollectionKind::countedSet ? mutableCopyBody() : snapshotOf(this);
    }

    CAROB_METHOD(void, visitReferences, (ReferenceVisitor visit) const) {
        const Id snapshot = snapshotOf(this);
        std::size_t index = 0;
        forEachElement(getStorage(snapshot.word()), [&](const Id* element) {
            const bool hasValue = storage_.kind == CollectionKind::dictionary;
            if (Instance* object = Receiver(*element).instance())
                visit(*object, [&] { return std::format("[{}{}]", hasValue ? "key " : "", index); });
            if (Instance* value = hasValue ? Receiver(element[1]).instance() : nullptr)
                visit(*value, [&] { return std::format("[{}]", describeValue(typeOf<Id>(), element)); });
            ++index;
        });
    }

protected:
    [[nodiscard]] Word word() const noexcept { return toWord(this); }

private:
    CollectionStorage storage_;
};
static_assert(sizeof(CollectionObject) == sizeof(Instance) + sizeof(CollectionStorage));

class ArrayObject : public CollectionObject {
    CAROB_CLASS_AS(ArrayObject, CollectionObject, "Array")
public:
    using CollectionObject::CollectionObject;
    CAROB_METHOD(Id, objectAtIndex, (std::size_t index) const) { return Array::from(this)[index]; }
    CAROB_METHOD(Id, firstObject, () const) { return Array::from(this).first(); }
    CAROB_METHOD(Id, lastObject, () const) { return Array::from(this).last(); }
    CAROB_METHOD(bool, containsObject, (const Id& element) const) {
        return Array::from(this).contains(element);
    }
};

class MutableArrayObject : public ArrayObject {
    CAROB_CLASS_AS(MutableArrayObject, ArrayObject, "MutableArray")
public:
    using ArrayObject::ArrayObject;
    CAROB_METHOD(void, addObject, (Id element)) { MutableArray::from(this).append(std::move(element)); }
    CAROB_METHOD(void, removeObjectAtIndex, (std::size_t index)) { MutableArray::from(this).removeAt(index); }
    CAROB_METHOD_AS(void, insertObject, "insertObject:atIndex:", (Id element, std::size_t index)) {
        MutableArray::from(this).insert(index, std::move(element));
    }
};

class DictionaryObject : public CollectionObject {
    CAROB_CLASS_AS(DictionaryObject, CollectionObject, "Dictionary")
public:
    using CollectionObject::CollectionObject;
    CAROB_METHOD(Id, objectForKey, (const Id& key) const) { return Dictionary::from(this)[key]; }
    CAROB_METHOD(Array, allKeys, () const) { return Dictionary::from(this).keys(); }
    CAROB_METHOD(Array, allValues, () const) { return Dictionary::from(this).values(); }
};

class MutableDictionaryObject : public DictionaryObject {
    CAROB_CLASS_AS(MutableDictionaryObject, DictionaryObject, "MutableDictionary")
public:
    using DictionaryObject::DictionaryObject;
    CAROB_METHOD(void, removeObjectForKey, (const Id& key)) { MutableDictionary::from(this).remove(key); }
    CAROB_METHOD_AS(void, setObject, "setObject:forKey:", (Id value, Id key)) {
        MutableDictionary::from(this).set(std::move(key), std::move(value));
    }
};

class SetObject : public CollectionObject {
    CAROB_CLASS_AS(SetObject, CollectionObject, "Set")
public:
    using CollectionObject::CollectionObject;
    CAROB_METHOD(bool, containsObject, (const Id& element) const) {
        return Set::from(this).contains(element);
    }
    CAROB_METHOD(Array, allObjects, () const) { return Set::from(this).toArray(); }
};

class MutableSetObject : public SetObject {
    CAROB_CLASS_AS(MutableSetObject, SetObject, "MutableSet")
public:
    using SetObject::SetObject;
    CAROB_METHOD(void, addObject, (Id element)) { MutableSet::from(this).add(std::move(element)); }
    CAROB_METHOD(void, removeObject, (const Id& element)) { MutableSet::from(this).remove(element); }
};

class OrderedSetObject : public CollectionObject {
    CAROB_CLASS_AS(OrderedSetObject, CollectionObject, "OrderedSet")
public:
    using CollectionObject::CollectionObject;
    CAROB_METHOD(Id, objectAtIndex, (std::size_t index) const) { return OrderedSet::from(this)[index]; }
    CAROB_METHOD(Id, firstObject, () const) { return OrderedSet::from(this).first(); }
    CAROB_METHOD(Id, lastObject, () const) { return OrderedSet::from(this).last(); }
    CAROB_METHOD(bool, containsObject, (const Id& element) const) {
        return OrderedSet::from(this).contains(element);
    }
};

class MutableOrderedSetObject : public OrderedSetObject {
    CAROB_CLASS_AS(MutableOrderedSetObject, OrderedSetObject, "MutableOrderedSet")
public:
    using OrderedSetObject::OrderedSetObject;
    CAROB_METHOD(void, addObject, (Id element)) { MutableOrderedSet::from(this).add(std::move(element)); }
    CAROB_METHOD(void, removeObject, (const Id& element)) { MutableOrderedSet::from(this).remove(element); }
};

class CountedSetObject : public CollectionObject {
    CAROB_CLASS_AS(CountedSetObject, CollectionObject, "CountedSet")
public:
    using CollectionObject::CollectionObject;
    CAROB_METHOD(void, addObject, (Id element)) { CountedSet::from(this).add(std::move(element)); }
    CAROB_METHOD(void, removeObject, (const Id& element)) { CountedSet::from(this).remove(element); }
    CAROB_METHOD(std::size_t, countForObject, (const Id& element) const) {
        return CountedSet::from(this).countOf(element);
    }
};

namespace {

/// Calls `use` with a null pointer to the C++ class of a collection.
template <class F> auto withCollectionType(CollectionKind kind, bool isMutable, const F& use) {
    const auto either = [&]<class Immutable, class Mutable>(Immutable* immutable, Mutable* changeable) {
        return isMutable ? use(changeable) : use(immutable);
    };
    switch (kind) {
    case CollectionKind::array:
        return either(std::add_pointer_t<ArrayObject>(), std::add_pointer_t<MutableArrayObject>());
    case CollectionKind::dictionary:
        return either(std::add_pointer_t<DictionaryObject>(), std::add_pointer_t<MutableDictionaryObject>());
    case CollectionKind::set:
        return either(std::add_pointer_t<SetObject>(), std::add_pointer_t<MutableSetObject>());
    case CollectionKind::orderedSet:
        return either(std::add_pointer_t<OrderedSetObject>(), std::add_pointer_t<MutableOrderedSetObject>());
    default: return use(std::add_pointer_t<CountedSetObject>());
    }
}

} // namespace

Class getCollectionClass(CollectionKind kind, bool isMutable) {
    return withCollectionType(kind, isMutable, []<class T>(T*) { return Class::of<T>(); });
}

Id makeCollectionObject(CollectionKind kind, bool isMutable, std::size_t capacity) {
    const std::size_t extraBytes = computeTrailingSize(kind, isMutable, capacity);
    return withCollectionType(kind, isMutable, [&]<class T>(T*) -> Id {
        return makeWithExtraBytes<T>(extraBytes, kind, isMutable, capacity);
    });
}

CollectionKind getCollectionKind(Receiver object) {
    if (object.instance())
        return getClassTraits(object).collection;
    switch (object.word()) {
    case emptyArrayWord: return CollectionKind::array;
    case emptyDictionaryWord: return CollectionKind::dictionary;
    case emptySetWord: return CollectionKind::set;
    case emptyOrderedSetWord: return CollectionKind::orderedSet;
    default: return CollectionKind::none;
    }
}

Word retainSnapshot(Receiver object, CollectionKind kind) {
    if (getCollectionKind(object) != kind)
        throwNotAValue(object, getCollectionClass(kind, false).name());
    return snapshotOf(object).leakWord();
}

Word retainMutable(Receiver object, CollectionKind kind) {
    if (getCollectionKind(object) != kind || !object.instance() ||
        !getCollectionStorage(object.word()).isMutable)
        throwNotAValue(object, getCollectionClass(kind, true).name());
    return Id(object).leakWord();
}

Word makeMutable(CollectionKind kind, Receiver contents) {
    Id object = makeCollectionObject(kind, true, 0);
    if (!contents.isNil())
        replaceContents(getMutableState(object.word()), contents);
    return object.leakWord();
}

} // namespace carob::detail
