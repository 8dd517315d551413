#include "BoxedTimes.h"

#include "Support/TimeTicks.h"
#include "Support/ValueClass.h"

#include <carob/Foundation/Date.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace carob::detail {

namespace {

/// Stores the count nearest to `ticks`, and returns true, if `countType` is double or the rounding error is
/// at most `tolerance`.
bool storeTicks(WideReal ticks, WideReal tolerance, const Type& countType, void* value) noexcept {
    const bool isReal = countType.kind == TypeKind::floatingPoint;
    if (isReal && (countType.size == sizeof(double) || !std::isfinite(ticks)))
        return storeScalar({.kind = TypeKind::floatingPoint, .real = static_cast<double>(ticks)}, countType,
                           value);
    if (isReal ? std::abs(ticks) > std::numeric_limits<float>::max()
               : !(ticks >= -0x1p63L && ticks <= UINT64_MAX))
        return false;
    const WideReal nearest = isReal ? static_cast<float>(ticks) : std::round(ticks);
    if (std::abs(nearest - ticks) > std::max(tolerance, std::abs(ticks) * 0x1p-62L))
        return false;
    const Scalar count =
        isReal ? Scalar{.kind = TypeKind::floatingPoint, .real = static_cast<double>(nearest)}
        : nearest < 0
            ? Scalar{.kind = TypeKind::signedInteger, .integer = static_cast<std::int64_t>(nearest)}
            : Scalar{.kind = TypeKind::unsignedInteger, .unsignedValue = static_cast<std::uint64_t>(nearest)};
    return storeScalar(count, countType, value);
}

/// Stores a time or a duration. A floating-point `count` has a tolerance of one unit in the last place.
bool storeTime(Scalar count, WideReal epoch, Period period, const Type& type, void* value) noexcept {
    const WideReal tolerance = count.kind == TypeKind::floatingPoint ? std::abs(count.real) * 0x1p-52L : 0;
    return storeTicks(convertTicks(toWideReal(count) + epoch, period, type.period),
                      convertTicks(tolerance, period, type.period), *type.element, value);
}

WideReal getBoxedEpoch(const Type& type) noexcept {
    return type.kind == TypeKind::timePoint ? Date::referenceEpoch : 0;
}

} // namespace

Id boxTime(const Type& type, const void* value) {
    const bool isDate = type.kind == TypeKind::timePoint;
    const Scalar count = loadScalar(*type.element, value);
    const WideReal exact = convertTicks(toWideReal(count), type.period, {}) - getBoxedEpoch(type);
    const bool isInteger = !isDate && count.kind != TypeKind::floatingPoint && exact == std::trunc(exact) &&
                           std::abs(exact) < 0x1p63L;
    const Scalar seconds =
        isInteger ? Scalar{.kind = TypeKind::signedInteger, .integer = static_cast<std::int64_t>(exact)}
                  : Scalar{.kind = TypeKind::floatingPoint, .real = static_cast<double>(exact)};

    TimeTicks ticks{&type};
    std::memcpy(&ticks.value, value, type.size);
    // A value that can share its double with a neighbouring tick keeps its ticks, so that the two compare
    // unequal.
    const WideReal tickSeconds = convertTicks(1, type.period, {});
    const bool mayShareDouble =
        count.kind != TypeKind::floatingPoint && std::abs(exact) * 0x1p-52L >= tickSeconds;
    if (std::uint64_t restoredTicks = 0; !mayShareDouble &&
                                         storeTime(seconds, getBoxedEpoch(type), {}, type, &restoredTicks) &&
                                         restoredTicks == ticks.value)
        return isDate ? Id(Date::fromReferenceSeconds(seconds.real)) : Id(Number(seconds));
    return isDate ? makeDateWithTicks(seconds.real, ticks) : Id(make<NumberObject>(seconds, Word{0}, ticks));
}

bool unboxTime(const Id& object, const Type& type, void* value) {
    const bool isDate = type.kind == TypeKind::timePoint;
    if (isInstance(object.word())) {
        const TimeTicks ticks =
            isDate ? getDateTicks(object) : getValueStorage<NumberObject>(object.word()).ticks;
        if (ticks.type)
            return storeTime(loadScalar(*ticks.type->element, &ticks.value), 0, ticks.type->period, type,
                             value);
    }
    const Scalar seconds =
        isDate ? Scalar{.kind = TypeKind::floatingPoint, .real = Date::from(object).referenceSeconds()}
               : scalarIn(object.word());
    return storeTime(seconds, getBoxedEpoch(type), {}, type, value);
}

} // namespace carob::detail
