#include "CalendarCursor.h"

#include <carob/Runtime/Error.h>

#include <array>
#include <format>
#include <limits>

namespace carob {
namespace {

/// A unit whose length varies, and its member of DateSpan.
struct VariableUnit {
    CalendarUnit unit;
    int DateSpan::* member;
};

/// From the largest to the smallest.
constexpr std::array<VariableUnit, 5> variableUnits{{{CalendarUnit::year, &DateSpan::years},
                                                     {CalendarUnit::quarter, &DateSpan::quarters},
                                                     {CalendarUnit::month, &DateSpan::months},
                                                     {CalendarUnit::week, &DateSpan::weeks},
                                                     {CalendarUnit::day, &DateSpan::days}}};

/// Returns a lower bound for the seconds that adding one more `unit` adds in `calendar`.
double getMinimumSeconds(const icu::Calendar& calendar, CalendarUnit unit) {
    switch (unit) {
    case CalendarUnit::year: return 320.0 * detail::secondsPerDay;
    case CalendarUnit::quarter: return 60.0 * detail::secondsPerDay;
    case CalendarUnit::month: return (calendar.getLeastMaximum(UCAL_DATE) - 2.0) * detail::secondsPerDay;
    case CalendarUnit::week: return 5.0 * detail::secondsPerDay;
    default: return 0; // Two days can start at the same moment, if a zone skips one.
    }
}

/// Counts whole weeks, days and other units into a span that never passes the end date.
class SpanBuilder {
public:
    SpanBuilder(const Calendar& calendar, const Date& from, const Date& to)
        : calendar_(calendar), from_(from), to_(to), reached_(from) {
        detail::toICUTime(from);
        detail::toICUTime(to);
    }

    [[nodiscard]] DateSpan& getSpan() noexcept { return span_; }
    [[nodiscard]] double getRemainingSeconds() const noexcept { return (to_ - reached_).count(); }

    /// Sets the span's count of `unit` to the largest that fits. Larger units must be counted first.
    void countUnit(VariableUnit unit, double minimumSeconds) {
        const int step = to_ < from_ ? -1 : 1;
        int& count = span_.*unit.member;
        const auto tryCurrentSpan = [&] {
            const Date date = calendar_.adding(from_, span_);
            const bool fits = step > 0 ? date <= to_ : date >= to_;
            if (fits)
                reached_ = date;
            return fits;
        };
        count = static_cast<int>(getRemainingSeconds() / detail::getTypicalSeconds(unit.unit));
        const int estimate = count;
        while (count != 0 && !tryCurrentSpan())
            count -= step;
        if (count != estimate)
            return;
        while (std::abs(getRemainingSeconds()) > minimumSeconds) {
            count += step;
            if (!tryCurrentSpan()) {
                count -= step;
                return;
            }
        }
    }

private:
    const Calendar& calendar_;
    Date from_;
    Date to_;
    Date reached_;
    DateSpan span_;
};

/// Removes the whole multiples of `unit` from `seconds`, and returns their count.
int extractUnitCount(double& seconds, CalendarUnit unit) {
    const double unitSeconds = detail::getTypicalSeconds(unit);
    const double count = std::trunc(seconds / unitSeconds);
    if (std::abs(count) > std::numeric_limits<int>::max())
        throw Error(ErrorCode::outOfRange,
                    std::format("the difference of {} {} does not fit in an int; include a larger unit",
                                count, unit == CalendarUnit::hour ? "hours" : "minutes"));
    seconds -= count * unitSeconds;
    return static_cast<int>(count);
}

std::int64_t countWeekBasedYears(const Calendar& calendar, const Date& from, const Date& to) {
    const auto getPositionInYear = [&](const Date& date) {
        const DateComponents components = calendar.components(date);
        return std::tuple(calendar.weekOfYear(date),
                          (calendar.weekday(date) - calendar.firstWeekday()).count(), components.hour,
                          components.minute, components.second);
    };
    const int count = calendar.yearForWeekOfYear(to) - calendar.yearForWeekOfYear(from);
    const auto order = getPositionInYear(to) <=> getPositionInYear(from);
    return count > 0 && order < 0 ? count - 1 : count < 0 && order > 0 ? count + 1 : count;
}

} // namespace

std::int64_t Calendar::count(CalendarUnit unit, const Date& from, const Date& to) const {
    if (unit == CalendarUnit::yearForWeekOfYear)
        return countWeekBasedYears(*this, from, to);
    SpanBuilder builder(*this, from, to);
    const auto* variable = std::ranges::find(variableUnits, unit, &VariableUnit::unit);
    if (variable == variableUnits.end())
        return static_cast<std::int64_t>(builder.getRemainingSeconds() / detail::getTypicalSeconds(unit));
    builder.countUnit(*variable, getMinimumSeconds(*state_->prototype, unit));
    return builder.getSpan().*variable->member;
}

DateSpan Calendar::difference(CalendarUnits units, const Date& from, const Date& to) const {
    if (units.contains(CalendarUnit::yearForWeekOfYear))
        throw Error(ErrorCode::invalidArgument,
                    "a DateSpan cannot hold yearForWeekOfYear; use year, or count()");
    SpanBuilder builder(*this, from, to);
    for (const VariableUnit variable : variableUnits)
        if (units.contains(variable.unit))
            builder.countUnit(variable, getMinimumSeconds(*state_->prototype, variable.unit));
    DateSpan& span = builder.getSpan();
    double seconds = builder.getRemainingSeconds();
    if (units.contains(CalendarUnit::hour))
        span.hours = extractUnitCount(seconds, CalendarUnit::hour);
    if (units.contains(CalendarUnit::minute))
        span.minutes = extractUnitCount(seconds, CalendarUnit::minute);
    if (units.contains(CalendarUnit::second))
        span.seconds = seconds;
    return span;
}

} // namespace carob
