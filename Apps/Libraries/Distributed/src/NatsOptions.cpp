#include "NatsOptions.h"

#include <carob/Archiving/JSON.h>
#include <carob/Foundation/String.h>
#include <carob/Notifications/detail/LoopSupport.h>

#include <csignal>
#include <format>

namespace carob::detail {
namespace {

/// The parts of `[scheme://][credentials@]address`.
struct NatsURL {
    explicit NatsURL(std::string_view text) {
        const String trimmed = String(text).trimmed();
        address = trimmed.str();
        if (const std::size_t end = address.find("://"); end != std::string::npos) {
            scheme = String(address.substr(0, end)).lowercased().str();
            address.erase(0, end + 3);
        }
        if (const std::size_t at = address.rfind('@'); at != std::string::npos) {
            credentials = address.substr(0, at + 1);
            address.erase(0, at + 1);
        }
    }

    std::string scheme = "nats";
    std::string credentials; ///< Includes the `@`.
    std::string address;
};

/// nats.c inserts credentials into its JSON handshake without escaping them.
std::string escapeCredential(const std::string& text) {
    const std::string quoted = toJSON(text);
    return quoted.substr(1, quoted.size() - 2);
}

/// The library's last message on this thread, without its source position and any credentials.
std::string describeStatus(natsStatus status) {
    natsStatus lastStatus = NATS_OK;
    const char* lastMessage = nats_GetLastError(&lastStatus);
    std::string text = lastStatus == status && lastMessage ? lastMessage : natsStatus_GetText(status);
    if (const std::size_t end = text.find("): "); text.starts_with('(') && end != std::string::npos)
        text.erase(0, end + 3);
    if (const std::size_t at = text.rfind('@'); at != std::string::npos) {
        const std::size_t schemeEnd = text.substr(0, at).find("://");
        const std::size_t start = schemeEnd == std::string::npos ? 0 : schemeEnd + 3;
        text.erase(start, at + 1 - start);
    }
    return text;
}

/// The library ignores SIGPIPE when it starts, which child processes would inherit.
void startLibrary() {
    [[maybe_unused]] static const bool isStarted = [] {
        struct sigaction previous{};
        ::sigaction(SIGPIPE, nullptr, &previous);
        nats_Open(-1);
        return ::sigaction(SIGPIPE, &previous, nullptr) == 0;
    }();
    suppressSigpipe();
}

} // namespace

ErrorCode toErrorCode(natsStatus status) noexcept {
    if (status == NATS_MAX_PAYLOAD || status == NATS_INSUFFICIENT_BUFFER || status == NATS_SLOW_CONSUMER)
        return ErrorCode::limitExceeded;
    return status == NATS_INVALID_ARG ? ErrorCode::invalidArgument : ErrorCode::io;
}

NatsOptions::NatsOptions(std::string_view url, const DistributedOptions& options) {
    const NatsURL parts(url);
    // nats.c connects without TLS for any scheme, and to localhost if the host is missing.
    if (parts.scheme != "nats" && parts.scheme != "tls")
        throw Error(
            ErrorCode::invalidArgument,
            std::format("the URL of the NATS server '{}' has an unknown scheme; expected nats:// or tls://",
                        parts.address));
    server_ = std::format("{}://{}", parts.scheme, parts.address);
    if (parts.address.empty() || parts.address.starts_with(':'))
        throw Error(ErrorCode::invalidArgument, std::format("the NATS URL '{}' names no host", server_));

    startLibrary();
    checkStatus(natsOptions_Create(std::out_ptr(native_)), "configure a connection to");
    const auto set = [&](auto setter, auto... values) {
        checkStatus(setter(native_.get(), values...), "configure a connection to");
    };
    set(natsOptions_SetURL,
        std::format("{}://{}{}", parts.scheme, escapeCredential(parts.credentials), parts.address).c_str());
    set(natsOptions_SetTimeout, options.timeout.count());
    set(natsOptions_SetWriteDeadline, options.timeout.count());
    set(natsOptions_SetMaxReconnect, -1);
    set(natsOptions_SetReconnectWait, options.reconnectDelay.count());
    set(natsOptions_SetNoEcho, !options.receivesOwnPosts);
    set(natsOptions_UseGlobalMessageDelivery, true); // One thread for all subjects keeps posts in order.
    if (!options.user.empty())
        set(natsOptions_SetUserInfo, escapeCredential(options.user).c_str(),
            escapeCredential(options.password).c_str());
    if (!options.token.empty())
        set(natsOptions_SetToken, escapeCredential(options.token).c_str());
    if (!options.credentialsFile.empty())
        set(natsOptions_SetUserCredentialsFromFiles, options.credentialsFile.c_str(), nullptr);
    const bool hasCertificate = !options.certificateFile.empty() || !options.keyFile.empty();
    if (options.requiresTLS || parts.scheme == "tls" || hasCertificate || !options.caFile.empty())
        set(natsOptions_SetSecure, true);
    if (!options.caFile.empty())
        set(natsOptions_LoadCATrustedCertificates, options.caFile.c_str());
    if (hasCertificate)
        set(natsOptions_LoadCertificatesChain, options.certificateFile.c_str(), options.keyFile.c_str());
}

void NatsOptions::checkStatus(natsStatus status, std::string_view action) const {
    if (status != NATS_OK)
        throw Error(toErrorCode(status),
                    std::format("cannot {} {}: {}", action, server_, describeStatus(status)));
}

} // namespace carob::detail
