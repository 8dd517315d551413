#pragma once

/// \file
/// The text that users write for each type of option.

#include <carob/Runtime/detail/AnyValue.h>

namespace carob::detail {

/// Returns the type inside any optionals and represented types.
[[nodiscard]] const Type& unwrapOptionType(const Type& type) noexcept;

/// Whether an option of `type` may be repeated, with one element or entry each time.
[[nodiscard]] bool isRepeatableOptionType(const Type& type) noexcept;

/// Converts `value`, which is text, an Array of texts or a value from a configuration file, to `type`.
/// Errors: typeMismatch or invalidArgument, with the value and what was expected.
[[nodiscard]] AnyValue convertOptionValue(const Id& value, const Type& type);

/// Returns the placeholder for a value of `type` in the help text, such as `INTEGER` or `low|high`.
[[nodiscard]] std::string formatOptionType(const Type& type);

/// Returns `value`, which is a boxed `type`, as a user would write it.
[[nodiscard]] std::string formatOptionValue(const Id& value, const Type& type);

} // namespace carob::detail
