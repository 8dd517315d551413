#include <carob/Kit/SocketTasks.h>

#include "Support/Errors.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

namespace socketTests {

using namespace carob;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class SocketRecorder : public Object {
    CAROB_CLASS(SocketRecorder, Object, Adopts<StreamDelegate>, Adopts<ListenerDelegate>)
public:
    CAROB_METHOD_AS(void, didAccept,
                    "listener:didAccept:", (const Ref<Listener>&, const Ref<Stream>& stream)) {
        accepted.push_back(stream);
    }
    CAROB_METHOD(void, streamDidConnect, (const Ref<Stream>&)) { ++connects; }
    CAROB_METHOD(void, streamDidDrain, (const Ref<Stream>&)) { ++drains; }
    CAROB_METHOD_AS(void, didRead, "stream:didRead:", (const Ref<Stream>& stream, const std::string& text)) {
        read.push_back(text);
        if (onRead)
            onRead(*stream);
    }
    CAROB_METHOD_AS(void, didClose,
                    "stream:didClose:", (const Ref<Stream>&, const std::optional<Error>& error)) {
        ending = error ? error->what() : "clean";
        ++closes;
    }

    std::vector<Ref<Stream>> accepted;
    std::vector<std::string> read;
    std::function<void(Stream&)> onRead;
    std::string ending;
    int connects = 0;
    int drains = 0;
    std::atomic<int> closes = 0;
};

class Sockets : public testing::Test {
protected:
    ~Sockets() override { std::filesystem::remove(path); }

    void runUntil(FunctionRef<bool()> condition) { ASSERT_TRUE(loop.runUntil(condition, 60s)); }

    /// Connects `client` to `server`.
    void connect(const StreamOptions& options = {}, const Endpoint& endpoint = Endpoint::tcp(0)) {
        const auto listener = make<Listener>(endpoint, options);
        listener->addDelegate(recorder);
        client = Stream::connect(listener->endpoint(), options);
        runUntil([&] { return !recorder->accepted.empty() && !client->isConnecting(); });
        server = std::exchange(recorder->accepted, {}).at(0);
    }

