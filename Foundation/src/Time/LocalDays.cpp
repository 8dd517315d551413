#include "LocalDays.h"

namespace carob::detail {

LocalDay LocalDayCursor::findFirstDay(CalendarUnit unit, LocalDay day) {
    moveTo(day);
    switch (unit) {
    case CalendarUnit::year: return day - (get(UCAL_DAY_OF_YEAR) - 1);
    case CalendarUnit::month: return day - (get(UCAL_DATE) - 1);
    case CalendarUnit::week: return day - getDayIndexInWeek();
    case CalendarUnit::yearForWeekOfYear:
        return day - getDayIndexInWeek() - LocalDay{7} * (get(UCAL_WEEK_OF_YEAR) - 1);
    case CalendarUnit::quarter:
        for (const int quarter = getQuarter(); getQuarterOf(day) == quarter;)
            day -= get(UCAL_DATE); // The last day of the previous month.
        return day + 1;
    default: return day;
    }
}

LocalDay LocalDayCursor::findNextFirstDay(CalendarUnit unit, LocalDay firstDay) {
    // In every calendar, these lead from the start of a unit into the next one.
    constexpr LocalDay yearStep = 420;
    constexpr LocalDay quarterStep = 125;
    constexpr LocalDay monthStep = 31;
    switch (unit) {
    case CalendarUnit::year:
    case CalendarUnit::yearForWeekOfYear: return findFirstDay(unit, firstDay + yearStep);
    case CalendarUnit::quarter: return findFirstDay(unit, firstDay + quarterStep);
    case CalendarUnit::month: return findFirstDay(unit, firstDay + monthStep);
    case CalendarUnit::week: return firstDay + 7;
    default: return firstDay + 1;
    }
}

LocalTimeResolver::LocalTimeResolver(const TimeZone& zone, LocalDay day)
    : zone_(zone), midnight_(day * secondsPerDay), oldOffset_(getOffsetAt((day - 1) * secondsPerDay)),
      newOffset_(getOffsetAt((day + 2) * secondsPerDay)) {}

std::int64_t LocalTimeResolver::getOffsetAt(std::int64_t time) const {
    return zone_.offsetAt(fromUnixTime(time)).count();
}

std::int64_t LocalTimeResolver::findFirstMoment(int secondOfDay) const {
    const Candidates candidates = resolve(secondOfDay);
    if (candidates.isOldValid || candidates.isNewValid)
        return candidates.isOldValid ? candidates.withOldOffset : candidates.withNewOffset;
    // The time is skipped, so the transition is between the candidates.
    std::int64_t earlier = candidates.withNewOffset;
    std::int64_t later = candidates.withOldOffset;
    while (later - earlier > 1) {
        const std::int64_t middle = earlier + (later - earlier) / 2;
        (getOffsetAt(middle) == oldOffset_ ? earlier : later) = middle;
    }
    return later;
}

LocalDay getLocalDay(const TimeZone& zone, const Date& date) {
    toICUTime(date);
    const double second = std::floor(date.referenceSeconds());
    const auto offset = static_cast<double>(zone.offsetAt(Date::fromReferenceSeconds(second)).count());
    return static_cast<LocalDay>(std::floor((second + Date::referenceEpoch + offset) / secondsPerDay));
}

} // namespace carob::detail
