// Observers of the properties of a remote object.

#include "RemoteFixture.h"

namespace remoteCallTests {

TEST_F(RemoteCalls, ObserverCatchesUpAfterReconnecting) {
    std::vector<int> totals;
    std::vector<int> log;
    Subscription observer = remote.observe(&RemoteWorker::total, [&](int total) { totals.push_back(total); });
    const Subscription logObserver =
        remote.observe<std::vector<int>>("log", [&](const auto& value) { log = value; });
    runUntilComplete(remote.send<"add:">(1));
    worker->add(2);
    runUntil([&] { return totals.size() == 3; });

    server.reset();
    worker->add(3);
    worker->add(4);
    startServer();
    runUntil([&] { return log.size() == 4; });
    exported = {};
    worker->add(5);
    runUntilComplete(listRemoteObjects(endpoint));
    exported = server->exportObject<Workbench>("worker", worker, {.observableKeys = {"total", "log"}});
    runUntil([&] { return log.size() == 5; });
    observer.cancel();
    runUntilComplete(remote.send<"add:">(6));
    EXPECT_THAT(totals, ElementsAre(0, 1, 3, 10, 15));
    EXPECT_THAT(log, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(RemoteCalls, SlowObserverSkipsToTheLatestValue) {
    exported = {};
    exported = server->exportObject<Workbench>("worker", worker, {.observableKeys = {"secret"}});
    std::vector<std::size_t> sizes;
    const Subscription observer =
        remote.observe<std::string>("secret", [&](const std::string& text) { sizes.push_back(text.size()); });
    runUntil([&] { return !sizes.empty(); });
    for (std::size_t size = 100'001; size <= 100'100; ++size)
        worker->secret = std::string(size, 'x');
    runUntil([&] { return sizes.back() == 100'100; });
    EXPECT_LT(sizes.size(), 10U);
}

} // namespace remoteCallTests
