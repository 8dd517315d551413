#include "RequestTarget.h"

#include "Curl.h"

#include <carob/Networking/URLResponse.h>

#include <algorithm>
#include <format>

#include <arpa/inet.h>

namespace carob::detail {
namespace {

std::string getURLPart(CURLU* parser, CURLUPart part, unsigned flags = 0) {
    char* text = nullptr;
    curl_url_get(parser, part, &text, flags);
    const std::unique_ptr<char, CurlDeleter<curl_free>> owner(text);
    return text ? text : "";
}

bool isLoopbackHost(const std::string& host) {
    in_addr address{};
    if (::inet_pton(AF_INET, host.c_str(), &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return host == "localhost" || host == "[::1]";
}

/// Parses `url`, and then resolves `location` against it unless that is null.
RequestTarget buildRequestTarget(const std::string& url, const std::string* location) {
    const auto createError = [&](ErrorCode code, std::string_view cause) {
        return Error(code,
                     location
                         ? std::format("cannot follow the redirect to {:?}: {}", redactURL(*location), cause)
                         : std::format("cannot request the URL: {}", cause),
                     {.file = redactURL(url)});
    };
    constexpr unsigned flags = CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE | CURLU_URLENCODE;
    const std::unique_ptr<CURLU, CurlDeleter<curl_url_cleanup>> parser(requireAllocation(curl_url()));
    CURLUcode code = curl_url_set(parser.get(), CURLUPART_URL, url.c_str(), flags);
    if (code == CURLUE_OK && location)
        code = curl_url_set(parser.get(), CURLUPART_URL, location->c_str(), flags);
    if (code != CURLUE_OK)
        throw createError(
            location ? ErrorCode::io : ErrorCode::invalidArgument,
            std::format("expected an absolute http or https URL ({})", curl_url_strerror(code)));

    std::string origin = getURLPart(parser.get(), CURLUPART_SCHEME);
    if (origin != "http" && origin != "https")
        throw createError(ErrorCode::unsupported,
                          std::format("the scheme is {:?}, expected http or https", origin));
    std::string host = getURLPart(parser.get(), CURLUPART_HOST);
    std::ranges::transform(host, host.begin(), toLowerASCII);
    origin.append("://").append(host);
    origin.append(":").append(getURLPart(parser.get(), CURLUPART_PORT, CURLU_DEFAULT_PORT));
    return {getURLPart(parser.get(), CURLUPART_URL), std::move(origin), isLoopbackHost(host)};
}

/// Returns `url` up to and including the slash that follows its authority, or an empty view.
std::string_view getAuthorityPrefix(std::string_view url) noexcept {
    const std::size_t separator = url.find("://");
    const std::size_t slash = separator == std::string_view::npos ? separator : url.find('/', separator + 3);
    return slash == std::string_view::npos ? std::string_view() : url.substr(0, slash + 1);
}

/// Whether libcurl's parser could change or reject the path, query or fragment of `url`.
bool mayNeedNormalizing(std::string_view url) noexcept {
    constexpr std::size_t maxLength = 8192; // Far below the length that libcurl rejects.
    return url.size() > maxLength || url.contains("/.") || url.contains('#') || url.ends_with('?') ||
           std::ranges::any_of(url, [](unsigned char byte) { return byte <= ' ' || byte > '~'; });
}

} // namespace

RequestTarget RequestTargetParser::parseURL(std::string url) {
    constexpr std::size_t maxCachedPrefixCount = 256;
    if (url.empty())
        throw Error(ErrorCode::invalidArgument, "the request's url is empty");
    if (const auto cached = targetsByPrefix_.find(getAuthorityPrefix(url));
        cached != targetsByPrefix_.end() && !mayNeedNormalizing(url))
        return {std::move(url), cached->second.origin, cached->second.isLoopback};

    RequestTarget target = buildRequestTarget(url, nullptr);
    if (targetsByPrefix_.size() == maxCachedPrefixCount)
        targetsByPrefix_.clear();
    if (const std::string_view prefix = getAuthorityPrefix(target.url); !prefix.empty())
        targetsByPrefix_.emplace(prefix, RequestTarget{{}, target.origin, target.isLoopback});
    return target;
}

RequestTarget RequestTarget::resolveRedirect(const std::string& location) const {
    return buildRequestTarget(url, &location);
}

} // namespace carob::detail
