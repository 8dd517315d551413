#pragma once

#include <unicode/calendar.h>

#include <optional>

namespace carob::detail {

/// Completes parsed fields that name no existing time when the absent ones take their default values.
///
/// Returns the first moment that matches every field that is set in `fields`: the start of a day whose
/// midnight was skipped, or the first year from 1970 on that has the date. Returns nothing if there is none.
[[nodiscard]] std::optional<UDate> resolveAbsentFields(const icu::Calendar& fields);

} // namespace carob::detail
