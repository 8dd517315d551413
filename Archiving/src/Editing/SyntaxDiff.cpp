#include "SyntaxDiff.h"

#include "Streaming/ValueTypes.h"

#include <carob/Foundation/detail/StoredValues.h>

#include <cmath>
#include <unordered_map>

namespace carob::detail {

namespace {

using SyntaxChildren = std::span<const SyntaxNode* const>;

std::vector<ChildPair> pairByKey(SyntaxChildren oldNodes, SyntaxChildren newNodes) {
    std::vector<ChildPair> pairs;
    const auto hashKey = [](std::string_view key) { return hashBytes(key); };
    std::unordered_map<std::string_view, ChildPair, decltype(hashKey)> byKey(newNodes.size(), hashKey);
    for (const SyntaxNode* node : newNodes)
        byKey[stringBytes(node->key)].newNode = node;
    for (const SyntaxNode* node : oldNodes)
        byKey[stringBytes(node->key)].oldNode = node;

    pairs.reserve(byKey.size());
    for (const SyntaxNode* node : oldNodes) {
        const ChildPair match = byKey[stringBytes(node->key)];
        pairs.push_back({node, match.newNode && match.oldNode != node ? node : match.newNode});
    }
    for (const SyntaxNode* node : newNodes)
        if (!byKey[stringBytes(node->key)].oldNode)
            pairs.push_back({nullptr, node});
    return pairs;
}

/// Takes linear time. The result is minimal for a single change, and pairs most unchanged elements otherwise.
/// At most `maxPrefixSize` elements are paired as a common prefix.
std::vector<ChildPair> pairByContent(SyntaxChildren oldNodes, SyntaxChildren newNodes,
                                     std::size_t maxPrefixSize) {
    std::size_t suffixSize = 0;
    std::size_t prefixSize = 0;
    const std::size_t minSize = std::min(oldNodes.size(), newNodes.size());
    while (prefixSize < std::min(minSize, maxPrefixSize) &&
           oldNodes[prefixSize]->hash == newNodes[prefixSize]->hash)
        ++prefixSize;
    while (prefixSize + suffixSize < minSize &&
           oldNodes.rbegin()[static_cast<std::ptrdiff_t>(suffixSize)]->hash ==
               newNodes.rbegin()[static_cast<std::ptrdiff_t>(suffixSize)]->hash)
        ++suffixSize;

    struct RemainingCounts {
        std::size_t oldCount = 0;
        std::size_t newCount = 0;
    };
    std::unordered_map<std::size_t, RemainingCounts> remaining;
    const std::size_t oldEnd = oldNodes.size() - suffixSize;
    const std::size_t newEnd = newNodes.size() - suffixSize;
    for (std::size_t i = prefixSize; i < oldEnd; ++i)
        ++remaining[oldNodes[i]->hash].oldCount;
    for (std::size_t j = prefixSize; j < newEnd; ++j)
        ++remaining[newNodes[j]->hash].newCount;

    std::vector<ChildPair> pairs;
    for (std::size_t i = 0; i < prefixSize; ++i)
        pairs.push_back({oldNodes[i], newNodes[i]});
    for (std::size_t i = prefixSize, j = prefixSize; i < oldEnd || j < newEnd;) {
        ChildPair pair{i < oldEnd ? oldNodes[i] : nullptr, j < newEnd ? newNodes[j] : nullptr};
        if (pair.oldNode && pair.newNode && pair.oldNode->hash != pair.newNode->hash) {
            const RemainingCounts oldElement = remaining[pair.oldNode->hash];
            const RemainingCounts newElement = remaining[pair.newNode->hash];
            const bool oldIsRetained = oldElement.newCount >= oldElement.oldCount;
            const bool newExisted = newElement.oldCount >= newElement.newCount;
            if (newExisted && (!oldIsRetained || oldEnd - i > newEnd - j))
                pair.newNode = nullptr;
            else if (oldIsRetained && (!newExisted || oldEnd - i < newEnd - j))
                pair.oldNode = nullptr;
        }
        if (pair.oldNode)
            --remaining[oldNodes[i++]->hash].oldCount;
        if (pair.newNode)
            --remaining[newNodes[j++]->hash].newCount;
        pairs.push_back(pair);
    }
    for (std::size_t i = 0; i < suffixSize; ++i)
        pairs.push_back({oldNodes[oldEnd + i], newNodes[newEnd + i]});
    return pairs;
}

} // namespace

bool isSameScalar(const Id& a, const Id& b) {
    if (a.word() == b.word())
        return true;
    const auto type = propertyListTypeOf(a);
    return type == propertyListTypeOf(b) && isEqual(a, b) &&
           (type != PropertyListType::real || a.is<NumberLiteral>() ||
            std::signbit(Number::from(a).doubleValue()) == std::signbit(Number::from(b).doubleValue()));
}

std::vector<ChildPair> pairChildren(const SyntaxNode& oldNode, const SyntaxNode& newNode,
                                    std::optional<std::size_t> editedIndex) {
    if (oldNode.kind == ContainerKind::dictionary)
        return pairByKey(oldNode.children, newNode.children);
    const bool hasSameSize = oldNode.children.size() == newNode.children.size();
    return pairByContent(oldNode.children, newNode.children,
                         hasSameSize ? SIZE_MAX : editedIndex.value_or(SIZE_MAX));
}

bool isSameTree(const SyntaxNode& oldNode, const SyntaxNode& newNode) {
    for (std::vector<ChildPair> pending{{&oldNode, &newNode}}; !pending.empty();) {
        const auto [a, b] = pending.back();
        pending.pop_back();
        if (!a || !b || a->kind != b->kind || (!a->kind && !isSameScalar(a->scalar, b->scalar)))
            return false;
        if (a->kind) {
            const std::vector<ChildPair> children = pairChildren(*a, *b);
            pending.insert(pending.end(), children.begin(), children.end());
        }
    }
    return true;
}

} // namespace carob::detail
