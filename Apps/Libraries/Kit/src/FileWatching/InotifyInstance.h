#pragma once

#include "Support/OwnedHandle.h"

#include <carob/Notifications/RunLoop.h>

#include <map>

#include <sys/inotify.h>

namespace carob::detail {

/// The inotify descriptor that the watchers of one loop share, since a user may open only a few. libuv's own
/// wrapper is not used because it drops overflow events and does not distinguish writes from `chmod`.
///
/// Threads: use it on the loop's thread.
class InotifyInstance {
public:
    /// Receives an event's mask and the name of the directory entry, which is empty for the watched inode
    /// itself and for IN_Q_OVERFLOW. It must not create or destroy a Watch.
    using Handler = std::function<void(std::uint32_t mask, std::string_view name)>;

    /// Calls a handler with the events of one inode until it is destroyed. The instance must outlive it.
    class Watch {
    public:
        /// The handler may also receive events outside `mask`, if another watch of the inode requested them.
        Watch(InotifyInstance& instance, const std::string& path, std::uint32_t mask, Handler handler);
        Watch(const Watch&) = delete;
        Watch& operator=(const Watch&) = delete;
        ~Watch();

        /// The `errno` with which the system rejected the watch, or 0.
        [[nodiscard]] int getErrorNumber() const noexcept { return errorNumber_; }

    private:
        InotifyInstance& instance_;
        std::multimap<int, Handler>::iterator entry_;
        int errorNumber_ = 0;
    };

    /// Returns the instance of `loop`, creating it if no other owner exists. Errors: io, naming
    /// `reportedPath`.
    [[nodiscard]] static std::shared_ptr<InotifyInstance> acquire(const RunLoopRef& loop,
                                                                  const std::string& reportedPath);

    InotifyInstance(const RunLoopRef& loop, int descriptor) noexcept : loop_(loop), descriptor_(descriptor) {}
    InotifyInstance(const InotifyInstance&) = delete;
    InotifyInstance& operator=(const InotifyInstance&) = delete;
    ~InotifyInstance();

private:
    [[nodiscard]] bool startPolling();
    void readEvents();

    const RunLoopRef loop_;
    const int descriptor_;
    std::multimap<int, Handler> handlers_; ///< By watch descriptor.
    OwnedHandle pollHandle_;
    Subscription onLoopClose_;
};

} // namespace carob::detail
