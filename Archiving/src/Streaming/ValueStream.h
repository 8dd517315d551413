#pragma once

#include "ValueSink.h"

#include <carob/Archiving/PropertyList.h>
#include <carob/Runtime/FunctionRef.h>

namespace carob::detail {

/// Builds the objects for the value that `source` emits. The last of duplicate keys wins.
[[nodiscard]] Id buildValue(FunctionRef<void(ValueSink&)> source, bool mutableContainers = false);

/// Emits `value` to `sink` without recursion, and adds the key path to any Error. Nil is emitted as null.
/// Errors: unsupported for an object that is not a property list value; cycle; limitExceeded.
void emitValue(const Id& value, ValueSink& sink, const Limits& limits = {}, bool sortKeys = false);

/// Returns a deep copy of `value` in which no container is shared. Errors: as emitValue().
[[nodiscard]] Id rebuildValue(const Id& value, bool mutableContainers, const Limits& limits);

} // namespace carob::detail
