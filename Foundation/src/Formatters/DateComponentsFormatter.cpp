#include <carob/Foundation/DateComponentsFormatter.h>

#include "TimeUnits.h"

#include <carob/Foundation/ListFormatter.h>
#include <carob/Runtime/Error.h>

#include <unicode/measfmt.h>
#include <unicode/measure.h>
#include <unicode/uchar.h>

#include <format>
#include <span>

namespace carob {
namespace {

using detail::DurationCounts;
using detail::durationUnits;

/// The index in `durationUnits` of the largest unit that a positional time shows.
constexpr std::size_t hourUnitIndex = 4;

/// A unit to write, as an index in `durationUnits`, and its count, which is not negative.
struct DurationPart {
    std::size_t unitIndex;
    std::int64_t count;
};

icu::Measure makeDurationMeasure(std::size_t unitIndex, std::int64_t count, bool isNegative) {
    using icu::MeasureUnit;
    static const std::array units{MeasureUnit::getYear(),  MeasureUnit::getMonth(), MeasureUnit::getWeek(),
                                  MeasureUnit::getDay(),   MeasureUnit::getHour(),  MeasureUnit::getMinute(),
                                  MeasureUnit::getSecond()};
    UErrorCode status = U_ZERO_ERROR;
    // A double has -0, which keeps the sign of "-0h 5m".
    return {static_cast<double>(count) * (isNegative ? -1 : 1), units.at(unitIndex).clone(), status};
}

/// Returns the text between the hours and the minutes of a positional time.
icu::UnicodeString loadTimeSeparator(const icu::Locale& locale) {
    const std::array sample{makeDurationMeasure(hourUnitIndex, 1, false),
                            makeDurationMeasure(hourUnitIndex + 1, 10, false)};
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString text;
    icu::FieldPosition position;
    icu::MeasureFormat(locale, UMEASFMT_WIDTH_NUMERIC, status)
        .formatMeasures(sample.data(), 2, text, position, status);
    detail::requireSuccess(status, "load the locale's time separator");
    return text.indexOf(u'.') >= 0 ? u"." : u":";
}

void validateDurationFormat(const DateComponentsFormat& format) {
    const auto isAllowed = [&](CalendarUnit unit) { return format.allowedUnits.contains(unit); };
    if (isAllowed(CalendarUnit::quarter) || isAllowed(CalendarUnit::yearForWeekOfYear) ||
        std::ranges::none_of(durationUnits, isAllowed))
        throw Error(ErrorCode::invalidArgument, "allowedUnits must have at least one of year, month, week, "
                                                "day, hour, minute and second, and no other unit");
    if (format.unitsStyle == UnitsStyle::positional && isAllowed(CalendarUnit::hour) &&
        isAllowed(CalendarUnit::second) && !isAllowed(CalendarUnit::minute))
        throw Error(
            ErrorCode::invalidArgument,
            "allowedUnits has hour and second but not minute, which is ambiguous in the positional style");
    if (format.maximumUnitCount < 0)
        throw Error(ErrorCode::invalidArgument,
                    std::format("maximumUnitCount is {}; expected 0 or more", format.maximumUnitCount));
}

} // namespace

struct [[gnu::visibility("hidden")]] DateComponentsFormatter::State {
    State(LocaleIdentifier locale, const DateComponentsFormat& format, const TimeZone& zone)
        : options(format), calendar(zone, locale) {
        const icu::Locale timeLocale = detail::resolveWordingLocale(locale, detail::LocaleCategory::time);
        const UMeasureFormatWidth width = options.unitsStyle <= UnitsStyle::abbreviated
                                              ? UMEASFMT_WIDTH_NARROW
                                          : options.unitsStyle == UnitsStyle::brief ? UMEASFMT_WIDTH_SHORT
                                                                                    : UMEASFMT_WIDTH_WIDE;
        UErrorCode status = U_ZERO_ERROR;
        measures = std::make_unique<icu::MeasureFormat>(
            timeLocale, width, detail::makeCountFormat(timeLocale, options.unitsStyle).release(), status);
        detail::requireSuccess(status, "load the locale's unit names");
        if (options.unitsStyle == UnitsStyle::spellOut)
            spelledList.emplace(timeLocale.getName(), ListFormat{ListType::units});
        if (options.unitsStyle != UnitsStyle::positional)
            return;
        timeSeparator = loadTimeSeparator(timeLocale);
        leadingDigits = detail::makeCountFormat(timeLocale, options.unitsStyle);
        twoDigits.reset(leadingDigits->clone());
        twoDigits->setMinimumIntegerDigits(2);
    }

