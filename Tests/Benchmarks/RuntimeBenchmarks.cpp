#include "Peers/Workloads.h"

#include <carob/Foundation/Object.h>
#include <carob/Runtime.h>

#include <malloc.h>

namespace runtime_benchmarks {

using namespace carob;
using peers::addInTurn;
using peers::require;

class Adder : public Object {
    CAROB_CLASS(Adder, Object)
public:
    CAROB_METHOD(int, add, (int x)) { return x; }
};

constexpr std::string_view adderNames[]{"", "Adder1", "Adder2", "Adder3", "Adder4"};

template <int Step> class AdderOf : public Adder {
    CAROB_CLASS_AS(AdderOf, Adder, adderNames[Step])
public:
    CAROB_METHOD(int, add, (int x)) { return x + Step; }
};

class TargetForwarder : public Object {
    CAROB_CLASS(TargetForwarder, Object)
public:
    CAROB_PROPERTY(target, Id);
    CAROB_METHOD(Id, forwardingTargetForSelector, (Selector)) { return target(); }
};

class InvocationForwarder : public Object {
    CAROB_CLASS(InvocationForwarder, Object)
public:
    CAROB_PROPERTY(target, Id);
    CAROB_METHOD(void, forwardInvocation, (Invocation & call)) { call.invokeWithTarget(target()); }
};

class TwoNumbers : public Object {
    CAROB_CLASS(TwoNumbers, Object)
public:
    CAROB_PROPERTY(first, int);
    CAROB_PROPERTY(second, int);
};

std::array<Ref<Adder>, 4> fourAdders() {
    return {make<AdderOf<1>>(), make<AdderOf<2>>(), make<AdderOf<3>>(), make<AdderOf<4>>()};
}

CAROB_WORKLOAD(send_mono, carob) {
    std::array<Ref<Adder>, 4> adders{make<AdderOf<1>>(), make<AdderOf<1>>(), make<AdderOf<1>>(),
                                     make<AdderOf<1>>()};
    addInTurn(state, adders, 4, [](const Ref<Adder>& adder, int x) { return adder->add(x); });
}

CAROB_WORKLOAD(send, carob) {
    addInTurn(state, fourAdders(), 10, [](const Ref<Adder>& adder, int x) { return adder->add(x); });
}

CAROB_WORKLOAD(send_by_name, carob) {
    std::string name = "add:";
    benchmark::DoNotOptimize(name.data());
    addInTurn(state, fourAdders(), 10,
              [&](const Ref<Adder>& adder, int x) { return send<int>(adder, Selector(name), x); });
}

template <class Forwarder> void forwardInTurn(benchmark::State& state) {
    std::array<Ref<Forwarder>, 4> forwarders;
    for (std::size_t i = 0; i < forwarders.size(); ++i) {
        forwarders[i] = make<Forwarder>();
        forwarders[i]->target = fourAdders()[i];
    }
    addInTurn(state, forwarders, 10,
              [](const Ref<Forwarder>& forwarder, int x) { return send<"add:", int>(forwarder, x); });
}

CAROB_WORKLOAD(forward_target, carob) {
    forwardInTurn<TargetForwarder>(state);
}

CAROB_WORKLOAD(forward_invocation, carob) {
    forwardInTurn<InvocationForwarder>(state);
}

CAROB_WORKLOAD(property_write, carob) {
    const auto numbers = make<TwoNumbers>();
    int next = 0;
    for ([[maybe_unused]] auto turn : state)
        numbers->first = ++next;
    require(state, numbers->first == next);
}

CAROB_WORKLOAD(alloc_release, carob) {
    for ([[maybe_unused]] auto turn : state)
        benchmark::DoNotOptimize(make<TwoNumbers>().get());
}

CAROB_WORKLOAD(retain_release, carob) {
    const auto numbers = make<TwoNumbers>();
    for ([[maybe_unused]] auto turn : state)
        benchmark::DoNotOptimize(Ref<TwoNumbers>(numbers).get());
}

CAROB_WORKLOAD(weak_load, carob) {
    const auto numbers = make<TwoNumbers>();
    const Weak<TwoNumbers> weak = numbers;
    for ([[maybe_unused]] auto turn : state)
        benchmark::DoNotOptimize(weak.lock().get());
    require(state, weak.lock() == numbers);
}

/// Sends each of `methodCount` selectors to an instance of each of `classCount` classes, in turn.
void sendToManyMethods(benchmark::State& state) {
    const auto classCount = static_cast<std::size_t>(state.range(0));
    const auto methodCount = static_cast<std::size_t>(state.range(1));
    static int serial = 0;
    const Implementation add = Class::of<AdderOf<1>>().implementationOf("add:");
    std::vector<Selector> selectors;
    for (std::size_t i = 0; i < methodCount; ++i)
        selectors.emplace_back("add" + std::to_string(i) + ":");
    const std::size_t memoryBefore = mallinfo2().uordblks;
    std::vector<Id> objects;
    for (std::size_t i = 0; i < classCount; ++i) {
        ClassBuilder builder("Generated" + std::to_string(++serial), Class::of<AdderOf<1>>());
        for (const Selector selector : selectors)
            builder.addMethod(selector, add);
        objects.push_back(builder.registerClass().instantiate());
    }
    const auto sendAll = [&] {
        int total = 0;
        for (const Id& object : objects)
            for (const Selector selector : selectors)
                total = send<int>(object, selector, total);
        return static_cast<std::size_t>(total) == classCount * methodCount;
    };
    bool isRight = sendAll();
    while (state.KeepRunningBatch(static_cast<std::int64_t>(classCount * methodCount)))
        isRight = sendAll() && isRight;
    require(state, isRight);
    state.counters["bytes_per_method"] = static_cast<double>(mallinfo2().uordblks - memoryBefore) /
                                         static_cast<double>(classCount * methodCount);
}
BENCHMARK(sendToManyMethods)
    ->Name("send_scale/carob")
    ->ArgNames({"classes", "methods"})
    ->Args({1, 50})
    ->Args({1, 500})
    ->Args({1, 5000})
    ->Args({100, 50})
    ->Args({1000, 50})
    ->Args({10'000, 50})
    ->Iterations(5'000'000);

CAROB_WORKLOAD(hook_unhook, carob) {
    const Ref<Adder> adder = make<AdderOf<1>>();
    int calls = 0;
    const std::size_t memoryBefore = mallinfo2().uordblks;
    for ([[maybe_unused]] auto turn : state) {
        const Subscription hook = hookBefore(adder, "add:", [&](Invocation&) { ++calls; });
        adder->add(0);
    }
    require(state, calls == state.iterations());
    state.counters["bytes_kept"] =
        static_cast<double>(mallinfo2().uordblks) - static_cast<double>(memoryBefore);
}
BENCHMARK(hook_unhook_carob)->Name("hook_unhook_million/carob")->Iterations(1'000'000);

} // namespace runtime_benchmarks
