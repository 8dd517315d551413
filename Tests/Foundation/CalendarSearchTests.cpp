#include "Support/Errors.h"

#include <carob/Foundation/Calendar.h>
#include <carob/Foundation/Format.h>

#include <gtest/gtest.h>

#include <random>

namespace carob {
namespace {

Date parseCalendarTestDate(std::string_view text) {
    return Date::parseISO8601(text);
}

TEST(CalendarDifference, TakesTheLargestUnitsFirst) {
    using enum CalendarUnit;
    struct Case {
        CalendarUnits units;
        const char* from;
        const char* to;
        DateSpan expected;
    };
    const Calendar calendar(TimeZone("America/New_York"));
    for (const auto& [units, from, to, expected] : std::initializer_list<Case>{
             {{year, month, day},
              "2000-05-20T12:00Z",
              "2024-03-09T13:00Z",
              {.years = 23, .months = 9, .days = 18}},
             {{month, day}, "2023-01-31T12:00Z", "2023-03-01T12:00Z", {.months = 1, .days = 1}},
             {{month, day}, "2023-03-01T12:00Z", "2023-01-31T12:00Z", {.months = -1, .days = -1}},
             {{day, hour}, "2024-03-09T17:00Z", "2024-03-10T17:00Z", {.days = 1, .hours = 1}},
             {{hour, second}, "2024-03-09T17:00Z", "2024-03-10T17:01:00.5Z", {.hours = 24, .seconds = 60.5}},
             {{quarter, week}, "2024-01-01T17:00Z", "2024-08-01T17:00Z", {.weeks = 4, .quarters = 2}}})
        EXPECT_EQ(calendar.difference(units, parseCalendarTestDate(from), parseCalendarTestDate(to)),
                  expected)
            << from << ' ' << to;
    EXPECT_ERROR(outOfRange, "minutes",
                 (void)calendar.difference({minute}, Date(), Date() + std::chrono::years(5000)));
}

TEST(CalendarDifference, AddingItGivesTheEndDate) {
    using enum CalendarUnit;
    std::mt19937 random(22);
    for (const char* locale : {"", "en@calendar=hebrew", "en@calendar=coptic"}) {
        const Calendar calendar(TimeZone("America/Sao_Paulo"), locale);
        for (int trial = 0; trial < 100; ++trial) {
            const Date from = Date::fromReferenceSeconds(static_cast<double>(random() % 200'000'000));
            const Date to = Date::fromReferenceSeconds(static_cast<double>(random() % 200'000'000));
            const DateSpan span =
                calendar.difference({year, month, week, day, hour, minute, second}, from, to);
            ASSERT_EQ(calendar.adding(from, span), to) << locale << ' ' << from;
            ASSERT_TRUE(std::abs(span.months) <= 13 && std::abs(span.weeks) <= 4 &&
                        std::abs(span.days) <= 6 && std::abs(span.hours) <= 24)
                << locale << ' ' << from << ' ' << to;
        }
    }
}

TEST(CalendarSearch, FindsTheNearestMatch) {
    using enum MatchingPolicy;
    using namespace std::chrono;
    struct Case {
        const char* start;
        DateMatch match;
        DateSearchOptions options;
        std::string_view expected;
    };
    const DateSearchOptions backward{.direction = SearchDirection::backward};
    const Calendar calendar(TimeZone("America/New_York"));
    for (const auto& [start, match, options, expected] : std::initializer_list<Case>{
             {"2024-01-10T14:00Z", {.hour = 9}, {}, "2024-01-11T14:00:00Z"},
             {"2024-01-10T14:00Z", {.hour = 9}, backward, "2024-01-09T14:00:00Z"},
             {"2024-01-10T14:00Z", {.second = 5}, {}, "2024-01-10T14:00:05Z"},
             {"2024-01-10T14:00Z", {.weekday = Monday}, {}, "2024-01-15T05:00:00Z"},
             {"2024-01-10T14:00Z", {.month = 1}, {}, "2025-01-01T05:00:00Z"},
             {"2024-01-10T14:00Z", {.quarter = 3}, {}, "2024-07-01T04:00:00Z"},
             {"2024-01-10T14:00Z", {.day = 13, .weekday = Friday}, {}, "2024-09-13T04:00:00Z"},
             {"2024-01-10T14:00Z",
              {.month = 11, .weekday = Thursday, .weekdayOrdinal = 4},
              {},
              "2024-11-28T05:00:00Z"},
             {"2024-01-10T14:00Z",
              {.month = 5, .weekday = Monday, .weekdayOrdinal = -1},
              {},
              "2024-05-27T04:00:00Z"},
             {"2024-01-10T14:00Z", {.weekOfYear = 53}, {}, "2026-12-28T05:00:00Z"},
             {"2024-01-10T14:00Z", {.yearForWeekOfYear = 2025}, {}, "2024-12-30T05:00:00Z"},
             {"2024-01-10T14:00Z", {.year = 9000}, {}, "9000-01-01T05:00:00Z"},
             {"2024-01-10T14:00Z", {.year = 1999, .hour = 1}, backward, "1999-12-31T06:00:00Z"},
             {"2024-01-10T14:00Z", {.year = 1999}, {}, "none"},
             {"2024-01-10T14:00Z", {.month = 2, .day = 30}, {}, "none"},
             // A day that the month lacks.
             {"2025-01-10T14:00Z", {.month = 2, .day = 29, .hour = 8}, {}, "2028-02-29T13:00:00Z"},
             {"2025-01-10T14:00Z", {.month = 2, .day = 29, .hour = 8}, {nextTime}, "2025-03-01T05:00:00Z"},
             {"2025-03-01T06:00Z",
              {.month = 2, .day = 29, .hour = 8},
              {nextTimePreservingSmallerComponents},
              "2025-03-01T13:00:00Z"},
             {"2025-01-10T14:00Z",
              {.month = 2, .day = 29, .hour = 8},
              {previousTimePreservingSmallerComponents},
              "2025-02-28T13:00:00Z"},
             // A skipped time.
             {"2024-03-10T05:00Z", {.hour = 2, .minute = 30}, {}, "2024-03-11T06:30:00Z"},
             {"2024-03-10T05:00Z", {.hour = 2, .minute = 30}, {nextTime}, "2024-03-10T07:00:00Z"},
             {"2024-03-10T05:00Z",
              {.hour = 2, .minute = 30},
              {nextTimePreservingSmallerComponents},
              "2024-03-10T07:30:00Z"},
             {"2024-03-10T05:00Z",
              {.hour = 2, .minute = 30},
              {previousTimePreservingSmallerComponents},
              "2024-03-10T06:30:00Z"},
             // A repeated time.
             {"2024-11-03T04:00Z", {.hour = 1, .minute = 30}, {}, "2024-11-03T05:30:00Z"},
             {"2024-11-03T04:00Z",
              {.hour = 1, .minute = 30},
              {strict, RepeatedTimePolicy::last},
              "2024-11-03T06:30:00Z"},
             {"2024-11-03T05:30Z", {.hour = 1, .minute = 30}, {}, "2024-11-04T06:30:00Z"},
             {"2024-11-03T05:30Z", {.minute = 30}, {}, "2024-11-03T06:30:00Z"}})
        EXPECT_EQ(calendar.nextDate(parseCalendarTestDate(start), match, options)
                      .transform(&Date::iso8601)
                      .value_or("none"),
                  expected);

    EXPECT_EQ(Calendar(TimeZone("America/Sao_Paulo"))
                  .nextDate(parseCalendarTestDate("2018-11-02"), {.weekday = Sunday}),
              parseCalendarTestDate("2018-11-04T03:00Z")); // That midnight was skipped.
    EXPECT_EQ(Calendar({}, "en@calendar=hebrew").nextDate(parseCalendarTestDate("2024-01-01"), {.month = 1}),
              parseCalendarTestDate("2024-10-03"));
    EXPECT_ERROR(invalidArgument, "hour is 24; expected 0 to 23", (void)calendar.nextDate({}, {.hour = 24}));
    EXPECT_ERROR(invalidArgument, "no component", (void)calendar.nextDate({}, {}));
}

TEST(CalendarWeeks, MatchTheISOWeekDatesOfTheStandardLibrary) {
    using namespace std::chrono;
    const Calendar calendar;
    for (int year = 2019; year < 2030; ++year)
        for (int offset = -5; offset < 5; ++offset) {
            const sys_days day = sys_days(std::chrono::year(year) / 1 / 1) + days(offset);
            const WeekDate week = calendar.weekDate(day);
            ASSERT_EQ(std::format("{} {:02} {}", week.yearForWeekOfYear, week.weekOfYear,
                                  week.weekday.iso_encoding()),
                      std::format("{:%G %V %u}", day));
            ASSERT_EQ(calendar.dateFromWeekDate(week), Date(day));
        }
    EXPECT_ERROR(invalidArgument, "2024 has no week 53", (void)calendar.dateFromWeekDate({2024, 53}));
    EXPECT_ERROR(invalidArgument, "no week 0", (void)calendar.dateFromWeekDate({2024, 0}));
    EXPECT_EQ(calendar.count(CalendarUnit::yearForWeekOfYear, parseCalendarTestDate("2024-01-01"),
                             parseCalendarTestDate("2024-12-30")),
              1);
}

TEST(CalendarWeeks, FirstWeekdayCanBeChanged) {
    const Date sunday = parseCalendarTestDate("2023-01-01T12:00Z");
    const Calendar iso;
    const Calendar changed = iso.withFirstWeekday(std::chrono::Sunday).withMinimumDaysInFirstWeek(1);
    EXPECT_EQ(std::tuple(iso.yearForWeekOfYear(sunday), iso.weekOfYear(sunday), iso.weekOfMonth(sunday)),
              std::tuple(2022, 52, 0));
    EXPECT_EQ(std::tuple(changed.yearForWeekOfYear(sunday), changed.weekOfYear(sunday),
                         changed.weekOfMonth(sunday)),
              std::tuple(2023, 1, 1));
    EXPECT_EQ(changed.startOf(CalendarUnit::week, sunday), parseCalendarTestDate("2023-01-01"));
    EXPECT_EQ(changed.nextDate(sunday, {.weekOfYear = 2}), parseCalendarTestDate("2023-01-08"));
    EXPECT_TRUE(Calendar({}, "en_US").firstWeekday() == std::chrono::Sunday &&
                iso.minimumDaysInFirstWeek() == 4);
    EXPECT_ERROR(invalidArgument, "expected 1 to 7", (void)iso.withMinimumDaysInFirstWeek(0));
}

TEST(CalendarIntervals, SpanTheUnitThatContainsADate) {
    using enum CalendarUnit;
    const Calendar calendar(TimeZone("America/New_York"));
    const Date date = parseCalendarTestDate("2024-03-10T16:20Z");
    for (const auto& [unit, expected] : std::initializer_list<std::pair<CalendarUnit, std::string_view>>{
             {hour, "2024-03-10T16:00:00Z/2024-03-10T17:00:00Z"},
             {day, "2024-03-10T05:00:00Z/2024-03-11T04:00:00Z"},
             {week, "2024-03-04T05:00:00Z/2024-03-11T04:00:00Z"},
             {month, "2024-03-01T05:00:00Z/2024-04-01T04:00:00Z"},
             {quarter, "2024-01-01T05:00:00Z/2024-04-01T04:00:00Z"},
             {year, "2024-01-01T05:00:00Z/2025-01-01T05:00:00Z"},
             {yearForWeekOfYear, "2024-01-01T05:00:00Z/2024-12-30T05:00:00Z"}})
        EXPECT_EQ(std::format("{}", calendar.dateInterval(unit, date)), expected);
    EXPECT_EQ(std::tuple(calendar.quarter(date), calendar.dayOfYear(date), calendar.weekdayOrdinal(date)),
              std::tuple(1, 70, 2));
    // Samoa skipped 30 December 2011.
    EXPECT_EQ(Calendar(TimeZone("Pacific/Apia"))
                  .dateInterval(day, parseCalendarTestDate("2011-12-29T22:00Z"))
                  .description(),
              "2011-12-29T10:00:00Z/2011-12-30T10:00:00Z");
}

TEST(CalendarIntervals, AreContiguousInEveryCalendar) {
    using enum CalendarUnit;
    for (const char* locale : {"en_US", "en@calendar=hebrew", "en@calendar=coptic", "en@calendar=japanese",
                               "en@calendar=islamic-civil"})
        for (const CalendarUnit unit : {month, quarter, year, yearForWeekOfYear}) {
            const Calendar calendar(TimeZone("America/Sao_Paulo"), locale);
            DateInterval interval = calendar.dateInterval(unit, parseCalendarTestDate("2017-10-15T12:00Z"));
            for (int step = 0; step < 15; ++step) {
                ASSERT_EQ(calendar.dateInterval(unit, interval.end() - std::chrono::seconds(1)), interval)
                    << locale;
                const DateInterval next = calendar.dateInterval(unit, interval.end());
                ASSERT_EQ(next.start(), interval.end()) << locale;
                interval = next;
            }
            const Date start = interval.start();
            EXPECT_EQ(calendar.dateFromWeekDate(calendar.weekDate(start)), start) << locale;
        }
}

TEST(DateInterval, IsClosedAtBothEnds) {
    using namespace std::chrono_literals;
    const Date start = parseCalendarTestDate("2024-01-01");
    const DateInterval first(start, 2h);
    const DateInterval second(start + 2h, start + 3h);
    EXPECT_TRUE(first.contains(start + 2h) && !first.contains(start - 1s) && first < second);
    EXPECT_EQ(first.intersection(second), DateInterval(start + 2h, 0s));
    const DateInterval inner(start + 10min, 20min);
    EXPECT_EQ(first.intersection(inner), inner);
    EXPECT_EQ(inner.intersection(first), inner);
    EXPECT_EQ(first.intersection(DateInterval(start - 1h, 2h)), DateInterval(start, 1h));
    EXPECT_EQ(first.intersection(DateInterval(start + 3h, 1h)), std::nullopt);
    EXPECT_EQ(DateInterval(start, 0.1s).duration().count(), 0.1);
    EXPECT_EQ(std::hash<DateInterval>()(first), DateInterval(start, start + 2h).hash());
    EXPECT_TRUE(isEqual(DateInterval(), DateInterval(Date(), 0s)));
    EXPECT_ERROR(invalidArgument, "-1 seconds", DateInterval(start, start - 1s));
    EXPECT_ERROR(invalidArgument, "finite", DateInterval(start, Date::Seconds(NAN)));
}

} // namespace
} // namespace carob
