#pragma once

/// \file
/// Days, months and years in a calendar and a time zone.

#include <carob/Foundation/DateInterval.h>
#include <carob/Foundation/LocaleIdentifier.h>
#include <carob/Foundation/TimeZone.h>

#include <initializer_list>
#include <memory>
#include <optional>

namespace carob {

/// The calendar date and local time of a Date.
struct DateComponents {
    int year = 2001; ///< Within the era.
    int month = 1;   ///< From 1.
    int day = 1;
    int hour = 0;
    int minute = 0;
    double second = 0;
    std::optional<int> era = {}; ///< ICU's number; when absent, the present era. Gregorian BC is 0.
    bool isLeapMonth = false;    ///< In the Chinese calendar.
    friend bool operator==(const DateComponents&, const DateComponents&) = default;
};

/// An amount of calendar time. Any part may be negative.
struct DateSpan {
    int years = 0;
    int months = 0;
    int weeks = 0;
    int days = 0;
    int hours = 0;
    int minutes = 0;
    double seconds = 0;
    int quarters = 0; ///< Each is three months.
    friend bool operator==(const DateSpan&, const DateSpan&) = default;
};

/// The units of calendar time. `yearForWeekOfYear` is the week-based year, which consists of complete weeks.
enum class CalendarUnit { year, month, week, day, hour, minute, second, quarter, yearForWeekOfYear };

/// A set of calendar units, written as `{CalendarUnit::day, CalendarUnit::hour}`.
class CalendarUnits {
public:
    /// Creates the set of `units`.
    constexpr CalendarUnits(std::initializer_list<CalendarUnit> units) noexcept {
        for (const CalendarUnit unit : units)
            insert(unit);
    }

    /// Adds `unit`.
    constexpr void insert(CalendarUnit unit) noexcept { bits_ |= 1U << static_cast<unsigned>(unit); }

    /// Whether `unit` is a member.
    [[nodiscard]] constexpr bool contains(CalendarUnit unit) const noexcept {
        return (bits_ >> static_cast<unsigned>(unit) & 1U) != 0;
    }

private:
    unsigned bits_ = 0;
};

/// A day, identified by its week-based year, its week and its weekday.
struct WeekDate {
    int yearForWeekOfYear = 2001;                       ///< Counted continuously, regardless of eras.
    int weekOfYear = 1;                                 ///< From 1.
    std::chrono::weekday weekday = std::chrono::Monday; ///< The day within that week.
    friend bool operator==(const WeekDate&, const WeekDate&) = default;
};

/// The components that Calendar::nextDate() searches for.
///
/// Units below the smallest one that is set have their first value, and any other unset unit matches every
/// value. `{.hour = 9}` is therefore 09:00:00 on any day, and `{.month = 2}` is the start of any February.
struct DateMatch {
    std::optional<int> year = {};                     ///< Within the era.
    std::optional<int> yearForWeekOfYear = {};        ///< The week-based year.
    std::optional<int> quarter = {};                  ///< From 1 to 4.
    std::optional<int> month = {};                    ///< From 1.
    std::optional<int> weekOfYear = {};               ///< From 1.
    std::optional<int> weekOfMonth = {};              ///< As Calendar::weekOfMonth() counts.
    std::optional<int> day = {};                      ///< The day of the month, from 1.
    std::optional<std::chrono::weekday> weekday = {}; ///< The day of the week.
    std::optional<int> weekdayOrdinal = {}; ///< 2 is the month's second such weekday, and -1 its last.
    std::optional<int> hour = {};           ///< From 0 to 23.
    std::optional<int> minute = {};         ///< From 0 to 59.
    std::optional<int> second = {};         ///< From 0 to 59.
};

/// What Calendar::nextDate() does when a month lacks the requested day, or a transition skips the requested
/// hour.
enum class MatchingPolicy {
    strict,                                  ///< Continues to the next exact match.
    nextTime,                                ///< Uses the next moment that exists: 02:30 becomes 03:00.
    nextTimePreservingSmallerComponents,     ///< Uses the next day or hour: 02:30 becomes 03:30.
    previousTimePreservingSmallerComponents, ///< Uses the previous day or hour: 02:30 becomes 01:30.
};

/// Which occurrence matches when a transition repeats the requested hour.
enum class RepeatedTimePolicy { first, last };

/// Whether Calendar::nextDate() searches later or earlier dates.
enum class SearchDirection { forward, backward };

/// The options of Calendar::nextDate().
struct DateSearchOptions {
    MatchingPolicy matchingPolicy = MatchingPolicy::strict; ///< For a day or time that does not exist.
    RepeatedTimePolicy repeatedTimePolicy = RepeatedTimePolicy::first; ///< For a time that occurs twice.
    SearchDirection direction = SearchDirection::forward;              ///< Relative to the start date.
};

/// Calendar arithmetic in one time zone.
///
/// The locale chooses the week's first day and the calendar: "en_US@calendar=hebrew". The Gregorian calendar
/// is proleptic, as in ISO 8601. A local time that a transition skips moves forward by the length of the gap,
/// and a repeated local time means its first occurrence. Errors: outOfRange for a date more than a million
/// years away. Threads: safe from any.
class CAROB_EXPORT Calendar {
public:
    /// With no locale, it is Gregorian with ISO 8601's weeks. Errors: invalidArgument for an unknown locale.
    explicit Calendar(const TimeZone& zone = {}, LocaleIdentifier locale = {});

