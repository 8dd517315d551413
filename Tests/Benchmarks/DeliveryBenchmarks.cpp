#include <carob/Notifications.h>

#include "Peers/Workloads.h"

#include <semaphore>

namespace delivery_benchmarks {

using namespace carob;

class DeliverySink : public Object {
    CAROB_CLASS(DeliverySink, Object)
public:
    CAROB_METHOD(void, message, (int value)) { total += value; }
    CAROB_METHOD(void, counted, (int value)) {
        total += value;
        if (--pending == 0)
            done.release();
    }

    std::int64_t total = 0;
    std::int64_t pending = 0;
    std::binary_semaphore done{0};
};

CAROB_WORKLOAD(notify_post, carob) {
    const NotificationCenter center;
    const auto sender = make<Object>();
    std::int64_t total = 0;
    const auto count = [&](const Notification&) { ++total; };
    for (int i = 0; i < 1000; ++i)
        center.addObserver("OtherNotification" + std::to_string(i), count).detach();
    center.addObserver("TargetNotification", count).detach();
    for ([[maybe_unused]] auto _ : state)
        center.post("TargetNotification", sender);
    peers::require(state, total == state.iterations());
}

CAROB_WORKLOAD(multicast_8, carob) {
    const MulticastDelegate delegates;
    Ref<DeliverySink> sinks[8];
    for (auto& sink : sinks)
        delegates.add(sink = make<DeliverySink>(), Delivery::immediate);
    for ([[maybe_unused]] auto _ : state)
        delegates.send<"message:">(1);
    for (const auto& sink : sinks)
        peers::require(state, sink->total == state.iterations());
}

void crossThread(benchmark::State& state) {
    constexpr int messages = 1'000'000;
    const auto sink = make<DeliverySink>();
    const RunLoopThread worker;
    const MulticastDelegate delegates;
    delegates.add(sink, worker.loop());
    while (state.KeepRunningBatch(messages)) {
        sink->total = 0;
        sink->pending = messages;
        for (int i = 0; i < messages; ++i)
            delegates.send<"counted:">(i);
        sink->done.acquire();
        peers::require(state, sink->total == std::int64_t{messages} * (messages - 1) / 2);
    }
}
BENCHMARK(crossThread)->Name("cross_thread/carob")->UseRealTime();

} // namespace delivery_benchmarks
