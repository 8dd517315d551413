// Objects that are passed by reference.

#include "RemoteFixture.h"

namespace remoteCallTests {

TEST_F(RemoteCalls, ReferencesKeepIdentityAndAreReleased) {
    auto local = make<RemoteWorker>();
    const Weak<RemoteWorker> weak = local;
    EXPECT_TRUE(runUntilComplete(remote.send<"exchangePeer:">(local)).isNil());
    EXPECT_EQ(runUntilComplete(remote.send<"addToPeer:">(4)), 4);
    EXPECT_EQ(local->total(), 4);

    AccumulatorProxy firstProxy = worker->peer;
    EXPECT_EQ(runUntilComplete(remote.send<"exchangePeer:">(local)).getLocalObject().word(), local.word());
    EXPECT_TRUE(firstProxy == worker->peer);
    EXPECT_ERROR(unsupported, "same connection",
                 runUntilComplete(connect<Workbench>().send<"exchangePeer:">(firstProxy)));

    local = nullptr;
    worker->peer = {};
    EXPECT_EQ(runUntilComplete(firstProxy.send<"add:">(1)), 5);
    firstProxy = {};
    runUntil([&] { return weak.isExpired(); });

    local = make<RemoteWorker>();
    const Weak<RemoteWorker> second = local;
    runUntilComplete(remote.send<"exchangePeer:">(std::exchange(local, nullptr)));
    EXPECT_FALSE(second.isExpired());
    remote = {};
    EXPECT_TRUE(second.isExpired());
    runUntil([&] { return !worker->peer.isConnected(); });
    EXPECT_ERROR(io, "has ended", runUntilComplete(worker->peer.send<"add:">(1)));
}

TEST_F(RemoteCalls, LocalReferenceAnswersMessages) {
    EXPECT_EQ(runUntilComplete(RemoteObject<Workbench>(worker).send<"addLater:">(2)), 2);
    AccumulatorProxy(worker).post<"add:">(3);
    runUntil([&] { return worker->total() == 5; });
    EXPECT_ERROR(invalidArgument, "lacks the method 'add:'", AccumulatorProxy(make<RemoteBook>()));
    EXPECT_ERROR(nilValue, "nil", (void)AccumulatorProxy().send<"add:">(1));
}

} // namespace remoteCallTests
