#pragma once

#include <cerrno>
#include <cstddef>
#include <string>
#include <string_view>

#include <sys/types.h>

namespace carob::detail {

/// Throws an io Error that reads `path: cannot <action>: <text of errorNumber>`.
[[noreturn]] void throwFileError(const std::string& path, const char* action, int errorNumber = errno);

/// Errors: invalidArgument if `path` contains a zero byte, at which the system would truncate it.
void validatePath(const std::string& path);

/// Calls open(2) with O_CLOEXEC, and retries after a signal. Returns -1 on failure, with `errno` set.
int openDescriptor(const char* path, int flags, mode_t mode = 0) noexcept;

/// Owns a file descriptor. Its errors name `reportedPath`, the path that the user gave, and `action`.
class OpenFile {
public:
    /// Errors: io, from `errno`, if `descriptor` is negative.
    OpenFile(const std::string& reportedPath, const char* action, int descriptor);
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile();

    [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

    /// Throws an io Error, from `errno`, if the `result` of a system call is negative.
    void checkResult(ssize_t result) const;

    /// Reads at most `size` bytes, and returns their count, which is 0 at the end of the file.
    std::size_t read(char* bytes, std::size_t size) const;

    /// Writes all of `bytes` at the current offset.
    void write(std::string_view bytes) const;

    void flushToDisk() const;

private:
    bool shouldRetry(short pollEvent) const noexcept;

    const std::string& reportedPath_;
    const char* action_;
    int descriptor_;
};

} // namespace carob::detail
