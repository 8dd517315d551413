#include "Support/Errors.h"

#include <carob/Foundation.h>

#include <unicode/locid.h>
#include <unicode/timezone.h>

#include <cstdlib>
#include <ctime>

namespace environment_tests {

using namespace carob;

/// Simulates starting the process with other values of `LANG` and `TZ`, until the end of the scope.
class ScopedEnvironment {
public:
    ScopedEnvironment(const char* locale, const char* zone) {
        if (const char* setting = std::getenv("TZ"))
            setting_ = setting;
        apply(locale, zone);
        icu::TimeZone::adoptDefault(icu::TimeZone::createTimeZone(zone));
    }
    ScopedEnvironment(const ScopedEnvironment&) = delete;
    ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
    ~ScopedEnvironment() {
        apply(locale_, setting_ ? setting_->c_str() : nullptr);
        icu::TimeZone::setDefault(*zone_);
    }

private:
    static void apply(const icu::Locale& locale, const char* zone) {
        UErrorCode status = U_ZERO_ERROR;
        icu::Locale::setDefault(locale, status);
        zone ? ::setenv("TZ", zone, 1) : ::unsetenv("TZ");
        ::tzset();
    }

    icu::Locale locale_;
    std::unique_ptr<icu::TimeZone> zone_{icu::TimeZone::createDefault()};
    std::optional<std::string> setting_;
};

std::string computeResults(std::string_view locale) {
    const Date date = Date::parseISO8601("2024-03-01T23:30:00");
    return describe(Array{date, Calendar({}, locale).startOf(CalendarUnit::week, date),
                          Calendar({}, locale).components(date).year,
                          DateFormatter::withStyles(DateStyle::full, DateStyle::full, locale).format(date),
                          DateFormatter::withPattern("yyyy-MM-dd HH:mm", locale).parse("2024-03-01 23:30"),
                          NumberFormatter(locale).format(1234.5), formatByteCount(1'500'000, locale),
                          Number::parse("1.5"), String("iä").uppercased(locale),
                          String("İI").lowercased(locale), String("iç").capitalized(locale),
                          String("ä").localizedCompare("z", locale), String("a:b").words(locale)});
}

TEST(Environment, DoesNotAffectResults) {
    for (const char* locale : {"", "en_US", "zu"}) {
        const std::string expected = computeResults(locale);
        for (const auto& [language, zone] :
             {std::pair("tr_TR", "Asia/Kathmandu"), std::pair("sv_SE", "America/Lima"),
              std::pair("th_TH", "Pacific/Kiritimati")}) {
            const ScopedEnvironment environment(language, zone);
            EXPECT_EQ(currentLocale(), language);
            EXPECT_EQ(computeResults(locale), expected) << language;
        }
    }
}

TEST(Environment, IsNoFallbackForMissingLocaleData) {
    const ScopedEnvironment swedish("sv_SE", "UTC");
    EXPECT_ERROR(invalidArgument, "no formats for the locale", NumberFormatter("tlh"));
    EXPECT_ERROR(invalidArgument, "no formats", static_cast<void>(DateFormatter::withPattern("MMMM", "tlh")));
    EXPECT_ERROR(invalidArgument, "no rules", NumberFormatter("agq", {.style = NumberStyle::spellOut}));
    EXPECT_EQ(NumberFormatter("en_ZA", {.style = NumberStyle::spellOut}).format(21), "twenty-one");
    EXPECT_LT(String("ä").localizedCompare("z", "tlh"), 0);
}

TEST(Environment, CurrentZoneFollowsTZ) {
    const std::pair<const char*, const char*> forms[]{{"Asia/Tokyo", "Asia/Tokyo"},
                                                      {":Asia/Tokyo", "Asia/Tokyo"},
                                                      {":/usr/share/zoneinfo/Europe/Paris", "Europe/Paris"},
                                                      {"JST-9", "GMT+09:00"},
                                                      {"<+0530>-5:30", "GMT+05:30"},
                                                      {"GMT+3", "GMT-03:00"},
                                                      {"", "GMT+00:00"}};
    for (const auto& [setting, name] : forms) {
        const ScopedEnvironment environment("en", setting);
        EXPECT_EQ(TimeZone::current().name(), name) << setting;
    }
    const ScopedEnvironment rule("en", "CET-1CEST,M3.5.0,M10.5.0/3");
    EXPECT_ERROR(unsupported, "set TZ to one such as", static_cast<void>(TimeZone::current()));
}

} // namespace environment_tests
