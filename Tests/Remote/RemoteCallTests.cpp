// The values, order, errors and timeouts of calls.

#include "RemoteFixture.h"

#include <numeric>

namespace remoteCallTests {

TEST_F(RemoteCalls, ArgumentsAndResultsAreExact) {
    EXPECT_EQ(runUntilComplete(remote.send<"add:">(42)), 42);
    EXPECT_EQ(runUntilComplete(remote.send<"add:">(worker->total)), 84);
    EXPECT_EQ(runUntilComplete(remote.send<"repeat::">(std::string_view("\xFF\0", 2), 2)),
              std::string("\xFF\0\xFF\0", 4));
    EXPECT_EQ(runUntilComplete(remote.send<"repeat::">(std::string(1'000'000, 'x'), 3)).size(), 3'000'000U);
    const Sample sample{7,
                        {true, false},
                        9'007'199'254'740'993ns,
                        decltype(Sample::time)(1'700'000'000'123'456'789ns),
                        Data("ab")};
    EXPECT_TRUE(runUntilComplete(remote.send<"echo:">(sample)) == sample);
    EXPECT_ERROR(typeMismatch, "1.5", (void)remote.send<"add:">(1.5));

    const auto book = make<RemoteHardcover>();
    book->title = "Walden";
    book->pageCount = 352;
    const auto renamed = Id(runUntilComplete(remote.send<"rename:">(book))).as<RemoteHardcover>();
    EXPECT_EQ(renamed->title(), "Walden!");
    EXPECT_EQ(renamed->pageCount(), 352);
    EXPECT_EQ(book->title(), "Walden");
}

TEST_F(RemoteCalls, PipelinedCallsStartInOrder) {
    std::vector<Task<int>> calls;
    std::vector<int> expected(300);
    std::ranges::iota(expected, 0);
    for (const int amount : expected)
        if (amount % 7 == 0)
            remote.post<"addLater:">(amount);
        else
            calls.push_back(amount % 5 == 0 ? remote.send<"addLater:">(amount) : remote.send<"add:">(amount));
    while (!calls.empty()) {
        runUntilComplete(std::move(calls.back()));
        calls.pop_back();
    }
    EXPECT_EQ(worker->log(), expected);
}

TEST_F(RemoteCalls, LargeAndSmallFramesKeepTheirOrder) {
    std::vector<std::pair<std::string, Task<std::string>>> calls;
    char letter = 'a';
    for (const std::size_t size : {1, 131'000, 131'072, 2, 262'144, 600'000, 3, 300'000, 0}) {
        const std::string text(size, letter++);
        calls.emplace_back(text, remote.send<"repeat::">(text, 1));
    }
    for (auto& [expected, call] : calls)
        EXPECT_TRUE(runUntilComplete(std::move(call)) == expected) << expected.size();
}

TEST_F(RemoteCalls, MethodsRunOnTheObjectsLoop) {
    const RunLoopThread thread;
    const auto other = make<RemoteWorker>();
    std::atomic<int> changeCount = 0;
    const Subscription observer =
        observe(other, &RemoteWorker::total, [&] { changeCount += thread.loop().isOnThisThread(); });
    const Subscription second =
        server->exportObject<Workbench>("other", other, {.observableKeys = {"total"}, .loop = thread.loop()});
    const auto proxy = connect<Workbench>({}, "other");
    std::vector<int> totals;
    const Subscription remoteObserver =
        proxy.observe<int>("total", [&](int total) { totals.push_back(total); });
    auto first = proxy.send<"addLater:">(1);
    EXPECT_EQ(runUntilComplete(proxy.send<"add:">(2)), 3);
    EXPECT_EQ(runUntilComplete(std::move(first)), 1);
    EXPECT_EQ(changeCount, 2);
    EXPECT_THAT(totals, ElementsAre(0, 1, 3));

    runUntilComplete(proxy.send<"exchangePeer:">(worker));
    EXPECT_EQ(runUntilComplete(proxy.send<"addToPeer:">(5)), 5);
}

TEST_F(RemoteCalls, ErrorKeepsCodeMessageAndKeyPath) {
    try {
        runUntilComplete(remote.send<"fail">());
        ADD_FAILURE();
    } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::validation);
        EXPECT_EQ(error.message(), "too old");
        EXPECT_EQ(error.location().keyPath, "people[2].age");
    }
    remote.post<"reset">();
    remote.post<"fail">();
    expectReportedError("too old");
    EXPECT_ERROR(unrecognizedSelector, "optional method 'reset'", runUntilComplete(remote.send<"reset">()));
}

TEST_F(RemoteCalls, TimeoutAndCancellationReachTheServer) {
    auto slowCall = remote.withTimeout(std::chrono::nanoseconds::max()).send<"hang">();
    runUntil([&] { return !worker->hangToken.expired(); });
    slowCall = remote.send<"fail">();
    runUntil([&] { return worker->hangToken.expired(); });

    EXPECT_ERROR(timedOut, "'hang' within the timeout of 0.02 s",
                 runUntilComplete(remote.withTimeout(20ms).send<"hang">()));
    runUntil([&] { return worker->hangToken.expired(); });
}

} // namespace remoteCallTests
