#include "MultiDriver.h"

#include <carob/Runtime/Error.h>

#include <uv.h>

#include <format>

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace carob::detail {

struct MultiDriver::LoopHandles {
    uv_any_handle poll;
    uv_any_handle timer;
    int openCount;
};

MultiDriver::MultiDriver(const RunLoopRef& loop, std::size_t maxCachedConnections,
                         CompletionHandler onCompletion)
    : onCompletion_(onCompletion), multi_(requireAllocation(curl_multi_init())) {
    uv_loop_t* uvLoop = loop.uvLoop();
    auto handles = std::make_unique<LoopHandles>();
    epollDescriptor_ = ::epoll_create1(EPOLL_CLOEXEC);
    const int status = epollDescriptor_ < 0 ? uv_translate_sys_error(errno)
                                            : uv_poll_init(uvLoop, &handles->poll.poll, epollDescriptor_);
    if (status < 0) {
        if (epollDescriptor_ >= 0)
            ::close(epollDescriptor_);
        throw Error(ErrorCode::io, std::format("cannot start the transfer: {}", uv_strerror(status)));
    }
    handles_ = handles.release();
    uv_timer_init(uvLoop, &handles_->timer.timer);
    handles_->poll.handle.data = handles_->timer.handle.data = this;
    uv_poll_start(&handles_->poll.poll, UV_READABLE,
                  [](uv_poll_t* poll, int, int) { static_cast<MultiDriver*>(poll->data)->processSockets(); });
    // Only transfers keep a program's own uv_run from returning.
    uv_unref(&handles_->poll.handle);
    uv_unref(&handles_->timer.handle);

    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, &updateSocket);
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, &updateTimer);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(maxCachedConnections));
}

MultiDriver::~MultiDriver() {
    multi_.reset(); // May call closeSocket(), updateSocket() and updateTimer().
    handles_->openCount = 2;
    for (uv_handle_t* handle : {&handles_->poll.handle, &handles_->timer.handle}) {
        handle->data = handles_;
        uv_close(handle, [](uv_handle_t* closed) {
            if (auto* handles = static_cast<LoopHandles*>(closed->data); --handles->openCount == 0)
                delete handles;
        });
    }
    ::close(epollDescriptor_);
}

void MultiDriver::addHandle(CURL* easy) {
    setOption(easy, CURLOPT_OPENSOCKETFUNCTION, &openSocket);
    setOption(easy, CURLOPT_OPENSOCKETDATA, this);
    setOption(easy, CURLOPT_CLOSESOCKETFUNCTION, &closeSocket);
    setOption(easy, CURLOPT_CLOSESOCKETDATA, this);
    if (const CURLMcode code = curl_multi_add_handle(multi_.get(), easy); code != CURLM_OK)
        throw Error(ErrorCode::io, std::format("cannot start the transfer: {}", curl_multi_strerror(code)));
    if (handleCount_++ == 0)
        uv_ref(&handles_->poll.handle);
}

void MultiDriver::removeHandle(CURL* easy) noexcept {
    curl_multi_remove_handle(multi_.get(), easy);
    if (--handleCount_ == 0)
        uv_unref(&handles_->poll.handle);
}

curl_socket_t MultiDriver::openSocket(void* driver, curlsocktype, curl_sockaddr* address) noexcept {
    const int socket = ::socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    // This discards the state of any earlier socket with this number, whose closing libcurl did not report.
    if (socket >= 0)
        static_cast<MultiDriver*>(driver)->sockets_[socket] = {.isConnection = true};
    return socket;
}

int MultiDriver::closeSocket(void* driver, curl_socket_t socket) noexcept {
    // Closing does not unregister a socket while a child process has a copy of its descriptor.
    auto& self = *static_cast<MultiDriver*>(driver);
    self.setRegisteredEvents(socket, 0);
    self.sockets_.erase(socket);
    return ::close(socket);
}

int MultiDriver::updateSocket(CURL*, curl_socket_t socket, int interest, void* driver, void*) noexcept {
    auto& self = *static_cast<MultiDriver*>(driver);
    SocketState& state = self.sockets_[socket];
    const bool isRemoved = interest == CURL_POLL_REMOVE;
    state.isIdle = isRemoved && state.isConnection && state.registeredEvents == EPOLLIN;
    if (!isRemoved) {
        self.setRegisteredEvents(socket, (interest & CURL_POLL_IN ? EPOLLIN : 0U) |
                                             (interest & CURL_POLL_OUT ? EPOLLOUT : 0U));
    } else if (!state.isIdle) {
        self.setRegisteredEvents(socket, 0);
    }
    return 0;
}

void MultiDriver::setRegisteredEvents(curl_socket_t socket, std::uint32_t events) noexcept {
    SocketState& state = sockets_[socket];
    const std::uint32_t oldEvents = std::exchange(state.registeredEvents, events);
    if (events == oldEvents && (events == 0 || state.isConnection))
        return;
    epoll_event event{.events = events, .data = {.fd = socket}};
    // libcurl may have closed and reopened a descriptor number without reporting it. If adding fails, the
    // transfer's idle timeout ends it, whereas returning an error would disable the entire multi handle.
    if (events == 0)
        ::epoll_ctl(epollDescriptor_, EPOLL_CTL_DEL, socket, nullptr);
    else if (oldEvents == 0 || ::epoll_ctl(epollDescriptor_, EPOLL_CTL_MOD, socket, &event) != 0)
        ::epoll_ctl(epollDescriptor_, EPOLL_CTL_ADD, socket, &event);
}

int MultiDriver::updateTimer(CURLM*, long milliseconds, void* driver) noexcept {
    uv_timer_t& timer = static_cast<MultiDriver*>(driver)->handles_->timer.timer;
    const auto onTimeout = [](uv_timer_t* expired) {
        static_cast<MultiDriver*>(expired->data)->performAction(CURL_SOCKET_TIMEOUT, 0);
    };
    if (milliseconds < 0)
        uv_timer_stop(&timer);
    else
        uv_timer_start(&timer, onTimeout, static_cast<std::uint64_t>(milliseconds), 0);
    return 0;
}

void MultiDriver::processSockets() noexcept {
    constexpr int maxEventCount = 64;
    epoll_event events[maxEventCount];
    const int count = ::epoll_wait(epollDescriptor_, events, maxEventCount, 0);
    // An error is reported as readiness, so that libcurl reads the cause from the socket.
    for (int index = 0; index < count; ++index) {
        const std::uint32_t mask = events[index].events;
        const curl_socket_t socket = events[index].data.fd;
        if (sockets_[socket].isIdle) // libcurl examines the connection before it reuses it.
            setRegisteredEvents(socket, 0);
        else
            performAction(socket, (mask & (EPOLLIN | EPOLLHUP | EPOLLERR) ? CURL_CSELECT_IN : 0) |
                                      (mask & (EPOLLOUT | EPOLLERR) ? CURL_CSELECT_OUT : 0));
    }
}

void MultiDriver::performAction(curl_socket_t socket, int events) noexcept {
    int count = 0;
    curl_multi_socket_action(multi_.get(), socket, events, &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count))
        if (message->msg == CURLMSG_DONE)
            onCompletion_(message->easy_handle, message->data.result);
}

} // namespace carob::detail
