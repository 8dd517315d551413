#pragma once

/// \file
/// A program's life cycle.

#include <carob/Notifications/MulticastDelegate.h>
#include <carob/Notifications/NotificationCenter.h>
#include <carob/Notifications/Task.h>

namespace carob {

/// Posted to the default center, with no sender, as Application::run() begins.
inline constexpr std::string_view ApplicationDidFinishLaunching = "ApplicationDidFinishLaunching";

/// Posted to the default center before Application::run() returns. Documents and defaults save themselves on
/// it.
inline constexpr std::string_view ApplicationWillTerminate = "ApplicationWillTerminate";

/// The optional methods of an application's delegates. Each runs before the notification of the same name.
/// `applicationShouldTerminate` can reject Application::terminate(), but not a signal.
using ApplicationDelegate =
    DeclareProtocol<"ApplicationDelegate", OptionalMethod<"applicationDidFinishLaunching", void()>,
                    OptionalMethod<"applicationShouldTerminate", bool()>,
                    OptionalMethod<"applicationWillTerminate", void()>>;

/// Runs a program's main loop from launch to termination. While it exists, SIGINT, SIGTERM and SIGHUP request
/// a clean termination, unless the program already ignores or handles them. A second SIGINT or SIGTERM kills
/// the process.
///
/// Ownership: a process has one at a time. Delegates are held weakly.
/// Threads: create, run and destroy it on one thread, whose loop it uses. terminate() is safe from any
/// thread.
class CAROB_EXPORT Application final {
public:
    /// Errors: invalidState if another exists.
    Application();
    Application(int argc, const char* const* argv);
    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;
    ~Application();

    /// Errors: invalidState if there is none.
    [[nodiscard]] static Application& current();

    /// The command line, without the program's name.
    [[nodiscard]] const std::vector<std::string>& arguments() const noexcept;
    [[nodiscard]] const RunLoopRef& loop() const noexcept;

    /// Delegates are called on the application's thread, in the order added.
    void addDelegate(Receiver delegate) const;
    void removeDelegate(Receiver delegate) const;

    /// Launches, runs the loop until terminate(), a signal or the loop's stop(), and terminates. Returns the
    /// exit status: terminate()'s, or 0. An exception while launching or terminating, such as a failed save,
    /// goes to the loop's error handler and turns a 0 into 1; the remaining steps still run. Before
    /// returning, it waits for closed streams to send their output.
    [[nodiscard]] int run();

    /// Runs the application with `task` until that finishes, or until run() would return, which cancels it.
    /// Errors: the exception of `task`, which is rethrown after the application has terminated.
    [[nodiscard]] int run(Task<> task);

    /// Asks run() to return `status`, once the current callback and the jobs before this request are done.
    void terminate(int status = 0) const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace carob
