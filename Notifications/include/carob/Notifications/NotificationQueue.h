#pragma once

/// \file
/// Deferred posting and coalescing of notifications.

#include <carob/Notifications/NotificationCenter.h>

namespace carob {

/// When a queued notification is posted. The values equal Cocoa's.
enum class PostingStyle {
    whenIdle = 1, ///< Once the loop has nothing else ready.
    soon,         ///< On the loop's next turn.
    now,          ///< Before enqueue() returns.
};

/// The fields that must match for two notifications to be coalesced. The values equal Cocoa's.
enum class Coalescing { none, onName, onSender, onNameAndSender };

/// Holds notifications, coalesces duplicates, and posts them to a center from a loop. Each style keeps its
/// order.
///
/// Ownership: destroying the queue discards its notifications. Threads: every function is thread-safe.
/// Errors: a handler's exception goes to the loop's error handler, or with PostingStyle::now to the caller.
class CAROB_EXPORT NotificationQueue {
public:
    explicit NotificationQueue(const NotificationCenter& center = NotificationCenter::defaultCenter(),
                               const RunLoopRef& loop = RunLoop::current());
    NotificationQueue(const NotificationQueue&) = delete;
    NotificationQueue& operator=(const NotificationQueue&) = delete;
    ~NotificationQueue();

    /// Returns the queue of this thread's loop, which posts to the default center and lives as long as the
    /// loop.
    [[nodiscard]] static NotificationQueue& defaultQueue();

    /// Removes the queued notifications that match `notification`, and then queues it, so that the newest
    /// user info is posted.
    /// Errors: limitExceeded at the loop's queue limit; cancelled if the loop has been destroyed.
    void enqueue(const Notification& notification, PostingStyle style = PostingStyle::soon,
                 Coalescing coalescing = Coalescing::onNameAndSender) const;

    /// Removes the queued notifications that match `notification`, and returns their count.
    std::size_t dequeueMatching(const Notification& notification,
                                Coalescing coalescing = Coalescing::onNameAndSender) const;

    [[nodiscard]] std::size_t size() const;

private:
    class State;
    std::shared_ptr<State> state_;
};

} // namespace carob
