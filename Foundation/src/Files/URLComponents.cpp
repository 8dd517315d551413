#include <carob/Foundation/URLComponents.h>

#include "Support/URLCharacters.h"
#include "URLParts.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <format>

namespace carob {
namespace {

namespace urlCharacters = detail::urlCharacters;
using OptionalComponent = std::optional<std::string>;

/// Returns `part` without its leading delimiter, or nothing if it is empty.
OptionalComponent copyDelimitedPart(std::string_view part) {
    return part.empty() ? std::nullopt : OptionalComponent(part.substr(1));
}

OptionalComponent decodeComponent(const OptionalComponent& encoded) {
    return encoded.transform(URL::percentDecode);
}

OptionalComponent encodeComponent(URLComponents::OptionalText text, std::string_view allowed) {
    return text ? OptionalComponent(URL::percentEncode(*text, allowed)) : std::nullopt;
}

/// Errors: syntax unless `text` has only unreserved characters, `allowed` characters and complete escapes.
void requirePercentEncoded(std::string_view text, std::string_view allowed, std::string_view componentName) {
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        const char c = text[offset];
        const bool isValid = c == '%'
                                 ? offset + 2 < text.size() && detail::parseHexDigit(text[offset + 1]) >= 0 &&
                                       detail::parseHexDigit(text[offset + 2]) >= 0
                                 : detail::isASCIIAlphanumeric(c) || std::string_view("-._~;").contains(c) ||
                                       allowed.contains(c);
        if (!isValid)
            throw Error(
                ErrorCode::syntax,
                std::format("the percent-encoded {} contains {:?}, which must be escaped", componentName, c),
                {.offset = offset});
    }
}

/// Whether `host` is an IPv6 address, with an optional zone after `%`.
bool isIPv6Literal(std::string_view host) {
    const std::string_view address = host.substr(0, host.find('%'));
    return std::ranges::count(address, ':') >= 2 && std::ranges::all_of(address, [](char c) {
               return c == ':' || c == '.' || detail::parseHexDigit(c) >= 0;
           });
}

void appendEncodedQueryItem(std::string& query, std::string_view name, URLComponents::OptionalText value) {
    detail::appendPercentEncoded(query, name, urlCharacters::queryItem);
    if (value) {
        query += '=';
        detail::appendPercentEncoded(query, *value, urlCharacters::queryItem);
    }
}

std::string decodeQueryItemName(std::string_view item) {
    return URL::percentDecode(item.substr(0, item.find('=')));
}

bool hasQueryItemName(std::string_view item, std::string_view name) {
    const std::string_view encodedName = item.substr(0, item.find('='));
    return encodedName.contains('%') ? URL::percentDecode(encodedName) == name : encodedName == name;
}

OptionalComponent decodeQueryItemValue(std::string_view item) {
    const std::size_t separator = item.find('=');
    return separator == item.npos ? std::nullopt
                                  : OptionalComponent(URL::percentDecode(item.substr(separator + 1)));
}

std::vector<std::string_view> splitQueryItems(const OptionalComponent& query) {
    return detail::splitURLPart(query ? std::string_view(*query) : "", '&');
}

} // namespace

URLComponents::URLComponents(const URL& url, bool resolvesAgainstBase) {
    const detail::URLView view =
        resolvesAgainstBase ? detail::getAbsoluteView(url) : detail::getRelativeView(url);
    if (const std::string_view scheme = view.getScheme(); !scheme.empty())
        scheme_ = scheme.substr(0, scheme.size() - 1);
    user_ = view.getUser();
    password_ = view.getPassword();
    if (!view.getAuthority().empty())
        host_ = view.getHost();
    port_ = view.layout.port;
    path_ = view.getPath();
    query_ = copyDelimitedPart(view.getQuery());
    fragment_ = copyDelimitedPart(view.getFragment());
}

String URLComponents::string() const {
    const bool hasAuthority = user_ || password_ || host_ || port_;
    if (hasAuthority ? !path_.empty() && !path_.starts_with('/') : path_.starts_with("//"))
        throw Error(ErrorCode::invalidArgument,
                    std::format("the path \"{}\" {}", path_,
                                hasAuthority
                                    ? "must start with a slash, because the URL has an authority"
                                    : "cannot start with two slashes, because the URL has no authority"));
    constexpr std::size_t typicalAuthoritySize = 64;
    std::string text;
    text.reserve(typicalAuthoritySize + path_.size() + (query_ ? query_->size() : 0));
    const auto appendComponent = [&](std::string_view delimiter, const OptionalComponent& component) {
        if (component)
            text.append(delimiter).append(*component);
    };
    if (scheme_)
        text.append(*scheme_).append(":");
    if (hasAuthority)
        text += "//";
    appendComponent("", user_);
    appendComponent(":", password_);
    if (user_ || password_)
        text += '@';
    appendComponent("", host_);
    if (port_)
        text.append(":").append(std::to_string(*port_));

    // In the first segment of a relative path, a colon would end a scheme.
    const std::size_t firstSegmentSize = text.empty() ? std::min(path_.find('/'), path_.size()) : 0;
    for (const char c : std::string_view(path_).substr(0, firstSegmentSize))
        text.append(c == ':' ? "%3A" : std::string_view(&c, 1));
    text.append(path_, firstSegmentSize);
    appendComponent("?", query_);
    appendComponent("#", fragment_);
    return String::fromValidUTF8(text);
}

