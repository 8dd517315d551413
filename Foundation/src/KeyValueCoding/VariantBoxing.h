#pragma once

/// \file
/// Decides how a variant is boxed. It is *bare* if its alternatives box as different kinds of object, and is
/// then boxed as its value. Otherwise it is boxed as a Dictionary from the alternative's name to its value.

#include <carob/Runtime/Type.h>

namespace carob::detail {

/// Whether `type` is a variant that is boxed as its value.
[[nodiscard]] bool isBareVariant(const Type& type);

/// Returns the only alternative of `variant` that boxes as the same kind of object as `object`, or null.
[[nodiscard]] const RecordField* findAlternativeForObject(const Type& variant, Receiver object);

/// Returns the first alternative of `variant` that boxes as a Dictionary, or null.
[[nodiscard]] const RecordField* findDictionaryAlternative(const Type& variant);

} // namespace carob::detail
