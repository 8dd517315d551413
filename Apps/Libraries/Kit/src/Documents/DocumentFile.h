#pragma once

#include "Persistence/RecoveryFile.h"

#include <carob/Archiving/PropertyList.h>

#include <optional>

namespace carob::detail {

/// How write() treats the file's current contents.
struct DocumentWriteOptions {
    bool ignoresConflict = false;
    bool keepsPreviousFile = false; ///< Copies them to `<path>.previous-<n>` first.
};

/// A document's file: its format, the contents that the document last saw, and its recovery file.
/// A background save works on a copy of this value. Threads: like a standard container.
class DocumentFile {
public:
    /// `newFileFormat` applies if the file does not exist. XML also converts an existing file.
    DocumentFile(const std::string& path, PropertyListFormat newFileFormat);

    /// Reads the file and detects its format. Returns nothing if it does not exist and `mustExist` is false.
    /// Errors: io; those of readPropertyList().
    std::optional<Data> read(bool mustExist, const Limits& limits);

    /// Replaces the file with `binaryArchive` in the file's format, and deletes the recovery file. Returns
    /// the path of the copy of the previous file, if it made one.
    /// Errors: io; timedOut; unsupported; conflict if another writer has changed the file.
    std::string write(const Data& binaryArchive, const DocumentWriteOptions& options);

    [[nodiscard]] RecoveryFile& getRecoveryFile() noexcept { return recoveryFile_; }

    /// Whether a write failed in a way that may have replaced the file nevertheless.
    [[nodiscard]] bool hasIncompleteWrite() const noexcept { return attemptedContents_.has_value(); }

private:
    [[nodiscard]] Data serialize(const Data& binaryArchive) const;

    std::string path_;
    PropertyListFormat requestedFormat_;
    PropertyListFormat format_;
    Compression compression_ = Compression::none;
    std::optional<Data> lastContents_;
    std::optional<Data> attemptedContents_;
    RecoveryFile recoveryFile_;
};

} // namespace carob::detail
