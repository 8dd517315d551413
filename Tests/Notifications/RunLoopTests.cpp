#include <carob/Notifications/RunLoop.h>

#include "Support/Errors.h"
#include "Support/Sanitizers.h"

#include <sys/resource.h>
#include <uv.h>

#include <latch>
#include <thread>

namespace runLoopTests {

using namespace carob;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using testing::ElementsAre;

TEST(RunLoop, RunsJobsInOrderAndOnlyWhenRun) {
    RunLoop loop;
    std::vector<int> ran;
    loop.post([&] {
        ran.push_back(1);
        loop.post([&] { ran.push_back(4); });
    });
    loop.post([&, owned = std::make_unique<int>(2)] { ran.push_back(*owned); });
    loop.post([&, large = std::array<int, 100>{3}] { ran.push_back(large[0]); });
    EXPECT_TRUE(ran.empty());
    loop.runUntilIdle();
    EXPECT_THAT(ran, ElementsAre(1, 2, 3, 4));
}

TEST(RunLoop, NewestLoopIsCurrent) {
    std::thread([] {
        EXPECT_EQ(RunLoop::currentIfAny(), nullptr);
        auto first = std::make_unique<RunLoop>();
        {
            const RunLoop second;
            EXPECT_EQ(&RunLoop::current(), &second);
            first.reset();
        }
        EXPECT_EQ(RunLoop::currentIfAny(), nullptr);
        const RunLoop* created = &RunLoop::current();
        EXPECT_EQ(RunLoop::currentIfAny(), created);
    }).join();
}

TEST(RunLoop, StopBeforeRunAppliesOnce) {
    RunLoop loop;
    int ran = 0;
    loop.post([&] { ++ran; });
    loop.stop();
    loop.run();
    EXPECT_EQ(ran, 1);
    const auto start = Clock::now();
    loop.runFor(20ms);
    EXPECT_GE(Clock::now() - start, 20ms);
}

TEST(RunLoop, RejectsMisuse) {
    RunLoop loop;
    EXPECT_ERROR(invalidArgument, "empty", loop.post({}));
    EXPECT_ERROR(invalidArgument, "positive", (void)loop.every(0ms, [] {}));
    EXPECT_ERROR(invalidArgument, "at least 1", loop.setQueueLimit(0));
    std::thread([&] { EXPECT_ERROR(invalidState, "own thread", loop.run()); }).join();
    loop.post([&] { EXPECT_ERROR(invalidState, "own callbacks", loop.runUntilIdle()); });
    loop.runUntilIdle();
}

TEST(RunLoop, ExceptionDoesNotSkipOtherJobs) {
    RunLoop loop;
    int errors = 0;
    bool ran = false;
    loop.setErrorHandler([&](const std::exception_ptr& error) {
        EXPECT_THROW(std::rethrow_exception(error), std::range_error);
        ++errors;
    });
    const auto fail = [] { throw std::range_error("no"); };
    loop.post(fail);
    const Subscription timer = loop.after(0ms, fail);
    loop.post([&] { ran = true; });
    loop.runUntilIdle();
    EXPECT_EQ(errors, 2);
    EXPECT_TRUE(ran);
}

TEST(RunLoop, PostAndWaitReturnsOrRethrows) {
    const RunLoopThread worker;
    const RunLoopRef& loop = worker.loop();
    EXPECT_NE(loop.postAndWait([] { return std::this_thread::get_id(); }), std::this_thread::get_id());
    EXPECT_THROW(loop.postAndWait([] { throw std::range_error("no"); }), std::range_error);
    EXPECT_EQ(loop.postAndWait([&] { return loop.postAndWait([] { return 7; }); }), 7);
}

TEST(RunLoop, FullQueueRejectsJobs) {
    RunLoop loop;
    loop.setQueueLimit(2);
    int ran = 0;
    const auto count = [&] { ++ran; };
    loop.post(count);
    loop.post(count);
    EXPECT_ERROR(limitExceeded, "limit of 2", loop.post(count));
    EXPECT_ERROR(limitExceeded, "limit of 2", loop.postWhenRoom(count));
    EXPECT_FALSE(loop.tryPost(count));
    loop.runUntilIdle();
    loop.post(count);
    loop.runUntilIdle();
    EXPECT_EQ(ran, 3);
}

TEST(RunLoop, IdleJobsWaitForTheOthers) {
    RunLoop loop;
    std::string order;
    loop.postWhenIdle([&] { order += 'i'; });
    loop.post([&] { loop.post([&] { order += 'p'; }); });
    loop.runUntilIdle();
    EXPECT_EQ(order, "pi");
}

TEST(RunLoop, ThreadDrainsItsQueue) {
    int ran = 0;
    {
        const RunLoopThread worker;
        for (int i = 0; i < 1000; ++i)
            worker.loop().post([&] { ++ran; });
    }
    EXPECT_EQ(ran, 1000);
}

TEST(RunLoop, DestructionDuringPostingFreesJobs) {
    for (int round = 0; round < 20; ++round) {
        const auto token = std::make_shared<int>();
        auto loop = std::make_unique<RunLoop>();
        const RunLoopRef kept = *loop;
        const Subscription timer = loop->every(1ms, [token] {});
        loop->after(1h, [token] {}).detach();
        std::thread poster(
            [&] { EXPECT_ERROR(cancelled, "destroyed", for (;;) kept.postWhenRoom([token] {})); });
        loop->setQueueLimit(100);
        loop->runFor(1ms);
        loop.reset();
        poster.join();
        EXPECT_EQ(token.use_count(), 1);
        EXPECT_FALSE(timer.isActive());
        EXPECT_ERROR(cancelled, "destroyed", (void)kept.after(0ms, [] {}));
    }
}

TEST(RunLoop, DestructionUnblocksAWaiter) {
    auto loop = std::make_unique<RunLoop>();
    const RunLoopRef kept = *loop;
    std::thread waiter([&] { EXPECT_ERROR(cancelled, "destroyed", kept.postAndWait([] {})); });
    std::this_thread::yield();
    loop.reset();
    waiter.join();
}

TEST(RunLoop, AnIdleLoopDoesNotWake) {
    RunLoop loop;
    const Subscription distant = loop.after(Clock::duration::max(), [] { FAIL(); });
    int turns = 0;
    loop.runUntil([&] { return ++turns == 0; }, 100ms);
    EXPECT_LE(turns, 8);
}

TEST(RunLoop, WorksInsideAProgramsOwnLoop) {
    uv_loop_t own;
    ASSERT_EQ(uv_loop_init(&own), 0);
    std::string order;
    {
        const RunLoop loop(&own);
        EXPECT_EQ(loop.uvLoop(), &own);
        Subscription distant = loop.after(1h, [] {});
        const Subscription timer = loop.after(5ms, [&] {
            order += 't';
            distant.cancel();
        });
        loop.post([&] { order += 'p'; });
        EXPECT_EQ(uv_run(&own, UV_RUN_DEFAULT), 0);
    }
    uv_run(&own, UV_RUN_DEFAULT);
    EXPECT_EQ(uv_loop_close(&own), 0);
    EXPECT_EQ(order, "pt");
}

TEST(RunLoop, JobsAndIOCallbacksDoNotStarveEachOther) {
    RunLoop loop;
    int repostCount = 0;
    std::function<void()> repost = [&] {
        if (++repostCount < 100)
            loop.post(repost);
    };
    std::function<void()> didReceiveEvent;
    uv_async_t event;
    uv_async_init(loop.uvLoop(), &event,
                  [](uv_async_t* handle) { (*static_cast<std::function<void()>*>(handle->data))(); });
    event.data = &didReceiveEvent;

    int countAtEvent = 0;
    didReceiveEvent = [&] { countAtEvent = repostCount; };
    loop.post([&] {
        repost();
        uv_async_send(&event);
    });
    loop.runUntilIdle();
    EXPECT_EQ(countAtEvent, 1);

    // No other event follows, so the loop must not block after the callback has posted.
    didReceiveEvent = [&] { loop.post(repost); };
    uv_async_send(&event);
    EXPECT_TRUE(loop.runUntil([&] { return repostCount == 101; }, 30s));
    uv_close(reinterpret_cast<uv_handle_t*>(&event), nullptr);
    loop.runUntilIdle();
}

TEST(RunLoop, ConcurrentProducersKeepTheirOrder) {
    constexpr std::size_t producers = 4;
    constexpr std::size_t limit = 10'000;
    const std::size_t each = isSanitized() ? 100'000 : 2'500'000;
    struct Consumer {
        std::size_t next[producers]{};
        std::size_t misplaced = 0;
    } consumers[2];
    rusage before{};
    getrusage(RUSAGE_SELF, &before);
    {
        const RunLoopThread loops[2];
        std::vector<std::jthread> threads;
        threads.reserve(producers);
        for (const RunLoopThread& thread : loops)
            thread.loop().setQueueLimit(limit);
        for (std::size_t producer = 0; producer < producers; ++producer)
            threads.emplace_back([&, producer] {
                for (std::size_t i = 0; i < each; ++i)
                    loops[i % 2].loop().postWhenRoom([&consumer = consumers[i % 2], producer, i] {
                        consumer.misplaced += consumer.next[producer]++ != i / 2 ? 1 : 0;
                    });
            });
    }
    for (const Consumer& consumer : consumers) {
        EXPECT_THAT(consumer.next, testing::Each(each / 2));
        EXPECT_EQ(consumer.misplaced, 0U);
    }
    rusage after{};
    getrusage(RUSAGE_SELF, &after);
    if (!isSanitized()) {
        EXPECT_LT(after.ru_maxrss - before.ru_maxrss, 16 * 1024);
    }
}

TEST(Timer, CountsFromTheCallEvenAfterTheLoopWasBlocked) {
    RunLoop loop;
    Subscription timer;
    Clock::duration waited{};
    loop.post([&] {
        std::this_thread::sleep_for(200ms);
        timer = loop.after(100ms, [&, start = Clock::now()] {
            waited = Clock::now() - start;
            loop.stop();
        });
    });
    loop.run();
    EXPECT_GE(waited, 100ms);
    EXPECT_FALSE(timer.isActive());
}

TEST(Timer, CancellingStopsADueTimer) {
    RunLoop loop;
    std::string fired;
    Subscription second;
    const Subscription first = loop.after(0ms, [&] {
        fired += 'a';
        second.cancel();
    });
    second = loop.after(0ms, [&] { fired += 'b'; });
    const Subscription third = loop.after(0ms, [&] { fired += 'c'; });
    loop.runUntilIdle();
    EXPECT_EQ(fired, "ac");
}

TEST(Timer, ReschedulingDoesNotStarveJobs) {
    RunLoop loop;
    Subscription spinner;
    int spins = 0;
    std::function<void()> spin = [&] {
        ++spins;
        spinner = loop.after(0ms, spin);
    };
    spin();
    const Subscription other =
        loop.after(20ms, [&] { std::thread([&] { loop.post([&] { loop.stop(); }); }).join(); });
    loop.run();
    EXPECT_GT(spins, 1);
    EXPECT_FALSE(other.isActive());
}

TEST(Timer, ASlowCallbackDoesNotShiftLaterTicks) {
    // A timer that restarted after each callback would tick every 80 ms. A busy machine only delays some
    // ticks.
    RunLoop loop;
    std::vector<Clock::time_point> ticks;
    const auto start = Clock::now();
    const Subscription timer = loop.every(50ms, [&] {
        ticks.push_back(Clock::now());
        EXPECT_GE(ticks.back() - start, 50ms * ticks.size());
        std::this_thread::sleep_for(30ms);
    });
    EXPECT_TRUE(
        loop.runUntil([&] { return ticks.size() >= 2 && ticks.back() - ticks.rbegin()[1] < 75ms; }, 20s));
}

TEST(Timer, CancellingFromAnotherThreadWaitsForTheCall) {
    const RunLoopThread worker;
    std::latch started(1);
    bool finished = false;
    Subscription timer = worker.loop().after(0ms, [&] {
        started.count_down();
        std::this_thread::sleep_for(20ms);
        finished = true;
    });
    started.wait();
    timer.cancel();
    EXPECT_TRUE(finished);
}

TEST(Background, DeliversTheOutcomeOnTheLoop) {
    RunLoop loop;
    int finished = 0;
    loop.setErrorHandler([&](const std::exception_ptr&) { finished += 100; });
    const auto fail = []() -> int { throw std::range_error("no"); };
    const Subscription work[]{
        loop.runInBackground(
            [&] { return std::make_unique<bool>(loop.isOnThisThread()); },
            [&](std::unique_ptr<bool> wasOnLoop) { finished += !*wasOnLoop && loop.isOnThisThread(); }),
        loop.runInBackground(fail,
                             [&](Outcome<int> outcome) {
                                 EXPECT_THROW(outcome.take(), std::range_error);
                                 finished += 10;
                             }),
        loop.runInBackground(fail, [](int) { FAIL(); })};
    EXPECT_TRUE(loop.runUntil([&] { return finished == 111; }, 20s)) << finished;
}

TEST(Background, CancellingWaitsForTheWorkAndDropsItsCompletion) {
    RunLoop loop;
    std::latch started(1);
    bool finished = false;
    Subscription work = loop.runInBackground(
        [&] {
            started.count_down();
            std::this_thread::sleep_for(20ms);
            finished = true;
        },
        [] { FAIL(); });
    started.wait();
    work.cancel();
    EXPECT_TRUE(finished);
    loop.runFor(10ms);
}

} // namespace runLoopTests
