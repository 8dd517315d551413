#include "ICUTime.h"
#include "SystemTimeZone.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/FunctionRef.h>

#include <unicode/gregocal.h>

#include <cmath>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <format>

namespace carob {
namespace {

using detail::findICUZone;

/// Returns the zone name in a `TZ` setting, which may start with a colon, and may be the path of a zone file
/// or of a link to one.
std::string extractZoneName(std::string setting) {
    if (setting.starts_with(':'))
        setting.erase(0, 1);
    std::error_code ignored;
    if (setting.starts_with('/') && !setting.contains("/zoneinfo/"))
        setting = std::filesystem::weakly_canonical(setting, ignored).string();
    for (const std::string_view directory : {"/zoneinfo/", "posix/", "right/"})
        if (const std::size_t at = setting.find(directory); at != setting.npos)
            setting.erase(0, at + directory.size());
    return setting;
}

std::chrono::seconds getLocalOffset(std::time_t time) {
    std::tm fields{};
    ::localtime_r(&time, &fields);
    return std::chrono::seconds(fields.tm_gmtoff);
}

/// Returns whether `getOffset` gives the C library's local time offset in each week of the next year.
bool matchesLocalTime(FunctionRef<std::chrono::seconds(std::time_t)> getOffset) {
    const std::time_t now = std::time(nullptr);
    for (std::time_t week = 0; week <= 52; ++week)
        if (const std::time_t time = now + week * 604'800; getOffset(time) != getLocalOffset(time))
            return false;
    return true;
}

/// Returns the name of the zone in /etc/localtime, or an empty string if it cannot be determined.
std::string findHostZoneName() {
    std::error_code ignored;
    const std::string linkTarget = std::filesystem::read_symlink("/etc/localtime", ignored);
    const std::unique_ptr<icu::TimeZone> detected(icu::TimeZone::detectHostTimeZone());
    icu::UnicodeString detectedName;
    for (const std::string& name :
         {extractZoneName(linkTarget), detail::fromICU(detected->getID(detectedName)).str()}) {
        // ICU can report an abbreviation, which is also the name of some other zone.
        if (!findICUZone(name))
            continue;
        const TimeZone zone(name);
        if (matchesLocalTime([&](std::time_t time) {
                return zone.offsetAt(std::chrono::system_clock::from_time_t(time));
            }))
            return name;
    }
    return {};
}

} // namespace

struct [[gnu::visibility("hidden")]] TimeZone::Rules {
    struct Offsets {
        std::int32_t standard = 0;
        std::int32_t daylight = 0;
    };

    std::unique_ptr<icu::TimeZone> zone;

    static Offsets at(const Rules* rules, const Date& date) {
        const UDate time = detail::toICUTime(date);
        Offsets offsets;
        UErrorCode status = U_ZERO_ERROR;
        if (rules)
            rules->zone->getOffset(time, false, offsets.standard, offsets.daylight, status);
        detail::requireSuccess(status, "find the zone's offset");
        return offsets;
    }
};

UDate detail::toICUTime(const Date& date) {
    constexpr double millionYears = 3.15e13;
    if (!(std::abs(date.referenceSeconds()) < millionYears))
        throw Error(ErrorCode::outOfRange,
                    std::format("{} is beyond the calendar's range", date.description()));
    // Rounding to microseconds first keeps the double just below 0.123 from being truncated to 0.122.
    const double whole = std::floor(date.referenceSeconds());
    return (whole + Date::referenceEpoch) * 1000 +
           std::floor(std::round((date.referenceSeconds() - whole) * 1e6) / 1000);
}

Date detail::fromICUTime(UDate milliseconds) {
    return Date::fromReferenceSeconds((milliseconds - Date::referenceEpoch * 1000.0) / 1000);
}

std::unique_ptr<icu::TimeZone> detail::makeICUZone(const TimeZone& zone) {
    std::unique_ptr<icu::TimeZone> created = findICUZone(zone.name());
    if (!created)
        throw Error(ErrorCode::invalidArgument, std::format("unknown time zone \"{}\"", zone.name()));
    return created;
}

std::unique_ptr<icu::Calendar> detail::makeICUCalendar(const TimeZone& zone, std::string_view identifier) {
    const icu::Locale locale = resolveFormattingLocale(identifier, LocaleCategory::time);
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::Calendar> calendar(
        icu::Calendar::createInstance(*makeICUZone(zone), locale, status));
    requireSuccess(status, "load the calendar");
    const auto requested = locale.getKeywordValue<std::string>("calendar", status);
    if (!requested.empty() && requested != calendar->getType() && requested != "iso8601")
        throw Error(ErrorCode::invalidArgument, std::format("unknown calendar \"{}\"", requested));
    if (auto* gregorian = dynamic_cast<icu::GregorianCalendar*>(calendar.get()))
        gregorian->setGregorianChange(-1e17, status);
    if (identifier.empty()) {
        calendar->setFirstDayOfWeek(UCAL_MONDAY);
        calendar->setMinimalDaysInFirstWeek(4);
    }
    calendar->setRepeatedWallTimeOption(UCAL_WALLTIME_FIRST);
    requireSuccess(status, "set up the calendar");
    return calendar;
}

TimeZone::TimeZone(std::string_view name) : name_(name) {
    if (name.empty())
        throw Error(ErrorCode::invalidArgument, "a time zone's name cannot be empty");
    rules_ = std::make_shared<const Rules>(Rules{detail::makeICUZone(*this)});
}

TimeZone TimeZone::current() {
    const char* setting = std::getenv("TZ"); // NOLINT(concurrency-mt-unsafe)
    std::string name = setting ? extractZoneName(setting) : "";
    ::tzset();
    if (!setting || name == "/etc/localtime")
        name = findHostZoneName();
    // ICU would take "GMT+3" for three hours east, where the C library reads it as west.
    const bool isRule = name.starts_with("GMT") && name.size() > 3;
    if (!isRule && findICUZone(name))
        return TimeZone(name);
    const std::chrono::seconds offset = getLocalOffset(std::time(nullptr));
    if (matchesLocalTime([&](std::time_t) { return offset; }))
        return fromOffset(offset);
    throw Error(ErrorCode::unsupported, std::format("the system's time zone \"{}\" has daylight saving but "
                                                    "no known name; set TZ to one such as Europe/Paris",
                                                    name));
}

TimeZone TimeZone::fromOffset(std::chrono::seconds offset) {
    if (offset <= -std::chrono::days(1) || offset >= std::chrono::days(1))
        throw Error(ErrorCode::invalidArgument,
                    std::format("a time zone offset must be under 86400 seconds, found {}", offset.count()));
    const auto size = std::abs(offset.count());
    const std::string name =
        std::format("GMT{}{:02}:{:02}", offset.count() < 0 ? '-' : '+', size / 3600, size / 60 % 60);
    return TimeZone(size % 60 == 0 ? name : std::format("{}:{:02}", name, size % 60));
}

std::chrono::seconds TimeZone::offsetAt(const Date& date) const {
    const Rules::Offsets offsets = Rules::at(rules_.get(), date);
    return std::chrono::seconds((offsets.standard + offsets.daylight) / 1000);
}

bool TimeZone::isDaylightSavingAt(const Date& date) const {
    return Rules::at(rules_.get(), date).daylight != 0;
}

} // namespace carob
