#pragma once

/// \file
/// The JSON and archive benchmarks of one shape. The structs must have `Fields`, or be reflected.

#include "Shapes.h"

#include <carob/Archiving/JSON.h>
#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/KeyedUnarchiver.h>

#include <benchmark/benchmark.h>

#include <format>

namespace bench {

/// Calls `visit(name, generate)` for each shape. `generate()` returns its struct.
void forEachShape(auto visit) {
    visit("catalog", [] { return ShapeGenerator().makeCatalog(); });
    visit("coordinates", [] { return ShapeGenerator().makeCoordinates(); });
    visit("texts", [] { return ShapeGenerator().makeTexts(); });
    visit("request", [] { return ShapeGenerator().makeRequest(); });
}

/// Returns the text that the readers parse, with the capacity that simdjson needs to avoid a copy. Empty
/// optionals are null, as in citm_catalog.json, and each post has three keys that its struct does not
/// declare.
template <class Shape> std::string makeJSONInput(const Shape& shape) {
    std::string text;
    if constexpr (std::is_same_v<Shape, Texts>) {
        ShapeGenerator generator;
        text = R"({"posts":[)";
        for (const auto& post : shape.posts)
            text += std::format(
                R"({{"id":{0},"language":"en","author":{1},"summary":{2},"text":{3},"counts":{{"a":{0},"b":[1,2]}}}},)",
                post.id, carob::toJSON(post.author), carob::toJSON(generator.makeText(100)),
                carob::toJSON(post.text));
        text.back() = ']';
        text += '}';
    } else {
        text = carob::toJSON(shape, {.writesNulls = true});
    }
    text.reserve(text.size() + 128);
    return text;
}

template <class Shape> void checkJSON(benchmark::State& state, std::string_view text, const Shape& expected) {
    if (carob::fromJSON<Shape>(text) != expected)
        state.SkipWithError("the result differs from the generated value");
}

/// Times `operation`, including the destruction of its result.
void repeatOperation(benchmark::State& state, const auto& operation) {
    for ([[maybe_unused]] auto iteration : state) {
        auto result = operation();
        benchmark::DoNotOptimize(result);
    }
}

/// Registers `<operation>_<shapeName>/<interface>` for four operations on the shape as a `T`.
template <class T> void registerShapeRows(const char* shapeName, const char* interface, auto generate) {
    const auto registerRow = [&](const char* operation, auto run) {
        benchmark::RegisterBenchmark(std::format("{}_{}/{}", operation, shapeName, interface).c_str(),
                                     [=](benchmark::State& state) { run(state, generate()); });
    };
    registerRow("read_json", [](benchmark::State& state, const auto& shape) {
        const std::string text = makeJSONInput(shape);
        checkJSON(state, carob::toJSON(carob::fromJSON<T>(text)), shape);
        repeatOperation(state, [&] { return carob::fromJSON<T>(text); });
    });
    registerRow("write_json", [](benchmark::State& state, const auto& shape) {
        const auto value = carob::fromJSON<T>(carob::toJSON(shape));
        checkJSON(state, carob::toJSON(value), shape);
        repeatOperation(state, [&] { return carob::toJSON(value); });
    });
    registerRow("archive", [](benchmark::State& state, const auto& shape) {
        const auto value = carob::fromJSON<T>(carob::toJSON(shape));
        checkJSON(state, carob::toJSON(carob::unarchive<T>(carob::archive(value))), shape);
        repeatOperation(state, [&] { return carob::archive(value); });
    });
    registerRow("unarchive", [](benchmark::State& state, const auto& shape) {
        const carob::Data bytes = carob::archive(carob::fromJSON<T>(carob::toJSON(shape)));
        checkJSON(state, carob::toJSON(carob::unarchive<T>(bytes)), shape);
        repeatOperation(state, [&] { return carob::unarchive<T>(bytes); });
    });
}

} // namespace bench
