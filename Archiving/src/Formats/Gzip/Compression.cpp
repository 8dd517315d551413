#include <carob/Archiving/Compression.h>

#include "Decompression.h"
#include "Support/LimitChecks.h"
#include "Support/OutputBuffer.h"

#include <carob/Foundation/Data.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <format>
#include <new>

namespace carob {

namespace {

constexpr std::string_view gzipMagic = "\x1F\x8B";

/// A zlib deflate or inflate stream over input of any size.
class ZlibStream {
public:
    static constexpr std::size_t chunkSize = std::size_t{64} << 10;

    /// Deflates if `level` is present, and otherwise inflates.
    ZlibStream(std::string_view input, Compression wrapper, std::optional<int> level = {})
        : remainingInput_(input), deflates_(level.has_value()) {
        const int windowBits = MAX_WBITS + (wrapper == Compression::gzip ? 16 : 0);
        if ((level ? deflateInit2(&stream_, *level, Z_DEFLATED, windowBits, 8, Z_DEFAULT_STRATEGY)
                   : inflateInit2(&stream_, windowBits)) != Z_OK)
            throw std::bad_alloc();
    }
    ZlibStream(const ZlibStream&) = delete;
    ZlibStream& operator=(const ZlibStream&) = delete;
    ~ZlibStream() { deflates_ ? deflateEnd(&stream_) : inflateEnd(&stream_); }

    /// Appends at most `maxSize` bytes to `out`, and returns zlib's status.
    int processChunk(detail::OutputBuffer& out, uInt maxSize = chunkSize) {
        const std::size_t inputSize = std::min(remainingInput_.size(), std::size_t{1} << 30);
        stream_.next_in = reinterpret_cast<const Bytef*>(remainingInput_.data());
        stream_.avail_in = static_cast<uInt>(inputSize);
        stream_.next_out = reinterpret_cast<Bytef*>(out.reserveBytes(maxSize));
        stream_.avail_out = maxSize;
        const int status =
            deflates_ ? deflate(&stream_, inputSize == remainingInput_.size() ? Z_FINISH : Z_NO_FLUSH)
                      : inflate(&stream_, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR)
            throw std::bad_alloc();
        remainingInput_.remove_prefix(inputSize - stream_.avail_in);
        out.advanceTo(reinterpret_cast<char*>(stream_.next_out));
        return status;
    }

    void startNextMember() { inflateReset(&stream_); }
    [[nodiscard]] std::string_view remainingInput() const noexcept { return remainingInput_; }
    [[nodiscard]] std::string message() const {
        return stream_.msg ? stream_.msg : "a preset dictionary is required";
    }

private:
    z_stream stream_{};
    std::string_view remainingInput_;
    bool deflates_;
};

} // namespace

Compression compressionOf(const Data& data) {
    if (data.view().starts_with(gzipMagic))
        return Compression::gzip;
    constexpr unsigned presetDictionary = 0x20;
    if (data.size() < 2 || (data[0] & 0x8F) != Z_DEFLATED || (data[0] * 256 + data[1]) % 31 != 0 ||
        (data[1] & presetDictionary) != 0)
        return Compression::none;
    if (data[0] == 0x78)
        return Compression::zlib;
    // Text such as "(S" is also a valid header for a small window, so try to inflate it.
    detail::OutputBuffer trial;
    const int status = ZlibStream(data.view(), Compression::zlib).processChunk(trial);
    return status == Z_STREAM_END || trial.size() == ZlibStream::chunkSize ? Compression::zlib
                                                                           : Compression::none;
}

Data compress(const Data& data, Compression compression, int level) {
    if (level < 0 || level > 9)
        throw Error(ErrorCode::invalidArgument,
                    std::format("compression level {} is out of range; expected 0 to 9", level));
    if (compression == Compression::none)
        return data;
    ZlibStream stream(data.view(), compression, level);
    detail::OutputBuffer out;
    while (stream.processChunk(out) == Z_OK) {
    }
    return out.takeData();
}

Data detail::decompressHeader(const Data& data) {
    const Compression compression = compressionOf(data);
    if (compression == Compression::none)
        return data;
    OutputBuffer out;
    ZlibStream(data.view(), compression).processChunk(out, 1024);
    return out.takeData();
}

Data detail::decompressWithCheck(const Data& data, DecompressionCheck check) {
    const Compression compression = compressionOf(data);
    if (compression == Compression::none)
        throw Error(ErrorCode::syntax, "not a gzip or zlib stream", {.offset = 0});

    ZlibStream stream(data.view(), compression);
    const auto makeSyntaxError = [&](const std::string& problem) {
        return Error(ErrorCode::syntax,
                     (compression == Compression::gzip ? "the gzip stream " : "the zlib stream ") + problem,
                     {.offset = data.size() - stream.remainingInput().size()});
    };
    for (detail::OutputBuffer out;;) {
        const int status = stream.processChunk(out);
        check(data.size() - stream.remainingInput().size(), out.size());
        if (status == Z_OK)
            continue;
        if (status != Z_STREAM_END)
            throw makeSyntaxError(status == Z_BUF_ERROR ? "is truncated" : "is corrupt: " + stream.message());
        if (stream.remainingInput().find_first_not_of('\0') == std::string_view::npos)
            return out.takeData();
        if (compression != Compression::gzip || !stream.remainingInput().starts_with(gzipMagic))
            throw makeSyntaxError("is followed by other data");
        stream.startNextMember();
    }
}

Data decompress(const Data& data, const Limits& limits) {
    return detail::decompressWithCheck(data, [&](std::size_t inputSize, std::size_t outputSize) {
        // The limit follows the input consumed so far, so that a large decompression bomb is rejected as
        // early as a small one.
        const std::size_t maxSize = detail::computeMaxSize(inputSize, limits.maxDecompressedSize, limits);
        if (outputSize > maxSize)
            throw detail::makeDecompressionError(maxSize);
    });
}

Data decompressIfNeeded(const Data& data, const Limits& limits) {
    return compressionOf(data) == Compression::none ? data : decompress(data, limits);
}

} // namespace carob
