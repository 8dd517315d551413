#include "Support/ChildProcess.h"
#include "Support/Errors.h"
#include "Support/TemporaryDirectory.h"

#include <carob/Kit/Application.h>
#include <carob/Kit/FileWatcher.h>
#include <carob/Kit/Listener.h>

#include <csignal>
#include <fstream>
#include <latch>
#include <thread>

#include <arpa/inet.h>

// A child that calls exit() starts threads, and keeps the memory of the loop that it inherited.
extern "C" const char* __tsan_default_options() {
    return "die_after_fork=0";
}
extern "C" const char* __asan_default_options() {
    return "detect_leaks=0";
}

namespace process_lifetime_tests {

using namespace carob;
using namespace std::chrono_literals;
using test::runInChildProcess;
namespace fs = std::filesystem;

sighandler_t getSignalHandler(int number) {
    struct sigaction action{};
    ::sigaction(number, nullptr, &action);
    return action.sa_handler;
}

/// Accepts one TCP connection and reads it to its end, without using Carob.
class ByteCountingPeer {
public:
    ByteCountingPeer() {
        sockaddr_in address{
            .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
        socklen_t size = sizeof address;
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        EXPECT_TRUE(::bind(listener_, generic, size) == 0 && ::listen(listener_, 1) == 0 &&
                    ::getsockname(listener_, generic, &size) == 0);
        port_ = ntohs(address.sin_port);
    }
    ~ByteCountingPeer() { ::close(listener_); }

    [[nodiscard]] Endpoint getEndpoint() const { return Endpoint::tcp(port_); }

    /// Returns the number of bytes, or nothing if the connection was reset.
    [[nodiscard]] std::optional<std::size_t> readToEnd() const {
        const int connection = ::accept(listener_, nullptr, nullptr);
        std::size_t total = 0;
        ssize_t count = 0;
        for (char buffer[65'536]; (count = ::read(connection, buffer, sizeof buffer)) > 0;)
            total += static_cast<std::size_t>(count);
        ::close(connection);
        return count == 0 ? std::optional(total) : std::nullopt;
    }

private:
    int listener_ = ::socket(AF_INET, SOCK_STREAM, 0);
    int port_ = 0;
};

constexpr std::size_t outputSize = 10'000'000;

Ref<Stream> writeLargeOutput(const Endpoint& endpoint, const StreamOptions& options = {}) {
    Ref<Stream> stream = Stream::connect(endpoint, options);
    stream->write(std::string(outputSize, 'x'));
    return stream;
}

/// Runs `send` in a child process, and returns what its peer received.
template <class F> std::optional<std::size_t> receiveFromChild(F send) {
    const ByteCountingPeer peer;
    const pid_t child = ::fork();
    if (child == 0) {
        send(peer.getEndpoint());
        std::_Exit(0);
    }
    std::this_thread::sleep_for(100ms); // Lets the kernel's buffers fill.
    const auto byteCount = peer.readToEnd();
    ::waitpid(child, nullptr, 0);
    return byteCount;
}

TEST(UnsentOutput, IsSentBeforeTheApplicationTerminates) {
    EXPECT_EQ(receiveFromChild([](const Endpoint& endpoint) {
                  Application application;
                  writeLargeOutput(endpoint)->close();
                  application.terminate();
                  std::_Exit(application.run());
              }),
              outputSize);
}

TEST(UnsentOutput, IsSentWhenTheLoopIsDestroyed) {
    EXPECT_EQ(receiveFromChild([](const Endpoint& endpoint) {
                  RunLoop loop;
                  const auto stream = writeLargeOutput(endpoint);
                  loop.runUntilIdle();
              }),
              outputSize);
}

TEST(UnsentOutput, IsSentOnExitFromACallback) {
    EXPECT_EQ(receiveFromChild([](const Endpoint& endpoint) {
                  RunLoop loop;
                  const auto stream = writeLargeOutput(endpoint);
                  loop.after(20ms, [] { std::exit(0); }).detach();
                  loop.run();
              }),
              outputSize);
}

TEST(UnsentOutput, ResetsTheConnectionAfterTheTimeout) {
    for (const bool usesApplication : {false, true}) {
        const ByteCountingPeer peer;
        EXPECT_EQ(runInChildProcess([&] {
                      RunLoop loop;
                      writeLargeOutput(peer.getEndpoint(), {.timeout = 200ms})->close();
                      if (usesApplication) {
                          Application application;
                          application.terminate();
                          EXPECT_EQ(application.run(), 0);
                      }
                  }),
                  0);
        EXPECT_EQ(peer.readToEnd(), std::nullopt);
    }
}

TEST(UnixListener, UnlinksOnlyItsOwnSocket) {
    const test::TemporaryDirectory directory;
    fs::create_directory(directory / "other");
    std::ofstream(directory / "other/socket") << "unrelated";
    EXPECT_EQ(runInChildProcess([&] {
                  fs::current_path(directory.path());
                  const auto listener = make<Listener>(Endpoint::unixSocket("socket"));
                  fs::current_path("other");
                  listener->close();
                  EXPECT_FALSE(fs::exists(directory / "socket"));
                  EXPECT_TRUE(fs::exists(directory / "other/socket"));

                  const Endpoint endpoint = Endpoint::unixSocket(directory / "socket");
                  const auto predecessor = make<Listener>(endpoint);
                  fs::remove(endpoint.path());
                  const auto successor = make<Listener>(endpoint);
                  predecessor->close();
                  EXPECT_TRUE(fs::is_socket(endpoint.path()));
              }),
              0);
}

TEST(Connecting, IsNotDelayedByBackgroundWork) {
    EXPECT_EQ(runInChildProcess([] {
                  std::latch isConnected(1);
                  RunLoop loop;
                  for (int index = 0; index < 4; ++index)
                      loop.runInBackground([&] { isConnected.wait(); }, [] {}).detach();
                  const auto listener = make<Listener>(Endpoint::tcp(0));
                  const auto stream =
                      Stream::connect(Endpoint::tcp(listener->endpoint().port(), "localhost"));
                  EXPECT_TRUE(loop.runUntil([&] { return !stream->isConnecting(); }, 20s));
                  EXPECT_TRUE(stream->isWritable());
                  isConnected.count_down();
              }),
              0);
}

TEST(ForkedChild, DoesNotAffectItsParent) {
    const test::TemporaryDirectory directory;
    EXPECT_EQ(runInChildProcess([&] {
                  RunLoop& loop = RunLoop::current();
                  std::optional<Application> application(std::in_place);
                  auto listener = make<Listener>(Endpoint::unixSocket(directory / "socket"));
                  std::optional<FileWatcher> watcher(std::in_place, directory / "file");
                  int eventCount = 0;
                  watcher->onChange([&](FileEvent) { ++eventCount; }).detach();
                  // ThreadSanitizer does not deliver signals in the child of a multithreaded process.
                  EXPECT_EQ(runInChildProcess([] { std::raise(SIGTERM); }), 128 + SIGTERM);
                  loop.runInBackground([] {}, [&] { ++eventCount; }).detach();
                  ASSERT_TRUE(loop.runUntil([&] { return eventCount == 1; }, 20s));

                  EXPECT_EQ(runInChildProcess([] { std::exit(7); }), 7);
                  EXPECT_EQ(runInChildProcess([&] {
                                listener = nullptr;
                                watcher.reset();
                                application.reset();
                            }),
                            0);

                  std::ofstream(directory / "file") << "text";
                  std::thread([&] { loop.post([&] { ++eventCount; }); }).join();
                  const auto client = Stream::connect(listener->endpoint());
                  EXPECT_TRUE(loop.runUntil([&] { return eventCount == 3 && listener->tryAccept(); }, 20s));
              }),
              0);
}

TEST(ForkedChild, MustCreateItsOwnLoop) {
    RunLoop inherited;
    EXPECT_EQ(runInChildProcess([&] {
                  EXPECT_ERROR(invalidState, "parent process", inherited.post([] {}));
                  EXPECT_ERROR(invalidState, "parent process", (void)inherited.after(1ms, [] {}));
                  EXPECT_ERROR(invalidState, "parent process", inherited.runUntilIdle());
                  RunLoop loop;
                  bool hasRun = false;
                  loop.post([&] { hasRun = true; });
                  loop.runUntilIdle();
                  EXPECT_TRUE(hasRun);
              }),
              0);
}

TEST(Signals, SecondSignalKillsABlockedApplication) {
    EXPECT_EQ(runInChildProcess([] {
                  const Application application;
                  std::raise(SIGTERM);
                  std::this_thread::sleep_for(100ms);
                  std::raise(SIGTERM);
              }),
              128 + SIGTERM);
}

TEST(Signals, RepeatedHangUpTerminatesCleanly) {
    EXPECT_EQ(runInChildProcess([] {
                  std::signal(SIGHUP, SIG_DFL);
                  Application application;
                  for (int count = 0; count < 3; ++count)
                      std::raise(SIGHUP);
                  EXPECT_EQ(application.run(), 0);
              }),
              0);
}

TEST(Signals, DispositionsAreRespectedAndRestored) {
    EXPECT_EQ(runInChildProcess([] {
                  const sighandler_t ownHandler = [](int) {};
                  std::signal(SIGINT, SIG_IGN);
                  std::signal(SIGHUP, ownHandler);
                  const auto expectUnchanged = [&] {
                      EXPECT_EQ(getSignalHandler(SIGINT), SIG_IGN);
                      EXPECT_EQ(getSignalHandler(SIGHUP), ownHandler);
                  };
                  {
                      const Application application;
                      expectUnchanged();
                      EXPECT_NE(getSignalHandler(SIGTERM), SIG_DFL);
                  }
                  expectUnchanged();
                  EXPECT_EQ(getSignalHandler(SIGTERM), SIG_DFL);
              }),
              0);
}

TEST(Signals, ChildProcessesGetTheDefaultSigpipe) {
    EXPECT_EQ(runInChildProcess([] {
                  std::signal(SIGPIPE, SIG_DFL);
                  const auto listener = make<Listener>(Endpoint::tcp(0));
                  std::raise(SIGPIPE);
                  EXPECT_EQ(runInChildProcess([] { std::raise(SIGPIPE); }), 128 + SIGPIPE);
                  EXPECT_NE(std::system("kill -PIPE $$"), 0);
              }),
              0);
}

} // namespace process_lifetime_tests
