#pragma once

#include "Streaming/ValueSink.h"

#include <carob/Archiving/ValueGraph.h>
#include <carob/Runtime/FunctionRef.h>

namespace carob::detail {

/// One step in the traversal of a graph as a tree.
struct TreeExpansionStep {
    enum class Action { enter, leave, refer };
    Action action;
    ValueGraph::Index node;
    std::size_t depth;
    const String* key;    ///< Null for the root and in a list.
    std::size_t position; ///< The index among the parent's edges.
};

/// Expands a graph into a tree. A shared node is entered at each use if the tree stays within a fixed
/// multiple of the graph's size, and is otherwise a reference. Every node is entered at the end of its
/// shortest path.
class TreeExpansion {
public:
    explicit TreeExpansion(const ValueGraph& graph);

    /// Visits the tree depth first. The root and each entered container also get a `leave` step.
    void walk(FunctionRef<void(const TreeExpansionStep&)> visit) const;

    /// Sends the tree to `sink`, with `$class` for an object's class and `$ref` for a reference.
    /// `emitScalar` sends the value of each scalar node.
    void emit(ValueSink& sink, FunctionRef<void(const Id&, ValueSink&)> emitScalar) const;

private:
    template <class Visit> bool walkWhile(Visit visit) const;
    void computeTreeWeights(const std::vector<std::size_t>& weights);

    const ValueGraph& graph_;
    std::optional<std::size_t> maxRepeatedWeight_; ///< If empty, every node except an ancestor is repeated.
    std::vector<std::size_t> treeWeights_;
};

} // namespace carob::detail
