#pragma once

/// \file
/// A response whose body is read in chunks.

#include <carob/Networking/URLResponse.h>
#include <carob/Notifications/Task.h>

namespace carob {

namespace detail {
class Exchange;
}

/// A response whose body is still arriving. The transfer pauses while 1 MiB of it is unread.
///
/// Ownership: copies share the transfer, and destroying the last one cancels it.
/// Threads: read it on the session's thread; it may be destroyed on any.
class CAROB_EXPORT ResponseStream {
public:
    /// \cond
    explicit ResponseStream(std::shared_ptr<detail::Exchange> exchange) noexcept
        : exchange_(std::move(exchange)) {}
    /// \endcond

    /// The status and the headers.
    [[nodiscard]] const URLResponse& response() const;

    /// Returns the decompressed bytes that have arrived, waiting for at least one, or nothing at the end of
    /// the body. Cancelling the read loses no input.
    /// Errors: io, timedOut or cancelled, once all earlier input has been read.
    [[nodiscard]] Task<std::optional<Data>> read() const;

private:
    [[nodiscard]] const std::shared_ptr<detail::Exchange>& getExchange() const;

    std::shared_ptr<detail::Exchange> exchange_;
};

} // namespace carob
