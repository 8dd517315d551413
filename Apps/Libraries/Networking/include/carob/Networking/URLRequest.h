#pragma once

/// \file
/// An HTTP request and its retry policy.

#include <carob/Foundation/Data.h>
#include <carob/Foundation/URL.h>
#include <carob/Networking/URLResponse.h>
#include <carob/Notifications/Progress.h>
#include <carob/Notifications/Task.h>

namespace carob {

/// How an idempotent request is repeated after a failed or lost connection, an idle timeout, or the status
/// 408, 429, 500, 502, 503 or 504.
struct RetryPolicy {
    /// The number of attempts, including the first. 1 disables retries.
    unsigned maxAttempts = 3;

    /// The delay before the first retry. It doubles for each further one, and up to half is added at random.
    /// A longer `Retry-After` replaces it.
    RunLoopRef::Duration initialDelay = std::chrono::milliseconds(250);

    /// The maximum delay. A response whose `Retry-After` exceeds it is returned instead of retried.
    RunLoopRef::Duration maxDelay = std::chrono::seconds(60);
};

/// A user name and a password for Basic authentication.
struct HTTPCredentials {
    std::string user;     ///< Must not contain a colon or a control character.
    std::string password; ///< Must not contain a control character.
};

/// An HTTP request. An unset optional member has the value that the session's options give.
struct URLRequest {
    /// An `http` or `https` URL. Spaces and non-ASCII bytes in its path and query are encoded.
    URL url = {};

    /// Any method token. It is sent in the case given.
    std::string method = "GET";

    /// These replace the session's fields of the same names.
    HTTPHeaders headers = {};

    /// The body. Its default `Content-Type` is `application/octet-stream`.
    Data body = {};

    /// Streams the body instead. It is called whenever the connection has accepted the previous chunk, and
    /// returns the next chunk, or nothing at the end. Such a request is never retried.
    std::function<Task<std::optional<Data>>()> bodyProvider = {};

    /// The total size of the chunks of `bodyProvider`, if it is known in advance.
    std::optional<std::uint64_t> bodySize = {};

    /// Sent only to the origin of `url`.
    std::optional<HTTPCredentials> credentials = {};

    /// Limits the entire request, including redirects, retries and the body.
    std::optional<RunLoopRef::Duration> timeout = {};

    /// How the request is retried, if it is idempotent.
    std::optional<RetryPolicy> retry = {};

    /// Whether repeating the request is safe. By default GET, HEAD, PUT, DELETE, OPTIONS and TRACE are.
    std::optional<bool> isIdempotent = {};

    /// The highest version that a TLS connection negotiates. By default it is HTTP/1.1 for
    /// URLSession::openStream() and for a request that cannot be retried, and otherwise the session's.
    std::optional<HTTPVersion> maxVersion = {};

    /// If false, a redirect is returned as the response.
    bool followsRedirects = true;

    /// The maximum size in bytes, after decompression, of a response body that is held in memory.
    std::optional<std::size_t> maxBodySize = {};

    /// Counts the bytes of the response body. Cancelling it cancels the request.
    Ref<Progress> progress = {};

    /// Counts the bytes of the request body. Cancelling it cancels the request.
    Ref<Progress> uploadProgress = {};
};

} // namespace carob
