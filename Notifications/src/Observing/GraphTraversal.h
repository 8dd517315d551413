#pragma once

/// \file
/// The traversal of the model objects that other objects hold strongly.

#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/Id.h>

#include <compare>
#include <span>

namespace carob::detail {

/// An ivar of `holder`. An edge without a holder is unknown, and matches every edge.
struct GraphEdge {
    const Instance* holder = nullptr;
    std::ptrdiff_t offset = 0;

    friend auto operator<=>(const GraphEdge&, const GraphEdge&) = default;
};

/// Calls `enter` for each edge to a model object, and traverses the objects for which it returns true.
/// `first` is the edge to each of `start`.
void traverseEdges(std::span<const Id> start, GraphEdge first, FunctionRef<bool(Instance&, GraphEdge)> enter);

} // namespace carob::detail
