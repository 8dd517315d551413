#pragma once

#include <optional>
#include <string>
#include <vector>

namespace command {

/// A file to search, or a directory that cannot be listed.
struct WalkEntry {
    std::string path;
    bool isArgument = false; ///< Whether the command line names it.
    int errorNumber = 0;     ///< The `errno` of a directory that cannot be listed.
};

/// Enumerates the regular files under directories, depth first and sorted by name. It follows a symbolic link
/// only if that is one of the given paths, and skips the kernel's `proc` and `sysfs` file systems.
class DirectoryWalk {
public:
    explicit DirectoryWalk(const std::vector<std::string>& paths);

    /// Returns nothing after the last entry.
    [[nodiscard]] std::optional<WalkEntry> takeNext();

private:
    struct PendingEntry {
        WalkEntry entry;
        bool isDirectory;
    };

    /// Adds the entries of the directory at `path`, and returns 0 or an `errno`.
    int listDirectory(const std::string& path);

    std::vector<PendingEntry> pending_; ///< The next entry is last.
};

} // namespace command
