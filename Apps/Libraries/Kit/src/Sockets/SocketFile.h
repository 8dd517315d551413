#pragma once

#include <carob/Kit/Endpoint.h>

#include <filesystem>

#include <sys/types.h>

namespace carob::detail {

/// The file of a bound Unix socket. The destructor unlinks it, unless its path has since been taken by
/// another file or the process has forked. Destroy it before closing the socket, which pins the inode number.
class SocketFile {
public:
    /// Binds `descriptor` to the path of `endpoint`, replacing a socket file on which nothing listens.
    /// Errors: io.
    SocketFile(int descriptor, const Endpoint& endpoint);
    SocketFile(const SocketFile&) = delete;
    SocketFile& operator=(const SocketFile&) = delete;
    ~SocketFile();

    /// Sets the file's mode, and returns 0 or an `errno` value. A symbolic link in its place is not followed.
    [[nodiscard]] int setPermissions(std::filesystem::perms permissions) const noexcept;

private:
    /// The device and inode of the file that has the socket's name, or zeros.
    [[nodiscard]] std::pair<dev_t, ino_t> readIdentity() const noexcept;

    std::filesystem::path name_;
    int directory_ = -1; ///< Unlike a relative path, it is not affected by `chdir`.
    std::pair<dev_t, ino_t> identity_;
    pid_t ownerProcess_;
};

} // namespace carob::detail
