/// Checks that an archive survives a round trip through the lossless form, and formats its graph in each way.

#include "ArchiveMutator.h"

#include <cstdlib>

namespace inspectionFuzzer {

using namespace carob;

void require(bool condition) {
    if (!condition)
        std::abort();
}

void checkFile(const Data& file) {
    constexpr Limits limits{.maxDepth = 32, .maxDecompressedSize = 1U << 16U, .maxExpandedSize = 1U << 16U};
    Id value;
    Data json;
    std::optional<ValueGraph> graph;
    try {
        value = readPropertyList(file, {.limits = limits, .taggedJSON = true});
        if (isLosslessForm(value))
            value = archiveFromLosslessForm(value).propertyList();
        graph.emplace(value);
        if (ArchiveDocument::isArchive(value))
            json = writePropertyList(losslessForm(ArchiveDocument(value)), PropertyListFormat::json,
                                     {.taggedJSON = true});
    } catch (const Error&) {
        return;
    }

    // The input is valid, so an exception after this point is a failure.
    if (!json.empty()) {
        const ArchiveDocument roundTripped =
            archiveFromLosslessForm(readPropertyList(json, {.taggedJSON = true}));
        require(differences(*graph, ValueGraph(roundTripped.propertyList())).empty());
    }
    (void)readPropertyList(Data(plainJSON(*graph)), {.limits = {.maxDepth = 1U << 20U}});
    require(!treeText(*graph).contains('\x1b'));
    require(graphvizText(*graph).ends_with("}\n"));
    require(!htmlPage(*graph, "").contains("<!--"));
}

} // namespace inspectionFuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    inspectionFuzzer::checkFile(carob::Data(std::span(bytes, size)));
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
    return carob::fuzz::mutateArchive(bytes, size, capacity, seed);
}
