#pragma once

#include "Streaming/ValueSink.h"

#include <carob/Archiving/PropertyList.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Foundation/Data.h>

namespace carob::detail {

/// A file prepared for a reader: decompressed, with its format detected, and with text converted to UTF-8.
/// A file in a read-only format is replaced by the property list that represents it.
class SourceFile {
public:
    /// Errors: unsupported, naming the detected file type; syntax; invalidEncoding; limitExceeded.
    SourceFile(const Data& file, const Limits& limits);

    /// Emits the file's value to `sink`, including the entries of duplicate keys.
    void read(ValueSink& sink, bool taggedJSON = false);

    /// A strings file is reported as `openStep` until read() has been called.
    [[nodiscard]] PropertyListFormat format() const noexcept { return format_; }
    [[nodiscard]] Compression compression() const noexcept { return compression_; }

    /// The binary property list, or the text without its leading byte-order marks.
    [[nodiscard]] const Data& content() const noexcept { return content_; }

    /// Whether the file's encoding can represent every character.
    [[nodiscard]] bool isUnicode() const noexcept { return encoding_.empty() || !byteOrderMark_.empty(); }

    /// Returns `content` with this file's byte-order marks, encoding and compression.
    /// Errors: readOnly for a read-only format.
    [[nodiscard]] Data encodeContent(const Data& content) const;

private:
    void decode();

    Limits limits_;
    Compression compression_;
    Data content_;
    PropertyListFormat format_ = PropertyListFormat::binary;
    std::optional<ReadOnlyFormat> readOnlyFormat_;
    std::string_view byteOrderMark_;
    std::size_t extraMarkCount_ = 0; ///< The number of byte-order marks that directly follow the first.
    std::string encoding_;           ///< Empty for UTF-8.
    std::string ignoredEncoding_;    ///< A declared UTF-16 or UTF-32 encoding that the file does not have.
};

} // namespace carob::detail
