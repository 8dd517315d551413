#include <carob/Notifications/Observing.h>

#include <benchmark/benchmark.h>

namespace observing_benchmarks {

using namespace carob;

class Gauge : public Object {
    CAROB_CLASS_AS(Gauge, Object, "BenchmarkGauge")
public:
    CAROB_PROPERTY(value, int);
};

void notify(benchmark::State& state) {
    const auto gauge = make<Gauge>();
    std::int64_t total = 0;
    const Subscription subscription =
        observe(gauge, &Gauge::value, [&](int before, int after) { total += after - before; });
    int next = 0;
    for ([[maybe_unused]] auto iteration : state)
        gauge->value = ++next;
    if (total != next)
        state.SkipWithError("the observer missed a change");
}
BENCHMARK(notify)->Name("kvo_notify/carob");

void addAndRemove(benchmark::State& state) {
    const auto gauge = make<Gauge>();
    int calls = 0;
    for ([[maybe_unused]] auto iteration : state)
        const Subscription subscription = observe(gauge, &Gauge::value, [&](int, int) { ++calls; });
    gauge->value = 1;
    if (calls != 0)
        state.SkipWithError("a cancelled observer was called");
}
BENCHMARK(addAndRemove)->Name("kvo_add_remove/carob");

} // namespace observing_benchmarks
