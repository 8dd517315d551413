#pragma once

#include <map>
#include <string>

namespace carob::detail {

/// An `http` or `https` URL as libcurl's own parser reads it, so that `origin` is where the request goes.
struct RequestTarget {
    /// Resolves the `Location` of a redirect from this URL. Errors: io; unsupported for another scheme.
    [[nodiscard]] RequestTarget resolveRedirect(const std::string& location) const;

    std::string url;    ///< Normalized and percent-encoded.
    std::string origin; ///< Such as `https://example.org:443`, in lower case.
    bool isLoopback = false;
};

/// Parses the URLs of a session's requests. It caches the origin of each scheme and authority, so libcurl's
/// parser runs only for another one, or for a URL that needs normalizing.
class RequestTargetParser {
public:
    /// Errors: invalidArgument; unsupported for another scheme.
    [[nodiscard]] RequestTarget parseURL(std::string url);

private:
    /// The keys are prefixes of normalized URLs, such as `https://example.org/`. The values have no `url`.
    std::map<std::string, RequestTarget, std::less<>> targetsByPrefix_;
};

} // namespace carob::detail
