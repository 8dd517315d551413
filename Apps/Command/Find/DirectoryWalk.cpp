#include "DirectoryWalk.h"

#include <algorithm>
#include <cerrno>
#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <memory>
#include <ranges>
#include <string_view>
#include <sys/stat.h>
#include <sys/vfs.h>

namespace command {

DirectoryWalk::DirectoryWalk(const std::vector<std::string>& paths) {
    for (const std::string& path : paths | std::views::reverse) {
        struct stat status{};
        pending_.push_back(
            {{path, true}, path != "-" && ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)});
    }
}

std::optional<WalkEntry> DirectoryWalk::takeNext() {
    while (!pending_.empty()) {
        PendingEntry next = std::move(pending_.back());
        pending_.pop_back();
        if (next.isDirectory)
            next.entry.errorNumber = listDirectory(next.entry.path);
        if (!next.isDirectory || next.entry.errorNumber != 0)
            return std::move(next.entry);
    }
    return std::nullopt;
}

// std::filesystem::directory_iterator parses each path into components, which costs as much as reading a
// small file.
int DirectoryWalk::listDirectory(const std::string& path) {
    const auto closeDirectory = [](DIR* opened) { ::closedir(opened); };
    const std::unique_ptr<DIR, decltype(closeDirectory)> directory(::opendir(path.c_str()));
    if (!directory)
        return errno;
    const int descriptor = ::dirfd(directory.get());
    if (struct statfs fileSystem{};
        ::fstatfs(descriptor, &fileSystem) == 0 &&
        (fileSystem.f_type == PROC_SUPER_MAGIC || fileSystem.f_type == SYSFS_MAGIC))
        return 0;

    const std::string prefix = path.ends_with('/') ? path : path + '/';
    const auto firstIndex = static_cast<std::ptrdiff_t>(pending_.size());
    const auto readEntry = [&] {
        errno = 0;
        return ::readdir(directory.get());
    };
    while (const dirent* entry = readEntry()) {
        const std::string_view name = entry->d_name;
        unsigned type = entry->d_type;
        if (struct stat status{}; type == DT_UNKNOWN)
            type = ::fstatat(descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0
                       ? IFTODT(status.st_mode)
                       : unsigned{DT_REG};
        if (type != DT_REG && (type != DT_DIR || name == "." || name == ".."))
            continue;
        std::string entryPath;
        entryPath.reserve(prefix.size() + name.size());
        entryPath.append(prefix).append(name);
        pending_.push_back({{std::move(entryPath)}, type == DT_DIR});
    }
    const int errorNumber = errno;
    std::sort(pending_.begin() + firstIndex, pending_.end(),
              [](const PendingEntry& a, const PendingEntry& b) { return a.entry.path > b.entry.path; });
    return errorNumber;
}

} // namespace command
