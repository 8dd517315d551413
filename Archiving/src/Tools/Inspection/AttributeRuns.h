#pragma once

#include <carob/Archiving/ArchiveDocument.h>
#include <carob/Runtime/FunctionRef.h>

namespace carob::detail {

/// Returns the attributed string `record` of `archive` with the field `runs` instead of `NSAttributes` and
/// `NSAttributeInfo`. Each run has a `location`, a `length` and `attributes`. Any other record is returned
/// unchanged. `checkSize` receives the size of the encoded runs and of their table, and throws to stop.
[[nodiscard]] Dictionary replaceAttributeInfo(const Dictionary& record, const ArchiveDocument& archive,
                                              FunctionRef<void(std::size_t)> checkSize);

} // namespace carob::detail
