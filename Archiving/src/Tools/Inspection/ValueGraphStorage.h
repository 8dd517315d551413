#pragma once

#include "Support/OutputBuffer.h"

#include <carob/Archiving/ValueGraph.h>

#include <memory>
#include <new>

namespace carob {

/// The nodes and edges of a graph. Both may be moved bytewise, so they are stored in buffers that grow with
/// `realloc`, which does not copy a large block. Adding one invalidates references to the others.
class [[gnu::visibility("hidden")]] ValueGraph::Storage {
public:
    Storage() = default;
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage() {
        std::ranges::destroy(getNodes());
        std::ranges::destroy(getEdges());
    }

    [[nodiscard]] std::span<Node> getNodes() const noexcept { return getElements<Node>(nodeBytes_); }
    [[nodiscard]] std::span<Edge> getEdges() const noexcept { return getElements<Edge>(edgeBytes_); }
    [[nodiscard]] Index getNodeCount() const noexcept { return nodeCount_; }
    [[nodiscard]] std::uint32_t getEdgeCount() const noexcept { return edgeCount_; }

    /// Adds a node without edges, which is the target of the edge at `position` of `parent`.
    [[gnu::always_inline]] Index addNode(Kind kind, const Id& scalar, Index parent, std::uint32_t position) {
        char* cursor = nodeBytes_.reserveBytes(sizeof(Node));
        ::new (cursor)
            Node{.kind = kind, .value = scalar, .className = {}, .parent = parent, .position = position};
        nodeBytes_.advanceTo(cursor + sizeof(Node));
        return nodeCount_++;
    }

    [[gnu::always_inline]] void addEdge(String key, Index target, bool keyIsText = true) {
        char* cursor = edgeBytes_.reserveBytes(sizeof(Edge));
        ::new (cursor) Edge{std::move(key), target, keyIsText};
        edgeBytes_.advanceTo(cursor + sizeof(Edge));
        ++edgeCount_;
    }

    /// Points `graph` to the current nodes and edges.
    void updateViews(ValueGraph& graph) const noexcept {
        graph.nodes_ = getNodes();
        graph.edges_ = getEdges();
    }

private:
    template <class Element>
    static std::span<Element> getElements(const detail::OutputBuffer& bytes) noexcept {
        return {reinterpret_cast<Element*>(bytes.data()), bytes.size() / sizeof(Element)};
    }

    detail::OutputBuffer nodeBytes_;
    detail::OutputBuffer edgeBytes_;
    Index nodeCount_ = 0;
    std::uint32_t edgeCount_ = 0;
};

} // namespace carob
