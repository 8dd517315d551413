#pragma once

#include <carob/Runtime/detail/BlockCache.h>

#include <vector>

namespace carob::detail {

template <class T> struct BlockAllocator {
    using value_type = T;

    BlockAllocator() = default;
    template <class U> BlockAllocator(const BlockAllocator<U>&) noexcept {}

    T* allocate(std::size_t count) { return static_cast<T*>(allocateBlock(count * sizeof(T), alignof(T))); }
    void deallocate(T* elements, std::size_t count) noexcept { recycleBlock(elements, count * sizeof(T)); }

    bool operator==(const BlockAllocator&) const = default;
};

/// A base that makes `new` and `delete` use the thread's block cache.
struct BlockAllocated {
    static void* operator new(std::size_t size) { return allocateBlock(size, alignof(std::max_align_t)); }
    static void operator delete(void* block, std::size_t size) noexcept { recycleBlock(block, size); }
};

/// A vector that allocates from the thread's block cache, for the few short-lived elements of one delivery.
template <class T> using PooledVector = std::vector<T, BlockAllocator<T>>;

} // namespace carob::detail
