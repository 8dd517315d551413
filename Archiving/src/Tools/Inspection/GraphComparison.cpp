#include "KeyPathText.h"
#include "NodeText.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/detail/Hashing.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

namespace carob {
namespace {

/// Lazily computed hashes of each node and its descendants. They only choose which nodes to pair.
class StructuralHashes {
public:
    explicit StructuralHashes(const ValueGraph& graph) : graph_(graph) {}

    /// Hashes a scalar's value or an object's class.
    [[nodiscard]] std::size_t getOwnHash(ValueGraph::Index node) const {
        return graph_[node].kind == ValueGraph::Kind::object ? graph_[node].className.hash()
                                                             : hashOf(graph_[node].value);
    }

    /// Hashes a node and its children.
    std::size_t getShallowHash(ValueGraph::Index node) {
        if (shallowHashes_.empty()) {
            for (ValueGraph::Index index = 0; index < graph_.size(); ++index)
                shallowHashes_.push_back(getOwnHash(index));
            shallowHashes_ = combineChildHashes(shallowHashes_);
        }
        return shallowHashes_[node];
    }

    /// Hashes a node and 16 levels of descendants.
    std::size_t getDeepHash(ValueGraph::Index node) {
        if (deepHashes_.empty()) {
            getShallowHash(node);
            deepHashes_ = shallowHashes_;
            for (int level = 1; level < 16; ++level)
                deepHashes_ = combineChildHashes(deepHashes_);
        }
        return deepHashes_[node];
    }

    /// Returns the number of edges that lead to `node`.
    std::size_t getUseCount(ValueGraph::Index node) {
        if (useCounts_.empty()) {
            useCounts_.resize(graph_.size());
            for (ValueGraph::Index index = 0; index < graph_.size(); ++index)
                for (const ValueGraph::Edge& edge : graph_.edgesOf(index))
                    ++useCounts_[edge.target];
        }
        return useCounts_[node];
    }

private:
    [[nodiscard]] std::vector<std::size_t> combineChildHashes(const std::vector<std::size_t>& hashes) const {
        std::vector<std::size_t> next = hashes;
        for (ValueGraph::Index node = 0; node < graph_.size(); ++node) {
            std::size_t position = 0;
            for (const ValueGraph::Edge& edge : graph_.edgesOf(node))
                next[node] += detail::hashCombine(
                    graph_[node].kind == ValueGraph::Kind::array ? position++ : edge.key.hash(),
                    hashes[edge.target]);
        }
        return next;
    }

    const ValueGraph& graph_;
    std::vector<std::size_t> shallowHashes_;
    std::vector<std::size_t> deepHashes_;
    std::vector<std::uint32_t> useCounts_;
};

bool isArchivedAsMutable(const ValueGraph::Node& node) {
    return node.className.hasPrefix("NSMutable") || node.className == "NSCountedSet";
}

/// Whether a program could distinguish two references to `node` from two equal values.
bool hasArchivedIdentity(const ValueGraph::Node& node) {
    return node.isArchived && (node.kind == ValueGraph::Kind::object || isArchivedAsMutable(node));
}

class GraphComparison {
public:
    GraphComparison(const ValueGraph& a, const ValueGraph& b) : a_(a), b_(b), groups_(a.size() + b.size()) {
        std::iota(groups_.begin(), groups_.end(), 0);
    }

    std::vector<Difference> run() {
        pairs_.push_back({0, 0, 0, 0});
        for (std::vector<std::size_t> stack{0}; !stack.empty() || !sets_.empty();) {
            const std::size_t firstChild = pairs_.size();
            // Sets are compared last, when object identities can disambiguate their equal members.
            if (stack.empty()) {
                pairChildren(sets_.front());
                sets_.pop_front();
            } else {
                comparePair(stack.back());
                stack.pop_back();
            }
            for (std::size_t child = pairs_.size(); child > firstChild; --child)
                stack.push_back(child - 1);
        }
        return std::move(differences_);
    }

private:
    using Index = ValueGraph::Index;
    using Kind = ValueGraph::Kind;
    static constexpr Index absent = ~Index{0};
    static constexpr std::size_t noPair = ~std::size_t{0};

