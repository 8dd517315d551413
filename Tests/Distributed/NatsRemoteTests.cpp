#include <carob/Distributed.h>
#include <carob/Kit/Process.h>
#include <carob/Kit/SocketTasks.h>
#include <carob/Notifications/TaskCombinators.h>
#include <carob/carob.h>

#include "NatsFixture.h"
#include "Support/TaskCompletion.h"

#include <sys/prctl.h>

#include <fstream>
#include <map>
#include <set>

namespace natsRemoteTests {

using namespace natsSupport;
using test::runUntilComplete;
using testing::ElementsAre;

using Recorder = DeclareProtocol<"Recorder", RequiredMethod<"record:", int(int)>>;
using Ledger = DeclareProtocol<"Ledger", Recorder, RequiredMethod<"hang:", void(int)>,
                               RequiredMethod<"relay::", int(RemoteObject<Recorder>, int)>,
                               RequiredMethod<"pad:", std::string(int)>>;

/// Appends the number of each call that it runs to a file, which outlives its process.
class NatsLedger : public Object {
    CAROB_CLASS(NatsLedger, Object)
public:
    CAROB_PROPERTY(lastNumber, int);
    CAROB_METHOD(int, record, (int number)) {
        if (!journalPath.empty())
            std::ofstream(journalPath, std::ios::app) << std::format("{} {}\n", number, ::getpid());
        lastNumber = number;
        return ::getpid();
    }
    CAROB_METHOD(Task<>, hang, (int number)) {
        const auto token = std::make_shared<int>(record(number));
        hangToken = token;
        co_await delay(1h);
    }
    CAROB_METHOD(Task<int>, relay, (RemoteObject<Recorder> recorder, int number)) {
        lastRecorder = recorder;
        co_return co_await recorder.send<"record:">(number);
    }
    CAROB_METHOD(std::string, pad, (int size)) { return std::string(size, ' '); }

    std::string journalPath;
    std::weak_ptr<int> hangToken;
    RemoteObject<Recorder> lastRecorder;
};

RemoteEndpoint createLedgerEndpoint(const std::string& url) {
    return createNatsEndpoint(DistributedNotificationCenter(url, {.reconnectDelay = 20ms}), "ledger.*");
}

/// Turns this program into a server process if the environment names a NATS server for it.
class LedgerProcessEnvironment : public testing::Environment {
    void SetUp() override {
        const char* url = std::getenv("CAROB_LEDGER_URL");
        const char* journalPath = std::getenv("CAROB_LEDGER_JOURNAL");
        if (!url || !journalPath)
            return;
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        RunLoop loop;
        const auto ledger = make<NatsLedger>();
        ledger->journalPath = journalPath;
        const RemoteServer server(createLedgerEndpoint(url));
        const Subscription exported =
            server.exportObject<Ledger>("ledger", ledger, {.observableKeys = {"lastNumber"}});
        std::puts("listening");
        std::fflush(stdout);
        loop.run();
    }
};
const testing::Environment* const ledgerEnvironment =
    testing::AddGlobalTestEnvironment(new LedgerProcessEnvironment);

class NatsRemote : public NatsFixture {
protected:
    void TearDown() override {
        ledgerProcesses.clear();
        NatsFixture::TearDown();
    }

    void startLedgerProcesses(int count) {
        for (; count != 0; --count) {
            Process process(
                {std::filesystem::read_symlink("/proc/self/exe").string()},
                {.environment = {{"CAROB_LEDGER_URL", url}, {"CAROB_LEDGER_JOURNAL", journalPath}}});
            while (runUntilComplete(readFrom(process.standardOutput())).value() != "listening") {
            }
            const int processId = process.processIdentifier();
            ledgerProcesses.emplace(processId, std::move(process));
        }
    }

    void killLedgerProcess(int processId) {
        ASSERT_TRUE(ledgerProcesses.contains(processId));
        ::kill(processId, SIGKILL);
        runUntilComplete(ledgerProcesses.at(processId).waitUntilExit());
        ledgerProcesses.erase(processId);
    }

    RemoteObject<Ledger> connect() {
        return runUntilComplete(
            connectRemote<Ledger>(createLedgerEndpoint(url), "ledger", {.maxReconnectDelay = 20ms}));
    }

    /// Maps the number of each call that has run to the process that ran it, and fails if one ran twice.
    std::map<int, int> readJournal() {
        std::map<int, int> processesByNumber;
        std::ifstream journal(journalPath);
        for (int number = 0, processId = 0; journal >> number >> processId;)
            EXPECT_TRUE(processesByNumber.emplace(number, processId).second) << number << " ran twice";
        return processesByNumber;
    }

