#pragma once

#include "KeyPaths/KeyPathMatch.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Archiving/ValueGraph.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/detail/CollectionAllocation.h>
#include <carob/Foundation/detail/StoredValues.h>
#include <carob/Runtime/Error.h>

#include <span>
#include <unordered_map>

namespace carob::detail {

/// Converts nodes to Foundation values. The destructor breaks the cycles among them.
class QueryOperands {
public:
    explicit QueryOperands(const ValueGraph& graph) : graph_(graph) {}
    QueryOperands(const QueryOperands&) = delete;
    QueryOperands& operator=(const QueryOperands&) = delete;
    ~QueryOperands() {
        for (const auto& [node, value] : converted_)
            if (graph_[node].kind != ValueGraph::Kind::scalar)
                clearCollection(value);
    }

    /// Converts `root` and the nodes that it reaches.
    Id convertSubgraph(ValueGraph::Index root) {
        Id value = convertNode(root);
        for (; filledCount_ < converted_.size(); ++filledCount_) {
            const auto [node, collection] = converted_[filledCount_];
            if (graph_[node].hasKeys())
                fillDictionary(node, collection.as<MutableDictionary>());
            else if (graph_[node].kind != ValueGraph::Kind::scalar)
                fillArray(node, collection.as<MutableArray>());
        }
        return value;
    }

    /// Converts `root` as a receiver of `keyPath`, leaving out dictionary entries that the path does not
    /// read.
    Id convertForKeyPath(ValueGraph::Index root, std::string_view keyPath) {
        std::vector<Id> prototypes;
        for (const String& key : getLeadingKeys(root, keyPath))
            prototypes.emplace_back(Dictionary{{key, Null()}});
        return projectNode(root, prototypes);
    }

    /// Returns whether `node` passes `filter`. A scalar that lacks the keys that `filter` reads does not.
    bool testMember(ValueGraph::Index node, const std::function<bool(const Id&)>& filter) {
        try {
            return filter(convertSubgraph(node));
        } catch (const Error& error) {
            if (error.code() != ErrorCode::undefinedKey || graph_[node].hasKeys())
                throw;
            return false;
        }
    }

    /// Returns the node that `value` was converted from, if any. Call it after the last conversion.
    std::optional<ValueGraph::Index> findSourceNode(const Id& value) {
        if (!isInstance(value.word()) || value.is<String>() || (value.is<Number>() && !hasNumberLiterals_))
            return std::nullopt;
        if (sourceNodes_.empty())
            for (const auto& [node, converted] : converted_)
                sourceNodes_.emplace(converted.word(), node);
        const auto entry = sourceNodes_.find(value.word());
        return entry == sourceNodes_.end() ? std::nullopt : std::optional(entry->second);
    }

private:
    /// Returns the first keys of `keyPath`, after any operator on the list `root`, that can only select an
    /// entry of a dictionary or collect it from a list.
    [[nodiscard]] std::vector<String> getLeadingKeys(ValueGraph::Index root, std::string_view keyPath) const {
        constexpr std::size_t maxKeyCount = 8; // Bounds the recursion of projectNode().
        std::vector<String> keys;
        try {
            KeyPathReader reader(keyPath);
            if (keyPath.starts_with('@') && !graph_[root].hasKeys())
                reader.next();
            while (!keyPath.empty() && !reader.atEnd() && keys.size() < maxKeyCount) {
                const std::string_view key = reader.next();
                if (key.starts_with('@') || key == "self" || key == "$class" || indexInKey(key))
                    break;
                keys.emplace_back(key);
            }
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): evaluating the path reports the error.
        }
        return keys;
    }

    /// Converts `node`, keeping only one entry of each dictionary. `prototypes` has a dictionary with that
    /// key for each level. The values after the last level are complete, and only they can be a query's
    /// result.
    Id projectNode(ValueGraph::Index node, std::span<const Id> prototypes) {
        if (prototypes.empty() || graph_[node].edgeCount == 0)
            return convertSubgraph(node);
        const std::span<const ValueGraph::Edge> edges = graph_.edgesOf(node);
        // A shared node is converted completely, so that it is converted only once.
        const auto projectMember = [&](std::size_t position, std::span<const Id> remaining) {
            const bool isProjected = graph_.isTree() || graph_.isTreeEdge(node, position);
            return projectNode(edges[position].target, remaining.first(isProjected ? remaining.size() : 0));
        };
        if (!graph_[node].hasKeys()) {
            Id elements = allocateArray(edges.size());
            for (std::size_t i = 0; i < edges.size(); ++i)
                getFirstSlot(elements)[i] = projectMember(
                    i, prototypes.first(graph_[edges[i].target].hasKeys() ? prototypes.size() : 0));
            return elements;
        }
        const Id& key = *getFirstSlot(prototypes.front());
        for (std::size_t i = edges.size(); i-- > 0;) {
            if (!areStringsEqual(edges[i].key, key))
                continue;
            Id entry = allocateDictionaryLike(prototypes.front());
            getFirstSlot(entry)[0] = key;
            getFirstSlot(entry)[1] = projectMember(i, prototypes.subspan(1));
            return entry;
        }
        return Dictionary();
    }

    /// Predicates and operators compute with a Decimal, which has 38 digits, or else with a double.
    Id convertNumberLiteral(const NumberLiteral& literal) {
        hasNumberLiterals_ = true;
        try {
            return Decimal::parse(literal.text());
        } catch (const Error&) {
            // findSourceNode() needs an object with an identity, which an immediate value lacks.
            const Id nearest = literal.doubleValue();
            return isImmediate(nearest.word()) ? valueSupport->materialize(nearest.word()) : nearest;
        }
    }

    /// Returns a collection empty, for convertSubgraph() to fill.
    Id convertNode(ValueGraph::Index node) {
        const ValueGraph::Node& source = graph_[node];
        if (source.kind == ValueGraph::Kind::scalar)
            return isInstance(source.value.word()) && source.value.is<NumberLiteral>()
                       ? converted_
                             .emplace_back(node, convertNumberLiteral(*source.value.as<NumberLiteral>()))
                             .second
                       : source.value;
        if (!graph_.isTree())
            if (const auto [entry, isNew] = positions_.try_emplace(node, converted_.size()); !isNew)
                return converted_[entry->second].second;
        return converted_.emplace_back(node, source.hasKeys() ? Id(MutableDictionary()) : Id(MutableArray()))
            .second;
    }

    void fillArray(ValueGraph::Index node, const MutableArray& elements) {
        elements.reserve(graph_[node].edgeCount);
        for (const ValueGraph::Edge& edge : graph_.edgesOf(node))
            elements.append(convertNode(edge.target));
    }

    void fillDictionary(ValueGraph::Index node, const MutableDictionary& entries) {
        entries.reserve(graph_[node].edgeCount);
        if (graph_[node].kind == ValueGraph::Kind::object)
            entries.set("$class", graph_[node].className);
        for (const ValueGraph::Edge& edge : graph_.edgesOf(node))
            entries.set(edge.key, convertNode(edge.target));
    }

    const ValueGraph& graph_;
    std::vector<std::pair<ValueGraph::Index, Id>> converted_;
    std::unordered_map<ValueGraph::Index, std::size_t> positions_; ///< In `converted_`, unless it is a tree.
    std::unordered_map<Word, ValueGraph::Index> sourceNodes_;
    std::size_t filledCount_ = 0;
    bool hasNumberLiterals_ = false;
};

} // namespace carob::detail
