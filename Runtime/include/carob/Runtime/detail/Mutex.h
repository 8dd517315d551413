#pragma once

/// \file
/// `std::mutex` with the thread-safety annotations that libstdc++ lacks.

#include <carob/Runtime/detail/ThreadSafety.h>

#include <mutex>

namespace carob::detail {

class CAROB_MUTEX_CLASS Mutex {
public:
    void lock() CAROB_ACQUIRE() { mutex_.lock(); }
    void unlock() CAROB_RELEASE() { mutex_.unlock(); }

private:
    friend class MutexLock;
    std::mutex mutex_;
};

/// Locks a Mutex for a scope. The scope may unlock it and lock it again.
class CAROB_LOCK_CLASS MutexLock {
public:
    explicit MutexLock(Mutex& mutex) CAROB_ACQUIRE(mutex) : lock_(mutex.mutex_) {}
    ~MutexLock() CAROB_RELEASE() {}

    void lock() CAROB_ACQUIRE() { lock_.lock(); }
    void unlock() CAROB_RELEASE() { lock_.unlock(); }

    /// The argument for a `std::condition_variable` wait, which returns with the mutex locked again.
    [[nodiscard]] std::unique_lock<std::mutex>& getNativeLock() noexcept { return lock_; }

private:
    std::unique_lock<std::mutex> lock_;
};

} // namespace carob::detail
