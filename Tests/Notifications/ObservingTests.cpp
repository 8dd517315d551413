#include "ObservedModels.h"
#include "Support/Errors.h"

namespace observing_tests {

using namespace observed;

TEST(Observing, SubclassesOnlyObservedInstance) {
    const auto node = make<Node>();
    const auto other = make<Node>();
    const std::string described = node->description();
    int calls = 0;
    Subscription first = observe(node, &Node::v, [&] { ++calls; });
    Subscription second = observe(node, &Node::name, [] {});
    EXPECT_EQ(classOf(node).name(), "KVONotifying_ObservedNode");
    EXPECT_EQ(node->objectClass(), Class::of<Node>());
    EXPECT_TRUE((send<"_isKVOA", bool>(node)));
    EXPECT_EQ(node->description(), described);
    EXPECT_EQ(classOf(other), Class::of<Node>());
    other->v = 1;
    node->v = 1;
    first.cancel();
    node->v = 2;
    EXPECT_EQ(calls, 1);
    EXPECT_NE(classOf(node), Class::of<Node>());
    second.cancel();
    EXPECT_EQ(classOf(node), Class::of<Node>());
}

class Clashing : public Object {
    CAROB_CLASS_AS(Clashing, Object, "ObservedClashing")
public:
    CAROB_PROPERTY(v, int);
};
class SubclassNameOwner : public Object {
    CAROB_CLASS_AS(SubclassNameOwner, Object, "KVONotifying_ObservedClashing")
};

TEST(Observing, ToleratesSubclassNameCollision) {
    const auto object = make<Clashing>();
    int received = 0;
    const Subscription subscription = observe(object, &Clashing::v, [&](int value) { received = value; });
    object->v = 4;
    EXPECT_EQ(received, 4);
    EXPECT_EQ(Class::named("KVONotifying_ObservedClashing"), Class::of<SubclassNameOwner>());
}

template <class P> void expectOldAndNew(P Assorted::* property, const typename P::Value& value) {
    using T = typename P::Value;
    const auto object = make<Assorted>();
    std::vector<T> received;
    const auto record = [&](const T& oldValue, const T& newValue) {
        received.insert(received.end(), {oldValue, newValue});
    };
    const Subscription first = observe(object, property, record);
    (*object).*property = value;
    const Subscription second = observe(object, property, record);
    (*object).*property = T();
    EXPECT_TRUE((received == std::vector<T>{T(), value, value, T(), value, T()})) << P::key();
}

TEST(Observing, ReportsValuesOfEveryType) {
    expectOldAndNew(&Assorted::flag, true);
    expectOldAndNew(&Assorted::ratio, 1.5F);
    expectOldAndNew(&Assorted::big, ~std::uint64_t{0});
    expectOldAndNew(&Assorted::level, Level::high);
    expectOldAndNew(&Assorted::spot, Spot{1, 2});
    expectOldAndNew(&Assorted::maybe, 3);
    expectOldAndNew(&Assorted::wait, std::chrono::seconds(9));
    expectOldAndNew(&Assorted::scores, {{"a", 1}});
    expectOldAndNew(&Assorted::shared, 7);
}

TEST(Observing, ObservesCustomAccessors) {
    const auto dial = make<Dial>();
    Log log;
    const Subscription subscription = observe(dial, "angle", log.handler());
    dial->setAngle(370);
    EXPECT_ERROR(validation, "negative", dial->setAngle(-1));
    dial->setValueForKey("angle", 20);
    EXPECT_EQ(log.take(), (Lines{"angle 0>10", "angle 10>20"}));
}

TEST(Observing, ReportsIvarSetByKey) {
    const auto object = make<Assorted>();
    Log log;
    const Subscription subscription = observe(object, "hidden", log.handler());
    object->setValueForKey("hidden", 5);
    EXPECT_EQ(log.take(), Lines{"hidden 0>5"});
}

TEST(Observing, RejectsUnobservableKeys) {
    const auto node = make<Node>();
    Log log;
    EXPECT_ERROR(undefinedKey, "nmae", (void)observe(node, "nmae", log.handler()));
    EXPECT_ERROR(undefinedKey, "nmae", (void)observe(node, "child.child.nmae", log.handler()));
    EXPECT_ERROR(undefinedKey, "nmae", (void)observe(node, "items.@sum.nmae", log.handler()));
    EXPECT_THROW((void)observe(node, "items.@total.v", log.handler()), Error);
    EXPECT_ERROR(syntax, "", (void)observe(node, "child..v", log.handler()));
    EXPECT_ERROR(nilValue, "observe", (void)observe(Ref<Node>(), &Node::v, [] {}));
    EXPECT_ERROR(typeMismatch, "", (void)observe(node, &Assorted::flag, [] {}));
    EXPECT_ERROR(unsupported, "observe", (void)observe(MutableArray(), "key", log.handler()));
    EXPECT_ERROR(invalidArgument, "prior", (void)observe(node, &Node::v, [](int) {}, {.prior = true}));
    EXPECT_EQ(classOf(node), Class::of<Node>());
}

TEST(Observing, AppliesOptions) {
    const auto node = make<Node>(1);
    Log log;
    const auto received = [&](const char* path, const ObserveOptions& options) {
        node->v = 1;
        const Subscription subscription = observe(node, path, log.handler(), options);
        node->v = 1;
        node->v = 2;
        return log.take();
    };
    node->parent = node;
    for (const std::string path : {"v", "parent.v"}) {
        EXPECT_EQ(received(path.c_str(), {.initial = true, .skipEqual = true}),
                  (Lines{path + " nil>1", path + " 1>2"}));
        EXPECT_EQ(received(path.c_str(), {.oldValue = false}), (Lines{path + " nil>1", path + " nil>2"}));
        EXPECT_EQ(received(path.c_str(), {.newValue = false}), (Lines{path + " 1>nil", path + " 1>nil"}));
        EXPECT_EQ(
            received(path.c_str(), {.prior = true}),
            (Lines{"prior " + path + " 1>nil", path + " 1>1", "prior " + path + " 1>nil", path + " 1>2"}));
    }
}

TEST(Observing, NestedWritesArriveInOrder) {
    const auto node = make<Node>();
    Ints first;
    Ints second;
    const Subscription clamp = observe(node, &Node::v, [&](int oldValue, int newValue) {
        first.insert(first.end(), {oldValue, newValue});
        if (newValue > 10)
            node->v = 10;
    });
    const Subscription mirror = observe(node, &Node::v, [&](int oldValue, int newValue) {
        second.insert(second.end(), {oldValue, newValue});
    });
    node->v = 50;
    EXPECT_EQ(first, (Ints{0, 50, 50, 10}));
    EXPECT_EQ(second, first);
}

TEST(Observing, CallbackMayCancelObserveAndRelease) {
    for (const bool isAlone : {true, false}) {
        auto node = make<Node>();
        const Weak<Node> weak = node;
        Lines calls;
        Subscription later;
        Subscription added;
        Subscription last;
        const Subscription first = observe(node, &Node::v, [&] {
            later.cancel();
            added = observe(node, &Node::v, [&] { calls.emplace_back("added"); });
            node = nullptr;
        });
        if (!isAlone) {
            later = observe(node, &Node::v, [&] { calls.emplace_back("later"); });
            last = observe(node, &Node::v, [&] { calls.emplace_back("last"); });
        }
        node->v = 1;
        EXPECT_EQ(calls, isAlone ? Lines{} : Lines{"last"});
        EXPECT_TRUE(weak.isExpired());
        EXPECT_FALSE(first.isActive());
    }
}

TEST(Observing, RethrowsAfterAllObservers) {
    const auto node = make<Node>();
    int received = 0;
    const Subscription failing = observe(node, &Node::v, [] { throw Error(ErrorCode::validation, "no"); });
    EXPECT_ERROR(validation, "no", node->v = 2);
    const Subscription working = observe(node, &Node::v, [&](int value) { received = value; });
    EXPECT_ERROR(validation, "no", node->v = 3);
    EXPECT_EQ(received, 3);
}

TEST(Observing, CoexistsWithInstanceHook) {
    for (const int order : {0, 1, 2, 3}) {
        const auto node = make<Node>();
        Ints calls{0, 0};
        Subscription both[2];
        for (const int which : {order & 1, 1 - (order & 1)})
            both[which] = which ? hookAfter(node, "setV:", [&](Invocation&) { ++calls[1]; })
                                : observe(node, &Node::v, [&] { ++calls[0]; });
        node->v = 1;
        const auto cancelledIndex = static_cast<std::size_t>(order / 2);
        both[cancelledIndex].cancel();
        node->v = 2;
        EXPECT_EQ(calls[cancelledIndex], 1);
        EXPECT_EQ(calls[1 - cancelledIndex], 2);
        both[1 - cancelledIndex].cancel();
        EXPECT_EQ(classOf(node), Class::of<Node>());
    }
}

TEST(Observing, RunsClassHookAddedLater) {
    const auto node = make<Node>();
    int received = 0;
    const Subscription subscription = observe(node, &Node::v, [&](int value) { received = value; });
    node->v = 1;
    const Subscription hook =
        hookBefore(Class::of<Node>(), "setV:", [](Invocation& call) { call.setArgument(0, 9); });
    node->v = 2;
    EXPECT_EQ(received, 9);
}

TEST(Observing, DeliversCopiesOnRunLoop) {
    RunLoop loop;
    const auto node = make<Node>();
    Lines names;
    Log log;
    Subscription typed = observe(node, &Node::name,
                                 [&](const std::string& oldValue, const std::string& newValue) {
                                     names.push_back(oldValue + ">" + newValue);
                                 },
                                 {.delivery = loop});
    const Subscription boxed = observe(node, "tags", log.handler(), {.delivery = loop});
    node->name = "a";
    node->name = "b";
    node->tags.append("x");
    node->tags.remove(0);
    EXPECT_EQ(names, Lines{});
    loop.runUntilIdle();
    node->name = "c";
    typed.cancel();
    loop.runUntilIdle();
    EXPECT_EQ(names, (Lines{">a", "a>b"}));
    EXPECT_EQ(log.take(), (Lines{"tags nil>[x]", "tags [x]>nil"}));
}

TEST(Observing, ObserversRunInOrderAdded) {
    const auto node = make<Node>();
    std::string log;
    const auto mark = [&](char letter) {
        return [&, letter](const Change& change) {
            log += letter + (change.isPrior() ? "" : describe(change.newValue()));
            if (letter == 'b' && change.newValue() == Id(9))
                node->v = 5;
        };
    };
    const Subscription subscriptions[]{observe(node, "v", mark('a'), {.prior = true}),
                                       observeAllKeys(node, mark('b'), {.prior = true}),
                                       observe(node, "v", mark('c')), observeAllKeys(node, mark('d'))};
    node->v = 1;
    EXPECT_EQ(std::exchange(log, ""), "ab"
                                      "a1b1c1d1");
    node->v = 9;
    EXPECT_EQ(log, "ab"
                   "a9b9c9d9"
                   "ab"
                   "a5b5c5d5");
}

class Counter : public Object {
    CAROB_CLASS_AS(Counter, Object, "ObservedCounter")
public:
    CAROB_METHOD(int, level, ()) { return ++reads; }
    CAROB_METHOD(void, setLevel, (int)) {}

