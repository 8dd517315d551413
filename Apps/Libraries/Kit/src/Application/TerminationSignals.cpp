#include "TerminationSignals.h"

#include <carob/Notifications/detail/LoopSupport.h>
#include <carob/Runtime/Error.h>

#include <csignal>

namespace carob::detail {
namespace {

constexpr int terminationSignalNumbers[]{SIGINT, SIGTERM, SIGHUP};

/// Tools such as `timeout` and `sudo` deliver one request twice, to the process and to its group. A second
/// signal within this interval is taken to be such a duplicate.
constexpr std::uint64_t duplicateSignalNanoseconds = 50'000'000;

// The signal handler uses only these lock-free variables and async-signal-safe functions.
constinit std::atomic<pid_t> signalOwnerProcess{0};
constinit std::atomic<uv_async_t*> signalWakeHandle{nullptr};
constinit std::atomic<unsigned> runningSignalHandlerCount{0};
constinit std::atomic<unsigned> receivedSignalCount{0};
constinit std::atomic<std::uint64_t> firstSignalTime{0};

/// Counts the signal, and returns true if it must kill the process.
bool recordSignal(int number) noexcept {
    const std::uint64_t now = uv_hrtime();
    std::uint64_t first = 0;
    if (firstSignalTime.compare_exchange_strong(first, now))
        first = now;
    // A closing terminal sends SIGHUP several times, so it never kills the process.
    if (number == SIGHUP)
        return false;
    const unsigned count = ++receivedSignalCount;
    return count > 2 || (count == 2 && now > first + duplicateSignalNanoseconds);
}

void handleTerminationSignal(int number) {
    const int savedErrno = errno;
    if (::getpid() != signalOwnerProcess || recordSignal(number)) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    } else {
        ++runningSignalHandlerCount;
        if (uv_async_t* handle = signalWakeHandle)
            uv_async_send(handle);
        --runningSignalHandlerCount;
    }
    errno = savedErrno;
}

} // namespace

TerminationSignals::TerminationSignals(const RunLoopRef& loop) {
    uv_loop_t* uvLoop = loop.uvLoop();
    wakeHandle_ =
        makeHandle(this, [&](uv_any_handle& any) { return uv_async_init(uvLoop, &any.async, nullptr); });
    if (!wakeHandle_)
        throw Error(ErrorCode::io, "cannot create the handle through which signals wake the run loop");
    uv_unref(&wakeHandle_->handle);
    onLoopClose_ = loop.onClose([this] { restoreDispositions(); });
    reset();
    signalOwnerProcess = ::getpid();
    signalWakeHandle = &wakeHandle_->async;
    for (const int number : terminationSignalNumbers)
        replaceSignalHandler(number, SIG_DFL, handleTerminationSignal);
}

TerminationSignals::~TerminationSignals() {
    restoreDispositions();
}

void TerminationSignals::restoreDispositions() noexcept {
    for (const int number : terminationSignalNumbers)
        replaceSignalHandler(number, handleTerminationSignal, SIG_DFL);
    signalWakeHandle = nullptr;
    for (unsigned attempt = 0; runningSignalHandlerCount != 0 && ::getpid() == signalOwnerProcess; ++attempt)
        backOff(attempt);
    wakeHandle_.reset();
}

bool TerminationSignals::wasReceived() noexcept {
    return firstSignalTime != 0;
}

void TerminationSignals::reset() noexcept {
    receivedSignalCount = 0;
    firstSignalTime = 0;
}

} // namespace carob::detail
