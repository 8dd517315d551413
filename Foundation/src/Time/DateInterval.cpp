#include <carob/Foundation/DateInterval.h>

#include "Support/LeafValue.h"
#include "Support/ValueClass.h"

#include <cmath>
#include <format>

namespace carob {
namespace detail {

struct DateIntervalFields {
    Date start = {};
    Date end = {};

    // The dates as reference seconds, for comparisons.
    double startSeconds = 0;
    double endSeconds = 0;

    double duration = 0; ///< As it was given, because the difference of the dates can be less precise.
};

} // namespace detail

CAROB_VALUE_CLASS_AS(DateInterval, "CarobDateInterval", DateIntervalFields);
CAROB_VALUE_FROM(DateInterval);

namespace {

const detail::DateIntervalFields& getIntervalFields(const DateInterval& interval) noexcept {
    return detail::getPayload<detail::DateIntervalObject>(interval);
}

[[noreturn, gnu::noinline]] void throwInvalidDateInterval(const Date& start, const Date& end,
                                                          double duration) {
    throw Error(
        ErrorCode::invalidArgument,
        std::format("the interval from {} to {} has a duration of {} seconds; expected finite dates and a "
                    "duration of 0 or more",
                    start.description(), end.description(), duration));
}

DateInterval makeDateInterval(const Date& start, const Date& end, Date::Seconds duration) {
    const double startSeconds = start.referenceSeconds();
    const double endSeconds = end.referenceSeconds();
    if (duration.count() < 0 || !std::isfinite(duration.count()) || !std::isfinite(endSeconds))
        throwInvalidDateInterval(start, end, duration.count());
    if (startSeconds == 0 && endSeconds == 0)
        return {};
    using Allocator = detail::LeafAllocator<detail::DateIntervalObject, detail::LeafSlot::dateInterval>;
    return {detail::Adopt{}, Allocator::create(start, end, startSeconds, endSeconds, duration.count())};
}

} // namespace

DateInterval::DateInterval(const Date& start, const Date& end)
    : DateInterval(makeDateInterval(start, end, end - start)) {}

DateInterval::DateInterval(const Date& start, Date::Seconds duration)
    : DateInterval(makeDateInterval(start, start + duration, duration)) {}

Date DateInterval::start() const noexcept {
    return getIntervalFields(*this).start;
}
Date DateInterval::end() const noexcept {
    return getIntervalFields(*this).end;
}
Date::Seconds DateInterval::duration() const noexcept {
    return Date::Seconds(getIntervalFields(*this).duration);
}

bool DateInterval::contains(const Date& date) const noexcept {
    const detail::DateIntervalFields& fields = getIntervalFields(*this);
    const double seconds = date.referenceSeconds();
    return seconds >= fields.startSeconds && seconds <= fields.endSeconds;
}

bool DateInterval::intersects(const DateInterval& other) const noexcept {
    const detail::DateIntervalFields& a = getIntervalFields(*this);
    const detail::DateIntervalFields& b = getIntervalFields(other);
    return a.startSeconds <= b.endSeconds && b.startSeconds <= a.endSeconds;
}

std::optional<DateInterval> DateInterval::intersection(const DateInterval& other) const {
    if (!intersects(other))
        return std::nullopt;
    const detail::DateIntervalFields& a = getIntervalFields(*this);
    const detail::DateIntervalFields& b = getIntervalFields(other);
    const detail::DateIntervalFields& later = a.startSeconds >= b.startSeconds ? a : b;
    const detail::DateIntervalFields& earlier = a.endSeconds <= b.endSeconds ? a : b;
    if (&later == &earlier) // One interval contains the other.
        return &later == &a ? *this : other;
    return DateInterval(later.start, earlier.end);
}

std::string DateInterval::description() const {
    return start().description() + '/' + end().description();
}

std::size_t DateInterval::hash() const noexcept {
    return detail::hashCombine(start().hash(), end().hash());
}

} // namespace carob
