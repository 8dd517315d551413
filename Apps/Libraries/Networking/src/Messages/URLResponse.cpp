#include <carob/Networking/URLResponse.h>

#include <format>

namespace carob {
namespace {

std::string describeHTTPFailure(const URLResponse& response) {
    constexpr std::size_t maxExcerptSize = 200;
    const std::string_view body = response.body.view();
    std::string message = std::format("the HTTP status is {}, expected 200 to 299", response.status);
    if (!body.empty())
        message += std::format("; the body {} {:?}", body.size() > maxExcerptSize ? "starts with" : "is",
                               body.substr(0, maxExcerptSize));
    return message;
}

} // namespace

std::string detail::redactURL(std::string_view url) {
    std::string text(url.substr(0, url.find_first_of("?#")));
    const std::size_t separator = text.find("://");
    const std::size_t authorityStart = separator == std::string::npos ? 0 : separator + 3;
    const std::size_t atSign = text.rfind('@', text.find('/', authorityStart));
    if (atSign != std::string::npos && atSign >= authorityStart)
        text.erase(authorityStart, atSign + 1 - authorityStart);
    return text;
}

void URLResponse::requireSuccess() const {
    if (!isSuccess())
        throw HTTPError(*this);
}

HTTPError::HTTPError(URLResponse response)
    : Error(ErrorCode::io, describeHTTPFailure(response),
            {.file = detail::redactURL(response.url.description())}),
      response_(std::move(response)) {}

} // namespace carob
