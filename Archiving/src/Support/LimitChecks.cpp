#include "LimitChecks.h"

#include <algorithm>
#include <limits>

namespace carob::detail {

Error makeDepthError(const Limits& limits, ErrorLocation location) {
    return {ErrorCode::limitExceeded,
            "nesting is deeper than the limit of " + std::to_string(limits.maxDepth) + " (Limits::maxDepth)",
            std::move(location)};
}

Error makeExpansionError(std::size_t maxSize, ErrorLocation location) {
    return {ErrorCode::limitExceeded,
            "the size with shared values expanded exceeds the limit of " + std::to_string(maxSize) +
                " bytes (Limits::maxExpandedSize)",
            std::move(location)};
}

Error makeDecompressionError(std::size_t maxSize) {
    return {ErrorCode::limitExceeded, "the decompressed size exceeds the limit of " +
                                          std::to_string(maxSize) + " bytes (Limits::maxDecompressedSize)"};
}

std::size_t computeMaxSize(std::size_t storedSize, std::size_t sizeLimit, const Limits& limits) noexcept {
    // Small enough that callers can add a few such sizes without overflow.
    constexpr std::size_t maxResult = std::numeric_limits<std::size_t>::max() / 4;
    std::size_t proportional = 0;
    if (__builtin_mul_overflow(storedSize, limits.maxGrowthFactor, &proportional))
        return maxResult;
    return std::min(std::max(proportional, sizeLimit), maxResult);
}

} // namespace carob::detail
