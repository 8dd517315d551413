#pragma once

/// \file
/// The part of CollectionDifference that does not depend on the element type.

#include <carob/Foundation/CollectionProxies.h>
#include <carob/Foundation/IndexSet.h>

#include <vector>

namespace carob::detail {

/// Two sequences, whose elements only the caller can read.
struct SequencePair {
    std::size_t oldSize;
    std::size_t newSize;

    /// Returns how many consecutive elements, at most `limit`, are equal from these indexes on.
    FunctionRef<std::size_t(std::size_t oldIndex, std::size_t newIndex, std::size_t limit)> countMatches;

    /// Hashes an element of the old or the new sequence. Null if the elements have no hash.
    const FunctionRef<std::size_t(bool isNew, std::size_t index)>* hashElement;
};

/// The indexes to remove from the old sequence, and those that insertions have in the new one. Both ascend.
struct EditScript {
    std::vector<std::size_t> removedIndexes;
    std::vector<std::size_t> insertedIndexes;
};

CAROB_EXPORT [[nodiscard]] EditScript computeEditScript(const SequencePair& sequences);

/// These throw conflict.
CAROB_EXPORT [[noreturn]] void throwDifferenceSizeMismatch(std::size_t expectedSize, std::size_t actualSize);
CAROB_EXPORT [[noreturn]] void throwDifferenceElementMismatch(std::size_t index);
CAROB_EXPORT [[noreturn]] void throwDifferenceDuplicate();

/// Removes and then inserts. If the insertion is rejected, the `removed` elements are restored.
CAROB_EXPORT void applyEditsToProxy(const ArrayProxy& proxy, const IndexSet& removedIndexes,
                                    const Array& removed, const IndexSet& insertedIndexes,
                                    const Array& inserted);

} // namespace carob::detail