    // Moving copies, so that no calendar is ever unusable.
    Calendar(const Calendar&) = default;
    Calendar& operator=(const Calendar&) = default;

    /// Returns the zone in which local times are computed.
    [[nodiscard]] TimeZone timeZone() const;

    /// Returns the day on which a week starts.
    [[nodiscard]] std::chrono::weekday firstWeekday() const;

    /// Returns how many days of a year or a month its week 1 must contain.
    [[nodiscard]] int minimumDaysInFirstWeek() const;

    /// Returns a copy whose weeks start on `weekday`. Errors: invalidArgument for an invalid weekday.
    [[nodiscard]] Calendar withFirstWeekday(std::chrono::weekday weekday) const;

    /// Returns a copy with another minimumDaysInFirstWeek(). Errors: invalidArgument unless `dayCount` is 1
    /// to 7.
    [[nodiscard]] Calendar withMinimumDaysInFirstWeek(int dayCount) const;

    [[nodiscard]] DateComponents components(const Date& date) const;

    /// Errors: invalidArgument for a day or a time that the calendar lacks, such as 30 February.
    [[nodiscard]] Date date(const DateComponents& components) const;

    /// Adds years, months, weeks and days while preserving the local time, and clamps the day to the length
    /// of the month. Then the hours, minutes and seconds are added as elapsed time.
    [[nodiscard]] Date adding(const Date& date, const DateSpan& span) const;

    /// How many whole units can be added to `from` without passing `to`; negative if `to` is earlier.
    [[nodiscard]] std::int64_t count(CalendarUnit unit, const Date& from, const Date& to) const;

    /// Returns the time from `from` to `to` in `units`, taking as many as possible of each, largest first.
    /// The parts are negative if `to` is earlier. Seconds keep their fraction, so if `units` has `second`,
    /// adding the result to `from` gives `to`. Errors: invalidArgument for `yearForWeekOfYear`; outOfRange if
    /// a part does not fit in an `int`.
    [[nodiscard]] DateSpan difference(CalendarUnits units, const Date& from, const Date& to) const;

    /// Returns the first date after `start`, or the last before it, that has the components `match`. Returns
    /// nothing if there is none within 100 years of `start`, or of the requested year. Errors:
    /// invalidArgument if no component is set, or if one has a value that the calendar never uses.
    [[nodiscard]] std::optional<Date> nextDate(const Date& start, const DateMatch& match,
                                               DateSearchOptions options = {}) const;

    /// Returns the interval from the start of the `unit` that contains `date` to the start of the next one.
    [[nodiscard]] DateInterval dateInterval(CalendarUnit unit, const Date& date) const;

    /// The first moment of the year, day or other unit that holds the date.
    [[nodiscard]] Date startOf(CalendarUnit unit, const Date& date) const;

    /// Returns the week-based year, the week and the weekday of `date`.
    [[nodiscard]] WeekDate weekDate(const Date& date) const;

    /// Returns the start of the day `weekDate`. Errors: invalidArgument for a week that the year lacks.
    [[nodiscard]] Date dateFromWeekDate(const WeekDate& weekDate) const;

    /// Returns the year that weekOfYear() belongs to. In ISO 8601, it is 2025 for 30 December 2024.
    [[nodiscard]] int yearForWeekOfYear(const Date& date) const;

    /// Returns the quarter, from 1 to 4.
    [[nodiscard]] int quarter(const Date& date) const;

    /// Returns the week of the month. It is 0 in a partial week that is shorter than
    /// minimumDaysInFirstWeek().
    [[nodiscard]] int weekOfMonth(const Date& date) const;

    /// Returns the number of the weekday within its month: 2 for the second Tuesday.
    [[nodiscard]] int weekdayOrdinal(const Date& date) const;

    /// Returns the day of the year, from 1.
    [[nodiscard]] int dayOfYear(const Date& date) const;

    [[nodiscard]] std::chrono::weekday weekday(const Date& date) const;
    [[nodiscard]] int weekOfYear(const Date& date) const;
    [[nodiscard]] int daysInMonth(const Date& date) const;
    [[nodiscard]] bool isWeekend(const Date& date) const;
    [[nodiscard]] bool isSameDay(const Date& a, const Date& b) const {
        return startOf(CalendarUnit::day, a) == startOf(CalendarUnit::day, b);
    }

private:
    [[nodiscard]] Calendar withWeekRules(std::chrono::weekday weekday, int dayCount) const;

    struct State;
    std::shared_ptr<const State> state_;
};

} // namespace carob
