#pragma once

/// \file
/// Conversions between the decimal text of a number and binary floating point.

#include "Tokens.h"

#include <cfloat>
#include <cmath>
#include <string_view>

namespace carob::detail {

/// Whether `text` matches the number grammar of RFC 8259.
[[nodiscard]] bool isJSONNumber(std::string_view text) noexcept;

/// Whether the number `text` has neither a fraction nor an exponent.
[[nodiscard]] constexpr bool isIntegerText(std::string_view text) noexcept {
    return text.find_first_of(".eE") == std::string_view::npos;
}

/// Returns the `Real` nearest to the number `text`: infinity on overflow, and zero on underflow.
template <class Real> [[nodiscard]] Real parseNearest(std::string_view text);

/// Whether the shortest text of `value` denotes the same number as `text`.
[[nodiscard]] bool isShortestTextOf(std::string_view text, double value);

/// Whether `value`, rounded to as many significant digits as `text` has, is the same number as `text`.
[[nodiscard]] bool preservesDigits(std::string_view text, double value);

[[nodiscard]] bool needsNumberLiteralSlowPath(std::string_view text, double nearest, bool isExact);

/// Whether the real token `token` must be passed on as text and not as a double. That applies to an integer
/// whose digits a double would change and, if `isExact`, to any number that a double would change.
/// Errors: syntax if the number overflows a double and `isExact` is false.
[[nodiscard]] inline bool needsNumberLiteral(const Token& token, bool isExact) {
    // An integer beyond 64 bits has a magnitude of at least 2^63. A normal double preserves DBL_DIG digits.
    if (isExact ? token.size <= DBL_DIG + 1 && std::isnormal(token.real) : std::abs(token.real) < 0x1p63)
        [[likely]]
        return false;
    return needsNumberLiteralSlowPath(token.text(), token.real, isExact);
}

} // namespace carob::detail
