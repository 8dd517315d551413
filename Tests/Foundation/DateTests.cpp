#include "Support/Errors.h"
#include "Support/RapidCheck.h"

#include <carob/Foundation/Calendar.h>
#include <carob/Foundation/DateFormatter.h>

#include <cmath>
#include <ctime>

namespace date_tests {

using namespace carob;
using namespace std::chrono_literals;
using enum CalendarUnit;

Date parseDate(std::string_view text) {
    return Date::parseISO8601(text);
}

TEST(Date, ParsesISO8601Forms) {
    const Date expected = Date::fromUnixSeconds(1'709'211'900);
    for (const char* text :
         {"2024-02-29T13:05:00Z", "2024-02-29 13:05", "20240229T130500z", "2024-02-29T21:05:00.000+08:00",
          "2024-02-29 08:05:00 -0500", "2024-03-01T00:05+11", "2024-02-29T13:04:60Z"})
        EXPECT_EQ(parseDate(text), expected) << text;
    EXPECT_EQ(parseDate("2000-12-31T24:00Z"), Date());
    EXPECT_EQ(parseDate("2000-12-31T23:59:59,75Z").referenceSeconds(), -0.25);
}

TEST(Date, RejectsNonexistentDates) {
    EXPECT_ERROR(syntax, "byte 8: not an ISO 8601 date: there is no day 29", parseDate("2023-02-29"));
    EXPECT_ERROR(syntax, "no month 13", parseDate("2023-13-01"));
    EXPECT_ERROR(syntax, "24:00", parseDate("2023-01-01T24:01"));
    EXPECT_ERROR(syntax, "unexpected text", parseDate("2023-01-01T10:00Zx"));
    EXPECT_ERROR(syntax, "year", parseDate(""));
    EXPECT_ERROR(unsupported, "nan", (void)Date::fromReferenceSeconds(NAN).iso8601());
}

TEST(Date, FormatsShortestExactText) {
    for (const char* text : {"2024-02-29T13:05:09.1Z", "1969-12-31T23:59:59.999Z", "0000-12-30T00:00:00Z",
                             "-000001-02-28T00:00:00Z", "+123456-01-01T00:00:00Z"})
        EXPECT_EQ(parseDate(text).iso8601(), text);
    EXPECT_EQ(Date::distantFuture().iso8601(), "4001-01-01T00:00:00Z");
}

TEST(Date, ConvertsToAndFromChrono) {
    const auto time = std::chrono::sys_days(2024y / 2 / 29) + 13h + 123'456us;
    EXPECT_EQ(Date(time).timePoint(), time);
    EXPECT_EQ(Date(time) + 90min - Date(time), 5400s);
    EXPECT_ERROR(outOfRange, "time_point", (void)Date::fromReferenceSeconds(1e300).timePoint());

    std::string text;
    detail::appendISO8601(text, detail::parseUnixTime("1969-12-31T23:59:59.0000000019Z"));
    EXPECT_EQ(text, "1969-12-31T23:59:59.000000001Z");
}

TEST(DateProperties, TextRoundTripsAndAgreesWithTheCLibrary) {
    EXPECT_TRUE(rc::check([](std::int64_t mantissa, std::uint8_t scale, std::int32_t minutes) {
        const Date date =
            Date::fromReferenceSeconds(std::ldexp(static_cast<double>(mantissa), -10 - scale % 64));
        RC_ASSERT(parseDate(date.iso8601()) == date);

        const std::time_t time = std::time_t{minutes} * 13;
        std::tm parts{};
        char expected[32];
        std::strftime(expected, sizeof expected, "%FT%TZ", gmtime_r(&time, &parts));
        RC_ASSERT(Date::fromUnixSeconds(static_cast<double>(time)).iso8601() == expected);
    }));
}

TEST(TimeZone, ReportsOffsetsAndRejectsUnknownNames) {
    const TimeZone newYork("America/New_York");
    EXPECT_EQ(newYork.offsetAt(parseDate("2024-07-01")), -4h);
    EXPECT_FALSE(newYork.isDaylightSavingAt(parseDate("2024-01-01")));
    EXPECT_EQ(TimeZone::fromOffset(-210min).offsetAt({}), -210min);
    EXPECT_LT(std::chrono::abs(TimeZone::current().offsetAt({})), 24h);
    EXPECT_ERROR(invalidArgument, "Mars/Olympus", TimeZone("Mars/Olympus"));
}

TEST(Calendar, AddingDaysPreservesLocalTime) {
    const Calendar calendar{TimeZone("America/New_York")};
    const Date start = parseDate("2024-03-09T12:00:00.5-05:00");
    EXPECT_EQ(calendar.adding(start, {.days = 1}), parseDate("2024-03-10T12:00:00.5-04:00"));
    EXPECT_EQ(calendar.adding(start, {.hours = 24}), parseDate("2024-03-10T13:00:00.5-04:00"));
    EXPECT_EQ(calendar.count(day, start, start + 23h), 1);
    EXPECT_EQ(calendar.count(day, start + 23h, start + 1s), 0);
    EXPECT_EQ(calendar.count(hour, start, start + 23h), 23);
}

TEST(Calendar, ResolvesSkippedAndRepeatedTimes) {
    const Calendar calendar{TimeZone("America/New_York")};
    EXPECT_EQ(calendar.date({2024, 3, 10, 2, 30}), parseDate("2024-03-10T03:30-04:00"));
    EXPECT_EQ(calendar.adding(parseDate("2024-02-10T02:30-05:00"), {.months = 1, .days = 1}),
              parseDate("2024-03-11T02:30-04:00"));
    EXPECT_EQ(calendar.date({2024, 11, 3, 1, 30}), parseDate("2024-11-03T01:30-04:00"));
    EXPECT_EQ(calendar.startOf(hour, parseDate("2024-11-03T01:30-05:00")),
              parseDate("2024-11-03T01:00-05:00"));
    EXPECT_EQ(Calendar(TimeZone("America/Sao_Paulo")).startOf(day, parseDate("2018-11-04T15:00Z")),
              parseDate("2018-11-04T01:00-02:00"));
}

TEST(Calendar, HandlesSkippedDay) {
    const Calendar samoa{TimeZone("Pacific/Apia")};
    EXPECT_EQ(samoa.adding(parseDate("2011-12-29T09:00-10:00"), {.days = 1}),
              parseDate("2011-12-31T09:00+14:00"));
    EXPECT_ERROR(invalidArgument, "no day", (void)samoa.date({2011, 12, 30}));
}

TEST(Calendar, ClampsToMonthLength) {
    const Calendar calendar;
    EXPECT_EQ(calendar.adding(parseDate("2024-01-31"), {.months = 1}), parseDate("2024-02-29"));
    EXPECT_EQ(calendar.adding(parseDate("2024-02-29"), {.years = 1}), parseDate("2025-02-28"));
    EXPECT_EQ(calendar.adding(parseDate("2024-02-29"), {.years = 1, .months = 1}), parseDate("2025-03-29"));
    EXPECT_EQ(calendar.count(year, parseDate("2000-06-15"), parseDate("2024-06-14")), 23);
    EXPECT_EQ(calendar.count(month, parseDate("2024-06-15"), parseDate("2024-02-15")), -4);
    EXPECT_EQ(calendar.daysInMonth(parseDate("2100-02-01")), 28);
    EXPECT_ERROR(invalidArgument, "2023-02-29", (void)calendar.date({2023, 2, 29}));
    EXPECT_ERROR(invalidArgument, "no time", (void)calendar.date({2023, 2, 1, 25}));
    EXPECT_ERROR(outOfRange, "range", (void)calendar.adding({}, {.years = INT32_MAX}));
}

TEST(Calendar, LocaleSelectsWeekRulesAndCalendar) {
    const Date sunday = parseDate("2021-01-03T10:00Z");
    EXPECT_EQ(Calendar().weekday(sunday), std::chrono::Sunday);
    EXPECT_EQ(Calendar().weekOfYear(sunday), 53);
    EXPECT_EQ(Calendar().startOf(week, sunday), parseDate("2020-12-28"));
    EXPECT_EQ(Calendar({}, "en_US").startOf(week, sunday), parseDate("2021-01-03"));
    EXPECT_FALSE(Calendar({}, "he_IL").isWeekend(sunday));
    EXPECT_EQ(Calendar({}, "en@calendar=hebrew").components(sunday).year, 5781);
    const Calendar chinese({}, "zh@calendar=chinese");
    EXPECT_EQ(chinese.startOf(year, parseDate("2024-06-01")), parseDate("2024-02-10"));
    EXPECT_TRUE(chinese.components(parseDate("2023-03-25")).isLeapMonth);
    EXPECT_ERROR(invalidArgument, "lunar", Calendar({}, "en@calendar=lunar"));
}

TEST(CalendarProperties, ComponentsRoundTripAndYearsAddInEveryCalendar) {
    for (const char* name :
         {"gregorian", "hebrew", "japanese", "chinese", "islamic-civil", "buddhist", "persian"}) {
        const Calendar calendar(TimeZone::fromOffset(8h), std::string("en@calendar=") + name);
        EXPECT_TRUE(rc::check([&](std::int32_t seconds) {
            const Date date = Date::fromReferenceSeconds(seconds);
            RC_ASSERT(calendar.date(calendar.components(date)) == date);
            const Date later = calendar.adding(date, {.years = 1});
            RC_ASSERT(later - date > 24h * 320 && later - date < 24h * 390);
            RC_ASSERT(calendar.count(year, date, later) == 1);
            RC_ASSERT(calendar.adding(date, {.weeks = -1, .days = -3}) == date - 240h);
        })) << name;
    }
}

TEST(DateFormatter, FormatsPatternsStylesAndTemplates) {
    const Date date = parseDate("2024-02-29T13:05:09.123Z");
    const TimeZone shanghai("Asia/Shanghai");
    EXPECT_EQ(DateFormatter::withPattern("EEE d MMM yyyy HH:mm:ss.SSS").format(date),
              "Thu 29 Feb 2024 13:05:09.123");
    EXPECT_EQ(DateFormatter::iso8601(shanghai).format(date), "2024-02-29T21:05:09+08:00");
    EXPECT_EQ(DateFormatter::withStyles(DateStyle::extended, DateStyle::none, "de_DE").format(date),
              "29. Februar 2024");
    EXPECT_EQ(DateFormatter::withTemplate("yMMMd", "zh_CN", shanghai).format(date), "2024年2月29日");
    EXPECT_EQ(DateFormatter::iso8601().format(parseDate("1000-01-01")), "1000-01-01T00:00:00Z");
    EXPECT_ERROR(invalidArgument, "single quotes", (void)DateFormatter::withPattern("yyyy-MM-ddTHH"));
}

TEST(DateFormatter, ParsesUserInputStrictly) {
    const auto american = DateFormatter::withStyles(DateStyle::medium, DateStyle::brief, "en_US");
    const Date date = parseDate("2024-02-29T13:05Z");
    EXPECT_EQ(american.parse(" Feb 29, 2024, 1:05 PM\n"), date);
    const auto dateOnly = DateFormatter::withPattern("yyyy-MM-dd");
    EXPECT_ERROR(syntax, "1970-01-01", (void)dateOnly.parse("2023-02-29"));
    EXPECT_ERROR(syntax, "byte 11", (void)dateOnly.parse(" 2023-02-28x"));
    EXPECT_ERROR(syntax, "date", (void)dateOnly.parse(""));
}

TEST(DateFormatter, RoundTripsInManyLocales) {
    const Date date = parseDate("2024-02-29T13:05Z");
    for (const char* locale : {"en_US", "es_CO", "ru_RU", "ar_EG", "he_IL", "ko_KR", "ja_JP", "th_TH",
                               "fa_IR", "bg_BG", "fr_CA"}) {
        for (const DateStyle style : {DateStyle::medium, DateStyle::full}) {
            const auto formatter =
                DateFormatter::withStyles(style, DateStyle::brief, locale, TimeZone("Europe/Paris"));
            EXPECT_NO_THROW(EXPECT_EQ(formatter.parse(formatter.format(date)), date)) << locale;
        }
    }
}

} // namespace date_tests
