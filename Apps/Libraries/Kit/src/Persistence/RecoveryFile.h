#pragma once

#include <carob/Foundation/Data.h>
#include <carob/Runtime/Error.h>

#include <filesystem>
#include <string>

namespace carob::detail {

/// Writes `bytes` to a new file that only its owner can access, and returns its path:
/// `<basePath>.<extension>-<n>` with the lowest unused number. Errors: io.
std::string writeNumberedFile(const std::filesystem::path& basePath, std::string_view extension,
                              const Data& bytes);

/// The file that holds changes that could not be saved to their own file.
///
/// It is created in the first directory that accepts it: the original's, `$XDG_STATE_HOME/carob/recovery`,
/// or the temporary directory. Threads: like a standard container.
class RecoveryFile {
public:
    /// `originalPath` is absolute. Reads the environment, and creates nothing.
    explicit RecoveryFile(std::string originalPath);

    /// Stores `bytes`, replacing what the previous call stored. A new file is named
    /// `<original name>.<extension>-<n>`. If every directory fails, the previous file remains.
    void write(const Data& bytes, std::string_view extension);

    /// Deletes the file, unless another program has changed it.
    void remove();

    /// Empty if there is no file.
    [[nodiscard]] const std::string& getPath() const noexcept { return path_; }

    /// A copy of `error` whose message also gives the result of the last write().
    [[nodiscard]] Error annotateError(const Error& error) const;

private:
    [[nodiscard]] bool isIntact() const;
    [[nodiscard]] std::string createFile(const Data& bytes, std::string_view extension) const;

    std::string originalPath_;
    std::string stateDirectory_;
    std::string temporaryDirectory_;
    std::string path_;
    Data contents_;
    bool isCurrent_ = false;
};

} // namespace carob::detail
