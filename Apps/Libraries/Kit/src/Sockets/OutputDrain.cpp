#include "OutputDrain.h"

#include "Addresses.h"

#include <uv.h>

#include <format>
#include <utility>

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace carob::detail {
namespace {

bool isConnectionClosed(int tcpDescriptor) noexcept {
    tcp_info info{};
    socklen_t size = sizeof info;
    return ::getsockopt(tcpDescriptor, IPPROTO_TCP, TCP_INFO, &info, &size) != 0 ||
           info.tcpi_state == TCP_CLOSE;
}

} // namespace

OutputDrain::OutputDrain(int descriptor, Endpoint peer, std::string bytes,
                         std::chrono::nanoseconds timeout) noexcept
    : descriptor_(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)), peer_(std::move(peer)), bytes_(std::move(bytes)),
      timeout_(timeout) {}

OutputDrain::~OutputDrain() {
    if (descriptor_ >= 0)
        ::close(descriptor_);
}

std::size_t OutputDrain::countUndeliveredBytes() const noexcept {
    // Input that arrives after a close resets the connection, and the kernel then drops what it still holds.
    int unacknowledgedCount = 0;
    if (!peer_.isUnixSocket())
        ::ioctl(descriptor_, SIOCOUTQ, &unacknowledgedCount);
    return bytes_.size() - sentCount_ + static_cast<std::size_t>(unacknowledgedCount);
}

void OutputDrain::run() {
    if (descriptor_ < 0)
        fail(ENOTCONN);
    constexpr int pollMilliseconds = 5; // No event reports an acknowledgement.
    std::string discarded(65'536, '\0');
    for (std::size_t previousCount = countUndeliveredBytes();;) {
        const ssize_t count =
            ::send(descriptor_, bytes_.data() + sentCount_, bytes_.size() - sentCount_, MSG_NOSIGNAL);
        const int sendError = count < 0 ? errno : 0;
        sentCount_ += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        const bool isInputOpen = ::recv(descriptor_, discarded.data(), discarded.size(), 0) != 0;

        // The state is read first, because an orderly close also ends in TCP_CLOSE.
        const bool isClosed = !peer_.isUnixSocket() && isConnectionClosed(descriptor_);
        const std::size_t undeliveredCount = countUndeliveredBytes();
        if (undeliveredCount == 0)
            return;
        if (sendError != 0 && sendError != EAGAIN && sentCount_ < bytes_.size())
            fail(sendError);
        if (isClosed)
            fail(ECONNRESET);
        const auto now = std::chrono::steady_clock::now();
        if (undeliveredCount < std::exchange(previousCount, undeliveredCount))
            progressTime_ = now;
        else if (now - progressTime_ >= timeout_)
            fail(ETIMEDOUT);

        const int events = (isInputOpen ? POLLIN : 0) | (sentCount_ < bytes_.size() ? POLLOUT : 0);
        pollfd request{.fd = descriptor_, .events = static_cast<short>(events), .revents = 0};
        ::poll(&request, events != 0 ? 1 : 0, pollMilliseconds);
    }
}

void OutputDrain::fail(int errorNumber) const {
    resetOnClose(descriptor_);
    throw createSocketError(std::format("send the last {} bytes to", countUndeliveredBytes()), peer_,
                            uv_translate_sys_error(errorNumber));
}

void resetOnClose(int descriptor) noexcept {
    const linger option{.l_onoff = 1, .l_linger = 0};
    ::setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &option, sizeof option);
}

} // namespace carob::detail
