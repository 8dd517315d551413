#include <carob/Runtime/Observation.h>
#include <carob/Runtime/Weak.h>
#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/BlockCache.h>

#include <memory>

namespace carob::detail {

// A chunk is stored before any header names one of its records, and is never freed.
constinit SideRecord* sideChunks[std::size_t{1} << (32 - sideChunkBits)]{};

namespace {

/// Threads take records from different pools, so that they share no lock. Pool `n` owns every chunk whose
/// number leaves the remainder `n`, and a record goes back to its own pool, whichever thread frees it.
struct alignas(64) SidePool {
    static constexpr std::uint32_t count = 16;

    SpinLock lock;
    std::uint32_t firstFree CAROB_GUARDED_BY(lock) = 0;
    std::uint32_t used CAROB_GUARDED_BY(lock) = 0;
};

constinit SidePool sidePools[SidePool::count];
constinit std::atomic<std::uint32_t> threadsWithSidePool{0};
CAROB_THREAD_LOCAL std::uint32_t thisThreadsSidePool = SidePool::count;

std::uint32_t takeSideRecord() {
    if (thisThreadsSidePool == SidePool::count) [[unlikely]]
        thisThreadsSidePool = threadsWithSidePool.fetch_add(1, std::memory_order_relaxed) % SidePool::count;
    SidePool& pool = sidePools[thisThreadsSidePool];
    const SpinGuard guard(pool.lock);
    if (pool.firstFree != 0)
        return std::exchange(pool.firstFree, sideRecordAt(pool.firstFree).nextFree);

    constexpr std::uint32_t chunkSize = 1U << sideChunkBits;
    const std::uint32_t position = pool.used + 1; // Index 0 means no record.
    const std::uint32_t chunk = position / chunkSize * SidePool::count + thisThreadsSidePool;
    if (chunk >= std::size(sideChunks))
        throw std::bad_alloc();
    // A record is constructed when it is first taken, so the unused part of a chunk occupies no memory.
    if (!sideChunks[chunk])
        sideChunks[chunk] = std::allocator<SideRecord>().allocate(chunkSize);
    std::construct_at(sideChunks[chunk] + position % chunkSize);
    pool.used = position;
    return chunk * chunkSize + position % chunkSize;
}

void returnSideRecord(std::uint32_t index) noexcept {
    SideRecord* side = ::new (&sideRecordAt(index)) SideRecord;
    SidePool& pool = sidePools[(index >> sideChunkBits) % SidePool::count];
    const SpinGuard guard(pool.lock);
    side->nextFree = std::exchange(pool.firstFree, index);
}

} // namespace

SideRecord& addSideRecord(const Instance& object) {
    const std::uint32_t index = takeSideRecord();
    std::uint32_t present = 0;
    if (Header::side(object).compare_exchange_strong(present, index, std::memory_order_acq_rel))
        return sideRecordAt(index);
    returnSideRecord(index);
    return sideRecordAt(present);
}

void retainWeakly(const Instance& object) {
    sideRecordOf(object).weakCount.fetch_add(1, std::memory_order_relaxed);
}

void releaseWeakly(const Instance& object) noexcept {
    const std::uint32_t index = Header::side(object).load(std::memory_order_acquire);
    SideRecord& side = sideRecordAt(index);
    CAROB_ASSERT(index != 0 && side.weakCount.load() != 0);
    if (side.weakCount.fetch_sub(1, std::memory_order_acq_rel) != 1)
        return;
    freeBlock(side.allocation);
    returnSideRecord(index);
}

} // namespace carob::detail
