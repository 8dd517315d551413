#include "URLParts.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <charconv>

namespace carob::detail {
namespace {

/// Parses `text`, which follows the host in the authority and starts at `offset` in the URL.
std::optional<std::uint16_t> parseURLPort(std::string_view text, std::size_t offset) {
    if (text.empty() || text == ":")
        return std::nullopt;
    std::uint16_t number = 0;
    const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
    if (text[0] != ':' || error != std::errc() || end != text.data() + text.size())
        throw Error(ErrorCode::syntax,
                    text[0] == '[' ? "the URL's host lacks its ']'"
                                   : "the URL's port is not a number from 0 to 65535",
                    {.offset = offset});
    return number;
}

std::optional<std::string_view> findUserInfo(const URLView& view) {
    const std::size_t start = view.layout.schemeEnd + 2;
    if (view.layout.hostStart <= start)
        return std::nullopt;
    return view.text.substr(start, view.layout.hostStart - 1 - start);
}

} // namespace

URLLayout URLLayout::parse(std::string_view text) {
    const auto toOffset = [&](std::size_t offset) {
        return static_cast<std::uint32_t>(std::min(offset, text.size()));
    };
    URLLayout layout;
    layout.queryEnd = toOffset(text.find('#'));
    layout.pathEnd = std::min(toOffset(text.find('?')), layout.queryEnd);
    text = text.substr(0, layout.pathEnd);

    const auto* schemeEnd = std::ranges::find_if_not(text, isSchemeCharacter);
    if (schemeEnd != text.end() && *schemeEnd == ':' && isASCIILetter(text[0]))
        layout.schemeEnd = static_cast<std::uint32_t>(schemeEnd - text.begin()) + 1;
    layout.hostStart = layout.hostEnd = layout.authorityEnd = layout.schemeEnd;
    if (!text.substr(layout.schemeEnd).starts_with("//"))
        return layout;

    const std::size_t start = layout.schemeEnd + 2;
    layout.authorityEnd = toOffset(text.find('/', start));
    text = text.substr(0, layout.authorityEnd);
    layout.hostStart = toOffset(start + (text.substr(start).rfind('@') + 1));
    const std::string_view hostAndPort = text.substr(layout.hostStart);
    const std::size_t hostSize = hostAndPort.starts_with('[')
                                     ? hostAndPort.find(']') + 1
                                     : std::min(hostAndPort.find(':'), hostAndPort.size());
    layout.hostEnd = toOffset(layout.hostStart + hostSize);
    layout.port = parseURLPort(hostAndPort.substr(hostSize), layout.hostEnd);
    return layout;
}

std::optional<std::string_view> URLView::getUser() const {
    return findUserInfo(*this).transform(
        [](std::string_view info) { return info.substr(0, info.find(':')); });
}

std::optional<std::string_view> URLView::getPassword() const {
    const std::string_view info = findUserInfo(*this).value_or("");
    return info.contains(':') ? std::optional(info.substr(info.find(':') + 1)) : std::nullopt;
}

URLParts::URLParts(const URLView& view)
    : scheme(view.getScheme()), authority(view.getAuthority()), path(view.getPath()), query(view.getQuery()),
      fragment(view.getFragment()) {}

String URLParts::buildText() const {
    // Without the prefix, the start of the path would parse as a host or as a scheme.
    const bool hasColonInFirstSegment = std::string_view(path).substr(0, path.find('/')).contains(':');
    const std::string_view pathPrefix = !authority.empty()                         ? ""
                                        : path.starts_with("//")                   ? "/."
                                        : scheme.empty() && hasColonInFirstSegment ? "./"
                                                                                   : "";
    std::string text;
    text.reserve(scheme.size() + authority.size() + pathPrefix.size() + path.size() + query.size() +
                 fragment.size());
    text.append(scheme).append(authority).append(pathPrefix).append(path).append(query).append(fragment);
    return String::fromValidUTF8(text);
}

void URLParts::resolve(const URLView& reference) {
    fragment = reference.getFragment();
    const std::string_view referencePath = reference.getPath();
    if (!reference.getScheme().empty() || !reference.getAuthority().empty()) {
        if (!reference.getScheme().empty())
            scheme = reference.getScheme();
        authority = reference.getAuthority();
        path.clear();
    } else if (referencePath.empty()) {
        if (!reference.getQuery().empty())
            query = reference.getQuery();
        return;
    } else if (referencePath.starts_with('/')) {
        path.clear();
    } else if (path.empty() && !authority.empty()) {
        path = '/';
    } else {
        path.erase(path.rfind('/') + 1);
    }
    path = removeDotSegments(path.append(referencePath));
    query = reference.getQuery();
}

std::string decodeHost(std::string_view host) {
    return URL::percentDecode(host.starts_with('[') ? host.substr(1, host.size() - 2) : host);
}

std::string removeDotSegments(std::string_view path) {
    std::string result;
    while (!path.empty()) {
        const std::string_view segment = path.substr(0, path.find('/', 1));
        path.remove_prefix(segment.size());
        if (segment == "." || segment == "..") {
            path = skipDelimiter(path);
        } else if (segment == "/." || segment == "/..") {
            if (segment == "/..")
                result.erase(result.rfind('/') == result.npos ? 0 : result.rfind('/'));
            if (path.empty())
                result += '/';
        } else {
            result += segment;
        }
    }
    return result;
}

std::vector<std::string_view> splitURLPart(std::string_view text, char separator) {
    constexpr std::size_t typicalSegmentCount = 8;
    std::vector<std::string_view> segments;
    segments.reserve(text.empty() ? 0 : typicalSegmentCount);
    while (!text.empty()) {
        const std::string_view segment = text.substr(0, text.find(separator));
        if (!segment.empty())
            segments.push_back(segment);
        text = skipDelimiter(text, segment.size() + 1);
    }
    return segments;
}

void appendPercentEscape(std::string& encoded, char byte) {
    const unsigned value = static_cast<unsigned char>(byte);
    for (const char c : {'%', toUpperHexDigit(value >> 4U), toUpperHexDigit(value)})
        encoded.push_back(c);
}

void appendPercentEncoded(std::string& encoded, std::string_view text, std::string_view allowed) {
    encoded.reserve(encoded.size() + text.size());
    for (const char c : text) {
        if (isASCIIAlphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~' || allowed.contains(c))
            encoded += c;
        else
            appendPercentEscape(encoded, c);
    }
}

} // namespace carob::detail
