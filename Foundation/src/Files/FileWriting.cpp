/// \file
/// Data::writeFile(), through which the command, documents and defaults replace every file.

#include "FilePermissions.h"
#include "Support/Entropy.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/detail/SymbolicLinks.h>
#include <carob/Runtime/Error.h>

#include <cstdio>
#include <optional>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace carob {
namespace {

using detail::openDescriptor;
using detail::OpenFile;

constexpr const char* descriptorDirectory = "/proc/self/fd/";

/// A new file in the target's directory. The destructor removes it unless it has been renamed.
class TemporaryFile {
public:
    TemporaryFile(const std::string& reportedPath, const std::filesystem::path& directory, mode_t mode)
        : path_(directory / createRandomName()) {
        // An unnamed file disappears if the process is killed.
        int descriptor = ::access(descriptorDirectory, X_OK) == 0
                             ? openDescriptor(directory.c_str(), O_TMPFILE | O_WRONLY, mode)
                             : -1;
        hasName_ = descriptor < 0;
        if (hasName_)
            descriptor = openDescriptor(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL, mode);
        file_.emplace(reportedPath, "write", descriptor);
    }
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile() {
        if (hasName_)
            ::unlink(path_.c_str());
    }

    [[nodiscard]] const OpenFile& getFile() const noexcept { return *file_; }

    /// Flushes the contents to the disk, and gives the file a name if it has none.
    void commit() {
        file_->flushToDisk();
        if (hasName_)
            return;
        const std::string link = descriptorDirectory + std::to_string(file_->descriptor());
        file_->checkResult(::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW));
        hasName_ = true;
    }

    /// Returns false on failure, with `errno` set.
    [[nodiscard]] bool renameTo(const std::filesystem::path& target) noexcept {
        hasName_ = ::rename(path_.c_str(), target.c_str()) != 0;
        return !hasName_;
    }

private:
    static std::string createRandomName() {
        std::byte suffix[8];
        detail::fillWithEntropy(suffix);
        return ".carob-" + Data(std::span<const std::byte>(suffix)).hex();
    }

    std::filesystem::path path_;
    bool hasName_ = false;
    std::optional<OpenFile> file_;
};

/// `link` is an entry of a `/proc/<pid>/fd` directory. Opening it would start at offset 0 and fail for a
/// socket, so one of this process's descriptors is duplicated instead.
int openDescriptorLink(const std::filesystem::path& link) {
    std::error_code ignored;
    if (!std::filesystem::equivalent(link.parent_path(), descriptorDirectory, ignored) &&
        !std::filesystem::equivalent(link.parent_path(), "/proc/thread-self/fd", ignored))
        return openDescriptor(link.c_str(), O_WRONLY | O_APPEND);
    const int descriptor = std::stoi(link.filename());
    if (descriptor == STDOUT_FILENO)
        std::fflush(stdout);
    return ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

/// Overwrites the file's own inode, and restores its contents on failure. The part that extends the file is
/// written first, so that a full disk is detected before any existing byte changes.
void overwriteInPlace(const std::string& path, std::string_view bytes) {
    const Data oldContents = Data::readFile(path);
    const OpenFile file(path, "write", openDescriptor(path.c_str(), O_WRONLY));
    const auto writeAt = [&](std::size_t offset, std::string_view chunk) {
        file.checkResult(::lseek(file.descriptor(), static_cast<off_t>(offset), SEEK_SET));
        file.write(chunk);
    };
    const auto truncateAndFlush = [&](std::size_t size) {
        file.checkResult(::ftruncate(file.descriptor(), static_cast<off_t>(size)));
        file.flushToDisk();
    };
    const std::size_t overlap = std::min(oldContents.size(), bytes.size());
    try {
        writeAt(overlap, bytes.substr(overlap));
        writeAt(0, bytes.substr(0, overlap));
        truncateAndFlush(bytes.size());
    } catch (const Error&) {
        truncateAndFlush(oldContents.size());
        writeAt(0, oldContents.view());
        throw;
    }
}

/// A directory that can be written but not read cannot be opened, so its whole file system is flushed.
void flushDirectory(const std::string& path, const std::filesystem::path& directory, const OpenFile& member) {
    if (const int descriptor = openDescriptor(directory.c_str(), O_RDONLY | O_DIRECTORY); descriptor >= 0)
        OpenFile(path, "write", descriptor).flushToDisk();
    else
        member.checkResult(::syncfs(member.descriptor()));
}

void createFile(const std::string& path, const std::filesystem::path& target, std::string_view bytes,
                const std::string& permissionsSource) {
    TemporaryFile temporary(path, target.parent_path(), permissionsSource.empty() ? 0666 : 0600);
    if (!permissionsSource.empty()) // On failure the file stays private.
        static_cast<void>(detail::copyPermissions(permissionsSource.c_str(), temporary.getFile()));
    temporary.getFile().write(bytes);
    temporary.commit();
    if (!temporary.renameTo(target))
        detail::throwFileError(path, "write");
    flushDirectory(path, target.parent_path(), temporary.getFile());
}

void replaceFile(const std::string& path, const std::filesystem::path& target, std::string_view bytes) {
    const std::filesystem::path directory = target.parent_path();
    if (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) // rename(2) does not check this.
        detail::throwFileError(path, "write");
    if (::faccessat(AT_FDCWD, directory.c_str(), W_OK, AT_EACCESS) != 0)
        return overwriteInPlace(path, bytes);

    TemporaryFile temporary(path, directory, 0600);
    temporary.getFile().write(bytes); // Before the mode is set, because a write clears its set-ID bits.
    const bool isEquivalent = detail::copyPermissions(target.c_str(), temporary.getFile());
    temporary.commit();
    if (isEquivalent && temporary.renameTo(target))
        return flushDirectory(path, directory, temporary.getFile());
    if (isEquivalent && errno != EBUSY) // EBUSY means that the target is a mount point.
        detail::throwFileError(path, "write");
    // If the process is killed during the overwrite, the temporary file remains with the complete contents.
    overwriteInPlace(path, bytes);
}

} // namespace

void Data::writeFile(const std::filesystem::path& file, const FileWriteOptions& options) const {
    const std::string& path = file.native();
    detail::validatePath(path);
    detail::validatePath(options.permissionsFrom.native());
    if (path.empty())
        detail::throwFileError(path, "write", ENOENT);
    const std::filesystem::path target = detail::followSymbolicLinks(path);
    struct stat status{};
    if (::lstat(target.c_str(), &status) != 0) {
        if (errno != ENOENT)
            detail::throwFileError(path, "write");
        createFile(path, target, view(), options.permissionsFrom.native());
    } else if (S_ISREG(status.st_mode)) {
        replaceFile(path, target, view());
    } else {
        const int descriptor =
            S_ISLNK(status.st_mode) ? openDescriptorLink(target) : openDescriptor(path.c_str(), O_WRONLY);
        OpenFile(path, "write", descriptor).write(view());
    }
}

} // namespace carob
