#pragma once

#include <carob/Foundation/Number.h>
#include <carob/Runtime/Error.h>

namespace carob::detail {

/// Holds every integer that a Number can, and any sum of them that fits in memory.
using WideInteger = __int128_t;

/// Converts a `scalar` that is not floating-point.
inline WideInteger widenScalar(Scalar scalar) noexcept {
    return scalar.kind == TypeKind::signedInteger ? WideInteger{scalar.integer}
                                                  : WideInteger{scalar.unsignedValue};
}

/// Converts `value` to a 64-bit Number. Errors: outOfRange.
inline Number narrowToNumber(WideInteger value) {
    if (value < INT64_MIN || value > UINT64_MAX)
        throw Error(ErrorCode::outOfRange, "the result does not fit in 64 bits");
    return value > INT64_MAX ? Number(static_cast<std::uint64_t>(value))
                             : Number(static_cast<std::int64_t>(value));
}

} // namespace carob::detail
