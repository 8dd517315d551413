#pragma once

/// \file
/// Makes ICU's calendars and formatters follow the system's time zone database.

#include <unicode/timezone.h>

#include <memory>
#include <string>

namespace carob::detail {

/// Returns the zone called `name` with the rules of the system's database, or null for an unknown name. ICU
/// supplies fixed offsets such as "GMT+05:30", aliases such as "PST", and the rules of any zone that the
/// system does not have. Errors: io; syntax for a damaged zone file.
[[nodiscard]] std::unique_ptr<icu::TimeZone> findICUZone(const std::string& name);

} // namespace carob::detail
