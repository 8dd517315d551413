#include "SystemTimeZone.h"

#include "ZoneRules.h"

#include <unicode/simpletz.h>
#include <unicode/tzrule.h>
#include <unicode/tztrans.h>

#include <algorithm>
#include <cmath>
#include <ctime>

namespace carob::detail {
namespace {

/// An ICU zone that answers from ZoneRules. It derives from SimpleTimeZone, and overrides every query that
/// calendars and formatters make, because ICU asks only its own concrete zone classes for transitions.
class SystemTimeZone final : public icu::SimpleTimeZone {
public:
    SystemTimeZone(const icu::UnicodeString& name, std::shared_ptr<const ZoneRules> rules)
        : SimpleTimeZone(getStandardMilliseconds(rules->findPeriod(std::time(nullptr))), name),
          rules_(std::move(rules)) {}

    [[nodiscard]] SystemTimeZone* clone() const override { return new SystemTimeZone(*this); }

    using SimpleTimeZone::getOffset;
    void getOffset(UDate date, UBool isLocal, std::int32_t& rawOffset, std::int32_t& dstOffset,
                   UErrorCode& status) const override {
        if (isLocal)
            return getOffsetFromLocal(date, UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_LATTER, rawOffset, dstOffset,
                                      status);
        const ZonePeriod period = rules_->findPeriod(toUnixTime(date));
        rawOffset = getStandardMilliseconds(period);
        dstOffset = period.savings * 1000;
    }

    void getOffsetFromLocal(UDate date, UTimeZoneLocalOption skippedOption,
                            UTimeZoneLocalOption repeatedOption, std::int32_t& rawOffset,
                            std::int32_t& dstOffset, UErrorCode&) const override {
        const ZonePeriod period = findLocalPeriod(toUnixTime(date), skippedOption, repeatedOption);
        rawOffset = getStandardMilliseconds(period);
        dstOffset = period.savings * 1000;
    }

    UBool inDaylightTime(UDate date, UErrorCode&) const override {
        return static_cast<UBool>(rules_->findPeriod(toUnixTime(date)).savings != 0);
    }

    UBool getNextTransition(UDate base, UBool isInclusive, icu::TimeZoneTransition& result) const override {
        const std::int64_t time = rules_->findPeriod(toUnixTime(isInclusive ? base - 1 : base)).end;
        return static_cast<UBool>(time != ZonePeriod::noEnd && describeTransition(time, result));
    }

    UBool getPreviousTransition(UDate base, UBool isInclusive,
                                icu::TimeZoneTransition& result) const override {
        const std::int64_t time = rules_->findPeriod(toUnixTime(isInclusive ? base : base - 1)).start;
        return static_cast<UBool>(time != ZonePeriod::noStart && describeTransition(time, result));
    }

private:
    static std::int64_t toUnixTime(UDate date) noexcept {
        constexpr double limit = 1e17; // Beyond ICU's range, and far from overflow.
        return static_cast<std::int64_t>(std::clamp(std::floor(date / 1000), -limit, limit));
    }

    static std::int32_t getStandardMilliseconds(const ZonePeriod& period) noexcept {
        return (period.offset - period.savings) * 1000;
    }

    /// Selects the period that interprets a skipped or repeated local time.
    static ZonePeriod selectPeriod(const ZonePeriod& former, const ZonePeriod& latter,
                                   UTimeZoneLocalOption option) noexcept {
        const bool prefersStandard =
            option == UCAL_TZ_LOCAL_STANDARD_FORMER || option == UCAL_TZ_LOCAL_STANDARD_LATTER;
        const bool prefersDaylight =
            option == UCAL_TZ_LOCAL_DAYLIGHT_FORMER || option == UCAL_TZ_LOCAL_DAYLIGHT_LATTER;
        if ((prefersStandard || prefersDaylight) && (former.savings != 0) != (latter.savings != 0))
            return (former.savings != 0) == prefersDaylight ? former : latter;
        const bool prefersLatter = option == UCAL_TZ_LOCAL_LATTER ||
                                   option == UCAL_TZ_LOCAL_STANDARD_LATTER ||
                                   option == UCAL_TZ_LOCAL_DAYLIGHT_LATTER;
        return prefersLatter ? latter : former;
    }

    [[nodiscard]] ZonePeriod findLocalPeriod(std::int64_t localTime, UTimeZoneLocalOption skippedOption,
                                             UTimeZoneLocalOption repeatedOption) const noexcept {
        constexpr std::int64_t offsetBound = 86'400;
        ZonePeriod period = rules_->findPeriod(localTime - offsetBound);
        while (period.end <= localTime + offsetBound) {
            const ZonePeriod next = rules_->findPeriod(period.end);
            const bool isBeforeEnd = localTime - period.offset < period.end;
            const bool hasNextStarted = localTime - next.offset >= next.start;
            if (isBeforeEnd == hasNextStarted)
                return selectPeriod(period, next, isBeforeEnd ? repeatedOption : skippedOption);
            if (isBeforeEnd)
                break;
            period = next;
        }
        return period;
    }

    /// Stores the transition at `time` in `result`, and returns true.
    bool describeTransition(std::int64_t time, icu::TimeZoneTransition& result) const {
        const auto makeRule = [](const ZonePeriod& period) {
            return icu::InitialTimeZoneRule({}, getStandardMilliseconds(period), period.savings * 1000);
        };
        result.setTime(static_cast<UDate>(time) * 1000);
        result.setFrom(makeRule(rules_->findPeriod(time - 1)));
        result.setTo(makeRule(rules_->findPeriod(time)));
        return true;
    }

    std::shared_ptr<const ZoneRules> rules_;
};

/// Loads the rules of a zone that ICU knows under another name, such as "PST" or a former name of a city.
std::shared_ptr<const ZoneRules> loadAliasedRules(const icu::UnicodeString& name) {
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString canonicalName;
    icu::TimeZone::getCanonicalID(name, canonicalName, status);
    for (std::int32_t index = 0; index < icu::TimeZone::countEquivalentIDs(name); ++index) {
        const icu::UnicodeString alias = icu::TimeZone::getEquivalentID(name, index);
        // Zones with different histories can be equivalent in ICU, but then their canonical names differ.
        icu::UnicodeString canonicalAlias;
        if (icu::TimeZone::getCanonicalID(alias, canonicalAlias, status) != canonicalName)
            continue;
        std::string aliasName;
        if (auto rules = ZoneRules::load(alias.toUTF8String(aliasName)))
            return rules;
    }
    return nullptr;
}

} // namespace

std::unique_ptr<icu::TimeZone> findICUZone(const std::string& name) {
    const icu::UnicodeString identifier = icu::UnicodeString::fromUTF8(name);
    // A container that mounts a file over /etc/localtime can replace the contents of the file for UTC.
    if (name == "UTC")
        return std::make_unique<icu::SimpleTimeZone>(0, identifier);
    std::shared_ptr<const ZoneRules> rules = ZoneRules::load(name);
    if (!rules)
        rules = loadAliasedRules(identifier);
    if (rules)
        return std::make_unique<SystemTimeZone>(identifier, std::move(rules));
    std::unique_ptr<icu::TimeZone> zone(icu::TimeZone::createTimeZone(identifier));
    return zone && *zone != icu::TimeZone::getUnknown() ? std::move(zone) : nullptr;
}

} // namespace carob::detail
