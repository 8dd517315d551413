#include "AbsentFields.h"
#include "ParserInput.h"
#include "SystemZoneFormat.h"
#include "Time/ICUTime.h"

#include <carob/Foundation/DateFormatter.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Mutex.h>

#include <unicode/dtfmtsym.h>
#include <unicode/dtptngen.h>
#include <unicode/smpdtfmt.h>

#include <algorithm>
#include <array>
#include <format>

namespace carob {
namespace {

icu::Locale resolveDateLocale(std::string_view identifier) {
    return detail::resolveWordingLocale(identifier, detail::LocaleCategory::time);
}

icu::DateFormat::EStyle toICUStyle(DateStyle style) {
    using enum icu::DateFormat::EStyle;
    return std::array{kNone, kShort, kMedium, kLong, kFull}.at(static_cast<std::size_t>(style));
}

/// Names such as "a. m." hold special spaces too.
void normalizeDayPeriods(icu::SimpleDateFormat& format) {
    icu::DateFormatSymbols symbols(*format.getDateFormatSymbols());
    std::int32_t count = 0;
    const icu::UnicodeString* names = symbols.getAmPmStrings(count);
    std::vector<icu::UnicodeString> normalizedNames(names, names + count);
    for (icu::UnicodeString& name : normalizedNames)
        name = detail::normalizeSymbols(name);
    symbols.setAmPmStrings(normalizedNames.data(), count);
    format.setDateFormatSymbols(symbols);
}

/// Installs SystemZoneFormat if the pattern may contain a zone name. Copying a format does not preserve it.
void useSystemZones(icu::SimpleDateFormat& format, std::string_view locale) {
    icu::UnicodeString pattern;
    if (detail::getUnits(format.toPattern(pattern)).find_first_of(u"zvV") == std::u16string_view::npos)
        return;
    UErrorCode status = U_ZERO_ERROR;
    format.adoptTimeZoneFormat(new detail::SystemZoneFormat(resolveDateLocale(locale), status));
    detail::requireSuccess(status, "load the locale's time zone names");
}

} // namespace

struct [[gnu::visibility("hidden")]] DateFormatter::State {
    State(const icu::SimpleDateFormat& format, std::string_view locale, const TimeZone& zone)
        : formatter(format) {
        formatter.adoptCalendar(detail::makeICUCalendar(zone, locale).release());
        useSystemZones(formatter, locale);
        icu::UnicodeString units;
        pattern = detail::fromICU(formatter.toPattern(units));

        // ICU checks a pattern only as it uses it.
        UErrorCode status = U_ZERO_ERROR;
        icu::UnicodeString sample;
        formatter.format(UDate{0}, sample, nullptr, status);
        if (U_FAILURE(status))
            throw Error(ErrorCode::invalidArgument,
                        std::format("the date pattern \"{}\" contains a letter that is not a field symbol; "
                                    "put such text in single quotes",
                                    pattern.utf8()));
        example = detail::fromICU(sample);

        parser.reset(formatter.clone());
        parser->applyPattern(detail::normalizeSymbols(units));
        normalizeDayPeriods(*parser);
        useSystemZones(*parser, locale);
        parser->setLenient(false);
    }

    icu::SimpleDateFormat formatter CAROB_GUARDED_BY(mutex);
    std::unique_ptr<icu::SimpleDateFormat> parser CAROB_GUARDED_BY(mutex);
    String pattern;
    String example;
    mutable detail::Mutex mutex; ///< ICU's date formats modify their own state when they are used.
};

DateFormatter DateFormatter::withStyles(DateStyle date, DateStyle time, LocaleIdentifier locale,
                                        const TimeZone& zone) {
    if (date == DateStyle::none && time == DateStyle::none)
        throw Error(ErrorCode::invalidArgument, "a date formatter needs a date style or a time style");
    const icu::Locale dateLocale = resolveDateLocale(locale);
    const std::unique_ptr<icu::DateFormat> styled(
        icu::DateFormat::createDateTimeInstance(toICUStyle(date), toICUStyle(time), dateLocale));
    const auto* format = dynamic_cast<const icu::SimpleDateFormat*>(styled.get());
    if (!format)
        throw Error(ErrorCode::invalidArgument,
                    std::format("the locale \"{}\" has no such date style", std::string_view(locale)));
    return DateFormatter(std::make_shared<const State>(*format, locale, zone));
}

DateFormatter DateFormatter::withPattern(const String& pattern, LocaleIdentifier locale,
                                         const TimeZone& zone) {
    const icu::Locale dateLocale = resolveDateLocale(locale);
    UErrorCode status = U_ZERO_ERROR;
    const icu::SimpleDateFormat format(detail::toICU(pattern.utf8()), dateLocale, status);
    detail::requireSuccess(status, "load the locale's date names");
    return DateFormatter(std::make_shared<const State>(format, locale, zone));
}

DateFormatter DateFormatter::withTemplate(const String& fields, LocaleIdentifier locale,
                                          const TimeZone& zone) {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::DateTimePatternGenerator> generator(
        icu::DateTimePatternGenerator::createInstance(resolveDateLocale(locale), status));
    detail::requireSuccess(status, "load the locale's date patterns");
    const icu::UnicodeString pattern = generator->getBestPattern(detail::toICU(fields.utf8()), status);
    if (U_FAILURE(status) || pattern.isEmpty())
        throw Error(ErrorCode::invalidArgument,
                    std::format("the template \"{}\" names no date fields", fields.utf8()));
    return withPattern(detail::fromICU(pattern), locale, zone);
}

String DateFormatter::pattern() const {
    return state_->pattern;
}

String DateFormatter::format(const Date& date) const {
    icu::UnicodeString text;
    const detail::MutexLock lock(state_->mutex);
    return detail::fromICU(state_->formatter.format(detail::toICUTime(date), text));
}

Date DateFormatter::parse(const String& text) const {
    const detail::ParserInput input(text);
    icu::ParsePosition position;
    const detail::MutexLock lock(state_->mutex);
    const std::unique_ptr<icu::Calendar> fields(state_->parser->getCalendar()->clone());
    fields->clear();
    state_->parser->parse(input.units(), *fields, position);
    std::int32_t errorIndex = std::max(position.getIndex(), position.getErrorIndex());
    if (position.getIndex() != 0 && position.getIndex() == input.units().length()) {
        UErrorCode status = U_ZERO_ERROR;
        if (const UDate time = fields->getTime(status); U_SUCCESS(status))
            return detail::fromICUTime(time);
        // The failed computation has set some of the absent fields.
        fields->clear();
        position.setIndex(0);
        state_->parser->parse(input.units(), *fields, position);
        if (const std::optional<UDate> time = detail::resolveAbsentFields(*fields))
            return detail::fromICUTime(*time);
        errorIndex = 0;
    }
    input.throwSyntaxError(errorIndex,
                           std::format("a date that exists, written like \"{}\"", state_->example.utf8()));
}

} // namespace carob
