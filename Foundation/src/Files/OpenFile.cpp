#include "OpenFile.h"

#include <carob/Runtime/Error.h>

#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace carob::detail {

void throwFileError(const std::string& path, const char* action, int errorNumber) {
    throw Error(ErrorCode::io,
                std::string("cannot ") + action + ": " + std::generic_category().message(errorNumber),
                {.file = path});
}

void validatePath(const std::string& path) {
    if (path.contains('\0'))
        throw Error(ErrorCode::invalidArgument, "a file path cannot contain a zero byte");
}

int openDescriptor(const char* path, int flags, mode_t mode) noexcept {
    int descriptor = 0;
    do
        descriptor = ::open(path, flags | O_CLOEXEC, mode);
    while (descriptor < 0 && errno == EINTR);
    return descriptor;
}

OpenFile::OpenFile(const std::string& reportedPath, const char* action, int descriptor)
    : reportedPath_(reportedPath), action_(action), descriptor_(descriptor) {
    checkResult(descriptor);
}

OpenFile::~OpenFile() {
    ::close(descriptor_);
}

void OpenFile::checkResult(ssize_t result) const {
    if (result < 0)
        throwFileError(reportedPath_, action_);
}

/// An inherited descriptor may be non-blocking, so EAGAIN waits for `pollEvent`.
bool OpenFile::shouldRetry(short pollEvent) const noexcept {
    if (errno != EAGAIN)
        return errno == EINTR;
    pollfd request{.fd = descriptor_, .events = pollEvent, .revents = 0};
    return ::poll(&request, 1, -1) >= 0 || errno == EINTR;
}

std::size_t OpenFile::read(char* bytes, std::size_t size) const {
    ssize_t count = 0;
    do
        count = ::read(descriptor_, bytes, size);
    while (count < 0 && shouldRetry(POLLIN));
    checkResult(count);
    return static_cast<std::size_t>(count);
}

void OpenFile::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && shouldRetry(POLLOUT))
            continue;
        checkResult(count);
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

void OpenFile::flushToDisk() const {
    if (::fsync(descriptor_) != 0 && errno != EINVAL) // Some file systems do not support flushing.
        checkResult(-1);
}

} // namespace carob::detail
