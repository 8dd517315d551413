#include <carob/Notifications/NextNotification.h>

#include "Support/Errors.h"
#include "Support/Sanitizers.h"

#include <latch>
#include <thread>

namespace taskTests {

using namespace carob;
using namespace std::chrono_literals;

void runToEnd(RunLoop& loop, Task<> task) {
    loop.setErrorHandler(
        [](const std::exception_ptr& error) { EXPECT_NO_THROW(std::rethrow_exception(error)); });
    const Subscription running = spawn(loop, std::move(task));
    EXPECT_TRUE(loop.runUntil([&] { return !running.isActive(); }, 30s));
}

Task<std::unique_ptr<int>> laterValue(int value) {
    co_await delay(1ms);
    if (value < 0)
        throw std::range_error("negative");
    co_return std::make_unique<int>(value);
}

Task<int> depthOf(int depth) {
    if (depth == 0)
        co_return 0;
    co_return 1 + co_await depthOf(depth - 1);
}

Task<> holdForEver(std::shared_ptr<int> token) {
    *token = 1;
    co_await delay(1h);
    *token = 2;
}

TEST(Task, ReturnsValuesAndRethrows) {
    RunLoop loop;
    runToEnd(loop, []() -> Task<> {
        const auto value = co_await laterValue(4);
        EXPECT_EQ(*value, 4);
        EXPECT_THROW(co_await laterValue(-1), std::range_error);
        auto once = depthOf(1);
        co_await once;
        EXPECT_ERROR(invalidState, "already been started", co_await once);
    }());
}

TEST(Task, AnUncaughtExceptionReachesTheLoopsHandler) {
    RunLoop loop;
    bool reported = false;
    loop.setErrorHandler([&](const std::exception_ptr&) { reported = true; });
    spawn(laterValue(-1)).detach();
    EXPECT_TRUE(loop.runUntil([&] { return reported; }, 30s));
}

TEST(Task, AwaitingDoesNotDeepenTheStack) {
    RunLoop loop;
    runToEnd(loop, []() -> Task<> {
        const int depth = co_await depthOf(200'000);
        EXPECT_EQ(depth, 200'000);
    }());
}

TEST(Task, CancellingDestroysItsLocalsWhereItWaits) {
    RunLoop loop;
    const auto token = std::make_shared<int>();
    Subscription neverStarted = spawn(holdForEver(token));
    neverStarted.cancel();
    loop.runUntilIdle();
    EXPECT_EQ(*token, 0);

    Subscription waiting = spawn(holdForEver(token));
    loop.runUntilIdle();
    waiting.cancel();
    EXPECT_EQ(*token, 1);
    EXPECT_EQ(token.use_count(), 1);
}

TEST(Task, MayCancelItself) {
    RunLoop loop;
    Subscription self;
    int steps = 0;
    self = spawn([](Subscription& own, int& count) -> Task<> {
        own.cancel();
        ++count;
        co_await delay(0ms);
        ++count;
    }(self, steps));
    loop.runUntilIdle();
    EXPECT_EQ(steps, 1);
}

TEST(Task, MovesBetweenLoops) {
    RunLoop loop;
    const RunLoopThread worker;
    const RunLoopRef gone = RunLoopThread().loop();
    runToEnd(loop, [](const RunLoopRef& home, const RunLoopRef& away, const RunLoopRef& dead) -> Task<> {
        for (int trip = 0; trip < 50; ++trip) {
            co_await ResumeOn(away);
            co_await delay(0ms);
            EXPECT_TRUE(away.isOnThisThread());
            co_await ResumeOn(home);
            EXPECT_TRUE(home.isOnThisThread());
        }
        EXPECT_ERROR(cancelled, "destroyed", co_await ResumeOn(dead));
        home.stop();
    }(loop, worker.loop(), gone));
}

TEST(Task, EndsWithTheLoopThatItIsOn) {
    RunLoop loop;
    const auto token = std::make_shared<int>();
    Subscription task;
    {
        const RunLoopThread worker;
        task = spawn([](const RunLoopRef& away, Task<> rest) -> Task<> {
            co_await ResumeOn(away);
            co_await rest;
        }(worker.loop(), holdForEver(token)));
        loop.runUntilIdle();
    }
    EXPECT_FALSE(task.isActive());
    EXPECT_EQ(token.use_count(), 1);
}

TEST(Task, AwaitsBackgroundWork) {
    RunLoop loop;
    runToEnd(loop, [](const RunLoopRef& home) -> Task<> {
        const std::string text(100, 'x');
        const auto size = co_await inBackground([&] { return home.isOnThisThread() ? 0 : text.size(); });
        EXPECT_EQ(size, 100U);
        EXPECT_TRUE(home.isOnThisThread());
        const auto ownedSize = co_await inBackground([text] { return text.size(); });
        EXPECT_EQ(ownedSize, 100U);
        const auto fail = [] { throw std::range_error("no"); };
        EXPECT_THROW(co_await inBackground(fail), std::range_error);
    }(loop));
}

TEST(Task, LocalsOutliveCancelledBackgroundWork) {
    const auto token = std::make_shared<int>();
    std::latch started(1);
    std::latch cancelled(1);
    {
        RunLoop loop;
        Subscription task =
            spawn([](std::shared_ptr<int> local, std::latch& begin, std::latch& end) -> Task<> {
                co_await inBackground([&] {
                    begin.count_down();
                    end.wait();
                    *local = static_cast<int>(local.use_count());
                });
                ADD_FAILURE();
            }(token, started, cancelled));
        loop.runUntilIdle();
        started.wait();
        const Subscription timer = loop.after(0ms, [&] { task.cancel(); });
        loop.runUntilIdle();
        cancelled.count_down();
    }
    EXPECT_EQ(*token, 2);
    EXPECT_EQ(token.use_count(), 1);
}

TEST(Task, AwaitableReleasesCapturesOnce) {
    RunLoop loop;
    const auto token = std::make_shared<int>(7);
    runToEnd(loop, [](const std::shared_ptr<int>& shared) -> Task<> {
        const auto start = [shared](const Resumer<int>& resume) {
            return resume.loop().after(0ms, [resume, shared] { resume(*shared); });
        };
        const int value = co_await Awaitable<int>(start);
        EXPECT_EQ(value, 7);
    }(token));
    EXPECT_EQ(token.use_count(), 1);
}

struct Reading {
    int value;
};

TEST(Task, AwaitsNotifications) {
    RunLoop loop;
    const NotificationCenter center;
    int total = 0;
    const Subscription task = spawn([](const NotificationCenter& source, int& sum) -> Task<> {
        const Notification first = co_await nextNotification(source, "Ready");
        sum += first.userInfo()["n"].as<int>();
        const Reading second = co_await nextNotification<Reading>(source);
        sum += second.value;
    }(center, total));
    loop.runUntilIdle();
    std::thread([&] {
        center.post("Ready", nullptr, {{"n", 1}});
        center.post("Ready", nullptr, {{"n", 100}});
    }).join();
    loop.runUntilIdle();
    center.post(Reading{10});
    loop.runUntilIdle();
    EXPECT_EQ(total, 11);
    EXPECT_EQ(center.observerCount(), 0U);
}

/// Counts the frames that exist, and checks that inner frames are destroyed first.
struct FrameCounter {
    explicit FrameCounter(int& counter) : liveCount(counter), depth(++counter) {}
    ~FrameCounter() { EXPECT_EQ(liveCount--, depth); }
    int& liveCount;
    int depth;
};

Task<> awaitRecursively(int depth, int* liveCount) {
    const FrameCounter counter(*liveCount);
    if (depth == 1)
        co_await delay(std::chrono::hours(1));
    else
        co_await awaitRecursively(depth - 1, liveCount);
}

Task<> spawnRecursively(int depth, std::shared_ptr<int> token) {
    const Subscription child = depth > 1 ? spawn(spawnRecursively(depth - 1, token)) : Subscription();
    co_await delay(std::chrono::hours(1));
}

TEST(NestedTasks, CancellingAnAwaitChainDestroysInnerFramesFirst) {
    RunLoop loop;
    int liveCount = 0;
    Subscription task = spawn(awaitRecursively(100'000, &liveCount));
    loop.runUntilIdle();
    EXPECT_EQ(liveCount, 100'000);
    task.cancel();
    EXPECT_EQ(liveCount, 0);
}

TEST(NestedTasks, CancellingASpawnChainUsesBoundedStack) {
    const int depth = reduceIfSanitized(50'000);
    RunLoop loop;
    const auto token = std::make_shared<int>();
    Subscription task = spawn(spawnRecursively(depth, token));
    loop.runUntilIdle();
    EXPECT_EQ(token.use_count(), depth + 1);
    task.cancel();
    EXPECT_EQ(token.use_count(), 1);
}

} // namespace taskTests
