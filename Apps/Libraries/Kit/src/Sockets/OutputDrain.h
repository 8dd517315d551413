#pragma once

#include <carob/Kit/Endpoint.h>

#include <chrono>
#include <string>

namespace carob::detail {

/// Finishes sending a stream's output with blocking calls, after the stream's run loop has closed.
class OutputDrain {
public:
    /// Duplicates `descriptor`, a non-blocking socket. The first `timeout` starts here, so the timeouts of
    /// several stalled peers run concurrently.
    OutputDrain(int descriptor, Endpoint peer, std::string bytes, std::chrono::nanoseconds timeout) noexcept;
    OutputDrain(const OutputDrain&) = delete;
    OutputDrain& operator=(const OutputDrain&) = delete;
    ~OutputDrain();

    /// Returns once the peer's system has accepted every byte. Input is discarded.
    /// Errors: io if the peer closes first or accepts nothing for the timeout. The connection is then reset.
    void run();

    /// The number of bytes that are unsent or, on TCP, unacknowledged.
    [[nodiscard]] std::size_t countUndeliveredBytes() const noexcept;

private:
    [[noreturn]] void fail(int errorNumber) const;

    int descriptor_;
    Endpoint peer_;
    std::string bytes_;
    std::size_t sentCount_ = 0;
    std::chrono::nanoseconds timeout_;
    std::chrono::steady_clock::time_point progressTime_ = std::chrono::steady_clock::now();
};

/// Makes the closing of a TCP socket a reset, so that the peer cannot mistake truncated output for complete.
void resetOnClose(int descriptor) noexcept;

} // namespace carob::detail
