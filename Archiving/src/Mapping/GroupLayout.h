#pragma once

/// \file
/// Decides how the writer outputs the containers that key paths imply. In each function, `base` is the
/// model or struct that `plan` describes, `group` belongs to `plan`, and `writesNulls` is the mapping option.

#include "MappingPlan.h"

namespace carob::detail {

/// Whether `entry` produces any output for `base`.
[[nodiscard]] bool hasOutput(const MappingPlan& plan, const KeyEntry& entry, const void* base,
                             bool writesNulls);

/// Returns the element count if `group` is to be written as an array, and nothing for a dictionary.
/// `extras` is the Dictionary of catch-all entries that belong to the group, or nil.
[[nodiscard]] std::optional<std::size_t> computeArraySize(const MappingPlan& plan, const KeyGroup& group,
                                                          const void* base, const Id& extras,
                                                          bool writesNulls);

} // namespace carob::detail
