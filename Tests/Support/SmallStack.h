#pragma once

#include "Sanitizers.h"

#include <gtest/gtest.h>

#include <exception>
#include <functional>
#include <pthread.h>

/// Runs `work` on a thread with a 512 KB stack, and rethrows what it throws. A sanitizer pads every frame, so
/// under one the stack is larger, though still far too small for recursion as deep as the tests' data.
inline void onSmallStack(const std::function<void()>& work) {
    struct Job {
        const std::function<void()>& work;
        std::exception_ptr thrown;
    } job{work, nullptr};
    const auto run = [](void* given) -> void* {
        auto& running = *static_cast<Job*>(given);
        try {
            running.work();
        } catch (...) {
            running.thrown = std::current_exception();
        }
        return nullptr;
    };

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{isSanitized() ? 4096U : 512U} * 1024);
    pthread_t thread;
    ASSERT_EQ(pthread_create(&thread, &attributes, run, &job), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    if (job.thrown)
        std::rethrow_exception(job.thrown);
}
