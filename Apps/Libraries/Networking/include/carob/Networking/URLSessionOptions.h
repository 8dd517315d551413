#pragma once

/// \file
/// The options of a URLSession and of its downloads, and its cookies.

#include <carob/Networking/URLRequest.h>
#include <carob/Networking/URLResponse.h>

#include <filesystem>

namespace carob {

/// The settings of a URLSession.
struct URLSessionOptions {
    /// Fields for every request. Like a request's own, they do not follow a redirect to another origin.
    HTTPHeaders headers = {};

    /// The `User-Agent` field. Empty to send none.
    std::string userAgent = "Carob";

    /// Limits each entire request, including redirects, retries and the body. By default there is no limit.
    std::optional<RunLoopRef::Duration> timeout = {};

    /// Limits the name resolution and the handshakes of one connection.
    RunLoopRef::Duration connectTimeout = std::chrono::seconds(30);

    /// Limits the time for which a transfer waits for the server without sending or receiving a byte.
    RunLoopRef::Duration idleTimeout = std::chrono::seconds(60);

    /// How idempotent requests are retried.
    RetryPolicy retry = {};

    /// The maximum number of redirects that one attempt follows.
    unsigned maxRedirects = 20;

    /// The maximum size in bytes, after decompression, of a response body that is held in memory.
    std::size_t maxBodySize = std::size_t{64} << 20U;

    /// The maximum number of concurrent transfers to one origin. Further requests wait in order.
    std::size_t maxRequestsPerOrigin = 64;

    /// The highest version that a TLS connection negotiates. A connection without TLS uses HTTP/1.1. See also
    /// URLRequest::maxVersion.
    HTTPVersion maxVersion = HTTPVersion::http2;

    /// A proxy such as `http://user:password@host:3128` or `socks5h://host`, or an empty string for none.
    /// If it is unset, the variables `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy` apply, except to
    /// loopback hosts.
    std::optional<std::string> proxy = {};

    /// The comma-separated hosts and domains that bypass `proxy`.
    std::string proxyExclusions = {};

    /// A PEM file of the certificate authorities to trust instead of the system's.
    std::filesystem::path certificateAuthorityFile = {};

    /// A PEM file with a client certificate and its unencrypted key. It is presented only to the origin of a
    /// request's own URL.
    std::filesystem::path clientCertificateFile = {};

    /// Whether the session stores the cookies that it receives, in memory, and sends them back.
    bool storesCookies = true;
};

/// The settings of URLSession::download().
struct DownloadOptions {
    /// Whether an interrupted download keeps its partial file, and a later one continues it.
    bool isResumable = true;

    /// The maximum size of the file, in bytes.
    std::uint64_t maxFileSize = UINT64_MAX;
};

/// A cookie in a session's store.
struct HTTPCookie {
    std::string name;                ///< The text before the equals sign.
    std::string value;               ///< The text after the equals sign.
    std::string domain;              ///< The host that receives it, on any port.
    std::string path = "/";          ///< The path prefix that receives it.
    bool includesSubdomains = false; ///< Whether the subdomains of `domain` also receive it.
    bool isSecure = false;           ///< Whether only secure origins receive it.

    /// Unset if it lasts as long as the session.
    std::optional<std::chrono::sys_seconds> expirationTime = {};
};

} // namespace carob
