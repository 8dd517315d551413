#pragma once

#include "Formats/Translation/TranslationWriter.h"

#include <carob/Archiving/ReadOnlyFormat.h>

namespace carob::detail {

/// Returns the read-only format whose header the uncompressed `file` starts with, if any.
[[nodiscard]] std::optional<ReadOnlyFormat> findReadOnlyFormat(std::string_view file) noexcept;

/// Returns the property list that represents `file`. It is binary, unless it is the content of a signed
/// profile. Errors: syntax, limitExceeded, with a byte offset.
[[nodiscard]] Data translateReadOnlyFile(std::string_view file, ReadOnlyFormat format,
                                         const TranslationLimits& limits);

[[nodiscard]] Error makeReadOnlyError(ReadOnlyFormat format);

} // namespace carob::detail
