#include <carob/Foundation/DateIntervalFormatter.h>

#include "Time/ICUTime.h"

#include <carob/Runtime/detail/Mutex.h>

#include <unicode/dtitvfmt.h>
#include <unicode/dtptngen.h>

#include <tuple>

namespace carob {

struct [[gnu::visibility("hidden")]] DateIntervalFormatter::State {
    State(const icu::UnicodeString& skeleton, LocaleIdentifier locale, const TimeZone& zone)
        : fromCalendar(detail::makeICUCalendar(zone, locale)), toCalendar(fromCalendar->clone()) {
        UErrorCode status = U_ZERO_ERROR;
        formatter.reset(icu::DateIntervalFormat::createInstance(
            skeleton, detail::resolveWordingLocale(locale, detail::LocaleCategory::time), status));
        detail::requireSuccess(status, "load the locale's interval patterns");
    }

    std::unique_ptr<icu::DateIntervalFormat> formatter;
    std::unique_ptr<icu::Calendar> fromCalendar CAROB_GUARDED_BY(mutex);
    std::unique_ptr<icu::Calendar> toCalendar CAROB_GUARDED_BY(mutex);
    mutable detail::Mutex mutex;
};

DateIntervalFormatter DateIntervalFormatter::withStyles(DateStyle date, DateStyle time,
                                                        LocaleIdentifier locale, const TimeZone& zone) {
    // A long pattern such as "y年M月d日" has the fields of a numeric date, so its skeleton is not derived
    // from it.
    const bool hasMonthName = date == DateStyle::extended || date == DateStyle::full;
    icu::UnicodeString skeleton = date == DateStyle::full ? u"yMMMMEEEEd" : hasMonthName ? u"yMMMMd" : u"";
    if (!hasMonthName || time != DateStyle::none) {
        const String pattern =
            DateFormatter::withStyles(hasMonthName ? DateStyle::none : date, time, locale).pattern();
        UErrorCode status = U_ZERO_ERROR;
        skeleton += icu::DateTimePatternGenerator::staticGetSkeleton(detail::toICU(pattern.utf8()), status);
        detail::requireSuccess(status, "find the fields of the date style");
    }
    return DateIntervalFormatter(std::make_shared<const State>(skeleton, locale, zone));
}

DateIntervalFormatter DateIntervalFormatter::withTemplate(const String& fields, LocaleIdentifier locale,
                                                          const TimeZone& zone) {
    std::ignore =
        DateFormatter::withTemplate(fields, locale); // ICU's interval format does not validate the fields.
    return DateIntervalFormatter(std::make_shared<const State>(detail::toICU(fields.utf8()), locale, zone));
}

String DateIntervalFormatter::format(const Date& from, const Date& to) const {
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString text;
    icu::FieldPosition position;
    const detail::MutexLock lock(state_->mutex);
    state_->fromCalendar->setTime(detail::toICUTime(from), status);
    state_->toCalendar->setTime(detail::toICUTime(to), status);
    state_->formatter->format(*state_->fromCalendar, *state_->toCalendar, text, position, status);
    detail::requireSuccess(status, "format the date interval");
    return detail::fromICU(text);
}

} // namespace carob
