#include "RecoveryFile.h"

#include "Support/Files.h"

#include <carob/Kit/StandardDirectories.h>

#include <cerrno>
#include <format>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace carob::detail {
namespace {

/// Returns an empty string if the user has no home directory.
std::string findStateDirectory() {
    try {
        return getStandardDirectory(StandardDirectory::state);
    } catch (const Error&) {
        return {};
    }
}

} // namespace

std::string writeNumberedFile(const std::filesystem::path& basePath, std::string_view extension,
                              const Data& bytes) {
    constexpr std::size_t maxBaseNameSize = 230; // The suffix must fit within the limit of 255 bytes.
    const std::string prefix =
        basePath.parent_path() / basePath.filename().native().substr(0, maxBaseNameSize);
    for (int number = 1;; ++number) {
        std::string path = std::format("{}.{}-{}", prefix, extension, number);
        // Exclusive creation reserves the name against other writers, and follows no symbolic link.
        const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (const int code = errno; descriptor < 0) {
            if (code == EEXIST)
                continue;
            throw Error(ErrorCode::io, "cannot write: " + std::generic_category().message(code),
                        {.file = path});
        }
        ::close(descriptor);
        try {
            bytes.writeFile(path);
        } catch (...) {
            ::unlink(path.c_str());
            throw;
        }
        return path;
    }
}

RecoveryFile::RecoveryFile(std::string originalPath)
    : originalPath_(std::move(originalPath)), stateDirectory_(findStateDirectory()),
      temporaryDirectory_(getStandardDirectory(StandardDirectory::temporary)) {}

void RecoveryFile::write(const Data& bytes, std::string_view extension) {
    isCurrent_ = false;
    const bool isReplaceable = isIntact();
    try {
        if (isReplaceable && bytes != contents_)
            bytes.writeFile(path_);
        isCurrent_ = isReplaceable;
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): another directory may accept a new file.
    }
    if (!isCurrent_) {
        std::string newPath = createFile(bytes, extension);
        if (newPath.empty())
            return;
        if (isReplaceable)
            ::unlink(path_.c_str());
        path_ = std::move(newPath);
        isCurrent_ = true;
    }
    contents_ = bytes;
}

void RecoveryFile::remove() {
    if (isIntact())
        ::unlink(path_.c_str());
    path_.clear();
    contents_ = {};
    isCurrent_ = false;
}

Error RecoveryFile::annotateError(const Error& error) const {
    const std::string result = isCurrent_      ? "the unsaved changes are in " + path_
                               : path_.empty() ? "no recovery file could be written"
                                               : "only earlier unsaved changes are in " + path_;
    return {error.code(), std::format("{}; {}", error.message(), result), error.location()};
}

bool RecoveryFile::isIntact() const {
    try {
        return !path_.empty() && Data::readFile(path_) == contents_;
    } catch (const Error&) {
        return false;
    }
}

// Returns an empty string if every directory fails.
std::string RecoveryFile::createFile(const Data& bytes, std::string_view extension) const {
    const std::filesystem::path original = originalPath_;
    const auto tryDirectory = [&](const std::filesystem::path& directory) -> std::string {
        try {
            return writeNumberedFile(directory / original.filename(), extension, bytes);
        } catch (const Error&) {
            return {};
        }
    };
    std::string path = tryDirectory(original.parent_path());
    if (path.empty() && !stateDirectory_.empty()) {
        const std::string directory = stateDirectory_ + "/carob/recovery";
        createPrivateDirectories(directory);
        path = tryDirectory(directory);
    }
    return path.empty() ? tryDirectory(temporaryDirectory_) : path;
}

} // namespace carob::detail
