#pragma once

/// \file
/// URLs, their parts and their escapes.

#include <carob/Foundation/String.h>

#include <filesystem>

namespace carob {

/// A reference as RFC 3986 defines it, with an optional base that it is relative to. A default URL is empty.
///
/// The text is stored unchanged, including spaces and non-ASCII characters. The parts are those of the
/// resolved URL, which is parsed once. URLComponents builds and edits them. Two URLs are equal when their
/// text and their bases are. Threads: safe from any.
class CAROB_EXPORT URL : public detail::ImmutableHandle<detail::emptyURLWord> {
public:
    /// One `name=value` of a query, decoded.
    struct QueryItem {
        std::string name;
        std::string value;
        friend bool operator==(const QueryItem&, const QueryItem&) = default;
    };

    using ImmutableHandle::ImmutableHandle;
    URL() noexcept = default;

    /// An empty base means none.
    /// Errors: syntax, with the offset, for a control character, a bad port or an unclosed `[`.
    explicit URL(const String& text, const URL& base = {});

    /// A `file:` URL. A relative path starts at the working directory. The file system is not
    /// consulted: the URL ends with a slash only if `path` does or `isDirectory` is true.
    [[nodiscard]] static URL fromFilePath(const std::filesystem::path& path, bool isDirectory = false);

    /// Escapes every byte but letters, digits, `-._~` and those in `keep`.
    [[nodiscard]] static std::string percentEncode(std::string_view text, std::string_view keep = {});

    /// Escapes every byte but the ASCII members of `allowed`, such as CharacterSet::urlQueryAllowed().
    [[nodiscard]] static std::string percentEncode(std::string_view text, const CharacterSet& allowed);

    /// A `%` without two hexadecimal digits stays as it is.
    [[nodiscard]] static std::string percentDecode(std::string_view text);

    [[nodiscard]] bool empty() const noexcept { return word() == detail::emptyURLWord; }
    [[nodiscard]] String relativeString() const;
    [[nodiscard]] URL baseURL() const; ///< Empty if there is none.
    [[nodiscard]] String absoluteString() const;
    [[nodiscard]] URL absoluteURL() const { return URL(absoluteString()); }

    /// These are decoded, and empty when absent. The scheme is in lower case.
    [[nodiscard]] std::string scheme() const;
    [[nodiscard]] std::string user() const;
    [[nodiscard]] std::string password() const;
    [[nodiscard]] std::string host() const;
    [[nodiscard]] std::string path() const;
    [[nodiscard]] std::string fragment() const;
    [[nodiscard]] std::vector<std::string> pathComponents() const;
    [[nodiscard]] std::string lastPathComponent() const;
    [[nodiscard]] std::string pathExtension() const;
    [[nodiscard]] std::vector<QueryItem> queryItems() const;

    [[nodiscard]] std::optional<std::uint16_t> port() const;
    [[nodiscard]] std::string query() const; ///< Not percent-decoded.
    [[nodiscard]] bool isFileURL() const { return scheme() == "file"; }

    /// Whether the path ends with a slash, or with a "." or ".." component.
    [[nodiscard]] bool hasDirectoryPath() const;

    /// Returns the resolved URL without "." and ".." components, except for the leading ".." components of a
    /// relative path. It does not consult the file system.
    [[nodiscard]] URL standardized() const;

    /// Appends a dot and `extension` to the last path component, before a trailing slash. An empty
    /// `extension` changes nothing. Errors: invalidArgument if `extension` contains a slash or ends with a
    /// dot, or if the path has no file name.
    [[nodiscard]] URL appendingPathExtension(std::string_view extension) const;

    /// Removes pathExtension() and its dot, if there is one.
    [[nodiscard]] URL deletingPathExtension() const;

    /// Appends `name`, percent-encoded, slashes included, and then a slash if `isDirectory` is true. Errors:
    /// invalidArgument for "." and "..", or for a URL whose path is not hierarchical, such as
    /// `mailto:li@example.org`.
    [[nodiscard]] URL appendingPathComponent(std::string_view name, bool isDirectory = false) const;

    /// Returns the URL of the parent directory, after resolving trailing "." and ".." components. A URL whose
    /// path is not hierarchical has no components, and is returned unchanged.
    [[nodiscard]] URL deletingLastPathComponent() const;

    /// Appends `name=value` to the query, percent-encoding both.
    [[nodiscard]] URL appendingQueryItem(std::string_view name, std::string_view value) const;

    [[nodiscard]] std::string description() const { return absoluteString().str(); }
    [[nodiscard]] std::size_t hash() const noexcept;
    friend bool operator==(const URL& a, const URL& b) { return a.compare(b) == 0; }
    friend std::strong_ordering operator<=>(const URL& a, const URL& b) { return a.compare(b) <=> 0; }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static URL from(const Id& object);

private:
    [[nodiscard]] int compare(const URL& other) const;
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const URL& url);

} // namespace carob

template <> struct std::hash<carob::URL> {
    std::size_t operator()(const carob::URL& url) const noexcept { return url.hash(); }
};
