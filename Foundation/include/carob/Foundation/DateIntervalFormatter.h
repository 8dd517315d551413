#pragma once

/// \file
/// Localized date intervals, such as "Mar 9 – 12, 2024".

#include <carob/Foundation/DateFormatter.h>
#include <carob/Foundation/DateInterval.h>

namespace carob {

/// Formats two dates, and writes the fields that they share only once.
///
/// Errors: invalidArgument for an unknown locale, or for styles or a template that have no field; outOfRange
/// for a date more than a million years away. Threads: safe from any.
class CAROB_EXPORT DateIntervalFormatter {
public:
    /// Uses the fields of the locale's `date` and `time` styles.
    [[nodiscard]] static DateIntervalFormatter withStyles(DateStyle date, DateStyle time,
                                                          LocaleIdentifier locale, const TimeZone& zone = {});

    /// Uses the given `fields`, such as "yMMMd" or "jm".
    [[nodiscard]] static DateIntervalFormatter withTemplate(const String& fields, LocaleIdentifier locale,
                                                            const TimeZone& zone = {});

    // Moving copies, so that no formatter is ever unusable.
    DateIntervalFormatter(const DateIntervalFormatter&) = default;
    DateIntervalFormatter& operator=(const DateIntervalFormatter&) = default;

    /// Formats `from` and `to`, in that order. If the fields do not distinguish them, it writes one date.
    [[nodiscard]] String format(const Date& from, const Date& to) const;

    /// Formats the start and the end of `interval`.
    [[nodiscard]] String format(const DateInterval& interval) const {
        return format(interval.start(), interval.end());
    }

private:
    struct State;
    explicit DateIntervalFormatter(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}

    std::shared_ptr<const State> state_;
};

} // namespace carob
