#pragma once

/// \file
/// The parser for TZif time zone files (RFC 8536).

#include <cstdint>
#include <string_view>
#include <vector>

namespace carob::detail {

/// The Gregorian calendar repeats, weekdays included, after this many seconds (400 years).
inline constexpr std::int64_t secondsPerCalendarCycle = std::int64_t{146'097} * 86'400;

/// The offset that a zone has from the Unix time `time` on.
struct ZoneTransition {
    std::int64_t time;
    std::int32_t offset;
    bool isDaylightSaving;
};

struct ZoneFile {
    /// In strictly ascending order. The first has the time `INT64_MIN`.
    std::vector<ZoneTransition> transitions;

    /// If the file ends in an annual rule, `transitions` covers one whole calendar cycle from this time.
    std::int64_t cycleStart = INT64_MAX;
};

/// Errors: syntax, with the offset in `bytes`.
[[nodiscard]] ZoneFile parseZoneFile(std::string_view bytes);

} // namespace carob::detail
