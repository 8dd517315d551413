// The JSON peers of each shape: simdjson parses into its reused DOM, and RapidJSON writes its own DOM into a
// new buffer.

#include "ShapeFields.h"
#include "ShapeRows.h"

#include <simdjson.h>

// An unused member of RapidJSON 1.1's DOM assigns to a constant, which only GCC can be told to accept.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wtemplate-body"
#pragma GCC diagnostic ignored "-Wuse-after-free" // RapidJSON subtracts two pointers after realloc.
#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#endif

namespace bench {
namespace {

void readWithSimdjson(benchmark::State& state, const std::string& text) {
    simdjson::dom::parser parser;
    bool isValid = parser.parse(text).is_object();
    for ([[maybe_unused]] auto iteration : state)
        isValid &= parser.parse(text).is_object();
    if (!isValid)
        state.SkipWithError("simdjson rejects the text");
}

#ifdef __clang__
template <class Shape> void writeWithRapidJSON(benchmark::State& state, const Shape&) {
    state.SkipWithError("the DOM of RapidJSON 1.1 does not compile with clang");
}
#else
rapidjson::StringBuffer writeDocument(const rapidjson::Document& document) {
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
    document.Accept(writer);
    return buffer;
}

template <class Shape> void writeWithRapidJSON(benchmark::State& state, const Shape& value) {
    rapidjson::Document document;
    document.Parse<rapidjson::kParseFullPrecisionFlag>(carob::toJSON(value).c_str());
    checkJSON(state, writeDocument(document).GetString(), value);
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(writeDocument(document).GetSize());
}
#endif

const bool areJSONPeersRegistered = [] {
    forEachShape([](const char* name, auto generate) {
        benchmark::RegisterBenchmark(
            std::format("read_json_{}/simdjson", name).c_str(),
            [=](benchmark::State& state) { readWithSimdjson(state, makeJSONInput(generate())); });
        benchmark::RegisterBenchmark(std::format("write_json_{}/rapidjson", name).c_str(),
                                     [=](benchmark::State& state) { writeWithRapidJSON(state, generate()); });
    });
    return true;
}();

} // namespace
} // namespace bench
