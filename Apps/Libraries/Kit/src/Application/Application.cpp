#include <carob/Kit/Application.h>

#include <carob/Notifications/detail/LoopSupport.h>
#include <carob/Runtime/Error.h>

#include "TerminationSignals.h"

#include <algorithm>

namespace carob {
namespace {

constinit std::atomic<Application*> currentApplication{nullptr};

} // namespace

struct [[gnu::visibility("hidden")]] Application::State {
    RunLoop& runLoop = RunLoop::current();
    const RunLoopRef loop = runLoop;
    std::vector<std::string> arguments;
    MulticastDelegateOf<ApplicationDelegate> delegates;
    std::optional<detail::TerminationSignals> signals;
    std::optional<int> status;

    /// Runs `step`. If it throws, reports the exception and returns false.
    template <class F> bool attempt(F step) const {
        bool succeeded = false;
        loop.reportingErrors([&] {
            step();
            succeeded = true;
        });
        return succeeded;
    }

    /// Runs only the jobs that are already queued.
    void runQueuedJobs() const {
        loop.stop();
        runLoop.run();
    }
};

Application::Application() : Application(0, nullptr) {}

Application::Application(int argc, const char* const* argv) : state_(std::make_shared<State>()) {
    if (argc > 1)
        state_->arguments.assign(argv + 1, argv + argc);
    if (Application* none = nullptr; !currentApplication.compare_exchange_strong(none, this))
        throw Error(ErrorCode::invalidState, "the process already has an Application");
    try {
        state_->signals.emplace(state_->loop);
    } catch (...) {
        currentApplication = nullptr;
        throw;
    }
}

Application::~Application() {
    state_->signals.reset();
    currentApplication = nullptr;
}

Application& Application::current() {
    Application* application = currentApplication;
    if (!application)
        throw Error(ErrorCode::invalidState, "the process has no Application");
    return *application;
}

const std::vector<std::string>& Application::arguments() const noexcept {
    return state_->arguments;
}

const RunLoopRef& Application::loop() const noexcept {
    return state_->loop;
}

void Application::addDelegate(Receiver delegate) const {
    state_->delegates.add(delegate, Delivery::immediate);
}

void Application::removeDelegate(Receiver delegate) const {
    state_->delegates.remove(delegate);
}

int Application::run() {
    State& state = *state_;
    static_cast<void>(state.loop.uvLoop()); // Throws on another thread, or if the loop has been destroyed.
    const NotificationCenter& center = NotificationCenter::defaultCenter();
    bool isClean = state.attempt([&] {
        state.delegates.send<"applicationDidFinishLaunching">();
        center.post(ApplicationDidFinishLaunching);
    });
    if (isClean)
        state.runLoop.runUntil([&] { return state.status || detail::TerminationSignals::wasReceived(); });

    if (detail::TerminationSignals::wasReceived())
        state.status = state.status.value_or(0);
    state.runQueuedJobs(); // Applies queued changes to the models before they are saved.
    isClean &= state.attempt([&] { state.delegates.send<"applicationWillTerminate">(); });
    isClean &= state.attempt([&] { center.post(ApplicationWillTerminate); });
    state.runQueuedJobs();
    while (!state.runLoop.runUntil([&] { return !detail::TerminationBlocker::existsOn(state.loop); })) {
    }
    detail::TerminationSignals::reset();
    const int status = std::exchange(state.status, std::nullopt).value_or(0);
    return status == 0 && !isClean ? 1 : status;
}

int Application::run(Task<> task) {
    Outcome<void> outcome;
    const auto awaitTask = [&](std::shared_ptr<State> state) -> Task<> {
        try {
            co_await task;
        } catch (...) {
            outcome.fail(std::current_exception());
        }
        co_await ResumeOn(state->loop);
        state->status = state->status.value_or(0);
    };
    Subscription running = spawn(state_->loop, awaitTask(state_));
    const int status = run();
    running.cancel();
    outcome.take();
    return status;
}

void Application::terminate(int status) const {
    auto request = [weak = std::weak_ptr(state_), status] {
        const auto state = weak.lock();
        if (state && std::ranges::count(state->delegates.collect<"applicationShouldTerminate">(), false) == 0)
            state->status = state->status.value_or(status);
    };
    const RunLoopRef loop =
        state_->loop; // The application may be destroyed as soon as the request is queued.
    loop.enqueue(std::move(request), detail::WhenFull::exceed);
}

} // namespace carob
