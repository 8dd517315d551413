#pragma once

/// \file
/// Decodes data that no declared type describes.

#include "Decoder.h"

namespace carob::detail {

/// Gives `object` every field of `record`, together with how each one was stored.
void fillArchivedObject(Decoder& decoder, ArchivedObject& object, const StoredRecord& record);

/// Decodes a scalar, an array or a dictionary that is stored inside a record.
[[nodiscard]] Id decodeInlineValue(Decoder& decoder, const BinaryObject& field);

} // namespace carob::detail
