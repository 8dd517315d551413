#pragma once

#include <sys/stat.h>

namespace carob::detail {

/// The attributes of a file that change when it is written or replaced.
struct FileStamp {
    FileStamp() noexcept = default;
    explicit FileStamp(const struct stat& status) noexcept
        : device(status.st_dev), inode(status.st_ino), size(status.st_size),
          modificationSeconds(status.st_mtim.tv_sec), modificationNanoseconds(status.st_mtim.tv_nsec) {}

    friend bool operator==(const FileStamp&, const FileStamp&) = default;

    dev_t device = 0;
    ino_t inode = 0;
    off_t size = 0;
    time_t modificationSeconds = 0;
    long modificationNanoseconds = 0;
};

} // namespace carob::detail
