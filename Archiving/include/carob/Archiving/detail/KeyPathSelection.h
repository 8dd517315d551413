#pragma once

/// \file
/// Expands the wildcards of a key path. Queries and edits share this expansion.

#include <carob/Archiving/ValueGraph.h>

namespace carob::detail {

/// How much of the path after the last wildcard must exist in a member for that member to be selected.
enum class RequiredPath {
    value,      ///< The entire path.
    operand,    ///< The entire path, or the path up to a collection operator or `$class`.
    dictionary, ///< The entire path, or all of it except a last key that a dictionary lacks.
    container,  ///< The entire path, or any prefix that ends at a container.
};

/// One result of selectKeyPaths().
struct SelectedPath {
    std::string keyPath;         ///< The path with a key or an index in place of each wildcard.
    ValueGraph::Index node;      ///< The last node of the path that exists.
    std::string_view remainder;  ///< The part of the path after `node`, which refers to the argument.
    ValueGraph::Index container; ///< The parent of `node`.
    std::string key;             ///< The key or index of `node` in `container`.
};

/// Returns the paths that `keyPath` selects, in the order of the graph's edges. `filter` tests the members
/// of the container at which the path stops matching. A wildcard is implied there if the path has none.
/// Errors: undefinedKey if members exist but none has the `required` path; typeMismatch; limitExceeded.
[[nodiscard]] std::vector<SelectedPath> selectKeyPaths(const ValueGraph& graph, std::string_view keyPath,
                                                       const std::function<bool(const Id&)>& filter,
                                                       RequiredPath required);

} // namespace carob::detail
