#include "Students.h"

#include <carob/Archiving/JSON.h>

#include <benchmark/benchmark.h>

namespace json_benchmarks {

void jsonToModel(benchmark::State& state) {
    std::string text = carob::toJSON(bench::makeStudents());
    text.reserve(text.size() + 128); // The peer's text has the same padding.
    if (!bench::sameStudents(carob::fromJSON<bench::Students>(text), bench::makeStudents()))
        state.SkipWithError("the students differ");
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(carob::fromJSON<bench::Students>(text).size());
}
BENCHMARK(jsonToModel)->Name("json_to_model/carob");

void modelToJSON(benchmark::State& state) {
    const bench::Students students = bench::makeStudents();
    if (!bench::sameStudents(carob::fromJSON<bench::Students>(carob::toJSON(students)), students))
        state.SkipWithError("the students differ");
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(carob::toJSON(students).size());
}
BENCHMARK(modelToJSON)->Name("model_to_json/carob");

} // namespace json_benchmarks
