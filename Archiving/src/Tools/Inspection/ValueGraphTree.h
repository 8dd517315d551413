#pragma once

#include "KeyPaths/KeyPathMatch.h"

#include <carob/Archiving/ValueGraph.h>
#include <carob/Foundation/Number.h>

#include <algorithm>

namespace carob::detail {

/// A ValueGraph as a tree for key paths, in which a node is its boxed index.
class ValueGraphTree final : public KeyPathTree {
public:
    explicit ValueGraphTree(const ValueGraph& graph) : graph_(graph) {}

    [[nodiscard]] static ValueGraph::Index getIndex(const Id& node) { return node.as<ValueGraph::Index>(); }

    Id getRoot() override { return 0; }

    NodeShape getShape(const Id& node) override {
        const ValueGraph::Node& stored = graph_[getIndex(node)];
        return stored.kind == ValueGraph::Kind::scalar ? NodeShape::scalar
               : stored.hasKeys()                      ? NodeShape::keyed
                                                       : NodeShape::indexed;
    }

    Id findChild(const Id& node, std::string_view key) override {
        const std::optional<ValueGraph::Index> child = graph_.child(getIndex(node), key);
        return child ? Id(*child) : Id();
    }

    std::size_t getMaxKeyLength(const Id& node) override {
        std::size_t maxLength = 0;
        for (const ValueGraph::Edge& edge : graph_.edgesOf(getIndex(node)))
            maxLength = std::max(maxLength, edge.key.utf8().size());
        return maxLength;
    }

    std::size_t getElementCount(const Id& node) override { return graph_[getIndex(node)].edgeCount; }
    Id getElement(const Id& node, std::size_t index) override {
        return graph_.edgesOf(getIndex(node))[index].target;
    }

private:
    const ValueGraph& graph_;
};

} // namespace carob::detail
