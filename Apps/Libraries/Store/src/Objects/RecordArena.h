#pragma once

#include <cstddef>

namespace carob::detail {

/// Allocates records consecutively from blocks of growing size, the largest of which are huge pages. With a
/// malloc() for each record, page faults would be a quarter of the time of a large fetch.
///
/// A block is freed with its last allocation, which may outlive the arena. Its memory is not reused before
/// that, so the owner moves the allocations for which isMostlyUnused() is true.
/// Threads: one at a time, including deallocation.
class RecordArena {
public:
    /// The header of a block.
    struct Block {
        std::size_t capacity; ///< In bytes, including this header.
        std::size_t liveSize; ///< The total size of its allocations, plus 1 while it is the current block.
    };

    struct Allocation {
        Block* block;
        char* memory; ///< Aligned as a pointer.
    };

    RecordArena() noexcept = default;
    RecordArena(const RecordArena&) = delete;
    RecordArena& operator=(const RecordArena&) = delete;
    ~RecordArena() {
        if (current_)
            deallocate(*current_, 1);
    }

    [[nodiscard]] Allocation allocate(std::size_t size) {
        const std::size_t alignedSize = (size + alignof(void*) - 1) & ~(alignof(void*) - 1);
        if (!current_ || alignedSize > current_->capacity - usedSize_) [[unlikely]]
            return allocateSlowPath(size);
        char* memory = reinterpret_cast<char*>(current_) + usedSize_;
        usedSize_ += alignedSize;
        current_->liveSize += size;
        return {current_, memory};
    }

    /// `size` is the argument of allocate().
    static void deallocate(Block& block, std::size_t size) noexcept {
        if ((block.liveSize -= size) == 0)
            freeBlock(block);
    }

    [[nodiscard]] bool isMostlyUnused(const Block& block) const noexcept {
        return &block != current_ && block.liveSize < block.capacity / 4;
    }

    /// Makes the next block small, so that a store with few records does not grow to huge pages.
    void resetBlockSize() noexcept { nextCapacity_ = minCapacity; }

private:
    static constexpr std::size_t minCapacity = 4096;

    [[nodiscard]] Allocation allocateSlowPath(std::size_t size);
    static void freeBlock(Block& block) noexcept;

    Block* current_ = nullptr;
    std::size_t usedSize_ = 0; ///< Of the current block.
    std::size_t nextCapacity_ = minCapacity;
};

} // namespace carob::detail
