#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace carob::detail {

/// The file `<path>.partial` that a download writes, locked against other downloads. While it can be resumed,
/// `<path>.partial-state` holds a hash of the URL and the response's validator.
///
/// The destructor removes both files unless the download can be resumed. Every function blocks on the disk.
class PartialFile {
public:
    PartialFile() = default;
    PartialFile(const PartialFile&) = delete;
    PartialFile& operator=(const PartialFile&) = delete;
    ~PartialFile();

    /// Errors: invalidArgument; io; conflict if another download holds the lock.
    void open(const std::string& path, std::string_view url, bool isResumable);

    /// Empties the file, for a response with this `validator`. An empty validator prevents resuming.
    void restart(std::string validator);

    void append(std::string_view bytes);

    /// Replaces the destination with the file's contents.
    void commit();

    [[nodiscard]] std::uint64_t getSize() const noexcept { return size_; }
    [[nodiscard]] const std::string& getValidator() const noexcept { return validator_; }
    [[nodiscard]] bool canResume() const noexcept { return size_ != 0 && !validator_.empty(); }

private:
    void lockPartialFile(mode_t mode);
    void checkResult(long result) const;
    [[nodiscard]] bool renameToDestination();
    void copyToDestination() const;

    std::string reportedPath_;
    std::filesystem::path destination_;
    std::string partialPath_;
    std::string statePath_;
    std::string statePrefix_;
    std::string validator_;
    std::uint64_t size_ = 0;
    int descriptor_ = -1;
    bool ownsPaths_ = false;
};

} // namespace carob::detail
