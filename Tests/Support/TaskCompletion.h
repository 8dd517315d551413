#pragma once

#include <carob/Notifications/Task.h>

#include <stdexcept>

namespace carob::test {

// GCC warns about the frame of a coroutine template whose argument is a local or unnamed-namespace type.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
template <class T> Task<> storeOutcome(Task<T> task, Outcome<T>& outcome) {
    try {
        if constexpr (std::is_void_v<T>)
            co_await task;
        else
            outcome.succeed(co_await task);
    } catch (...) {
        outcome.fail(std::current_exception());
    }
}
#pragma GCC diagnostic pop

/// Runs this thread's loop until `task` finishes, and returns its result or rethrows its exception.
template <class T> T runUntilComplete(Task<T> task) {
    Outcome<T> outcome;
    const Subscription running = spawn(storeOutcome(std::move(task), outcome));
    if (!RunLoop::current().runUntil([&] { return !running.isActive(); }, std::chrono::seconds(120)))
        throw std::runtime_error("the task did not finish within 120 s");
    return outcome.take();
}

} // namespace carob::test
