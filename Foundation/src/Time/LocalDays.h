#pragma once

/// \file
/// Arithmetic on the numbers of local days, which no offset transition affects, and their conversion to
/// moments. Times are seconds since 1970.

#include "CalendarCursor.h"

namespace carob::detail {

/// The number of a local day, counted from 1970-01-01.
using LocalDay = std::int64_t;

/// Reads the calendar fields of local days.
class LocalDayCursor : public CalendarCursor {
public:
    /// `uniformCalendar` is in UTC, so that every day has 24 hours.
    explicit LocalDayCursor(const icu::Calendar& uniformCalendar) : CalendarCursor(uniformCalendar, Date()) {}

    void moveTo(LocalDay day) {
        if (std::exchange(day_, day) != day)
            setTime((static_cast<double>(day) + 0.5) * secondsPerDay * 1000);
    }

    /// Returns the first day of the `unit` that contains `day`. The unit is at least a day.
    [[nodiscard]] LocalDay findFirstDay(CalendarUnit unit, LocalDay day);

    /// Returns the first day of the `unit` after the one that starts on `firstDay`.
    [[nodiscard]] LocalDay findNextFirstDay(CalendarUnit unit, LocalDay firstDay);

private:
    [[nodiscard]] int getQuarterOf(LocalDay day) {
        moveTo(day);
        return getQuarter();
    }

    std::optional<LocalDay> day_;
};

/// Converts the local times of one day to moments.
class LocalTimeResolver {
public:
    /// The moments that a local time denotes with the offset before a transition and with the one after it.
    struct Candidates {
        std::int64_t withOldOffset;
        std::int64_t withNewOffset;
        bool isOldValid; ///< Both are valid for a repeated time, and neither for a skipped one.
        bool isNewValid;
    };

    LocalTimeResolver(const TimeZone& zone, LocalDay day);

    /// Without a transition near the day, only the old candidate is valid.
    [[nodiscard]] Candidates resolve(int secondOfDay) const {
        const std::int64_t localTime = midnight_ + secondOfDay;
        const bool hasTransition = oldOffset_ != newOffset_;
        return {localTime - oldOffset_, localTime - newOffset_,
                !hasTransition || getOffsetAt(localTime - oldOffset_) == oldOffset_,
                hasTransition && getOffsetAt(localTime - newOffset_) == newOffset_};
    }

    /// Returns the first moment whose local time is not before `secondOfDay`.
    [[nodiscard]] std::int64_t findFirstMoment(int secondOfDay = 0) const;

private:
    [[nodiscard]] std::int64_t getOffsetAt(std::int64_t time) const;

    const TimeZone& zone_;
    std::int64_t midnight_;
    std::int64_t oldOffset_;
    std::int64_t newOffset_;
};

[[nodiscard]] inline Date fromUnixTime(std::int64_t time) {
    return Date::fromReferenceSeconds(static_cast<double>(time - Date::referenceEpoch));
}

/// Returns the local day of `date` in `zone`. Errors: outOfRange beyond a million years.
[[nodiscard]] LocalDay getLocalDay(const TimeZone& zone, const Date& date);

/// Returns the first moment of `day` in `zone`.
[[nodiscard]] inline Date getStartOfDay(const TimeZone& zone, LocalDay day) {
    return fromUnixTime(LocalTimeResolver(zone, day).findFirstMoment());
}

} // namespace carob::detail
