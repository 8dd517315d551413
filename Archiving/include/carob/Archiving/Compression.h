#pragma once

/// \file
/// gzip and zlib streams. Every function is safe from any thread.

#include <carob/Archiving/Limits.h>
#include <carob/Runtime/Export.h>

namespace carob {

class Data;

/// The wrapper around a deflate stream, or none.
enum class Compression { none, gzip, zlib };

/// Returns the compression that the header of `data` indicates.
CAROB_EXPORT [[nodiscard]] Compression compressionOf(const Data& data);

/// Compresses `data`. `level` is from 0 (no compression) to 9 (smallest). The output is deterministic.
/// Errors: invalidArgument for any other `level`.
CAROB_EXPORT [[nodiscard]] Data compress(const Data& data, Compression compression = Compression::gzip,
                                         int level = 6);

/// Decompresses a gzip or zlib stream. Concatenated gzip members are joined.
/// Errors: syntax if `data` is not such a stream, or is corrupt or truncated; limitExceeded.
CAROB_EXPORT [[nodiscard]] Data decompress(const Data& data, const Limits& limits = {});

/// Decompresses `data` as decompress() does if it is compressed, and otherwise returns it unchanged.
CAROB_EXPORT [[nodiscard]] Data decompressIfNeeded(const Data& data, const Limits& limits = {});

} // namespace carob
