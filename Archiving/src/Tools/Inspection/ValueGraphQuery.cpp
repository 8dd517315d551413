/// \file
/// A query copies its result directly from the graph. Only the input of a predicate or of key-value coding is
/// converted to Foundation collections, and the result refers back to their nodes.

#include "KeyPaths/KeyPathHints.h"
#include "QueryOperands.h"
#include "ValueGraphStorage.h"
#include "ValueGraphTree.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/detail/KeyPathSelection.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Set.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <deque>
#include <format>
#include <unordered_map>

namespace carob {
namespace {

/// Resolves the keys that `remainder` collects from each element of `list`, and returns it with those keys
/// escaped, because key-value coding splits a path at every dot.
std::string escapeElementKeys(detail::ValueGraphTree& tree, Id list, std::string_view remainder) {
    std::string escaped;
    while (!remainder.empty() && tree.getShape(list) == detail::NodeShape::indexed) {
        if (remainder.starts_with('@')) {
            const std::size_t dot = remainder.find('.');
            if (dot == std::string_view::npos)
                break;
            escaped = detail::joinKeyPaths(escaped, remainder.substr(0, dot));
            remainder.remove_prefix(dot + 1);
        }
        detail::KeyPathMatch best{remainder, list, {}};
        for (std::size_t i = 0; i < tree.getElementCount(list) && !best.isComplete(); ++i) {
            const Id element = tree.getElement(list, i);
            if (tree.getShape(element) != detail::NodeShape::keyed)
                continue;
            if (auto match = detail::matchKeyPath(tree, element, remainder);
                match.getPrefix().size() > best.getPrefix().size())
                best = std::move(match);
        }
        if (best.steps.empty())
            break;
        escaped = detail::joinKeyPaths(escaped, best.formatSteps());
        remainder = best.getRemainder();
        list = best.getNode();
    }
    return detail::joinKeyPaths(escaped, remainder);
}

/// Returns the key path for key-value coding to evaluate from the last node of an incomplete `match`.
/// Errors: undefinedKey or outOfRange if the graph shows that the path leads nowhere; syntax.
std::string resolveRemainder(const ValueGraph& graph, const detail::KeyPathMatch& match) {
    detail::ValueGraphTree tree(graph);
    const auto throwError = [&](ErrorCode code, const std::string& message,
                                const std::string& suggestion = {}) {
        const std::string hint = detail::formatForeignSyntaxHint(tree, match);
        throw Error(code, message + (hint.empty() ? suggestion : hint),
                    {.keyPath = std::string(match.getPrefix())});
    };
    try {
        (void)detail::parseUnmatchedKey(match);
    } catch (const Error& error) {
        throwError(error.code(), error.message());
    }
    const ValueGraph::Index node = detail::ValueGraphTree::getIndex(match.getNode());
    std::string remainder = escapeElementKeys(tree, match.getNode(), match.getRemainder());
    detail::KeyPathReader reader(remainder);
    const std::string_view key = reader.next();
    if (tree.getShape(match.getNode()) == detail::NodeShape::indexed && detail::indexInKey(key))
        throwError(ErrorCode::outOfRange,
                   std::format("index {} is out of range (element count {})", key, graph[node].edgeCount));
    if (graph[node].value.is<Null>())
        throwError(ErrorCode::undefinedKey, std::format("the value is null, so it has no key '{}'", key));
    const auto edges = graph.edgesOf(node);
    const auto lacksKey = [&](const ValueGraph::Edge& edge) {
        return graph[edge.target].hasKeys() && !graph.child(edge.target, key);
    };
    if (!reader.isOperator() && key != "$class" &&
        (graph[node].hasKeys() || (!edges.empty() && std::ranges::all_of(edges, lacksKey)))) {
        std::vector<ValueGraph::Index> containers{node};
        if (!graph[node].hasKeys())
            for (const ValueGraph::Edge& edge : edges)
                containers.push_back(edge.target);
        throwError(ErrorCode::undefinedKey, std::format("no such key '{}'", key),
                   detail::suggestGraphKey(graph, containers, key));
    }
    return remainder;
}

/// Returns whether the path of `match` selects members of its last node with a wildcard, or with a filter on
/// a dictionary. If an element of an array has the key `*`, the path collects that key instead.
bool selectsMembers(const ValueGraph& graph, const detail::KeyPathMatch& match, bool hasFilter) {
    const ValueGraph::Index node = detail::ValueGraphTree::getIndex(match.getNode());
    const std::string_view remainder = match.getRemainder();
    if (graph[node].hasKeys())
        return detail::startsWithWildcard(remainder) ||
               (hasFilter && !remainder.empty() && !remainder.starts_with('@'));
    if (graph[node].kind == ValueGraph::Kind::scalar || !detail::startsWithWildcard(remainder))
        return false;
    detail::ValueGraphTree tree(graph);
    return std::ranges::none_of(graph.edgesOf(node), [&](const ValueGraph::Edge& edge) {
        return graph[edge.target].hasKeys() &&
               !detail::matchKeyPath(tree, edge.target, remainder).steps.empty();
    });
}

/// Returns the entries of the dictionary at `node` whose values pass `filter`, or only those values.
Id filterDictionary(const ValueGraph& graph, ValueGraph::Index node, detail::QueryOperands& operands,
                    const std::function<bool(const Id&)>& filter, bool keepsKeys) {
    const MutableDictionary entries;
    for (const ValueGraph::Edge& edge : graph.edgesOf(node))
        if (operands.testMember(edge.target, filter))
            entries.set(edge.key, operands.convertSubgraph(edge.target));
    return keepsKeys ? Id(entries) : Id(entries.values());
}

} // namespace

/// Builds the result of a query, breadth first, from nodes of the source graph and from computed values.
class [[gnu::visibility("hidden")]] ValueGraph::Extractor {
public:
    /// A computed value or, if that is nil, a node of the source graph.
    struct Source {
        Id value;
        Index node = 0;
    };

