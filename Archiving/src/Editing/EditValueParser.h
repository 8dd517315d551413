#pragma once

/// \file
/// Parses the text of a FileEdit's value. In a JSON file, numbers keep all of their digits.

#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Foundation/String.h>

namespace carob::detail {

/// Parses `text` as a value of `type` for a file in `format`. Errors: typeMismatch.
[[nodiscard]] Id parseEditValue(std::string_view text, PropertyListType type, PropertyListFormat format);

/// Parses `text` as a value of the same type as `prototype`, or returns it if that is nil or Null.
/// Errors: typeMismatch.
[[nodiscard]] Id parseEditValueLike(const String& text, const Id& prototype, PropertyListFormat format);

} // namespace carob::detail
