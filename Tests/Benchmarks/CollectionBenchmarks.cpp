#include "Peers/Workloads.h"

#include <carob/Foundation.h>

#include <format>

namespace collection_benchmarks {

using namespace carob;

constexpr int keyCount = 100'000;
constexpr int appendCount = 1'000'000;

class KeyedPair : public Object {
    CAROB_CLASS(KeyedPair, Object)
public:
    CAROB_PROPERTY(name, String);
    CAROB_PROPERTY(value, int);
};

/// Eight distinct hexadecimal digits, padded with letters to between 8 and 24 characters.
String keyAt(int index) {
    std::string key = std::format("{:08x}", static_cast<unsigned>(index) * 2654435761U);
    for (int at = 8; at < 8 + index % 17; ++at)
        key += static_cast<char>('a' + (index + at) % 26);
    return key;
}

CAROB_WORKLOAD(kvc_get, carob) {
    const auto pair = make<KeyedPair>();
    pair->value = 1000;
    std::int64_t sum = 0;
    for ([[maybe_unused]] auto _ : state)
        sum += pair->valueForKey("value").as<int>();
    peers::require(state, sum == 1000 * state.iterations());
}

CAROB_WORKLOAD(kvc_set, carob) {
    const auto pair = make<KeyedPair>();
    int next = 0;
    for ([[maybe_unused]] auto _ : state)
        pair->setValueForKey("value", ++next);
    peers::require(state, pair->value() == next);
}

CAROB_WORKLOAD(dict_lookup, carob) {
    const MutableDictionary table;
    for (int index = 0; index < keyCount; ++index)
        table.set(keyAt(index), index);
    std::vector<String> probes(keyCount);
    for (int index = 0; index < keyCount; ++index)
        probes[index] = keyAt(index * 7919 % keyCount);
    while (state.KeepRunningBatch(keyCount)) {
        std::int64_t sum = 0;
        for (const String& probe : probes)
            sum += table[probe].as<int>();
        peers::require(state, sum == std::int64_t{keyCount} * (keyCount - 1) / 2);
    }
}

CAROB_WORKLOAD(dict_insert, carob) {
    std::vector<String> keys(keyCount);
    for (int index = 0; index < keyCount; ++index)
        keys[index] = keyAt(index);
    while (state.KeepRunningBatch(keyCount)) {
        const MutableDictionary created;
        for (int index = 0; index < keyCount; ++index)
            created.set(keys[index], index);
        peers::require(state, created.size() == keyCount);
    }
}

CAROB_WORKLOAD(array_append, carob) {
    while (state.KeepRunningBatch(appendCount)) {
        const MutableArray list;
        for (int index = 0; index < appendCount; ++index)
            list.append(index);
        peers::require(state, list.size() == appendCount && list.last() == appendCount - 1);
    }
}

} // namespace collection_benchmarks
