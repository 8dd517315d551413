#include <carob/Kit/Endpoint.h>

#include <carob/Runtime/Error.h>

#include <sys/un.h>

#include <format>

namespace carob {

Endpoint Endpoint::tcp(int port, std::string_view host) {
    if (port < 0 || port > UINT16_MAX)
        throw Error(ErrorCode::invalidArgument, std::format("port {} is outside the range 0 to 65535", port));
    if (host.empty() || host.contains('\0'))
        throw Error(ErrorCode::invalidArgument, "a host cannot be empty or contain a zero byte");
    Endpoint endpoint;
    endpoint.host_ = host;
    endpoint.port_ = static_cast<std::uint16_t>(port);
    return endpoint;
}

Endpoint Endpoint::unixSocket(const std::filesystem::path& path) {
    const std::string& text = path.native();
    constexpr std::size_t maxLength = sizeof(sockaddr_un::sun_path) - 1;
    if (text.empty() || text.size() > maxLength || text.contains('\0'))
        throw Error(ErrorCode::invalidArgument,
                    std::format("a socket path must have 1 to {} bytes and no zero byte, but has {} bytes",
                                maxLength, text.size()),
                    {.file = text});
    Endpoint endpoint;
    endpoint.path_ = text;
    return endpoint;
}

std::string Endpoint::description() const {
    if (isUnixSocket())
        return path_;
    return !host_.contains(':') ? std::format("{}:{}", host_, port_) : std::format("[{}]:{}", host_, port_);
}

} // namespace carob
