#include <carob/Notifications/detail/FirstError.h>

#include <carob/Notifications/detail/LoopSupport.h>

#include <atomic>
#include <cstdio>

namespace carob::detail {
namespace {

constinit std::atomic<DefaultErrorHandler> defaultErrorHandler{nullptr};

void printError(const std::exception_ptr& error) noexcept {
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& exception) {
        std::fprintf(stderr, "carob: unhandled error: %s\n", exception.what());
    } catch (...) {
        std::fputs("carob: unhandled error: an exception of unknown type\n", stderr);
    }
}

} // namespace

DefaultErrorHandler setDefaultErrorHandler(DefaultErrorHandler handler) noexcept {
    return defaultErrorHandler.exchange(handler);
}

void reportUnhandledError(const std::exception_ptr& error) noexcept {
    constinit thread_local bool isInHandler = false;
    if (!error)
        return;
    const DefaultErrorHandler handler = defaultErrorHandler.load();
    if (!handler || isInHandler)
        return printError(error);
    isInHandler = true;
    try {
        handler(error);
    } catch (...) {
        printError(error);
        printError(std::current_exception());
    }
    isInHandler = false;
}

void reportUnclaimedError(const std::exception_ptr& error) noexcept {
    if (const RunLoop* loop = RunLoop::currentIfAny())
        loop->reportError(error);
    else
        reportUnhandledError(error);
}

void FirstError::keepCurrent() noexcept {
    if (error_)
        reportUnclaimedError(std::current_exception());
    else
        error_ = std::current_exception();
}

} // namespace carob::detail
