#pragma once

/// \file
/// Building and editing a URL by component.

#include <carob/Foundation/URL.h>

namespace carob {

/// One decoded item of a query.
struct URLQueryItem {
    std::string name;                      ///< The text before the first `=`.
    std::optional<std::string> value = {}; ///< Absent if the item has no `=`.
    friend bool operator==(const URLQueryItem&, const URLQueryItem&) = default;
};

/// The components of a URL. A getter decodes its component and a setter escapes it, so any text can be a
/// value. A component that is not set again keeps its original escapes. An absent component differs from an
/// empty one, and `std::nullopt` removes it. Each setter returns this object, so calls can be chained.
///
/// Threads: like a standard container.
class CAROB_EXPORT URLComponents {
public:
    /// The argument that sets or removes a component.
    using OptionalText = std::optional<std::string_view>;

    URLComponents() = default;

    /// Splits `url`, resolved against its base unless `resolvesAgainstBase` is false.
    explicit URLComponents(const URL& url, bool resolvesAgainstBase = true);

    /// Splits `text`. Errors: those of URL's constructor.
    explicit URLComponents(const String& text) : URLComponents(URL(text)) {}

    /// Returns the text of the URL. Errors: invalidArgument if the URL has an authority and a path that is
    /// neither empty nor starts with `/`, or no authority and a path that starts with `//`.
    [[nodiscard]] String string() const;

    /// Returns the URL, relative to `base` if that is not empty. Errors: those of string().
    [[nodiscard]] URL url(const URL& base = {}) const { return URL(string(), base); }

    /// \name Decoded components
    /// @{
    [[nodiscard]] const std::optional<std::string>& scheme() const noexcept { return scheme_; }
    [[nodiscard]] std::optional<std::string> user() const;
    [[nodiscard]] std::optional<std::string> password() const;
    [[nodiscard]] std::optional<std::string> host() const; ///< Without the brackets of an IPv6 address.
    [[nodiscard]] std::optional<std::uint16_t> port() const noexcept { return port_; }
    [[nodiscard]] std::string path() const;
    [[nodiscard]] std::optional<std::string> query() const;
    [[nodiscard]] std::optional<std::string> fragment() const;
    /// @}

    /// Errors: invalidArgument unless `scheme` is a letter followed by letters, digits and `+-.`.
    URLComponents& setScheme(OptionalText scheme);

    /// Errors: invalidArgument unless `port` is from 0 to 65535.
    URLComponents& setPort(std::optional<int> port);

    /// Accepts an IPv6 address with or without brackets.
    URLComponents& setHost(OptionalText host);

    /// \name Setters that escape
    /// setPath() keeps `/`, and setQuery() keeps `&` and `=`, as delimiters.
    /// @{
    URLComponents& setUser(OptionalText user);
    URLComponents& setPassword(OptionalText password);
    URLComponents& setPath(std::string_view path);
    URLComponents& setQuery(OptionalText query);
    URLComponents& setFragment(OptionalText fragment);
    /// @}

    /// \name Percent-encoded components
    /// These neither decode nor escape. Errors: a setter throws syntax, with the offset, for a character that
    /// must be escaped or for an incomplete escape.
    /// @{
    [[nodiscard]] const std::optional<std::string>& percentEncodedUser() const noexcept { return user_; }
    [[nodiscard]] const std::optional<std::string>& percentEncodedPassword() const noexcept {
        return password_;
    }
    [[nodiscard]] const std::optional<std::string>& percentEncodedHost() const noexcept { return host_; }
    [[nodiscard]] const std::string& percentEncodedPath() const noexcept { return path_; }
    [[nodiscard]] const std::optional<std::string>& percentEncodedQuery() const noexcept { return query_; }
    [[nodiscard]] const std::optional<std::string>& percentEncodedFragment() const noexcept {
        return fragment_;
    }
    URLComponents& setPercentEncodedPath(std::string_view path);
    URLComponents& setPercentEncodedQuery(OptionalText query);
    URLComponents& setPercentEncodedFragment(OptionalText fragment);
    /// @}

    /// Returns the items of the query, in order. A `+` is not decoded as a space.
    [[nodiscard]] std::vector<URLQueryItem> queryItems() const;

    /// Returns the value of the first item called `name`, which is empty if the item has none. Returns
    /// nothing if there is no such item.
    [[nodiscard]] std::optional<std::string> queryValue(std::string_view name) const;

    /// Replaces the query with `items`, or removes it if there are none. `&`, `=`, `;` and `+` are escaped.
    URLComponents& setQueryItems(const std::vector<URLQueryItem>& items);

    /// Appends an item to the query.
    URLComponents& appendQueryItem(std::string_view name, OptionalText value);

    /// Sets the first item called `name` and removes the others, or appends the item if there is none.
    URLComponents& setQueryItem(std::string_view name, OptionalText value);

    /// Removes every item called `name`, and the query if no item remains.
    URLComponents& removeQueryItems(std::string_view name);

    /// Compares the percent-encoded components.
    friend bool operator==(const URLComponents&, const URLComponents&) = default;

private:
    /// Removes the items called `name`. `replacement`, if any, takes the position of the first, or is
    /// appended.
    void replaceQueryItems(std::string_view name, std::optional<std::string> replacement);

    // All are percent-encoded, and have no delimiters.
    std::optional<std::string> scheme_;
    std::optional<std::string> user_;
    std::optional<std::string> password_;
    std::optional<std::string> host_;
    std::optional<std::uint16_t> port_;
    std::string path_;
    std::optional<std::string> query_;
    std::optional<std::string> fragment_;
};

} // namespace carob
