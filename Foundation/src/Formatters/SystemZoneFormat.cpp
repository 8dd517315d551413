#include "SystemZoneFormat.h"

#include "Time/SystemTimeZone.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <unicode/simpletz.h>

namespace carob::detail {
namespace {

std::int32_t getStandardOffset(const icu::TimeZone& zone, UDate date) {
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t standardOffset = 0;
    std::int32_t savings = 0;
    zone.getOffset(date, false, standardOffset, savings, status);
    return standardOffset;
}

/// Returns the name under which ICU's locale data lists `zone`, or an empty string if it does not.
icu::UnicodeString getCanonicalName(const icu::TimeZone& zone) {
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString name;
    icu::UnicodeString canonicalName;
    icu::TimeZone::getCanonicalID(zone.getID(name), canonicalName, status);
    return U_SUCCESS(status) ? canonicalName : icu::UnicodeString();
}

bool isZoneNameUnit(char16_t unit) {
    return unit < 0x80 &&
           (isASCIIAlphanumeric(static_cast<char>(unit)) || std::u16string_view(u"/_+-").contains(unit));
}

} // namespace

const icu::TimeZone* SystemZoneFormat::findZone(const icu::UnicodeString& name) const {
    if (const auto cached = cachedZones_.find(name); cached != cachedZones_.end())
        return cached->second.get();
    try {
        std::string utf8Name;
        std::unique_ptr<icu::TimeZone> zone = findICUZone(name.toUTF8String(utf8Name));
        return zone ? (cachedZones_[name] = std::move(zone)).get() : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

bool SystemZoneFormat::hasAccurateName(const icu::TimeZone& zone, UDate date) const {
    // A metazone is a group of zones that share a name, which denotes the offset of its reference zone.
    icu::UnicodeString metazone;
    if (getTimeZoneNames()->getMetaZoneID(getCanonicalName(zone), date, metazone).isEmpty())
        return true;
    icu::UnicodeString referenceName;
    const icu::TimeZone* reference =
        findZone(getTimeZoneNames()->getReferenceZoneID(metazone, "001", referenceName));
    return reference && getStandardOffset(*reference, date) == getStandardOffset(zone, date);
}

icu::UnicodeString& SystemZoneFormat::format(UTimeZoneFormatStyle style, const icu::TimeZone& zone,
                                             UDate date, icu::UnicodeString& name,
                                             UTimeZoneFormatTimeType* timeType) const {
    if (style == UTZFMT_STYLE_EXEMPLAR_LOCATION && getCanonicalName(zone).isEmpty()) {
        zone.getID(name);
        return name.remove(0, name.lastIndexOf(u'/') + 1).findAndReplace(u'_', u' ');
    }
    const bool isLongName = style == UTZFMT_STYLE_SPECIFIC_LONG || style == UTZFMT_STYLE_GENERIC_LONG;
    const bool isShortName = style == UTZFMT_STYLE_SPECIFIC_SHORT || style == UTZFMT_STYLE_GENERIC_SHORT;
    if ((isLongName || isShortName) && !hasAccurateName(zone, date))
        style = isLongName ? UTZFMT_STYLE_LOCALIZED_GMT : UTZFMT_STYLE_LOCALIZED_GMT_SHORT;
    return TimeZoneFormat::format(style, zone, date, name, timeType);
}

icu::TimeZone* SystemZoneFormat::parse(UTimeZoneFormatStyle style, const icu::UnicodeString& text,
                                       icu::ParsePosition& position, std::int32_t options,
                                       UTimeZoneFormatTimeType* timeType) const {
    const std::int32_t start = position.getIndex();
    std::unique_ptr<icu::TimeZone> parsed(TimeZoneFormat::parse(style, text, position, options, timeType));
    if (style == UTZFMT_STYLE_ZONE_ID) {
        // ICU does not recognize the zones that are newer than its data.
        std::int32_t end = start;
        while (end < text.length() && isZoneNameUnit(text[end]))
            ++end;
        const bool isLongerMatch = end > position.getIndex();
        if (const auto* zone = isLongerMatch ? findZone({text, start, end - start}) : nullptr) {
            position.setIndex(end);
            position.setErrorIndex(-1);
            return zone->clone();
        }
    }
    icu::UnicodeString name;
    if (!parsed || dynamic_cast<const icu::SimpleTimeZone*>(parsed.get()) ||
        parsed->getID(name) == u"Etc/GMT")
        return parsed.release(); // No zone, or a fixed offset.
    if (const icu::TimeZone* zone = findZone(name))
        return zone->clone();
    position.setIndex(start);
    position.setErrorIndex(start);
    return nullptr;
}

} // namespace carob::detail
