#include "Support/URLCharacters.h"
#include "URLParts.h"

#include <carob/Runtime/Error.h>

#include <filesystem>
#include <format>

namespace carob {
namespace {

/// Returns the path of the directory that contains the last component of `path`.
std::string getParentPath(std::string_view path) {
    // Each ".." cancels one more component, and "." none.
    const bool isAbsolute = path.starts_with('/');
    std::size_t levelCount = path.empty() ? 0 : 1;
    while (levelCount > 0 && path.find_first_not_of('/') != path.npos) {
        path = path.substr(0, path.find_last_not_of('/') + 1);
        const std::size_t start = path.rfind('/') + 1;
        const std::string component = URL::percentDecode(path.substr(start));
        path = path.substr(0, start);
        if (component == "..")
            ++levelCount;
        else if (component != ".")
            --levelCount;
    }
    std::string parent(path);
    for (; !isAbsolute && levelCount > 0; --levelCount)
        parent += "../";
    return parent;
}

/// Returns the last non-empty segment of the path, still percent-encoded, as a view into the path.
std::string_view findLastSegment(const detail::URLView& view) {
    const std::string_view path = view.isOpaque() ? "" : view.getPath();
    const std::string_view trimmedPath = path.substr(0, path.find_last_not_of('/') + 1);
    return trimmedPath.substr(trimmedPath.rfind('/') + 1);
}

bool isDotSegment(std::string_view name) noexcept {
    return name == "." || name == "..";
}

/// Returns the offset of the dot that starts the extension of the decoded `name`, or `npos`.
std::size_t findExtensionDot(std::string_view name) noexcept {
    const std::size_t dot = name.rfind('.');
    return dot == 0 || dot + 1 == name.size() ? name.npos : dot;
}

/// Returns the URL of `view` with `replacement` instead of `part`, which is a view into its text.
URL replaceURLText(const detail::URLView& view, std::string_view part, std::string_view replacement) {
    std::string text(view.text);
    text.replace(static_cast<std::size_t>(part.data() - view.text.data()), part.size(), replacement);
    return URL(String::fromValidUTF8(text));
}

/// Removes the dot segments of a relative `path`, and keeps the ".." segments that have nothing to remove.
std::string standardizeRelativePath(std::string_view path) {
    std::string result;
    std::size_t depth = 0;
    for (std::string_view remaining = path; !remaining.empty();) {
        const std::string_view segment = remaining.substr(0, remaining.find('/'));
        remaining = detail::skipDelimiter(remaining, segment.size() + 1);
        if (segment == ".." && depth == 0)
            result += "../";
        else if (segment == "..")
            --depth;
        else if (segment != ".")
            ++depth;
    }
    const std::string normalized = detail::removeDotSegments('/' + std::string(path)).substr(1);
    // An empty path would refer to the base itself, and a leading slash to the root.
    if (result.empty() && (normalized.empty() || normalized.starts_with('/')))
        result = "./";
    return result + normalized;
}

} // namespace

URL URL::fromFilePath(const std::filesystem::path& path, bool isDirectory) {
    std::error_code error;
    std::string absolute = std::filesystem::absolute(path, error).string();
    if (error)
        throw Error(ErrorCode::io, "cannot make the path absolute: " + error.message(),
                    {.file = path.string()});
    if (isDirectory && !absolute.ends_with('/'))
        absolute += '/';
    return URL("file://" + percentEncode(absolute, detail::urlCharacters::path));
}

std::vector<std::string> URL::pathComponents() const {
    const detail::URLView view = detail::getAbsoluteView(*this);
    std::vector<std::string> components;
    if (!view.isOpaque())
        for (const std::string_view component : detail::splitURLPart(view.getPath(), '/'))
            components.push_back(percentDecode(component));
    return components;
}

std::string URL::lastPathComponent() const {
    return percentDecode(findLastSegment(detail::getAbsoluteView(*this)));
}

std::string URL::pathExtension() const {
    const std::string name = lastPathComponent();
    const std::size_t dot = findExtensionDot(name);
    return dot == name.npos ? "" : name.substr(dot + 1);
}

bool URL::hasDirectoryPath() const {
    const detail::URLView view = detail::getAbsoluteView(*this);
    return !view.isOpaque() && (view.getPath().ends_with('/') || isDotSegment(findLastSegment(view)));
}

URL URL::appendingPathComponent(std::string_view name, bool isDirectory) const {
    if (isDotSegment(name))
        throw Error(ErrorCode::invalidArgument, std::format("a path component cannot be \"{}\"", name));
    const detail::URLView view = detail::getAbsoluteView(*this);
    if (view.isOpaque())
        throw Error(ErrorCode::invalidArgument, "cannot append a path component to " + description() +
                                                    ", whose path is not hierarchical");
    const std::string_view path = view.getPath();
    std::string suffix = (path.empty() ? !view.getAuthority().empty() : !path.ends_with('/')) ? "/" : "";
    detail::appendPercentEncoded(suffix, name, detail::urlCharacters::pathComponent);
    if (isDirectory && !name.empty())
        suffix += '/';
    return replaceURLText(view, path.substr(path.size()), suffix);
}

URL URL::deletingLastPathComponent() const {
    const detail::URLView view = detail::getAbsoluteView(*this);
    if (view.isOpaque())
        return *this;
    detail::URLParts parts(view);
    parts.path = getParentPath(parts.path);
    return URL(parts.buildText());
}

URL URL::appendingPathExtension(std::string_view extension) const {
    if (extension.empty())
        return *this;
    if (extension.contains('/') || extension.ends_with('.'))
        throw Error(ErrorCode::invalidArgument,
                    std::format("the path extension \"{}\" contains a slash or ends with a dot", extension));
    const detail::URLView view = detail::getAbsoluteView(*this);
    const std::string_view segment = findLastSegment(view);
    if (segment.empty() || isDotSegment(percentDecode(segment)))
        throw Error(ErrorCode::invalidArgument,
                    "cannot append a path extension to " + description() + ", whose path has no file name");
    std::string suffix = ".";
    detail::appendPercentEncoded(suffix, extension, detail::urlCharacters::pathComponent);
    return replaceURLText(view, segment.substr(segment.size()), suffix);
}

URL URL::deletingPathExtension() const {
    const detail::URLView view = detail::getAbsoluteView(*this);
    const std::string_view segment = findLastSegment(view);
    const std::string name = percentDecode(segment);
    const std::size_t dot = findExtensionDot(name);
    if (dot == name.npos || isDotSegment(std::string_view(name).substr(0, dot)))
        return *this;
    // The dot may be escaped. Adding 1 turns `npos` into 0.
    const std::size_t encodedDot =
        std::max({segment.rfind('.') + 1, segment.rfind("%2E") + 1, segment.rfind("%2e") + 1}) - 1;
    return replaceURLText(view, segment.substr(encodedDot), "");
}

URL URL::standardized() const {
    const detail::URLView view = detail::getAbsoluteView(*this);
    if (view.isOpaque() || !view.getPath().contains('.'))
        return baseURL().empty() ? *this : absoluteURL();
    detail::URLParts parts(view);
    parts.path = parts.path.starts_with('/') ? detail::removeDotSegments(parts.path)
                                             : standardizeRelativePath(parts.path);
    return URL(parts.buildText());
}

} // namespace carob
