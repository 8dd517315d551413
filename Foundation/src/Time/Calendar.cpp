#include "LocalDays.h"

#include <carob/Runtime/Error.h>

#include <array>
#include <format>

namespace carob {
namespace {

using detail::CalendarCursor;

bool isTimeOfDayUnit(CalendarUnit unit) noexcept {
    return unit == CalendarUnit::hour || unit == CalendarUnit::minute || unit == CalendarUnit::second;
}

std::chrono::weekday toChronoWeekday(int icuWeekday) {
    return std::chrono::weekday(static_cast<unsigned>(icuWeekday - UCAL_SUNDAY));
}

} // namespace

double detail::getTypicalSeconds(CalendarUnit unit) {
    // In the order of CalendarUnit.
    static constexpr std::array<double, 9> seconds{31'556'952, 2'629'746, 604'800,   86'400,    3'600,
                                                   60,         1,         7'889'238, 31'556'952};
    return seconds.at(static_cast<std::size_t>(unit));
}

UCalendarDaysOfWeek detail::toICUWeekday(std::chrono::weekday weekday) {
    if (!weekday.ok())
        throw Error(ErrorCode::invalidArgument,
                    std::format("the weekday is {}; expected 0 (Sunday) to 6", weekday.c_encoding()));
    return static_cast<UCalendarDaysOfWeek>(UCAL_SUNDAY + static_cast<int>(weekday.c_encoding()));
}

Calendar::State::State(std::unique_ptr<icu::Calendar> calendar, TimeZone zone)
    : prototype(std::move(calendar)), uniformPrototype(prototype->clone()), timeZone(std::move(zone)) {
    uniformPrototype->setTimeZone(*icu::TimeZone::getGMT());
}

Calendar::Calendar(const TimeZone& zone, LocaleIdentifier locale)
    : state_(std::make_shared<const State>(detail::makeICUCalendar(zone, locale), zone)) {}

TimeZone Calendar::timeZone() const {
    return state_->timeZone;
}

std::chrono::weekday Calendar::firstWeekday() const {
    UErrorCode status = U_ZERO_ERROR;
    return toChronoWeekday(state_->prototype->getFirstDayOfWeek(status));
}

int Calendar::minimumDaysInFirstWeek() const {
    return state_->prototype->getMinimalDaysInFirstWeek();
}

Calendar Calendar::withFirstWeekday(std::chrono::weekday weekday) const {
    return withWeekRules(weekday, minimumDaysInFirstWeek());
}

Calendar Calendar::withMinimumDaysInFirstWeek(int dayCount) const {
    return withWeekRules(firstWeekday(), dayCount);
}

Calendar Calendar::withWeekRules(std::chrono::weekday weekday, int dayCount) const {
    if (dayCount < 1 || dayCount > 7)
        throw Error(
            ErrorCode::invalidArgument,
            std::format("the minimum number of days in the first week is {}; expected 1 to 7", dayCount));
    std::unique_ptr<icu::Calendar> prototype(state_->prototype->clone());
    prototype->setFirstDayOfWeek(detail::toICUWeekday(weekday));
    prototype->setMinimalDaysInFirstWeek(static_cast<std::uint8_t>(dayCount));
    Calendar calendar = *this;
    calendar.state_ = std::make_shared<const State>(std::move(prototype), state_->timeZone);
    return calendar;
}

DateComponents Calendar::components(const Date& date) const {
    CalendarCursor cursor = state_->makeCursor(date);
    return {cursor.get(UCAL_YEAR),   cursor.get(UCAL_MONTH) + 1,
            cursor.get(UCAL_DATE),   cursor.get(UCAL_HOUR_OF_DAY),
            cursor.get(UCAL_MINUTE), cursor.get(UCAL_SECOND) + cursor.fraction().count(),
            cursor.get(UCAL_ERA),    cursor.get(UCAL_IS_LEAP_MONTH) != 0};
}

Date Calendar::date(const DateComponents& parts) const {
    if (parts.hour < 0 || parts.hour > 23 || parts.minute < 0 || parts.minute > 59 ||
        !(parts.second >= 0 && parts.second < 60))
        throw Error(ErrorCode::invalidArgument, std::format("there is no time {:02}:{:02}:{:02}", parts.hour,
                                                            parts.minute, parts.second));
    const auto requireDay = [&](bool exists) {
        if (!exists)
            throw Error(ErrorCode::invalidArgument, std::format("the calendar has no day {}-{:02}-{:02}",
                                                                parts.year, parts.month, parts.day));
    };
    CalendarCursor cursor = state_->makeCursor(Date::now());
    const int era = parts.era ? *parts.era : cursor.get(UCAL_ERA);
    const auto isWithin = [&](UCalendarDateFields field, std::int64_t value) {
        return value >= cursor->getMinimum(field) && value <= cursor->getMaximum(field);
    };
    requireDay(isWithin(UCAL_ERA, era) && isWithin(UCAL_YEAR, parts.year) &&
               isWithin(UCAL_MONTH, std::int64_t{parts.month} - 1) && isWithin(UCAL_DATE, parts.day));
    cursor->clear();
    cursor->set(UCAL_ERA, era);
    cursor->set(parts.year, parts.month - 1, parts.day);
    cursor->set(UCAL_IS_LEAP_MONTH, parts.isLeapMonth ? 1 : 0);
    cursor.setNoon();

    // ICU rolls a day that does not exist over into one that does.
    const DateComponents found = components(cursor.getDate());
    requireDay(found.year == parts.year && found.month == parts.month && found.day == parts.day &&
               found.isLeapMonth == parts.isLeapMonth);
    const double second = std::floor(parts.second);
    cursor.setTimeOfDay(parts.hour, parts.minute, static_cast<int>(second));
    return cursor.getDate() + Date::Seconds(parts.second - second);
}

Date Calendar::adding(const Date& date, const DateSpan& span) const {
    const std::int64_t days = std::int64_t{span.weeks} * 7 + span.days;
    const Date::Seconds elapsed(span.hours * 3600.0 + span.minutes * 60.0 + span.seconds);
    const std::int64_t months = std::int64_t{span.quarters} * 3 + span.months;
    if (span.years == 0 && months == 0 && days == 0)
        return date + elapsed;

    // Each step stays in range, so that ICU's integers cannot overflow.
    Date estimate = date;
    for (const double step : {span.years * detail::getTypicalSeconds(CalendarUnit::year),
                              static_cast<double>(months) * detail::getTypicalSeconds(CalendarUnit::month),
                              static_cast<double>(days) * detail::getTypicalSeconds(CalendarUnit::day)}) {
        estimate = estimate + Date::Seconds(step);
        detail::toICUTime(estimate);
    }

    CalendarCursor cursor = state_->makeCursor(date);
    const std::array timeOfDay{cursor.get(UCAL_HOUR_OF_DAY), cursor.get(UCAL_MINUTE),
                               cursor.get(UCAL_SECOND)};
    cursor.setNoon();
    // The day is clamped to the month's length only once, so 29 February plus a year and a month is 29 March.
    const int day = cursor.get(UCAL_DATE);
    cursor.add(UCAL_EXTENDED_YEAR, span.years);
    cursor.add(UCAL_MONTH, months);
    cursor.add(UCAL_DATE, std::min(day, cursor.getActualMaximum(UCAL_DATE)) - cursor.get(UCAL_DATE) + days);
    cursor.setTimeOfDay(timeOfDay[0], timeOfDay[1], timeOfDay[2]);
    return cursor.getDate() + (cursor.fraction() + elapsed);
}

Date Calendar::startOf(CalendarUnit unit, const Date& date) const {
    if (isTimeOfDayUnit(unit)) {
        CalendarCursor cursor = state_->makeCursor(date);
        const int secondOfHour = cursor.get(UCAL_MINUTE) * 60 + cursor.get(UCAL_SECOND);
        return cursor.getDate() -
               Date::Seconds(secondOfHour % static_cast<int>(detail::getTypicalSeconds(unit)));
    }
    detail::LocalDay day = detail::getLocalDay(state_->timeZone, date);
    if (unit != CalendarUnit::day)
        day = detail::LocalDayCursor(*state_->uniformPrototype).findFirstDay(unit, day);
    return detail::getStartOfDay(state_->timeZone, day);
}

DateInterval Calendar::dateInterval(CalendarUnit unit, const Date& date) const {
    if (isTimeOfDayUnit(unit))
        return {startOf(unit, date), Date::Seconds(detail::getTypicalSeconds(unit))};
    const TimeZone& zone = state_->timeZone;
    detail::LocalDayCursor cursor(*state_->uniformPrototype);
    const detail::LocalDay firstDay = cursor.findFirstDay(unit, detail::getLocalDay(zone, date));
    return {detail::getStartOfDay(zone, firstDay),
            detail::getStartOfDay(zone, cursor.findNextFirstDay(unit, firstDay))};
}

std::chrono::weekday Calendar::weekday(const Date& date) const {
    return toChronoWeekday(state_->makeCursor(date).get(UCAL_DAY_OF_WEEK));
}

WeekDate Calendar::weekDate(const Date& date) const {
    CalendarCursor cursor = state_->makeCursor(date);
    return {cursor.get(UCAL_YEAR_WOY), cursor.get(UCAL_WEEK_OF_YEAR),
            toChronoWeekday(cursor.get(UCAL_DAY_OF_WEEK))};
}

Date Calendar::dateFromWeekDate(const WeekDate& weekDate) const {
    const int weekday = detail::toICUWeekday(weekDate.weekday);
    detail::toICUTime(
        Date() + Date::Seconds(weekDate.yearForWeekOfYear * detail::getTypicalSeconds(CalendarUnit::year)));
    // The middle of a calendar year is always in the week-based year that has the same number.
    detail::LocalDayCursor cursor(*state_->uniformPrototype);
    cursor->clear();
    cursor->set(UCAL_EXTENDED_YEAR, weekDate.yearForWeekOfYear);
    cursor->set(UCAL_DAY_OF_YEAR, 180);
    constexpr int maxWeekCount = 56;
    const detail::LocalDay day =
        cursor.findFirstDay(CalendarUnit::yearForWeekOfYear, detail::getLocalDay({}, cursor.getDate())) +
        detail::LocalDay{7} * (std::clamp(weekDate.weekOfYear, 1, maxWeekCount) - 1) +
        (weekday - cursor.getFirstDayOfWeek() + 7) % 7;
    cursor.moveTo(day);
    if (cursor.get(UCAL_WEEK_OF_YEAR) != weekDate.weekOfYear)
        throw Error(ErrorCode::invalidArgument, std::format("the week-based year {} has no week {}",
                                                            weekDate.yearForWeekOfYear, weekDate.weekOfYear));
    return detail::getStartOfDay(state_->timeZone, day);
}

int Calendar::quarter(const Date& date) const {
    return state_->makeCursor(date).getQuarter();
}
int Calendar::yearForWeekOfYear(const Date& date) const {
    return state_->makeCursor(date).get(UCAL_YEAR_WOY);
}
int Calendar::weekOfMonth(const Date& date) const {
    return state_->makeCursor(date).get(UCAL_WEEK_OF_MONTH);
}
int Calendar::weekdayOrdinal(const Date& date) const {
    return state_->makeCursor(date).get(UCAL_DAY_OF_WEEK_IN_MONTH);
}
int Calendar::dayOfYear(const Date& date) const {
    return state_->makeCursor(date).get(UCAL_DAY_OF_YEAR);
}
int Calendar::weekOfYear(const Date& date) const {
    return state_->makeCursor(date).get(UCAL_WEEK_OF_YEAR);
}
int Calendar::daysInMonth(const Date& date) const {
    return state_->makeCursor(date).getActualMaximum(UCAL_DATE);
}
bool Calendar::isWeekend(const Date& date) const {
    return state_->makeCursor(date)->isWeekend();
}

} // namespace carob
