// Connections: their loss, their limits, and peers that are slow or malformed.

#include "RemoteFixture.h"

#include <carob/Kit/Stream.h>

#include <unistd.h>

namespace remoteCallTests {

TEST_F(RemoteCalls, ServerOnAnotherLoopReleasesItsObjects) {
    const RunLoopThread thread;
    EXPECT_ERROR(io, "in use", RemoteServer(thread.loop(), endpoint));
    server.reset();
    server.emplace(thread.loop(), endpoint);
    auto other = make<RemoteWorker>();
    const Weak<RemoteWorker> weak = other;
    exported = server->exportObject<Workbench>("worker", std::exchange(other, nullptr));
    remote = connect<Workbench>();
    remote.post<"hang">();
    const auto running = remote.send<"hang">();
    EXPECT_EQ(runUntilComplete(remote.send<"add:">(1)), 1);
    server.reset();
    EXPECT_TRUE(weak.isExpired());
}

TEST_F(RemoteCalls, LostConnectionFailsPendingCallsAndReconnects) {
    int disconnectCount = 0;
    const Subscription counter = remote.onDisconnect([&] { ++disconnectCount; });
    auto running = remote.send<"hang">();
    runUntil([&] { return !worker->hangToken.expired(); });
    auto unread = remote.send<"add:">(1);
    server.reset();
    EXPECT_ERROR(io, "was lost", runUntilComplete(std::move(running)));
    EXPECT_ERROR(io, "was lost", runUntilComplete(std::move(unread)));
    EXPECT_ERROR(io, "cannot connect", runUntilComplete(remote.send<"add:">(2)));
    EXPECT_TRUE(worker->hangToken.expired());
    EXPECT_FALSE(remote.isConnected());

    startServer();
    runUntil([&] { return remote.isConnected(); });
    EXPECT_EQ(runUntilComplete(remote.send<"add:">(3)), 3);
    EXPECT_EQ(disconnectCount, 1);
}

TEST_F(RemoteCalls, PostsOutliveTheConnection) {
    for (int count = 0; count < 100; ++count)
        remote.post<"addLater:">(1);
    remote = {};
    runUntil([&] { return worker->total() == 100 && server->getConnectionCount() == 0; });
}

TEST_F(RemoteCalls, LimitsFailOnlyTheExcessCall) {
    const auto limited = connect<Workbench>({.maxFrameSize = 4096, .maxPendingCalls = 1, .maxReferences = 0});
    EXPECT_ERROR(limitExceeded, "maximum frame size of 4096",
                 runUntilComplete(limited.send<"repeat::">(std::string(5000, 'x'), 0)));
    EXPECT_ERROR(limitExceeded, "maxReferences", runUntilComplete(limited.send<"exchangePeer:">(worker)));
    auto first = limited.send<"add:">(1);
    EXPECT_ERROR(limitExceeded, "maxPendingCalls", runUntilComplete(limited.send<"add:">(1)));
    EXPECT_EQ(runUntilComplete(std::move(first)), 1);

    startServer({.maxFrameSize = 4096, .maxPendingCalls = 1});
    remote = connect<Workbench>();
    const auto running = remote.send<"hang">();
    EXPECT_ERROR(limitExceeded, "maxPendingCalls", runUntilComplete(remote.send<"addLater:">(1)));
    EXPECT_ERROR(limitExceeded, "cannot send the result",
                 runUntilComplete(remote.send<"repeat::">("x", 5000)));
    EXPECT_ERROR(io, "maxFrameSize of 4096",
                 runUntilComplete(remote.send<"repeat::">(std::string(5000, 'x'), 0)));
}

/// Encodes a frame as docs/remote.md specifies, without the library's encoder.
std::string encodeRepeatCall(std::uint64_t id, std::uint64_t count) {
    const auto encodeInteger = [](std::uint64_t value, int size) {
        std::string bytes;
        for (; size != 0; --size, value >>= 8U)
            bytes += static_cast<char>(value & 0xFFU);
        return bytes;
    };
    const auto encodeString = [&](const std::string& text) { return encodeInteger(text.size(), 4) + text; };
    return encodeString("\1\1" + encodeInteger(id, 8) + encodeInteger(0, 8) + encodeString("worker") +
                        encodeString("Workbench") + encodeString("repeat::") + "\2\5" +
                        encodeString(std::string(1000, 'x')) + "\3" + encodeInteger(count, 8));
}

TEST_F(RemoteCalls, MalformedPeerAffectsOnlyItsConnection) {
    using namespace std::string_literals;
    const std::pair<std::string, const char*> inputs[]{
        {"GET / HTTP/1.1\r\n", "maxFrameSize"},
        {"\0\0\0\0"s, "truncated"},
        {"\1\0\0\0\7"s, "version 7"},
        {"\12\0\0\0\1\77\0\0\0\0\0\0\0\0"s, "unknown type 63"}};
    for (const auto& [input, expected] : inputs) {
        const auto stream = Stream::connect(endpoint, {.framing = Framing::bytes});
        stream->write(input);
        std::string output;
        runUntil([&] {
            output += stream->tryRead().value_or("");
            return stream->isAtEnd();
        });
        EXPECT_THAT(output, HasSubstr(expected));
        EXPECT_EQ(runUntilComplete(remote.send<"add:">(0)), 0);
    }
}

TEST_F(RemoteCalls, SlowPeerPausesOnlyItsConnection) {
    const auto stream = Stream::connect(endpoint, {.framing = Framing::bytes});
    for (int id = 1; id <= 100; ++id)
        stream->write(encodeRepeatCall(id, 100));
    for (int count = 0; count < 20; ++count)
        runUntilComplete(remote.send<"add:">(1));
    EXPECT_THAT(worker->repeatCount, testing::AllOf(testing::Gt(0), testing::Lt(30)));
    std::size_t byteCount = 0;
    runUntil([&] { return (byteCount += stream->tryRead().value_or("").size()) == 100 * (19 + 100'000); });
}

TEST_F(RemoteCalls, SocketIsPrivateAndProvidesCredentials) {
    using enum std::filesystem::perms;
    EXPECT_EQ(std::filesystem::status(endpoint.path()).permissions(), owner_read | owner_write);
    EXPECT_EQ(runUntilComplete(remote.send<"getCallerId">()), ::getpid());
    EXPECT_ERROR(invalidState, "only in a remote call", (void)getCallerCredentials());
    EXPECT_ERROR(unsupported, "TCP", RemoteServer(Endpoint::tcp(0)));

    startServer({.socketPermissions = all,
                 .acceptsPeer = [](const PeerCredentials& peer) { return peer.userId != ::geteuid(); }});
    EXPECT_EQ(std::filesystem::status(endpoint.path()).permissions(), all);
    EXPECT_ERROR(io, "rejected this client's credentials", connect<Workbench>());
    startServer({.maxConnections = 0});
    EXPECT_ERROR(io, "maxConnections", connect<Workbench>());
}

} // namespace remoteCallTests
