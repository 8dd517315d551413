#pragma once

/// \file
/// Boxes structs, tuples and variants.

#include <carob/Runtime/Type.h>

namespace carob::detail {

/// Boxes `value`, whose `type` has the kind `record`.
[[nodiscard]] Id boxRecord(const Type& type, const void* value);

/// Assigns `object` to `value`, whose `type` has the kind `record`. Errors: those of unbox().
void unboxRecord(const Id& object, const Type& type, void* value);

/// Boxes `value` for a collection, with Null for nil.
[[nodiscard]] Id boxCollectionElement(const Type& type, const void* value);

/// Throws nilValue or typeMismatch, with a message that gives `type` and the class of `object`.
[[noreturn]] void throwCannotUnbox(const Id& object, const Type& type);

} // namespace carob::detail
