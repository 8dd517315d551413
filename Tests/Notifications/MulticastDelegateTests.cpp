#include <carob/Notifications/MulticastDelegate.h>
#include <carob/Runtime/Associations.h>

#include "Support/Errors.h"

#include <thread>

namespace multicastDelegateTests {

using namespace carob;
using testing::ElementsAre;

struct Point {
    int x;
    int y;
};

class MulticastResponder : public Object {
    CAROB_CLASS(MulticastResponder, Object)
public:
    MulticastResponder(std::string& log, std::string name) : log_(log), name_(std::move(name)) {}
    ~MulticastResponder() {
        if (onDestruction)
            onDestruction(*this);
    }

    // NOLINTNEXTLINE(performance-unnecessary-value-param): it may move from the sender's argument.
    CAROB_METHOD(void, say, (std::string text)) { log_ += name_ + text; }
    CAROB_METHOD(void, run, (const std::function<void()>& action)) { action(); }
    CAROB_METHOD(void, mix, (Point point, const std::function<int(int)>& twice, const std::string& text)) {
        log_ += std::to_string(twice(point.x + point.y)) + text;
    }
    CAROB_METHOD(std::string, nameWith, (const std::string& suffix)) { return name_ + suffix; }
    CAROB_METHOD(bool, isOn, (const RunLoopRef& loop)) { return loop.isOnThisThread(); }

