// The depth of nested changes, and the work that observing does for each change.

#include "ObservedModels.h"
#include "Support/Errors.h"
#include "Support/SmallStack.h"

#include <random>

namespace observing_limits_tests {

using namespace observed;

TEST(ObservingRecursion, ObserverThatAlwaysWritesThrowsCycle) {
    const auto expectCycle = [](int observerCount, const std::function<void(Node&)>& write) {
        const auto node = make<Node>();
        std::vector<Subscription> subscriptions;
        for (int i = 0; i < observerCount; ++i)
            for (const char* key : {"v", "name", "tags"})
                subscriptions.push_back(observe(node, key, [&](const Change&) { write(*node); }));
        EXPECT_ERROR(cycle, "nested", write(*node));

        subscriptions.clear();
        int received = 0;
        subscriptions.push_back(observe(node, &Node::name, [&] { node->v = 7; }));
        subscriptions.push_back(observe(node, &Node::v, [&](int value) { received = value; }));
        node->name = "recovered";
        EXPECT_EQ(received, 7);
    };
    expectCycle(1, [](Node& node) { node.v += 1; });
    onSmallStack([&] {
        for (const int observerCount : {1, 3}) {
            expectCycle(observerCount, [](Node& node) { node.v += 1; });
            expectCycle(observerCount, [](Node& node) { node.name = "a"; });
            expectCycle(observerCount, [](Node& node) { node.tags.append("a"); });
            expectCycle(observerCount, [](Node& node) { batchChanges([&] { node.v += 1; }); });
            expectCycle(observerCount, [](Node& node) {
                node.willChangeValueForKey("v");
                node.didChangeValueForKey("v");
            });
        }
    });
}

TEST(ObservingRecursion, BindingChainCompletesOrThrowsCycle) {
    const auto writeThroughChain = [](std::size_t length) {
        std::vector<Ref<Node>> nodes{make<Node>()};
        while (nodes.size() < length) {
            nodes.push_back(make<Node>());
            bindOneWay(nodes.back(), "v", nodes[nodes.size() - 2], "v").detach();
        }
        nodes.front()->v = 1;
        return nodes.back()->v();
    };
    EXPECT_EQ(writeThroughChain(300), 1);
    onSmallStack([&] { EXPECT_ERROR(cycle, "nested", writeThroughChain(10'000)); });
}

int scoreReadCount = 0;
int traversalCount = 0;

class Entry : public Object {
    CAROB_CLASS_AS(Entry, Object, "ObservedEntry")
public:
    explicit Entry(Id value = 0) : score_(std::move(value)) {}

    CAROB_METHOD(Id, score, () const) { return ++scoreReadCount, score_; }
    CAROB_METHOD(void, setScore, (const Id& value)) { score_ = value; }

private:
    Id score_;
};

class Ledger : public Object {
    CAROB_CLASS_AS(Ledger, Object, "ObservedLedger")
public:
    CAROB_PROPERTY(entries, std::vector<Ref<Entry>>);
    CAROB_PROPERTY(archived, std::vector<Ref<Entry>>);
    CAROB_PROPERTY(list, MutableArray);
    CAROB_PROPERTY(next, Ref<Ledger>);
    CAROB_PROPERTY(amounts, std::vector<double>);
    CAROB_PROPERTY(spots, std::vector<Spot>);
    CAROB_PROPERTY(codes, std::set<int>);
    CAROB_PROPERTY(byName, std::map<std::string, Ref<Entry>>);

    // Every traversal of the graph reads this to-many key.
    CAROB_METHOD(Array, probes, ()) { return ++traversalCount, Array(); }
    CAROB_METHOD(void, removeObjectFromProbesAtIndex, (std::size_t)) {}
};

TEST(ObservingCost, AggregatesReadOnlyChangedElements) {
    constexpr int count = 200;
    for (const std::string name : {"@sum", "@avg", "@min", "@max"}) {
        for (const double step : {1.0, 0.1}) {
            const auto root = make<Ledger>();
            root->next = make<Ledger>();
            const std::string path = "next.entries." + name + ".score";
            Id reported;
            const Subscription subscription =
                observe(root, path, [&](const Change& change) { reported = change.newValue(); });
            scoreReadCount = 0;
            for (int i = 0; i < count; ++i)
                root->next->entries.append(make<Entry>(step == 1 ? Id(i) : Id(i * step)));
            if (step == 1) {
                for (std::size_t i = 1; i < count - 1; ++i)
                    root->next->entries()[i]->setScore(5);
                for (int i = 0; i < count / 2; ++i)
                    root->next->entries.remove(1);
            }
            EXPECT_LT(scoreReadCount, 10 * count) << path;
            EXPECT_EQ(reported, root->valueForKeyPath(path)) << path;
        }
    }
}

TEST(ObservingCost, AggregatesSupportEveryContainer) {
    const auto ledger = make<Ledger>();
    std::map<std::string, Id> reported;
    std::vector<Subscription> subscriptions;
    for (const char* path : {"amounts.@sum", "spots.@avg.x", "codes.@max", "byName.@sum.score"})
        subscriptions.push_back(observe(
            ledger, path, [&](const Change& change) { reported[change.keyPath()] = change.newValue(); }));
    for (int i = 1; i <= 12; ++i) {
        ledger->amounts.insert(i % 3 == 0 ? 0 : ledger->amounts().size(), 0.1 * i);
        ledger->spots.append({0.1 * i, 0});
        ledger->codes.insert(i);
        ledger->byName.replace(std::to_string(i % 5), make<Entry>(i));
        if (i % 4 == 0) {
            ledger->amounts.remove(1);
            ledger->spots.modify(0, [](Spot& spot) { spot.x += 1; });
            ledger->codes.remove(i);
            ledger->byName.remove("1");
        }
        ASSERT_EQ(reported.size(), 4U);
        for (const auto& [path, value] : reported)
            EXPECT_EQ(value, ledger->valueForKeyPath(path)) << path << ", step " << i;
    }
}

TEST(ObservingCost, AggregateDetectsUnreportedAppend) {
    const auto ledger = make<Ledger>();
    const auto unreported = make<Entry>(2);
    Log log;
    const Subscription subscription = observe(ledger, "list.@sum.score", log.handler(), {.oldValue = false});
    ledger->list.append(make<Entry>(1));
    ledger->list().append(unreported);
    ledger->list.append(make<Entry>(4));
    unreported->setScore(8);
    EXPECT_EQ(log.take(),
              (Lines{"list.@sum.score nil>1", "list.@sum.score nil>7", "list.@sum.score nil>13"}));
}

TEST(ObservingCost, AggregatesMatchKeyValueCodingUnderRandomChanges) {
    const Lines paths{"items.@sum.v",
                      "items.@avg.v",
                      "items.@max.v",
                      "items.@min.child.v",
                      "child.items.@sum.child.v",
                      "items.@sum.items.@count",
                      "items.v",
                      "items[1].v",
                      "items.@lastObject.v"};
    for (unsigned seed = 1; seed <= 8; ++seed) {
        std::mt19937 random(seed);
        std::vector<Ref<Node>> nodes(6);
        for (Ref<Node>& node : nodes)
            node = make<Node>();
        const auto pickNode = [&] { return nodes[random() % nodes.size()]; };
        const auto mutate = [&] {
            const Ref<Node> node = random() % 2 == 0 ? nodes[0] : pickNode();
            const std::size_t size = node->items().size();
            switch (random() % 8) {
            case 0: node->child = pickNode(); break;
            case 1: node->items.append(pickNode()); break;
            case 2: node->items.insert(random() % (size + 1), pickNode()); break;
            case 3: node->items.remove(0, random() % (size + 1)); break;
            case 4: size == 0 ? void() : node->items.replace(random() % size, pickNode()); break;
            default: pickNode()->v = static_cast<int>(random() % 9);
            }
        };
        const auto readPath = [&](const std::string& path) {
            const bool isPastEnd = path == "items[1].v" && nodes[0]->items().size() < 2;
            return isPastEnd ? Id() : nodes[0]->valueForKeyPath(path);
        };
        std::vector<Subscription> subscriptions;
        subscriptions.push_back(observe(nodes[0], &Node::items, [&] { // Nests a change in another.
            if (random() % 4 == 0)
                pickNode()->v += 1;
        }));
        std::map<std::string, Id> reported;
        for (const std::string& path : paths)
            subscriptions.push_back(observe(
                nodes[0], path, [&](const Change& change) { reported[change.keyPath()] = change.newValue(); },
                {.initial = true}));
        for (int step = 0; step < 120 && !HasFailure(); ++step) {
            random() % 8 != 0 ? mutate() : batchChanges([&] { mutate(), mutate(); });
            for (const std::string& path : paths)
                EXPECT_EQ(reported[path], readPath(path)) << path << ", seed " << seed << ", step " << step;
        }
        subscriptions.clear();
        for (const Ref<Node>& node : nodes) {
            EXPECT_EQ(classOf(node), Class::of<Node>());
            node->child = nullptr;
            node->items = std::vector<Ref<Node>>();
        }
    }
}

TEST(ObservingCost, RemovedElementIsUnlinkedWithLastOccurrence) {
    const auto root = make<Node>();
    const auto item = make<Node>();
    const Subscription subscription = observe(root, "items.v", [](const Change&) {});
    root->items.append(item);
    root->items.append(item);
    root->items.remove(0);
    EXPECT_NE(classOf(item), Class::of<Node>());
    root->items.remove(0);
    EXPECT_EQ(classOf(item), Class::of<Node>());
}

TEST(ObservingCost, MovingBetweenListsDoesNotTraverseGraph) {
    const auto root = make<Ledger>();
    root->next = make<Ledger>();
    for (int i = 0; i < 300; ++i)
        root->entries.append(make<Entry>());
    int editCount = 0;
    const Subscription subscription =
        observeGraph(root, [&](const Change& change) { editCount += change.keyPath() == "score" ? 1 : 0; });
    traversalCount = 0;
    for (int i = 0; i < 50; ++i) {
        const Ref<Entry> entry = root->entries()[0];
        const auto edit = [&] { changeValueForKey(entry, "score", [&] { entry->setScore(editCount + 1); }); };
        root->archived.append(entry);
        root->entries.remove(0);
        edit();
        root->next->entries.append(entry);
        root->archived.remove(0);
        edit();
        root->next->entries.remove(0);
        edit();
    }
    EXPECT_EQ(editCount, 100);
    EXPECT_EQ(traversalCount, 0);
}

} // namespace observing_limits_tests
