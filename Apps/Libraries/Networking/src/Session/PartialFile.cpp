#include "PartialFile.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/detail/SymbolicLinks.h>
#include <carob/Runtime/Error.h>

#include <format>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace carob::detail {

PartialFile::~PartialFile() {
    if (ownsPaths_ && !canResume()) {
        ::unlink(statePath_.c_str());
        ::unlink(partialPath_.c_str());
    }
    if (descriptor_ >= 0)
        ::close(descriptor_);
}

void PartialFile::checkResult(long result) const {
    if (result < 0)
        throw Error(ErrorCode::io, "cannot write: " + std::generic_category().message(errno),
                    {.file = reportedPath_});
}

void PartialFile::open(const std::string& path, std::string_view url, bool isResumable) {
    if (path.empty() || path.contains('\0'))
        throw Error(ErrorCode::invalidArgument, "the download's path is empty or contains a zero byte");
    reportedPath_ = path;
    destination_ = std::filesystem::absolute(followSymbolicLinks(path));
    struct stat status{};
    const bool exists = ::lstat(destination_.c_str(), &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        throw Error(ErrorCode::io, "cannot download to a path that is not a regular file", {.file = path});
    if (exists)
        checkResult(::faccessat(AT_FDCWD, destination_.c_str(), W_OK, AT_EACCESS));
    partialPath_ = destination_.string() + ".partial";
    statePath_ = partialPath_ + "-state";
    lockPartialFile(exists ? 0600 : 0666); // The destination may be private.

    // The URL may contain a secret, so only its hash is stored.
    statePrefix_ = std::format("{:016x}\n", std::hash<std::string_view>()(url));
    if (!isResumable || ::access(statePath_.c_str(), R_OK) != 0)
        return;
    const Data state = Data::readFile(statePath_);
    if (state.view().starts_with(statePrefix_) &&
        state.view().find_first_of(std::string_view("\0\r\n", 3), statePrefix_.size()) ==
            std::string_view::npos)
        validator_ = state.view().substr(statePrefix_.size());
}

void PartialFile::lockPartialFile(mode_t mode) {
    descriptor_ = ::open(partialPath_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, mode);
    checkResult(descriptor_);
    const bool isLockedElsewhere = ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // Another download may have renamed the file between the open and the lock.
    struct stat opened{};
    struct stat current{};
    checkResult(::fstat(descriptor_, &opened));
    if (isLockedElsewhere || ::lstat(partialPath_.c_str(), &current) != 0 || current.st_ino != opened.st_ino)
        throw Error(ErrorCode::conflict, "another download is writing this file", {.file = reportedPath_});
    size_ = static_cast<std::uint64_t>(opened.st_size);
    ownsPaths_ = true;
}

void PartialFile::restart(std::string validator) {
    validator_.clear();
    ::unlink(statePath_.c_str());
    // The old bytes must be gone before the new validator is durable.
    if (std::exchange(size_, 0) != 0) {
        checkResult(::ftruncate(descriptor_, 0));
        checkResult(::fdatasync(descriptor_));
    }
    if (!validator.empty())
        Data::adopt(statePrefix_ + validator).writeFile(statePath_);
    validator_ = std::move(validator);
}

void PartialFile::append(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR)
            continue;
        checkResult(count);
        size_ += static_cast<std::uint64_t>(count);
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

void PartialFile::commit() {
    validator_.clear();
    ::unlink(statePath_.c_str());
    if (!renameToDestination())
        copyToDestination();
}

/// Returns false if a rename would lose an attribute of the destination other than its mode.
bool PartialFile::renameToDestination() {
    struct stat existing{};
    struct stat partial{};
    checkResult(::fstat(descriptor_, &partial));
    if (::lstat(destination_.c_str(), &existing) == 0) {
        if (existing.st_uid != partial.st_uid || existing.st_gid != partial.st_gid ||
            ::listxattr(destination_.c_str(), nullptr, 0) > 0 || ::flistxattr(descriptor_, nullptr, 0) > 0)
            return false;
        checkResult(::fchmod(descriptor_, existing.st_mode & ALLPERMS));
    }
    checkResult(::fsync(descriptor_));
    if (::rename(partialPath_.c_str(), destination_.c_str()) != 0)
        return false;
    ownsPaths_ = false;
    const int directory = ::open(destination_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) {
        checkResult(::syncfs(descriptor_));
    } else {
        ::close(std::exchange(descriptor_, directory));
        checkResult(::fsync(directory) != 0 && errno != EINVAL ? -1 : 0);
    }
    return true;
}

void PartialFile::copyToDestination() const {
    if (size_ == 0)
        return Data().writeFile(destination_);
    void* address = ::mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor_, 0);
    checkResult(address == MAP_FAILED ? -1 : 0);
    const std::shared_ptr<void> mapping(address, [size = size_](void* start) { ::munmap(start, size); });
    Data::adopt({static_cast<const char*>(address), size_}, mapping).writeFile(destination_);
}

} // namespace carob::detail
