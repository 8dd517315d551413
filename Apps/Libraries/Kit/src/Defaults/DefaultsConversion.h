#pragma once

/// \file
/// Lossless conversions between the values of defaults, the types that a program requests, and the values
/// that a file's format can store.

#include <carob/Archiving/PropertyList.h>
#include <carob/Runtime/Type.h>

#include <optional>

namespace carob::detail {

[[nodiscard]] bool isBooleanValue(const Id& value);

/// Accepts `YES`, `NO`, `true`, `false`, `1` and `0` in any case.
[[nodiscard]] std::optional<bool> parseBooleanText(std::string_view text);

/// Stores `value` in `result`, an existing value of `type`. It applies the conversions of JSON mapping, and
/// parseBooleanText(). Errors: typeMismatch unless the conversion is lossless; nilValue.
void convertDefaultsValue(const Id& value, const Type& type, void* result);

/// `value` with each scalar that `format` lacks replaced by text, which convertDefaultsValue() converts back.
/// Errors: unsupported if a scalar has no such text.
[[nodiscard]] Id convertToStorableValue(const Id& value, PropertyListFormat format);

} // namespace carob::detail
