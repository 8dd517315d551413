#pragma once

/// \file
/// A notification that one sender posts often, and that usually has no observer.

#include <carob/Notifications/NotificationCenter.h>

#include <atomic>
#include <cstdint>

namespace carob::detail {

/// Posts one name from one sender to the default center. After a post that found no observer, later posts
/// only check that the center has gained no observer.
///
/// Ownership: `name` and `sender` must outlive it. Threads: use it on one thread at a time.
class CAROB_EXPORT RepeatedNotification {
public:
    RepeatedNotification(std::string_view name, const Instance& sender);

    /// Errors: those of NotificationCenter::post().
    void post() {
        if (const std::uint64_t count = additionCount_.load(std::memory_order_acquire);
            count != unobservedAt_)
            postIfObserved(count);
    }

private:
    void postIfObserved(std::uint64_t additionCount);

    const std::atomic<std::uint64_t>& additionCount_; // The number of observers ever added to the center.
    std::uint64_t unobservedAt_ = 0;                  // Its value when a post last found no observer.
    std::string_view name_;
    std::size_t nameHash_;
    const Instance& sender_;
};

} // namespace carob::detail
