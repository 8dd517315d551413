#include <carob/Foundation/Object.h>
#include <carob/Notifications/NotificationQueue.h>
#include <carob/Runtime/Weak.h>

#include "Support/Errors.h"

#include <random>
#include <thread>

namespace notificationCenterTests {

using namespace carob;

class CenterListener : public Object {
    CAROB_CLASS(CenterListener, Object)
public:
    ~CenterListener() {
        if (onDestruction)
            onDestruction(*this);
    }
    CAROB_METHOD(void, received, (const Notification& notification)) { log += notification.name(); }
    CAROB_METHOD(void, ping, ()) { log += '!'; }

    std::string log;
    std::function<void(CenterListener&)> onDestruction;
};

struct Enrolled {
    std::string student;
};

class Center : public testing::Test {
protected:
    NotificationCenter::Handler mark(char letter) {
        return [this, letter](const Notification&) { log += letter; };
    }

    RunLoop loop;
    NotificationCenter center;
    std::string log;
};

TEST_F(Center, FiltersByNameAndSender) {
    const auto one = make<Object>();
    const Subscription observers[]{center.addObserver("A", one, mark('a')),
                                   center.addObserver(anyName, mark('b')), center.addObserver("A", mark('c')),
                                   center.addObserver(anyName, one, mark('d')),
                                   center.addObserver("A", one, mark('e'))};
    center.post("A", one);
    center.post("A", make<Object>());
    center.post("B", one);
    center.post("A");
    EXPECT_EQ(log, "abcde"
                   "bc"
                   "bd"
                   "bc");
    EXPECT_ERROR(invalidArgument, "needs a name", center.post(""));
    EXPECT_ERROR(invalidArgument, "needs a handler",
                 (void)center.addObserver("A", NotificationCenter::Handler()));
}

TEST_F(Center, MutableHandlerCallsDoNotOverlap) {
    const auto makeCounter = [](std::atomic<int>& lastCount) {
        return [&lastCount, count = 0](const auto&) mutable {
            const int oldValue = count;
            std::this_thread::sleep_for(std::chrono::microseconds(20));
            lastCount = count = oldValue + 1;
        };
    };
    std::atomic<int> namedCount = 0;
    std::atomic<int> typedCount = 0;
    const Subscription observers[]{center.addObserver("A", makeCounter(namedCount)),
                                   center.addObserver<Enrolled>(makeCounter(typedCount))};
    const auto postAll = [&] {
        for (int i = 0; i < 50; ++i) {
            center.post("A");
            center.post(Enrolled{});
        }
    };
    std::jthread other(postAll);
    postAll();
    other.join();
    EXPECT_EQ(namedCount, 100);
    EXPECT_EQ(typedCount, 100);
}

TEST_F(Center, HandlerMayCancelAndSubscribe) {
    for (const std::string_view laterName : {std::string_view("A"), anyName}) {
        Subscription later;
        Subscription added;
        Subscription self = center.addObserver("A", [&](const Notification&) {
            self.cancel();
            later.cancel();
            added = center.addObserver("A", mark('n'));
            log += 's';
        });
        later = center.addObserver(laterName, mark('l'));
        const Subscription last = center.addObserver("A", mark('z'));
        center.post("A");
        center.post("A");
        EXPECT_EQ(std::exchange(log, ""), "szzn");
    }
}

TEST_F(Center, AssignmentCancelsSubscription) {
    Subscription observer = center.addObserver("A", mark('1'));
    observer = center.addObserver("A", mark('2'));
    center.post("A");
    EXPECT_EQ(log, "2");
    EXPECT_EQ(center.observerCount(), 1U);
}

TEST_F(Center, RethrowsFirstExceptionAfterDelivery) {
    int reported = 0;
    loop.setErrorHandler([&](const std::exception_ptr&) { ++reported; });
    const Subscription observers[]{
        center.addObserver("A", [](const Notification&) { throw std::range_error("1"); }),
        center.addObserver("A", [](const Notification&) { throw std::logic_error("2"); }),
        center.addObserver("A", mark('a'))};
    EXPECT_THROW(center.post("A"), std::range_error);
    EXPECT_THROW(center.post("A"), std::range_error);
    EXPECT_EQ(log, "aa");
    EXPECT_EQ(reported, 2);
}

TEST_F(Center, LoopDeliveryQueuesCopy) {
    Subscription observer = center.addObserver(
        anyName,
        [&](const Notification& received) {
            log += std::string(received.name()) + received.userInfo()["k"].as<std::string>() +
                   received.sender().as<CenterListener>()->log;
        },
        loop);
    {
        const auto sender = make<CenterListener>();
        sender->log = "s";
        center.post(std::string(20, 'n'), sender, {{"k", "v"}});
    }
    EXPECT_EQ(log, "");
    loop.runUntilIdle();
    center.post("Dropped");
    observer.cancel();
    loop.runUntilIdle();
    EXPECT_EQ(log, std::string(20, 'n') + "vs");
}

TEST_F(Center, FullOrClosedLoopDoesNotBlockDelivery) {
    const RunLoopRef gone = RunLoopThread().loop();
    loop.setQueueLimit(1);
    const Subscription observers[]{center.addObserver("A", mark('g'), gone),
                                   center.addObserver("A", mark('q'), loop),
                                   center.addObserver("A", mark('i'))};
    center.post("A");
    EXPECT_ERROR(limitExceeded, "limit of 1", center.post("A"));
    loop.runUntilIdle();
    EXPECT_EQ(log, "iiq");
    EXPECT_FALSE(observers[0].isActive());
}

TEST_F(Center, SendsSelectorUntilRemoved) {
    const auto target = make<CenterListener>();
    center.addObserver(target, "received:", "A").detach();
    center.addObserver(target, "received:", "A").detach();
    center.addObserver(target, "ping", "B").detach();
    const Subscription aboutTarget = center.addObserver("A", target, mark('s'));
    center.post("A");
    center.removeObserver(target, "A");
    center.post("A");
    center.post("B");
    center.removeObserver(target);
    center.post("B");
    EXPECT_EQ(target->log, "AA!");
    EXPECT_TRUE(aboutTarget.isActive());
    EXPECT_ERROR(unrecognizedSelector, "recieved:", (void)center.addObserver(target, "recieved:", "A"));
    EXPECT_ERROR(invalidArgument, "a:b:", (void)center.addObserver(target, "a:b:", "A"));
}

TEST_F(Center, DeallocationCancelsObserver) {
    auto target = make<CenterListener>();
    auto sender = make<Object>();
    center.addObserver(target, "ping", "A").detach();
    const Subscription bySender = center.addObserver("A", sender, mark('s'));
    target = nullptr;
    EXPECT_EQ(center.observerCount(), 1U);
    sender = nullptr;
    EXPECT_EQ(center.observerCount(), 0U);
    EXPECT_FALSE(bySender.isActive());
}

TEST_F(Center, DestructorMayPostAndUnregister) {
    auto listener = make<CenterListener>();
    center.addObserver(listener, "ping", "Bye").detach();
    const Subscription now = center.addObserver("Bye", listener, mark('n'));
    const Subscription later = center.addObserver(
        "Bye", [&](const Notification& received) { log += received.sender().isNil() ? 'l' : '?'; }, loop);
    listener->onDestruction = [&](CenterListener& self) {
        center.post("Bye", self);
        log += self.log;
        center.removeObserver(self);
        EXPECT_EQ(center.observerCount(), 2U);
    };
    listener = nullptr;
    loop.runUntilIdle();
    EXPECT_EQ(log, "nl");
}

TEST_F(Center, HandlerMayReleaseSenderAndCenter) {
    auto own = std::make_unique<NotificationCenter>();
    auto sender = make<Object>();
    const Subscription observers[]{
        own->addObserver("A", [&](const Notification&) { sender = nullptr; }),
        own->addObserver(
            "A", [&](const Notification& received) { log += received.sender().as<Object>()->className(); }),
        own->addObserver("A", [&](const Notification&) { own.reset(); }), own->addObserver("A", mark('x'))};
    own->post("A", sender);
    EXPECT_EQ(log, "Object");
    EXPECT_FALSE(observers[3].isActive());
}

TEST_F(Center, TypedNotificationUsesTypeName) {
    const auto one = make<Object>();
    const auto note = [&](const Enrolled& event) { log += event.student; };
    std::string name;
    const Subscription observers[]{center.addObserver<Enrolled>(note, loop),
                                   center.addObserver<Enrolled>(one, note),
                                   center.addObserver(anyName, [&](const Notification& received) {
                                       if (received.payload<Enrolled>())
                                           name = received.name();
                                   })};
    center.post(Enrolled{"a"});
    center.post(Enrolled{"b"}, one);
    center.post(name, one);
    loop.runUntilIdle();
    EXPECT_EQ(log, "bab");
    EXPECT_EQ(name, "notificationCenterTests::Enrolled");
}

TEST_F(Center, MatchesReferenceModel) {
    struct Modelled {
        int id;
        std::string name;
        Id sender;
        Subscription subscription;
    };
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    const Id senders[]{Id(), make<Object>(), make<Object>(), Id(7)};
    std::vector<Modelled> model;
    std::vector<int> received;
    for (int step = 0; step < 6000; ++step) {
        const std::string name = random() % 40 == 0 ? "" : std::to_string(random() % 60);
        const Id& sender = senders[random() % 4];
        if (const auto action = random() % 4; action < (step < 1500 ? 2U : 1U)) {
            model.push_back(
                {step, name, sender, center.addObserver(name, sender, [&, step](const Notification&) {
                     received.push_back(step);
                 })});
        } else if (action < 3 && !model.empty()) {
            model.erase(model.begin() + static_cast<std::ptrdiff_t>(random() % model.size()));
        } else if (!name.empty()) {
            std::vector<int> expected;
            for (const Modelled& each : model)
                if ((each.name.empty() || each.name == name) &&
                    (each.sender.isNil() || each.sender.word() == sender.word()))
                    expected.push_back(each.id);
            center.post(name, sender);
            ASSERT_EQ(std::exchange(received, {}), expected);
        }
        ASSERT_EQ(center.observerCount(), model.size());
    }
}

TEST_F(Center, DeliversDuringConcurrentSubscription) {
    constexpr int posts = 5000;
    int received = 0;
    const Subscription outer = center.addObserver("Outer", [&](const Notification&) {
        const Subscription temporary = center.addObserver("Other", [](const Notification&) {});
        center.post("Inner");
    });
    const Subscription inner = center.addObserver("Inner", [&](const Notification&) { ++received; });
    const auto churn = [&](const std::stop_token& stop) {
        std::vector<Subscription> ring(50);
        for (std::size_t i = 0; !stop.stop_requested(); ++i) {
            const auto target = make<CenterListener>();
            center.addObserver(target, "ping", "Outer").detach();
            ring[i % ring.size()] =
                center.addObserver(std::to_string(i), [](const Notification&) { FAIL(); });
        }
    };
    {
        const std::jthread threads[]{std::jthread(churn), std::jthread(churn)};
        for (int i = 0; i < posts; ++i)
            center.post("Outer");
    }
    EXPECT_EQ(received, posts);
    EXPECT_EQ(center.observerCount(), 2U);
}

class Queue : public Center {
protected:
    NotificationQueue queue{center, loop};
    Subscription observer = center.addObserver(anyName, [this](const Notification& received) {
        log += std::string(received.name()) +
               received.userInfo()["n"].as<std::optional<std::string>>().value_or("");
    });
};

TEST_F(Queue, PostsNowThenSoonThenWhenIdle) {
    queue.enqueue(Notification("i"), PostingStyle::whenIdle);
    queue.enqueue(Notification("s"));
    queue.enqueue(Notification("t"));
    queue.enqueue(Notification("n"), PostingStyle::now);
    EXPECT_EQ(log, "n");
    loop.runUntilIdle();
    EXPECT_EQ(log, "nsti");
}

TEST_F(Queue, CoalescesAndKeepsTheNewest) {
    const auto one = make<Object>();
    const std::pair<Coalescing, const char*> cases[]{{Coalescing::none, "A1A2B3A4"},
                                                     {Coalescing::onName, "B3A4"},
                                                     {Coalescing::onSender, "A2A4"},
                                                     {Coalescing::onNameAndSender, "A2B3A4"}};
    for (const auto& [coalescing, expected] : cases) {
        queue.enqueue(Notification("A", one, {{"n", "1"}}));
        queue.enqueue(Notification("A", nullptr, {{"n", "2"}}));
        queue.enqueue(Notification("B", one, {{"n", "3"}}));
        queue.enqueue(Notification("A", one, {{"n", "4"}}), PostingStyle::soon, coalescing);
        loop.runUntilIdle();
        EXPECT_EQ(std::exchange(log, ""), expected);
    }
}

TEST_F(Queue, DequeuesAndEnforcesLimit) {
    loop.setQueueLimit(2);
    queue.enqueue(Notification("A"));
    queue.enqueue(Notification("B"));
    queue.enqueue(Notification("B"));
    EXPECT_ERROR(limitExceeded, "limit of 2", queue.enqueue(Notification("C")));
    EXPECT_EQ(queue.dequeueMatching(Notification("A")), 1U);
    NotificationQueue(center, loop).enqueue(Notification("D"));
    loop.runUntilIdle();
    EXPECT_EQ(log, "B");
}

TEST_F(Queue, DefaultQueueIsPerLoop) {
    const Subscription shared = NotificationCenter::defaultCenter().addObserver("Queued", mark('d'));
    NotificationQueue::defaultQueue().enqueue(Notification("Queued"));
    {
        const RunLoop other;
        EXPECT_EQ(NotificationQueue::defaultQueue().size(), 0U);
    }
    EXPECT_EQ(NotificationQueue::defaultQueue().size(), 1U);
    loop.runUntilIdle();
    EXPECT_EQ(log, "d");
}

} // namespace notificationCenterTests