OptionalComponent URLComponents::user() const {
    return decodeComponent(user_);
}
OptionalComponent URLComponents::password() const {
    return decodeComponent(password_);
}
OptionalComponent URLComponents::host() const {
    return host_.transform(detail::decodeHost);
}
std::string URLComponents::path() const {
    return URL::percentDecode(path_);
}
OptionalComponent URLComponents::query() const {
    return decodeComponent(query_);
}
OptionalComponent URLComponents::fragment() const {
    return decodeComponent(fragment_);
}

URLComponents& URLComponents::setScheme(OptionalText scheme) {
    if (scheme && (scheme->empty() || !detail::isASCIILetter(scheme->front()) ||
                   !std::ranges::all_of(*scheme, detail::isSchemeCharacter)))
        throw Error(
            ErrorCode::invalidArgument,
            std::format(
                "the scheme {:?} is invalid; expected a letter followed by letters, digits and \"+-.\"",
                *scheme));
    scheme_ = OptionalComponent(scheme);
    return *this;
}

URLComponents& URLComponents::setPort(std::optional<int> port) {
    if (port && (*port < 0 || *port > UINT16_MAX))
        throw Error(ErrorCode::invalidArgument, std::format("the port is {}; expected 0 to 65535", *port));
    port_ = port.transform([](int number) { return static_cast<std::uint16_t>(number); });
    return *this;
}

URLComponents& URLComponents::setHost(OptionalText host) {
    std::string_view address = host.value_or("");
    if (address.starts_with('[') && address.ends_with(']'))
        address = address.substr(1, address.size() - 2);
    host_ = isIPv6Literal(address) ? '[' + URL::percentEncode(address, ":") + ']'
                                   : encodeComponent(host, urlCharacters::registeredName);
    return *this;
}

URLComponents& URLComponents::setUser(OptionalText user) {
    user_ = encodeComponent(user, urlCharacters::userInfo);
    return *this;
}

URLComponents& URLComponents::setPassword(OptionalText password) {
    password_ = encodeComponent(password, urlCharacters::userInfo);
    return *this;
}

URLComponents& URLComponents::setPath(std::string_view path) {
    path_ = URL::percentEncode(path, urlCharacters::path);
    return *this;
}

URLComponents& URLComponents::setQuery(OptionalText query) {
    query_ = encodeComponent(query, urlCharacters::query);
    return *this;
}

URLComponents& URLComponents::setFragment(OptionalText fragment) {
    fragment_ = encodeComponent(fragment, urlCharacters::query);
    return *this;
}

URLComponents& URLComponents::setPercentEncodedPath(std::string_view path) {
    requirePercentEncoded(path, urlCharacters::path, "path");
    path_ = path;
    return *this;
}

URLComponents& URLComponents::setPercentEncodedQuery(OptionalText query) {
    requirePercentEncoded(query.value_or(""), urlCharacters::query, "query");
    query_ = OptionalComponent(query);
    return *this;
}

URLComponents& URLComponents::setPercentEncodedFragment(OptionalText fragment) {
    requirePercentEncoded(fragment.value_or(""), urlCharacters::query, "fragment");
    fragment_ = OptionalComponent(fragment);
    return *this;
}

std::vector<URLQueryItem> URLComponents::queryItems() const {
    std::vector<URLQueryItem> items;
    for (const std::string_view item : splitQueryItems(query_))
        items.push_back({decodeQueryItemName(item), decodeQueryItemValue(item)});
    return items;
}

OptionalComponent URLComponents::queryValue(std::string_view name) const {
    for (const std::string_view item : splitQueryItems(query_))
        if (hasQueryItemName(item, name))
            return decodeQueryItemValue(item).value_or("");
    return std::nullopt;
}

URLComponents& URLComponents::setQueryItems(const std::vector<URLQueryItem>& items) {
    query_.reset();
    for (const URLQueryItem& item : items)
        appendQueryItem(item.name, item.value);
    return *this;
}

URLComponents& URLComponents::appendQueryItem(std::string_view name, OptionalText value) {
    std::string item; // Built separately, because the arguments may be views into the query.
    appendEncodedQueryItem(item, name, value);
    if (query_ && !query_->empty())
        query_->append("&").append(item);
    else
        query_ = std::move(item);
    return *this;
}

URLComponents& URLComponents::setQueryItem(std::string_view name, OptionalText value) {
    std::string item;
    appendEncodedQueryItem(item, name, value);
    replaceQueryItems(name, std::move(item));
    return *this;
}

URLComponents& URLComponents::removeQueryItems(std::string_view name) {
    replaceQueryItems(name, std::nullopt);
    return *this;
}

void URLComponents::replaceQueryItems(std::string_view name, OptionalComponent replacement) {
    std::string query;
    query.reserve((query_ ? query_->size() : 0) + (replacement ? replacement->size() + 1 : 0));
    const auto appendItem = [&](std::string_view item) {
        if (!query.empty())
            query += '&';
        query += item;
    };
    for (const std::string_view item : splitQueryItems(query_)) {
        if (!hasQueryItemName(item, name)) {
            appendItem(item);
        } else if (replacement) {
            appendItem(*replacement);
            replacement.reset();
        }
    }
    if (replacement)
        appendItem(*replacement);
    query_ = query.empty() ? std::nullopt : OptionalComponent(std::move(query));
}

} // namespace carob
