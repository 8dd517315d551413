#pragma once

/// \file
/// Arithmetic on the tick counts of `chrono` values.

#include <carob/Foundation/detail/StoredValues.h>

namespace carob::detail {

/// Holds any 64-bit count of ticks exactly.
using WideReal = long double;

inline WideReal toWideReal(Scalar scalar) noexcept {
    if (scalar.kind == TypeKind::floatingPoint)
        return scalar.real;
    return scalar.kind == TypeKind::signedInteger ? static_cast<WideReal>(scalar.integer)
                                                  : static_cast<WideReal>(scalar.unsignedValue);
}

inline WideReal convertTicks(WideReal ticks, Period from, Period to) noexcept {
    const WideReal numerator = static_cast<WideReal>(from.numerator) * static_cast<WideReal>(to.denominator);
    const WideReal denominator =
        static_cast<WideReal>(from.denominator) * static_cast<WideReal>(to.numerator);
    return numerator >= denominator ? ticks * (numerator / denominator) : ticks / (denominator / numerator);
}

/// Orders two boxed times or durations whose seconds round to the same double. Returns 0 unless both have
/// ticks, so a Date or a Number that was not boxed equals every value that rounds to it.
inline int compareTicks(const TimeTicks& a, const TimeTicks& b) noexcept {
    if (!a.type || !b.type)
        return 0;
    // Converting to the shorter period multiplies, and so is exact.
    const Period period =
        convertTicks(1, a.type->period, b.type->period) < 1 ? a.type->period : b.type->period;
    const auto getCount = [&](const TimeTicks& ticks) {
        return convertTicks(toWideReal(loadScalar(*ticks.type->element, &ticks.value)), ticks.type->period,
                            period);
    };
    return getCount(a) < getCount(b) ? -1 : getCount(a) > getCount(b) ? 1 : 0;
}

} // namespace carob::detail
