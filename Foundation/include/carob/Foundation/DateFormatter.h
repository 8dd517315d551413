#pragma once

/// \file
/// Localized formatting and parsing of dates.

#include <carob/Foundation/String.h>
#include <carob/Foundation/TimeZone.h>

#include <memory>

namespace carob {

/// The level of detail of a formatted date or time.
enum class DateStyle { none, brief, medium, extended, full };

/// Formats and parses localized dates, to the millisecond. For files, use Date::iso8601().
///
/// An empty locale gives invariant English names and ISO 8601 weeks. Errors: invalidArgument for an unknown
/// locale or an invalid pattern; outOfRange for a date more than a million years away. Threads: safe from
/// any.
class CAROB_EXPORT DateFormatter {
public:
    /// The locale's own styles, which Cocoa calls short, medium, long and full.
    [[nodiscard]] static DateFormatter withStyles(DateStyle date, DateStyle time, LocaleIdentifier locale,
                                                  const TimeZone& zone = {});

    /// A Unicode pattern, such as "yyyy-MM-dd HH:mm".
    [[nodiscard]] static DateFormatter withPattern(const String& pattern, LocaleIdentifier locale = {},
                                                   const TimeZone& zone = {});

    /// Uses the locale's pattern for the given `fields`, such as "yMMMd".
    [[nodiscard]] static DateFormatter withTemplate(const String& fields, LocaleIdentifier locale,
                                                    const TimeZone& zone = {});

    /// Such as `2024-02-29T21:05:09+08:00`.
    [[nodiscard]] static DateFormatter iso8601(const TimeZone& zone = {}) {
        return withPattern("uuuu-MM-dd'T'HH:mm:ssXXXXX", {}, zone);
    }

    // Moving copies, so that no formatter is ever unusable.
    DateFormatter(const DateFormatter&) = default;
    DateFormatter& operator=(const DateFormatter&) = default;

    [[nodiscard]] String pattern() const;
    [[nodiscard]] String format(const Date& date) const;

    /// Parses all of `text`, ignoring surrounding white space. Absent fields are those of 1970-01-01T00:00.
    /// If that time does not exist, the result is the first time that matches: "Feb 29" is in 1972, and a day
    /// whose midnight was skipped starts at the transition. Errors: syntax, with the offset, also for a date
    /// or a local time that does not exist.
    [[nodiscard]] Date parse(const String& text) const;

private:
    struct State;
    explicit DateFormatter(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}

    std::shared_ptr<const State> state_;
};

} // namespace carob
