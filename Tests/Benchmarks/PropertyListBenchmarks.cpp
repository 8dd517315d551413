#include "Students.h"

#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Dictionary.h>

#include <benchmark/benchmark.h>

namespace property_list_benchmarks {

using namespace carob;

/// Returns `count` students as dictionaries that share no objects, like the result of a parser.
Array makeStudentRecords(std::size_t count) {
    const MutableArray records;
    for (const auto& student : bench::makeStudents(count))
        records.append(Dictionary{{"name", student->name()},
                                  {"age", student->age()},
                                  {"gpa", student->gpa()},
                                  {"active", student->active()},
                                  {"tags", Array::fromRange(student->tags())},
                                  {"school", Dictionary{{"name", student->school()->name()},
                                                        {"city", student->school()->city()}}}});
    return records;
}

void readStudents(benchmark::State& state, PropertyListFormat format, std::size_t count) {
    const Data file = writePropertyList(makeStudentRecords(count), format);
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(readPropertyList(file).word());
    if (!isEqual(readPropertyList(file), makeStudentRecords(count)))
        state.SkipWithError("the decoded value differs from the records");
}

void writeStudents(benchmark::State& state, PropertyListFormat format, std::size_t count) {
    const Array records = makeStudentRecords(count);
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(writePropertyList(records, format).size());
    if (!isEqual(readPropertyList(writePropertyList(records, format)), records))
        state.SkipWithError("the decoded value differs from the records");
}

const bool registered = [] {
    for (const auto format : {PropertyListFormat::binary, PropertyListFormat::xml}) {
        const std::string prefix = format == PropertyListFormat::xml ? "plist_xml_" : "plist_";
        for (const auto& [suffix, count] : {std::pair<std::string, std::size_t>{"_1k", 1000},
                                            {"_10k", 10'000},
                                            {"", bench::studentCount}}) {
            benchmark::RegisterBenchmark((prefix + "read" + suffix + "/carob").c_str(), readStudents, format,
                                         count);
            benchmark::RegisterBenchmark((prefix + "write" + suffix + "/carob").c_str(), writeStudents,
                                         format, count);
        }
    }
    return true;
}();

} // namespace property_list_benchmarks