    const std::string journalPath = directory / "journal";
    std::map<int, Process> ledgerProcesses;
};

struct CallLog {
    int sentCount = 0;
    int errorCount = 0;
    std::map<int, int> processesByNumber;
    bool isStopped = false;
};

Task<> sendUntilStopped(RemoteObject<Ledger> ledger, CallLog& log) {
    while (!log.isStopped) {
        const int number = ++log.sentCount;
        try {
            const int processId = co_await ledger.send<"record:">(number);
            log.processesByNumber[number] = processId;
        } catch (const Error& error) {
            EXPECT_THAT(error.code(), testing::AnyOf(ErrorCode::io, ErrorCode::timedOut)) << error.what();
            ++log.errorCount;
        }
        co_await delay(1ms);
    }
}

TEST_F(NatsRemote, CallsRunAtMostOnceThroughFailures) {
    startLedgerProcesses(2);
    CallLog log;
    std::vector<Subscription> callers;
    std::vector<RemoteObject<Ledger>> clients{connect(), connect(), connect()};
    for (const auto& client : clients)
        for (int count = 0; count < 4; ++count)
            callers.push_back(spawn(sendUntilStopped(client.withTimeout(1s), log)));
    const auto waitForRepliesFromEveryServer = [&] {
        const int firstNumber = log.sentCount + 1;
        runUntil([&] {
            std::multiset<int> processes;
            for (auto reply = log.processesByNumber.lower_bound(firstNumber);
                 reply != log.processesByNumber.end(); ++reply)
                processes.insert(reply->second);
            return std::ranges::all_of(
                       ledgerProcesses,
                       [&](const auto& entry) { return processes.count(entry.first) >= 20; }) &&
                   std::ranges::all_of(clients, &RemoteObject<Ledger>::isConnected);
        });
    };
    waitForRepliesFromEveryServer();
    stopServer();
    runUntil([&] { return std::ranges::none_of(clients, &RemoteObject<Ledger>::isConnected); });
    startServer();
    waitForRepliesFromEveryServer();
    killLedgerProcess(ledgerProcesses.begin()->first);
    waitForRepliesFromEveryServer();
    log.isStopped = true;
    runUntil([&] { return std::ranges::none_of(callers, &Subscription::isActive); });

    EXPECT_GT(log.errorCount, 0);
    EXPECT_EQ(std::ssize(log.processesByNumber) + log.errorCount, log.sentCount);
    EXPECT_TRUE(std::ranges::includes(readJournal(), log.processesByNumber));
}

TEST_F(NatsRemote, ServerExitFailsItsCallsAndMovesObservers) {
    startLedgerProcesses(2);
    const auto bound = connect();
    std::vector<int> numbers;
    const Subscription observer =
        bound.observe<int>("lastNumber", [&](int number) { numbers.push_back(number); });
    const int processId = runUntilComplete(bound.send<"record:">(1));
    for (int number = 2; number <= 10; ++number)
        EXPECT_EQ(runUntilComplete(bound.send<"record:">(number)), processId);
    EXPECT_THAT(numbers, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));

    const auto balanced = connect().withTimeout(1h);
    std::map<int, Task<>> calls;
    for (int number = 100; number < 140; ++number)
        calls.emplace(number, balanced.send<"hang:">(number));
    runUntil([&] { return readJournal().size() == 50; });
    runUntilComplete(bound.send<"record:">(-1)); // Its reply follows that server's acknowledgements.
    killLedgerProcess(processId);
    for (const auto& [number, runner] : readJournal()) {
        if (number >= 100 && runner == processId) {
            EXPECT_ERROR(io, "the server has stopped", runUntilComplete(std::move(calls.at(number))));
        }
    }
    EXPECT_TRUE(balanced.isConnected());
    runUntil([&] { return numbers.back() >= 100; });
}

TEST_F(NatsRemote, ReferencesCancellationAndLimitsWork) {
    const RemoteEndpoint endpoint = createLedgerEndpoint(url);
    EXPECT_ERROR(io, "no server is subscribed to carob.ledger%2E%2A",
                 runUntilComplete(connectRemote<Ledger>(endpoint, "ledger")));
    const auto ledger = make<NatsLedger>();
    const RemoteServer remoteServer(endpoint);
    const Subscription exported = remoteServer.exportObject<Ledger>("ledger", ledger);
    auto remote = connect();

    std::optional<Task<>> call = remote.send<"hang:">(1);
    runUntil([&] { return !ledger->hangToken.expired(); });
    call.reset();
    runUntil([&] { return ledger->hangToken.expired(); });
    EXPECT_ERROR(limitExceeded, "maximum frame size of 1048576",
                 runUntilComplete(remote.send<"pad:">(2'000'000)));

    auto recorder = make<NatsLedger>();
    const Weak<NatsLedger> weak = recorder;
    runUntilComplete(whenAll(remote.send<"relay::">(recorder, 7), remote.send<"record:">(8)));
    EXPECT_EQ(recorder->lastNumber(), 7);
    EXPECT_EQ(ledger->lastNumber(), 8);
    recorder = nullptr;
    ledger->lastRecorder = {};
    runUntil([&] { return weak.isExpired(); });

    runUntilComplete(remote.send<"relay::">(make<NatsLedger>(), 9));
    remote = {};
    runUntil([&] { return !ledger->lastRecorder.isConnected(); });
    EXPECT_THAT(errors, ElementsAre());
}

} // namespace natsRemoteTests
