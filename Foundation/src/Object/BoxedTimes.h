#pragma once

/// \file
/// Boxing the `chrono` types. A Date or a Number of seconds is a double, which cannot distinguish all tick
/// counts. Where the double is ambiguous, the object also stores the ticks, which unboxing and comparison
/// use.

#include <carob/Runtime/Id.h>
#include <carob/Runtime/Type.h>

namespace carob::detail {

/// A Date for a `timePoint`, or a Number for a `duration`.
Id boxTime(const Type& type, const void* value);

/// Unboxes an `object` of the class that boxTime() returns for `type`. Returns false if `type` cannot hold it
/// exactly.
bool unboxTime(const Id& object, const Type& type, void* value);

} // namespace carob::detail
