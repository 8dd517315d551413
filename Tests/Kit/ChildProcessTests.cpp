#include <carob/Kit/Process.h>
#include <carob/Kit/SocketTasks.h>

#include "Support/Errors.h"
#include "Support/OpenDescriptors.h"
#include "Support/TaskCompletion.h"
#include "Support/TemporaryDirectory.h"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include <fcntl.h>
#include <sys/wait.h>

using namespace carob;
using namespace std::chrono_literals;

namespace {

ProcessResult runCommand(std::vector<std::string> arguments, ProcessOptions options = {}) {
    return test::runUntilComplete(runProcess(std::move(arguments), std::move(options)));
}

std::string readProcessLine(const Ref<Stream>& stream) {
    return test::runUntilComplete(readFrom(stream)).value_or("<end>");
}

/// Whether this process has a running or an unreaped child.
bool hasChildProcess() {
    siginfo_t information{};
    return ::waitid(P_ALL, 0, &information, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/// An orphan that has ended stays a zombie until the init process reaps it.
bool isProcessAlive(const std::string& identifier) {
    std::string line;
    return std::getline(std::ifstream("/proc/" + identifier + "/stat"), line) && !line.contains(") Z ");
}

TEST(RunProcess, CapturesOutputAndStatus) {
    const RunLoop loop;
    EXPECT_EQ(runCommand({"sort"}, {.standardInput = Data("b\na\n")}).standardOutput.view(), "a\nb\n");
    EXPECT_EQ(runCommand({"cat"}).standardOutput.view(), "");
    EXPECT_EQ(runCommand({"printf", "%s|", "$HOME; *", "", "a b"}).standardOutput.view(), "$HOME; *||a b|");

    const std::string script = "echo out >/dev/stdout; echo err >/dev/stderr; exit 3";
    const ProcessResult result = runCommand({"sh", "-c", script});
    EXPECT_EQ(std::tuple(result.exitStatus, result.terminationSignal), std::tuple(3, 0));
    EXPECT_EQ(result.standardOutput.view(), "out\n");
    EXPECT_EQ(result.standardError.view(), "err\n");
    EXPECT_EQ(runCommand({"sh", "-c", script}, {.errorRedirection = Redirection::standardOutput})
                  .standardOutput.view(),
              "out\nerr\n");

    const ProcessResult killed = runCommand({"sh", "-c", "kill -USR1 $$"});
    EXPECT_EQ(std::tuple(killed.exitStatus, killed.terminationSignal), std::tuple(128 + SIGUSR1, SIGUSR1));
    EXPECT_FALSE(hasChildProcess());
}

TEST(RunProcess, AppliesEnvironmentAndWorkingDirectory) {
    const RunLoop loop;
    const test::TemporaryDirectory directory;
    EXPECT_EQ(runCommand({"env"}, {.environment = {{"A", "b=c"}}, .inheritsEnvironment = false})
                  .standardOutput.view(),
              "A=b=c\n");
    EXPECT_EQ(runCommand({"printenv", "PATH"}).exitStatus, 0);
    EXPECT_EQ(runCommand({"printenv", "PATH"}, {.environment = {{"PATH", std::nullopt}}}).exitStatus, 1);

    std::filesystem::create_symlink("/bin/pwd", directory / "pwd-link");
    const std::string expected = std::filesystem::canonical(directory.path()).string() + "\n";
    EXPECT_EQ(runCommand({"./pwd-link"}, {.workingDirectory = directory.path()}).standardOutput.view(),
              expected);
    EXPECT_EQ(runCommand({"pwd-link"}, {.environment = {{"PATH", directory.path().string()}}}).exitStatus, 0);
}

TEST(RunProcess, RejectsInvalidCommands) {
    const RunLoop loop;
    const test::TemporaryDirectory directory;
    Data("echo no interpreter line\n").writeFile(directory / "script");
    EXPECT_ERROR(io, "script: cannot run: Permission denied", runCommand({directory / "script"}));
    std::filesystem::permissions(directory / "script", std::filesystem::perms::owner_all);
    EXPECT_ERROR(io, "Exec format error", runCommand({directory / "script"}));
    EXPECT_ERROR(io, "carob-missing: cannot run", runCommand({"carob-missing"}));
    EXPECT_ERROR(io, "missing: cannot use as the working directory",
                 runCommand({"true"}, {.workingDirectory = directory / "missing"}));
    EXPECT_ERROR(invalidArgument, "must name a program", runCommand({}));
    EXPECT_ERROR(invalidArgument, "argument 1", runCommand({"echo", std::string("a\0b", 3)}));
    EXPECT_ERROR(invalidArgument, "\"A=B\"", runCommand({"true"}, {.environment = {{"A=B", "c"}}}));
    EXPECT_FALSE(hasChildProcess());
}

TEST(RunProcess, TransfersLargeInputAndOutput) {
    const RunLoop loop;
    const Data input = Data::adopt(std::string(17 << 20, 'x'));
    const ProcessResult result = runCommand({"tee", "/dev/stderr"}, {.standardInput = input});
    EXPECT_TRUE(result.standardOutput == input && result.standardError == input);
    EXPECT_EQ(runCommand({"head", "-c", "2"}, {.standardInput = input}).standardOutput.view(), "xx");
    EXPECT_ERROR(limitExceeded, "standard output exceeds maxOutputSize (100000 bytes)",
                 runCommand({"yes"}, {.maxOutputSize = 100'000}));
    EXPECT_FALSE(hasChildProcess());
}

TEST(RunProcess, ChildInheritsNoDescriptorOrSignalState) {
    const RunLoop loop;
    const int strayDescriptor = ::open("/dev/null", O_RDONLY);
    sigset_t blocked;
    ::sigemptyset(&blocked);
    ::sigaddset(&blocked, SIGUSR2);
    ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    for (const int number : {SIGUSR1, SIGCHLD, SIGRTMIN + 3})
        std::signal(number, SIG_IGN);

    // Descriptor 3 is the directory that `ls` lists.
    EXPECT_EQ(runCommand({"ls", "/proc/self/fd"}).standardOutput.view(), "0\n1\n2\n3\n");
    EXPECT_EQ(runCommand({"grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"}).standardOutput.view(),
              "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");

    for (const int number : {SIGUSR1, SIGCHLD, SIGRTMIN + 3})
        std::signal(number, SIG_DFL);
    ::pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
    ::close(strayDescriptor);
}

TEST(RunProcess, TimeoutTerminatesChild) {
    RunLoop loop;
    EXPECT_ERROR(timedOut, "sleep: the process did not finish within its timeout of 0.01 s",
                 runCommand({"sleep", "1000"}, {.timeout = 10ms}));
    EXPECT_FALSE(hasChildProcess());
    // The shell exits, and its child keeps the pipes open.
    EXPECT_ERROR(timedOut, "timeout",
                 runCommand({"sh", "-c", "sleep 1000 &"}, {.timeout = 50ms, .terminationTimeout = 10ms}));
    EXPECT_TRUE(loop.runUntil([] { return !hasChildProcess(); }, 60s));
}

TEST(ChildProcess, ExchangesLinesThroughStreams) {
    RunLoop loop;
    const Process process({"cat"});
    EXPECT_ERROR(invalidState, "standard error is not a pipe", static_cast<void>(process.standardError()));
    for (const std::string line : {"first", "second"}) {
        process.standardInput()->writeLine(line);
        EXPECT_EQ(readProcessLine(process.standardOutput()), line);
    }
    EXPECT_TRUE(process.isRunning());
    process.standardInput()->writeLine("last");
    test::runUntilComplete(closeStream(process.standardInput()));
    EXPECT_EQ(test::runUntilComplete(process.waitUntilExit()).exitStatus, 0);
    EXPECT_EQ(readProcessLine(process.standardOutput()), "last");
    EXPECT_EQ(readProcessLine(process.standardOutput()), "<end>");

    std::optional<ProcessStatus> status;
    const Subscription exited = process.onExit([&](ProcessStatus value) { status = value; });
    EXPECT_TRUE(loop.runUntil([&] { return status.has_value(); }, 60s));
}

class PipeEventRecorder : public Object {
    CAROB_CLASS(PipeEventRecorder, Object)
public:
    CAROB_METHOD_AS(void, didRead, "stream:didRead:", (Ref<Stream>, std::string line)) {
        events += line + ",";
    }
    CAROB_METHOD_AS(void, didClose, "stream:didClose:", (Ref<Stream>, std::optional<Error> error)) {
        events += error ? "failed," : "closed,";
    }
    std::string events;
};

TEST(ChildProcess, StreamsNotifyDelegates) {
    RunLoop loop;
    const Process process({"cat"});
    const auto recorder = make<PipeEventRecorder>();
    process.standardInput()->addDelegate(recorder);
    process.standardOutput()->addDelegate(recorder);
    process.standardInput()->writeLine("a");
    ASSERT_TRUE(loop.runUntil([&] { return recorder->events == "a,"; }, 60s));
    process.standardInput()->finishWriting();
    EXPECT_TRUE(loop.runUntil([&] { return recorder->events == "a,closed,closed,"; }, 60s));
}

TEST(ChildProcess, SendsSignals) {
    RunLoop loop;
    const Process process({"sleep", "1000"});
    int signalNumber = 0;
    const Subscription exited =
        process.onExit([&](ProcessStatus status) { signalNumber = status.terminationSignal; });
    EXPECT_ERROR(invalidArgument, "signal 999", process.sendSignal(999));
    process.sendSignal(SIGINT);
    EXPECT_TRUE(loop.runUntil([&] { return signalNumber == SIGINT; }, 60s));
}

TEST(ChildProcess, TerminationEscalatesForChildAndDescendants) {
    const std::vector<std::string> command{"sh", "-c", "trap '' TERM; sleep 1000 & echo $!; wait"};
    const ProcessOptions options{.terminationTimeout = 20ms};
    for (const std::string_view trigger : {"terminate", "destructor", "other thread", "loop"}) {
        SCOPED_TRACE(trigger);
        std::optional<RunLoop> loop(std::in_place);
        std::optional<Process> process(std::in_place, command, options);
        const std::string descendant = readProcessLine(process->standardOutput());
        EXPECT_TRUE(isProcessAlive(descendant));
        if (trigger == "terminate") {
            process->terminate();
            EXPECT_EQ(test::runUntilComplete(process->waitUntilExit()).terminationSignal, SIGKILL);
        } else if (trigger == "destructor") {
            process.reset();
        } else if (trigger == "other thread") {
            std::thread([&] { process.reset(); }).join();
        } else {
            loop.reset();
            EXPECT_FALSE(hasChildProcess());
            loop.emplace();
        }
        const Subscription wakeTimer = loop->every(2ms, [] {});
        EXPECT_TRUE(loop->runUntil([&] { return !hasChildProcess() && !isProcessAlive(descendant); }, 60s));
    }
}

Task<> runCatCommand(std::size_t index, bool blocks, std::size_t& completedCount) {
    const Data input(std::to_string(index));
    std::vector<std::string> command{blocks ? "sleep" : "cat", blocks ? "1000" : "-"};
    ProcessOptions options{.standardInput = input};
    const ProcessResult result = co_await runProcess(std::move(command), std::move(options));
    EXPECT_EQ(result.standardOutput, input);
    ++completedCount;
}

TEST(RunProcess, ThousandChildrenWithRandomCancellationLeakNothing) {
    RunLoop loop;
    loop.setErrorHandler(
        [](const std::exception_ptr& error) { EXPECT_NO_THROW(std::rethrow_exception(error)); });
    runCommand({"true"}); // libuv opens a reserve descriptor with its first stream.
    loop.runUntilIdle();
    const auto descriptorCount = test::countOpenDescriptors();
    std::mt19937 random(1);
    std::size_t completedCount = 0;
    std::size_t uncancelledCount = 0;
    // A child needs four descriptors, so a batch fits in the usual limit of 1,024.
    constexpr std::size_t batchSize = 200;
    for (std::size_t first = 0; first < 1000; first += batchSize) {
        std::vector<Subscription> tasks(batchSize);
        std::vector<Subscription> timers;
        for (std::size_t index = 0; index < batchSize; ++index) {
            const bool isCancelled = random() % 2 == 0;
            tasks[index] =
                spawn(runCatCommand(first + index, isCancelled && random() % 2 == 0, completedCount));
            uncancelledCount += isCancelled ? 0 : 1;
            if (isCancelled)
                timers.push_back(
                    loop.after(random() % 20'000 * 1us, [&tasks, index] { tasks[index].cancel(); }));
            if (random() % 16 == 0)
                loop.runUntilIdle();
        }
        ASSERT_TRUE(loop.runUntil(
            [&] { return std::ranges::none_of(tasks, &Subscription::isActive) && !hasChildProcess(); },
            120s));
    }
    EXPECT_GE(completedCount, uncancelledCount);
    EXPECT_LT(completedCount, 1000U);
    loop.runUntilIdle();
    EXPECT_EQ(test::countOpenDescriptors(), descriptorCount);
}

} // namespace
