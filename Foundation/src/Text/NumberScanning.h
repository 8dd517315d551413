#pragma once

/// \file
/// Lenient parsers for a number at the start of a text. Each removes what it parsed from `text`, and may
/// remove a prefix even if it fails. Decimal digits may be of any script.

#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/detail/DecimalLiteral.h>

#include <algorithm>
#include <limits>

namespace carob::detail {

/// An integer whose magnitude saturates at the maximum.
struct ScannedInteger {
    std::uint64_t magnitude = 0;
    bool isNegative = false;

    /// Returns the nearest value of the signed type `T`.
    template <std::signed_integral T> [[nodiscard]] T clampTo() const noexcept {
        const std::uint64_t limit = std::uint64_t{std::numeric_limits<T>::max()} + (isNegative ? 1 : 0);
        const std::uint64_t clamped = std::min(magnitude, limit);
        return static_cast<T>(isNegative ? 0 - clamped : clamped);
    }
};

/// Removes a `+` or a `-`, if there is one. Returns whether it was a `-`.
bool consumeSign(std::string_view& text) noexcept;

[[nodiscard]] std::optional<DecimalLiteral> consumeDecimalLiteral(std::string_view& text,
                                                                  std::string_view separator);

// These return whether they found a number. GCC returns a small `std::optional` through narrow stores and a
// wide load, which stalls the processor for longer than the parsing takes.

/// Members of `skipped` may separate the sign from the digits, as in Cocoa.
[[nodiscard]] bool consumeInteger(std::string_view& text, const CharacterSet& skipped,
                                  ScannedInteger& integer);
[[nodiscard]] bool consumeDouble(std::string_view& text, std::string_view separator, double& value);

} // namespace carob::detail
