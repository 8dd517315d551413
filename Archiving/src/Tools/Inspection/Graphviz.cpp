#include "NodeText.h"

#include <format>

namespace carob {
namespace {

/// Escapes a quoted label, in which Graphviz interprets both backslash escapes and HTML entities.
std::string escapeGraphvizLabel(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '"' || c == '\\')
            escaped += '\\';
        escaped += c;
        if (c == '&')
            escaped += "amp;";
    }
    return escaped;
}

} // namespace

std::string graphvizText(const ValueGraph& graph) {
    constexpr std::size_t maxValueLength = 60;
    std::string text = "digraph {\n  rankdir=LR;\n  node [shape=box, fontname=monospace, fontsize=10];\n"
                       "  edge [fontname=monospace, fontsize=9];\n";
    for (ValueGraph::Index node = 0; node < graph.size(); ++node) {
        if (node != 0 && graph[node].kind == ValueGraph::Kind::scalar)
            continue;
        // A label is concatenated from one string for each line, because dot limits the length of a string.
        text += std::format("  n{} [label=\"{}\\n\"", node,
                            escapeGraphvizLabel(detail::summarizeNode(graph[node], maxValueLength)));
        std::string arrows;
        std::size_t position = 0;
        for (const ValueGraph::Edge& edge : graph.edgesOf(node)) {
            const String name =
                edge.key.length() > maxValueLength ? edge.key.substringTo(maxValueLength) + "…" : edge.key;
            const std::string key = graph[node].hasKeys() ? escapeGraphvizLabel(escapeControls(name.utf8()))
                                                          : std::to_string(position++);
            if (graph[edge.target].kind == ValueGraph::Kind::scalar)
                text.append("\n    + \"")
                    .append(key)
                    .append(": ")
                    .append(escapeGraphvizLabel(detail::summarizeNode(graph[edge.target], maxValueLength)))
                    .append("\\l\"");
            else
                arrows += std::format("  n{} -> n{} [label=\"{}\"];\n", node, edge.target, key);
        }
        text += "];\n" + arrows;
    }
    text += "}\n";
    return text;
}

} // namespace carob
