#include "HTMLPageAssets.h"
#include "NodeText.h"

#include "Formats/PropertyList/PropertyListStream.h"

#include <carob/Foundation/Data.h>

namespace carob {
namespace {

/// Emits each node as an array of its style, text, parent, position, edge targets and keys.
void emitPageNodes(const ValueGraph& graph, detail::ValueSink& sink) {
    const auto emitArray = [&](const auto& emitElements) {
        sink.begin(detail::ContainerKind::array);
        emitElements();
        sink.end(detail::ContainerKind::array);
    };
    std::string text;
    const auto emitNode = [&](const ValueGraph::Node& node, std::span<const ValueGraph::Edge> edges) {
        text.clear();
        detail::appendNodeText(text, node);
        sink.string(detail::getNodeStyle(node));
        sink.string(text);
        sink.integer(node.parent);
        sink.integer(node.position);
        if (!edges.empty())
            emitArray([&] {
                for (const ValueGraph::Edge& edge : edges)
                    sink.integer(edge.target);
            });
        if (!edges.empty() && node.hasKeys())
            emitArray([&] {
                for (const ValueGraph::Edge& edge : edges)
                    sink.string(escapeControls(edge.key.utf8()));
            });
    };
    emitArray([&] {
        for (ValueGraph::Index node = 0; node < graph.size(); ++node)
            emitArray([&] { emitNode(graph[node], graph.edgesOf(node)); });
    });
}

} // namespace

std::string htmlPage(const ValueGraph& graph, std::string_view title) {
    // To prevent markup injection, the file's text is one JSON block with `<` escaped, shown as text nodes.
    const auto emitContent = [&](detail::ValueSink& sink) {
        sink.begin(detail::ContainerKind::dictionary);
        sink.key("title");
        sink.string(escapeControls(title));
        sink.key("nodes");
        emitPageNodes(graph, sink);
        sink.end(detail::ContainerKind::dictionary);
    };
    const Data json = detail::writeStream(emitContent, PropertyListFormat::json, {.pretty = false});
    std::string page(detail::htmlPageStart);
    std::string_view remaining = json.view();
    page.reserve(page.size() + remaining.size() + detail::htmlPageEnd.size());
    for (std::size_t offset = 0; (offset = remaining.find('<')) != std::string_view::npos;
         remaining.remove_prefix(offset + 1))
        page.append(remaining.substr(0, offset)).append("\\u003c");
    page.append(remaining).append(detail::htmlPageEnd);
    return page;
}

} // namespace carob