    /// Returns the node of the source graph that a value was converted from, if any.
    using SourceNodeFinder = FunctionRef<std::optional<Index>(const Id&)>;

    Extractor(const ValueGraph& source, SourceNodeFinder findSourceNode)
        : source_(source), findSourceNode_(findSourceNode) {
        result_.storage_ = storage_;
    }

    ValueGraph extractGraph(Source root) && {
        addNode(std::move(root));
        return resolveTargets();
    }

    /// Returns a graph whose root is an array of `elements`.
    ValueGraph extractArray(std::vector<Source> elements) && {
        beginNode(Kind::array);
        for (Source& element : elements)
            addEdge({}, std::move(element));
        return resolveTargets();
    }

private:
    ValueGraph resolveTargets() {
        for (; parent_ < storage_->getNodeCount(); ++parent_)
            for (position_ = 0; position_ < storage_->getNodes()[parent_].edgeCount; ++position_) {
                const Index target = addNode(std::move(pendingTargets_.front()));
                pendingTargets_.pop_front();
                storage_->getEdges()[storage_->getNodes()[parent_].firstEdge + position_].target = target;
            }
        storage_->updateViews(result_);
        return result_;
    }

    Index addNode(Source source) {
        const Index index = storage_->getNodeCount();
        if (const std::optional<Index> node =
                source.value.isNil() ? source.node : findSourceNode_(source.value)) {
            if (!source_.isTree())
                if (const auto [entry, isNew] = copiedNodes_.try_emplace(*node, index); !isNew)
                    return entry->second;
            copyNode(*node);
            return index;
        }
        if (detail::isInstance(source.value.word()))
            if (const auto [entry, isNew] =
                    computedNodes_.try_emplace(source.value.word(), index, source.value);
                !isNew)
                return entry->second.first;
        addComputedValue(source.value);
        return index;
    }

