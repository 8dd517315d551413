#pragma once

/// \file
/// Formatting floating-point numbers.

#include <carob/Runtime/Export.h>

#include <string>

namespace carob::detail {

/// The capacity that formatReal() requires. It may overwrite bytes after the text, up to this size.
inline constexpr std::size_t realTextCapacity = 32;

/// Writes the finite `value` to `out` with the fewest digits that parse back to it, and returns the end of
/// the text. Zero and magnitudes in [1e-4, 1e16) have a fraction, as in `100000.0`; others have an exponent,
/// as in `1e+16`.
CAROB_EXPORT char* formatReal(char* out, double value) noexcept;
CAROB_EXPORT char* formatReal(char* out, float value) noexcept;

/// Formats `value` with the fewest digits that parse back to it: `100000`, `0.1`, `1e+100`, `-inf`.
CAROB_EXPORT std::string formatRealText(double value);
CAROB_EXPORT std::string formatRealText(float value);

} // namespace carob::detail