    int reads = 0;
};

TEST(Observing, ReadsOldValueOnlyIfRequested) {
    const auto counter = make<Counter>();
    const auto addObserverEntry = [&](bool needsOldValue) {
        return observe(counter, "level", [](const Change&) {}, {.oldValue = needsOldValue});
    };
    const auto countReadsPerWrite = [&] {
        counter->reads = 0;
        counter->setLevel(0);
        return counter->reads;
    };
    Subscription first = addObserverEntry(false);
    Subscription second = addObserverEntry(true);
    EXPECT_EQ(countReadsPerWrite(), 2);
    first.cancel();
    first = addObserverEntry(true);
    const Subscription third = addObserverEntry(false);
    second.cancel();
    EXPECT_EQ(countReadsPerWrite(), 2);
    first.cancel();
    EXPECT_EQ(countReadsPerWrite(), 1);
}

class Bag : public Object {
    CAROB_CLASS_AS(Bag, Object, "ObservedBag")
public:
    CAROB_METHOD(Id, valueForUndefinedKey, (const std::string& key)) { return key; }
};

TEST(Observing, DistinguishesManyKeys) {
    const auto bag = make<Bag>();
    Log log;
    Lines expected;
    for (int round = 0; round < 2; ++round)
        for (int i = 0; i < 40; ++i)
            observe(bag, "key" + std::to_string(i), log.handler(), {.oldValue = false}).detach();
    for (int i = 0; i < 50; ++i) {
        const std::string key = "key" + std::to_string(i);
        changeValueForKey(bag, key, [] {});
        expected.insert(expected.end(), i < 40 ? 2 : 0, key + " nil>" + key);
    }
    EXPECT_EQ(log.take(), expected);
}

TEST(Observing, CancelsAfterLoopIsDestroyed) {
    const auto node = make<Node>();
    const Subscription subscription = observe(node, &Node::v, [] {}, {.delivery = RunLoopThread().loop()});
    node->v = 1;
    EXPECT_FALSE(subscription.isActive());
}

TEST(ObservingAtScale, ManyObserversRunOnceInOrder) {
    const auto node = make<Node>();
    std::vector<Subscription> subscriptions(100'000);
    std::size_t inOrder = 0;
    for (std::size_t i = 0; i < subscriptions.size(); ++i)
        subscriptions[i] = observe(node, &Node::v, [&inOrder, i] { inOrder += inOrder == i ? 1 : 0; });
    node->v = 1;
    EXPECT_EQ(inOrder, subscriptions.size());
    subscriptions.clear();
    EXPECT_EQ(classOf(node), Class::of<Node>());
}

} // namespace observing_tests
