#pragma once

/// \file
/// A lock for very short critical sections.

#include <carob/Runtime/Export.h>
#include <carob/Runtime/detail/ThreadSafety.h>

#include <atomic>

namespace carob::detail {

/// Lets other threads run: yields for the first attempts, then sleeps for up to a millisecond.
CAROB_EXPORT void backOff(unsigned attempt) noexcept;

/// A one-byte lock for critical sections of a few instructions. Never hold it while user code runs.
class CAROB_MUTEX_CLASS SpinLock {
public:
    void lock() noexcept CAROB_ACQUIRE() {
        for (unsigned attempt = 0; locked_.exchange(true, std::memory_order_acquire); ++attempt)
            backOff(attempt);
    }
    void unlock() noexcept CAROB_RELEASE() { locked_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> locked_{false};
};

/// Holds a SpinLock for a scope, without including `<mutex>`.
class CAROB_LOCK_CLASS SpinGuard {
public:
    explicit SpinGuard(SpinLock& lock) noexcept CAROB_ACQUIRE(lock) : lock_(lock) { lock_.lock(); }
    SpinGuard(const SpinGuard&) = delete;
    SpinGuard& operator=(const SpinGuard&) = delete;
    ~SpinGuard() CAROB_RELEASE() { lock_.unlock(); }

private:
    SpinLock& lock_;
};

} // namespace carob::detail
