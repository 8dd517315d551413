#pragma once

/// \file
/// The address and the options of a remote server.

#include <carob/Kit/Endpoint.h>
#include <carob/Kit/PeerCredentials.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>

namespace carob {

namespace detail {
class RemoteTransport;
}

/// The options of a client or a server. Each limit applies to one connection, and a call that exceeds it
/// fails with limitExceeded.
struct RemoteOptions {
    /// The default timeout of a call, including the time to connect.
    std::chrono::nanoseconds timeout = std::chrono::seconds(30);

    /// The delay between a client's attempts to reconnect doubles up to this value.
    std::chrono::nanoseconds maxReconnectDelay = std::chrono::seconds(1);

    /// The maximum size in bytes of one encoded call or result. Receiving a larger one closes the connection.
    std::size_t maxFrameSize = std::size_t{16} << 20U;

    /// The maximum size in bytes of the unsent frames, and of the arguments of the running calls.
    std::size_t maxBufferedBytes = std::size_t{64} << 20U;

    /// The maximum number of unfinished calls in each direction.
    std::size_t maxPendingCalls = 65'536;

    /// The maximum number of this side's objects that the peer holds by reference.
    std::size_t maxReferences = 65'536;

    /// For a server: the maximum number of a client's observers.
    std::size_t maxObservers = 1024;

    /// For a server: the maximum number of clients.
    std::size_t maxConnections = 1024;

    /// For a server on a Unix socket: the mode of the socket file, whatever the umask. Connecting requires
    /// write permission.
    std::filesystem::perms socketPermissions =
        std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;

    /// For a server: returns whether to accept a client. An empty function accepts all. Any other rejects
    /// every client on NATS, where there are no credentials.
    std::function<bool(const PeerCredentials&)> acceptsPeer = {};
};

/// The address of a RemoteServer: a Unix socket, or a service on NATS from createNatsEndpoint().
class CAROB_EXPORT RemoteEndpoint {
public:
    /// Uses the Unix socket at `endpoint`.
    /// Errors: unsupported for a TCP endpoint, which would have neither encryption nor authentication.
    RemoteEndpoint(const Endpoint& endpoint);

    /// Returns the socket's path, or the service's subject.
    [[nodiscard]] std::string description() const;

    /// \cond
    explicit RemoteEndpoint(std::shared_ptr<detail::RemoteTransport> transport) noexcept
        : transport_(std::move(transport)) {}
    [[nodiscard]] const std::shared_ptr<detail::RemoteTransport>& getTransport() const noexcept {
        return transport_;
    }
    /// \endcond

private:
    std::shared_ptr<detail::RemoteTransport> transport_;
};

} // namespace carob
