#include "ObservedModels.h"
#include "Support/Errors.h"

#include <thread>

namespace manual_change_tests {

using namespace observed;

TEST(ManualChanges, ManualKeysNeedExplicitCalls) {
    const auto dial = make<Dial>();
    Log log;
    const Subscription quiet = observe(dial, "quiet", log.handler());
    const Subscription muted = observe(dial, "muted", log.handler());
    dial->quiet = 1;
    dial->muted = 1;
    EXPECT_EQ(log.take(), Lines{});

    dial->willChangeValueForKey("quiet");
    dial->willChangeValueForKey("muted");
    dial->willChangeValueForKey("quiet");
    dial->quiet = 2;
    dial->muted = 3;
    dial->didChangeValueForKey("quiet");
    dial->didChangeValueForKey("quiet");
    dial->didChangeValueForKey("muted");
    dial->didChangeValueForKey("muted");
    changeValueForKey(dial, "quiet", [&] { dial->quiet.store(4); });
    EXPECT_EQ(log.take(), (Lines{"quiet 1>2", "muted 1>3", "quiet 2>4"}));
}

TEST(ManualChanges, UnpairedWillChangeRetainsNothing) {
    for (const bool isOnThisThread : {true, false}) {
        auto node = make<Node>();
        node->child = make<Node>();
        const Weak<Node> weak[]{node, node->child()};
        const Subscription subscription = observe(node, "child", [](const Change&) { FAIL(); });
        const auto open = [&] { node->willChangeValueForKey("child"); };
        isOnThisThread ? open() : std::thread(open).join();
        node = nullptr;
        EXPECT_TRUE(weak[0].isExpired() && weak[1].isExpired());
        EXPECT_FALSE(subscription.isActive());
    }
}

TEST(ManualChanges, PathSurvivesUnpairedWillChange) {
    const auto root = make<Node>();
    root->child = make<Node>(1);
    Log log;
    const Subscription subscription = observe(root, "child.v", log.handler(), {.oldValue = false});
    root->child->willChangeValueForKey("v");
    root->child = make<Node>(2);
    root->child->v = 3;
    EXPECT_EQ(log.take(), (Lines{"child.v nil>2", "child.v nil>3"}));
}

TEST(ManualChanges, ReleasedObjectLivesUntilDidChange) {
    auto node = make<Node>();
    const Weak<Node> weak = node;
    Node& same = *node;
    const Subscription subscription =
        observe(node, "v", [&](const Change&) { node = nullptr; }, {.prior = true});
    same.willChangeValueForKey("v");
    ASSERT_FALSE(weak.isExpired());
    same.didChangeValueForKey("v");
    EXPECT_TRUE(weak.isExpired());
}

TEST(ManualChanges, SetterInsidePairIsDeferred) {
    const auto node = make<Node>();
    Ints received;
    const Subscription subscription = observe(node, &Node::v, [&](int oldValue, int newValue) {
        received.insert(received.end(), {oldValue, newValue});
    });
    node->willChangeValueForKey("v");
    node->v = 1;
    node->v = 2;
    node->didChangeValueForKey("v");
    node->v = 3;
    EXPECT_EQ(received, (Ints{0, 2, 2, 3}));
}

TEST(ManualChanges, BatchReportsEachKeyOnce) {
    const auto node = make<Node>();
    node->child = make<Node>(1);
    Log log;
    const Subscription subscriptions[]{observe(node, "v", log.handler()),
                                       observe(node, "tags", log.handler()),
                                       observe(node, "child.v", log.handler())};
    batchChanges([&] {
        node->v = 1;
        node->tags.append("a");
        batchChanges([&] { node->tags.append("b"); });
        node->child->v = 2;
        node->child = make<Node>(3);
        node->child->v = 4;
        node->v = 2;
        EXPECT_EQ(log.take(), Lines{});
    });
    EXPECT_EQ(log.take(), (Lines{"v 0>2", "tags []>[a,b]", "child.v 1>4"}));
    EXPECT_ERROR(validation, "stop", batchChanges([&] {
                     node->child->v = 5;
                     throw Error(ErrorCode::validation, "stop");
                 }));
    EXPECT_EQ(log.take(), Lines{"child.v 4>5"});
}

TEST(ManualChanges, BatchCopiesMutableOldValue) {
    const auto object = make<Assorted>();
    std::size_t oldSize = 9;
    const Subscription subscription =
        observe(object, "list", [&](const Change& change) { oldSize = change.oldValue().as<Array>().size(); },
                {.skipEqual = true});
    batchChanges([&] { object->list.append(1); });
    EXPECT_EQ(oldSize, 0U);
}

} // namespace manual_change_tests
