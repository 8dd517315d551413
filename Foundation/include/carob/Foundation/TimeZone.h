#pragma once

/// \file
/// Time zones and their offsets.

#include <carob/Foundation/Date.h>

#include <memory>

namespace carob {

/// A zone of the system's IANA time zone database, or a fixed offset. The default value is UTC. Threads: like
/// `std::string`.
class CAROB_EXPORT TimeZone {
public:
    TimeZone() = default;

    /// Loads the zone called `name`, such as "Asia/Shanghai" or "GMT+05:30", from `$TZDIR` or
    /// `/usr/share/zoneinfo`. ICU's copy of the database supplies only the zones that the system does not
    /// have. Errors: invalidArgument for an unknown name; io or syntax for an unreadable or damaged zone
    /// file.
    explicit TimeZone(std::string_view name);

    /// The zone that `TZ` names, or else the system's. Nothing in Carob uses it unless it is passed.
    /// Errors: unsupported if `TZ` is a POSIX rule with daylight saving time instead of a zone name.
    [[nodiscard]] static TimeZone current();

    /// Returns a zone with a fixed `offset` east of UTC. Errors: invalidArgument for a day or more.
    [[nodiscard]] static TimeZone fromOffset(std::chrono::seconds offset);

    [[nodiscard]] std::string name() const { return name_.empty() ? "UTC" : name_; }

    /// Returns the offset east of UTC at `date`, including daylight saving time. Errors: outOfRange for a
    /// date more than a million years away.
    [[nodiscard]] std::chrono::seconds offsetAt(const Date& date) const;
    [[nodiscard]] bool isDaylightSavingAt(const Date& date) const;

    friend bool operator==(const TimeZone& a, const TimeZone& b) { return a.name() == b.name(); }

private:
    struct Rules;

    std::string name_;
    std::shared_ptr<const Rules> rules_; ///< Null for the initial UTC.
};

} // namespace carob
