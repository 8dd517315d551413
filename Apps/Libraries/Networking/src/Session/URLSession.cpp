#include <carob/Networking/URLSession.h>

#include "Download.h"
#include "Exchange.h"

namespace carob {
namespace {

using SharedSession = std::shared_ptr<detail::SessionOwner>;

Task<URLResponse> fetchResponse(SharedSession session, URLRequest request) {
    detail::Exchange exchange(std::move(session), std::move(request), detail::Exchange::Mode::buffered);
    co_await exchange.send();
    co_return std::move(exchange.getResponse());
}

Task<URLResponse> fetchJSONResponse(SharedSession session, URLRequest request, bool hasJSONBody) {
    detail::Exchange exchange(std::move(session), std::move(request), detail::Exchange::Mode::buffered);
    HTTPHeaders& headers = exchange.getHeaders();
    if (!headers.contains("Accept"))
        headers.add("Accept", "application/json");
    if (hasJSONBody && !headers.contains("Content-Type"))
        headers.add("Content-Type", "application/json");
    co_await exchange.send();
    exchange.getResponse().requireSuccess();
    co_return std::move(exchange.getResponse());
}

Task<ResponseStream> openResponseStream(SharedSession session, URLRequest request) {
    auto exchange = std::make_shared<detail::Exchange>(std::move(session), std::move(request),
                                                       detail::Exchange::Mode::streamed);
    co_await exchange->send();
    co_return ResponseStream(std::move(exchange));
}

/// The parameter keeps the exchange alive while the task exists.
Task<std::optional<Data>> readResponseChunk(std::shared_ptr<detail::Exchange> exchange) {
    co_return co_await exchange->readChunk();
}

} // namespace

const std::shared_ptr<detail::Exchange>& ResponseStream::getExchange() const {
    if (!exchange_)
        throw Error(ErrorCode::invalidState, "the ResponseStream has been moved from");
    return exchange_;
}

const URLResponse& ResponseStream::response() const {
    return getExchange()->getResponse();
}

Task<std::optional<Data>> ResponseStream::read() const {
    return readResponseChunk(getExchange());
}

URLSession::URLSession(URLSessionOptions options)
    : owner_(std::make_shared<detail::SessionOwner>(std::move(options))) {}

Task<URLResponse> URLSession::fetch(URLRequest request) const {
    return fetchResponse(owner_, std::move(request));
}

Task<URLResponse> URLSession::exchangeJSON(URLRequest request, std::optional<std::string> body) const {
    if (body && request.method == "GET")
        request.method = "POST";
    if (body)
        request.body = Data::adopt(std::move(*body));
    return fetchJSONResponse(owner_, std::move(request), body.has_value());
}

Task<ResponseStream> URLSession::openStream(URLRequest request) const {
    return openResponseStream(owner_, std::move(request));
}

Task<URLResponse> URLSession::download(URLRequest request, std::filesystem::path path,
                                       DownloadOptions options) const {
    return detail::downloadToFile(owner_, std::move(request), path.native(), options);
}

void URLSession::cancelAllRequests() const {
    owner_->getCore().cancelTransfers("the request was cancelled by cancelAllRequests()");
}

std::vector<HTTPCookie> URLSession::cookies() const {
    return owner_->getCore().pool->listCookies();
}

void URLSession::setCookie(const HTTPCookie& cookie) const {
    owner_->getCore().pool->setCookie(cookie);
}

void URLSession::removeAllCookies() const {
    owner_->getCore().pool->removeAllCookies();
}

} // namespace carob
