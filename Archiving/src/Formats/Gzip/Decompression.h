#pragma once

#include <carob/Foundation/Data.h>
#include <carob/Runtime/FunctionRef.h>

namespace carob::detail {

/// Receives the sizes of the input that has been consumed and of its output, and throws to stop.
using DecompressionCheck = FunctionRef<void(std::size_t inputSize, std::size_t outputSize)>;

/// Decompresses a gzip or zlib stream, and calls `check` after each chunk. Errors: syntax.
[[nodiscard]] Data decompressWithCheck(const Data& data, DecompressionCheck check);

/// Returns `data` if it is not compressed. Otherwise returns enough of its content to detect the format, or
/// less if the stream is corrupt.
[[nodiscard]] Data decompressHeader(const Data& data);

} // namespace carob::detail
