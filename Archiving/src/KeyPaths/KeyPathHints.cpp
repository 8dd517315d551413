#include "KeyPathHints.h"

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Runtime/detail/Suggestion.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

/// Appends `keys` to the first `stepCount` steps of `match`, and quotes the result for a shell.
std::string formatQuotedKeyPath(const KeyPathMatch& match, std::size_t stepCount, std::string_view keys) {
    std::string quoted = "'";
    for (const char character : joinKeyPaths(joinKeyPaths(match.outerPath, match.getPrefix(stepCount)), keys))
        quoted += character == '\'' ? "'\\''" : std::string(1, character);
    return quoted + "'";
}

/// Splits `text` at each of `separators`, and omits empty components.
std::vector<std::string_view> splitAtSeparators(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> keys;
    for (std::size_t start = 0;
         (start = text.find_first_not_of(separators, start)) != std::string_view::npos;)
        start += keys.emplace_back(text.substr(start, text.find_first_of(separators, start) - start)).size();
    return keys;
}

/// Returns the characters that separate the keys of `text` if it is written for another tool.
std::string_view detectForeignSeparators(KeyPathTree& tree, const KeyPathMatch& match,
                                         std::string_view text) {
    if (text.contains('\\'))
        return {};
    if (match.steps.empty() && text.starts_with(':'))
        return ":";
    // These characters also occur in ordinary keys, so they count only if the text before them exists.
    const bool hasQuotedSubscript = text.contains("[\"") || text.contains("['");
    for (const std::string_view separators : {":", "/", hasQuotedSubscript ? "[]\"'" : ""}) {
        const std::vector<std::string_view> keys = splitAtSeparators(text, separators);
        if (keys.empty() || keys[0].size() == text.size())
            continue;
        const Id child = tree.findChild(match.getNode(), keys[0]);
        if (!child.isNil() &&
            (keys.size() == 1 ? keys[0].data() != text.data() : tree.getShape(child) != NodeShape::scalar))
            return separators;
    }
    return {};
}

} // namespace

std::string formatForeignSyntaxHint(KeyPathTree& tree, const KeyPathMatch& match) {
    const std::string_view text = match.getRemainder();
    std::string keys;
    if (match.steps.empty() && (text.starts_with('.') || text.starts_with("$."))) {
        keys = text.substr(text.find('.') + 1);
    } else {
        const bool isKeyed = tree.getShape(match.getNode()) == NodeShape::keyed;
        const std::string_view separators = isKeyed ? detectForeignSeparators(tree, match, text)
                                            : match.steps.empty() && text.starts_with(':') ? ":"
                                                                                           : "";
        if (separators.empty())
            return {};
        for (const std::string_view key : splitAtSeparators(text, separators))
            keys.append(keys.empty() ? "" : ".").append(escapeKey(key));
    }
    return keys.empty() ? std::string()
                        : "; a key path is keys joined by dots, so write " +
                              formatQuotedKeyPath(match, match.steps.size(), keys);
}

std::string formatNewKeyHint(KeyPathTree& tree, const KeyPathMatch& match) {
    for (std::size_t stepCount = match.steps.size() + 1; stepCount-- > 0;) {
        if (tree.getShape(match.getNode(stepCount)) != NodeShape::keyed)
            continue;
        const std::string key = unescapeKey(match.getRemainder(stepCount));
        if (key.empty() || !tree.findChild(match.getNode(stepCount), key).isNil())
            return {};
        std::string escaped;
        for (const char character : key) {
            if (std::string_view(".\\[:/").contains(character))
                escaped += '\\';
            escaped += character;
        }
        return std::format("; to add the single key \"{}\", write {}", key,
                           formatQuotedKeyPath(match, stepCount, escaped));
    }
    return {};
}

std::string suggestGraphKey(const ValueGraph& graph, std::span<const ValueGraph::Index> containers,
                            std::string_view key) {
    Suggestion suggestion(key);
    for (const ValueGraph::Index node : containers)
        if (graph[node].hasKeys())
            for (const ValueGraph::Edge& edge : graph.edgesOf(node))
                suggestion.consider(edge.key.utf8());
    return suggestion.formatClause();
}

} // namespace carob::detail
