#include "NodeText.h"
#include "TreeExpansion.h"

#include <format>

namespace carob {
namespace {

std::string_view getTerminalColor(std::string_view style) {
    constexpr std::pair<std::string_view, std::string_view> colors[] = {{"key", "34"},    {"string", "32"},
                                                                        {"number", "36"}, {"constant", "35"},
                                                                        {"other", "33"},  {"container", "1"}};
    for (const auto& [name, color] : colors)
        if (name == style)
            return color;
    return "2";
}

} // namespace

std::string treeText(const ValueGraph& graph, bool colored) {
    return treeText(graph, TreeTextOptions{.colored = colored});
}

std::string treeText(const ValueGraph& graph, const TreeTextOptions& options) {
    const bool colored = options.colored;
    // Deeper lines show their depth as a number, so that the output is linear for a long chain.
    constexpr std::size_t maxIndentedDepth = 60;
    using Action = detail::TreeExpansionStep::Action;

    std::string text;
    const auto appendStyled = [&](std::string_view style, const auto& append) {
        if (colored)
            text.append("\x1b[").append(getTerminalColor(style)) += 'm';
        append();
        if (colored)
            text += "\x1b[0m";
    };
    detail::TreeExpansion(graph).walk([&](const detail::TreeExpansionStep& step) {
        if (step.action == Action::leave)
            return;
        text.append(2 * std::min(step.depth, maxIndentedDepth), ' ');
        if (step.depth > maxIndentedDepth)
            appendStyled("faint", [&] { text += std::format("[{}] ", step.depth); });
        if (step.key)
            appendStyled("key", [&] { detail::appendWithoutControls(text, step.key->utf8()); });
        else if (step.depth > 0)
            appendStyled("faint", [&] { text += std::to_string(step.position); });
        if (step.depth > 0)
            text += ": ";
        if (step.action == Action::refer)
            appendStyled("faint", [&] {
                detail::appendWithoutControls(text += "-> ",
                                              step.node == 0 ? "(root)" : graph.pathTo(step.node));
            });
        else
            appendStyled(colored ? detail::getNodeStyle(graph[step.node]) : "", [&] {
                if (const Id& value = graph[step.node].value; value.is<Data>())
                    detail::appendDataText(text, value.as<Data>(), options);
                else
                    detail::appendNodeText(text, graph[step.node]);
            });
        if (step.action == Action::enter && graph[step.node].isSigned)
            appendStyled("faint", [&] { text += " [signature not verified]"; });
        text += '\n';
    });
    return text;
}

} // namespace carob
