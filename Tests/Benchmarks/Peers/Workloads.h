#pragma once

/// \file
/// Helpers for the benchmarks of Carob and of its peers. A benchmark is named `workload/contestant`.

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>

/// Defines and registers a benchmark. Its body follows, and gets `state`.
#define CAROB_WORKLOAD(workload, contestant)                                                                 \
    static void workload##_##contestant(benchmark::State&);                                                  \
    BENCHMARK(workload##_##contestant)->Name(#workload "/" #contestant);                                     \
    static void workload##_##contestant(benchmark::State& state)

namespace peers {

/// Fails the benchmark, so that a wrong result is never reported as a time.
inline void require(benchmark::State& state, bool isRight) {
    if (!isRight)
        state.SkipWithError("wrong result");
}

/// Times `add(receiver, x)` over four receivers in turn, which together add `roundTotal`.
template <class Receiver, class Add>
void addInTurn(benchmark::State& state, std::array<Receiver, 4> receivers, int roundTotal, Add add) {
    constexpr int batch = 1024;
    bool isRight = true;
    while (state.KeepRunningBatch(batch)) {
        benchmark::DoNotOptimize(receivers.data());
        benchmark::ClobberMemory();
        int total = 0;
        for (unsigned i = 0; i < batch; ++i)
            total = add(receivers[i % 4], total);
        isRight = isRight && total == batch / 4 * roundTotal;
    }
    require(state, isRight);
}

} // namespace peers
