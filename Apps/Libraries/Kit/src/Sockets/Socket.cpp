#include "SocketCore.h"

#include <carob/Notifications/detail/JobCallback.h>
#include <carob/Notifications/detail/LoopSupport.h>

#include "Addresses.h"

#include <algorithm>

namespace carob {
namespace detail {

void SocketCore::attach(Socket& socket) {
    suppressSigpipe(); // libuv writes without MSG_NOSIGNAL.
    socket_ = Ref<Socket>(&socket);
    onLoopClose_ = loop.onClose([self = shared_from_this()] { self->loopWillClose(); });
}

void SocketCore::openHandle() {
    uv_loop_t* uvLoop = loop.uvLoop();
    handle_ = makeHandle(this, [&](uv_any_handle& any) {
        return endpoint.isUnixSocket() ? uv_pipe_init(uvLoop, &any.pipe, 0) : uv_tcp_init(uvLoop, &any.tcp);
    });
    if (!handle_)
        throw createSocketError("create a socket for", endpoint, UV_ENOMEM);
    if (!endpoint.isUnixSocket())
        uv_tcp_nodelay(&handle_->tcp, 1); // Writes are already batched for each loop iteration.
}

void SocketCore::closeHandle() noexcept {
    handle_.reset();
    onLoopClose_ = {};
}

void SocketCore::scheduleAdvance() {
    if (!std::exchange(isAdvanceScheduled_, true))
        loop.enqueue([self = shared_from_this()] { self->runAdvance(); }, WhenFull::exceed);
}

void SocketCore::runAdvance() {
    isAdvanceScheduled_ = false;
    advance(socket_.lock());
    for (CallbackWalk walk(*watchers); auto* watcher = walk.next<JobCallback>();)
        loop.reportingErrors(watcher->job);
}

} // namespace detail

CAROB_DEFINE_CLASS(Socket, "CarobSocket");

Socket::Socket(std::shared_ptr<detail::SocketCore> core) : core_(std::move(core)) {
    core_->attach(*this);
}

Socket::~Socket() {
    if (loop().isOnThisThread())
        loop().reportingErrors([&] { core_->close(); });
    else
        loop().enqueue([core = core_] { core->close(); }, detail::WhenFull::exceed);
}

detail::SocketCore& Socket::core() const {
    if (!loop().isOnThisThread())
        throw Error(
            ErrorCode::invalidState,
            "a socket must be used on its loop's thread, in the process that created it; post to its loop()");
    return *core_;
}

const RunLoopRef& Socket::loop() const noexcept {
    return core_->loop;
}

const Endpoint& Socket::endpoint() const noexcept {
    return core_->endpoint;
}

void Socket::addDelegate(Receiver delegate, const Delivery& delivery) const {
    detail::SocketCore& state = core();
    state.delegates.add(delegate, delivery);
    if (delivery.loop() && std::ranges::count(state.delegateLoops, *delivery.loop()) == 0)
        state.delegateLoops.push_back(*delivery.loop());
    state.scheduleAdvance();
}

void Socket::removeDelegate(Receiver delegate) const {
    core().delegates.remove(delegate);
}

Subscription Socket::onActivity(Job callback) const {
    if (!callback)
        throw Error(ErrorCode::invalidArgument, "the onActivity callback is empty");
    return core().watchers->add(new detail::JobCallback(std::move(callback)));
}

void Socket::close() const {
    core().close();
}

} // namespace carob
