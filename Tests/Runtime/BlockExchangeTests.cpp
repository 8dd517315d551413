#include <carob/Runtime/detail/BlockExchange.h>

#include "Support/Sanitizers.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <thread>
#include <vector>

namespace block_exchange_tests {

using namespace carob::detail;

constexpr std::size_t blockSize = 160;
constinit BlockExchange sharedExchange(blockSize);

std::vector<void*> allocateBlocks(std::size_t count, int fillByte) {
    std::vector<void*> blocks(count);
    for (void*& block : blocks) {
        block = std::memset(allocateBlock(blockSize, 8), fillByte, blockSize);
        sharedExchange.refillEmptyBin();
    }
    return blocks;
}

void recycleBlocks(const std::vector<void*>& blocks) {
    for (void* block : blocks) {
        recycleBlock(block, blockSize);
        sharedExchange.donateFullBin();
    }
}

TEST(BlockExchange, MovesBlocksToAnotherThread) {
    // The count exceeds the capacity of the slots, and both of the other threads exit with cached blocks.
    const std::vector<void*> freed = allocateBlocks(300, 1);
    std::thread(recycleBlocks, freed).join();
    std::thread([&] {
        const std::vector<void*> allocated = allocateBlocks(300, 2);
        const std::set<void*> distinct(allocated.begin(), allocated.end());
        EXPECT_EQ(distinct.size(), allocated.size());
        if (!isSanitized()) {
            EXPECT_GE(std::ranges::count_if(freed, [&](void* block) { return distinct.contains(block); }),
                      256);
        }
        recycleBlocks(allocated);
    }).join();
}

TEST(BlockExchange, ConcurrentThreadsNeverShareABlock) {
    const auto cycleBlocks = [](int fillByte) {
        const std::vector<char> expected(blockSize, static_cast<char>(fillByte));
        for (std::size_t count = 1; count < 150; ++count) {
            const std::vector<void*> blocks = allocateBlocks(count, fillByte);
            EXPECT_TRUE(std::ranges::all_of(
                blocks, [&](void* block) { return std::memcmp(block, expected.data(), blockSize) == 0; }));
            recycleBlocks(blocks);
        }
    };
    const std::jthread threads[]{std::jthread(cycleBlocks, 1), std::jthread(cycleBlocks, 2),
                                 std::jthread(cycleBlocks, 3)};
}

} // namespace block_exchange_tests
