#pragma once

#include <carob/Kit/Endpoint.h>
#include <carob/Runtime/Error.h>

#include <sys/socket.h>

#include <vector>

namespace carob::detail {

/// An io error with the message `cannot <action> <endpoint>: <text of libuv's status>`.
Error createSocketError(std::string_view action, const Endpoint& endpoint, int status);

/// The addresses of a TCP endpoint, at least one. It blocks while a name is looked up. Errors: io.
std::vector<sockaddr_storage> resolveEndpoint(const Endpoint& endpoint);

/// True if resolveEndpoint() needs no name lookup.
bool hasNumericHost(const Endpoint& endpoint) noexcept;

Endpoint toEndpoint(const sockaddr_storage& address);

inline sockaddr* toGenericAddress(sockaddr_storage& address) noexcept {
    return reinterpret_cast<sockaddr*>(&address);
}

} // namespace carob::detail
