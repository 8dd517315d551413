#pragma once

#include "Schema/TableModel.h"

#include <carob/Store/FetchRequest.h>

#include <set>

namespace carob::detail {

/// The SQL for a FetchRequest. The queried table has the alias `t0`.
struct QueryTranslation {
    /// With `followsReferences` false, key paths through references are left to evaluation in memory.
    QueryTranslation(const Entity& entity, const FetchRequest& request, bool followsReferences);

    std::string condition;
    std::string arguments;     ///< A packed row, with a cell for each `?` of `condition`.
    bool isFilterExact = true; ///< Otherwise `condition` selects a superset of the results.

    bool isOrderExact = true; ///< Otherwise `order` is the primary key alone.
    std::string order;

    /// A simpler order, which can use indexes. It equals `order` if no column of `realSortFields` contains
    /// NaN, and every returned value of `textSortFields` passes sortsByBytes().
    std::string indexableOrder;
    std::vector<const EntityField*> textSortFields;
    std::vector<const EntityField*> realSortFields;

    std::set<const Table*> referencedTables; ///< The tables that the SQL reaches through references.
};

} // namespace carob::detail
