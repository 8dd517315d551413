#pragma once

/// \file
/// Matches the members of a stored collection to the fields of a struct, a tuple or a variant.

#include "StoredArchive.h"

#include <carob/Runtime/Type.h>

#include <vector>

namespace carob::detail {

/// Whether a value of `type`, which is a container or a record, is stored as a dictionary.
[[nodiscard]] bool isStoredAsDictionary(const Type& type) noexcept;

/// Returns the field of the record `type` that each of `members` decodes into, or null for an unknown key. A
/// FormerName matches only if the field's current name, and its earlier former names, are absent.
/// Errors: typeMismatch for a key that is not a string.
[[nodiscard]] std::vector<const RecordField*> matchStoredFields(StoredArchive& archive, const Type& type,
                                                                const StoredMembers& members);

} // namespace carob::detail