    struct Pair {
        Index a;
        Index b;
        std::size_t parent;
        std::size_t position; ///< The edge index in the parent's `a`, or in its `b` if `a` is absent.
    };

    static bool haveSameShape(const ValueGraph::Node& a, const ValueGraph::Node& b) {
        if (a.kind != b.kind)
            return false;
        if (a.value.word() == b.value.word() && a.kind == Kind::scalar)
            return true;
        if (a.kind != Kind::scalar)
            return a.kind != Kind::object || a.className == b.className;
        if (!a.value.is<Number>() || !b.value.is<Number>())
            return a.value == b.value &&
                   (!a.value.is<NumberLiteral>() ||
                    a.value.as<NumberLiteral>()->isInteger() == b.value.as<NumberLiteral>()->isInteger());
        const auto x = a.value.as<Number>();
        const auto y = b.value.as<Number>();
        return x == y && x.isBoolean() == y.isBoolean() && x.isInteger() == y.isInteger() &&
               (x.doubleValue() != 0 || std::signbit(x.doubleValue()) == std::signbit(y.doubleValue()));
    }

    /// Only archives store classes. A string or data may be stored with or without one.
    static bool haveSameClass(const ValueGraph::Node& a, const ValueGraph::Node& b) {
        return !a.isArchived || !b.isArchived ||
               (a.kind == Kind::scalar ? isArchivedAsMutable(a) == isArchivedAsMutable(b)
                                       : a.className == b.className);
    }

    /// Joins `a` and `b` in a union-find structure, and returns false if they were already joined. Treating
    /// joined nodes as equal terminates cycles and bounds the work by the size of the graphs.
    bool joinGroups(Index a, Index b) {
        const auto findGroup = [&](std::size_t member) {
            while (groups_[member] != member)
                member = groups_[member] = groups_[groups_[member]];
            return member;
        };
        const std::size_t first = findGroup(a);
        const std::size_t second = findGroup(a_.size() + b);
        groups_[second] = first;
        return first != second;
    }

    void comparePair(std::size_t current) {
        const Pair pair = pairs_[current];
        if (pair.a == absent || pair.b == absent || !haveSameShape(a_[pair.a], b_[pair.b]))
            return reportDifference(current);
        if (hasArchivedIdentity(a_[pair.a]) && hasArchivedIdentity(b_[pair.b]))
            compareSharing(current);
        const bool isScalar = a_[pair.a].kind == Kind::scalar;
        if (!isScalar && !joinGroups(pair.a, pair.b))
            return;
        if (!haveSameClass(a_[pair.a], b_[pair.b])) {
            const auto note = [&](const ValueGraph::Node& node) {
                return isScalar && isArchivedAsMutable(node) ? ", mutable" : "";
            };
            reportDifference(current, note(a_[pair.a]), note(b_[pair.b]));
        }
        if (a_[pair.a].kind == Kind::set)
            sets_.push_back(current);
        else if (!isScalar)
            pairChildren(current);
    }

    /// Reports an object that is paired with two different objects of the other graph. If either pair has
    /// unequal values, those are reported instead.
    void compareSharing(std::size_t current) {
        const Pair pair = pairs_[current];
        firstPairs_.resize(groups_.size(), noPair);
        std::size_t& firstPairA = firstPairs_[pair.a];
        std::size_t& firstPairB = firstPairs_[a_.size() + pair.b];
        const auto haveEqualHashes = [&](std::size_t pairIndex) {
            return hashesA_.getShallowHash(pairs_[pairIndex].a) ==
                   hashesB_.getShallowHash(pairs_[pairIndex].b);
        };
        const auto getSharingNote = [&](std::size_t& pairIndex) -> std::string {
            if (pairIndex != noPair && pairs_[pairIndex].a == pair.a && pairs_[pairIndex].b == pair.b)
                return "";
            if (pairIndex == noPair || !haveEqualHashes(pairIndex))
                pairIndex = current;
            else if (haveEqualHashes(current))
                return ", the same object as " +
                       (pairIndex == 0 ? "(root)" : escapeControls(formatKeyPath(pairIndex)));
            return "";
        };
        const std::string noteA = getSharingNote(firstPairA);
        const std::string noteB = getSharingNote(firstPairB);
        if (!noteA.empty() || !noteB.empty())
            reportDifference(current, noteA, noteB);
    }

