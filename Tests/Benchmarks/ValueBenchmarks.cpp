#include "Peers/Workloads.h"

#include <carob/Foundation.h>

namespace value_benchmarks {

using namespace carob;

CAROB_WORKLOAD(string_create, carob) {
    const char* text = "hello-carob-20-bytes";
    std::size_t length = 0;
    for ([[maybe_unused]] auto turn : state) {
        benchmark::DoNotOptimize(text);
        length += String(text).length();
    }
    peers::require(state, length == 20 * static_cast<std::size_t>(state.iterations()));
}

} // namespace value_benchmarks
