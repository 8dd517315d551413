#pragma once

/// \file
/// What the formatters of relative dates and of durations share.

#include "Time/CalendarCursor.h"

#include <carob/Foundation/UnitsStyle.h>

#include <unicode/numfmt.h>

#include <array>

namespace carob::detail {

/// The units that durations are written in, from the largest.
inline constexpr std::array durationUnits{CalendarUnit::year,  CalendarUnit::month, CalendarUnit::week,
                                          CalendarUnit::day,   CalendarUnit::hour,  CalendarUnit::minute,
                                          CalendarUnit::second};

/// A count for each of `durationUnits`.
using DurationCounts = std::array<std::int64_t, durationUnits.size()>;

/// Returns the parts of `span`, with quarters as months and seconds truncated. Errors: outOfRange for seconds
/// that are not finite or exceed a million years.
[[nodiscard]] DurationCounts getDurationCounts(const DateSpan& span);

/// Returns the format for the counts of `style`. Errors: invalidArgument if the locale cannot spell numbers.
[[nodiscard]] std::unique_ptr<icu::NumberFormat> makeCountFormat(const icu::Locale& locale, UnitsStyle style);

} // namespace carob::detail
