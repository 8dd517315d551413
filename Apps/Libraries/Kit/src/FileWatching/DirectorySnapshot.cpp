#include "DirectorySnapshot.h"

#include "Support/Files.h"

#include <carob/Runtime/Error.h>

#include <ranges>

namespace carob::detail {
namespace {

std::string joinRelativePath(const std::string& directory, std::string_view name) {
    return directory.empty() ? std::string(name) : (directory + '/').append(name);
}

std::string getRelativeParent(const std::string& path) {
    const std::size_t slash = path.rfind('/');
    return path.substr(0, slash == std::string::npos ? 0 : slash);
}

} // namespace

DirectorySnapshot::DirectorySnapshot(const RunLoopRef& loop, const std::filesystem::path& root,
                                     DirectoryWatcherOptions options, std::function<void()> onEvent)
    : root_(std::filesystem::path(makeAbsolutePath(root)) / ""), options_(std::move(options)),
      onEvent_(std::move(onEvent)), inotify_(InotifyInstance::acquire(loop, root)) {
    markTreeDirty();
}

auto DirectorySnapshot::findDescendants(const std::string& path) {
    if (path.empty())
        return std::ranges::subrange(entries_.upper_bound(path), entries_.end());
    return std::ranges::subrange(entries_.lower_bound(path + '/'),
                                 entries_.lower_bound(path + char{'/' + 1}));
}

DirectorySnapshot::Difference DirectorySnapshot::refresh() {
    ++generation_;
    Difference difference;
    // A directory sorts before its contents, so a path that its scan has covered is skipped.
    for (const auto& [path, wasWritten] : dirtyPaths_) {
        const auto parent = entries_.find(getRelativeParent(path));
        if (path.empty() || (parent != entries_.end() && parent->second.isDirectory &&
                             parent->second.generation != generation_))
            refreshSubtree(path, difference);
    }
    dirtyPaths_.clear();
    return difference;
}

void DirectorySnapshot::refreshSubtree(const std::string& top, Difference& difference) {
    for (std::vector<std::string> unvisitedPaths{top}; !unvisitedPaths.empty();) {
        const std::string path = std::move(unvisitedPaths.back());
        unvisitedPaths.pop_back();
        try {
            Entry* entry = refreshEntry(path, difference.changes);
            if (entry && entry->isDirectory && (options_.isRecursive || path.empty()))
                scanDirectory(path, *entry, unvisitedPaths);
        } catch (...) {
            if (!difference.firstError)
                difference.firstError = std::current_exception();
            // Entries that could not be examined are not reported as removed.
            if (const auto entry = entries_.find(path); entry != entries_.end())
                entry->second.generation = generation_;
            for (auto& [descendantPath, entry] : findDescendants(path))
                entry.generation = generation_;
        }
    }

    const auto removeIfMissing = [&](auto position) {
        const auto& [path, entry] = *position;
        if (entry.generation == generation_)
            return std::next(position);
        if (!path.empty())
            difference.changes.emplace_back(path, FileEvent::removed, entry.isDirectory);
        return entries_.erase(position);
    };
    for (auto [position, end] = findDescendants(top); position != end;)
        position = removeIfMissing(position);
    if (const auto position = entries_.find(top); position != entries_.end())
        removeIfMissing(position);
}

/// Returns null if the entry does not exist or is ignored.
DirectorySnapshot::Entry* DirectorySnapshot::refreshEntry(const std::string& path,
                                                          std::vector<DirectoryChange>& changes) {
    if (!path.empty() && options_.shouldIgnore && options_.shouldIgnore(path))
        return nullptr;
    struct stat status{};
    if (::lstat((root_ + path).c_str(), &status) != 0) { // The root's final slash follows a link to it.
        checkErrorNumber(errno, path);
        return nullptr;
    }
    const bool isDirectory = S_ISDIR(status.st_mode);
    const FileStamp stamp(status);
    auto [position, isCreated] = entries_.try_emplace(path);
    Entry& entry = position->second;
    if (!isCreated && entry.isDirectory != isDirectory) {
        changes.emplace_back(path, FileEvent::removed, entry.isDirectory);
        entry.watch.reset();
        isCreated = true;
    }
    // Two writes within one tick of the clock leave the same stamp.
    const auto dirty = dirtyPaths_.find(path);
    const bool isModified =
        !isDirectory && (stamp != entry.stamp || (dirty != dirtyPaths_.end() && dirty->second));
    if (!path.empty() && (isCreated || isModified))
        changes.emplace_back(path, isCreated ? FileEvent::created : FileEvent::modified, isDirectory);
    entry.stamp = stamp;
    entry.isDirectory = isDirectory;
    entry.generation = generation_;
    return &entry;
}

void DirectorySnapshot::scanDirectory(const std::string& path, Entry& entry,
                                      std::vector<std::string>& unvisitedPaths) {
    constexpr std::uint32_t events = IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB;
    const auto handler = [this, path](std::uint32_t mask, std::string_view name) {
        if (mask & IN_Q_OVERFLOW)
            markTreeDirty();
        else if (mask & IN_UNMOUNT)
            dirtyPaths_.try_emplace(path, false);
        else if (!name.empty())
            dirtyPaths_[joinRelativePath(path, name)] |= (mask & (IN_MODIFY | IN_CREATE | IN_MOVED_TO)) != 0;
        else
            return; // The parent's watch reports an event of the directory itself.
        onEvent_();
    };
    // The watch is always added again, because a recreated directory may have its predecessor's inode number.
    const std::string absolute = root_ + path;
    auto watch = std::make_unique<InotifyInstance::Watch>(*inotify_, absolute,
                                                          events | IN_ONLYDIR | IN_DONT_FOLLOW, handler);
    checkErrorNumber(watch->getErrorNumber(), path);
    entry.watch = std::move(watch);

    std::error_code error;
    for (std::filesystem::directory_iterator item(absolute, error), end; item != end; item.increment(error))
        unvisitedPaths.push_back(joinRelativePath(path, item->path().filename().native()));
    checkErrorNumber(error.value(), path);
}

void DirectorySnapshot::checkErrorNumber(int errorNumber, const std::string& path) const {
    if (errorNumber == 0 || errorNumber == ENOENT || errorNumber == ENOTDIR ||
        (errorNumber == EACCES && !path.empty()))
        return;
    throw Error(ErrorCode::io,
                "cannot watch: " + (errorNumber == ENOSPC
                                        ? "the limit fs.inotify.max_user_watches is exhausted"
                                        : std::generic_category().message(errorNumber)),
                {.file = root_ + path});
}

} // namespace carob::detail
