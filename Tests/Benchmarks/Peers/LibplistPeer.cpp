#include "../Students.h"
#include "Workloads.h"

#include <carob/Archiving.h>

#include <plist/plist.h>

#include <memory>

namespace libplist_peer {

using carob::PropertyListFormat;
using Tree = std::unique_ptr<void, void (*)(plist_t)>;

std::string studentFile(std::size_t count, PropertyListFormat format) {
    const carob::Data bytes =
        writePropertyList(carob::fromJSON<carob::Id>(carob::toJSON(bench::makeStudents(count))), format);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Tree parse(const std::string& bytes, PropertyListFormat format) {
    plist_t root = nullptr;
    (format == PropertyListFormat::xml ? plist_from_xml : plist_from_bin)(
        bytes.data(), static_cast<std::uint32_t>(bytes.size()), &root);
    return {root, plist_free};
}

void read(benchmark::State& state, PropertyListFormat format) {
    const std::string bytes = studentFile(bench::studentCount, format);
    for ([[maybe_unused]] auto turn : state)
        peers::require(state, plist_array_get_size(parse(bytes, format).get()) == bench::studentCount);
}

void write(benchmark::State& state, PropertyListFormat format, std::size_t count) {
    const Tree tree = parse(studentFile(count, format), format);
    for ([[maybe_unused]] auto turn : state) {
        char* bytes = nullptr;
        std::uint32_t size = 0;
        (format == PropertyListFormat::xml ? plist_to_xml : plist_to_bin)(tree.get(), &bytes, &size);
        peers::require(state, size > 20 * count);
        std::free(bytes);
    }
}

CAROB_WORKLOAD(plist_read, libplist) {
    read(state, PropertyListFormat::binary);
}

CAROB_WORKLOAD(plist_xml_read, libplist) {
    read(state, PropertyListFormat::xml);
}

CAROB_WORKLOAD(plist_write_1k, libplist) {
    write(state, PropertyListFormat::binary, 1000);
}

CAROB_WORKLOAD(plist_xml_write, libplist) {
    write(state, PropertyListFormat::xml, bench::studentCount);
}

} // namespace libplist_peer
