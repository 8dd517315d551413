#include <carob/Kit/StandardDirectories.h>

#include "Environment.h"
#include "Files.h"

#include <carob/Runtime/Error.h>

#include <uv.h>

#include <ranges>

namespace carob {
namespace {

std::filesystem::path findHomeDirectory() {
    if (const std::string_view home = detail::getEnvironmentVariable("HOME"); home.starts_with('/'))
        return home;
    uv_passwd_t user;
    if (uv_os_get_passwd(&user) != 0)
        throw Error(ErrorCode::io, "cannot find the home directory: HOME is not an absolute path, and the "
                                   "user database has no entry");
    std::filesystem::path home = user.homedir;
    uv_os_free_passwd(&user);
    return home;
}

std::filesystem::path findUserDirectory(const char* variable, std::string_view relativePath) {
    const std::string_view value = detail::getEnvironmentVariable(variable);
    return value.starts_with('/') ? value : findHomeDirectory() / relativePath;
}

} // namespace

std::filesystem::path getStandardDirectory(StandardDirectory directory) {
    using enum StandardDirectory;
    switch (directory) {
    case home: return findHomeDirectory();
    case configuration: return findUserDirectory("XDG_CONFIG_HOME", ".config");
    case data: return findUserDirectory("XDG_DATA_HOME", ".local/share");
    case state: return findUserDirectory("XDG_STATE_HOME", ".local/state");
    case cache: return findUserDirectory("XDG_CACHE_HOME", ".cache");
    case runtime:
    case temporary: break;
    }
    const std::string_view value =
        detail::getEnvironmentVariable(directory == runtime ? "XDG_RUNTIME_DIR" : "TMPDIR");
    if (value.starts_with('/'))
        return value;
    return directory == runtime ? getStandardDirectory(state) : "/tmp";
}

std::filesystem::path createStandardDirectory(StandardDirectory directory,
                                              const std::filesystem::path& programName) {
    detail::requireContainedPath(programName);
    const std::filesystem::path path = getStandardDirectory(directory) / programName;
    detail::createPrivateDirectories(path);
    if (std::error_code error; !std::filesystem::is_directory(path, error)) {
        std::filesystem::create_directories(path, error);
        throw Error(ErrorCode::io, "cannot create the directory: " + error.message(), {.file = path});
    }
    return path;
}

std::vector<std::filesystem::path> getSearchDirectories(StandardDirectory directory) {
    std::vector directories{getStandardDirectory(directory)};
    const bool isData = directory == StandardDirectory::data;
    if (!isData && directory != StandardDirectory::configuration)
        return directories;
    std::string_view list = detail::getEnvironmentVariable(isData ? "XDG_DATA_DIRS" : "XDG_CONFIG_DIRS");
    if (list.empty())
        list = isData ? "/usr/local/share:/usr/share" : "/etc/xdg";
    for (const auto item : std::views::split(list, ':'))
        if (const std::string_view path(item); path.starts_with('/'))
            directories.emplace_back(path);
    return directories;
}

} // namespace carob
