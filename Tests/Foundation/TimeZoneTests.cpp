#include "Support/Errors.h"
#include "Support/Sanitizers.h"

#include <carob/Foundation/Calendar.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/DateFormatter.h>
#include <carob/Foundation/Locale.h>
#include <carob/Foundation/NumberFormatter.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <fstream>
#include <sstream>

#include <unistd.h>

namespace time_zone_tests {

using namespace carob;
using namespace std::chrono_literals;

Date parseDate(std::string_view text) {
    return Date::parseISO8601(text);
}

/// Sets an environment variable, or unsets it if `value` is null, until the end of the scope.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value) : name_(name) {
        if (const char* oldValue = std::getenv(name))
            oldValue_ = oldValue;
        setValue(value);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { setValue(oldValue_ ? oldValue_->c_str() : nullptr); }

private:
    void setValue(const char* value) const { value ? ::setenv(name_, value, 1) : ::unsetenv(name_); }

    const char* name_;
    std::optional<std::string> oldValue_;
};

std::string runReferenceScript() {
    std::string output;
    const std::string command = "python3 \"$CAROB_SOURCE_DIR/Tests/Foundation/zone_reference.py\" " +
                                std::to_string(isSanitized() ? 10 : 1);
    // NOLINTNEXTLINE(cert-env33-c): the reference implementation is a Python program.
    std::FILE* pipe = ::popen(command.c_str(), "r");
    if (!pipe)
        return output;
    char buffer[4096];
    while (const std::size_t size = std::fread(buffer, 1, sizeof buffer, pipe))
        output.append(buffer, size);
    EXPECT_EQ(::pclose(pipe), 0);
    return output;
}

TEST(SystemZones, MatchPythonZoneinfo) {
    std::istringstream samples(runReferenceScript());
    const auto utcFormatter = DateFormatter::withPattern("uuuu-MM-dd'T'HH:mm:ss VV");
    TimeZone zone;
    Calendar calendar;
    DateFormatter formatter = utcFormatter;
    std::size_t sampleCount = 0;
    std::string name;
    std::string localTime;
    for (std::int64_t time = 0, offset = 0, firstTime = 0;
         samples >> name >> time >> offset >> localTime >> firstTime; ++sampleCount) {
        if (name != zone.name()) {
            zone = TimeZone(name);
            calendar = Calendar(zone);
            formatter = DateFormatter::withPattern("uuuu-MM-dd'T'HH:mm:ss", {}, zone);
        }
        SCOPED_TRACE(name + ' ' + localTime);
        const Date date = Date::fromUnixSeconds(static_cast<double>(time));
        const Date firstDate = Date::fromUnixSeconds(static_cast<double>(firstTime));
        ASSERT_EQ(zone.offsetAt(date).count(), offset);
        ASSERT_EQ(calendar.components(date), Calendar().components(parseDate(localTime)));
        ASSERT_EQ(calendar.date(calendar.components(date)), firstDate);
        ASSERT_EQ(formatter.format(date), localTime);
        ASSERT_EQ(formatter.parse(localTime), firstDate);
        ASSERT_EQ(utcFormatter.parse(localTime + ' ' + name), firstDate);
    }
    EXPECT_GT(sampleCount, reduceIfSanitized(5000U));
}

TEST(SystemZones, OffsetsAndDaylightSaving) {
    const std::tuple<const char*, const char*, std::chrono::minutes, bool> rows[]{
        {"America/Mexico_City", "2025-07-01T12:00Z", -6h, false},
        {"America/Ciudad_Juarez", "2025-07-01T12:00Z", -6h, true},
        {"Africa/Cairo", "2024-07-01", 3h, true},
        {"Asia/Almaty", "2024-07-01", 5h, false},
        {"Europe/Dublin", "2024-07-01", 1h, true},
        {"Europe/Dublin", "2024-01-01", 0h, false},
        {"Europe/Dublin", "2500-07-01", 1h, true},
        {"Australia/Lord_Howe", "+500000-01-01", 11h, true},
        {"PST", "2024-07-01", -7h, true},
        {"GMT+5:30", "2024-07-01", 330min, false}};
    for (const auto& [name, date, offset, isDaylightSaving] : rows) {
        EXPECT_EQ(TimeZone(name).offsetAt(parseDate(date)), offset) << name << ' ' << date;
        EXPECT_EQ(TimeZone(name).isDaylightSavingAt(parseDate(date)), isDaylightSaving)
            << name << ' ' << date;
    }
    for (const char* name : {"America", "Europe/../UTC", "/usr/share/zoneinfo/UTC", "tzdata.zi", "right/UTC"})
        EXPECT_ERROR(invalidArgument, "unknown time zone", TimeZone{name});
}