    void copyNode(Index node) {
        const Node& original = source_[node];
        if (original.kind == Kind::scalar)
            return beginNode(Kind::scalar, original.value);
        beginNode(original.hasKeys() ? Kind::dictionary : Kind::array);
        if (original.kind == Kind::object)
            addEdge("$class", {original.className});
        for (const Edge& edge : source_.edgesOf(node))
            addEdge(edge.key, {{}, edge.target});
    }

    void addComputedValue(const Id& value) {
        if (value.is<Dictionary>()) {
            beginNode(Kind::dictionary);
            for (const auto& [key, member] : value.as<Dictionary>())
                addEdge(String::fromValidUTF8(plainText(key)), {member});
        } else if (value.is<Array>() || value.is<Set>()) {
            beginNode(value.is<Set>() ? Kind::set : Kind::array);
            for (const Id& member : value.is<Set>() ? value.as<Set>().toArray() : value.as<Array>())
                addEdge({}, {member});
        } else {
            beginNode(Kind::scalar, value);
        }
    }

    void beginNode(Kind kind, const Id& scalar = {}) {
        storage_->addNode(kind, scalar, parent_, position_);
        storage_->getNodes().back().firstEdge = storage_->getEdgeCount();
    }

    void addEdge(String key, Source target) {
        storage_->addEdge(std::move(key), 0);
        pendingTargets_.push_back(std::move(target));
        ++storage_->getNodes().back().edgeCount;
    }

    const ValueGraph& source_;
    SourceNodeFinder findSourceNode_;
    std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
    ValueGraph result_;
    std::deque<Source> pendingTargets_; ///< One for each edge whose target is not yet set.
    std::unordered_map<Index, Index> copiedNodes_;
    std::unordered_map<detail::Word, std::pair<Index, Id>> computedNodes_; ///< Retains each key's object.
    Index parent_ = 0;
    std::uint32_t position_ = 0;
};

ValueGraph ValueGraph::query(std::string_view keyPath, const std::function<bool(const Id&)>& filter) const {
    detail::ValueGraphTree tree(*this);
    const detail::KeyPathMatch match = detail::matchKeyPath(tree, tree.getRoot(), keyPath);
    const Index node = detail::ValueGraphTree::getIndex(match.getNode());
    detail::QueryOperands operands(*this);
    const auto findSourceNode = [&](const Id& operand) { return operands.findSourceNode(operand); };
    if (match.isComplete() && !filter)
        return Extractor(*this, findSourceNode).extractGraph({{}, node});

    if (selectsMembers(*this, match, filter != nullptr)) {
        std::vector<Extractor::Source> elements;
        for (const auto& path : detail::selectKeyPaths(*this, keyPath, filter, detail::RequiredPath::operand))
            elements.push_back({path.remainder.empty()
                                    ? Id()
                                    : valueForKeyPath(operands.convertSubgraph(path.node), path.remainder),
                                path.node});
        return Extractor(*this, findSourceNode).extractArray(std::move(elements));
    }

    const std::string remainder = match.isComplete() ? "" : resolveRemainder(*this, match);
    Id value;
    try {
        if (!filter)
            value = operands.convertForKeyPath(node, remainder);
        else if (nodes_[node].hasKeys())
            value = filterDictionary(*this, node, operands, filter,
                                     remainder.empty() || remainder.starts_with("@all"));
        else if (nodes_[node].kind != Kind::scalar)
            value = operands.convertSubgraph(node).as<Array>().filtered(filter);
        else
            throw Error(ErrorCode::typeMismatch,
                        "expected an array or a dictionary for the predicate to filter, found a scalar");
        if (!remainder.empty())
            value = valueForKeyPath(value, remainder);
        if (value.isNil())
            throw Error(ErrorCode::undefinedKey, std::format("there is no value for '{}'", remainder));
    } catch (Error& error) {
        if (!match.steps.empty())
            error.prependKey(match.getPrefix());
        throw;
    }
    return Extractor(*this, findSourceNode).extractGraph({value});
}

} // namespace carob
