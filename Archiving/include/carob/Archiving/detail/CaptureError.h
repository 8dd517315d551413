#pragma once

/// \file
/// Converts exceptions to `std::expected`.

#include <carob/Runtime/Error.h>

#include <expected>

namespace carob::detail {

/// Returns the exception that is being handled as an Error. Rethrows `std::bad_alloc`.
CAROB_EXPORT [[nodiscard]] Error convertCurrentException();

/// Returns the result of `read`, or the exception that it throws.
template <class F> auto captureError(const F& read) -> std::expected<decltype(read()), Error> {
    try {
        return std::expected<decltype(read()), Error>(std::in_place, read());
    } catch (const std::exception&) {
        return std::expected<decltype(read()), Error>(std::unexpect, convertCurrentException());
    }
}

} // namespace carob::detail
