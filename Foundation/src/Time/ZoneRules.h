#pragma once

/// \file
/// The UTC offsets of one time zone, read from the system's time zone database.
///
/// Neither ICU nor `std::chrono::tzdb` serves here: each can answer from a copy of the database that was
/// embedded when it was built.

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace carob::detail {

/// An interval in which a zone's offset is constant. Times are Unix times, and all values are in seconds.
struct ZonePeriod {
    static constexpr std::int64_t noStart = INT64_MIN;
    static constexpr std::int64_t noEnd = INT64_MAX;

    std::int64_t start;
    std::int64_t end;     ///< Exclusive.
    std::int32_t offset;  ///< East of UTC, including `savings`.
    std::int32_t savings; ///< Positive during daylight saving time, and otherwise zero.
};

/// The immutable rules of one zone.
class ZoneRules {
public:
    /// Loads the zone from `$TZDIR`, or by default `/usr/share/zoneinfo`. Returns null if there is no such
    /// zone. Errors: io; syntax for a damaged zone file.
    [[nodiscard]] static std::shared_ptr<const ZoneRules> load(std::string_view name);

    /// Parses the contents of a TZif file. Errors: syntax, with the offset.
    explicit ZoneRules(std::string_view fileContents);

    /// Returns the period that contains `unixTime`.
    [[nodiscard]] ZonePeriod findPeriod(std::int64_t unixTime) const noexcept;

private:
    std::vector<ZonePeriod> periods_; ///< Sorted and contiguous, from `noStart` to `noEnd`.
    std::int64_t cycleStart_;         ///< From this time on, `periods_` repeats every 400 years.
};

} // namespace carob::detail