    std::function<void(MulticastResponder&)> onDestruction;

private:
    std::string& log_;
    std::string name_;
};

class MulticastHost : public Object {
    CAROB_CLASS(MulticastHost, Object)
public:
    CAROB_PROPERTY(delegate, Weak<Id>);
    CAROB_METHOD(std::string, nameWith, (const std::string&)) { return "host"; }
};

class MulticastChooser : public Object {
    CAROB_CLASS(MulticastChooser, Object)
public:
    CAROB_METHOD(void, forwardInvocation, (Invocation & call)) {
        if (call.selector() == Selector("nameWith:"))
            call.setResult("forwarded");
        else
            forwardInvocation.super(call);
    }
};

class Multicast : public testing::Test {
protected:
    RunLoop loop;
    std::string log;
    Ref<MulticastResponder> a = make<MulticastResponder>(log, "a");
    Ref<MulticastResponder> b = make<MulticastResponder>(log, "b");
    MulticastDelegate delegates;
};

TEST_F(Multicast, CallsRespondersInOrder) {
    const auto deaf = make<Object>();
    for (const Id& delegate : {Id(b), Id(deaf), Id(a), Id(b)})
        delegates.add(delegate, Delivery::immediate);
    delegates.send<"say:">("1");
    delegates.send<"nobodyHasThis">();
    delegates.remove(b);
    delegates.send<"say:">("2");
    EXPECT_EQ(log, "b1a1b1a2");
    EXPECT_FALSE(delegates.contains(b));
    EXPECT_EQ(delegates.delegates().size(), 2U);
    delegates.removeAll();
    EXPECT_EQ(delegates.size(), 0U);
}

TEST_F(Multicast, DefaultsToAddingThreadLoop) {
    const RunLoopThread worker;
    worker.loop().postAndWait([&] { delegates.add(a); });
    delegates.add(b);
    EXPECT_THAT((delegates.collect<"isOn:", bool>(worker.loop())), ElementsAre(true, false));
    std::thread([&] { EXPECT_ERROR(invalidState, "no run loop", delegates.add(a)); }).join();
    EXPECT_ERROR(nilValue, "delegate", delegates.add(nullptr));
}

TEST_F(Multicast, QueuedCallsOwnTheirArguments) {
    delegates.add(a);
    delegates.add(b);
    const std::string text(30, 't');
    const auto twice = [] {
        return std::function<int(int)>([by = std::make_shared<int>(2)](int n) { return n * *by; });
    };
    delegates.send<"mix:::">(Point{1, 2}, twice(), std::string(text).c_str());
    send<"mix:::">(delegates, Point{2, 2}, twice(), std::string(text));
    EXPECT_EQ(log, "");
    loop.runUntilIdle();
    EXPECT_EQ(log, "6" + text + "6" + text + "8" + text + "8" + text);
    delegates.remove(b);
    EXPECT_ERROR(unsupported, "cannot be copied", delegates.send<"take:">(std::make_unique<int>()));
}

TEST_F(Multicast, RemovalDiscardsQueuedCalls) {
    delegates.add(a);
    delegates.add(b);
    delegates.send<"say:">("1");
    send<"say:">(delegates, "2");
    delegates.remove(a);
    b = nullptr;
    EXPECT_EQ(delegates.size(), 0U);
    delegates.add(a);
    loop.runUntilIdle();
    EXPECT_EQ(log, "");
}

TEST_F(Multicast, QueuedCallOutlivesSender) {
    delegates.add(a);
    delegates.send<"say:">("bye");
    delegates = MulticastDelegate();
    loop.runUntilIdle();
    EXPECT_EQ(log, "abye");
}

TEST_F(Multicast, RemovesOnlyTheGivenDelivery) {
    delegates.add(a);
    delegates.add(a, Delivery::immediate);
    delegates.remove(a, loop);
    delegates.send<"say:">("1");
    EXPECT_EQ(log, "a1");
    EXPECT_EQ(delegates.size(), 1U);
}

TEST_F(Multicast, DeallocatingDelegateIsSkipped) {
    delegates.add(a, Delivery::immediate);
    a->onDestruction = [&](MulticastResponder& self) {
        delegates.send<"say:">("late");
        delegates.remove(self);
        log += std::to_string(delegates.size());
    };
    a = nullptr;
    EXPECT_EQ(log, "0");
}

TEST_F(Multicast, DelegateIsRemovedOnDeallocation) {
    delegates.add(a);
    delegates.add(b);
    removeAssociatedObjects(a);
    removeAssociatedObjects(b);
    EXPECT_TRUE(delegates.contains(a));
    delegates.remove(a);
    b = nullptr;
    EXPECT_EQ(delegates.size(), 0U);
}

TEST_F(Multicast, RejectsQueuedDeallocatingArgument) {
    delegates.add(b);
    a->onDestruction = [&](MulticastResponder& self) {
        EXPECT_ERROR(invalidState, "being destroyed", delegates.send<"gone:">(&self));
        EXPECT_ERROR(invalidState, "being destroyed", send<"gone:">(delegates, &self));
    };
    a = nullptr;
}

TEST_F(Multicast, DelegateMayReleaseItselfAndSender) {
    delegates.add(a, Delivery::immediate);
    delegates.add(b, Delivery::immediate);
    delegates.send<"run:">(std::function<void()>([&] {
        a = nullptr;
        delegates = MulticastDelegate();
        log += 'x';
    }));
    EXPECT_EQ(log, "x");
}

TEST_F(Multicast, RethrowsExceptionAfterDelivery) {
    delegates.add(a, Delivery::immediate);
    delegates.add(b, Delivery::immediate);
    const std::function<void()> failFirst = [&] {
        if ((log += 'x').size() % 2 == 1)
            throw std::range_error("no");
    };
    EXPECT_THROW(delegates.send<"run:">(failFirst), std::range_error);
    EXPECT_THROW(send<"run:">(delegates, failFirst), std::range_error);
    EXPECT_EQ(log, "xxxx");
}

TEST_F(Multicast, ActsAsSingleDelegate) {
    const auto host = make<MulticastHost>();
    host->delegate = Id(delegates);
    const Id delegate = host->delegate().lock();
    EXPECT_FALSE((send<"respondsToSelector:", bool>(delegate, Selector("say:"))));
    EXPECT_TRUE(sendBoxed(delegate, "say:", std::array{Id("0")}).isNil());
    delegates.add(a, Delivery::immediate);
    delegates.add(b, Delivery::immediate);
    EXPECT_TRUE((send<"respondsToSelector:", bool>(delegate, Selector("say:"))));

    const std::string text(30, 't');
    send<"say:">(delegate, std::string(text));
    sendBoxed(delegate, "say:", std::array{Id("2")});
    EXPECT_EQ(log, "a" + text + "b" + text + "a2b2");
    EXPECT_EQ((send<"nameWith:", std::string>(delegate, "!")), "b!");
    EXPECT_EQ((send<"nobodyHasThis", int>(delegate)), 0);
}

TEST_F(Multicast, NestsButRejectsCycle) {
    const MulticastDelegate inner;
    inner.add(a, Delivery::immediate);
    delegates.add(inner, Delivery::immediate);
    delegates.send<"say:">("1");
    EXPECT_EQ(log, "a1");
    EXPECT_ERROR(cycle, "back to the sender", inner.add(delegates));
    EXPECT_ERROR(cycle, "back to the sender", inner.add(inner));
}

using Talker = DeclareProtocol<"MulticastTalker", RequiredMethod<"say:", void(std::string)>,
                               OptionalMethod<"nameWith:", std::string(const std::string&)>>;

template <FixedString Name, class... A>
concept TalkerTakes = requires(MulticastDelegateOf<Talker> talkers, A... arguments) {
    talkers.template send<Name>(arguments...);
};
static_assert(TalkerTakes<"say:", const char*> && !TalkerTakes<"say:", int> &&
              !TalkerTakes<"shout:", std::string>);

TEST_F(Multicast, ProtocolChecksDelegatesAndTypes) {
    const MulticastDelegateOf<Talker> talkers;
    talkers.add(a, Delivery::immediate);
    talkers.add(b);
    EXPECT_ERROR(invalidArgument, "Object lacks 'say:'", talkers.add(make<Object>()));
    talkers.send<"say:">("1");
    EXPECT_EQ(log, "a1");
    EXPECT_THAT(talkers.collect<"nameWith:">("?"), ElementsAre("a?", "b?"));
}

TEST_F(Multicast, ObjectForwardsUnhandledMessages) {
    const auto host = make<MulticastHost>();
    addDelegate(host, a, Delivery::immediate);
    addDelegate(host, b);
    removeAssociatedObjects(host); // It does not remove delegates.
    send<"say:">(host, "1");
    host->performSelector("say:", "2");
    EXPECT_EQ((send<"nameWith:", std::string>(host, "")), "host");
    loop.runUntilIdle();
    removeDelegate(host, a);
    removeDelegate(host, b);
    send<"say:">(host, "3");
    EXPECT_EQ(log, "a1a2b1b2");
    EXPECT_ERROR(unrecognizedSelector, "say:", send<"say:">(make<MulticastHost>(), "4"));
}

TEST_F(Multicast, ObjectForwardingPrecedesDelegates) {
    const auto chooser = make<MulticastChooser>();
    addDelegate(chooser, a, Delivery::immediate);
    EXPECT_EQ((send<"nameWith:", std::string>(chooser, "")), "forwarded");
    send<"say:">(chooser, "1");
    EXPECT_EQ(log, "a1");
}

TEST_F(Multicast, SendIsSafeDuringRemoval) {
    constexpr int sends = 3000;
    std::atomic<int> calls = 0;
    const MulticastDelegate steady;
    {
        const RunLoopThread worker;
        steady.add(a, worker.loop());
        const std::jthread churn([&](const std::stop_token& stop) {
            for (int i = 0; !stop.stop_requested(); ++i) {
                const auto temporary = make<MulticastResponder>(log, "");
                delegates.add(temporary, i % 2 == 0 ? Delivery(worker.loop()) : Delivery::immediate);
                std::this_thread::yield();
                if (i % 3 == 0)
                    delegates.remove(temporary);
            }
        });
        for (int i = 0; i < sends; ++i) {
            delegates.send<"run:">(std::function<void()>([] {}));
            steady.send<"run:">(std::function<void()>([&, i] { EXPECT_EQ(calls++, i); }));
        }
    }
    EXPECT_EQ(calls, sends);
    EXPECT_EQ(delegates.size(), 0U);
}

} // namespace multicastDelegateTests
