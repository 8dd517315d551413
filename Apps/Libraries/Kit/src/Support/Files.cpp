#include "Files.h"

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <cerrno>
#include <format>

#include <sys/stat.h>
#include <unistd.h>

namespace carob::detail {

std::string makeAbsolutePath(const std::string& path) {
    if (path.empty() || path.contains('\0'))
        throw Error(ErrorCode::invalidArgument, "a file path cannot be empty or contain a zero byte");
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(path, error);
    if (error)
        throw Error(ErrorCode::io, "cannot find the working directory: " + error.message(), {.file = path});
    return absolute;
}

std::optional<Data> readFileIfAny(const std::string& path) {
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT)
        return std::nullopt;
    return Data::readFile(path);
}

void createPrivateDirectories(const std::filesystem::path& directory) {
    std::filesystem::path ancestor;
    for (const std::filesystem::path& component : directory)
        ::mkdir((ancestor /= component).c_str(), 0700);
}

void requireContainedPath(const std::filesystem::path& path) {
    if (path.empty() || path.is_absolute() || path.native().contains('\0') ||
        std::ranges::contains(path, ".."))
        throw Error(ErrorCode::invalidArgument,
                    std::format("invalid name {:?}; expected a relative path without '..'", path.native()));
}

} // namespace carob::detail
