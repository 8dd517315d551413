#pragma once

/// \file
/// The formats that Carob reads but does not write. Every function that parses a property list or an archive
/// accepts them; docs/apple-formats.md describes the resulting values. Every function is safe from any
/// thread.

#include <carob/Runtime/Export.h>

#include <optional>
#include <string_view>

namespace carob {

class Data;

/// A file format that has no writer.
enum class ReadOnlyFormat {
    typedstream,   ///< The output of `NSArchiver`, which is read as a keyed archive.
    nibArchive,    ///< A compiled nib, which is read as a keyed archive.
    bookmark,      ///< Bookmark data or a Finder alias file, which is read as a dictionary.
    alias,         ///< A record of the Alias Manager, which is read as a dictionary.
    signedProfile, ///< A property list in a CMS envelope. The signature is not verified.
};

/// Returns `typedstream`, `NIBArchive`, `bookmark`, `alias record` or `signed profile`.
CAROB_EXPORT [[nodiscard]] std::string_view nameOf(ReadOnlyFormat format) noexcept;

/// Returns the read-only format that the header of `file` indicates, if any. `file` may be compressed. The
/// bytes after the header are not validated.
CAROB_EXPORT [[nodiscard]] std::optional<ReadOnlyFormat> detectReadOnlyFormat(const Data& file);

/// Checks that an edited value can replace `file` in the same format.
/// Errors: readOnly, naming the format, if detectReadOnlyFormat() finds one.
CAROB_EXPORT void requireWritableFormat(const Data& file);

} // namespace carob
