#include "AbsentFields.h"

#include <unicode/basictz.h>
#include <unicode/tztrans.h>

#include <cstdint>
#include <memory>

namespace carob::detail {
namespace {

/// Returns the length in milliseconds of the smallest time unit that is set in `fields`, or of one day.
double getPrecision(const icu::Calendar& fields) {
    constexpr std::pair<UCalendarDateFields, double> units[]{
        {UCAL_MILLISECOND, 1}, {UCAL_MILLISECONDS_IN_DAY, 1}, {UCAL_SECOND, 1e3},    {UCAL_MINUTE, 60e3},
        {UCAL_HOUR, 3600e3},   {UCAL_HOUR_OF_DAY, 3600e3},    {UCAL_AM_PM, 43'200e3}};
    for (const auto& [field, length] : units)
        if (fields.isSet(field))
            return length;
    return 86'400e3;
}

/// Returns the first moment of the interval that `fields` names, even if a transition skipped its start.
std::optional<UDate> findFirstMoment(const icu::Calendar& fields) {
    UErrorCode status = U_ZERO_ERROR;
    const UDate time = std::unique_ptr<icu::Calendar>(fields.clone())->getTime(status);
    if (U_SUCCESS(status))
        return time;

    status = U_ZERO_ERROR;
    const std::unique_ptr<icu::Calendar> localFields(fields.clone());
    localFields->setTimeZone(*icu::TimeZone::getGMT());
    const UDate localTime = localFields->getTime(status);
    const auto* zone = dynamic_cast<const icu::BasicTimeZone*>(&fields.getTimeZone());
    if (U_FAILURE(status) || !zone)
        return std::nullopt;

    std::int32_t standardOffset = 0;
    std::int32_t savings = 0;
    zone->getOffsetFromLocal(localTime, UCAL_TZ_LOCAL_LATTER, UCAL_TZ_LOCAL_FORMER, standardOffset, savings,
                             status);
    const double offsetAfterGap = standardOffset + savings;
    icu::TimeZoneTransition transition;
    if (!zone->getNextTransition(localTime - offsetAfterGap, false, transition) ||
        transition.getTime() + offsetAfterGap >= localTime + getPrecision(fields))
        return std::nullopt;
    return transition.getTime();
}

} // namespace

std::optional<UDate> resolveAbsentFields(const icu::Calendar& fields) {
    if (const std::optional<UDate> time = findFirstMoment(fields))
        return time;
    if (fields.isSet(UCAL_YEAR) || fields.isSet(UCAL_YEAR_WOY) || fields.isSet(UCAL_EXTENDED_YEAR))
        return std::nullopt;

    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::Calendar> epoch(fields.clone());
    epoch->setTime(86'400e3, status); // This is in 1970 in every zone.
    const std::int32_t firstYear = epoch->get(UCAL_EXTENDED_YEAR, status);
    constexpr std::int32_t yearCount = 19; // The leap cycle of the lunisolar calendars.
    const std::unique_ptr<icu::Calendar> candidate(fields.clone());
    for (std::int32_t year = firstYear; year < firstYear + yearCount; ++year) {
        candidate->set(UCAL_EXTENDED_YEAR, year);
        if (const std::optional<UDate> time = findFirstMoment(*candidate))
            return time;
    }
    return std::nullopt;
}

} // namespace carob::detail
