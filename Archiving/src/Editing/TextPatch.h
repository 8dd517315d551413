#pragma once

#include "Formats/PropertyList/SourceFile.h"

#include <carob/Runtime/Id.h>

#include <optional>

namespace carob::detail {

/// Returns the text of `source` with the smallest changes that make it represent `newValue`. `oldValue` is
/// the value that was read from `source`; objects that the two values share are not compared. `editedIndex`
/// is the array index of an insertion or removal, if known, and selects among equal elements. `exactNumbers`
/// is the option with which `oldValue` was read; JSON numbers are then compared by their digits. Errors:
/// unsupported, without a key path, if the format cannot represent a new value.
[[nodiscard]] Data patchText(SourceFile& source, Id oldValue, Id newValue, const Limits& limits,
                             std::optional<std::size_t> editedIndex = {}, bool exactNumbers = false);

} // namespace carob::detail