    void pairChildren(std::size_t current) {
        const Pair pair = pairs_[current];
        const auto first = a_.edgesOf(pair.a);
        const auto second = b_.edgesOf(pair.b);
        partners_.assign(first.size(), absent);
        if (a_[pair.a].hasKeys())
            matchKeys(first, second);
        else if (a_[pair.a].kind == Kind::set)
            matchMembers(first, second);
        else
            matchElements(first, second);

        isPaired_.assign(second.size(), false);
        for (std::size_t i = 0; i < first.size(); ++i) {
            const Index partner = partners_[i] == absent ? absent : second[partners_[i]].target;
            if (partner != absent)
                isPaired_[partners_[i]] = true;
            if (partner == absent || !areSameValue(a_[first[i].target], b_[partner]))
                pairs_.push_back({first[i].target, partner, current, i});
        }
        for (std::size_t j = 0; j < second.size(); ++j)
            if (!isPaired_[j])
                pairs_.push_back({absent, second[j].target, current, j});
    }

    /// Whether `a` and `b` are equal scalars with no class, which need no further comparison.
    static bool areSameValue(const ValueGraph::Node& a, const ValueGraph::Node& b) {
        return a.kind == Kind::scalar && a.className.empty() && b.className.empty() && haveSameShape(a, b);
    }

    // Each match function sets `partners_[i]` to the position in `second` that is paired with `first[i]`.

    using Edges = std::span<const ValueGraph::Edge>;

    void matchKeys(Edges first, Edges second) {
        Index inOrder = 0;
        for (; inOrder < std::min(first.size(), second.size()) && first[inOrder].key == second[inOrder].key &&
               first[inOrder].keyIsText == second[inOrder].keyIsText;
             ++inOrder)
            partners_[inOrder] = inOrder;
        const auto getKey = [](const ValueGraph::Edge& edge) { return std::pair(edge.key, edge.keyIsText); };
        matchBy(first, second, inOrder, getKey, getKey);
    }

    /// Pairs the most similar members first. The remaining objects of one class are paired in order.
    void matchMembers(Edges first, Edges second) {
        const auto matchByHash = [&](auto hash) {
            matchBy(
                first, second, 0, [&](const ValueGraph::Edge& edge) { return hash(hashesA_, edge.target); },
                [&](const ValueGraph::Edge& edge) { return hash(hashesB_, edge.target); });
        };
        const auto getFirstPair = [&](std::size_t member) {
            return firstPairs_.empty() ? noPair : firstPairs_[member];
        };
        matchByHash([&](StructuralHashes& hashes, Index node) {
            const std::size_t pairIndex = getFirstPair(&hashes == &hashesA_ ? node : a_.size() + node);
            return detail::hashCombine(hashes.getDeepHash(node),
                                       pairIndex != noPair ? ~pairIndex : hashes.getUseCount(node));
        });
        matchByHash([](StructuralHashes& hashes, Index node) { return hashes.getDeepHash(node); });
        matchByHash([](StructuralHashes& hashes, Index node) { return hashes.getShallowHash(node); });
        matchByHash([](StructuralHashes& hashes, Index node) { return hashes.getOwnHash(node); });
    }

