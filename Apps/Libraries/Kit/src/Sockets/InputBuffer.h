#pragma once

#include <carob/Kit/Stream.h>

namespace carob::detail {

/// Splits input into lines or chunks, and scans each byte once.
class InputBuffer {
public:
    explicit InputBuffer(const StreamOptions& options) noexcept
        : isLines_(options.framing == Framing::lines), maxLineLength_(options.maxLineLength) {}

    /// Returns false if a line exceeds the maximum length. That line and the following bytes are dropped.
    [[nodiscard]] bool append(std::string_view bytes);

    /// Makes a last line that has no ending readable.
    void finish() noexcept { complete_ = bytes_.size(); }

    /// Drops a last line that has no ending.
    void dropIncomplete() { bytes_.resize(complete_); }
    void clear() noexcept;

    [[nodiscard]] std::size_t readableBytes() const noexcept { return complete_ - start_; }
    [[nodiscard]] std::optional<std::string> take();

private:
    bool isLines_;
    std::size_t maxLineLength_;
    std::string bytes_;
    std::size_t start_ = 0;    // The offset of the first unread byte.
    std::size_t complete_ = 0; // The end of the last complete line.
};

} // namespace carob::detail
