#pragma once

#include <carob/Runtime/Type.h>

namespace carob::detail {

/// A `chrono` time point in seconds since 2001, or a duration in seconds.
struct ArchivedSeconds {
    double seconds = 0;
    double remainder = 0; ///< The rounding error of `seconds`, if the value would not round-trip without it.
};

[[nodiscard]] ArchivedSeconds loadSeconds(const Type& type, const void* value);

/// Errors: typeMismatch unless `type` can represent `time` to a nanosecond or to the precision of a double.
void storeSeconds(ArchivedSeconds time, const Type& type, void* value);

} // namespace carob::detail
