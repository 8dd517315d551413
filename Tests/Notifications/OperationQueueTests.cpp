#include <carob/Notifications/Observing.h>
#include <carob/Notifications/OperationQueue.h>
#include <carob/Notifications/TaskCombinators.h>
#include <carob/Notifications/detail/LoopSupport.h>

#include "TaskRunner.h"

#include <latch>
#include <random>
#include <thread>

namespace operationQueueTests {

using namespace carob;
using namespace std::chrono_literals;
using namespace taskSupport;

void doNothing() {}

void throwValidationError() {
    throw Error(ErrorCode::validation, "invalid input");
}

TEST(OperationQueue, OrdersByDependenciesThenPriority) {
    OperationQueue queue({.maxConcurrency = 1, .isSuspended = true});
    std::string order;
    const auto append = [&](char letter) { return [&order, letter] { order += letter; }; };
    const auto low = queue.add(append('c'), {.priority = OperationPriority::low});
    queue.add(append('e'), {.priority = OperationPriority::veryLow});
    queue.add(append('d'), {.priority = OperationPriority::veryHigh, .dependencies = {low}});
    queue.add(append('a'));
    queue.add(append('b'));
    EXPECT_EQ(queue.size(), 5U);
    queue.setSuspended(false);
    queue.waitUntilIdle();
    EXPECT_EQ(order, "abcde");
}

TEST(OperationQueue, OrdersOperationsAddedWhileOneRuns) {
    OperationQueue queue({.maxConcurrency = 1});
    std::string order;
    const auto append = [&](char letter) { return [&order, letter] { order += letter; }; };
    queue.add([&] {
        const Operation dependency(doNothing);
        queue.add(append('e'), {.dependencies = {dependency}, .ignoreFailedDependencies = true});
        queue.add([&] {
            order += 'a';
            queue.add(append('g'));
            queue.add(append('b'), {.priority = OperationPriority::high});
        });
        queue.add(append('c'));
        queue.add(append('x')).cancel();
        queue.add(append('h'), {.priority = OperationPriority::low});
        queue.add(append('d'));
        dependency.cancel();
        queue.add(append('f'));
        EXPECT_EQ(queue.size(), 7U);
    });
    queue.waitUntilIdle();
    EXPECT_EQ(order, "abcdefgh");
}

TEST(OperationQueue, ConcurrentSubmittersKeepTheirOrder) {
    constexpr int operationCount = 2000;
    OperationQueue queue({.maxConcurrency = 1});
    int nextIndexes[3]{};
    const auto submit = [&](int& nextIndex) {
        for (int index = 0; index < operationCount; ++index) {
            const auto operation =
                queue.add([&nextIndex, index] { nextIndex += nextIndex == index ? 1 : 0; });
            if (index % 500 == 0)
                operation.get();
        }
    };
    {
        const std::jthread first(submit, std::ref(nextIndexes[0]));
        const std::jthread second(submit, std::ref(nextIndexes[1]));
        submit(nextIndexes[2]);
    }
    queue.waitUntilIdle();
    EXPECT_THAT(nextIndexes, testing::Each(operationCount));
}

TEST(OperationQueue, RunsExactlyMaxConcurrencyOperations) {
    OperationQueue queue({.maxConcurrency = 6});
    std::latch allStarted(6);
    std::latch released(1);
    for (int index = 0; index < 6; ++index)
        queue.add([&] {
            allStarted.count_down();
            released.wait();
        });
    const auto seventh = queue.add([&] { return released.try_wait(); });
    allStarted.wait();
    EXPECT_FALSE(seventh.isFinished());
    queue.setMaxConcurrency(7);
    seventh.waitUntilFinished();
    released.count_down();
    queue.waitUntilIdle();
    EXPECT_FALSE(seventh.get());
    EXPECT_ERROR(invalidArgument, "maxConcurrency", queue.setMaxConcurrency(0));
}

TEST(OperationQueue, RejectsCyclesAndMisuse) {
    OperationQueue queue;
    const Operation first(doNothing, {.name = "first"});
    const Operation second(doNothing, {.dependencies = {first}});
    const Operation third(doNothing, {.dependencies = {second}, .name = "third"});
    EXPECT_ERROR(cycle, "operation 'first' depend on operation 'third'", first.addDependency(third));
    EXPECT_ERROR(cycle, "cycle", first.addDependency(first));
    for (const auto& operation : {third, second, first})
        queue.add(operation);
    third.get();
    EXPECT_ERROR(invalidState, "already been added", queue.add(first));
    EXPECT_ERROR(invalidState, "has started", first.addDependency(third));
    EXPECT_ERROR(invalidState, "own queue", queue.add([&] { queue.waitUntilIdle(); }).get());
}

TEST(OperationQueue, DetectsCycleFromEitherEnd) {
    const Operation root(doNothing);
    std::vector<Operation<>> chain;
    for (int index = 0; index < 2000; ++index)
        chain.push_back(Operation(doNothing, {.dependencies = {root}}));
    for (std::size_t index = chain.size() - 1; index > 0; --index)
        chain[index].addDependency(chain[index - 1]);
    EXPECT_ERROR(cycle, "cycle", chain.front().addDependency(chain.back()));
    EXPECT_ERROR(cycle, "cycle", root.addDependency(chain[1])); // Found from the dependent's end.
}

TEST(OperationQueue, CancelledOperationBreaksCycle) {
    const Operation first(doNothing);
    const Operation cancelled(doNothing, {.dependencies = {first}});
    const Operation other(doNothing);
    const Operation last(doNothing, {.dependencies = {cancelled, other}, .ignoreFailedDependencies = true});
    std::vector<Operation<>> dependents;
    for (int index = 0; index < 100; ++index)
        dependents.push_back(Operation(doNothing, {.dependencies = {first}}));
    EXPECT_ERROR(cycle, "cycle", first.addDependency(last));
    cancelled.cancel();
    EXPECT_NO_THROW(first.addDependency(last));
}

TEST(OperationQueue, FailureAndCancellationReachDependents) {
    OperationQueue queue;
    OperationQueue otherQueue;
    const Operation failing(throwValidationError);
    Operation<> last = failing;
    for (int index = 0; index < 5000; ++index)
        last = otherQueue.add([] { ADD_FAILURE(); }, {.dependencies = {last}});
    queue.add(failing);
    EXPECT_ERROR(validation, "invalid input", last.get());
    EXPECT_THROW(queue.add(doNothing, {.dependencies = {failing, last}}).get(), Error);
    EXPECT_EQ(queue.add([] { return 1; }, {.dependencies = {last}, .ignoreFailedDependencies = true}).get(),
              1);
    const auto orphaned = queue.add(doNothing, {.dependencies = {Operation(doNothing, {.name = "dropped"})}});
    EXPECT_ERROR(cancelled, "'dropped' was cancelled", orphaned.get());
}

TEST(OperationQueue, ReportsOnlyUnretrievedExceptions) {
    static std::atomic<int> errorCount;
    errorCount = 0;
    const auto previous = detail::setDefaultErrorHandler([](const std::exception_ptr&) { ++errorCount; });
    {
        OperationQueue queue;
        queue.add(doNothing, {.dependencies = {queue.add(throwValidationError)}});
        EXPECT_THROW(queue.add(throwValidationError).get(), Error);
        queue.waitUntilIdle();
    }
    detail::setDefaultErrorHandler(previous);
    EXPECT_EQ(errorCount, 1);
}

TEST(OperationQueue, DestructorCancelsAndWaits) {
    auto queue = std::make_unique<OperationQueue>(OperationQueueOptions{.maxConcurrency = 1});
    std::latch started(1);
    const auto running = queue->add([&started, &owner = *queue](const std::stop_token& token) {
        started.count_down();
        waitForStop(token);
        EXPECT_THROW(owner.add(doNothing).get(), Error);
        return 1;
    });
    const auto queued = queue->add([] { ADD_FAILURE(); });
    started.wait();
    EXPECT_TRUE(running.isExecuting());
    queue.reset();
    EXPECT_TRUE(running.isFinished() && queued.isFinished() && queued.isCancelled());
    EXPECT_ERROR(cancelled, "cancelled", running.get());
}

TEST(OperationQueue, OperationMayDestroyItsQueue) {
    auto queue = std::make_unique<OperationQueue>();
    std::latch added(1);
    const auto operation = queue->add([&] {
        added.wait();
        queue.reset();
    });
    added.count_down();
    operation.waitUntilFinished();
    EXPECT_EQ(queue, nullptr);
}

TEST(Operation, StateIsObservable) {
    OperationQueue queue;
    const Operation operation(doNothing);
    std::string events;
    const Subscription observer = observeAllKeys(operation, [&](const Change& change) {
        events += std::format("{} {}>{};", change.keyPath(), change.oldValue().as<bool>(),
                              change.newValue().as<bool>());
    });
    const Subscription handler = operation.onFinish([&] { events += "handler"; });
    queue.add(operation);
    queue.waitUntilIdle();
    EXPECT_EQ(events, "isExecuting false>true;isExecuting true>false;isFinished false>true;handler");
}

Task<int> returnLater(std::chrono::milliseconds duration, std::shared_ptr<int> value) {
    co_await delay(duration);
    co_return *value;
}

TEST(Operation, CanBeAwaitedAndBeCoroutine) {
    runTask([]() -> Task<> {
        OperationQueue queue({.maxConcurrency = 2});
        const auto value = std::make_shared<int>(3);
        const auto text = queue.add([] { return std::string("text"); });
        const auto [copy, number, pointer] = co_await whenAll(
            text, queue.add(returnLater(1ms, value)), queue.add([value]() -> Task<std::unique_ptr<int>> {
                co_await delay(1ms);
                co_return std::make_unique<int>(*value);
            }));
        EXPECT_EQ(copy, text.get());
        EXPECT_EQ(number + *pointer, 6);
        EXPECT_ERROR(validation, "invalid input", co_await queue.add(throwValidationError));
        const std::vector operations{queue.add(doNothing), queue.add(doNothing)};
        co_await whenAll(operations);
        queue.add(doNothing);
        co_await queue.wait();
        EXPECT_EQ(queue.size(), 0U);
    }());
}

TEST(Operation, TimeoutCancelsOnlyRvalue) {
    runTask([]() -> Task<> {
        OperationQueue queue({.maxConcurrency = 2});
        const auto shared = queue.add(waitForStop);
        EXPECT_ERROR(timedOut, "timeout", co_await withTimeout(shared, 1ms));
        EXPECT_FALSE(shared.isCancelled());
        const auto token = std::make_shared<int>();
        EXPECT_ERROR(timedOut, "timeout", co_await withTimeout(queue.add(returnLater(1h, token)), 5ms));
        EXPECT_EQ(token.use_count(), 1);
    }());
}

TEST(OperationQueue, RandomGraphWithCancellationFinishesInOrder) {
    OperationQueue queue({.maxConcurrency = 4});
    std::mt19937 random(11);
    std::vector<Operation<bool>> operations{queue.add([] { return true; })};
    for (int index = 0; index < 3000; ++index) {
        const auto dependency =
            operations[operations.size() - 1 - random() % std::min<std::size_t>(operations.size(), 8)];
        operations.push_back(queue.add([dependency] { return dependency.isFinished(); },
                                       {.dependencies = {dependency}, .ignoreFailedDependencies = true}));
        if (random() % 4 == 0)
            dependency.cancel();
    }
    queue.waitUntilIdle();
    EXPECT_TRUE(
        std::ranges::all_of(operations, [](const auto& each) { return each.isCancelled() || each.get(); }));
}

TEST(ThreadPools, BlockedBackgroundWorkDoesNotDelayIO) {
    runTask([]() -> Task<> {
        std::vector<Subscription> blockers;
        for (unsigned index = 0; index < std::thread::hardware_concurrency() + 8; ++index)
            blockers.push_back(RunLoop::current().runInBackground(waitForStop, [] {}));
        const int value = co_await detail::inIOThreadPool([] { return 5; });
        EXPECT_EQ(value, 5);
    }());
}

} // namespace operationQueueTests
