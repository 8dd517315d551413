#include "TreeExpansion.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/Number.h>

#include <algorithm>

namespace carob::detail {
namespace {

/// Estimates the output size of `node` in bytes, excluding its children.
std::size_t estimateOutputSize(const ValueGraph& graph, ValueGraph::Index node) {
    constexpr std::size_t stepWeight = 16;
    const Id& value = graph[node].value;
    std::size_t weight = stepWeight + graph[node].className.utf8().size();
    if (value.is<String>())
        weight += value.as<String>().length();
    else if (value.is<Data>())
        weight += value.as<Data>().size();
    else if (isInstance(value.word()) && !value.is<Number>())
        weight += describe(value).size();
    for (const ValueGraph::Edge& edge : graph.edgesOf(node))
        weight += stepWeight + edge.key.utf8().size();
    return weight;
}

} // namespace

/// Stops and returns false as soon as `visit` returns false.
template <class Visit> bool TreeExpansion::walkWhile(Visit visit) const {
    using Action = TreeExpansionStep::Action;
    std::vector<std::pair<TreeExpansionStep, std::size_t>> stack{{{Action::enter, 0, 0, nullptr, 0}, 0}};
    std::vector<bool> isAncestor(graph_.size());
    isAncestor[0] = true;
    bool shouldContinue = visit(stack.back().first);
    while (shouldContinue && !stack.empty()) {
        TreeExpansionStep& parent = stack.back().first;
        const std::size_t position = stack.back().second++;
        const auto edges = graph_.edgesOf(parent.node);
        if (position == edges.size()) {
            isAncestor[parent.node] = false;
            parent.action = Action::leave;
            shouldContinue = visit(parent);
            stack.pop_back();
            continue;
        }
        const ValueGraph::Index target = edges[position].target;
        const bool enters = maxRepeatedWeight_ ? graph_.isTreeEdge(parent.node, position) ||
                                                     treeWeights_[target] <= *maxRepeatedWeight_
                                               : !isAncestor[target];
        const TreeExpansionStep step{enters ? Action::enter : Action::refer, target, stack.size(),
                                     graph_[parent.node].hasKeys() ? &edges[position].key : nullptr,
                                     position};
        if (enters && graph_[target].kind != ValueGraph::Kind::scalar) {
            isAncestor[target] = true;
            stack.emplace_back(step, 0);
        }
        shouldContinue = visit(step);
    }
    return shouldContinue;
}

TreeExpansion::TreeExpansion(const ValueGraph& graph) : graph_(graph) {
    if (graph.isTree())
        return;
    std::vector<std::size_t> weights(graph.size());
    std::size_t budget = std::size_t{64} << 10U;
    for (ValueGraph::Index node = 0; node < graph.size(); ++node)
        budget += 16 * (weights[node] = estimateOutputSize(graph, node));
    const auto fitsBudget = [&] {
        std::size_t totalWeight = 0;
        return walkWhile([&](const TreeExpansionStep& step) {
            if (step.action == TreeExpansionStep::Action::enter)
                totalWeight += weights[step.node];
            return totalWeight <= budget;
        });
    };

    // Repeat every node except ancestors if that fits the budget, and otherwise only small acyclic subgraphs.
    if (fitsBudget())
        return;
    computeTreeWeights(weights);
    for (const std::size_t largest : {4096U, 1024U, 256U}) {
        maxRepeatedWeight_ = largest;
        if (fitsBudget())
            return;
    }
}

/// Sums the weight of each node's expanded subtree. A node that reaches a cycle gets `infiniteWeight`.
void TreeExpansion::computeTreeWeights(const std::vector<std::size_t>& weights) {
    constexpr std::size_t infiniteWeight = std::size_t{1} << 30U;
    treeWeights_.assign(graph_.size(), 0);
    treeWeights_[0] = infiniteWeight;
    std::vector<std::pair<ValueGraph::Index, std::size_t>> stack{{0, 0}};
    while (!stack.empty()) {
        auto& [node, next] = stack.back();
        const auto edges = graph_.edgesOf(node);
        if (next == edges.size()) {
            std::size_t weight = weights[node];
            for (const ValueGraph::Edge& edge : edges)
                weight = std::min(infiniteWeight, weight + treeWeights_[edge.target]);
            treeWeights_[node] = weight;
            stack.pop_back();
        } else if (const ValueGraph::Index target = edges[next++].target; treeWeights_[target] == 0) {
            treeWeights_[target] = infiniteWeight;
            stack.emplace_back(target, 0);
        }
    }
}

void TreeExpansion::walk(FunctionRef<void(const TreeExpansionStep&)> visit) const {
    walkWhile([&](const TreeExpansionStep& step) {
        visit(step);
        return true;
    });
}

void TreeExpansion::emit(ValueSink& sink, FunctionRef<void(const Id&, ValueSink&)> emitScalar) const {
    walk([&](const TreeExpansionStep& step) {
        using Action = TreeExpansionStep::Action;
        const ValueGraph::Node& node = graph_[step.node];
        const bool isScalar = node.kind == ValueGraph::Kind::scalar;
        const ContainerKind container = node.hasKeys() ? ContainerKind::dictionary : ContainerKind::array;
        if (step.action == Action::leave) {
            if (!isScalar)
                sink.end(container);
            return;
        }
        if (step.key)
            sink.key(step.key->utf8());
        if (step.action == Action::refer) {
            sink.begin(ContainerKind::dictionary);
            sink.key("$ref");
            sink.string(graph_.pathTo(step.node));
            sink.end(ContainerKind::dictionary);
        } else if (isScalar) {
            emitScalar(node.value, sink);
        } else {
            sink.begin(container);
            if (node.kind == ValueGraph::Kind::object) {
                sink.key("$class");
                sink.string(node.className.utf8());
            }
        }
    });
}

} // namespace carob::detail
