#pragma once

/// \file
/// The hand-written peers of the observing and notification workloads, and their registration.

#include "Survey.h"

#include <list>
#include <vector>

namespace survey {

using Sum = std::uint64_t;

/// The peers' signal: slots in order, each removable in constant time, for one thread and with no re-entry.
template <class... A> struct Signal : std::list<std::function<void(A...)>> {
    void operator()(A... arguments) const {
        for (const auto& slot : *this)
            slot(arguments...);
    }
};

template <class T> struct Watched {
    void set(T given) {
        std::swap(value, given);
        changed(given, value);
    }
    T value{};
    Signal<const T&, const T&> changed;
};

/// Registers two functions, each of which runs a complete workload and adds its results to a checksum.
struct Pair : Workload {
    using Work = void (*)(Sum items, Sum& sum);

    Pair(const std::string& name, Work carob, Work plain, std::size_t largest = 1'000'000)
        : Workload(name, prepare(carob), "plain", prepare(plain), largest) {}

    static Prepare prepare(Work work) {
        return [work](std::size_t items) -> Job {
            return [work, items] {
                Sum sum = 0;
                work(items, sum);
                return sum;
            };
        };
    }
};

template <class F> void repeat(Sum count, F step) {
    for (Sum i = 1; i <= count; ++i)
        step(i);
}

template <class F> auto collect(Sum count, F step) {
    std::vector<decltype(step(count))> all;
    all.reserve(count);
    repeat(count, [&](Sum i) { all.push_back(step(i)); });
    return all;
}

inline auto addAfterTo(Sum& sum) {
    return [&sum](const Sum&, const Sum& after) { sum += after; };
}

inline void writeOneValue(Sum items, Sum& sum) {
    Watched<Sum> size;
    size.changed.push_back(addAfterTo(sum));
    repeat(items, [&](Sum i) { size.set(i); });
}

inline void callManySlots(Sum items, Sum& sum) {
    Signal<> signal;
    repeat(items, [&](Sum) { signal.emplace_back([&] { ++sum; }); });
    signal();
}

} // namespace survey
