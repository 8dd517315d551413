#pragma once

#include <carob/Kit/DirectoryWatcher.h>

#include "FileStamp.h"
#include "InotifyInstance.h"

namespace carob::detail {

/// The entries of a directory tree, with an inotify watch on each directory. Events only mark paths as dirty,
/// and refresh() finds the changes by comparing those paths with the file system. A directory is watched
/// before it is listed, so each of its entries is either listed or causes an event.
class DirectorySnapshot {
public:
    struct Difference {
        std::vector<DirectoryChange> changes;
        std::exception_ptr firstError; ///< The scan continues after an error.
    };

    /// `onEvent` is called after an event has marked a path. The entire tree starts dirty.
    DirectorySnapshot(const RunLoopRef& loop, const std::filesystem::path& root,
                      DirectoryWatcherOptions options, std::function<void()> onEvent);

    void markTreeDirty() { dirtyPaths_.try_emplace("", false); }
    [[nodiscard]] Difference refresh();

private:
    struct Entry {
        FileStamp stamp;
        bool isDirectory = false;
        std::uint64_t generation = 0; ///< The last refresh that found the entry.
        std::unique_ptr<InotifyInstance::Watch> watch;
    };

    void refreshSubtree(const std::string& top, Difference& difference);
    [[nodiscard]] Entry* refreshEntry(const std::string& path, std::vector<DirectoryChange>& changes);
    void scanDirectory(const std::string& path, Entry& entry, std::vector<std::string>& unvisitedPaths);
    [[nodiscard]] auto findDescendants(const std::string& path);
    void checkErrorNumber(int errorNumber, const std::string& path) const;

    const std::string root_; ///< Absolute, and ends with a slash.
    const DirectoryWatcherOptions options_;
    const std::function<void()> onEvent_;
    const std::shared_ptr<InotifyInstance> inotify_;
    std::map<std::string, Entry> entries_;   ///< By relative path, which is empty for the root.
    std::map<std::string, bool> dirtyPaths_; ///< The value is true if the file was written.
    std::uint64_t generation_ = 0;
};

} // namespace carob::detail
