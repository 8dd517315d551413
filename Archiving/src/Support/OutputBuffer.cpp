#include "OutputBuffer.h"

#include "Pages.h"

#include <carob/Foundation/Data.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

namespace carob::detail {

constexpr std::size_t minBlockSize = 1024;
constexpr std::size_t maxCopiedSize = std::size_t{1} << 20;
constexpr std::size_t mappedBlockSize = std::size_t{32} << 20;

/// Untouched pages of a block use no memory, so small blocks grow by a factor of 4. From the size at which
/// `malloc` uses mmap, `realloc` does not copy, and blocks double to save address space.
static std::size_t computeBlockSize(std::size_t size) noexcept {
    const std::size_t powerOfFour = std::size_t{1}
                                    << (std::bit_width(std::max(size, minBlockSize) - 1) + 1) / 2 * 2;
    return powerOfFour <= mappedBlockSize / 8 ? powerOfFour : std::max(std::bit_ceil(size), mappedBlockSize);
}

void OutputBuffer::grow(std::size_t count) {
    const std::size_t usedSize = size();
    if (count >= PTRDIFF_MAX / 2 - usedSize)
        throw std::bad_alloc();
    reserveCapacity(computeBlockSize(usedSize + count + 1));
}

void OutputBuffer::reserveCapacity(std::size_t capacity) {
    if (capacity <= static_cast<std::size_t>(limit_ - begin_))
        return;
    const std::size_t usedSize = size();
    char* block = static_cast<char*>(std::realloc(begin_, capacity));
    if (!block)
        throw std::bad_alloc();
    if (capacity >= mappedBlockSize)
        preferHugePages(block, capacity);
    begin_ = block;
    cursor_ = block + usedSize;
    limit_ = block + capacity;
}

Data OutputBuffer::takeData() {
    // Release a large unused capacity, because the Data may be long-lived. `malloc` reuses the memory of a
    // freed block only for requests of at most its size. A small unused capacity is therefore kept, and a
    // small result is copied, so that its block is freed whole.
    const std::size_t usedSize = size();
    const bool shouldShrink = static_cast<std::size_t>(limit_ - cursor_) > usedSize / 2;
    if (usedSize < minBlockSize || (shouldShrink && usedSize < maxCopiedSize)) {
        Data copy(view());
        truncate(0);
        return copy;
    }
    std::memset(reserveBytes(usefulPadding), 0, usefulPadding);
    char* block = std::exchange(begin_, nullptr);
    cursor_ = limit_ = nullptr;
    if (char* shrunk =
            shouldShrink ? static_cast<char*>(std::realloc(block, usedSize + usefulPadding)) : nullptr)
        block = shrunk;
    return adoptPadded({block, usedSize}, usefulPadding, std::shared_ptr<char>(block, &std::free));
}

} // namespace carob::detail
