#pragma once

/// \file
/// Child processes.
///
/// A command is a list of arguments, which no shell interprets. The first names the program: a path if it
/// contains a slash, and otherwise a file in the child's `PATH`. A child inherits no descriptor above 2, no
/// ignored signal and no signal mask.

#include <carob/Foundation/Data.h>
#include <carob/Kit/Stream.h>
#include <carob/Notifications/Task.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace carob {

namespace detail {
class ProcessCore;
}

/// What one of a child's standard descriptors is connected to.
enum class Redirection {
    pipe,           ///< A pipe to this process.
    inherit,        ///< This process's descriptor of the same number.
    discard,        ///< `/dev/null`.
    standardOutput, ///< The child's standard output. Valid only for standard error.
};

/// How a child process starts, and when it is terminated.
struct ProcessOptions {
    /// Is written to the child's standard input, which is then closed. The child need not read all of it.
    std::optional<Data> standardInput = {};

    /// Variables to set in the child. `std::nullopt` removes a variable.
    std::map<std::string, std::optional<std::string>> environment = {};

    /// If false, the child has only the variables in `environment`.
    bool inheritsEnvironment = true;

    /// Empty for this process's working directory. A relative program path starts here.
    std::filesystem::path workingDirectory = {};

    /// The child is terminated after this time, and waiting for it throws timedOut.
    std::optional<RunLoopRef::Duration> timeout = {};

    /// The time between SIGTERM and SIGKILL when the child is terminated.
    RunLoopRef::Duration terminationTimeout = std::chrono::seconds(2);

    /// The source of the child's standard input.
    Redirection inputRedirection = Redirection::pipe;

    /// The destination of the child's standard output.
    Redirection outputRedirection = Redirection::pipe;

    /// The destination of the child's standard error. By default runProcess() captures it, and the child of a
    /// Process inherits it, because a pipe that is not read would block the child.
    std::optional<Redirection> errorRedirection = {};

    /// Whether the child leads its own process group, so that a signal also reaches its descendants. Such a
    /// child cannot read from the terminal, so by default it does unless it inherits standard input.
    std::optional<bool> startsProcessGroup = {};

    /// For runProcess(): the maximum number of bytes of standard output, and of standard error.
    std::size_t maxOutputSize = std::size_t{256} << 20U;

    /// For Process: the framing and the limits of its streams.
    StreamOptions streams = {};
};

/// How a child process ended.
struct ProcessStatus {
    int exitStatus = 0;        ///< As a shell reports it: the exit code, or 128 plus `terminationSignal`.
    int terminationSignal = 0; ///< The signal that ended the child, or 0 if it exited.
};

/// The status and the captured output of a child process.
struct ProcessResult : ProcessStatus {
    Data standardOutput; ///< Empty unless it was redirected to a pipe.
    Data standardError;  ///< Empty unless it was redirected to a pipe.
};

/// Runs a command, and returns once the child has exited and its output has ended. A status other than 0 is
/// not an error. Cancelling the task terminates and reaps the child, as destroying a Process does.
///
/// Errors: those of Process's constructor; timedOut; limitExceeded past `options.maxOutputSize`.
CAROB_EXPORT Task<ProcessResult> runProcess(std::vector<std::string> arguments, ProcessOptions options = {});

/// A running child process, whose pipes are streams. Read and write them as SocketTasks.h describes, or add
/// delegates to them. The endpoint() of such a stream only describes the pipe.
///
/// Ownership: destroying the Process calls terminate() without blocking, and the loop reaps the child.
/// Destroying the loop terminates the child and waits for it. Threads: use it on the thread that created it;
/// it may be destroyed on any. Errors: invalidState on another thread, or after a move.
class CAROB_EXPORT Process final {
public:
    /// Starts the child, on this thread's loop.
    /// Errors: io, naming the program or the working directory; invalidArgument for an empty list, a zero
    /// byte in a string, an invalid variable name or conflicting options.
    explicit Process(const std::vector<std::string>& arguments, const ProcessOptions& options = {});

    /// \copydoc Process(const std::vector<std::string>&, const ProcessOptions&)
    explicit Process(std::initializer_list<std::string> arguments, const ProcessOptions& options = {})
        : Process(std::vector<std::string>(arguments), options) {}

    /// Takes over the child of `other`.
    Process(Process&& other) noexcept = default;

    /// Terminates this object's child, and takes over that of `other`.
    Process& operator=(Process other) noexcept {
        core_.swap(other.core_);
        return *this;
    }
    ~Process();

    /// The stream that writes to the child. Errors: invalidState unless it is redirected to a pipe.
    [[nodiscard]] Ref<Stream> standardInput() const;

    /// The stream that reads the child's output. Errors: invalidState unless it is redirected to a pipe.
    [[nodiscard]] Ref<Stream> standardOutput() const;

    /// The stream that reads the child's diagnostics. Errors: invalidState unless it is redirected to a pipe.
    [[nodiscard]] Ref<Stream> standardError() const;

    /// The child's process ID.
    [[nodiscard]] int processIdentifier() const;

    /// Whether the loop has yet to see the child end.
    [[nodiscard]] bool isRunning() const;

    /// Returns the child's status once it has ended. Its streams may still hold unread output. Cancelling the
    /// wait does not affect the child. Errors: timedOut; io if other code has reaped the child.
    [[nodiscard]] Task<ProcessStatus> waitUntilExit() const;

    /// Calls `handler` once from the loop, when the child has ended, even if it already has.
    Subscription onExit(std::move_only_function<void(ProcessStatus)> handler) const;

    /// Sends SIGTERM, and SIGKILL after the `terminationTimeout`. It has no effect once the child has ended.
    void terminate() const;

    /// Sends the signal `number` to the child, or to its process group if it leads one. It has no effect once
    /// the child has ended. Errors: invalidArgument for an invalid number; io.
    void sendSignal(int number) const;

private:
    [[nodiscard]] detail::ProcessCore& getCore() const;

    std::shared_ptr<detail::ProcessCore> core_;
};

} // namespace carob
