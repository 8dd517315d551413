#pragma once

#include <carob/Networking/URLSession.h>

#include "Support/Errors.h"
#include "Support/LoopbackListener.h"
#include "Support/TaskCompletion.h"

#include <atomic>
#include <format>
#include <mutex>
#include <thread>

namespace carob::test {

/// The bytes that answer one request.
struct ScriptedReply {
    std::string bytes;
    bool closesConnection = false;
};

/// Returns a complete response. Each line of `fields` ends with CR LF.
inline ScriptedReply buildReply(int status, std::string_view body = "", std::string_view fields = "") {
    return {std::format("HTTP/1.1 {} Status\r\n{}Content-Length: {}\r\n\r\n{}", status, fields, body.size(),
                        body)};
}

inline ScriptedReply buildRedirectReply(int status, const std::string& location) {
    return buildReply(status, "moved", "Location: " + location + "\r\n");
}

/// Returns options that ignore the proxy variables and retry without a noticeable delay.
inline URLSessionOptions createSessionOptions() {
    return {.retry = {.initialDelay = std::chrono::milliseconds(1)}, .proxy = ""};
}

/// An HTTP/1.1 server on a loopback port, which sends its replies in order and then repeats the last one.
class ScriptedServer {
public:
    explicit ScriptedServer(std::vector<ScriptedReply> replies)
        : replies_(std::move(replies)), acceptor_([this] { acceptConnections(); }) {}
    ~ScriptedServer() {
        ::shutdown(listener_.getDescriptor(), SHUT_RDWR);
        acceptor_.join();
        for (auto& [descriptor, thread] : connections_) {
            ::shutdown(descriptor, SHUT_RDWR);
            thread.join();
            ::close(descriptor);
        }
    }

    [[nodiscard]] std::string getOrigin() const { return listener_.getOrigin("http"); }
    [[nodiscard]] URL getURL(const std::string& path = "/") const { return URL(getOrigin() + path); }
    [[nodiscard]] std::size_t getSentByteCount() const { return sentByteCount_; }

    /// Returns the bytes of each request that has arrived.
    [[nodiscard]] std::vector<std::string> getRequests() const {
        const std::lock_guard lock(mutex_);
        return requests_;
    }

private:
    void acceptConnections() {
        for (int descriptor;
             (descriptor = ::accept4(listener_.getDescriptor(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;)
            connections_.emplace_back(descriptor,
                                      std::thread([this, descriptor] { serveConnection(descriptor); }));
    }

    static bool isRequestComplete(const std::string& request) {
        const std::size_t headEnd = request.find("\r\n\r\n");
        if (headEnd == std::string::npos)
            return false;
        if (request.contains("Transfer-Encoding: chunked"))
            return request.ends_with("\r\n0\r\n\r\n");
        const std::size_t field = request.find("Content-Length: ");
        return field > headEnd || request.size() >= headEnd + 4 + std::stoul(request.substr(field + 16));
    }

    void serveConnection(int descriptor) {
        std::string request;
        char buffer[16'384];
        for (ssize_t count; (count = ::recv(descriptor, buffer, sizeof buffer, 0)) > 0;) {
            if (!isRequestComplete(request.append(buffer, static_cast<std::size_t>(count))))
                continue;
            std::unique_lock lock(mutex_);
            const ScriptedReply& reply = replies_[std::min(requests_.size(), replies_.size() - 1)];
            requests_.push_back(std::exchange(request, {}));
            lock.unlock();
            for (std::size_t offset = 0; offset < reply.bytes.size(); offset += sizeof buffer) {
                const std::string_view chunk = std::string_view(reply.bytes).substr(offset, sizeof buffer);
                if (::send(descriptor, chunk.data(), chunk.size(), MSG_NOSIGNAL) < 0)
                    return;
                sentByteCount_ += chunk.size();
            }
            if (reply.closesConnection)
                ::shutdown(descriptor, SHUT_RDWR);
        }
    }

    const std::vector<ScriptedReply> replies_;
    LoopbackListener listener_;
    mutable std::mutex mutex_;
    std::vector<std::string> requests_;
    std::atomic<std::size_t> sentByteCount_ = 0;
    std::vector<std::pair<int, std::thread>> connections_;
    std::thread acceptor_;
};

/// Returns the remainder of the body of `stream`.
inline Task<std::string> readEntireBody(ResponseStream stream) {
    std::string body;
    while (const std::optional<Data> chunk = co_await stream.read())
        body += chunk->view();
    co_return body;
}

/// Returns a body provider that returns each of `chunks` after one iteration of the loop.
inline auto createBodyProvider(std::vector<std::string> chunks) {
    return [chunks = std::move(chunks), index = std::size_t{0}]() mutable -> Task<std::optional<Data>> {
        co_await delay({});
        co_return index < chunks.size() ? std::optional(Data(chunks[index++])) : std::nullopt;
    };
}

} // namespace carob::test
