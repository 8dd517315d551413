#pragma once

/// \file
/// The hash index of sets and dictionaries. Up to three parts follow the elements:
///
/// - The hash of each element.
/// - Above `scanLimit` elements, an open-addressed table with linear probing. A slot holds an element's
/// position
///   plus one in its low `slotBits` bits, and the rest of the hash above them.
/// - Once the keys no longer fit the processor's cache, an excerpt for each position, which is a copy of the
/// key's
///   text if that is short. A search then loads the element and its excerpt in parallel, and never loads the
///   key object. Immediate keys do not use their excerpts, and a key that is not a string disables all of
///   them.
///
/// Inserting into or removing from an ordered set shifts the later elements. Updating the slot of each would
/// cost far more than moving them, so after a long shift the index is IndexMode::shifted: the slots stay as
/// they are, and a search scans the hashes around the position in a slot. The index is rebuilt after a
/// bounded number of changes.

#include "Support/ClassTraits.h"

namespace carob::detail {

inline constexpr std::uint32_t absent = ~std::uint32_t{0};
inline constexpr std::size_t scanLimit = 8;

constexpr std::size_t getElementWidth(CollectionKind kind) noexcept {
    return kind >= CollectionKind::dictionary ? 2 : 1;
}

/// Returns the element at `position`. In a dictionary, the value follows the key.
inline Id* elementAt(const CollectionStorage& contents, std::size_t position) noexcept {
    return contents.data() + position * getElementWidth(contents.kind);
}

/// Returns the dictionary value at `position`, or null for `absent`.
inline const Id* getValueAtPosition(const CollectionStorage& contents, std::size_t position) noexcept {
    return position == absent ? nullptr : contents.data() + 2 * position + 1;
}

inline std::uint32_t* getHashes(const CollectionStorage& contents) noexcept {
    return reinterpret_cast<std::uint32_t*>(elementAt(contents, contents.capacity));
}

[[nodiscard]] std::size_t computeIndexSize(CollectionKind kind, std::size_t capacity) noexcept;

/// Rebuilds the slots and excerpts from the elements, their hashes and the capacity.
void rebuildIndex(CollectionStorage& contents) noexcept;

/// Removes the key at `position` from the index. The caller then removes or replaces the element.
void removeFromIndex(CollectionStorage& contents, std::uint32_t position) noexcept;

/// The result of a search: the key's position or `absent`, and its hash.
struct Location {
    std::uint32_t position;
    std::uint32_t hash;

    explicit operator bool() const noexcept { return position != absent; }
};

Location locate(const CollectionStorage& contents, Receiver key);
std::uint32_t locateText(const CollectionStorage& contents, std::string_view key);

/// Searches a mutable collection. Errors: invalidState if hashing or comparing keys changed the collection.
Location locate(const MutableState& state, Receiver key);

/// Searches a mutable or immutable collection.
Location locateIn(Receiver collection, Receiver key);

/// Returns the value for `key` in `dictionary`, or null.
const Id* findValue(Receiver dictionary, Receiver key);

/// Appends a `key` that is not present. The storage must have free capacity. `value` is nil in a set.
void appendKey(CollectionStorage& contents, Id key, Id value, std::uint32_t hash) noexcept;

/// Swaps `key` with the one at a position.
void replaceKey(CollectionStorage& contents, std::uint32_t position, Id& key, std::uint32_t hash) noexcept;

/// Moves one element of an ordered set, shifting those between.
void moveKey(CollectionStorage& contents, std::size_t from, std::size_t to) noexcept;

} // namespace carob::detail
