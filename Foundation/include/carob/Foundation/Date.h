#pragma once

/// \file
/// Moments in time, and their ISO 8601 text.

#include <carob/Foundation/detail/Immediate.h>

#include <chrono>
#include <compare>
#include <iosfwd>
#include <string>

namespace carob {

/// A point in time, stored as in Cocoa: a double of seconds since 2001-01-01T00:00:00Z, the reference date,
/// which is also the default value. Nothing here uses ICU, a locale or a time zone. Threads: safe from any.
class CAROB_EXPORT Date : public detail::ImmutableHandle<detail::referenceDateWord> {
public:
    using Seconds = std::chrono::duration<double>;

    /// The reference date, in seconds since 1970.
    static constexpr std::int64_t referenceEpoch = 978'307'200;

    using ImmutableHandle::ImmutableHandle;
    Date() noexcept = default;

    /// The nearest Date, which for present times is within 60 nanoseconds.
    template <class D>
    Date(std::chrono::time_point<std::chrono::system_clock, D> time)
        : Date(sinceEpoch(time.time_since_epoch())) {}

    [[nodiscard]] static Date now();
    [[nodiscard]] static Date fromReferenceSeconds(double seconds);
    [[nodiscard]] static Date fromUnixSeconds(double seconds);
    [[nodiscard]] static Date distantPast();
    [[nodiscard]] static Date distantFuture();

    /// Reads ISO 8601 in the proleptic Gregorian calendar: `2024-02-29`, optionally followed by `T` or a
    /// space, `13:05`, `:09`, `.25`, and `Z`, `+08`, `+0800` or `+08:00`; or the same without separators.
    /// With no zone, the time is UTC. Errors: syntax, with the offset and the cause.
    [[nodiscard]] static Date parseISO8601(std::string_view text);

    /// Such as `2024-02-29T13:05:09.25Z`, with the shortest fraction that reads back as the same Date.
    /// Errors: unsupported for NaN, or a year with more than nine digits.
    [[nodiscard]] std::string iso8601() const;

    [[nodiscard]] double referenceSeconds() const noexcept;
    [[nodiscard]] double unixSeconds() const noexcept { return referenceSeconds() + referenceEpoch; }

    /// The nearest microsecond. Errors: outOfRange beyond about 290,000 years.
    [[nodiscard]] std::chrono::sys_time<std::chrono::microseconds> timePoint() const;

    /// Returns iso8601(), or the count of seconds for a date that has no ISO 8601 form.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;

    friend Date operator+(const Date& date, Seconds span) {
        return fromReferenceSeconds(date.referenceSeconds() + span.count());
    }
    friend Date operator-(const Date& date, Seconds span) { return date + -span; }
    friend Seconds operator-(const Date& a, const Date& b) noexcept {
        return Seconds(a.referenceSeconds() - b.referenceSeconds());
    }
    friend bool operator==(const Date& a, const Date& b) noexcept { return a.compare(b) == 0; }
    friend std::weak_ordering operator<=>(const Date& a, const Date& b) noexcept {
        return a.compare(b) <=> 0;
    }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static Date from(const Id& object);

private:
    template <class D> static Date sinceEpoch(D span) {
        const auto integerSeconds = std::chrono::floor<std::chrono::seconds>(span);
        return fromReferenceSeconds(static_cast<double>(integerSeconds.count()) - referenceEpoch +
                                    Seconds(span - integerSeconds).count());
    }

    [[nodiscard]] int compare(const Date& other) const noexcept;
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Date& date);

namespace detail {

/// A moment to the nanosecond, which a Date cannot hold, for the `chrono` types.
struct UnixTime {
    std::int64_t seconds;
    std::uint32_t nanoseconds; ///< Added to the seconds.
};

/// Parses the syntax of Date::parseISO8601(). Digits past the ninth of a fraction are dropped.
CAROB_EXPORT [[nodiscard]] UnixTime parseUnixTime(std::string_view text);

/// Appends `time` to `text` in the format of Date::iso8601().
CAROB_EXPORT void appendISO8601(std::string& text, UnixTime time);

} // namespace detail
} // namespace carob

template <> struct std::hash<carob::Date> {
    std::size_t operator()(const carob::Date& date) const noexcept { return date.hash(); }
};
