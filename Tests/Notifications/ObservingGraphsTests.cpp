#include "ObservedModels.h"
#include "Support/Errors.h"
#include "Support/Sanitizers.h"

#include <random>

namespace observing_graphs_tests {

using namespace observed;

TEST(ObservingGraphs, TracksAddedAndRemovedObjects) {
    const auto root = make<Node>();
    const auto shared = make<Node>();
    const auto outsider = make<Node>();
    root->child = shared;
    root->parent = outsider;
    Lines keys;
    Subscription subscription =
        observeGraph(root, [&](const Change& change) { keys.push_back(change.keyPath()); });
    const auto item = make<Node>();
    item->child = shared;
    root->items.append(item);
    item->name = "a";
    item->name = "a";
    root->scratch = outsider;
    outsider->v = 1;
    root->items.remove(0);
    item->name = "b";
    shared->v = 1;
    EXPECT_EQ(keys, (Lines{"items", "name", "items", "v"}));
    subscription.cancel();
    EXPECT_EQ(classOf(shared), Class::of<Node>());
}

TEST(ObservingGraphs, LongChainNeedsNoRecursion) {
    const auto root = make<Node>();
    Ref<Node> last = root;
    for (int i = 0; i < reduceIfSanitized(50'000); ++i) {
        last->child = make<Node>();
        last = last->child();
    }
    int changes = 0;
    const Subscription subscription = observeGraph(root, [&](const Change&) { ++changes; });
    last->v = 1;
    EXPECT_EQ(changes, 1);
}

/// Counts the traversals of its graph, each of which reads its to-many key.
class TraversalCounter : public Node {
    CAROB_CLASS_AS(TraversalCounter, Node, "ObservedTurnstile")
public:
    CAROB_METHOD(Array, guests, ()) { return ++traversalCount, Array(); }
    CAROB_METHOD(void, removeObjectFromGuestsAtIndex, (std::size_t)) {}

    int traversalCount = 0;
};

TEST(ObservingGraphs, LocalEditsAvoidFullTraversal) {
    const auto root = make<TraversalCounter>();
    root->child = make<Node>();
    for (int i = 0; i < 300; ++i)
        root->items.append(make<Node>());
    int edits = 0;
    const Subscription subscription =
        observeGraph(root, [&](const Change& change) { edits += change.keyPath() == "v" ? 1 : 0; });
    for (std::size_t i = 0; i < 100; ++i) {
        const Ref<Node> item = root->items().back();
        root->items.remove(root->items().size() - 1);
        item->v = 1;
        root->child->items.append(item);
        item->v = 2;
        root->child->child = root->items()[i];
        root->child->child = nullptr;
        root->items()[i]->v = 3;
    }
    EXPECT_EQ(edits, 200);
    EXPECT_EQ(root->traversalCount, 1);
}

std::set<const Node*> findReachableNodes(const Node& root) {
    std::set<const Node*> reached;
    for (std::vector work{&root}; !work.empty();) {
        const Node* node = work.back();
        work.pop_back();
        if (!reached.insert(node).second)
            continue;
        if (node->child())
            work.push_back(&*node->child());
        for (const Ref<Node>& item : node->items())
            work.push_back(&*item);
    }
    return reached;
}

TEST(ObservingGraphs, ReportsOnlyReachableObjects) {
    for (unsigned seed = 1; seed <= 150; ++seed) {
        std::mt19937 random(seed);
        std::vector<Ref<Node>> nodes(12);
        for (Ref<Node>& node : nodes)
            node = make<Node>();
        const auto any = [&] { return nodes[random() % nodes.size()]; };
        const auto changeRandomEdge = [&] {
            const Ref<Node> node = random() % 3 == 0 ? nodes[0] : any();
            switch (random() % 6) {
            case 0: node->child = any(); break;
            case 1: node->child = nullptr; break;
            case 2: node->items.append(any()); break;
            case 3:
                node->items = random() % 2 == 0 ? std::vector{any(), any()} : std::vector<Ref<Node>>();
                break;
            default: node->items.remove(0, node->items().empty() ? 0 : 1);
            }
        };
        std::size_t received = 0;
        Subscription subscription = observeGraph(
            nodes[0], [&](const Change& change) { received += change.keyPath() == "v" ? 1U : 0U; });
        for (int step = 0; step < 100; ++step) {
            random() % 5 != 0 ? changeRandomEdge() : batchChanges([&] {
                for (int i = 0; i < 4; ++i)
                    changeRandomEdge();
            });
            const Ref<Node> edited = any();
            edited->v += 1;
            ASSERT_EQ(std::exchange(received, 0), findReachableNodes(*nodes[0]).count(&*edited))
                << "seed " << seed << ", step " << step;
        }
        subscription.cancel();
        for (const Ref<Node>& node : nodes) { // Breaks the retain cycles.
            node->child = nullptr;
            node->items = std::vector<Ref<Node>>();
        }
    }
}

TEST(ObservingGraphs, RemovedObjectIsUnobservedUnlessBatchAddsItAgain) {
    const auto root = make<Node>();
    root->items = std::vector{make<Node>(), make<Node>(), make<Node>()};
    const Ref<Node> item = root->items()[0];
    Lines keys;
    const Subscription subscription =
        observeGraph(root, [&](const Change& change) { keys.push_back(change.keyPath()); });
    batchChanges([&] {
        root->items.remove(0);
        item->v = 1;
        root->child = item;
    });
    const Ref<Node> removed = root->items()[0];
    root->items.remove(0);
    EXPECT_EQ(keys, (Lines{"items", "v", "child", "items"}));
    EXPECT_EQ(classOf(removed), Class::of<Node>());
}

} // namespace observing_graphs_tests
