#pragma once

/// \file
/// Comparison and lossless conversion between Decimal and Number.

#include <carob/Foundation/Decimal.h>

#include <optional>

namespace carob::detail {

/// Returns -1, 0 or 1. A floating-point `number` stands for the shortest decimal text of its double, so 1.1
/// equals the Decimal 1.1, unless it is a 64-bit integer. NaN equals NaN and precedes every other value.
[[nodiscard]] int compareNumberToDecimal(const Number& number, const Decimal& decimal);

/// Returns `decimal` as a 64-bit integer, or else as a double whose exact value or shortest text has the same
/// digits. Returns nothing if neither exists.
[[nodiscard]] std::optional<Number> convertToNumber(const Decimal& decimal);

/// Stores `decimal` in a `value` of the scalar `type`, and returns true, if the conversion is lossless.
[[nodiscard]] bool storeDecimal(const Decimal& decimal, const Type& type, void* value);

} // namespace carob::detail
