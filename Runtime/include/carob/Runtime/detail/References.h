#pragma once

/// \file
/// Finding the objects that a value holds.

#include <carob/Runtime/Type.h>

namespace carob::detail {

/// Receives a referenced object and its path from the owner, such as `children[0]`.
using ReferenceVisitor = FunctionRef<void(Instance& object, FunctionRef<std::string()> path)>;

/// Visits each object that `value` references strongly, without recursing into those objects.
CAROB_EXPORT void forEachReference(const Type& type, const void* value, ReferenceVisitor visit);

/// Visits each object that `object` references strongly. These are in its ivars, or are reported by its
/// `visitReferences:` method, which a class with undeclared storage, such as a collection, implements.
CAROB_EXPORT void forEachReference(Instance& object, ReferenceVisitor visit);

} // namespace carob::detail