    /// Pairs, in order, the unpaired edges from `start` on that have equal traits.
    template <class TraitA, class TraitB>
    void matchBy(Edges first, Edges second, Index start, TraitA traitInA, TraitB traitInB) {
        if (start == first.size() || start == second.size())
            return;
        isPaired_.assign(second.size(), false);
        for (const Index partner : partners_)
            if (partner != absent)
                isPaired_[partner] = true;
        std::vector<std::pair<decltype(traitInA(first[0])), Index>> traitsA;
        decltype(traitsA) traitsB;
        for (Index i = start; i < first.size(); ++i)
            if (partners_[i] == absent)
                traitsA.emplace_back(traitInA(first[i]), i);
        for (Index j = start; j < second.size(); ++j)
            if (!isPaired_[j])
                traitsB.emplace_back(traitInB(second[j]), j);
        std::sort(traitsA.begin(), traitsA.end());
        std::sort(traitsB.begin(), traitsB.end());
        for (auto entryA = traitsA.begin(), entryB = traitsB.begin();
             entryA != traitsA.end() && entryB != traitsB.end();) {
            if (entryA->first == entryB->first)
                partners_[(entryA++)->second] = (entryB++)->second;
            else
                ++(entryA->first < entryB->first ? entryA : entryB);
        }
    }

    /// Pairs elements by index, but skips the unmatched elements of the longer list, so that an insertion is
    /// reported as one difference.
    void matchElements(Edges first, Edges second) {
        for (Index i = 0, j = 0; i < first.size() && j < second.size();) {
            const auto sizeDifference = static_cast<std::ptrdiff_t>(first.size() - i) -
                                        static_cast<std::ptrdiff_t>(second.size() - j);
            const auto haveEqualHashes = [&](std::size_t x, std::size_t y) {
                return x < first.size() && y < second.size() &&
                       hashesA_.getShallowHash(first[x].target) == hashesB_.getShallowHash(second[y].target);
            };
            if (sizeDifference == 0 || haveEqualHashes(i, j) ||
                (haveEqualHashes(i + 1, j + 1) && !haveEqualHashes(i + 1, j) && !haveEqualHashes(i, j + 1)))
                partners_[i++] = j++;
            else
                ++(sizeDifference > 0 ? i : j);
        }
    }

    [[nodiscard]] std::string formatKeyPath(std::size_t current) const {
        detail::KeyPathText path;
        for (std::size_t step = current; step != 0; step = pairs_[step].parent) {
            const Pair& pair = pairs_[step];
            const Pair& parent = pairs_[pair.parent];
            if (!path.prepend(pair.a == absent ? detail::formatEdgeKey(b_, parent.b, pair.position)
                                               : detail::formatEdgeKey(a_, parent.a, pair.position)))
                break;
        }
        return path.text();
    }

    void reportDifference(std::size_t current, const std::string& noteA = {}, const std::string& noteB = {}) {
        constexpr std::size_t maxValueLength = 2000;
        const Pair& pair = pairs_[current];
        const auto formatSide = [&](const ValueGraph& graph, Index node, Index parent,
                                    const std::string& note) -> std::optional<std::string> {
            if (node == absent)
                return std::nullopt;
            const bool isUnpairedNonStringKey =
                (pair.a == absent || pair.b == absent) && !graph.edgesOf(parent)[pair.position].keyIsText;
            return detail::summarizeNode(graph[node], maxValueLength) + note +
                   (isUnpairedNonStringKey ? ", under a key that is not text" : "");
        };
        differences_.push_back({formatKeyPath(current), formatSide(a_, pair.a, pairs_[pair.parent].a, noteA),
                                formatSide(b_, pair.b, pairs_[pair.parent].b, noteB)});
    }

    const ValueGraph& a_;
    const ValueGraph& b_;
    StructuralHashes hashesA_{a_};
    StructuralHashes hashesB_{b_};
    std::vector<std::size_t> groups_;     ///< Union-find parents for the nodes of `a_`, then of `b_`.
    std::vector<std::size_t> firstPairs_; ///< The first pair of each object, indexed as `groups_`.
    std::vector<Pair> pairs_;
    std::deque<std::size_t> sets_; ///< Pairs of sets whose members are not yet paired.
    std::vector<Index> partners_;
    std::vector<bool> isPaired_;
    std::vector<Difference> differences_;
};

} // namespace

std::vector<Difference> differences(const ValueGraph& a, const ValueGraph& b) {
    return GraphComparison(a, b).run();
}

} // namespace carob
