#include "ElementIndex.h"

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace carob::detail {

void ElementIndex::insert(std::size_t hash, std::size_t index) {
    if (index >= UINT32_MAX)
        throw Error(ErrorCode::limitExceeded, "a store cannot have more than 2^32 - 1 objects in memory");
    reserve(count_ + 1);
    storeSlot({static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(index + 1)});
    ++count_;
}

void ElementIndex::reserve(std::size_t count) {
    constexpr std::size_t minSlotCount = 16;
    if (2 * count <= slots_.size())
        return;
    for (const Slot slot :
         std::exchange(slots_, std::vector<Slot>(std::max(minSlotCount, std::bit_ceil(2 * count)))))
        if (slot.indexPlusOne != 0)
            storeSlot(slot);
}

void ElementIndex::storeSlot(Slot slot) noexcept {
    const std::size_t mask = slots_.size() - 1;
    std::size_t probe = slot.hash;
    while (slots_[probe & mask].indexPlusOne != 0)
        ++probe;
    slots_[probe & mask] = slot;
}

} // namespace carob::detail
