#include "BigEndianArrays.h"

#include <carob/Runtime/detail/Unaligned.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace carob::detail {
namespace {

#ifdef __x86_64__
[[gnu::target("avx2"), gnu::flatten]] auto runWithAVX2(auto loop) noexcept {
    return loop();
}
#endif

/// Calls `loop`. The compiler can vectorize a byte swap only with the shuffles that baseline x86-64 lacks.
auto runVectorized(auto loop) noexcept {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return runWithAVX2(loop);
#endif
    return loop();
}

template <class T> std::uint32_t findMaximumOf(const char* bytes, std::size_t count) noexcept {
    return runVectorized([=] {
        T maximum = 0;
        for (std::size_t i = 0; i < count; ++i)
            maximum = std::max(maximum, std::byteswap(loadUnaligned<T>(bytes + i * sizeof(T))));
        return maximum;
    });
}

} // namespace

char* storeBigEndianArray(char* output, std::span<const std::uint32_t> values) noexcept {
    return runVectorized([=] {
        char* cursor = output;
        for (const std::uint32_t value : values) {
            const std::uint32_t swapped = std::byteswap(value);
            std::memcpy(cursor, &swapped, sizeof swapped);
            cursor += sizeof swapped;
        }
        return cursor;
    });
}

std::uint32_t findBigEndianMaximum(const char* bytes, std::size_t count, std::size_t width) noexcept {
    return width == 1   ? findMaximumOf<std::uint8_t>(bytes, count)
           : width == 2 ? findMaximumOf<std::uint16_t>(bytes, count)
                        : findMaximumOf<std::uint32_t>(bytes, count);
}

} // namespace carob::detail
