#pragma once

/// \file
/// Records where a model's input differed in form from what its class writes by default, so that the model is
/// written as it was read. A discriminator may be a string or a number, and the container of an index key may
/// be an array or a dictionary. A struct has no identity, so it is always written in the default form.

#include "MappingPlan.h"

#include <string_view>

namespace carob::detail {

/// Records that the value at `keyPath` in the input of `base`, which `plan` describes, had the form that is
/// not the default.
void setAlternateForm(const MappingPlan& plan, const void* base, std::string_view keyPath);

[[nodiscard]] bool hasAlternateForm(const MappingPlan& plan, const void* base, std::string_view keyPath);

} // namespace carob::detail
