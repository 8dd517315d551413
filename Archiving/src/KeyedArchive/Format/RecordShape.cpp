#include "RecordShape.h"

#include <carob/Foundation/detail/Hashing.h>

#include <algorithm>
#include <bit>

namespace carob::detail {

RecordShape::RecordShape(std::size_t shapeIndex, std::span<const std::string_view> names,
                         std::pmr::monotonic_buffer_resource& arena)
    : index(shapeIndex), keys(names) {
    constexpr std::size_t maxLinearSearchCount = 8;
    if (keys.size() > maxLinearSearchCount) {
        const std::size_t slotCount = std::bit_ceil(keys.size() + keys.size() / 3 + 1);
        slots_ = {std::pmr::polymorphic_allocator<std::uint32_t>(&arena).allocate(slotCount), slotCount};
        std::ranges::fill(slots_, 0U);
    }
    for (std::size_t position = 0; position < keys.size(); ++position) {
        if (slots_.empty())
            hasDuplicates_ |= std::ranges::contains(keys.first(position), keys[position]);
        else if (std::uint32_t& slot = slots_[findSlot(keys[position])]; slot == 0)
            slot = static_cast<std::uint32_t>(position + 1);
        else
            hasDuplicates_ = true;
    }
    classPosition = find("$class");
    objectsPosition = find("NS.objects");
    keysPosition = find("NS.keys");
}

std::size_t RecordShape::findSlot(std::string_view key) const noexcept {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hashBytes(key) & mask;
    while (slots_[slot] != 0 && keys[slots_[slot] - 1] != key)
        slot = (slot + 1) & mask;
    return slot;
}

} // namespace carob::detail
