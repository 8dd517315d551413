#pragma once

#include "HandlePool.h"
#include "MultiDriver.h"
#include "RequestTarget.h"

#include <list>
#include <unordered_map>

namespace carob::detail {

class Transfer;

/// The transfers to one origin that run or wait to run.
struct OriginQueue {
    std::size_t activeCount = 0;
    std::list<Transfer*> waiting;
};

/// The state behind a URLSession. It owns the unfinished transfers, and starts those that the limit for each
/// origin admits. Its loop shares ownership until close(), which therefore always runs on the loop's thread.
class SessionCore {
public:
    using TransferList = std::list<std::shared_ptr<Transfer>>;

    SessionCore(const RunLoopRef& runLoop, URLSessionOptions sessionOptions);

    /// Errors: cancelled if the loop has been destroyed; invalidState on another thread.
    void requireUsable() const;

    /// Returns the driver for transfers that may or may not use HTTP/2, creating it on first use. They have
    /// separate connections, because libcurl records for each host, not each connection, whether it can
    /// multiplex, and would send a request on a busy HTTP/1.1 connection. Errors: io.
    [[nodiscard]] MultiDriver& getDriver(bool mayMultiplex);

    void cancelTransfers(const char* reason) noexcept;
    void close() noexcept;

    /// Starts the waiting transfers to `origin` that the limit admits, and forgets an unused origin.
    void admitTransfers(const std::string& origin) noexcept;

    const RunLoopRef loop;
    const URLSessionOptions options;
    std::optional<HandlePool> pool; ///< Empty after close().
    RequestTargetParser targetParser;

    TransferList transfers;
    std::unordered_map<std::string, OriginQueue> origins;
    Subscription onLoopClose;

private:
    std::optional<MultiDriver> drivers_[2];
    bool isAdmissionSuspended_ = false;
};

/// Is shared by the copies of a URLSession and by its requests. The destructor closes the core.
class SessionOwner {
public:
    /// Errors: invalidArgument for an invalid option.
    explicit SessionOwner(URLSessionOptions options);
    SessionOwner(const SessionOwner&) = delete;
    SessionOwner& operator=(const SessionOwner&) = delete;
    ~SessionOwner();

    /// Errors: those of SessionCore::requireUsable().
    [[nodiscard]] SessionCore& getCore() const {
        core_->requireUsable();
        return *core_;
    }

private:
    std::shared_ptr<SessionCore> core_;
};

} // namespace carob::detail
