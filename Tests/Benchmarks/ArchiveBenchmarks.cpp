#include "Students.h"

#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/KeyedUnarchiver.h>

#include <benchmark/benchmark.h>

namespace archive_benchmarks {

void archiveStudents(benchmark::State& state, std::size_t count) {
    const bench::Students students = bench::makeStudents(count);
    for ([[maybe_unused]] auto _ : state)
        benchmark::DoNotOptimize(carob::archive(students).size());
    if (!bench::sameStudents(carob::unarchive<bench::Students>(carob::archive(students)), students))
        state.SkipWithError("the unarchived students differ from the archived ones");
}

void unarchiveStudents(benchmark::State& state, std::size_t count) {
    const carob::Data bytes = carob::archive(bench::makeStudents(count));
    for ([[maybe_unused]] auto _ : state)
        benchmark::DoNotOptimize(carob::unarchive<bench::Students>(bytes).size());
    const auto students = carob::unarchive<bench::Students>(bytes);
    if (!bench::sameStudents(students, bench::makeStudents(count)) ||
        students[0]->school() != students[bench::schoolCount]->school())
        state.SkipWithError("the students differ");
}

BENCHMARK_CAPTURE(archiveStudents, , bench::studentCount)
    ->Name("archive/carob")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(archiveStudents, , 10'000)->Name("archive_10k/carob")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(unarchiveStudents, , bench::studentCount)
    ->Name("unarchive/carob")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(unarchiveStudents, , 10'000)->Name("unarchive_10k/carob")->Unit(benchmark::kMillisecond);

} // namespace archive_benchmarks
