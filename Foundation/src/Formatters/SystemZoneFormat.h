#pragma once

#include <unicode/tzfmt.h>

#include <cstdint>
#include <map>
#include <memory>

namespace carob::detail {

/// Formats and parses time zone names consistently with the system's time zone database.
///
/// A parsed name gives a zone with the system's rules. A localized name that denotes another offset than the
/// zone has, because ICU's data predates a change, is replaced with the offset, as in "GMT-06:00".
/// Threads: one at a time, because it caches zones.
class SystemZoneFormat final : public icu::TimeZoneFormat {
public:
    SystemZoneFormat(const icu::Locale& locale, UErrorCode& status) : TimeZoneFormat(locale, status) {}

    using TimeZoneFormat::format;
    icu::UnicodeString& format(UTimeZoneFormatStyle style, const icu::TimeZone& zone, UDate date,
                               icu::UnicodeString& name, UTimeZoneFormatTimeType* timeType) const override;

    using TimeZoneFormat::parse;
    icu::TimeZone* parse(UTimeZoneFormatStyle style, const icu::UnicodeString& text,
                         icu::ParsePosition& position, std::int32_t options,
                         UTimeZoneFormatTimeType* timeType) const override;

private:
    /// Returns null for an unknown name or an unreadable zone file, since exceptions must not cross ICU.
    [[nodiscard]] const icu::TimeZone* findZone(const icu::UnicodeString& name) const;

    /// Whether the localized name of `zone` at `date` denotes the standard offset that the zone has then.
    [[nodiscard]] bool hasAccurateName(const icu::TimeZone& zone, UDate date) const;

    mutable std::map<icu::UnicodeString, std::unique_ptr<icu::TimeZone>> cachedZones_;
};

} // namespace carob::detail
