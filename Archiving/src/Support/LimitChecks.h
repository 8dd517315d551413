#pragma once

#include <carob/Archiving/Limits.h>
#include <carob/Runtime/Error.h>

namespace carob::detail {

/// The size that each value counts against Limits::maxExpandedSize, in addition to its text or bytes.
inline constexpr std::size_t expandedValueSize = 16;

/// Returns the limitExceeded error for Limits::maxDepth.
[[nodiscard]] Error makeDepthError(const Limits& limits, ErrorLocation location = {});

/// Returns the limitExceeded error for Limits::maxExpandedSize.
[[nodiscard]] Error makeExpansionError(std::size_t maxSize, ErrorLocation location = {});

/// Returns the limitExceeded error for Limits::maxDecompressedSize.
[[nodiscard]] Error makeDecompressionError(std::size_t maxSize);

/// Returns the maximum size to which `storedSize` bytes may expand. `sizeLimit` is Limits::maxExpandedSize or
/// Limits::maxDecompressedSize.
[[nodiscard]] std::size_t computeMaxSize(std::size_t storedSize, std::size_t sizeLimit,
                                         const Limits& limits) noexcept;

} // namespace carob::detail
