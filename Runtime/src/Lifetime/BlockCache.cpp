#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/BlockCache.h>
#include <carob/Runtime/detail/BlockExchange.h>
#include <carob/Runtime/detail/LeafClass.h>

#include <cstdlib>
#include <malloc.h>
#include <new>
#include <pthread.h>
#include <utility>

// NOLINTNEXTLINE(bugprone-reserved-identifier): present only when a sanitizer has replaced malloc.
extern "C" [[gnu::weak]] int __sanitizer_get_ownership(const volatile void* block);

namespace carob::detail {

CAROB_THREAD_LOCAL BlockCache blockCache{};
CAROB_THREAD_LOCAL LeafCache leafCache{};

namespace {

/// Rounds `size` up to the size to request from malloc, so that the block can serve any size of its bin.
std::size_t blockSize(std::size_t size) noexcept {
    return __sanitizer_get_ownership ? size : 16 * BlockCache::binOf(size) + 8;
}

void clearBlockCache(void*) noexcept {
    for (Instance* object : std::exchange(leafCache, {}).objects)
        std::free(object);
    for (BlockCache::FreeBlock* block : blockCache.bins)
        while (block)
            std::free(std::exchange(block, block->next));
    blockCache = {.bins = {}, .remainingCapacity = {}, .isOpened = true};
}

[[gnu::noinline]] void openBlockCache() noexcept {
    blockCache.isOpened = true;
    static pthread_key_t key;
    static const bool isUsable =
        __sanitizer_get_ownership == nullptr && pthread_key_create(&key, clearBlockCache) == 0;
    leafCache.isEnabled = isUsable && pthread_setspecific(key, &blockCache) == 0;
    if (leafCache.isEnabled)
        for (std::uint8_t& remainingCapacity : blockCache.remainingCapacity)
            remainingCapacity = BlockCache::binCapacity;
}

#ifdef __x86_64__
[[gnu::target("prfchw")]] // Processors without this extension execute the instruction as a no-op.
#endif
void prefetchForWriting(const void* address, std::size_t size) noexcept {
    constexpr std::size_t cacheLineSize = 64;
    const auto* bytes = static_cast<const char*>(address);
    for (std::size_t offset = 0; offset < size; offset += cacheLineSize)
        __builtin_prefetch(bytes + offset, 1);
    __builtin_prefetch(bytes + size - 1, 1);
}

} // namespace

void* allocateNewBlock(std::size_t size, std::size_t alignment) {
    void* block =
        alignment > alignof(std::max_align_t)
            ? std::aligned_alloc(alignment, (blockSize(size) + alignment - 1) / alignment * alignment)
            : std::malloc(blockSize(size));
    if (!block) [[unlikely]]
        throw std::bad_alloc();
    return block;
}

void* reallocateBlock(void* block, std::size_t size) {
    void* resized = std::realloc(block, blockSize(size));
    if (!resized) [[unlikely]]
        throw std::bad_alloc();
    return resized;
}

void freeBlock(void* block) noexcept {
    std::free(block);
}

void recycleBlock(void* block, std::size_t size) noexcept {
    CAROB_ASSERT(size <= malloc_usable_size(block));
    const std::size_t bin = BlockCache::binOf(size);
    if (bin < BlockCache::binCount && blockCache.remainingCapacity[bin] != 0) {
        --blockCache.remainingCapacity[bin];
        blockCache.bins[bin] = ::new (block) BlockCache::FreeBlock{blockCache.bins[bin]};
        return;
    }
    std::free(block);
    if (!blockCache.isOpened) [[unlikely]]
        openBlockCache();
}

std::size_t BlockExchange::claimSlot(SlotState expected) noexcept {
    for (std::size_t index = 0; index < slotCount; ++index)
        if (SlotState state = states_[index].load(std::memory_order_relaxed);
            state == expected &&
            states_[index].compare_exchange_strong(state, SlotState::claimed, std::memory_order_acquire))
            return index;
    return slotCount;
}

void BlockExchange::donateFullBin() noexcept {
    const std::size_t bin = BlockCache::binOf(blockSize_);
    if (!blockCache.bins[bin] || blockCache.remainingCapacity[bin] != 0)
        return;
    const std::size_t index = claimSlot(SlotState::empty);
    if (index == slotCount)
        return;
    for (BlockCache::FreeBlock*& block : slots_[index])
        block = std::exchange(blockCache.bins[bin], blockCache.bins[bin]->next);
    CAROB_ASSERT(blockCache.bins[bin] == nullptr);
    blockCache.remainingCapacity[bin] = BlockCache::binCapacity;
    states_[index].store(SlotState::full, std::memory_order_release);
}

void BlockExchange::refillEmptyBin() noexcept {
    if (!blockCache.isOpened) [[unlikely]]
        openBlockCache();
    const std::size_t bin = BlockCache::binOf(blockSize_);
    if (blockCache.remainingCapacity[bin] != BlockCache::binCapacity)
        return;
    const std::size_t index = claimSlot(SlotState::full);
    if (index == slotCount)
        return;
    for (const BlockCache::FreeBlock* block : slots_[index])
        prefetchForWriting(block, blockSize_);
    blockCache.bins[bin] = slots_[index][0];
    blockCache.remainingCapacity[bin] = 0;
    states_[index].store(SlotState::empty, std::memory_order_release);
}

} // namespace carob::detail
