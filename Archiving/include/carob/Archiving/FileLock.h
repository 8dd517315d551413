#pragma once

/// \file
/// Mutual exclusion between the writers of one file.

#include <carob/Runtime/Export.h>

#include <chrono>
#include <filesystem>
#include <memory>

namespace carob {

/// An advisory lock on one file, which keeps other writers from replacing it between a read and a write.
/// Documents, defaults and the command take it. Every path that leads to the file shares the lock. It creates
/// no lock file, is independent of `flock`, and is released when the process ends. On a file system without
/// locks it does nothing.
///
/// Threads: it also excludes other threads, and other locks of this thread.
class CAROB_EXPORT FileLock final {
public:
    /// Waits for the lock on `path`, which need not exist. The `timeout` restarts whenever another writer
    /// changes the file, so a long queue of writers does not exhaust it.
    /// Errors: timedOut, naming the file.
    explicit FileLock(const std::filesystem::path& path,
                      std::chrono::milliseconds timeout = std::chrono::seconds(10));
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// True if both paths denote one existing file, or one directory entry that does not exist yet.
CAROB_EXPORT [[nodiscard]] bool isSameFile(const std::filesystem::path& firstPath,
                                           const std::filesystem::path& secondPath);

} // namespace carob