    /// Returns the magnitudes of the allowed units. A null `dateCalendar` selects UTC and the Gregorian
    /// calendar.
    [[nodiscard]] DurationCounts countUnits(const Calendar* dateCalendar, const Date& from,
                                            const Date& to) const {
        constexpr double shortestMonthSeconds = 28.0 * detail::secondsPerDay;
        double seconds = std::abs((to - from).count());
        const bool hasVariableUnits =
            dateCalendar || (seconds >= shortestMonthSeconds && (isAllowed(0) || isAllowed(1)));
        DurationCounts counts{};
        if (hasVariableUnits) {
            counts = detail::getDurationCounts(
                (dateCalendar ? *dateCalendar : uniformCalendar).difference(options.allowedUnits, from, to));
            for (std::int64_t& count : counts)
                count = std::abs(count);
            return counts;
        }
        for (std::size_t index = 2; index < counts.size(); ++index)
            if (isAllowed(index)) {
                const double unitSeconds = detail::getTypicalSeconds(durationUnits.at(index));
                counts.at(index) = static_cast<std::int64_t>(seconds / unitSeconds);
                seconds -= static_cast<double>(counts.at(index)) * unitSeconds;
            }
        return counts;
    }

    /// Returns the index of the last unit that `maximumUnitCount` admits, if `counts` has more nonzero units.
    [[nodiscard]] std::optional<std::size_t> findRoundedUnit(const DurationCounts& counts) const {
        std::size_t lastIndex = 0;
        int nonzeroCount = 0;
        for (std::size_t index = 0; options.maximumUnitCount != 0 && index < counts.size(); ++index)
            if (counts.at(index) != 0) {
                if (++nonzeroCount > options.maximumUnitCount)
                    return lastIndex;
                lastIndex = index;
            }
        return std::nullopt;
    }

    [[nodiscard]] String formatBetween(const Calendar* dateCalendar, const Date& from, const Date& to) const {
        detail::toICUTime(to);
        DurationCounts counts = countUnits(dateCalendar, from, to);
        std::size_t unitCount = counts.size();
        if (const std::optional<std::size_t> rounded = findRoundedUnit(counts)) {
            const Date::Seconds halfUnit(detail::getTypicalSeconds(durationUnits.at(*rounded)) / 2);
            counts = countUnits(dateCalendar, from, to < from ? to - halfUnit : to + halfUnit);
            unitCount = std::min(*rounded, findRoundedUnit(counts).value_or(*rounded)) + 1;
            std::fill(counts.begin() + static_cast<std::ptrdiff_t>(unitCount), counts.end(), 0);
        }
        const bool isNegative = to < from && counts != DurationCounts{};
        const std::vector<DurationPart> parts =
            selectParts(counts, isPositional() && unitCount > hourUnitIndex ? counts.size() : unitCount);
        if (spelledList)
            return formatSpelledOut(parts, isNegative);
        return detail::fromICU(isPositional() ? formatPositional(parts, isNegative)
                                              : formatMeasures(parts, isNegative));
    }

    /// Returns the allowed units among the first `unitCount`, without the zeros that the options drop.
    [[nodiscard]] std::vector<DurationPart> selectParts(const DurationCounts& counts,
                                                        std::size_t unitCount) const {
        const auto isNonzero = [](std::int64_t count) { return count != 0; };
        std::vector<DurationPart> parts;
        parts.reserve(unitCount);
        std::size_t smallestIndex = 0;
        for (std::size_t index = 0; index < unitCount; ++index) {
            if (!isAllowed(index))
                continue;
            smallestIndex = index;
            const bool isLeading = std::ranges::none_of(std::span(counts).first(index + 1), isNonzero);
            const bool isTrailing = std::ranges::none_of(std::span(counts).subspan(index), isNonzero);
            const bool isInTime = isPositional() && index >= hourUnitIndex;
            const bool keepsZero =
                options.zeroFormatting == ZeroFormatting::pad || (isInTime && !isLeading) ||
                (options.zeroFormatting == ZeroFormatting::dropLeading && !isLeading) ||
                (options.zeroFormatting == ZeroFormatting::dropTrailing && (isInTime || !isTrailing));
            if (counts.at(index) != 0 || keepsZero)
                parts.push_back({index, counts.at(index)});
        }
        if (parts.empty())
            parts.push_back({smallestIndex, 0});
        return parts;
    }

