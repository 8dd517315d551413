#pragma once

/// \file
/// The time between two dates.

#include <carob/Foundation/Date.h>

#include <optional>

namespace carob {

/// A closed interval of time: as in Cocoa, it contains both its start and its end. The default value starts
/// and ends at the reference date. Intervals order by start, and then by end. Threads: safe from any.
class CAROB_EXPORT DateInterval : public detail::ImmutableHandle<detail::emptyDateIntervalWord> {
public:
    using ImmutableHandle::ImmutableHandle;
    DateInterval() noexcept = default;

    /// Errors: invalidArgument if `end` precedes `start`, or if either is not finite.
    DateInterval(const Date& start, const Date& end);

    /// Errors: invalidArgument if `duration` is negative, or if either argument is not finite.
    DateInterval(const Date& start, Date::Seconds duration);

    /// Returns the first moment.
    [[nodiscard]] Date start() const noexcept;

    /// Returns the last moment.
    [[nodiscard]] Date end() const noexcept;

    /// Returns the elapsed time from the start to the end.
    [[nodiscard]] Date::Seconds duration() const noexcept;

    /// Whether `date` is the start, the end or between them.
    [[nodiscard]] bool contains(const Date& date) const noexcept;

    /// Whether the intervals have a moment in common, which may be the end of one and the start of the other.
    [[nodiscard]] bool intersects(const DateInterval& other) const noexcept;

    /// Returns the moments that the intervals have in common, if there are any.
    [[nodiscard]] std::optional<DateInterval> intersection(const DateInterval& other) const;

    /// Returns the ISO 8601 form, such as `2024-02-29T09:00:00Z/2024-02-29T17:00:00Z`.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;
    friend bool operator==(const DateInterval& a, const DateInterval& b) noexcept { return (a <=> b) == 0; }
    friend std::weak_ordering operator<=>(const DateInterval& a, const DateInterval& b) noexcept {
        const std::weak_ordering order = a.start() <=> b.start();
        return order != 0 ? order : a.end() <=> b.end();
    }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static DateInterval from(const Id& object);
};

/// Writes the description.
CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const DateInterval& interval);

} // namespace carob

template <> struct std::hash<carob::DateInterval> {
    std::size_t operator()(const carob::DateInterval& interval) const noexcept { return interval.hash(); }
};
