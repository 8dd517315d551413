#pragma once

/// \file
/// Converts the contents of a file, or the result of a query, to property-list values.

#include <carob/Archiving/ValueGraph.h>

namespace carob {

/// Returns the value of `graph` for writePropertyList(). It has the structure of plainJSON(), including
/// `$class` and `$ref`, but dates, data, UIDs and numbers keep their types.
CAROB_EXPORT [[nodiscard]] Id buildPropertyList(const ValueGraph& graph);

} // namespace carob
