#include "ArchivedTime.h"

#include <carob/Foundation/Date.h>
#include <carob/Foundation/Number.h>
#include <carob/Runtime/Error.h>

#include <cmath>

namespace carob::detail {
namespace {

// A long double holds any 64-bit count of ticks exactly.
using WideSeconds = long double;

WideSeconds getEpochOffset(const Type& type) {
    return type.kind == TypeKind::timePoint ? Date::referenceEpoch : 0;
}

WideSeconds convertTicksToSeconds(WideSeconds ticks, const Type& type) {
    const auto perSecond = static_cast<WideSeconds>(type.period.denominator);
    return (ticks * static_cast<WideSeconds>(type.period.numerator) - getEpochOffset(type) * perSecond) /
           perSecond;
}

/// Rounds to the precision of `type`. The result may be outside its range.
WideSeconds convertSecondsToTicks(ArchivedSeconds time, const Type& type) {
    const auto perSecond = static_cast<WideSeconds>(type.period.denominator);
    const WideSeconds ticks =
        (time.seconds * perSecond + getEpochOffset(type) * perSecond + time.remainder * perSecond) /
        static_cast<WideSeconds>(type.period.numerator);
    if (type.element->kind != TypeKind::floatingPoint)
        return std::round(ticks);
    return type.element->size == sizeof(float) ? static_cast<float>(ticks) : static_cast<double>(ticks);
}

} // namespace

ArchivedSeconds loadSeconds(const Type& type, const void* value) {
    const Scalar count = loadScalar(*type.element, value);
    const WideSeconds ticks = count.kind == TypeKind::floatingPoint ? static_cast<WideSeconds>(count.real)
                              : count.kind == TypeKind::signedInteger
                                  ? static_cast<WideSeconds>(count.integer)
                                  : static_cast<WideSeconds>(count.unsignedValue);
    ArchivedSeconds time{static_cast<double>(convertTicksToSeconds(ticks, type))};
    if (std::isfinite(time.seconds))
        if (const WideSeconds nearest = convertSecondsToTicks(time, type); nearest != ticks) {
            const auto perSecond = static_cast<WideSeconds>(type.period.denominator);
            time.remainder =
                static_cast<double>((ticks * static_cast<WideSeconds>(type.period.numerator) -
                                     (time.seconds * perSecond + getEpochOffset(type) * perSecond)) /
                                    perSecond);
        }
    return time;
}

void storeSeconds(ArchivedSeconds time, const Type& type, void* value) {
    const WideSeconds ticks = convertSecondsToTicks(time, type);
    Scalar count{.kind = TypeKind::floatingPoint, .real = static_cast<double>(ticks)};
    bool isRepresentable = type.element->kind == TypeKind::floatingPoint;
    if (!isRepresentable && ticks >= -0x1p63L && ticks < 0x1p64L) {
        count = ticks < 0
                    ? Scalar{.kind = TypeKind::signedInteger, .integer = static_cast<std::int64_t>(ticks)}
                    : Scalar{.kind = TypeKind::unsignedInteger,
                             .unsignedValue = static_cast<std::uint64_t>(ticks)};
        const WideSeconds roundedSeconds = convertTicksToSeconds(ticks, type);
        isRepresentable = static_cast<double>(roundedSeconds) == time.seconds ||
                          std::abs(roundedSeconds - time.seconds - time.remainder) <= 1e-9L;
    }
    if (!isRepresentable || !storeScalar(count, *type.element, value))
        throw Error(ErrorCode::typeMismatch,
                    type.name() + " cannot hold " + Number(time.seconds).description() + " seconds exactly");
}

} // namespace carob::detail
