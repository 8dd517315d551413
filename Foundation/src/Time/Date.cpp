#include "Support/TimeTicks.h"
#include "Support/ValueClass.h"

#include <carob/Foundation/Date.h>

#include <cmath>
#include <format>

namespace carob {

namespace detail {

struct StoredDate {
    double seconds = 0;
    TimeTicks ticks = {};
};

} // namespace detail

CAROB_VALUE_CLASS(Date, StoredDate);

Id detail::makeDateWithTicks(double referenceSeconds, TimeTicks ticks) {
    return make<DateObject>(StoredDate{referenceSeconds, ticks});
}

detail::TimeTicks detail::getDateTicks(const Handle& date) noexcept {
    return getPayload<DateObject>(date).ticks;
}

Id detail::materializeDate(Word word) {
    return make<DateObject>(StoredDate{unpackDouble(word)}, word);
}

Date Date::from(const Id& object) {
    const bool isImmediate = detail::tagOf(object.word()) == detail::Tag::date;
    return {detail::Adopt{}, detail::retainValue<detail::DateObject>(object, isImmediate)};
}

Date Date::now() {
    return std::chrono::system_clock::now();
}

Date Date::fromReferenceSeconds(double seconds) {
    const detail::Word packed = detail::packDouble(detail::Tag::date, seconds);
    return packed != 0 ? Date(detail::Adopt{}, packed)
                       : from(make<detail::DateObject>(detail::StoredDate{seconds}));
}

Date Date::fromUnixSeconds(double seconds) {
    return fromReferenceSeconds(seconds - referenceEpoch);
}
Date Date::distantPast() {
    return fromReferenceSeconds(-63'114'076'800);
}
Date Date::distantFuture() {
    return fromReferenceSeconds(63'113'904'000);
}

double Date::referenceSeconds() const noexcept {
    return detail::isImmediate(word()) ? detail::unpackDouble(word())
                                       : detail::getPayload<detail::DateObject>(*this).seconds;
}

std::chrono::sys_time<std::chrono::microseconds> Date::timePoint() const {
    const double seconds = referenceSeconds();
    if (!(std::abs(seconds) < 9.2e12))
        throw Error(ErrorCode::outOfRange, std::format("a time_point cannot hold {}", description()));
    const double integerSeconds = std::floor(seconds);
    return std::chrono::sys_seconds(
               std::chrono::seconds(static_cast<std::int64_t>(integerSeconds) + referenceEpoch)) +
           std::chrono::microseconds(std::llround((seconds - integerSeconds) * 1e6));
}

std::size_t Date::hash() const noexcept {
    return detail::hashScalar({.kind = TypeKind::floatingPoint, .real = referenceSeconds()});
}

int Date::compare(const Date& other) const noexcept {
    const int order =
        detail::compareScalars({.kind = TypeKind::floatingPoint, .real = referenceSeconds()},
                               {.kind = TypeKind::floatingPoint, .real = other.referenceSeconds()});
    if (order != 0 || detail::isImmediate(word()) || detail::isImmediate(other.word()))
        return order;
    return detail::compareTicks(detail::getDateTicks(*this), detail::getDateTicks(other));
}

} // namespace carob
