#include "LocalDays.h"

#include <carob/Runtime/Error.h>

#include <format>

namespace carob {
namespace {

using detail::LocalDay;

constexpr LocalDay searchedDayCount = 36'525; // 100 years.

void requireMatchComponent(std::string_view name, std::optional<int> value, int minimum, int maximum) {
    if (value && (*value < minimum || *value > maximum))
        throw Error(ErrorCode::invalidArgument,
                    std::format("DateMatch::{} is {}; expected {} to {}", name, *value, minimum, maximum));
}

void validateMatch(const DateMatch& match, const icu::Calendar& calendar) {
    constexpr int maxYear = 999'000;
    requireMatchComponent("year", match.year, -maxYear, maxYear);
    requireMatchComponent("yearForWeekOfYear", match.yearForWeekOfYear, -maxYear, maxYear);
    requireMatchComponent("quarter", match.quarter, 1, 4);
    requireMatchComponent("month", match.month, 1, calendar.getMaximum(UCAL_MONTH) + 1);
    requireMatchComponent("weekOfYear", match.weekOfYear, 1, calendar.getMaximum(UCAL_WEEK_OF_YEAR));
    requireMatchComponent("weekOfMonth", match.weekOfMonth, 0, 6);
    requireMatchComponent("day", match.day, 1, calendar.getMaximum(UCAL_DATE));
    requireMatchComponent("weekdayOrdinal", match.weekdayOrdinal, -5, 5);
    requireMatchComponent("hour", match.hour, 0, 23);
    requireMatchComponent("minute", match.minute, 0, 59);
    requireMatchComponent("second", match.second, 0, 59);
    if (match.weekdayOrdinal == 0)
        throw Error(ErrorCode::invalidArgument,
                    "DateMatch::weekdayOrdinal is 0; expected 1 to 5, or -1 to -5");
    if (match.weekday)
        std::ignore = detail::toICUWeekday(*match.weekday);
}

/// Returns `match` with the first value in each unit below the smallest one that is set.
DateMatch completeMatch(DateMatch match, const icu::Calendar& calendar, std::chrono::weekday firstWeekday) {
    if (match.second)
        return match;
    match.second = 0;
    if (match.minute)
        return match;
    match.minute = 0;
    if (match.hour)
        return match;
    match.hour = 0;
    if (match.day || match.weekday)
        return match;
    if (match.weekOfYear || match.weekOfMonth || match.weekdayOrdinal) {
        match.weekday = firstWeekday;
    } else if (match.month || match.quarter || (match.year && !match.yearForWeekOfYear)) {
        match.day = 1;
        const int quarter = match.quarter.value_or(1);
        const bool followsLeapMonth = quarter > 2 && std::string_view(calendar.getType()) == "hebrew";
        match.month = match.month.value_or(quarter * 3 - (followsLeapMonth ? 1 : 2));
    } else if (match.yearForWeekOfYear) {
        match.weekOfYear = 1;
        match.weekday = firstWeekday;
    } else {
        throw Error(ErrorCode::invalidArgument, "the DateMatch has no component set");
    }
    return match;
}

/// Searches local days month by month, and converts the matching local times to moments. Times are seconds
/// since 1970.
class DateSearch {
public:
    DateSearch(const icu::Calendar& uniformCalendar, const TimeZone& zone, const Date& start,
               const DateMatch& match, bool isHourRequested, DateSearchOptions options)
        : cursor_(uniformCalendar), zone_(zone), start_(start), match_(match),
          isHourRequested_(isHourRequested), options_(options),
          step_(options.direction == SearchDirection::forward ? 1 : -1) {}

    [[nodiscard]] std::optional<Date> findDate() {
        // The previous day is included, because a substituted or repeated time may follow the start.
        const LocalDay firstDay = skipToRequestedYear(detail::getLocalDay(zone_, start_) - step_);
        for (LocalDay day = firstDay; !best_ && std::abs(day - firstDay) <= searchedDayCount;)
            day = searchMonth(day);
        return best_;
    }

private:
    [[nodiscard]] bool hasField(UCalendarDateFields field, std::optional<int> expected) {
        return !expected || cursor_.get(field) == *expected;
    }

    /// Returns `day`, or a day further in the search direction that precedes the requested year.
    LocalDay skipToRequestedYear(LocalDay day) {
        constexpr LocalDay shortYearDayCount = 353;
        const std::optional<int> year = match_.year ? match_.year : match_.yearForWeekOfYear;
        for (int previousDistance = INT32_MAX; year;) {
            cursor_.moveTo(day);
            const int distance = (*year - cursor_.get(match_.year ? UCAL_YEAR : UCAL_YEAR_WOY)) * step_;
            if (distance <= 3 || distance >= previousDistance) // Years restart or count down in some eras.
                break;
            day += (distance - 3) * shortYearDayCount * step_;
            previousDistance = distance;
        }
        return day;
    }

