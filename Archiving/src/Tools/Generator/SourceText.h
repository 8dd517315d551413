#pragma once

/// \file
/// Converts text from a sample file to C++ identifiers and string literals, so that it cannot inject code.

#include <set>
#include <string>
#include <string_view>

namespace carob::detail {

/// Returns `text` as a C++ string literal, including the quotes.
[[nodiscard]] std::string formatStringLiteral(std::string_view text);

/// Whether `name` is a valid identifier that is not reserved.
[[nodiscard]] bool isAvailableIdentifier(std::string_view name);

/// Converts `address-line 2` to `addressLine2`.
[[nodiscard]] std::string makePropertyName(std::string_view key);

/// Converts `address-line 2` to `AddressLine2`. The result differs from the name of every registered class.
[[nodiscard]] std::string makeClassName(std::string_view nameHint);

/// Converts `entries` to `entry`, using English spelling rules.
[[nodiscard]] std::string singularize(std::string_view name);

/// Returns `name`, with a numeric suffix if it is in `usedNames`, and adds the result to `usedNames`.
[[nodiscard]] std::string reserveName(const std::string& name, std::set<std::string>& usedNames);

} // namespace carob::detail
