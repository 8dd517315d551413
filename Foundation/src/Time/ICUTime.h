#pragma once

#include "Support/ICU.h"

#include <carob/Foundation/TimeZone.h>

#include <unicode/calendar.h>

namespace carob::detail {

/// Converts to ICU's time, integer milliseconds since 1970. Errors: outOfRange beyond a million years.
UDate toICUTime(const Date& date);
Date fromICUTime(UDate milliseconds);

std::unique_ptr<icu::TimeZone> makeICUZone(const TimeZone& zone);

/// Returns a calendar with the rules that Calendar documents. An empty locale `identifier` selects ISO 8601
/// weeks.
std::unique_ptr<icu::Calendar> makeICUCalendar(const TimeZone& zone, std::string_view identifier);

} // namespace carob::detail
