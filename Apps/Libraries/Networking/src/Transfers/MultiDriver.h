#pragma once

#include "Curl.h"

#include <carob/Notifications/RunLoop.h>

#include <unordered_map>

namespace carob::detail {

/// Drives a libcurl multi handle from a run loop, through the multi-socket API.
///
/// The sockets are in an epoll instance of their own, which the loop polls. libcurl adds and removes a socket
/// for each request. A connection stays registered between requests, until it is closed or has an event, so
/// reusing it costs no system call.
///
/// Threads: use and destroy it on the loop's thread, before the loop has finished closing.
class MultiDriver {
public:
    /// Is called outside libcurl's callbacks, so it may add and remove handles.
    using CompletionHandler = void (*)(CURL* easy, CURLcode code) noexcept;

    /// Errors: io.
    MultiDriver(const RunLoopRef& loop, std::size_t maxCachedConnections, CompletionHandler onCompletion);
    MultiDriver(const MultiDriver&) = delete;
    MultiDriver& operator=(const MultiDriver&) = delete;
    ~MultiDriver();

    /// Errors: io.
    void addHandle(CURL* easy);
    void removeHandle(CURL* easy) noexcept;

private:
    struct LoopHandles;

    struct SocketState {
        std::uint32_t registeredEvents = 0; ///< 0 unless the socket is in the epoll instance.
        bool isConnection = false; ///< False for a descriptor of the resolver, whose closing is not reported.
        bool isIdle = false;       ///< Registered, although no transfer is waiting on it.
    };

    static curl_socket_t openSocket(void* driver, curlsocktype, curl_sockaddr* address) noexcept;
    static int closeSocket(void* driver, curl_socket_t socket) noexcept;
    static int updateSocket(CURL* easy, curl_socket_t socket, int interest, void* driver, void*) noexcept;
    static int updateTimer(CURLM* multi, long milliseconds, void* driver) noexcept;
    void setRegisteredEvents(curl_socket_t socket, std::uint32_t events) noexcept;
    void processSockets() noexcept;
    void performAction(curl_socket_t socket, int events) noexcept;

    const CompletionHandler onCompletion_;
    std::unordered_map<curl_socket_t, SocketState> sockets_;
    MultiHandle multi_;
    int epollDescriptor_ = -1;
    LoopHandles* handles_ = nullptr; ///< Freed by their last close callback.
    std::size_t handleCount_ = 0;
};

} // namespace carob::detail
