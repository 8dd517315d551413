#include <carob/Notifications/TaskCombinators.h>
#include <carob/Notifications/detail/LoopSupport.h>

#include "TaskRunner.h"

#include <latch>
#include <random>

namespace taskCombinatorTests {

using namespace carob;
using namespace std::chrono_literals;
using namespace taskSupport;

Task<int> returnAfter(std::chrono::milliseconds duration, int value, std::shared_ptr<int> = {}) {
    co_await delay(duration);
    if (value < 0)
        throw Error(ErrorCode::validation, "negative value");
    co_return value;
}

TEST(WhenAll, ReturnsResultsInArgumentOrder) {
    runTask([]() -> Task<> {
        const auto [first, none, second] = co_await whenAll(
            returnAfter(3ms, 1), delay(0ms), inBackground([] { return std::make_unique<int>(2); }));
        EXPECT_EQ(first, 1);
        EXPECT_EQ(*second, 2);

        std::vector<Task<int>> tasks;
        for (int value = 0; value < 3; ++value)
            tasks.push_back(returnAfter(3ms - value * 1ms, value));
        const std::vector<int> values = co_await whenAll(tasks);
        EXPECT_THAT(values, testing::ElementsAre(0, 1, 2));
        co_await whenAll(std::views::iota(0, 0) | std::views::transform([](int) { return delay(1h); }));
    }());
}

TEST(WhenAll, ExceptionCancelsOtherChildren) {
    runTask([]() -> Task<> {
        const auto token = std::make_shared<int>();
        EXPECT_ERROR(validation, "negative",
                     co_await whenAll(returnAfter(1h, 1, token), returnAfter(0ms, -1)));
        EXPECT_EQ(token.use_count(), 1);
    }());
}

TEST(WhenAny, ReturnsFirstCompletionAndCancelsOthers) {
    runTask([]() -> Task<> {
        const auto token = std::make_shared<int>();
        const auto first = co_await whenAny(returnAfter(1h, 1, token), returnAfter(0ms, 2));
        EXPECT_EQ(std::get<1>(first), 2);
        EXPECT_EQ(token.use_count(), 1);
        EXPECT_ERROR(validation, "negative", co_await whenAny(returnAfter(1h, 1), returnAfter(0ms, -1)));

        std::vector<Task<int>> tasks;
        tasks.push_back(returnAfter(1h, 5));
        tasks.push_back(returnAfter(0ms, 6));
        const auto [index, value] = co_await whenAny(std::move(tasks));
        EXPECT_EQ(index, 1U);
        EXPECT_EQ(value, 6);
        EXPECT_ERROR(invalidArgument, "empty", co_await whenAny(std::vector<Task<int>>()));
    }());
}

TEST(WithTimeout, ReturnsResultOrThrowsTimedOut) {
    runTask([]() -> Task<> {
        const int value = co_await withTimeout(returnAfter(0ms, 4), RunLoop::Duration::max());
        EXPECT_EQ(value, 4);
        EXPECT_ERROR(timedOut, "timeout of 2 ms", co_await withTimeout(returnAfter(1h, 1), 2ms));
        EXPECT_ERROR(validation, "negative", co_await withTimeout(returnAfter(0ms, -1), 1h));
    }());
}

TEST(WhenAny, ResumesAfterCancelledBackgroundWorkReturns) {
    runTask([]() -> Task<> {
        std::latch started(1);
        bool hasReturned = false;
        const auto work = [&](const std::stop_token& token) {
            started.count_down();
            waitForStop(token);
            hasReturned = true;
        };
        co_await whenAny(inBackground(work), inBackground([&] { started.wait(); }));
        EXPECT_TRUE(hasReturned);
    }());
}

Task<> awaitNestedBackgroundWork(std::shared_ptr<int> local, std::latch& started) {
    const std::function<void(std::stop_token)> work = [&](const std::stop_token& token) {
        started.count_down();
        waitForStop(token);
        *local = static_cast<int>(local.use_count());
    };
    co_await whenAll(withTimeout(inBackground(work), 1h), delay(1h));
    ADD_FAILURE();
}

TEST(WhenAll, ParentLocalsOutliveCancelledChildren) {
    enum class Canceller { outsideCallback, insideCallback, loopDestructor };
    for (const auto canceller :
         {Canceller::outsideCallback, Canceller::insideCallback, Canceller::loopDestructor}) {
        const auto token = std::make_shared<int>();
        std::latch started(1);
        Subscription task;
        {
            RunLoop loop;
            task = spawn(awaitNestedBackgroundWork(token, started));
            loop.runUntilIdle();
            started.wait();
            if (canceller == Canceller::outsideCallback) {
                task.cancel();
                EXPECT_EQ(token.use_count(), 1);
            } else if (canceller == Canceller::insideCallback) {
                loop.after(0ms, [&] { task.cancel(); }).detach();
                EXPECT_TRUE(loop.runUntil([&] { return token.use_count() == 1; }, 30s));
            }
        }
        EXPECT_EQ(*token, 2);
        EXPECT_EQ(token.use_count(), 1);
    }
}

Task<> nestTimeouts(int depth, std::shared_ptr<int> token) {
    if (depth > 0)
        co_await withTimeout(nestTimeouts(depth - 1, token), 1h);
    co_await delay(1h);
}

TEST(WithTimeout, CancellingDeepNestingUsesBoundedStack) {
    RunLoop loop;
    const auto token = std::make_shared<int>();
    Subscription task = spawn(nestTimeouts(5000, token));
    loop.runUntilIdle();
    EXPECT_EQ(token.use_count(), 5002);
    task.cancel();
    EXPECT_EQ(token.use_count(), 1);
}

TEST(TaskGroup, LimitsConcurrencyAndCollectsResults) {
    runTask([]() -> Task<> {
        TaskGroup<int> group({.maxConcurrency = 3});
        int runningCount = 0;
        int peakCount = 0;
        for (int value = 0; value < 10; ++value) {
            group.add([&, value]() -> Task<int> {
                peakCount = std::max(peakCount, ++runningCount);
                co_await delay(value % 3 * 1ms);
                --runningCount;
                if (value == 9)
                    group.add(returnAfter(0ms, 10));
                co_return value;
            });
        }
        EXPECT_EQ(group.size(), 10U);
        const std::vector<int> values = co_await group.wait();
        EXPECT_TRUE(std::ranges::equal(values, std::views::iota(0, 11)));
        EXPECT_EQ(peakCount, 3);
    }());
    EXPECT_ERROR(invalidArgument, "maxConcurrency", TaskGroup({.maxConcurrency = 0}));
}

TEST(TaskGroup, IsReusableAfterErrorOrCancellation) {
    runTask([]() -> Task<> {
        const auto token = std::make_shared<int>();
        TaskGroup group({.maxConcurrency = 2});
        for (const int value : {1, -1, 2})
            group.add(returnAfter(value < 0 ? 0h : 1h, value, token));
        EXPECT_ERROR(validation, "negative", co_await group.wait());
        group.add(returnAfter(1h, 1, token));
        group.cancel();
        EXPECT_ERROR(cancelled, "cancelled", co_await group.wait());
        EXPECT_EQ(token.use_count(), 1);
        group.add(returnAfter(0ms, 1));
        co_await group.wait();
    }());
}

TEST(TaskGroup, ReportsErrorsThatWaitDoesNotThrow) {
    RunLoop loop;
    int errorCount = 0;
    loop.setErrorHandler([&](const std::exception_ptr&) { ++errorCount; });
    {
        TaskGroup group({.cancelOnError = false});
        for (const int value : {-1, -2, 3})
            group.add(returnAfter(0ms, value));
        EXPECT_TRUE(loop.runUntil([&] { return group.size() == 0; }, 30s));
        EXPECT_EQ(errorCount, 1);
    }
    EXPECT_EQ(errorCount, 2);
}

Task<> moveToLoopAndWait(RunLoopRef loop, std::chrono::microseconds duration, std::shared_ptr<int>) {
    co_await ResumeOn(loop);
    co_await delay(duration);
}

TEST(TaskGroup, DrainsAfterRandomCancellationAcrossLoops) {
    runTask([]() -> Task<> {
        const RunLoopThread worker;
        const auto token = std::make_shared<int>();
        std::mt19937 random(7);
        TaskGroup group({.maxConcurrency = 50});
        for (int index = 0; index < 500; ++index)
            group.add(whenAny(moveToLoopAndWait(worker.loop(), random() % 2000 * 1us, token),
                              delay(random() % 2000 * 1us), inBackground([token] {})));
        co_await group.wait();
        EXPECT_EQ(group.size(), 0U);
    }());
}

TEST(RunInBackground, CancellingRequestsStop) {
    RunLoop loop;
    std::latch started(1);
    bool hasReturned = false;
    const auto work = [&](const std::stop_token& token) {
        started.count_down();
        waitForStop(token);
        hasReturned = true;
    };
    Subscription subscription = loop.runInBackground(work, [] { ADD_FAILURE(); });
    started.wait();
    subscription.cancel();
    EXPECT_TRUE(hasReturned);
}

TEST(DefaultErrorHandler, ReceivesErrorsOfLoopsWithoutHandler) {
    static int errorCount;
    errorCount = 0;
    const auto previous = detail::setDefaultErrorHandler([](const std::exception_ptr&) { ++errorCount; });
    RunLoop loop;
    loop.post([] { throw std::range_error("unhandled"); });
    loop.runUntilIdle();
    detail::setDefaultErrorHandler(previous);
    EXPECT_EQ(errorCount, 1);
}

} // namespace taskCombinatorTests
