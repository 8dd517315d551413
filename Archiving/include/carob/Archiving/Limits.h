#pragma once

/// \file
/// Limits on the resources that reading or writing a file may use.

#include <cstddef>

namespace carob {

/// Resource limits for a file. A call that exceeds one throws limitExceeded and names the field.
struct Limits {
    /// The maximum nesting depth of containers. Apple's readers stop at 512.
    std::size_t maxDepth = 512;

    /// A gzip or zlib stream may decompress to this many bytes, or to `maxGrowthFactor` times its size if
    /// that is more.
    std::size_t maxDecompressedSize = std::size_t{256} << 20;

    /// With shared values counted at every use, a value may expand to this many bytes, or to
    /// `maxGrowthFactor` times its stored size if that is more.
    std::size_t maxExpandedSize = std::size_t{256} << 20;

    /// The growth that is always allowed, so that large valid files need no adjustment. With 0, the two sizes
    /// above are absolute limits.
    std::size_t maxGrowthFactor = 100;
};

} // namespace carob
