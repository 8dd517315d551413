/// \file
/// A file is replaced by renaming and may not exist yet, so a lock on its inode is not enough. A FileLock
/// therefore locks two bytes: one in the directory, at an offset derived from the file's name, and one in the
/// file, for writers that reach the same inode through a bind mount or a hard link.

#include <carob/Archiving/FileLock.h>
#include <carob/Foundation/detail/SymbolicLinks.h>
#include <carob/Runtime/Error.h>

#include <cstdint>
#include <format>
#include <limits>
#include <optional>
#include <random>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace carob {
namespace detail {

/// An exclusive lock on one byte of a file or a directory. A write lock needs a writable descriptor, which a
/// directory cannot have. So each contender takes a shared lock, and owns the byte if no other lock overlaps.
class ByteLock {
public:
    ByteLock(const std::filesystem::path& path, off_t offset) noexcept
        : descriptor_(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)), offset_(offset) {}
    ByteLock(const ByteLock&) = delete;
    ByteLock& operator=(const ByteLock&) = delete;
    ~ByteLock() {
        if (descriptor_ < 0)
            return;
        // A forked child shares the lock, so it must neither release it nor keep it alive.
        if (::getpid() == ownerProcess_)
            control(F_OFD_SETLK, F_UNLCK);
        ::close(descriptor_);
    }

    /// Also returns true if the path cannot be locked at all.
    [[nodiscard]] bool tryLock() const noexcept {
        if (!control(F_OFD_SETLK, F_RDLCK))
            return errno != EAGAIN;
        return control(F_OFD_GETLK, F_WRLCK).value_or(F_UNLCK) == F_UNLCK;
    }

private:
    /// Returns the lock type that fcntl(2) leaves in its argument, or nothing on failure.
    std::optional<short> control(int command, short type) const noexcept {
        struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = offset_, .l_len = 1, .l_pid = 0};
        return ::fcntl(descriptor_, command, &range) == 0 ? std::optional(range.l_type) : std::nullopt;
    }

    int descriptor_;
    off_t offset_;
    pid_t ownerProcess_ = ::getpid();
};

} // namespace detail

namespace {

/// FNV-1a, because every process and every release must derive the same offset from `name`.
off_t computeLockOffset(std::string_view name) noexcept {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : name)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return static_cast<off_t>(hash >> 2);
}

/// Differs after a file has been written, replaced or created.
struct FileVersion {
    ino_t inode = 0;
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;

    bool operator==(const FileVersion&) const = default;
};

/// All zero unless `path` is a regular file.
FileVersion readFileVersion(const std::filesystem::path& path) noexcept {
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return {};
    return {status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

} // namespace

struct [[gnu::visibility("hidden")]] FileLock::State {
    std::optional<detail::ByteLock> entryLock;
    std::optional<detail::ByteLock> inodeLock;

    bool tryLock(const std::filesystem::path& target) {
        constexpr off_t inodeLockOffset = std::numeric_limits<off_t>::max() - 1;
        if (entryLock.emplace(target.parent_path(), computeLockOffset(target.filename().native()))
                .tryLock() &&
            (readFileVersion(target) == FileVersion{} ||
             inodeLock.emplace(target, inodeLockOffset).tryLock()))
            return true;
        inodeLock.reset();
        entryLock.reset();
        return false;
    }
};

FileLock::FileLock(const std::filesystem::path& path, std::chrono::milliseconds timeout)
    : state_(std::make_unique<State>()) {
    using Clock = std::chrono::steady_clock;
    const std::filesystem::path target = detail::followSymbolicLinks(path);
    FileVersion version = readFileVersion(target);
    Clock::time_point startTime = Clock::now();
    // Contenders that collide both back off, so their delays must differ.
    std::minstd_rand random(static_cast<std::uint32_t>(startTime.time_since_epoch().count() + ::gettid()));
    for (unsigned maxDelay = 200; !state_->tryLock(target); maxDelay = std::min(2 * maxDelay, 20'000U)) {
        if (const FileVersion current = readFileVersion(target); current != version) {
            version = current;
            startTime = Clock::now();
        } else if (std::chrono::floor<std::chrono::milliseconds>(Clock::now() - startTime) >= timeout) {
            throw Error(ErrorCode::timedOut,
                        std::format("cannot lock the file: another writer has held its lock for {} ms",
                                    timeout.count()),
                        {.file = path.string()});
        }
        std::this_thread::sleep_for(std::chrono::microseconds(random() % maxDelay));
    }
}

FileLock::~FileLock() = default;

bool isSameFile(const std::filesystem::path& firstPath, const std::filesystem::path& secondPath) {
    const std::filesystem::path first = detail::followSymbolicLinks(firstPath);
    const std::filesystem::path second = detail::followSymbolicLinks(secondPath);
    std::error_code ignored;
    return std::filesystem::equivalent(first, second, ignored) ||
           (first.filename() == second.filename() &&
            std::filesystem::equivalent(first.parent_path(), second.parent_path(), ignored));
}

} // namespace carob
