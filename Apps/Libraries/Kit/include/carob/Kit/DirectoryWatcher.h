#pragma once

/// \file
/// Notification of changes within a directory tree.

#include <carob/Kit/FileWatcher.h>
#include <carob/Notifications/Task.h>

#include <filesystem>
#include <vector>

namespace carob {

/// The net change of one entry of a watched tree. A rename is a removal and a creation.
struct DirectoryChange {
    std::filesystem::path path; ///< Relative to the watched directory.
    FileEvent event{};          ///< Never `modified` for a directory.
    bool isDirectory = false;   ///< False for a symbolic link to a directory.

    /// Compares all members.
    friend bool operator==(const DirectoryChange&, const DirectoryChange&) = default;
};

/// What a DirectoryWatcher watches, and how it batches changes.
struct DirectoryWatcherOptions {
    /// Whether the contents of subdirectories are watched too.
    bool isRecursive = true;

    /// A batch is reported once no event has occurred for this time.
    RunLoopRef::Duration debounceDelay = std::chrono::milliseconds(30);

    /// A batch is reported at most this long after its first event, even if events continue.
    RunLoopRef::Duration maxDelay = std::chrono::milliseconds(500);

    /// Receives a relative path, and returns true to exclude that entry and its contents.
    std::function<bool(const std::filesystem::path&)> shouldIgnore = {};
};

/// Reports batches of the files and directories that are created, modified or removed below a path, sorted by
/// path. It compares the tree with a snapshot, and scans all of it again if the kernel's event queue
/// overflows, so no change is lost. Symbolic links within the tree are not followed. The directory need not
/// exist yet, and may be replaced. A subdirectory that this user cannot read is skipped.
///
/// Threads: create, use and destroy it on one thread, on whose loop it scans and reports.
/// Re-entry: a callback may destroy it.
/// Errors: io if the path is not a directory or the tree cannot be watched, as when
/// `fs.inotify.max_user_watches` is exhausted. Later errors go to the loop's error handler.
class CAROB_EXPORT DirectoryWatcher final {
public:
    /// Scans the tree at `path`, whose present contents are not reported.
    explicit DirectoryWatcher(const std::filesystem::path& path, const DirectoryWatcherOptions& options = {});
    DirectoryWatcher(const DirectoryWatcher&) = delete;
    DirectoryWatcher& operator=(const DirectoryWatcher&) = delete;
    ~DirectoryWatcher();

    /// The watched path, as it was given.
    [[nodiscard]] const std::filesystem::path& path() const noexcept;

    /// Calls `handler` with each batch, which is never empty. Errors: invalidArgument for an empty `handler`.
    Subscription onChange(std::move_only_function<void(const std::vector<DirectoryChange>&)> handler) const;

    /// Returns the net changes since the previous result, or since construction, waiting until there are any.
    /// A loop over it misses nothing, and cancelling it loses nothing.
    /// Errors: cancelled if the watcher is destroyed first; invalidState on another thread.
    [[nodiscard]] Task<std::vector<DirectoryChange>> nextChanges() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace carob
