#include <carob/Foundation/RelativeDateTimeFormatter.h>

#include "TimeUnits.h"

#include <carob/Runtime/Error.h>

#include <unicode/reldatefmt.h>

namespace carob {

struct [[gnu::visibility("hidden")]] RelativeDateTimeFormatter::State {
    Calendar calendar;
    std::unique_ptr<icu::RelativeDateTimeFormatter> formatter;
    bool isNamed;

    [[nodiscard]] String formatCount(std::int64_t count, CalendarUnit unit) const {
        // In the order of CalendarUnit.
        static constexpr std::array units{UDAT_REL_UNIT_YEAR,  UDAT_REL_UNIT_MONTH, UDAT_REL_UNIT_WEEK,
                                          UDAT_REL_UNIT_DAY,   UDAT_REL_UNIT_HOUR,  UDAT_REL_UNIT_MINUTE,
                                          UDAT_REL_UNIT_SECOND};
        const URelativeDateTimeUnit icuUnit = units.at(static_cast<std::size_t>(unit));
        UErrorCode status = U_ZERO_ERROR;
        icu::UnicodeString text;
        if (isNamed)
            formatter->format(static_cast<double>(count), icuUnit, text, status);
        else
            formatter->formatNumeric(static_cast<double>(count), icuUnit, text, status);
        detail::requireSuccess(status, "format the relative date");
        return detail::fromICU(text);
    }
};

RelativeDateTimeFormatter::RelativeDateTimeFormatter(LocaleIdentifier locale, RelativeDateTimeFormat format,
                                                     const TimeZone& zone) {
    if (format.unitsStyle == UnitsStyle::positional)
        throw Error(ErrorCode::invalidArgument,
                    "RelativeDateTimeFormatter does not support UnitsStyle::positional");
    const icu::Locale timeLocale = detail::resolveWordingLocale(locale, detail::LocaleCategory::time);
    const UDateRelativeDateTimeFormatterStyle style =
        format.unitsStyle == UnitsStyle::abbreviated ? UDAT_STYLE_NARROW
        : format.unitsStyle == UnitsStyle::brief     ? UDAT_STYLE_SHORT
                                                     : UDAT_STYLE_LONG;
    UErrorCode status = U_ZERO_ERROR;
    auto formatter = std::make_unique<icu::RelativeDateTimeFormatter>(
        timeLocale, detail::makeCountFormat(timeLocale, format.unitsStyle).release(), style,
        UDISPCTX_CAPITALIZATION_NONE, status);
    detail::requireSuccess(status, "load the locale's relative dates");
    state_ = std::make_shared<const State>(Calendar(zone, locale), std::move(formatter),
                                           format.dateTimeStyle == DateTimeStyle::named);
}

String RelativeDateTimeFormatter::format(const Date& date, const Date& reference) const {
    // Rounding keeps a date that was computed as the present plus two hours from being "in 1 hour".
    const double offset = std::round((date - reference).count());
    const Date roundedDate = reference + Date::Seconds(offset);
    const Calendar& calendar = state_->calendar;
    const double distance = std::abs(offset);
    for (const CalendarUnit unit : detail::durationUnits) {
        // No unit is shorter than this, except for the Coptic calendar's thirteenth month.
        if (distance < 0.85 * detail::getTypicalSeconds(unit))
            continue;
        std::int64_t count = calendar.count(unit, reference, roundedDate);
        if (count == 0)
            continue;
        if (state_->isNamed && detail::getTypicalSeconds(unit) >= detail::secondsPerDay) {
            // Comparing the noons of the first days is correct even if a transition skips one of the
            // midnights.
            const auto getFirstNoon = [&](const Date& moment) {
                return calendar.startOf(unit, moment) + std::chrono::hours(12);
            };
            const Date::Seconds tolerance = std::chrono::hours(count > 0 ? 6 : -6);
            count = calendar.count(unit, getFirstNoon(reference), getFirstNoon(roundedDate) + tolerance);
        }
        return state_->formatCount(count, unit);
    }
    return state_->formatCount(0, CalendarUnit::second);
}

String RelativeDateTimeFormatter::format(Date::Seconds offset) const {
    detail::toICUTime(Date() + offset);
    for (const CalendarUnit unit : detail::durationUnits) {
        const double typicalSeconds = detail::getTypicalSeconds(unit);
        const double unitSeconds =
            typicalSeconds -
            (typicalSeconds > detail::secondsPerDay ? std::fmod(typicalSeconds, detail::secondsPerDay) : 0);
        if (std::abs(offset.count()) >= unitSeconds)
            return state_->formatCount(static_cast<std::int64_t>(offset.count() / unitSeconds), unit);
    }
    return state_->formatCount(0, CalendarUnit::second);
}

String RelativeDateTimeFormatter::formatSpan(const DateSpan& span) const {
    const detail::DurationCounts counts = detail::getDurationCounts(span);
    for (std::size_t index = 0; index < counts.size(); ++index)
        if (counts.at(index) != 0)
            return state_->formatCount(counts.at(index), detail::durationUnits.at(index));
    return state_->formatCount(0, CalendarUnit::second);
}

} // namespace carob
