// Prints the peak memory of each decoding, beyond its input, as a multiple of its result. Each input is made
// in one process and decoded in another, so that neither reuses the other's memory.

#include "../Students.h"
#include "ProcessMemory.h"

#include <carob/carob.h>

#include <simdjson.h>

#include <any>
#include <filesystem>
#include <format>
#include <functional>
#include <malloc.h>
#include <print>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using namespace carob;
using enum PropertyListFormat;

constexpr std::size_t records = 300'000;
constexpr std::size_t hugeSize = 40'000'000;

using Decode = std::function<std::any(const Data&)>;

struct Decoding {
    std::string_view name;
    std::function<Data()> makeInput;
    Decode decode;
    Decode allowed = {}; ///< What it takes is not counted.
};

Id recordValues() {
    return fromJSON<Id>(toJSON(bench::makeStudents(records)));
}

std::string hugeText(std::string_view part) {
    std::string text;
    while (text.size() < hugeSize)
        text += part;
    return text;
}

Id hugeOrderedSet() {
    const MutableOrderedSet numbers;
    for (std::size_t i = 0; i < 10 * records; ++i)
        numbers.add(i);
    return OrderedSet(numbers);
}

std::function<Data()> asList(Id (*makeValue)(), PropertyListFormat format,
                             Compression compression = Compression::none) {
    return [=] { return writePropertyList(makeValue(), format, {.compression = compression}); };
}

std::any readList(const Data& file) {
    return readPropertyList(file);
}
template <class T> std::any readArchive(const Data& file) {
    return unarchive<T>(file);
}
template <class T> std::any readJSON(const Data& file) {
    return fromJSON<T>(file);
}
std::any decompressed(const Data& file) {
    return decompress(file);
}

/// simdjson's index, and its buffer for a string with escapes.
std::any indexJSON(const Data& file) {
    simdjson::ondemand::parser parser;
    const auto text = file.view();
    auto document = parser.iterate(text.data(), text.size(), text.size() + detail::paddingOf(file));
    return !text.contains('\\') ? 0 : std::string_view(document.at(0)).size();
}

std::vector<Decoding> decodings() {
    const auto students = [](PropertyListFormat format) {
        return [format] { return archive(bench::makeStudents(records), format); };
    };
    const auto hugeData = []() -> Id { return Array{Data(hugeText("\x01\x02\x03"))}; };
    const auto hugeGreek = []() -> Id { return Array{hugeText("αβγ δ")}; };
    const auto hugeEscaped = []() -> Id { return Array{hugeText("\"a\" & <b>\n")}; };
    return {
        {"Binary property list", asList(recordValues, binary), readList},
        {"XML property list", asList(recordValues, xml), readList},
        {"Binary property list in gzip", asList(recordValues, binary, Compression::gzip), readList,
         decompressed},
        {"XML property list in gzip", asList(recordValues, xml, Compression::gzip), readList, decompressed},
        {"One UTF-16 string in a binary list", asList(hugeGreek, binary), readList},
        {"One string with entities in XML", asList(hugeEscaped, xml), readList},
        {"One data in XML", asList(hugeData, xml), readList},
        {"Binary archive to models", students(binary), readArchive<bench::Students>},
        {"Binary archive to inert objects", students(binary), readArchive<Id>},
        {"Binary archive of an ordered set", [] { return archive(hugeOrderedSet()); }, readArchive<Id>},
        {"XML archive to models", students(xml), readArchive<bench::Students>},
        {"JSON to models", asList(recordValues, json), readJSON<bench::Students>, indexJSON},
        {"JSON to values", asList(recordValues, json), readJSON<Id>, indexJSON},
        {"One base64 string in JSON", [=] { return Data(toJSON(hugeData())); }, readJSON<std::vector<Data>>,
         indexJSON},
        {"One string with escapes in JSON", asList(hugeEscaped, json), readJSON<Id>, indexJSON},
    };
}

struct Usage {
    double peak = 0;
    double result = 0;
};

Usage measure(const Decode& decode, const std::string& path) {
    const Data input = Data::readFile(path);
    const double before = survey::statusKilobytes("RssAnon:");
    const double residentBefore = survey::statusKilobytes("VmRSS:");
    const std::any result = decode(input);
    const double peak = survey::statusKilobytes("VmHWM:") - residentBefore;
    malloc_trim(0);
    return {peak, survey::statusKilobytes("RssAnon:") - before};
}

Usage inAnotherProcess(const std::function<Usage()>& work) {
    int ends[2];
    if (pipe(ends) != 0)
        throw std::system_error(errno, std::generic_category());
    Usage usage;
    if (fork() == 0) {
        usage = work();
        _exit(write(ends[1], &usage, sizeof usage) < 0 ? 1 : 0);
    }
    close(ends[1]);
    const bool isWhole = read(ends[0], &usage, sizeof usage) == sizeof usage;
    close(ends[0]);
    wait(nullptr);
    if (!isWhole)
        throw std::runtime_error("a decoding failed");
    return usage;
}

} // namespace

int main() try {
    const std::string path =
        std::filesystem::temp_directory_path() / std::format("carob-decoding-{}", getpid());
    std::println("| Decoding | Input | Result | Peak | Allowed for | Multiple |\n|---|--:|--:|--:|--:|--:|");
    for (const Decoding& decoding : decodings()) {
        inAnotherProcess([&] { return decoding.makeInput().writeFile(path), Usage(); });
        const Usage usage = inAnotherProcess([&] { return measure(decoding.decode, path); });
        const double allowed =
            decoding.allowed ? inAnotherProcess([&] { return measure(decoding.allowed, path); }).peak : 0;
        std::println("| {} | {} | {:.0f} | {:.0f} | {:.0f} | {:.2f} |", decoding.name,
                     std::filesystem::file_size(path) >> 20U, usage.result / 1024, usage.peak / 1024,
                     allowed / 1024, (usage.peak - allowed) / usage.result);
        std::fflush(stdout);
    }
    std::filesystem::remove(path);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
