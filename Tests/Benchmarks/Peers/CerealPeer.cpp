// cereal's binary archive, which holds no keys and no class names.
#include "../Shapes/Shapes.h"
#include "PlainStudents.h"
#include "Workloads.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace bench {

template <class Archive> void serialize(Archive& archive, Event& value) {
    archive(value.description, value.id, value.logo, value.name, value.subTopicIds, value.subjectCode,
            value.subtitle, value.topicIds);
}

template <class Archive> void serialize(Archive& archive, Price& value) {
    archive(value.amount, value.audienceSubCategoryId, value.seatCategoryId);
}

template <class Archive> void serialize(Archive& archive, Area& value) {
    archive(value.areaId, value.blockIds);
}

template <class Archive> void serialize(Archive& archive, SeatCategory& value) {
    archive(value.areas, value.seatCategoryId);
}

template <class Archive> void serialize(Archive& archive, Performance& value) {
    archive(value.eventId, value.id, value.logo, value.name, value.prices, value.seatCategories,
            value.seatMapImage, value.start, value.venueCode);
}

template <class Archive> void serialize(Archive& archive, Catalog& value) {
    archive(value.areaNames, value.audienceSubCategoryNames, value.blockNames, value.events,
            value.performances, value.seatCategoryNames, value.subTopicNames, value.subjectNames,
            value.topicNames, value.topicSubTopics, value.venueNames);
}

template <class Archive> void serialize(Archive& archive, Polygon& value) {
    archive(value.type, value.coordinates);
}

template <class Archive> void serialize(Archive& archive, Post& value) {
    archive(value.id, value.author, value.text);
}

template <class Archive> void serialize(Archive& archive, Texts& value) {
    archive(value.posts);
}

template <class Archive> void serialize(Archive& archive, Request& value) {
    archive(value.id, value.method, value.user, value.limit, value.verbose);
}

} // namespace bench

namespace peers {

template <class Archive> void serialize(Archive& archive, School& school) {
    archive(school.name, school.city);
}

template <class Archive> void serialize(Archive& archive, Student& student) {
    archive(student.name, student.age, student.gpa, student.active, student.tags, student.school);
}

template <class T> static std::string toCereal(const T& value) {
    std::ostringstream stream;
    cereal::BinaryOutputArchive{stream}(value);
    return std::move(stream).str();
}

template <class T> static T fromCereal(std::string& bytes) {
    struct InPlace : std::streambuf {
        explicit InPlace(std::string& text) { setg(text.data(), text.data(), text.data() + text.size()); }
    } buffer(bytes);
    std::istream stream(&buffer);
    T value;
    cereal::BinaryInputArchive{stream}(value);
    return value;
}

CAROB_WORKLOAD(archive, cereal) {
    const Students students = plainStudents();
    const std::size_t size = toCereal(students).size();
    for ([[maybe_unused]] auto _ : state)
        require(state, toCereal(students).size() == size);
}

CAROB_WORKLOAD(unarchive, cereal) {
    const Students students = plainStudents();
    std::string bytes = toCereal(students);
    require(state, sameStudents(fromCereal<Students>(bytes), students));
    for ([[maybe_unused]] auto _ : state)
        require(state, fromCereal<Students>(bytes).size() == students.size());
}

template <class T> static void archiveShape(benchmark::State& state, const T& value) {
    for ([[maybe_unused]] auto _ : state)
        benchmark::DoNotOptimize(toCereal(value).size());
    std::string bytes = toCereal(value);
    require(state, fromCereal<T>(bytes) == value);
}

template <class T> static void unarchiveShape(benchmark::State& state, const T& expected) {
    std::string bytes = toCereal(expected);
    for ([[maybe_unused]] auto _ : state) {
        T value = fromCereal<T>(bytes);
        benchmark::DoNotOptimize(value);
    }
    require(state, fromCereal<T>(bytes) == expected);
}

BENCHMARK_CAPTURE(archiveShape, , bench::ShapeGenerator().makeCatalog())->Name("archive_catalog/cereal");
BENCHMARK_CAPTURE(unarchiveShape, , bench::ShapeGenerator().makeCatalog())->Name("unarchive_catalog/cereal");
BENCHMARK_CAPTURE(archiveShape, , bench::ShapeGenerator().makeCoordinates())
    ->Name("archive_coordinates/cereal");
BENCHMARK_CAPTURE(unarchiveShape, , bench::ShapeGenerator().makeCoordinates())
    ->Name("unarchive_coordinates/cereal");
BENCHMARK_CAPTURE(archiveShape, , bench::ShapeGenerator().makeTexts())->Name("archive_texts/cereal");
BENCHMARK_CAPTURE(unarchiveShape, , bench::ShapeGenerator().makeTexts())->Name("unarchive_texts/cereal");
BENCHMARK_CAPTURE(archiveShape, , bench::ShapeGenerator().makeRequest())->Name("archive_request/cereal");
BENCHMARK_CAPTURE(unarchiveShape, , bench::ShapeGenerator().makeRequest())->Name("unarchive_request/cereal");

} // namespace peers
