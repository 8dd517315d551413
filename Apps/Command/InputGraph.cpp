#include "InputGraph.h"
#include "Console.h"

#include <carob/Archiving/ArchiveDocument.h>
#include <carob/Archiving/ReadOnlyFormat.h>

using namespace carob;

namespace command {
namespace {

ValueGraphOptions makeGraphOptions(const ParsedInput& input, const Arguments& arguments) {
    return {.limits = arguments.limits, .file = input.file};
}

/// Returns the `archiveDepth` that resolves the objects of `input` and opens no data.
unsigned getUnopenedDepth(const ParsedInput& input) {
    return ArchiveDocument::isArchive(input.value) ? 1 : 0;
}

/// processInput() reports an input that is itself a signed profile.
void reportNestedSignature(const ValueGraph& graph, const ParsedInput& input) {
    if (graph.holdsSignedProfile() && detectReadOnlyFormat(input.file) != ReadOnlyFormat::signedProfile)
        printError("carob: the signature of a nested profile is not verified");
}

} // namespace

ValueGraph buildGraph(const ParsedInput& input, const Arguments& arguments, bool sortKeys) {
    ValueGraphOptions options = makeGraphOptions(input, arguments);
    options.sortKeys = sortKeys;
    if (arguments.raw)
        options.archiveDepth = 0;
    ValueGraph graph(input.value, options);
    reportNestedSignature(graph, input);
    return graph;
}

ValueGraph buildUnopenedGraph(const ParsedInput& input, const Arguments& arguments) {
    ValueGraphOptions options = makeGraphOptions(input, arguments);
    options.archiveDepth = getUnopenedDepth(input);
    return ValueGraph(input.value, options);
}

ValueGraph queryStoredValue(const ParsedInput& input, const Arguments& arguments, std::string_view keyPath,
                            const std::function<bool(const Id&)>& filter) {
    ValueGraphOptions options = makeGraphOptions(input, arguments);
    const unsigned maxDepth = options.archiveDepth;
    const unsigned unopenedDepth = getUnopenedDepth(input);
    const bool isStoredPath = arguments.raw && unopenedDepth == 1 &&
                              (keyPath.starts_with("$objects") || keyPath.starts_with("$top"));
    std::size_t previousSize = 0;
    for (options.archiveDepth = arguments.raw ? 0 : unopenedDepth;; ++options.archiveDepth) {
        const ValueGraph graph(input.value, options);
        try {
            ValueGraph result = graph.query(keyPath, filter);
            reportNestedSignature(graph, input);
            return result;
        } catch (const Error&) {
            const bool isFullyOpened = options.archiveDepth > unopenedDepth && graph.size() == previousSize;
            if (isStoredPath || isFullyOpened || options.archiveDepth == maxDepth)
                throw;
        }
        previousSize = graph.size();
    }
}

} // namespace command
