#pragma once

#include <string>
#include <system_error>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace carob::test {

/// A blocking TCP socket that listens on a free loopback port.
class LoopbackListener {
public:
    LoopbackListener() : descriptor_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        address_.sin_family = AF_INET;
        address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        auto* address = reinterpret_cast<sockaddr*>(&address_);
        socklen_t size = sizeof address_;
        if (::bind(descriptor_, address, size) != 0 || ::listen(descriptor_, SOMAXCONN) != 0 ||
            ::getsockname(descriptor_, address, &size) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot listen on a loopback port");
    }
    LoopbackListener(const LoopbackListener&) = delete;
    LoopbackListener& operator=(const LoopbackListener&) = delete;
    ~LoopbackListener() { ::close(descriptor_); }

    [[nodiscard]] int getDescriptor() const noexcept { return descriptor_; }
    [[nodiscard]] int getPort() const noexcept { return ntohs(address_.sin_port); }
    [[nodiscard]] std::string getOrigin(const std::string& scheme) const {
        return scheme + "://127.0.0.1:" + std::to_string(getPort());
    }

private:
    int descriptor_;
    sockaddr_in address_{};
};

} // namespace carob::test
