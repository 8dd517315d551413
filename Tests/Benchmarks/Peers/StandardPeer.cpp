// The standard C++ peers of the runtime's workloads.
#include "Workloads.h"

#include <memory>
#include <thread>

namespace standard_peer {

// glibc and libstdc++ skip their atomic operations until a second thread has started.
const bool hasStartedAThread = (std::thread([] {}).join(), true);

struct Adder {
    virtual ~Adder() = default;
    virtual int add(int x) = 0;
};

template <int Step> struct AdderOf : Adder {
    [[gnu::noinline]] int add(int x) override { return x + Step; }
};

template <int... Steps> void callInTurn(benchmark::State& state) {
    peers::addInTurn(state, std::array<std::unique_ptr<Adder>, 4>{std::make_unique<AdderOf<Steps>>()...},
                     (Steps + ...), [](const std::unique_ptr<Adder>& adder, int x) { return adder->add(x); });
}

CAROB_WORKLOAD(send_mono, virtual_call) {
    callInTurn<1, 1, 1, 1>(state);
}

CAROB_WORKLOAD(send, virtual_call) {
    callInTurn<1, 2, 3, 4>(state);
}

struct TwoNumbers {
    int first = 0;
    int second = 0;
};

CAROB_WORKLOAD(alloc_release, make_shared) {
    for ([[maybe_unused]] auto turn : state)
        benchmark::DoNotOptimize(std::make_shared<TwoNumbers>().get());
}

CAROB_WORKLOAD(retain_release, shared_ptr) {
    const auto numbers = std::make_shared<TwoNumbers>();
    for ([[maybe_unused]] auto turn : state)
        benchmark::DoNotOptimize(std::shared_ptr<TwoNumbers>(numbers).get());
}

CAROB_WORKLOAD(weak_load, weak_ptr) {
    const auto numbers = std::make_shared<TwoNumbers>();
    const std::weak_ptr<TwoNumbers> weak = numbers;
    for ([[maybe_unused]] auto turn : state)
        benchmark::DoNotOptimize(weak.lock().get());
    peers::require(state, weak.lock() == numbers);
}

} // namespace standard_peer
