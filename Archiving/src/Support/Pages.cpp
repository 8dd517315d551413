#include "Pages.h"

#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

namespace carob::detail {
namespace {

std::size_t getPageSize() noexcept {
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

char* getPageStart(void* address) noexcept {
    return static_cast<char*>(address) - reinterpret_cast<std::uintptr_t>(address) % getPageSize();
}

/// Calls madvise() for every page that overlaps the range.
[[maybe_unused]] void advisePages(void* start, std::size_t size, int advice) noexcept {
    char* const first = getPageStart(start);
    madvise(first, static_cast<std::size_t>(static_cast<char*>(start) - first) + size, advice);
}

} // namespace

void preferHugePages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t size) noexcept {
#ifdef MADV_HUGEPAGE
    advisePages(block, size, MADV_HUGEPAGE);
#endif
}

void releasePages(void* start, std::size_t size) noexcept {
    if (size < 2 * getPageSize())
        return;
    char* const first = getPageStart(static_cast<char*>(start) + getPageSize() - 1);
    char* const end = getPageStart(static_cast<char*>(start) + size);
    madvise(first, static_cast<std::size_t>(end - first), MADV_DONTNEED);
}

} // namespace carob::detail
