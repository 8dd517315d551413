#include "ObservedModels.h"

#include <gtest/gtest.h>

#include <functional>
#include <stdexcept>

namespace observing_paths_tests {

using namespace observed;

TEST(ObservingPaths, EachPathHasOwnOldValue) {
    const auto node = make<Node>();
    const auto oldValue = make<Node>(1);
    node->child = oldValue;
    Log log;
    Id oldChild;
    const Subscription link =
        observe(node, "child", [&](const Change& change) { oldChild = change.oldValue(); });
    const Subscription leaf = observe(node, "child.v", log.handler());
    node->child = make<Node>(2);
    EXPECT_EQ(oldChild.word(), oldValue.word());
    oldValue->v = 9;
    node->child->v = 3;
    EXPECT_EQ(log.take(), (Lines{"child.v 1>2", "child.v 2>3"}));
    EXPECT_EQ(classOf(oldValue), Class::of<Node>());
}

TEST(ObservingPaths, FollowsNilIntermediateValues) {
    const auto node = make<Node>();
    Log log;
    observe(node, "child.child.v", log.handler()).cancel();
    EXPECT_EQ(classOf(node), Class::of<Node>());
    const Subscription subscription = observe(node, "child.child.v", log.handler(), {.skipEqual = true});
    node->child = make<Node>();
    node->child->child = make<Node>(1);
    node->child = nullptr;
    EXPECT_EQ(log.take(), (Lines{"child.child.v nil>1", "child.child.v 1>nil"}));
}

TEST(ObservingPaths, ReachesThroughCollections) {
    const auto node = make<Node>();
    const auto first = make<Node>(1);
    node->items = std::vector{first, first};
    Log log;
    const Subscription subscriptions[]{observe(node, "items.@sum.v", log.handler()),
                                       observe(node, "items.@count", log.handler()),
                                       observe(node, "items.2.v", log.handler(), {.skipEqual = true})};
    first->v = 2;
    EXPECT_EQ(log.take(), Lines{"items.@sum.v 2>4"});
    node->items.append(make<Node>(10));
    EXPECT_EQ(log.take(), (Lines{"items.@sum.v 4>14", "items.@count 2>3", "items.2.v nil>10"}));
    node->items.remove(0, 2);
    EXPECT_EQ(log.take(), (Lines{"items.@sum.v 14>10", "items.@count 3>1", "items.2.v 10>nil"}));
    first->v = 3;
    EXPECT_EQ(log.take(), Lines{});
}

TEST(ObservingPaths, ReportsElementPropertyChange) {
    const auto node = make<Node>();
    node->items.append(make<Node>());
    node->items()[0]->name = "a";
    Log log;
    const Subscription subscription = observe(node, "items.name", log.handler());
    node->items()[0]->name = "b";
    EXPECT_EQ(log.take(), Lines{"items.name [a]>[b]"});
}

TEST(ObservingPaths, ReachesIntoMapsAndStructs) {
    const auto object = make<Assorted>();
    Log log;
    const Subscription subscriptions[]{observe(object, "byName.li.v", log.handler()),
                                       observe(object, "spot.x", log.handler())};
    object->byName.insert("li", make<Node>(1));
    object->byName().at("li")->v = 2;
    object->spot.modify([](Spot& spot) { spot.x = 1.5; });
    EXPECT_EQ(log.lines[0], "byName.li.v nil>1");
    EXPECT_EQ(log.lines[1], "byName.li.v 1>2");
    EXPECT_TRUE(log.lines.at(2).ends_with(">1.5"));
}

TEST(ObservingPaths, ForwardsIndexesOfLastKey) {
    const auto node = make<Node>();
    node->child = make<Node>();
    Change last;
    const Subscription subscription =
        observe(node, "child.tags", [&](const Change& change) { last = change; });
    node->child->tags.append("a");
    EXPECT_EQ(last.elements(), (CollectionChange{ChangeKind::insertion, 0, 1}));
    EXPECT_EQ(last.object().word(), node.word());
    EXPECT_EQ(last.newValue(), Array{"a"});
}

class Picker : public Node {
    CAROB_CLASS_AS(Picker, Node, "ObservedPicker")
public:
    CAROB_COMPUTED(selected, Ref<Node>, DependsOn<"items", "v">) {
        return static_cast<std::size_t>(v()) < items().size() ? items()[static_cast<std::size_t>(v())]
                                                              : nullptr;
    }
    CAROB_COMPUTED(twice, int, DependsOn<"child.v", "thrice">) { return child() ? 2 * child->v() : 0; }
    CAROB_COMPUTED(thrice, int, DependsOn<"child.v", "twice">) { return child() ? 3 * child->v() : 0; }
    CAROB_METHOD(std::string, label, () const) { return name() + std::to_string(v()); }
    CAROB_CLASS_METHOD(Lines, keyPathsForValuesAffectingValueForKey, (const std::string& key)) {
        return key == "label" ? Lines{"name"} : Lines{};
    }
};

class SubPicker : public Picker {
    CAROB_CLASS_AS(SubPicker, Picker, "ObservedSubPicker")
public:
    CAROB_CLASS_METHOD(Lines, keyPathsForValuesAffectingValueForKey, (const std::string&)) { return {}; }
    CAROB_CLASS_METHOD(Lines, keyPathsForValuesAffectingLabel, ()) { return {"v"}; }
};

TEST(DependentKeys, PathFollowsDerivedKey) {
    const auto picker = make<Picker>();
    picker->items = std::vector{make<Node>(10), make<Node>(20)};
    Log log;
    const Subscription subscription = observe(picker, "selected.v", log.handler());
    picker->v = 1;
    picker->items()[0]->v = 11;
    picker->items()[1]->v = 21;
    EXPECT_EQ(log.take(), (Lines{"selected.v 10>20", "selected.v 20>21"}));
}

TEST(DependentKeys, CyclicDependenciesReportOnce) {
    const auto picker = make<Picker>();
    Log log;
    std::vector<int> typed;
    const Subscription twice = observe(picker, "twice", log.handler());
    const Subscription thrice = observe(picker, &Picker::thrice, [&](int oldValue, int newValue) {
        typed.insert(typed.end(), {oldValue, newValue});
    });
    picker->child = make<Node>(1);
    picker->child->v = 2;
    EXPECT_EQ(log.take(), (Lines{"twice 0>2", "twice 2>4"}));
    EXPECT_EQ(typed, (std::vector{0, 3, 3, 6}));
}

TEST(DependentKeys, SubclassInheritsDependencies) {
    const auto picker = make<SubPicker>();
    Log log;
    const Subscription subscription = observe(picker, "label", log.handler());
    picker->name = "a";
    picker->v = 1;
    EXPECT_EQ(log.take(), (Lines{"label 0>a0", "label a0>a1"}));
}

TEST(ObservingAllKeys, ReportsStoredAndDependentProperties) {
    const auto picker = make<Picker>();
    picker->child = make<Node>();
    Log log;
    const Subscription subscription = observeAllKeys(picker, log.handler(), {.skipEqual = true});
    picker->name = "a";
    picker->v = 1;
    picker->child->v = 1;
    EXPECT_EQ(log.take(), (Lines{"name >a", "v 0>1", "twice 0>2", "thrice 0>3"}));
}

TEST(DirectWrites, MatchTransactions) {
    const ObserveOptions optionSets[]{{}, {.oldValue = false}, {.prior = true}, {.skipEqual = true}};
    for (const char* path : {"name", "child.v", "child.name", "twice", "selected.v", "items.@sum.v"}) {
        for (const ObserveOptions& options : optionSets) {
            Log logs[2];
            for (const bool forcesTransactions : {false, true}) {
                const auto picker = make<Picker>();
                const auto child = make<Node>();
                picker->child = child;
                picker->items.append(child);
                const ChangeHandler record = logs[forcesTransactions].handler();
                const auto recordAndWrite = [&](const Change& change) {
                    record(change);
                    if (!change.isPrior() && child->v() == 2)
                        child->v = 3;
                };
                const Subscription subscription = observe(picker, path, recordAndWrite, options);
                std::vector<Subscription> others;
                if (forcesTransactions)
                    for (const Id& object : {Id(picker), Id(child)})
                        others.push_back(observeAllKeys(object, [](const Change&) {}));
                for (const int value : {1, 1, 2, 4}) {
                    child->v = value;
                    child->name = std::string(20, static_cast<char>('a' + value));
                    picker->name = child->name();
                }
            }
            EXPECT_FALSE(logs[0].lines.empty()) << path;
            EXPECT_EQ(logs[0].lines, logs[1].lines) << path;
        }
    }
}

TEST(DirectWrites, CallbackMayReleaseEveryObject) {
    for (const char* path : {"name", "child.name"}) {
        auto root = make<Node>();
        root->child = make<Node>();
        Node& written = path[0] == 'n' ? *root : *root->child();
        const Subscription subscription = observe(root, path, [&](const Change& change) {
            if (change.newValue() == "last")
                root = nullptr;
        });
        written.name = "first";
        written.name = "last";
        EXPECT_FALSE(subscription.isActive());
    }
}

/// Runs `beforeRead` once, from the getter of a dependent key.
class GetterHook : public Node {
    CAROB_CLASS_AS(GetterHook, Node, "ObservedGetterHook")
public:
    CAROB_COMPUTED(negated, int, DependsOn<"v">) {
        if (const std::function<void()> hook = std::exchange(beforeRead, nullptr))
            hook();
        return -v();
    }

