#include "Storage.h"

#include <carob/Foundation/detail/CollectionAllocation.h>
#include <carob/Runtime/detail/Assert.h>

#include <cstring>
#include <memory>

namespace carob::detail {

Id allocateArray(std::size_t count) {
    CAROB_ASSERT(count != 0);
    Id array = makeCollectionObject(CollectionKind::array, false, count);
    CollectionStorage& contents = getCollectionStorage(array.word());
    std::uninitialized_default_construct_n(contents.data(), count);
    contents.size = contents.used = static_cast<std::uint32_t>(count);
    return array;
}

Id allocateDictionaryLike(const Id& prototype) {
    constexpr CollectionKind kind = CollectionKind::dictionary;
    const CollectionStorage& source = getCollectionStorage(prototype.word());
    CAROB_ASSERT(source.kind == kind && !source.isMutable && source.size == source.used &&
                 source.size <= maxPrototypeSize && source.indexMode == IndexMode::exact);
    Id dictionary = makeCollectionObject(kind, false, source.capacity);
    CollectionStorage& contents = getCollectionStorage(dictionary.word());
    contents = source;
    std::uninitialized_default_construct_n(contents.data(), 2 * std::size_t{source.used});
    // The index holds only hashes and positions, so it is valid for any storage with the same keys.
    std::memcpy(getHashes(contents), getHashes(source), computeIndexSize(kind, source.capacity));
    return dictionary;
}

} // namespace carob::detail
