#include "RecordArena.h"

#include <algorithm>
#include <new>
#include <utility>

#include <sys/mman.h>

namespace carob::detail {
namespace {

constexpr std::size_t hugeBlockCapacity = std::size_t{2} << 20U;
constexpr std::size_t blockGrowthFactor = 8;

std::align_val_t getBlockAlignment(std::size_t capacity) noexcept {
    return std::align_val_t{capacity == hugeBlockCapacity ? capacity : alignof(std::max_align_t)};
}

RecordArena::Block* allocateArenaBlock(std::size_t capacity, std::size_t liveSize) {
    void* memory = ::operator new(capacity, getBlockAlignment(capacity));
#ifdef MADV_HUGEPAGE
    if (capacity == hugeBlockCapacity)
        madvise(memory, capacity, MADV_HUGEPAGE); // This is a hint, so a failure is harmless.
#endif
    return ::new (memory) RecordArena::Block{capacity, liveSize};
}

} // namespace

RecordArena::Allocation RecordArena::allocateSlowPath(std::size_t size) {
    const std::size_t capacity = nextCapacity_;
    nextCapacity_ = std::min(blockGrowthFactor * capacity, hugeBlockCapacity);
    // A relatively large allocation gets its own block, so that little of the current one is wasted.
    if (size > capacity / 8) {
        Block* block = allocateArenaBlock(sizeof(Block) + size, size);
        return {block, reinterpret_cast<char*>(block + 1)};
    }
    if (Block* previous = std::exchange(current_, allocateArenaBlock(capacity, 1)))
        deallocate(*previous, 1);
    usedSize_ = sizeof(Block);
    return allocate(size);
}

void RecordArena::freeBlock(Block& block) noexcept {
    ::operator delete(&block, getBlockAlignment(block.capacity));
}

} // namespace carob::detail