    /// Writes lines until the kernel and the peer take no more, and returns how many.
    std::size_t writeUntilBlocked() {
        std::size_t count = 0;
        do {
            for (; !client->isCongested(); ++count)
                client->writeLine(std::string(1000, 'x'));
        } while (count < 200'000 && loop.runUntil([&] { return !client->isCongested(); }, 200ms));
        EXPECT_LT(count, 200'000U);
        return count;
    }

    void runToEnd(Task<> task) {
        loop.setErrorHandler(
            [](const std::exception_ptr& error) { EXPECT_NO_THROW(std::rethrow_exception(error)); });
        const Subscription running = spawn(std::move(task));
        runUntil([&] { return !running.isActive(); });
    }

    RunLoop loop;
    const std::string path = testing::TempDir() + "carob-socket-" + std::to_string(getpid());
    Ref<SocketRecorder> recorder = make<SocketRecorder>();
    Ref<Stream> client;
    Ref<Stream> server;
};

TEST_F(Sockets, LinesSurviveAnySplit) {
    for (const Endpoint& endpoint : {Endpoint::tcp(0), Endpoint::unixSocket(path)}) {
        recorder = make<SocketRecorder>();
        connect({}, endpoint);
        server->addDelegate(recorder);
        for (const char byte : std::string("a\r\n\né\0b\nlast", 13)) {
            client->write({&byte, 1});
            loop.runFor(1ms);
        }
        client = nullptr;
        runUntil([&] { return recorder->closes == 1; });
        EXPECT_THAT(recorder->read, ElementsAre("a", "", std::string("é\0b", 4), "last"));
        EXPECT_EQ(recorder->ending, "clean");
    }
}

TEST_F(Sockets, OverlongLineClosesTheStream) {
    for (const char* tooLong : {"12345\nnever\n", "12345"}) {
        recorder = make<SocketRecorder>();
        connect({.maxLineLength = 4});
        server->addDelegate(recorder);
        client->write(std::string("1234\r\n") + tooLong);
        runUntil([&] { return recorder->closes == 1; });
        EXPECT_THAT(recorder->read, ElementsAre("1234"));
        EXPECT_THAT(recorder->ending, HasSubstr("more than 4 bytes"));
    }
}

TEST_F(Sockets, PausedReaderAppliesBackPressure) {
    connect({.writeLimit = 1'000'000});
    const auto writer = make<SocketRecorder>();
    client->addDelegate(writer);
    server->addDelegate(recorder);
    server->pauseReading();
    const std::size_t count = writeUntilBlocked();
    EXPECT_ERROR(limitExceeded, "1000000 bytes", client->write(std::string(900'000, 'y')));
    EXPECT_TRUE(recorder->read.empty());
    writer->drains = 0;
    server->resumeReading();
    runUntil([&] { return recorder->read.size() == count && writer->drains == 1; });
    EXPECT_EQ(writer->connects, 1);
}

TEST_F(Sockets, BlockedDelegateAppliesBackPressure) {
    connect();
    std::size_t count = 0;
    {
        std::latch stuck(1);
        const RunLoopThread worker;
        worker.loop().post([&] { stuck.wait(); });
        server->addDelegate(recorder, worker.loop());
        count = writeUntilBlocked();
        client->close();
        stuck.count_down();
        runUntil([&] { return server->isClosed(); });
    }
    EXPECT_EQ(recorder->read.size(), count);
    EXPECT_EQ(recorder->closes, 1);
}

TEST_F(Sockets, ClosingSendsEverythingEvenWithUnreadInput) {
    connect({.framing = Framing::bytes});
    const std::string large(5'000'000, 'x');
    server->write(large);
    client->write(large);
    client = nullptr;
    server->addDelegate(recorder);
    runUntil([&] { return recorder->closes == 1; });
    std::string all;
    for (const std::string& chunk : recorder->read)
        all += chunk;
    EXPECT_TRUE(all == large) << all.size();
}

TEST_F(Sockets, ClosingTimesOut) {
    const auto listener = make<Listener>(Endpoint::tcp(0), StreamOptions{.timeout = 10ms});
    client = Stream::connect(listener->endpoint());
    runUntil([&] { return server || (server = listener->tryAccept()); });
    server->close();
    runUntil([&] { return server->isClosed(); });
    EXPECT_THAT(server->error().value().what(), HasSubstr("timed out"));
}

TEST_F(Sockets, WritingToAClosedPeerIsAnError) {
    connect();
    server->abort();
    const Subscription writing = loop.every(1ms, [&] {
        if (client->isWritable())
            client->writeLine("anyone?");
    });
    runUntil([&] { return client->isClosed(); });
    EXPECT_ERROR(io, "127.0.0.1", client->write("x"));
}

TEST_F(Sockets, DelegateMayReleaseTheStream) {
    connect();
    server->addDelegate(recorder);
    recorder->onRead = [&](Stream& stream) {
        stream.abort();
        server = nullptr;
    };
    client->write("a\nb\n");
    runUntil([&] { return recorder->closes == 1; });
    EXPECT_THAT(recorder->read, ElementsAre("a"));
}

TEST_F(Sockets, RejectsMisuse) {
    connect();
    EXPECT_ERROR(invalidArgument, "line feed", client->writeLine("a\nb"));
    EXPECT_ERROR(invalidState, "not paused", client->resumeReading());
    EXPECT_ERROR(invalidArgument, "65535", (void)Endpoint::tcp(65'536));
    EXPECT_ERROR(invalidArgument, "107", (void)Endpoint::unixSocket(std::string(108, 'p')));
    server->close();
    EXPECT_ERROR(invalidState, "closed", server->write("x"));
    std::thread([last = std::move(client)] {
        EXPECT_ERROR(invalidState, "thread", last->write("x"));
    }).join();
    runUntil([&] { return server->isClosed(); });
}

TEST_F(Sockets, ListenerReplacesOnlyAnAbandonedSocket) {
    const auto first = make<Listener>(Endpoint::tcp(0));
    EXPECT_EQ(first->endpoint().host(), "127.0.0.1");
    EXPECT_ERROR(io, "already in use", (void)make<Listener>(first->endpoint()));

    const Endpoint endpoint = Endpoint::unixSocket(path);
    std::ofstream(path) << "precious";
    EXPECT_ERROR(io, "already in use", (void)make<Listener>(endpoint));
    EXPECT_EQ(std::filesystem::file_size(path), 8U);
    std::filesystem::remove(path);

    ASSERT_EQ(mknod(path.c_str(), S_IFSOCK | 0600, 0), 0);
    const auto listener = make<Listener>(endpoint);
    EXPECT_ERROR(io, "already in use", (void)make<Listener>(endpoint));
    EXPECT_TRUE(std::filesystem::is_socket(path));
    listener->close();
    EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(Sockets, MayOutliveTheirLoop) {
    Ref<Listener> listener;
    {
        const RunLoop shortTimeout;
        listener = make<Listener>(Endpoint::tcp(0));
        client = Stream::connect(listener->endpoint());
    }
    EXPECT_ERROR(cancelled, "destroyed", client->write("x"));
    EXPECT_ERROR(cancelled, "closed", (void)listener->tryAccept());
}

Task<> shout(Ref<Listener> listener) {
    const Ref<Stream> stream = co_await nextStream(std::move(listener));
    std::string all;
    while (const auto line = co_await readFrom(stream))
        all += *line + "!\n";
    co_await writeTo(stream, all);
    co_await closeStream(stream);
}

TEST_F(Sockets, TasksUseAHalfClosedConnection) {
    const auto listener = make<Listener>(Endpoint::tcp(0));
    const Subscription serving = spawn(shout(listener));
    runToEnd([](int port) -> Task<> {
        const Endpoint byName = Endpoint::tcp(port, "localhost");
        const Ref<Stream> stream = co_await connectTo(byName);
        stream->write("a\nb");
        stream->finishWriting();
        std::string all;
        while (const auto line = co_await readFrom(stream))
            all += *line;
        EXPECT_EQ(all, "a!b!");
    }(listener->endpoint().port()));
    runUntil([&] { return !serving.isActive(); });
}

TEST_F(Sockets, TasksGetFailuresAsErrors) {
    connect({.maxLineLength = 2});
    client->write("ok\ntoo long\n");
    runToEnd([](Ref<Stream> stream, Endpoint missing) -> Task<> {
        const auto first = co_await readFrom(stream);
        EXPECT_EQ(first, "ok");
        EXPECT_ERROR(limitExceeded, "more than 2 bytes", co_await readFrom(stream));
        EXPECT_ERROR(io, "cannot connect to " + missing.path(), co_await connectTo(missing));
    }(server, Endpoint::unixSocket(path)));
}

} // namespace socketTests
