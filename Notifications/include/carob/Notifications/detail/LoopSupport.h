#pragma once

/// \file
/// What the libraries that perform I/O on a run loop need beyond RunLoop's public interface.

#include <carob/Notifications/RunLoop.h>

namespace carob::detail {

/// Receives an error that neither a caller nor a run loop's own error handler receives. Any thread may call
/// it.
using DefaultErrorHandler = void (*)(const std::exception_ptr& error);

/// Replaces the process-wide handler of unhandled errors, and returns the previous one. Null stands for the
/// built-in handler, which writes one line to standard error.
CAROB_EXPORT DefaultErrorHandler setDefaultErrorHandler(DefaultErrorHandler handler) noexcept;

/// Passes `error` to the process-wide handler. If that handler throws, or causes another unhandled error, the
/// errors are written to standard error.
CAROB_EXPORT void reportUnhandledError(const std::exception_ptr& error) noexcept;

/// Installs `replacement` for the signal `number`, if its current handler or disposition is `expected`.
CAROB_EXPORT void replaceSignalHandler(int number, void (*expected)(int), void (*replacement)(int)) noexcept;

/// Keeps a write to a closed socket from killing the process, unless the program has its own disposition for
/// SIGPIPE. Unlike ignoring the signal, this does not extend to child processes.
CAROB_EXPORT void suppressSigpipe() noexcept;

/// Runs `job` after all of the `onClose` callbacks of `loop`. Call it from one of those callbacks. An
/// exception from `job` goes to reportUnhandledError(), because the captures of the loop's error handler may
/// no longer exist.
CAROB_EXPORT void runAfterClose(const RunLoopRef& loop, Job job);

/// Marks work on a loop that an application finishes before it terminates. Use it on the loop's thread.
class CAROB_EXPORT TerminationBlocker {
public:
    explicit TerminationBlocker(const RunLoopRef& loop) noexcept;
    TerminationBlocker(const TerminationBlocker&) = delete;
    TerminationBlocker& operator=(const TerminationBlocker&) = delete;
    ~TerminationBlocker();

    [[nodiscard]] static bool existsOn(const RunLoopRef& loop) noexcept;

private:
    RunLoopRef loop_;
};

} // namespace carob::detail