TEST(SystemZones, NamesDenoteTheOffset) {
    const Date summer = parseDate("2025-07-01T12:00Z");
    const auto formatName = [&](const char* pattern, const char* zone) {
        return DateFormatter::withPattern(pattern, "en_US", TimeZone(zone)).format(summer);
    };
    EXPECT_EQ(formatName("zzzz", "America/Mexico_City"), "Central Standard Time");
    EXPECT_EQ(formatName("z vvvv", "America/New_York"), "EDT Eastern Time");
    EXPECT_EQ(formatName("zzzz", "Europe/Dublin"), "Irish Standard Time");
    EXPECT_EQ(formatName("VVV", "America/Ciudad_Juarez").folded({.ignoreDiacritics = true}), "Ciudad Juarez");
    for (const char* zone :
         {"America/Mexico_City", "America/Chihuahua", "America/Ojinaga", "America/Nuuk",
          "America/Ciudad_Juarez", "America/Scoresbysund", "America/Asuncion", "Asia/Amman", "Asia/Almaty",
          "Africa/Cairo", "Africa/Casablanca", "Europe/Dublin"}) {
        for (const std::string field : {"z", "zzzz", "v", "vvvv", "VVVV", "OOOO"}) {
            const String pattern = "yyyy-MM-dd HH:mm " + field;
            const auto formatter = DateFormatter::withPattern(pattern, "en_US", TimeZone(zone));
            for (const Date& date : {summer, parseDate("2025-01-15T12:00Z")})
                EXPECT_EQ(formatter.parse(formatter.format(date)), date)
                    << zone << ' ' << formatter.format(date);
        }
    }
}

TEST(SystemZones, DamagedFileIsAnError) {
    const std::string bytes(Data::readFile("/usr/share/zoneinfo/Asia/Tokyo").view());
    const auto directory = std::filesystem::temp_directory_path() / std::format("carob-zones-{}", ::getpid());
    std::filesystem::create_directory(directory);
    const ScopedVariable zoneDirectory("TZDIR", directory.c_str());
    const auto loadZone = [&](std::string_view contents) {
        std::ofstream(directory / "Test", std::ios::binary) << contents;
        return TimeZone("Test");
    };
    const std::string withoutRule = bytes.substr(0, bytes.rfind("JST-9"));
    for (std::size_t size = 4; size < bytes.size(); ++size)
        EXPECT_ERROR(syntax, "Test: byte", loadZone(bytes.substr(0, size)));
    for (const char* rule :
         {"JST", "JST-99", "JST-9JDT", "JST-9JDT,M13.1.0,M1.1.0", "JST-9JDT,J0,J5", "<+09-9"})
        EXPECT_ERROR(syntax, "Test: byte", loadZone(withoutRule + rule + '\n'));

    const TimeZone julianDays = loadZone(withoutRule + "JST-9JDT,J60/0,300\n");
    EXPECT_EQ(julianDays.offsetAt(parseDate("2024-02-29T23:59+09")), 9h);
    EXPECT_EQ(julianDays.offsetAt(parseDate("2024-03-01T00:00+09")), 10h);
    EXPECT_EQ(julianDays.offsetAt(parseDate("2024-10-27T02:00+10")), 9h);
    const TimeZone permanentDaylight = loadZone(withoutRule + "JST-9JDT,0/0,J365/25\n");
    EXPECT_EQ(permanentDaylight.offsetAt(parseDate("2024-01-01T00:00+09")), 10h);
    std::filesystem::remove_all(directory);
}

