#pragma once

#include "Formats/PropertyList/NestedFile.h"

#include <carob/Archiving/ArchiveDocument.h>

namespace carob::detail {

/// Returns the archive that `file` is. Returns nothing for another value, and for an archive with a dangling
/// UID or an invalid class record.
[[nodiscard]] std::optional<ArchiveDocument> findValidArchive(const NestedFile& file);

} // namespace carob::detail