    mutable std::function<void()> beforeRead;
};

TEST(DirectWrites, GetterMayThrowOrAddObserver) {
    const auto node = make<GetterHook>();
    Log log;
    const Subscription subscription = observe(node, "negated", log.handler());
    node->v = 1;
    node->beforeRead = [] { throw std::runtime_error("getter"); };
    EXPECT_THROW(node->v = 2, std::runtime_error);
    Subscription added;
    node->beforeRead = [&] { added = observe(node, "v", log.handler()); };
    node->v = 3;
    EXPECT_EQ(log.take(), (Lines{"negated 0>-1", "negated -2>-3", "v 2>3"}));
}

TEST(DirectWrites, DependentKeyIsReportedBeforeNestedWrite) {
    const auto node = make<GetterHook>();
    Log log;
    const ChangeHandler record = log.handler();
    Subscription subscription;
    subscription = observeAllKeys(node, [&](const Change& change) {
        record(change);
        if (change.newValue() == 2)
            node->v = 3;
        else if (change.newValue() == 4)
            throw std::runtime_error("callback");
        else if (change.newValue() == 6)
            subscription.cancel();
    });
    node->v = 1;
    node->v = 2;
    EXPECT_THROW(node->v = 4, std::runtime_error);
    node->beforeRead = [] { throw std::runtime_error("getter"); };
    EXPECT_THROW(node->v = 5, std::runtime_error);
    node->v = 6;
    EXPECT_EQ(log.take(), (Lines{"v 0>1", "negated 0>-1", "v 1>2", "negated -1>-2", "v 2>3", "negated -2>-3",
                                 "v 3>4", "negated -3>-4", "v 4>5", "v 5>6"}));
}

TEST(ObservingPaths, CopiedChangeOwnsItsKeyPath) {
    const auto node = make<Node>();
    node->child = make<Node>();
    std::vector<Change> copies(1);
    {
        const Subscription subscription = observe(node, "child.v", [&](const Change& change) {
            copies[0] = change;
            copies.push_back(change);
        });
        node->child->v = 1;
    }
    EXPECT_EQ((Lines{copies[0].keyPath(), copies[1].keyPath()}), (Lines{"child.v", "child.v"}));
}

class ScaledNode : public Node {
    CAROB_CLASS_AS(ScaledNode, Node, "ObservedScaledNode")
public:
    CAROB_METHOD(int, getV, () const) { return 10 * v(); }
};

class LateGetterNode : public Node {
    CAROB_CLASS_AS(LateGetterNode, Node, "ObservedLateGetterNode")
};

TEST(ObservingPaths, CachedKeysFollowClassesAndMethods) {
    const auto root = make<Node>();
    root->child = make<Node>(1);
    Log log;
    const Subscription subscription = observe(root, "child.v", log.handler());
    root->child->v = 2;
    root->child->v = 3;
    root->child = make<ScaledNode>();
    root->child->v = 4;
    root->child = make<LateGetterNode>();
    root->child->v = 5;
    Class::of<LateGetterNode>().addMethod("getV", [](LateGetterNode&) { return -1; });
    root->child->v = 6;
    EXPECT_EQ(log.take(), (Lines{"child.v 1>2", "child.v 2>3", "child.v 3>0", "child.v 0>40", "child.v 40>0",
                                 "child.v 0>5", "child.v -1>-1"}));
}

TEST(ObservingAllKeys, NestedWriteKeepsOrderAcrossLists) {
    // Each letter adds an observer of all keys or of one key. The first observer writes the key again.
    for (const std::string_view kinds : {"aakk", "kkaa", "akak", "kaak"}) {
        const auto node = make<Node>();
        std::string log;
        std::vector<Subscription> subscriptions;
        Subscription added;
        for (std::size_t i = 0; i < kinds.size(); ++i) {
            const auto handler = [&, i](const Change& change) {
                log += std::to_string(i) + ":" + describe(change.newValue()) + " ";
                if (i != 0 || change.newValue() != 1)
                    return;
                added =
                    observe(node, &Node::v, [&](int value) { log += "k:" + std::to_string(value) + " "; });
                node->v = 2;
            };
            subscriptions.push_back(kinds[i] == 'a' ? observeAllKeys(node, handler)
                                                    : observe(node, "v", handler));
        }
        node->v = 1;
        EXPECT_EQ(log, "0:1 1:1 2:1 3:1 0:2 1:2 2:2 3:2 k:2 ") << kinds;
    }
}

} // namespace observing_paths_tests
