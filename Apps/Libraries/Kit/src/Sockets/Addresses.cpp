#include "Addresses.h"

#include <uv.h>

#include <netdb.h>

#include <cstring>
#include <format>
#include <memory>

namespace carob::detail {

Error createSocketError(std::string_view action, const Endpoint& endpoint, int status) {
    return {ErrorCode::io,
            std::format("cannot {} {}: {}", action, endpoint.description(), uv_strerror(status))};
}

std::vector<sockaddr_storage> resolveEndpoint(const Endpoint& endpoint) {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    hints.ai_flags = AI_NUMERICSERV;
    addrinfo* first = nullptr;
    if (const int status =
            getaddrinfo(endpoint.host().c_str(), std::to_string(endpoint.port()).c_str(), &hints, &first))
        throw Error(ErrorCode::io,
                    std::format("cannot find host {}: {}", endpoint.host(), gai_strerror(status)));
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, &freeaddrinfo);
    std::vector<sockaddr_storage> addresses;
    for (const addrinfo* found = first; found; found = found->ai_next)
        std::memcpy(&addresses.emplace_back(), found->ai_addr, found->ai_addrlen);
    return addresses;
}

bool hasNumericHost(const Endpoint& endpoint) noexcept {
    in6_addr address{};
    return ::inet_pton(AF_INET, endpoint.host().c_str(), &address) == 1 ||
           ::inet_pton(AF_INET6, endpoint.host().c_str(), &address) == 1;
}

Endpoint toEndpoint(const sockaddr_storage& address) {
    char host[NI_MAXHOST] = "unknown";
    char port[NI_MAXSERV] = "0";
    getnameinfo(reinterpret_cast<const sockaddr*>(&address), sizeof address, host, sizeof host, port,
                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    return Endpoint::tcp(std::stoi(port), host);
}

} // namespace carob::detail
