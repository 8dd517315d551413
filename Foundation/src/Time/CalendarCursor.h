#pragma once

/// \file
/// The ICU calendars behind Calendar, for the files that implement it.

#include "ICUTime.h"

#include <carob/Foundation/Calendar.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <tuple>

namespace carob {
namespace detail {

inline constexpr int secondsPerDay = 86'400;

/// Returns the typical length of `unit` in seconds, which is exact for an hour or less.
[[nodiscard]] double getTypicalSeconds(CalendarUnit unit);

/// Errors: invalidArgument unless `weekday` is valid.
[[nodiscard]] UCalendarDaysOfWeek toICUWeekday(std::chrono::weekday weekday);

/// A private copy of a calendar, set to one moment. ICU gets whole seconds, and the fraction stays here.
class CalendarCursor {
public:
    CalendarCursor(const icu::Calendar& prototype, const Date& date)
        : calendar_(prototype.clone()),
          fraction_(date.referenceSeconds() - std::floor(date.referenceSeconds())) {
        calendar_->setTime(toICUTime(date - Date::Seconds(fraction_)), status_);
    }

    icu::Calendar* operator->() const noexcept { return calendar_.get(); }

    [[nodiscard]] int get(UCalendarDateFields field) { return checkStatus(calendar_->get(field, status_)); }
    [[nodiscard]] int getActualMaximum(UCalendarDateFields field) {
        return checkStatus(calendar_->getActualMaximum(field, status_));
    }
    [[nodiscard]] Date getDate() { return fromICUTime(checkStatus(calendar_->getTime(status_))); }
    [[nodiscard]] Date::Seconds fraction() const noexcept { return Date::Seconds(fraction_); }

    [[nodiscard]] int getFirstDayOfWeek() { return checkStatus(calendar_->getFirstDayOfWeek(status_)); }

    /// Returns the number of days since the first day of the week.
    [[nodiscard]] int getDayIndexInWeek() { return (get(UCAL_DAY_OF_WEEK) - getFirstDayOfWeek() + 7) % 7; }

    /// Returns the quarter, from 1. A leap month or a thirteenth month extends a quarter.
    [[nodiscard]] int getQuarter() {
        constexpr int hebrewAdar = 6; // It follows Adar I, which ICU numbers even in common years.
        const int month = get(UCAL_MONTH);
        const bool followsLeapMonth =
            month >= hebrewAdar && std::string_view(calendar_->getType()) == "hebrew";
        return std::min((followsLeapMonth ? month - 1 : month) / 3, 3) + 1;
    }

    void setTime(UDate milliseconds) { calendar_->setTime(milliseconds, status_); }

    void add(UCalendarDateFields field, std::int64_t amount) {
        if (amount != 0)
            calendar_->add(field, static_cast<std::int32_t>(amount), status_);
    }

    /// Sets the time to noon, so that no offset transition changes the day during date arithmetic.
    void setNoon() {
        setTimeOfDay(12, 0, 0);
        std::ignore = getDate();
    }

    void setTimeOfDay(int hour, int minute, int second) {
        calendar_->set(UCAL_HOUR_OF_DAY, hour);
        calendar_->set(UCAL_MINUTE, minute);
        calendar_->set(UCAL_SECOND, second);
    }

private:
    template <class T> T checkStatus(T result) const {
        requireSuccess(status_, "compute the date");
        return result;
    }

    std::unique_ptr<icu::Calendar> calendar_;
    double fraction_;
    UErrorCode status_ = U_ZERO_ERROR;
};

} // namespace detail

struct [[gnu::visibility("hidden")]] Calendar::State {
    State(std::unique_ptr<icu::Calendar> calendar, TimeZone zone);

    [[nodiscard]] detail::CalendarCursor makeCursor(const Date& date) const { return {*prototype, date}; }

    std::unique_ptr<icu::Calendar> prototype;
    std::unique_ptr<icu::Calendar> uniformPrototype; ///< A copy in UTC, for LocalDayCursor.
    TimeZone timeZone;
};

} // namespace carob
