#include "GnustepWorkloads.h"
#include "Workloads.h"

namespace gnustep_peer {

template <int (*Run)(long)> void inBatches(benchmark::State& state) {
    constexpr long batch = 256;
    while (state.KeepRunningBatch(batch))
        peers::require(state, Run(batch) != 0);
}

BENCHMARK(inBatches<gnustepSendByName>)->Name("send_by_name/gnustep");
BENCHMARK(inBatches<gnustepForwardToTarget>)->Name("forward_target/gnustep");
BENCHMARK(inBatches<gnustepForwardInvocation>)->Name("forward_invocation/gnustep");
BENCHMARK(inBatches<gnustepPostNotification>)->Name("notify_post/gnustep");

} // namespace gnustep_peer