    /// Searches from `day` to the boundary of its month. Returns the adjacent day of the next month to
    /// search.
    LocalDay searchMonth(LocalDay day) {
        const LocalDay firstDay = cursor_.findFirstDay(CalendarUnit::month, day);
        const bool isMatchingMonth =
            hasField(UCAL_YEAR, match_.year) && (!match_.quarter || cursor_.getQuarter() == match_.quarter) &&
            (!match_.month ||
             (cursor_.get(UCAL_MONTH) + 1 == match_.month && cursor_.get(UCAL_IS_LEAP_MONTH) == 0));
        const auto dayCount =
            static_cast<int>(cursor_.findNextFirstDay(CalendarUnit::month, firstDay) - firstDay);
        const LocalDay nextMonthDay = step_ > 0 ? firstDay + dayCount : firstDay - 1;
        if (!isMatchingMonth)
            return nextMonthDay;
        if (match_.day > dayCount)
            substituteMissingDay(firstDay + dayCount - 1);
        else
            for (; !best_ && day != nextMonthDay; day += step_)
                if (isMatchingDay(day, static_cast<int>(day - firstDay) + 1, dayCount))
                    searchDay(day);
        return nextMonthDay;
    }

    [[nodiscard]] bool isMatchingDay(LocalDay day, int dayOfMonth, int dayCount) {
        if ((match_.day && match_.day != dayOfMonth) ||
            (match_.weekday &&
             match_.weekday != std::chrono::weekday(std::chrono::sys_days(std::chrono::days(day)))))
            return false;
        if (const std::optional<int> ordinal = match_.weekdayOrdinal;
            ordinal && ordinal != (dayOfMonth + 6) / 7 && ordinal != -((dayCount - dayOfMonth) / 7 + 1))
            return false;
        if (!match_.weekOfYear && !match_.weekOfMonth && !match_.yearForWeekOfYear)
            return true;
        cursor_.moveTo(day);
        return hasField(UCAL_WEEK_OF_YEAR, match_.weekOfYear) &&
               hasField(UCAL_WEEK_OF_MONTH, match_.weekOfMonth) &&
               hasField(UCAL_YEAR_WOY, match_.yearForWeekOfYear);
    }

    /// Applies the matching policy to a month that ends, on `lastDay`, before the requested day.
    void substituteMissingDay(LocalDay lastDay) {
        if (match_.weekday || match_.weekdayOrdinal || match_.weekOfYear || match_.weekOfMonth)
            return;
        switch (options_.matchingPolicy) {
        case MatchingPolicy::strict: return;
        case MatchingPolicy::nextTime:
            return considerTime(detail::LocalTimeResolver(zone_, lastDay + 1).findFirstMoment());
        case MatchingPolicy::nextTimePreservingSmallerComponents: return searchDay(lastDay + 1);
        case MatchingPolicy::previousTimePreservingSmallerComponents: return searchDay(lastDay);
        }
    }

    void searchDay(LocalDay day) {
        const detail::LocalTimeResolver resolver(zone_, day);
        for (int hour = match_.hour.value_or(0); hour <= match_.hour.value_or(23); ++hour)
            for (int minute = match_.minute.value_or(0); minute <= match_.minute.value_or(59); ++minute)
                considerLocalTime(resolver, hour * 3600 + minute * 60 + match_.second.value_or(0));
    }

    void considerLocalTime(const detail::LocalTimeResolver& resolver, int secondOfDay) {
        const auto [withOldOffset, withNewOffset, isOldValid, isNewValid] = resolver.resolve(secondOfDay);
        // A search for a minute or a second matches in every hour that exists, so no policy applies to it. If
        // only a day was requested, its first moment matches even when midnight is skipped or repeated.
        if (match_.hour && !isHourRequested_)
            return considerTime(resolver.findFirstMoment(secondOfDay));
        if (match_.hour && isOldValid && isNewValid)
            return considerTime(options_.repeatedTimePolicy == RepeatedTimePolicy::first ? withOldOffset
                                                                                         : withNewOffset);
        if (isOldValid)
            considerTime(withOldOffset);
        if (isNewValid)
            considerTime(withNewOffset);
        if (isOldValid || isNewValid || !match_.hour)
            return;
        switch (options_.matchingPolicy) {
        case MatchingPolicy::strict: return;
        case MatchingPolicy::nextTime: return considerTime(resolver.findFirstMoment(secondOfDay));
        case MatchingPolicy::nextTimePreservingSmallerComponents: return considerTime(withOldOffset);
        case MatchingPolicy::previousTimePreservingSmallerComponents: return considerTime(withNewOffset);
        }
    }

    /// Keeps `time` if it is past the start and nearer to it than every time so far.
    void considerTime(std::int64_t time) {
        const double distance = (static_cast<double>(time - Date::referenceEpoch) - startSeconds_) * step_;
        if (distance > 0 && (!best_ || distance < bestDistance_)) {
            best_ = detail::fromUnixTime(time);
            bestDistance_ = distance;
        }
    }

    detail::LocalDayCursor cursor_;
    const TimeZone& zone_;
    Date start_;
    double startSeconds_ = start_.referenceSeconds();
    DateMatch match_;
    bool isHourRequested_;
    DateSearchOptions options_;
    int step_;
    std::optional<Date> best_;
    double bestDistance_ = 0;
};

} // namespace

std::optional<Date> Calendar::nextDate(const Date& start, const DateMatch& match,
                                       DateSearchOptions options) const {
    validateMatch(match, *state_->prototype);
    return DateSearch(*state_->uniformPrototype, state_->timeZone, start,
                      completeMatch(match, *state_->prototype, firstWeekday()), match.hour.has_value(),
                      options)
        .findDate();
}

} // namespace carob
