#include <carob/Notifications/Observing.h>

#include "ChangeTransaction.h"
#include "GraphTraversal.h"

#include <carob/Foundation/detail/Collection.h>
#include <carob/Runtime/Weak.h>
#include <carob/Runtime/detail/Assert.h>

#include <set>
#include <unordered_map>

namespace carob {
namespace detail {
namespace {

/// Observes every model object that a root holds.
///
/// An object that a change removes may still be reachable through another edge, and a traversal of the whole
/// graph would be needed to find out. To avoid that, each node records the edge by which it was reached;
/// these edges form a spanning tree. It also records its other incoming edges. When the tree edge is removed,
/// another edge from a live node outside the subtree replaces it. Without one, the subtree is unreachable if
/// all its incoming edges were recorded, and is otherwise uncertain. The full traversal is deferred until an
/// uncertain node changes, or more than half of the nodes are not live. An unreachable node is removed at
/// once, unless a change that is not yet reported may have made it reachable again.
class GraphObserver final : public Observer {
public:
    using Edge = GraphEdge;

    GraphObserver(Instance& root, ChangeHandler handler)
        : Observer(0), root_(toWord(&root)), handler_(std::move(handler)) {}

    /// Marks every object that is reachable from `start` as live. `first` is the edge to each of `start`.
    void addSubgraph(std::span<const Id> start, Edge first) {
        traverseEdges(start, first, [&](Instance& object, Edge edge) {
            const auto [entry, isNew] = nodes_.try_emplace(toWord(&object));
            Node& node = entry->second;
            if (isNew) {
                node.object = WeakHandle(toWord(&object));
                node.subscription = observeNode(object, node);
            } else if (node.state == State::live) {
                if (entry->first != root_.word())
                    node.addEdge(edge);
                return false;
            } else {
                CAROB_ASSERT(nonLiveCount_ != 0 && !node.otherEdges);
                --nonLiveCount_;
            }
            // An uncertain node may be an ancestor of this edge, which would create a cycle in the tree.
            node.edge = std::exchange(node.state, State::live) == State::uncertain ? Edge() : edge;
            node.hasUntrackedEdge = node.hasUntrackedEdge || !node.edge.holder;
            return true;
        });
    }

    void receive(const ChangeEvent&) override {}

private:
    enum class State : std::uint8_t { live, uncertain, unreachable };

    struct Node {
        WeakHandle object;
        Subscription subscription;
        Edge edge;
        std::unique_ptr<std::set<Edge>> otherEdges; ///< From live nodes. Null unless the node is live.
        State state = State::live;
        bool hasUntrackedEdge = false; ///< An incoming edge may be unknown or duplicated.

        void addEdge(Edge added) {
            if (added.holder && added != edge && !otherEdges)
                otherEdges = std::make_unique<std::set<Edge>>();
            if (!added.holder || added == edge || !otherEdges->insert(added).second)
                hasUntrackedEdge = true;
        }
    };

    class NodeObserver final : public Observer, public BlockAllocated {
    public:
        NodeObserver(GraphObserver& graph, const Node& node) noexcept
            : Observer(needsOldValue | needsElements), graph_(&graph), node_(node) {}

        void receive(const ChangeEvent&) override {}
        void route(const ChangeEvent& event, ChangeTransaction* transaction) override {
            if (const CallbackCall call{*graph_})
                graph_->handleNodeEvent(node_, event, transaction);
        }

    private:
        void destroyClosure() noexcept override { graph_ = {}; }

        IntrusivePtr<GraphObserver> graph_;
        const Node& node_; // Destroying it cancels this observer.
    };

    /// `transaction` is null for a direct write.
    void handleNodeEvent(const Node& node, const ChangeEvent& event, const ChangeTransaction* transaction) {
        const ObservedKey& key = *event.key;
        const Member* member = key.member;
        if ((transaction && transaction->isForwarded()) ||
            (member && (member->isTransient || (!member->isStored && !key.hasToManyAccessors))))
            return;
        const bool mayHaveUnreportedChanges = transaction && transaction->mayHaveUnreportedChanges();
        if (!isLive(node, mayHaveUnreportedChanges) || (!key.mayHoldObjects && hasEqualValues(event)))
            return;
        const Change change(event, true, true);
        if (key.mayHoldObjects) {
            if (!event.edit && event.type->kind == TypeKind::object &&
                change.oldValue().word() == change.newValue().word())
                return;
            const Edge edge =
                member && member->isStored && !key.getter ? Edge{event.object, member->offset} : Edge();
            replaceSubgraph(getTraversalStart(event, change.oldValue()),
                            getTraversalStart(event, change.newValue()), edge, mayHaveUnreportedChanges);
        }
        handler_(change);
    }

    /// Returns `value`, which is a value of the Change for `event`, or else its elements if it is an Array
    /// that only the Change holds.
    static std::span<const Id> getTraversalStart(const ChangeEvent& event, const Id& value) {
        if (!isInstance(value.word()))
            return {};
        if (!event.edit || getCollectionKind(value) != CollectionKind::array)
            return {&value, 1};
        const CollectionStorage& elements = getStorage(value.word());
        return {elements.data(), elements.size};
    }

