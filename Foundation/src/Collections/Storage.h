#pragma once

/// \file
/// The storage of collections.
///
/// A CollectionStorage is followed by `capacity` elements and, except in an array, by the index of
/// HashIndex.h.
///
/// Hashing, comparing and releasing an element may run user code, which may use the collection. So each
/// happens only while the collection is consistent.

#include "HashIndex.h"

namespace carob::detail {

inline constexpr std::size_t maximumElements = std::size_t{1} << 30U;

/// Calls `visit` with the address of each element. The storage must not change meanwhile.
template <class F> void forEachElement(const CollectionStorage& contents, const F& visit) {
    for (std::size_t position = 0; position < contents.used; ++position)
        if (const Id* element = elementAt(contents, position); !element->isNil())
            visit(element);
}

/// Returns the number of bytes that follow an immutable CollectionStorage. Errors: limitExceeded.
std::size_t computeStorageBytes(CollectionKind kind, std::size_t capacity);

/// Allocates an empty collection. An immutable one has `capacity` uninitialized elements and an uninitialized
/// index.
Id makeCollectionObject(CollectionKind kind, bool isMutable, std::size_t capacity);

/// Returns an immutable snapshot of the current elements of `collection`.
inline Id snapshotOf(Receiver collection) noexcept {
    const Word word = collection.word();
    return isInstance(word) && getCollectionStorage(word).isMutable ? getMutableState(word).storage
                                                                    : Id(collection);
}

inline void requireElement(const Id& element) {
    if (element.isNil()) [[unlikely]]
        throwNilElement();
}

/// Errors: outOfRange unless `count` elements start at `index`.
void requireRange(std::size_t index, std::size_t count, std::size_t size);

/// Prepares for a change that adds up to `extra` elements. If `extra` is 0, positions do not change.
CollectionStorage& beginChange(MutableState& state, std::size_t extra = 0);

/// Removes the key at a position, and returns its value, or the key itself in a set.
Id removeKey(MutableState& state, std::uint32_t position);

/// Returns the object that a dictionary stores for `key`: a copy if it is a mutable value.
Id copyKeyIfMutable(Id key);

/// Returns an immutable collection of the elements that `keep` accepts, or the collection's snapshot if that
/// is all.
Id filterElements(Receiver collection, CollectionKind kind, FunctionRef<bool(const Id* element)> keep);

/// Replaces the elements with those that `derive` returns. Errors: invalidState if `derive` changes the
/// collection.
void replaceWithResult(MutableState& state, FunctionRef<Id()> derive);

/// Removes the elements that `shouldRemove` accepts, and returns their count.
/// Errors: invalidState if `shouldRemove` changes the collection.
std::size_t removeWhere(MutableState& state, FunctionRef<bool(const Id* element)> shouldRemove);

} // namespace carob::detail
