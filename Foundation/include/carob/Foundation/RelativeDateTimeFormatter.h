#pragma once

/// \file
/// Localized relative dates, such as "in 2 hours" and "yesterday".

#include <carob/Foundation/Calendar.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/UnitsStyle.h>

namespace carob {

/// Whether a relative date may be a word instead of a number and a unit.
enum class DateTimeStyle {
    numeric, ///< "1 day ago".
    named,   ///< "yesterday".
};

/// The options of a RelativeDateTimeFormatter.
struct RelativeDateTimeFormat {
    DateTimeStyle dateTimeStyle = DateTimeStyle::numeric; ///< Whether names such as "next week" are used.
    UnitsStyle unitsStyle = UnitsStyle::full;             ///< Any style but `positional`.
};

/// Formats a time relative to another, in the largest unit of which at least one has elapsed.
///
/// The numeric style truncates: 47 hours ago is "1 day ago". For a day or more, the named style counts
/// calendar boundaries instead, so "yesterday" is always the previous day. Errors: outOfRange for a date more
/// than a million years away. Threads: safe from any.
class CAROB_EXPORT RelativeDateTimeFormatter {
public:
    /// `zone` determines where days start. Errors: invalidArgument for an unknown locale or an unsupported
    /// style.
    explicit RelativeDateTimeFormatter(LocaleIdentifier locale, RelativeDateTimeFormat format = {},
                                       const TimeZone& zone = {});

    // Moving copies, so that no formatter is ever unusable.
    RelativeDateTimeFormatter(const RelativeDateTimeFormatter&) = default;
    RelativeDateTimeFormatter& operator=(const RelativeDateTimeFormatter&) = default;

    /// Formats `date` relative to `reference`.
    [[nodiscard]] String format(const Date& date, const Date& reference = Date::now()) const;

    /// Formats an `offset` from the present, which is negative for the past. Days have 24 hours, and months
    /// and years their average lengths, rounded down to 30 and 365 days.
    [[nodiscard]] String format(Date::Seconds offset) const;

    /// Formats the largest part of `span` that is not zero, without converting it to another unit.
    [[nodiscard]] String formatSpan(const DateSpan& span) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

} // namespace carob
