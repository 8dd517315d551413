#pragma once

#include <carob/Notifications/RunLoop.h>

namespace carob::detail {

/// Runs one write at a time on a dedicated thread, so that neither the run loop nor the shared thread pool
/// waits for a file lock or a disk. The thread exists only during a write.
///
/// Threads: call every member on the loop's thread.
class BackgroundWriter {
public:
    explicit BackgroundWriter(const RunLoopRef& loop) noexcept : loop_(loop) {}
    BackgroundWriter(const BackgroundWriter&) = delete;
    BackgroundWriter& operator=(const BackgroundWriter&) = delete;
    ~BackgroundWriter() { wait(); }

    /// Runs `write` on a new thread, then `completion` on the loop, unless wait() is called first. `write`
    /// must not throw, and may access only data that it owns. Requires that isWriting() is false.
    /// Errors: io if the thread cannot be created.
    void start(Job write, Job completion);

    /// Blocks until the current write has ended, and cancels its completion. Returns false if this process
    /// has no write in progress; a write that a forked child inherited is abandoned.
    bool wait() noexcept;

    /// True from start() until the completion is called or wait() returns.
    [[nodiscard]] bool isWriting() const noexcept;

private:
    struct Operation;

    const RunLoopRef loop_;
    std::shared_ptr<Operation> operation_;
};

} // namespace carob::detail