    void replaceSubgraph(std::span<const Id> removed, std::span<const Id> added, Edge edge,
                         bool mayHaveUnreportedChanges) {
        PooledVector<Word> detached;
        if (!removed.empty())
            removeSubgraph(removed, edge, detached);
        if (!added.empty())
            addSubgraph(added, edge);
        if (!mayHaveUnreportedChanges)
            for (const Word word : detached)
                removeNodeIfUnreachable(word);
        if (nonLiveCount_ > nodes_.size() / 2)
            removeUnreachableNodes();
    }

    void removeNodeIfUnreachable(Word word) {
        if (const auto found = nodes_.find(word);
            found != nodes_.end() && found->second.state == State::unreachable) {
            --nonLiveCount_;
            nodes_.erase(found);
        }
    }

    /// Whether `node` is in the graph. An unreported change may have made an unreachable object reachable
    /// again.
    bool isLive(const Node& node, bool mayHaveUnreportedChanges) {
        if (node.state == State::live)
            return true;
        if (node.state == State::unreachable && !mayHaveUnreportedChanges)
            return false;
        const Word word = node.object.word();
        removeUnreachableNodes();
        return nodes_.contains(word);
    }

    Subscription observeNode(Instance& object, const Node& node) {
        ObjectObservation* observation = ObjectObservation::of(object);
        if (!observation)
            return {};
        return observation->add(object, observation->allKeysList(),
                                NewObserver(new NodeObserver(*this, node)));
    }

    /// Whether the tree edges lead from `start` to the root through live nodes other than `excluded`.
    bool isConnectedToRoot(const Instance* start, const Instance& excluded) const {
        for (std::size_t stepCount = 0; start && start != &excluded && stepCount < nodes_.size();
             ++stepCount) {
            if (toWord(start) == root_.word())
                return true;
            const auto found = nodes_.find(toWord(start));
            start = found != nodes_.end() && found->second.state == State::live ? found->second.edge.holder
                                                                                : nullptr;
        }
        return false;
    }

    /// Makes one of the node's other edges its tree edge. Returns false if none leads to the root.
    bool replaceTreeEdge(const Instance& object, Node& node) const {
        if (!node.otherEdges)
            return false;
        const auto found = std::ranges::find_if(
            *node.otherEdges, [&](const Edge& other) { return isConnectedToRoot(other.holder, object); });
        if (found == node.otherEdges->end())
            return false;
        node.edge = *found;
        node.otherEdges->erase(found);
        return true;
    }

    /// Removes the edge `first` to each of `removed`, and appends the nodes that cease to be live to
    /// `detached`.
    void removeSubgraph(std::span<const Id> removed, Edge first, PooledVector<Word>& detached) {
        traverseEdges(removed, first, [&](Instance& object, Edge edge) {
            const auto found = nodes_.find(toWord(&object));
            if (found == nodes_.end() || found->first == root_.word() || found->second.state != State::live)
                return false;
            Node& node = found->second;
            const auto holder = edge.holder ? nodes_.find(toWord(edge.holder)) : nodes_.end();
            if (holder == nodes_.end() || holder->second.state == State::uncertain)
                node.hasUntrackedEdge = true;
            if (edge.holder) {
                if (node.otherEdges)
                    node.otherEdges->erase(edge);
                if ((node.edge.holder && edge != node.edge) || replaceTreeEdge(object, node))
                    return false;
            }
            node.hasUntrackedEdge = node.hasUntrackedEdge || (node.otherEdges && !node.otherEdges->empty());
            node.otherEdges.reset();
            node.state = node.hasUntrackedEdge ? State::uncertain : State::unreachable;
            ++nonLiveCount_;
            detached.push_back(found->first);
            return true;
        });
    }

    void removeUnreachableNodes() {
        for (auto& [word, node] : nodes_) {
            node.state = State::unreachable;
            node.hasUntrackedEdge = false;
            node.otherEdges.reset();
        }
        nonLiveCount_ = nodes_.size();
        const Id root(Adopt{}, root_.retainedWord());
        addSubgraph({&root, 1}, {});
        std::erase_if(nodes_, [](const auto& entry) { return entry.second.state != State::live; });
        nonLiveCount_ = 0;
    }

    void destroyClosure() noexcept override {
        nodes_.clear();
        handler_ = nullptr;
    }

    const WeakHandle root_;
    ChangeHandler handler_;
    std::unordered_map<Word, Node, std::hash<Word>, std::equal_to<>,
                       BlockAllocator<std::pair<const Word, Node>>>
        nodes_;
    std::size_t nonLiveCount_ = 0; // Nodes that are not live.
};

} // namespace
} // namespace detail

Subscription observeGraph(Receiver root, ChangeHandler handler) {
    Instance& object = detail::requireInstance(root, "observe");
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "cannot observe with an empty callback");
    detail::ObjectObservation* observation = detail::ObjectObservation::of(object);
    if (!observation)
        return {};
    observation->rejectIfDictionary("the object graph");
    auto* graph = new detail::GraphObserver(object, std::move(handler));
    Subscription subscription = observation->addIndirectObserver(detail::NewObserver(graph));
    const Id start(object);
    graph->addSubgraph({&start, 1}, {});
    return subscription;
}

} // namespace carob
