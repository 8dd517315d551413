#include "SocketFile.h"

#include "Addresses.h"

#include <uv.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace carob::detail {
namespace {

void removeAbandonedSocket(const sockaddr_un& address) noexcept {
    struct stat file{};
    if (::lstat(address.sun_path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return;
    // A datagram socket gets EPROTOTYPE from a live listener, which therefore sees no connection.
    const int probe = ::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return;
    if (::connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
        errno == ECONNREFUSED)
        ::unlink(address.sun_path);
    ::close(probe);
}

} // namespace

SocketFile::SocketFile(int descriptor, const Endpoint& endpoint) : ownerProcess_(::getpid()) {
    const std::filesystem::path path = std::filesystem::path(".") / endpoint.path();
    name_ = path.filename();
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    endpoint.path().copy(address.sun_path, sizeof address.sun_path - 1);
    removeAbandonedSocket(address);
    if (::bind(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        throw createSocketError("listen on", endpoint, uv_translate_sys_error(errno));
    directory_ = ::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    identity_ = readIdentity();
}

SocketFile::~SocketFile() {
    if (directory_ < 0)
        return;
    if (::getpid() == ownerProcess_ && readIdentity() == identity_)
        ::unlinkat(directory_, name_.c_str(), 0);
    ::close(directory_);
}

int SocketFile::setPermissions(std::filesystem::perms permissions) const noexcept {
    const auto mode = static_cast<mode_t>(permissions & std::filesystem::perms::all);
    return ::fchmodat(directory_, name_.c_str(), mode, AT_SYMLINK_NOFOLLOW) == 0 ? 0 : errno;
}

std::pair<dev_t, ino_t> SocketFile::readIdentity() const noexcept {
    struct stat status{};
    ::fstatat(directory_, name_.c_str(), &status, AT_SYMLINK_NOFOLLOW);
    return {status.st_dev, status.st_ino};
}

} // namespace carob::detail
