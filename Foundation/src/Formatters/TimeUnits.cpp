#include "TimeUnits.h"

#include "NumberFormats.h"

namespace carob::detail {

DurationCounts getDurationCounts(const DateSpan& span) {
    toICUTime(Date() + Date::Seconds(span.seconds));
    return {span.years,   span.months + std::int64_t{span.quarters} * 3, span.weeks, span.days, span.hours,
            span.minutes, static_cast<std::int64_t>(span.seconds)};
}

std::unique_ptr<icu::NumberFormat> makeCountFormat(const icu::Locale& locale, UnitsStyle style) {
    return makeNumberFormat(locale,
                            style == UnitsStyle::spellOut ? NumberStyle::spellOut : NumberStyle::decimal);
}

} // namespace carob::detail
