#pragma once

/// \file
/// The allocator for objects, on top of malloc. Each thread caches a few small freed blocks, whichever thread
/// allocated them, and frees them when it exits. Under a sanitizer nothing is cached, so that every use after
/// free is detected.

#include <carob/Runtime/Export.h>

#include <cstddef>
#include <cstdint>

namespace carob::detail {

/// Bin `n` holds blocks of at least `16 * n + 8` bytes, which are malloc's own sizes.
struct BlockCache {
    struct FreeBlock {
        FreeBlock* next;
    };

    static constexpr std::size_t binCount = 12;
    static constexpr std::uint8_t binCapacity = 32;

    static constexpr std::size_t binOf(std::size_t size) noexcept { return (size + 7) / 16; }

    FreeBlock* bins[binCount];
    std::uint8_t
        remainingCapacity[binCount]; ///< Zero before the thread's exit handler is set, and after it runs.
    bool isOpened;
};
CAROB_EXPORT extern CAROB_THREAD_LOCAL BlockCache blockCache;

CAROB_EXPORT void* allocateNewBlock(std::size_t size, std::size_t alignment);

/// Allocates `size` bytes. Never returns null. Errors: std::bad_alloc.
inline void* allocateBlock(std::size_t size, std::size_t alignment) {
    const std::size_t bin = BlockCache::binOf(size);
    if (alignment > alignof(std::max_align_t) || bin >= BlockCache::binCount || !blockCache.bins[bin])
        return allocateNewBlock(size, alignment);
    BlockCache::FreeBlock* block = blockCache.bins[bin];
    blockCache.bins[bin] = block->next;
    ++blockCache.remainingCapacity[bin];
    return block;
}

/// Resizes a normally aligned block, and may move its bytes. If it throws, the block is unchanged.
CAROB_EXPORT void* reallocateBlock(void* block, std::size_t size);

/// Frees a block, on any thread.
void freeBlock(void* block) noexcept;

/// Frees a block or caches it for reuse. `size` must not exceed the size that was allocated.
CAROB_EXPORT void recycleBlock(void* block, std::size_t size) noexcept;

} // namespace carob::detail
