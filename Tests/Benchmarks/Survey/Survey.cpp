#include "Survey.h"

#include "ProcessMemory.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <set>
#include <thread>

namespace survey {

/// Runs the timed loop. It is not inlined, so that callgrind can count its instructions.
[[gnu::noinline]] static bool repeatJob(benchmark::State& state, const Job& job, std::uint64_t result) {
    bool isRight = true;
    for ([[maybe_unused]] auto _ : state)
        isRight = job() == result && isRight;
    return isRight;
}

namespace {

void run(benchmark::State& state, const Prepare& prepare) {
    // Until a program starts a thread, malloc and shared_ptr skip their atomic operations.
    std::thread([] {}).join();
    const Job job = prepare(static_cast<std::size_t>(state.range(0)));
    const std::uint64_t result = job();
    const double peak = statusKilobytes("VmHWM:");
    if (!repeatJob(state, job, result))
        state.SkipWithError("the result differs between runs");
    if (state.thread_index() == 0) {
        state.SetLabel(std::to_string(result));
        state.counters["peak_kb"] = peak;
    }
}

void add(const std::string& name, const Prepare& prepare, std::int64_t largest) {
    const auto row = [&](std::int64_t items) {
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it.
        return benchmark::RegisterBenchmark(name.c_str(), run, prepare)->Arg(items)->UseRealTime();
    };
    const std::int64_t middle = std::min<std::int64_t>(10'000, largest / 10);
    for (const std::int64_t items : std::set<std::int64_t>{10, middle, largest / 10, largest})
        row(items)->Threads(1);
    row(middle)->Threads(2);
}

} // namespace

Workload::Workload(const std::string& name, const Prepare& carob, const std::string& peerName,
                   const Prepare& peer, std::size_t largest) {
    add(name + "/carob", carob, static_cast<std::int64_t>(largest));
    add(name + "/" + peerName, peer, static_cast<std::int64_t>(largest));
}

} // namespace survey
