#pragma once

/// \file
/// Converts a keyed archive to and from the lossless form, which is editable JSON that preserves classes,
/// sharing, cycles, value types and inline fields. docs/lossless-json.md defines the form.

#include <carob/Archiving/ArchiveDocument.h>

namespace carob {

/// Returns the lossless form of `archive` as a value, to be written with `taggedJSON`. Its nesting depth is
/// independent of the depth of the object graph.
/// Errors: outOfRange for a dangling UID; syntax for a `$class` that is not a class record; limitExceeded for
/// a record that nests deeper than the default Limits::maxDepth.
CAROB_EXPORT [[nodiscard]] Dictionary losslessForm(const ArchiveDocument& archive);

/// Returns whether `value` is a dictionary with `$archiver` and `$top`, but without `$objects`.
CAROB_EXPORT [[nodiscard]] bool isLosslessForm(const Id& value);

/// Builds the archive that `form` describes.
/// Errors: syntax, with the key path; limitExceeded for nesting deeper than the default Limits::maxDepth.
CAROB_EXPORT [[nodiscard]] ArchiveDocument archiveFromLosslessForm(const Id& form);

} // namespace carob
