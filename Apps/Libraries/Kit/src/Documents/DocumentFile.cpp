#include "DocumentFile.h"

#include "Support/Files.h"

#include <carob/Archiving/FileLock.h>
#include <carob/Archiving/ReadOnlyFormat.h>

#include <format>

namespace carob::detail {
namespace {

/// Parses `contents` only if its first bytes do not identify the format.
bool isXMLPropertyList(const Data& contents, const Limits& limits) {
    return !contents.view().starts_with("bplist") &&
           (contents.view().starts_with("<?xml") ||
            readPropertyListContents(contents, {.limits = limits}).format == PropertyListFormat::xml);
}

} // namespace

DocumentFile::DocumentFile(const std::string& path, PropertyListFormat newFileFormat)
    : path_(makeAbsolutePath(path)), requestedFormat_(newFileFormat), format_(newFileFormat),
      recoveryFile_(path_) {
    if (format_ != PropertyListFormat::binary && format_ != PropertyListFormat::xml)
        throw Error(ErrorCode::unsupported,
                    std::format("archiving.format is {}; expected binary or xml", nameOf(format_)));
}

std::optional<Data> DocumentFile::read(bool mustExist, const Limits& limits) {
    lastContents_ = mustExist ? Data::readFile(path_) : readFileIfAny(path_);
    attemptedContents_.reset();
    if (!lastContents_)
        return std::nullopt;
    compression_ = compressionOf(*lastContents_);
    Data contents = decompressIfNeeded(*lastContents_, limits);
    const bool isXML = requestedFormat_ == PropertyListFormat::xml || isXMLPropertyList(contents, limits);
    format_ = isXML ? PropertyListFormat::xml : PropertyListFormat::binary;
    return contents;
}

std::string DocumentFile::write(const Data& binaryArchive, const DocumentWriteOptions& options) {
    if (lastContents_)
        requireWritableFormat(*lastContents_);
    const Data contents = serialize(binaryArchive);
    const FileLock lock(path_);
    const std::optional<Data> current = options.ignoresConflict ? std::nullopt : readFileIfAny(path_);
    if (current && current != lastContents_ && current != attemptedContents_ && *current != contents)
        throw Error(ErrorCode::conflict, "cannot save: another writer has changed the file", {.file = path_});

    std::string previousPath;
    if (options.keepsPreviousFile && lastContents_)
        previousPath = writeNumberedFile(path_, "previous", *lastContents_);
    try {
        if (current && current == attemptedContents_)
            lastContents_ = current;
        attemptedContents_ = contents;
        contents.writeFile(path_);
    } catch (...) {
        std::error_code ignored; // The next attempt makes its own copy.
        std::filesystem::remove(previousPath, ignored);
        throw;
    }
    lastContents_ = contents;
    attemptedContents_.reset();
    recoveryFile_.remove();
    return previousPath;
}

Data DocumentFile::serialize(const Data& binaryArchive) const {
    const Data contents =
        format_ == PropertyListFormat::binary ? binaryArchive : convertPropertyList(binaryArchive, format_);
    return compression_ == Compression::none ? contents : compress(contents, compression_);
}

} // namespace carob::detail
