#pragma once

/// \file
/// The syntax of RFC 3986: splitting a reference, resolving it and normalizing its path.

#include <carob/Foundation/URL.h>
#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>

namespace carob::detail {

constexpr bool isSchemeCharacter(char c) noexcept {
    return isASCIIAlphanumeric(c) || c == '+' || c == '-' || c == '.';
}

/// The offsets of the parts of a reference in its text.
struct URLLayout {
    std::uint32_t schemeEnd = 0; ///< After the `:`.
    std::uint32_t hostStart = 0;
    std::uint32_t hostEnd = 0;
    std::uint32_t authorityEnd = 0;
    std::uint32_t pathEnd = 0;
    std::uint32_t queryEnd = 0;
    std::optional<std::uint16_t> port = {};

    /// Errors: syntax, with the offset, for an invalid port or an unclosed `[`.
    [[nodiscard]] static URLLayout parse(std::string_view text);
};

/// A parsed reference. Each part keeps its delimiter, so an absent part differs from an empty one.
/// Ownership: it refers to the text and to the layout.
struct URLView {
    std::string_view text;
    const URLLayout& layout;

    [[nodiscard]] std::string_view getScheme() const {
        return slice(0, layout.schemeEnd);
    } ///< Ends with `:`.
    [[nodiscard]] std::string_view getAuthority() const {
        return slice(layout.schemeEnd, layout.authorityEnd);
    }
    [[nodiscard]] std::string_view getHost() const { return slice(layout.hostStart, layout.hostEnd); }
    [[nodiscard]] std::string_view getPath() const { return slice(layout.authorityEnd, layout.pathEnd); }
    [[nodiscard]] std::string_view getQuery() const { return slice(layout.pathEnd, layout.queryEnd); }
    [[nodiscard]] std::string_view getFragment() const { return slice(layout.queryEnd, text.size()); }

    /// These two have no delimiters.
    [[nodiscard]] std::optional<std::string_view> getUser() const;
    [[nodiscard]] std::optional<std::string_view> getPassword() const;

    /// Whether the URL has a scheme and a path that is not hierarchical, as `mailto:li@example.org` does.
    [[nodiscard]] bool isOpaque() const {
        return !getScheme().empty() && getAuthority().empty() && !getPath().empty() &&
               !getPath().starts_with('/');
    }

private:
    [[nodiscard]] std::string_view slice(std::size_t start, std::size_t end) const {
        return {text.data() + start, end - start};
    }
};

/// The five parts of a reference, with their delimiters, for editing.
struct URLParts {
    explicit URLParts(const URLView& view);

    /// Returns text that parses to equivalent parts.
    [[nodiscard]] String buildText() const;

    /// Replaces these parts, which are the base, with the target of `reference`. RFC 3986, section 5.2.2.
    void resolve(const URLView& reference);

    std::string scheme;
    std::string authority;
    std::string path;
    std::string query;
    std::string fragment;
};

/// Returns the text of `url` as it was given, without resolving it. It is valid as long as `url` is.
[[nodiscard]] URLView getRelativeView(const URL& url) noexcept;

/// Returns `url` resolved against its base. It is valid as long as `url` is.
[[nodiscard]] URLView getAbsoluteView(const URL& url);

/// Returns `part` without its first `size` bytes, if it has that many.
[[nodiscard]] inline std::string_view skipDelimiter(std::string_view part, std::size_t size = 1) noexcept {
    return part.substr(std::min(size, part.size()));
}

/// Percent-decodes `host`, without the brackets of an IPv6 address.
[[nodiscard]] std::string decodeHost(std::string_view host);

/// RFC 3986, section 5.2.4.
[[nodiscard]] std::string removeDotSegments(std::string_view path);

/// Splits `text` at each `separator`, omitting empty segments.
[[nodiscard]] std::vector<std::string_view> splitURLPart(std::string_view text, char separator);

/// Appends `text` to `encoded`, escaped as URL::percentEncode() does.
void appendPercentEncoded(std::string& encoded, std::string_view text, std::string_view allowed);

/// Appends `%` and the two hexadecimal digits of `byte`.
void appendPercentEscape(std::string& encoded, char byte);

} // namespace carob::detail
