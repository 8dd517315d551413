#include "ZoneRules.h"

#include "ZoneFile.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace carob::detail {
namespace {

/// Excludes paths that leave the database directory, and its auxiliary files, whose names are in lower case.
bool isValidZoneName(std::string_view name) {
    return !name.empty() && isASCIIUpper(name.front()) && std::ranges::all_of(name, [](char c) {
        return isASCIIAlphanumeric(c) || std::string_view("/_+-").contains(c);
    });
}

/// Returns the savings of a daylight saving period, which a zone file does not state, given the standard
/// offsets on either side of it. The result is negative for a zone that sets its clocks back in winter.
std::int32_t inferSavings(std::int32_t offset, std::int32_t previousStandard, std::int32_t nextStandard) {
    constexpr std::int32_t hour = 3600;
    const std::int32_t fromPrevious = offset - previousStandard;
    const std::int32_t fromNext = offset - nextStandard;
    if (fromPrevious < 0 && fromNext < 0)
        return fromPrevious;
    if (fromPrevious != hour && fromNext != hour)
        for (const std::int32_t savings : {fromPrevious, fromNext})
            if (savings > 0 && savings <= 2 * hour)
                return savings;
    return hour;
}

/// Rewrites negative savings, as in Ireland and Morocco, so that the higher offset is the daylight saving
/// time. The localized zone names assume this convention.
void normalizeNegativeSavings(std::vector<ZonePeriod>& periods) {
    for (std::size_t index = 1; index + 1 < periods.size(); ++index)
        if (periods[index].savings == 0 && periods[index - 1].savings < 0 && periods[index + 1].savings < 0)
            periods[index].savings = -periods[index + 1].savings;
    for (ZonePeriod& period : periods)
        period.savings = std::max(period.savings, 0);
}

} // namespace

std::shared_ptr<const ZoneRules> ZoneRules::load(std::string_view name) {
    if (!isValidZoneName(name))
        return nullptr;
    const char* directory = ::secure_getenv("TZDIR");
    const auto path =
        std::filesystem::path(directory && *directory ? directory : "/usr/share/zoneinfo") / name;
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
        return nullptr;
    try {
        return std::make_shared<const ZoneRules>(Data::readFile(path).view());
    } catch (Error& error) {
        error.setFile(path.native());
        throw;
    }
}

ZoneRules::ZoneRules(std::string_view fileContents) {
    const ZoneFile file = parseZoneFile(fileContents);
    const std::vector<ZoneTransition>& transitions = file.transitions;
    cycleStart_ = file.cycleStart;
    periods_.reserve(transitions.size());
    std::int32_t previousStandard = transitions.front().offset;
    auto nextStandard = transitions.begin();
    for (auto current = transitions.begin(); current != transitions.end(); ++current) {
        std::int32_t savings = 0;
        if (current->isDaylightSaving) {
            nextStandard = std::ranges::find(std::max(current, nextStandard), transitions.end(), false,
                                             &ZoneTransition::isDaylightSaving);
            savings =
                inferSavings(current->offset, previousStandard,
                             nextStandard == transitions.end() ? previousStandard : nextStandard->offset);
        } else {
            previousStandard = current->offset;
        }
        const std::int64_t end = current + 1 == transitions.end() ? ZonePeriod::noEnd : current[1].time;
        CAROB_ASSERT(current->time <= end);
        periods_.push_back({current->time, end, current->offset, savings});
    }
    normalizeNegativeSavings(periods_);
}

ZonePeriod ZoneRules::findPeriod(std::int64_t unixTime) const noexcept {
    const std::int64_t shift =
        unixTime > cycleStart_ ? (unixTime - cycleStart_) / secondsPerCalendarCycle * secondsPerCalendarCycle
                               : 0;
    const auto next = std::ranges::upper_bound(periods_, unixTime - shift, {}, &ZonePeriod::start);
    CAROB_ASSERT(next != periods_.begin() && (shift == 0 || next != periods_.end()));
    ZonePeriod period = next[-1];
    period.start += shift;
    period.end += shift;
    return period;
}

} // namespace carob::detail
