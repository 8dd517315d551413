#pragma once

#include "Support/OwnedHandle.h"

#include <carob/Notifications/RunLoop.h>

namespace carob::detail {

/// Handles SIGINT, SIGTERM and SIGHUP while it exists, where they have their default disposition. The first
/// signal requests termination. A second SIGINT or SIGTERM kills the process, even if the loop is blocked.
///
/// A process has at most one instance. Threads: use it on the loop's thread.
class TerminationSignals {
public:
    /// A signal wakes `loop`. Errors: io.
    explicit TerminationSignals(const RunLoopRef& loop);
    TerminationSignals(const TerminationSignals&) = delete;
    TerminationSignals& operator=(const TerminationSignals&) = delete;
    ~TerminationSignals();

    [[nodiscard]] static bool wasReceived() noexcept;

    /// Makes the next signal count as the first.
    static void reset() noexcept;

private:
    void restoreDispositions() noexcept;

    OwnedHandle wakeHandle_;
    Subscription onLoopClose_;
};

} // namespace carob::detail
