#pragma once

#include <carob/Notifications/Task.h>

#include "Support/Errors.h"

#include <condition_variable>
#include <mutex>

namespace taskSupport {

/// Runs `task` on a loop of its own until it finishes. An unhandled error fails the test.
inline void runTask(carob::Task<> task) {
    carob::RunLoop loop;
    loop.setErrorHandler(
        [](const std::exception_ptr& error) { EXPECT_NO_THROW(std::rethrow_exception(error)); });
    const carob::Subscription running = carob::spawn(loop, std::move(task));
    EXPECT_TRUE(loop.runUntil([&] { return !running.isActive(); }, std::chrono::seconds(30)));
}

/// Blocks until a stop is requested on `token`.
inline void waitForStop(const std::stop_token& token) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, token, [] { return false; });
}

} // namespace taskSupport
