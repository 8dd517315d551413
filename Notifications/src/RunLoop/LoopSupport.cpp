#include <carob/Notifications/detail/LoopSupport.h>

#include "LoopCore.h"

#include <csignal>

#include <pthread.h>

namespace carob::detail {
namespace {

void discardSignal(int) {}

} // namespace

void replaceSignalHandler(int number, void (*expected)(int), void (*replacement)(int)) noexcept {
    struct sigaction action{};
    if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler != expected)
        return;
    action.sa_handler = replacement;
    action.sa_flags = SA_RESTART;
    ::sigaction(number, &action, nullptr);
}

void suppressSigpipe() noexcept {
    // `exec` resets a handler by itself, whereas it preserves SIG_IGN.
    [[maybe_unused]] static const int status =
        ::pthread_atfork(nullptr, nullptr, [] { replaceSignalHandler(SIGPIPE, discardSignal, SIG_DFL); });
    replaceSignalHandler(SIGPIPE, SIG_DFL, discardSignal);
}

void runAfterClose(const RunLoopRef& loop, Job job) {
    LoopCore::from(loop).finalJobs.push_back(std::move(job));
}

TerminationBlocker::TerminationBlocker(const RunLoopRef& loop) noexcept : loop_(loop) {
    ++LoopCore::from(loop_).terminationBlockerCount;
}

TerminationBlocker::~TerminationBlocker() {
    --LoopCore::from(loop_).terminationBlockerCount;
}

bool TerminationBlocker::existsOn(const RunLoopRef& loop) noexcept {
    return LoopCore::from(loop).terminationBlockerCount != 0;
}

} // namespace carob::detail
