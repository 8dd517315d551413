#include "Fixtures.h"

#include <latch>
#include <memory>
#include <thread>

namespace subscription_tests {

using namespace fixtures;

Subscription onAdd(const Ref<DestructionCounter>& counter, const std::function<void()>& callback) {
    return hookBefore(counter, "add:", [callback](Invocation&) { callback(); });
}

TEST(Subscription, CallbackMayCancelAndSubscribe) {
    const auto counter = make<DestructionCounter>();
    Log log;
    Subscription first;
    Subscription second;
    Subscription added;
    first = onAdd(counter, [&] {
        first = {};
        second.cancel();
        added = onAdd(counter, [&] { log.emplace_back("added"); });
        log.emplace_back("first");
    });
    second = onAdd(counter, [&] { log.emplace_back("second"); });
    const Subscription third = onAdd(counter, [&] { log.emplace_back("third"); });
    counter->add(1);
    counter->add(1);
    EXPECT_THAT(log, ElementsAre("first", "third", "third", "added"));
}

TEST(Subscription, AssignmentCancelsAndDetachPersists) {
    auto counter = make<DestructionCounter>();
    const auto calls = std::make_shared<int>();
    Subscription subscription = onAdd(counter, [calls] { *calls += 1; });
    subscription = onAdd(counter, [calls] { *calls += 10; });
    subscription.detach();
    counter->add(1);
    EXPECT_EQ(*calls, 10);
    counter = nullptr;
    EXPECT_EQ(calls.use_count(), 1);
}

TEST(Subscription, ClosureDestructorMayCancelNextCallback) {
    const auto counter = make<DestructionCounter>();
    Log log;
    Subscription first;
    auto second = std::make_shared<Subscription>();
    first = onAdd(counter, [&, second] { first.cancel(); });
    *second = onAdd(counter, [&] { log.emplace_back("second"); });
    second.reset();
    const Subscription third = onAdd(counter, [&] { log.emplace_back("third"); });
    counter->add(1);
    EXPECT_THAT(log, ElementsAre("third"));
}

void expectCancelWaits(FunctionRef<void(Subscription&)> cancel) {
    const auto counter = make<DestructionCounter>();
    std::latch started(1);
    bool finished = false;
    Subscription subscription;
    subscription = onAdd(counter, [&] {
        started.count_down();
        while (subscription.isActive())
            std::this_thread::yield();
        for (int i = 0; i < 200; ++i) // Long enough for a cancel() that does not wait to be seen.
            std::this_thread::yield();
        finished = true;
    });
    const std::jthread caller([&] { counter->add(1); });
    started.wait();
    cancel(subscription);
    EXPECT_TRUE(finished);
}

TEST(Subscription, CancelWaitsForACallOnAnotherThread) {
    expectCancelWaits([](Subscription& subscription) { subscription.cancel(); });
}

TEST(Subscription, CancelWaitsInsideClosureMethod) {
    const Class cls = createSubclass(Class::of<Thing>());
    cls.addMethod("stop:", [](Thing&, Subscription& subscription) { subscription.cancel(); });
    expectCancelWaits([&](Subscription& subscription) { send<"stop:">(cls.instantiate(), subscription); });
}

TEST(Subscription, CancelInsideCallbackDoesNotWait) {
    const auto blocked = make<DestructionCounter>();
    const auto captured = std::make_shared<int>();
    std::latch started(1);
    std::latch cancelled(1);
    Subscription slow = onAdd(blocked, [&, captured] {
        started.count_down();
        cancelled.wait();
    });
    std::jthread caller([&] { blocked->add(1); });
    started.wait();
    const auto other = make<DestructionCounter>();
    const Subscription canceller = onAdd(other, [&] { slow.cancel(); });
    other->add(1);
    EXPECT_EQ(captured.use_count(), 2);
    cancelled.count_down();
    caller.join();
    EXPECT_EQ(captured.use_count(), 1);
}

TEST(Threads, SendsAreSafeDuringClassChanges) {
    const Class cls = createSubclass(Class::of<DestructionCounter>());
    const Class subclass = createSubclass(cls);
    cls.addMethod("plus:", [](DestructionCounter& self, int x) { return self.value + x; });
    const auto shared = cls.instantiate().as<DestructionCounter>();
    static const AssociationKey key;
    const auto use = [&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            ASSERT_EQ(Ref<DestructionCounter>(shared)->add(1), 8);
            ASSERT_EQ((send<"plus:", long>(shared, 2)), 9);
            const Weak<Id> weak = associatedObject(shared, key);
            ASSERT_THAT((send<"value", int>(weak.lock())), testing::AnyOf(0, 7));
        }
    };
    const std::jthread readers[]{std::jthread(use), std::jthread(use)};
    for (int round = 0; round < 1500; ++round) {
        auto alive = std::make_unique<std::atomic<int>>();
        const Subscription onObject =
            hookAfter(shared, "add:", [count = alive.get()](Invocation&) { ++*count; });
        const Subscription onClass = hookInstead(cls, "plus:", [](Invocation& call) { call.proceed(); });
        const auto once = std::make_shared<Subscription>(hookBefore(shared, "plus:", [](Invocation&) {}));
        const Subscription canceller = hookBefore(shared, "plus:", [once](Invocation&) { once->cancel(); });
        cls.exchangeMethods("add:", "plus:");
        Category(cls).addMethod(
            "plus:", [box = std::make_shared<int>(7)](DestructionCounter&, int x) { return *box + x; });
        setClass(shared, round % 2 == 0 ? subclass : cls);
        setAssociatedObject(shared, key, make<DestructionCounter>());
    }
}

} // namespace subscription_tests
