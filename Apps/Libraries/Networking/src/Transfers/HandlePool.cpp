#include "HandlePool.h"

#include "Messages/FieldSyntax.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace carob::detail {
namespace {

constexpr std::size_t maxIdleHandleCount = 64;

/// libcurl allocates this for each transfer, so it stays below the size for which malloc maps pages.
constexpr long receiveBufferSize = 122'880;

/// Parses a line of the Netscape cookie format, which has seven fields separated by tabs.
HTTPCookie parseCookieLine(std::string_view line) {
    for (const std::string_view prefix : {"#HttpOnly_", "."})
        if (line.starts_with(prefix))
            line.remove_prefix(prefix.size());
    std::vector<std::string> fields;
    for (const auto field : std::views::split(line, '\t'))
        fields.emplace_back(std::string_view(field));
    fields.resize(7);
    HTTPCookie cookie{fields[5], fields[6], fields[0], fields[2], fields[1] == "TRUE", fields[3] == "TRUE"};
    if (const std::uint64_t seconds = parseFieldNumber(fields[4]).value_or(0); seconds != 0)
        cookie.expirationTime.emplace(std::chrono::seconds(seconds));
    return cookie;
}

} // namespace

void throwOptionError(CURLoption option, CURLcode code) {
    const curl_easyoption* description = curl_easy_option_by_id(option);
    throw Error(ErrorCode::unsupported,
                std::format("libcurl rejected the option {}: {}", description ? description->name : "?",
                            curl_easy_strerror(code)));
}

HandlePool::HandlePool(const URLSessionOptions& options) : options_(options) {
    static const CURLcode status = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (status != CURLE_OK)
        throw Error(ErrorCode::io, std::format("cannot initialize libcurl: {}", curl_easy_strerror(status)));
    share_.reset(requireAllocation(curl_share_init()));
    curl_share_setopt(share_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    if (options.storesCookies)
        curl_share_setopt(share_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
    idleHandles_.reserve(maxIdleHandleCount);
}

EasyHandle HandlePool::acquireHandle() {
    if (!idleHandles_.empty()) {
        EasyHandle easy = std::move(idleHandles_.back());
        idleHandles_.pop_back();
        return easy;
    }
    EasyHandle owner(requireAllocation(curl_easy_init()));
    CURL* easy = owner.get();
    setOption(easy, CURLOPT_SHARE, share_.get());
    setOption(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    setOption(easy, CURLOPT_ACCEPT_ENCODING, ""); // Every encoding that libcurl can decode.
    setOption(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    setOption(easy, CURLOPT_NOSIGNAL, 1L);
    setOption(easy, CURLOPT_BUFFERSIZE, receiveBufferSize);
    // Otherwise removing a handle blocks the loop until its `getaddrinfo` call returns. The resolver's thread
    // is detached instead, and frees its own memory.
    setOption(easy, CURLOPT_QUICK_EXIT, 1L);
    if (!options_.userAgent.empty())
        setOption(easy, CURLOPT_USERAGENT, options_.userAgent.c_str());
    if (options_.storesCookies)
        setOption(easy, CURLOPT_COOKIEFILE, ""); // Enables cookies, and reads no file.
    configureConnections(easy);
    return owner;
}

void HandlePool::configureConnections(CURL* easy) const {
    setOption(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    setOption(easy, CURLOPT_CONNECTTIMEOUT_MS,
              std::clamp<long>(options_.connectTimeout / std::chrono::milliseconds(1), 1, INT32_MAX));
    if (options_.proxy) {
        setOption(easy, CURLOPT_PROXY, options_.proxy->c_str());
        setOption(easy, CURLOPT_NOPROXY, options_.proxyExclusions.c_str());
    }
    setOption(easy, CURLOPT_SSL_VERIFYPEER, 1L);
    setOption(easy, CURLOPT_SSL_VERIFYHOST, 2L);
    const bool hasAuthorityFile = !options_.certificateAuthorityFile.empty();
    if (hasAuthorityFile) {
        setOption(easy, CURLOPT_CAINFO, options_.certificateAuthorityFile.c_str());
        setOption(easy, CURLOPT_PROXY_CAINFO, options_.certificateAuthorityFile.c_str());
        setOption(easy, CURLOPT_PROXY_CAPATH, nullptr);
    }
    // While a certificate directory is also set, libcurl parses the entire file again for each connection.
    char* systemFile = nullptr;
    curl_easy_getinfo(easy, CURLINFO_CAINFO, &systemFile);
    if (hasAuthorityFile || systemFile)
        setOption(easy, CURLOPT_CAPATH, nullptr);
}

void HandlePool::releaseHandle(EasyHandle easy) noexcept {
    // Even an idle handle may write to its error buffer, which belongs to the transfer.
    curl_easy_setopt(easy.get(), CURLOPT_ERRORBUFFER, nullptr);
    if (idleHandles_.size() < maxIdleHandleCount)
        idleHandles_.push_back(std::move(easy));
}

std::vector<HTTPCookie> HandlePool::listCookies() {
    curl_slist* first = nullptr;
    curl_easy_getinfo(acquireHandle().get(), CURLINFO_COOKIELIST, &first);
    const CurlList owner(first);
    std::vector<HTTPCookie> cookies;
    for (const curl_slist* line = first; line; line = line->next)
        cookies.push_back(parseCookieLine(line->data));
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    std::erase_if(cookies,
                  [&](const HTTPCookie& cookie) { return cookie.expirationTime.value_or(now) < now; });
    return cookies;
}

void HandlePool::setCookie(const HTTPCookie& cookie) {
    if (!options_.storesCookies)
        throw Error(ErrorCode::invalidState, "cannot set a cookie: the session's storesCookies is false");
    const std::string text = cookie.name + cookie.value + cookie.domain + cookie.path;
    rejectControlCharacters(text, "the cookie");
    if (!isHTTPToken(cookie.name) || cookie.domain.empty() || !cookie.path.starts_with('/') ||
        text.find_first_of("\t;") != std::string::npos)
        throw Error(
            ErrorCode::invalidArgument,
            std::format("the cookie {:?} must have a token as its name, a domain, a path that starts with "
                        "'/', and no tab or semicolon",
                        cookie.name));
    const auto formatFlag = [](bool flag) { return flag ? "TRUE" : "FALSE"; };
    const std::string line = std::format(
        "{}\t{}\t{}\t{}\t{}\t{}\t{}", cookie.domain, formatFlag(cookie.includesSubdomains), cookie.path,
        formatFlag(cookie.isSecure),
        cookie.expirationTime ? std::max<std::int64_t>(cookie.expirationTime->time_since_epoch().count(), 1)
                              : 0,
        cookie.name, cookie.value);
    setOption(acquireHandle().get(), CURLOPT_COOKIELIST, line.c_str());
}

void HandlePool::removeAllCookies() {
    setOption(acquireHandle().get(), CURLOPT_COOKIELIST, "ALL");
}

} // namespace carob::detail
