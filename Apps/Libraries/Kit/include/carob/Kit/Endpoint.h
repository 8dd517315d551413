#pragma once

/// \file
/// A socket's address.

#include <carob/Runtime/Export.h>

#include <cstdint>
#include <filesystem>
#include <format>
#include <string>

namespace carob {

/// Where a socket listens or connects: a host and a port, or the path of a Unix socket.
class CAROB_EXPORT Endpoint {
public:
    /// A TCP port on loopback, unless `host` gives another name or an IPv4 or IPv6 address. A listener on
    /// port 0 picks a free one. Errors: invalidArgument for an empty host or a port outside 0 to 65535.
    [[nodiscard]] static Endpoint tcp(int port, std::string_view host = "127.0.0.1");

    /// Errors: invalidArgument if the path is empty, or longer than the 107 bytes that the system takes.
    [[nodiscard]] static Endpoint unixSocket(const std::filesystem::path& path);

    [[nodiscard]] bool isUnixSocket() const noexcept { return !path_.empty(); }
    [[nodiscard]] const std::string& host() const noexcept { return host_; }
    [[nodiscard]] std::uint16_t port() const noexcept { return port_; }
    [[nodiscard]] const std::string& path() const noexcept { return path_; }

    /// Such as `127.0.0.1:7000`, `[::1]:7000` or the path.
    [[nodiscard]] std::string description() const;

    friend bool operator==(const Endpoint&, const Endpoint&) = default;

private:
    Endpoint() = default;

    std::string host_;
    std::uint16_t port_ = 0;
    std::string path_;
};

} // namespace carob

/// \cond
template <> struct std::hash<carob::Endpoint> {
    std::size_t operator()(const carob::Endpoint& endpoint) const noexcept {
        return std::hash<std::string>()(endpoint.isUnixSocket() ? endpoint.path() : endpoint.host()) * 31 +
               endpoint.port();
    }
};

template <> struct std::formatter<carob::Endpoint> : std::formatter<std::string_view> {
    template <class Context> auto format(const carob::Endpoint& endpoint, Context& context) const {
        return std::formatter<std::string_view>::format(endpoint.description(), context);
    }
};
/// \endcond
