#pragma once

#include <carob/Kit/Stream.h>

#include "Support/OwnedHandle.h"

namespace carob::detail {

/// The state behind a Socket. While it is open, its loop shares ownership, so it can finish closing after the
/// Socket is deallocated and is never destroyed with an open handle.
///
/// Member functions and libuv's callbacks only change state. Delegates are notified in advance(), which runs
/// as a separate job.
class SocketCore : public std::enable_shared_from_this<SocketCore> {
public:
    SocketCore(const RunLoopRef& runLoop, Endpoint address) : loop(runLoop), endpoint(std::move(address)) {}
    SocketCore(const SocketCore&) = delete;
    SocketCore& operator=(const SocketCore&) = delete;
    virtual ~SocketCore() { watchers->close(); }

    void attach(Socket& socket);
    void scheduleAdvance();
    virtual void close() = 0;

    const RunLoopRef loop;
    Endpoint endpoint;
    MulticastDelegate delegates;
    std::vector<RunLoopRef> delegateLoops;
    const IntrusivePtr<CallbackList> watchers = IntrusivePtr<CallbackList>::adopt(new CallbackList);

protected:
    /// `socket` is nil after the Socket is deallocated.
    virtual void advance(const Ref<Socket>& socket) = 0;
    virtual void loopWillClose() noexcept = 0;

    /// Replaces the handle with a new one of the endpoint's kind.
    void openHandle();

    /// Closes the handle and releases the loop's reference, so the caller must hold one.
    void closeHandle() noexcept;

    template <FixedString Name, class... A> void notifyDelegates(const A&... arguments) const noexcept {
        loop.reportingErrors([&] { delegates.send<Name>(arguments...); });
    }

    OwnedHandle handle_;

private:
    void runAdvance();

    Weak<Socket> socket_;
    Subscription onLoopClose_;
    bool isAdvanceScheduled_ = false;
};

} // namespace carob::detail