TEST(DateParsing, AbsentFieldsSelectAnExistingTime) {
    const char* rows[][4]{{"yyyy-MM-dd", "America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00Z"},
                          {"yyyy-MM-dd VV", "UTC", "2018-11-04 America/Sao_Paulo", "2018-11-04T03:00Z"},
                          {"yyyy-MM", "America/Asuncion", "2017-10", "2017-10-01T04:00Z"},
                          {"yyyy-MM-dd HH", "Australia/Lord_Howe", "2024-10-06 02", "2024-10-06T02:30+11"},
                          {"MMM d", "UTC", "Feb 28", "1970-02-28"},
                          {"MMM d", "UTC", "Feb 29", "1972-02-29"},
                          {"D", "UTC", "366", "1972-12-31"},
                          {"MMM d HH:mm", "America/New_York", "Apr 26 02:30", "1971-04-26T02:30-04"}};
    for (const auto& [pattern, zone, text, expected] : rows)
        EXPECT_NO_THROW(EXPECT_EQ(DateFormatter::withPattern(pattern, {}, TimeZone(zone)).parse(text),
                                  parseDate(expected)))
            << text;
}

TEST(DateParsing, RejectsNonexistentTimes) {
    const char* rows[][3]{{"yyyy-MM-dd HH:mm", "America/Sao_Paulo", "2018-11-04 00:30"},
                          {"yyyy-MM-dd HH", "America/Sao_Paulo", "2018-11-04 00"},
                          {"yyyy-MM-dd", "Pacific/Apia", "2011-12-30"},
                          {"yyyy MMM d", "UTC", "2023 Feb 29"},
                          {"MMM d", "UTC", "Feb 30"}};
    for (const auto& [pattern, zone, text] : rows)
        EXPECT_ERROR(syntax, "date",
                     (void)DateFormatter::withPattern(pattern, {}, TimeZone(zone)).parse(text));
}

TEST(DateFormatting, WeeksMatchCalendar) {
    for (const char* locale : {"", "en_US", "de_DE", "en@calendar=iso8601"})
        for (const char* date : {"2016-10-08", "2016-10-09", "2021-01-03", "2024-12-30"})
            EXPECT_EQ(DateFormatter::withPattern("w", locale).format(parseDate(date)),
                      std::to_string(Calendar({}, locale).weekOfYear(parseDate(date))))
                << locale << ' ' << date;
    EXPECT_EQ(DateFormatter::withPattern("YYYY-'W'ww-e").format(parseDate("2021-01-03")), "2020-W53-7");
    EXPECT_EQ(DateFormatter::withPattern("YYYY-'W'ww-e").parse("2020-W53-7"), parseDate("2021-01-03"));
}

TEST(CurrentLocale, FollowsEachCategory) {
    const ScopedVariable variables[]{{"LC_ALL", nullptr},          {"LC_MESSAGES", nullptr},
                                     {"LANG", "en_US.UTF-8"},      {"LC_TIME", "de_DE.UTF-8"},
                                     {"LC_NUMERIC", "en_IN"},      {"LC_MONETARY", "en_IE@euro"},
                                     {"LC_COLLATE", "sv_SE.UTF-8"}};
    const std::string locale = currentLocale();
    const Date date = parseDate("2024-03-03");
    EXPECT_EQ(DateFormatter::withStyles(DateStyle::extended, DateStyle::none, locale).format(date),
              "3. März 2024");
    EXPECT_EQ(Calendar({}, locale).startOf(CalendarUnit::week, date), parseDate("2024-02-26"));
    EXPECT_EQ(NumberFormatter(locale).format(1234567), "12,34,567");
    EXPECT_EQ(NumberFormatter(locale, {.style = NumberStyle::currency}).format(5), "€5.00");
    EXPECT_GT(String("ä").localizedCompare("z", locale), 0);

    const ScopedVariable allCategories("LC_ALL", "en_US.UTF-8");
    EXPECT_FALSE(currentLocale().contains('@'));
}

} // namespace time_zone_tests
