#include <carob/Notifications/OperationQueue.h>

#include "Peers/Workloads.h"

#include <atomic>

namespace operation_benchmarks {

/// Shares no cache line with the local variables of the submitting thread.
struct alignas(64) IsolatedCounter {
    std::atomic<int> value = 0;
};

void runEmptyOperations(benchmark::State& state) {
    constexpr int operationCount = 100'000;
    carob::OperationQueue queue;
    while (state.KeepRunningBatch(operationCount)) {
        IsolatedCounter finishedCount;
        for (int i = 0; i < operationCount; ++i)
            queue.add([&finishedCount] { finishedCount.value.fetch_add(1, std::memory_order_relaxed); });
        queue.waitUntilIdle();
        peers::require(state, finishedCount.value == operationCount);
    }
}
BENCHMARK(runEmptyOperations)->Name("operation/carob")->UseRealTime();

} // namespace operation_benchmarks