    [[nodiscard]] icu::UnicodeString formatMeasures(std::span<const DurationPart> parts,
                                                    bool isNegative) const {
        std::vector<icu::Measure> items;
        items.reserve(parts.size());
        for (const DurationPart& part : parts)
            items.push_back(makeDurationMeasure(part.unitIndex, part.count, isNegative && items.empty()));
        UErrorCode status = U_ZERO_ERROR;
        icu::UnicodeString text;
        icu::FieldPosition position;
        measures->formatMeasures(items.data(), static_cast<std::int32_t>(items.size()), text, position,
                                 status);
        detail::requireSuccess(status, "format the duration");
        return text;
    }

    /// Formats each part separately, because ICU spells out only the last number of a list.
    [[nodiscard]] String formatSpelledOut(std::span<const DurationPart> parts, bool isNegative) const {
        std::vector<String> texts;
        for (const DurationPart& part : parts)
            texts.push_back(detail::fromICU(
                formatMeasures({&part, 1}, part.count != 0 && std::exchange(isNegative, false))));
        return spelledList->format(texts);
    }

    [[nodiscard]] icu::UnicodeString formatPositional(std::span<const DurationPart> parts,
                                                      bool isNegative) const {
        const auto datePartCount = static_cast<std::size_t>(std::ranges::count_if(
            parts, [](const DurationPart& part) { return part.unitIndex < hourUnitIndex; }));
        icu::UnicodeString text = datePartCount == 0 ? icu::UnicodeString()
                                                     : formatMeasures(parts.first(datePartCount), isNegative);
        for (std::size_t index = datePartCount; index < parts.size(); ++index) {
            const bool isFirst = index == datePartCount;
            if (index != 0)
                text += isFirst ? icu::UnicodeString(u' ') : timeSeparator;
            const icu::NumberFormat& digits =
                isFirst && options.zeroFormatting != ZeroFormatting::pad ? *leadingDigits : *twoDigits;
            if (isNegative && index == 0)
                digits.format(-static_cast<double>(parts[index].count), text);
            else
                digits.format(parts[index].count, text);
        }
        return text;
    }

    [[nodiscard]] bool isAllowed(std::size_t unitIndex) const {
        return options.allowedUnits.contains(durationUnits.at(unitIndex));
    }
    [[nodiscard]] bool isPositional() const noexcept { return options.unitsStyle == UnitsStyle::positional; }

    DateComponentsFormat options;
    Calendar calendar;
    Calendar uniformCalendar;
    std::unique_ptr<icu::MeasureFormat> measures;
    std::optional<ListFormatter> spelledList;

    // These are set for the positional style only.
    icu::UnicodeString timeSeparator;
    std::unique_ptr<icu::NumberFormat> leadingDigits;
    std::unique_ptr<icu::NumberFormat> twoDigits;
};

DateComponentsFormatter::DateComponentsFormatter(LocaleIdentifier locale, const DateComponentsFormat& format,
                                                 const TimeZone& zone) {
    validateDurationFormat(format);
    state_ = std::make_shared<const State>(locale, format, zone);
}

String DateComponentsFormatter::format(Date::Seconds duration) const {
    return state_->formatBetween(nullptr, Date(), Date() + duration);
}

String DateComponentsFormatter::format(const Date& from, const Date& to) const {
    return state_->formatBetween(&state_->calendar, from, to);
}

String DateComponentsFormatter::formatSpan(const DateSpan& span) const {
    return state_->formatBetween(nullptr, Date(), state_->uniformCalendar.adding(Date(), span));
}

} // namespace carob
