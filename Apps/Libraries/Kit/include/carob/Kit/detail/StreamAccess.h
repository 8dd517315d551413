#pragma once

/// \file
/// The low-latency interface of a Stream, which saves the loop iterations between a read and its reply.

#include <carob/Kit/Stream.h>

namespace carob::detail {

struct CAROB_EXPORT StreamAccess {
    /// Starts connecting like Stream::connect(), on `loop`, which must belong to this thread.
    [[nodiscard]] static Ref<Stream> connect(const RunLoopRef& loop, const Endpoint& endpoint,
                                             const StreamOptions& options);

    /// Passes each read to `handler` from the I/O callback, instead of buffering it. The bytes are valid
    /// until the thread's next read. While the stream is paused, it reads nothing. Call this once, before any
    /// read.
    static void setInputHandler(const Stream& stream, std::function<void(std::string_view)> handler);

    /// Writes as much of the queued output and `bytes` as the kernel accepts, and queues the remainder.
    static void writeImmediately(const Stream& stream, std::string_view bytes);
};

} // namespace carob::detail
