#pragma once

/// \file
/// An HTTP response, and the error for an unsuccessful one.

#include <carob/Foundation/Data.h>
#include <carob/Foundation/URL.h>
#include <carob/Networking/HTTPHeaders.h>
#include <carob/Runtime/Error.h>

namespace carob {

/// A version of the protocol.
enum class HTTPVersion {
    http1, ///< HTTP/1.0 or HTTP/1.1.
    http2, ///< HTTP/2.
};

/// The final response to a request.
struct CAROB_EXPORT URLResponse {
    URL url;                                  ///< The URL that responded, after any redirects.
    int status = 0;                           ///< The status code, such as 200.
    HTTPVersion version = HTTPVersion::http1; ///< The protocol of the connection.
    HTTPHeaders headers; ///< As received, so they describe the body before decompression.
    Data body;           ///< Decompressed. Empty for a stream or a download.

    /// Whether the status is in the range 200 to 299.
    [[nodiscard]] bool isSuccess() const noexcept { return status >= 200 && status <= 299; }

    /// Errors: HTTPError unless isSuccess().
    void requireSuccess() const;
};

/// A response whose status is outside the range 200 to 299. Its code is ErrorCode::io, and its message has
/// the status and the start of the body.
class CAROB_EXPORT HTTPError : public Error {
public:
    /// Creates the error for `response`.
    explicit HTTPError(URLResponse response);

    /// The response's status code.
    [[nodiscard]] int status() const noexcept { return response_.status; }

    /// The response's body.
    [[nodiscard]] const Data& body() const noexcept { return response_.body; }

    /// The entire response.
    [[nodiscard]] const URLResponse& response() const noexcept { return response_; }

private:
    URLResponse response_;
};

namespace detail {

/// Returns `url` for an error message, without the user information, query and fragment, which may be secret.
CAROB_EXPORT std::string redactURL(std::string_view url);

} // namespace detail
} // namespace carob
