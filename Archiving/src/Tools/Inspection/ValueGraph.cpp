#include "KeyPathText.h"
#include "ValueGraphTree.h"

#include <algorithm>
#include <format>
#include <stdexcept>

namespace carob {

void ValueGraph::throwInvalidNode(Index node) const {
    throw std::out_of_range(std::format("node {} is out of range (node count {})", node, nodes_.size()));
}

bool ValueGraph::isTreeEdge(Index node, std::size_t position) const {
    const Index target = edgesOf(node)[position].target;
    return target != 0 && nodes_[target].parent == node && nodes_[target].position == position;
}

std::optional<ValueGraph::Index> ValueGraph::child(Index node, std::string_view key) const {
    const std::span<const Edge> edges = edgesOf(node);
    const std::size_t position =
        (*this)[node].hasKeys()
            ? std::find_if(edges.begin(), edges.end(), [&](const Edge& edge) { return edge.key == key; }) -
                  edges.begin()
            : detail::indexInKey(key).value_or(edges.size());
    return position < edges.size() ? std::optional(edges[position].target) : std::nullopt;
}

std::optional<Data> ValueGraph::findSourceData(Index node) const {
    const auto entry = std::ranges::lower_bound(sourceData_, node, {}, &std::pair<Index, Data>::first);
    return entry != sourceData_.end() && entry->first == node ? std::optional(entry->second) : std::nullopt;
}

std::string ValueGraph::pathTo(Index node) const {
    detail::KeyPathText path;
    while (node != 0 &&
           path.prepend(detail::formatEdgeKey(*this, (*this)[node].parent, nodes_[node].position)))
        node = nodes_[node].parent;
    return path.text();
}

std::string ValueGraph::spellOut(std::string_view keyPath) const {
    detail::ValueGraphTree tree(*this);
    const detail::KeyPathMatch match = detail::matchKeyPath(tree, tree.getRoot(), keyPath);
    return match.formatSteps().append(keyPath.substr(match.getPrefix().size()));
}

} // namespace carob
