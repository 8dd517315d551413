// A call with a reply to a child process over a Unix socket: one at a time, and 100 at a time. The lower
// bound is a blocking read and write.
#include "Peers/ServerProcess.h"
#include "Support/TaskCompletion.h"
#include "Support/TemporaryDirectory.h"

#include <carob/Remote.h>

#include <benchmark/benchmark.h>

#include <sys/socket.h>

namespace remote_benchmarks {

using namespace carob;

using LengthService =
    DeclareProtocol<"LengthService", RequiredMethod<"addLength::", int(const std::string&, int)>>;

class LengthCounter : public Object {
    CAROB_CLASS(LengthCounter, Object, Adopts<LengthService>)
public:
    CAROB_METHOD(int, addLength, (const std::string& text, int base)) {
        return base + static_cast<int>(text.size());
    }
};

Task<> callInBatches(benchmark::State& state, Endpoint endpoint, int batchSize) {
    const auto remote = co_await connectRemote<LengthService>(endpoint, "counter");
    std::vector<Task<int>> calls;
    while (state.KeepRunningBatch(batchSize)) {
        for (int index = 0; index < batchSize; ++index)
            calls.push_back(remote.send<"addLength::">("student", 1));
        for (Task<int>& call : calls)
            if (co_await call != 8)
                state.SkipWithError("wrong result");
        calls.clear();
    }
}

void callRemoteObject(benchmark::State& state, int batchSize) {
    const test::TemporaryDirectory directory;
    const Endpoint endpoint = Endpoint::unixSocket(directory / "socket");
    const peers::ServerProcess child([&](const auto& signalReady) {
        RunLoop loop;
        const RemoteServer server(endpoint);
        const Subscription exported = server.exportObject<LengthService>("counter", make<LengthCounter>());
        signalReady();
        loop.run();
    });
    const RunLoop loop;
    test::runUntilComplete(callInBatches(state, endpoint, batchSize));
}

void echoOverSocket(benchmark::State& state) {
    int ends[2];
    char message[32]{};
    if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return state.SkipWithError("socketpair failed");
    const peers::ServerProcess child([&](const auto& signalReady) {
        signalReady();
        while (::read(ends[1], message, sizeof message) > 0 &&
               ::write(ends[1], message, sizeof message) > 0) {
        }
    });
    for ([[maybe_unused]] auto _ : state)
        if (::write(ends[0], message, sizeof message) <= 0 || ::read(ends[0], message, sizeof message) <= 0)
            state.SkipWithError("the echo failed");
    ::close(ends[0]);
    ::close(ends[1]);
}

BENCHMARK_CAPTURE(callRemoteObject, , 1)->Name("remote_call/carob")->UseRealTime();
BENCHMARK_CAPTURE(callRemoteObject, , 100)->Name("remote_pipelined/carob")->UseRealTime();
BENCHMARK(echoOverSocket)->Name("remote_call/socket")->UseRealTime();

} // namespace remote_benchmarks
