#include "Workloads.h"

#include <QThreadPool>

#include <atomic>

namespace operation_qt_peer {

/// Shares no cache line with the local variables of the submitting thread.
struct alignas(64) IsolatedCounter {
    std::atomic<int> value = 0;
};

void runEmptyOperations(benchmark::State& state) {
    constexpr int operationCount = 100'000;
    QThreadPool pool;
    while (state.KeepRunningBatch(operationCount)) {
        IsolatedCounter finishedCount;
        for (int i = 0; i < operationCount; ++i)
            pool.start([&finishedCount] { finishedCount.value.fetch_add(1, std::memory_order_relaxed); });
        pool.waitForDone();
        peers::require(state, finishedCount.value == operationCount);
    }
}
BENCHMARK(runEmptyOperations)->Name("operation/qt")->UseRealTime();

} // namespace operation_qt_peer
