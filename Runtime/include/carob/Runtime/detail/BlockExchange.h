#pragma once

/// \file
/// Reuse of the blocks of objects that one thread creates and another destroys.

#include <carob/Runtime/detail/BlockCache.h>

#include <atomic>

namespace carob::detail {

/// Moves entire bins from the BlockCache of threads that free blocks of one size to that of threads that
/// allocate them. Without it, those threads contend for the lock of a malloc arena for every block.
///
/// It is thread-safe, and never waits. It never frees the bins that it holds, so give it static storage
/// duration.
class CAROB_EXPORT BlockExchange {
public:
    /// `blockSize` must be one that BlockCache caches.
    consteval explicit BlockExchange(std::size_t blockSize) : blockSize_(blockSize) {}

    /// Takes this thread's bin if it is full and a slot is free. Call it after freeing a block.
    void donateFullBin() noexcept;

    /// Fills this thread's bin if it is empty and a slot has one. Call it after allocating a block.
    void refillEmptyBin() noexcept;

private:
    enum class SlotState : std::uint8_t { empty, claimed, full };
    static constexpr std::size_t slotCount = 8;

    /// Claims a slot whose state is `expected`. Returns its index, or `slotCount` if there is none.
    std::size_t claimSlot(SlotState expected) noexcept;

    const std::size_t blockSize_;

    // Claiming a slot acquires its blocks, and the following change of its state releases them.
    alignas(64) std::atomic<SlotState> states_[slotCount]{};

    // The blocks of each bin in the order of their links, so that all of them can be prefetched at once.
    alignas(64) BlockCache::FreeBlock* slots_[slotCount][BlockCache::binCapacity]{};
};

} // namespace carob::detail
