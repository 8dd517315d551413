/// \file
/// Locales, calendar searches and the formatters, beside the ICU calls that give the same results.

#include "Prepared.h"

#include <carob/Foundation/DateComponentsFormatter.h>
#include <carob/Foundation/DateIntervalFormatter.h>
#include <carob/Foundation/ListFormatter.h>
#include <carob/Foundation/Locale.h>
#include <carob/Foundation/MeasurementFormatter.h>
#include <carob/Foundation/NumberFormatter.h>
#include <carob/Foundation/RelativeDateTimeFormatter.h>

#include <unicode/dcfmtsym.h>
#include <unicode/decimfmt.h>
#include <unicode/dtitvfmt.h>
#include <unicode/listformatter.h>
#include <unicode/locdspnm.h>
#include <unicode/measfmt.h>
#include <unicode/measure.h>
#include <unicode/numberformatter.h>
#include <unicode/reldatefmt.h>
#include <unicode/ucurr.h>

#include <array>

namespace survey {
namespace {

using namespace carob;
using icu::UnicodeString;

constexpr std::size_t maxCallCount = 10'000;
constexpr double firstUnixSeconds = 1'262'347'200; // 2010-01-01T12:00Z.
constexpr double lastUnixSeconds = 1'900'000'800;

thread_local UErrorCode status = U_ZERO_ERROR;

/// Returns a job that sums `call` over the indexes of the items.
template <class Call> Prepare sumCalls(Call call) {
    return on<std::size_t>([call](std::size_t count) {
        std::uint64_t sum = 0;
        for (std::size_t index = 0; index < count; ++index)
            sum += static_cast<std::uint64_t>(call(static_cast<int>(index)));
        return sum;
    });
}

/// Returns noon UTC of one of 5,000 days.
double getUnixSeconds(int index) {
    return firstUnixSeconds + index % 5000 * 86'400.0;
}

Date getSampleDate(int index) {
    return Date::fromUnixSeconds(getUnixSeconds(index));
}

/// Converts `text` to UTF-8, as a program must to use it, and returns the size.
std::size_t measureUTF8(const UnicodeString& text) {
    std::string bytes;
    return text.toUTF8String(bytes).size();
}

std::size_t measureUTF8(const String& text) {
    return text.utf8().size();
}

const Calendar& getBerlinCalendar() {
    thread_local const Calendar calendar(TimeZone("Europe/Berlin"), "de_DE");
    return calendar;
}

icu::Calendar& moveICUCalendar(int index) {
    thread_local const std::unique_ptr<icu::Calendar> calendar(
        icu::Calendar::createInstance(icu::TimeZone::createTimeZone("Europe/Berlin"), "de_DE", status));
    calendar->setTime(getUnixSeconds(index) * 1000, status);
    return *calendar;
}

void setStartOfHour(icu::Calendar& calendar, int hour) {
    calendar.set(UCAL_HOUR_OF_DAY, hour);
    calendar.set(UCAL_MINUTE, 0);
    calendar.set(UCAL_SECOND, 0);
}

const Workload
    locales("locale", sumCalls([](int) {
                const Locale locale("de_CH");
                return measureUTF8(locale.displayName()) + measureUTF8(locale.decimalSeparator()) +
                       locale.regionCode().size();
            }),
            "icu", sumCalls([](int) {
                const icu::Locale locale = icu::Locale::createCanonical("de_CH");
                UnicodeString name;
                std::unique_ptr<icu::LocaleDisplayNames>(icu::LocaleDisplayNames::createInstance(locale))
                    ->localeDisplayName(locale, name);
                const icu::DecimalFormatSymbols symbols(locale, status);
                return measureUTF8(name) +
                       measureUTF8(symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol)) +
                       std::string(locale.getCountry()).size();
            }),
            maxCallCount / 10);

const Workload currencies("locale_currency", sumCalls([](int) {
                              const Locale locale("de_DE");
                              return locale.currencyCode().size() + measureUTF8(locale.currencySymbol());
                          }),
                          "icu", sumCalls([](int) {
                              const icu::Locale locale = icu::Locale::createCanonical("de_DE");
                              std::array<char16_t, 4> code{};
                              ucurr_forLocale(locale.getName(), code.data(), code.size(), &status);
                              const icu::DecimalFormatSymbols symbols(locale, status);
                              return measureUTF8(UnicodeString(code.data())) +
                                     measureUTF8(
                                         symbols.getSymbol(icu::DecimalFormatSymbols::kCurrencySymbol));
                          }),
                          maxCallCount / 10);

const Workload firstWeekdays(
    "calendar_first_weekday", sumCalls([](int index) {
        thread_local const Calendar calendar = getBerlinCalendar().withFirstWeekday(std::chrono::Sunday);
        return calendar.startOf(CalendarUnit::week, getSampleDate(index)).unixSeconds();
    }),
    "icu", sumCalls([](int index) {
        thread_local const auto calendar = [] {
            std::unique_ptr<icu::Calendar> copy(moveICUCalendar(0).clone());
            copy->setFirstDayOfWeek(UCAL_SUNDAY);
            return copy;
        }();
        calendar->setTime(getUnixSeconds(index) * 1000, status);
        calendar->add(
            UCAL_DATE,
            -(calendar->get(UCAL_DAY_OF_WEEK, status) - calendar->getFirstDayOfWeek(status) + 7) % 7, status);
        setStartOfHour(*calendar, 0);
        return calendar->getTime(status) / 1000;
    }),
    maxCallCount);

const Workload
    differences("calendar_difference", sumCalls([](int index) {
                    using enum CalendarUnit;
                    const DateSpan span = getBerlinCalendar().difference(
                        {month, day}, getSampleDate(index), Date::fromUnixSeconds(lastUnixSeconds));
                    return span.months * 100 + span.days;
                }),
                "icu", sumCalls([](int index) {
                    icu::Calendar& calendar = moveICUCalendar(index);
                    const int months = calendar.fieldDifference(lastUnixSeconds * 1000, UCAL_MONTH, status);
                    return months * 100 + calendar.fieldDifference(lastUnixSeconds * 1000, UCAL_DATE, status);
                }),
                maxCallCount);

const Workload searches("calendar_next_date", sumCalls([](int index) {
                            return getBerlinCalendar()
                                .nextDate(getSampleDate(index), {.weekday = std::chrono::Monday, .hour = 9})
                                ->unixSeconds();
                        }),
                        "icu", sumCalls([](int index) {
                            icu::Calendar& calendar = moveICUCalendar(index);
                            calendar.add(UCAL_DATE, 7 - (calendar.get(UCAL_DAY_OF_WEEK, status) + 5) % 7,
                                         status);
                            setStartOfHour(calendar, 9);
                            return calendar.getTime(status) / 1000;
                        }),
                        maxCallCount);

const Workload periods("calendar_periods", sumCalls([](int index) {
                           const Calendar& calendar = getBerlinCalendar();
                           const Date date = getSampleDate(index);
                           const DateInterval quarter = calendar.dateInterval(CalendarUnit::quarter, date);
                           const WeekDate week = calendar.weekDate(date);
                           return quarter.duration().count() +
                                  quarter.contains(date + std::chrono::days(30)) + week.yearForWeekOfYear +
                                  week.weekOfYear;
                       }),
                       "icu", sumCalls([](int index) {
                           icu::Calendar& calendar = moveICUCalendar(index);
                           const int week =
                               calendar.get(UCAL_YEAR_WOY, status) + calendar.get(UCAL_WEEK_OF_YEAR, status);
                           calendar.set(calendar.get(UCAL_YEAR, status),
                                        calendar.get(UCAL_MONTH, status) / 3 * 3, 1);
                           setStartOfHour(calendar, 0);
                           const double start = calendar.getTime(status) / 1000;
                           calendar.add(UCAL_MONTH, 3, status);
                           const double end = calendar.getTime(status) / 1000;
                           return end - start + (getUnixSeconds(index) + 30 * 86'400 <= end) + week;
                       }),
                       maxCallCount);

const Workload relativeDates("format_relative", sumCalls([](int index) {
                                 thread_local const RelativeDateTimeFormatter formatter("de_DE");
                                 return measureUTF8(formatter.format(std::chrono::hours(-1 - index % 23)));
                             }),
                             "icu", sumCalls([](int index) {
                                 thread_local const icu::RelativeDateTimeFormatter formatter("de_DE", status);
                                 UnicodeString text;
                                 return measureUTF8(formatter.formatNumeric(
                                     -1 - index % 23, UDAT_REL_UNIT_HOUR, text, status));
                             }),
                             maxCallCount);

const Workload
    durations("format_duration", sumCalls([](int index) {
                  thread_local const DateComponentsFormatter formatter("de_DE", {UnitsStyle::full});
                  return measureUTF8(formatter.format(std::chrono::hours(1 + index % 23) +
                                                      std::chrono::minutes(1 + index % 59)));
              }),
              "icu", sumCalls([](int index) {
                  thread_local const icu::MeasureFormat formatter("de_DE", UMEASFMT_WIDTH_WIDE, status);
                  const std::array measures{
                      icu::Measure(1 + index % 23, icu::MeasureUnit::createHour(status), status),
                      icu::Measure(1 + index % 59, icu::MeasureUnit::createMinute(status), status)};
                  UnicodeString text;
                  icu::FieldPosition position;
                  return measureUTF8(formatter.formatMeasures(measures.data(), 2, text, position, status));
              }),
              maxCallCount);

const Workload dateIntervals(
    "format_interval", sumCalls([](int index) {
        thread_local const auto formatter = DateIntervalFormatter::withTemplate("yMMMd", "de_DE");
        return measureUTF8(formatter.format(getSampleDate(index), getSampleDate(index + 10)));
    }),
    "icu", sumCalls([](int index) {
        thread_local const auto formatter = [] {
            std::unique_ptr<icu::DateIntervalFormat> created(
                icu::DateIntervalFormat::createInstance(u"yMMMd", "de_DE", status));
            created->setTimeZone(*icu::TimeZone::getGMT());
            return created;
        }();
        const icu::DateInterval interval(getUnixSeconds(index) * 1000, getUnixSeconds(index + 10) * 1000);
        UnicodeString text;
        icu::FieldPosition position;
        return measureUTF8(formatter->format(&interval, text, position, status));
    }),
    maxCallCount);

const Workload lists("format_list", sumCalls([](int index) {
                         thread_local const ListFormatter formatter("de_DE");
                         return measureUTF8(formatter.format({"Anna", "Jürgen", std::to_string(index)}));
                     }),
                     "icu", sumCalls([](int index) {
                         thread_local const std::unique_ptr<icu::ListFormatter> formatter(
                             icu::ListFormatter::createInstance("de_DE", status));
                         const std::array items{UnicodeString::fromUTF8("Anna"),
                                                UnicodeString::fromUTF8("Jürgen"),
                                                UnicodeString::fromUTF8(std::to_string(index))};
                         UnicodeString text;
                         return measureUTF8(formatter->format(items.data(), 3, text, status));
                     }),
                     maxCallCount);

const Workload measurements(
    "format_measurement", sumCalls([](int index) {
        thread_local const MeasurementFormatter formatter("de_DE", {.usesProvidedUnit = true});
        return measureUTF8(
            formatter.format(Measurement(index, UnitLength::miles).converted(UnitLength::kilometers)));
    }),
    "icu", sumCalls([](int index) {
        thread_local const auto formatter = icu::number::NumberFormatter::withLocale("de_DE")
                                                .unit(icu::MeasureUnit::getKilometer())
                                                .precision(icu::number::Precision::maxFraction(3));
        return measureUTF8(formatter.formatDouble(index * 1609.344 / 1000, status).toString(status));
    }),
    maxCallCount);

const Workload
    numberPatterns("format_pattern", sumCalls([](int index) {
                       thread_local const NumberFormatter formatter(
                           "en_US", {.pattern = "#,@@#;(#)", .symbols = {.groupingSeparator = "'"}});
                       return measureUTF8(formatter.format(index * -12.25 + 100));
                   }),
                   "icu", sumCalls([](int index) {
                       thread_local const auto formatter = [] {
                           icu::DecimalFormatSymbols symbols("en_US", status);
                           symbols.setSymbol(icu::DecimalFormatSymbols::kGroupingSeparatorSymbol, u"'");
                           return icu::DecimalFormat(u"#,@@#;(#)", symbols, status);
                       }();
                       UnicodeString text;
                       return measureUTF8(formatter.format(index * -12.25 + 100, text));
                   }),
                   maxCallCount);

} // namespace
} // namespace survey
