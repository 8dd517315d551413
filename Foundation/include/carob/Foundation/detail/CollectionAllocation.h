#pragma once

/// \file
/// Allocates immutable collections whose slots a decoder fills directly, without hashing or a check of the
/// capacity for each element.
///
/// Every slot is nil at first. Until the caller has filled all of them, it may only release the collection.

#include <carob/Foundation/detail/Collection.h>

namespace carob::detail {

/// The maximum size of a prototype for allocateDictionaryLike().
inline constexpr std::size_t maxPrototypeSize = 64;

/// Returns an array of `count` slots. `count` must not be 0. Errors: limitExceeded.
CAROB_EXPORT [[nodiscard]] Id allocateArray(std::size_t count);

/// Returns a dictionary with the size and the hash index of `prototype`, an immutable dictionary of 1 to
/// `maxPrototypeSize` entries from a CollectionBuilder. The caller stores the same keys in the same order.
CAROB_EXPORT [[nodiscard]] Id allocateDictionaryLike(const Id& prototype);

/// Returns the first slot of an allocated, immutable collection. A dictionary's keys and values alternate.
inline Id* getFirstSlot(const Id& collection) noexcept {
    return getCollectionStorage(collection.word()).data();
}

} // namespace carob::detail
