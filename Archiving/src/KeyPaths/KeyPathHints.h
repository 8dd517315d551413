#pragma once

/// \file
/// Corrections for key paths that do not match. Each function returns a clause
/// that starts with "; ", to append to an error message, or an empty string if it has no correction.

#include "KeyPathMatch.h"

#include <carob/Archiving/ValueGraph.h>

namespace carob::detail {

/// Translates a path that is written for another tool: `:a:b` (PlistBuddy), `/a/b` (JSON Pointer), `.a.b`
/// (jq), `$.a.b` (JSONPath) or `a["b"]`.
[[nodiscard]] std::string formatForeignSyntaxHint(KeyPathTree& tree, const KeyPathMatch& match);

/// Gives the path that treats the unmatched text as one new key of the nearest keyed container.
[[nodiscard]] std::string formatNewKeyHint(KeyPathTree& tree, const KeyPathMatch& match);

/// Gives the key of `containers` that is most similar to the missing `key`.
[[nodiscard]] std::string
suggestGraphKey(const ValueGraph& graph, std::span<const ValueGraph::Index> containers, std::string_view key);

} // namespace carob::detail
