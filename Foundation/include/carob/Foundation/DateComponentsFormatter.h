#pragma once

/// \file
/// Localized durations, such as "1:05:00" and "1 hour, 5 minutes".

#include <carob/Foundation/Calendar.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/UnitsStyle.h>

namespace carob {

/// Which units a DateComponentsFormatter omits when their count is zero. A positional time never omits a unit
/// after its first.
enum class ZeroFormatting {
    dropAll,      ///< "1h 5s", or "1:05" for 65 seconds.
    dropLeading,  ///< "1h 0m 5s".
    dropTrailing, ///< "0h 5m".
    pad,          ///< "0h 5m 0s", or "00:05:00".
};

/// The options of a DateComponentsFormatter.
struct DateComponentsFormat {
    UnitsStyle unitsStyle =
        UnitsStyle::positional; ///< A positional duration abbreviates days and larger units.

    /// The units to use, from years to seconds. A remainder below the smallest is truncated.
    CalendarUnits allowedUnits = {CalendarUnit::year,  CalendarUnit::month, CalendarUnit::week,
                                  CalendarUnit::day,   CalendarUnit::hour,  CalendarUnit::minute,
                                  CalendarUnit::second};

    /// The most units with a nonzero count, or 0 for no limit. The last is rounded: 1h 50m becomes "2h".
    int maximumUnitCount = 0;

    ZeroFormatting zeroFormatting = ZeroFormatting::dropAll; ///< The treatment of counts that are zero.
};

/// Formats a quantity of time. A negative one starts with a minus sign, which applies to all of its units.
///
/// Errors: outOfRange for a duration that is not finite or exceeds a million years. Threads: safe from any.
class CAROB_EXPORT DateComponentsFormatter {
public:
    /// `zone` determines the lengths of the days between two dates. Errors: invalidArgument for an unknown
    /// locale, a negative `maximumUnitCount`, or `allowedUnits` that are empty, have quarters or week-based
    /// years, or omit the minutes between positional hours and seconds.
    explicit DateComponentsFormatter(LocaleIdentifier locale, const DateComponentsFormat& format = {},
                                     const TimeZone& zone = {});

    // Moving copies, so that no formatter is ever unusable.
    DateComponentsFormatter(const DateComponentsFormatter&) = default;
    DateComponentsFormatter& operator=(const DateComponentsFormatter&) = default;

    /// Formats `duration`. Days have 24 hours, and months and years are measured from 1 January 2001.
    [[nodiscard]] String format(Date::Seconds duration) const;

    /// Formats the calendar time from `from` to `to`.
    [[nodiscard]] String format(const Date& from, const Date& to) const;

    /// Formats `span` in the allowed units, measured from 1 January 2001: 90 minutes are "1h 30m".
    [[nodiscard]] String formatSpan(const DateSpan& span) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

} // namespace carob
