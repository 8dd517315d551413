#pragma once

#include <carob/Archiving/ValueGraph.h>
#include <carob/Foundation/KeyValueCoding.h>

namespace carob::detail {

/// Returns the key or index of the edge at `position` of `node`, escaped for a key path.
inline std::string formatEdgeKey(const ValueGraph& graph, ValueGraph::Index node, std::size_t position) {
    return graph[node].hasKeys() ? escapeKey(graph.edgesOf(node)[position].key.utf8())
                                 : std::to_string(position);
}

/// Builds a key path from its end, in bounded time and space, so that output is linear for deep graphs.
class KeyPathText {
public:
    /// Returns false if `step` does not fit, in which case `…` is prepended instead.
    bool prepend(std::string_view step) {
        const bool fits = text_.size() + step.size() <= maxLength;
        if (!std::exchange(isEmpty_, false))
            text_.insert(0, ".");
        text_.insert(0, fits ? step : "…");
        return fits;
    }

    [[nodiscard]] const std::string& text() const noexcept { return text_; }

private:
    static constexpr std::size_t maxLength = 300;
    std::string text_;
    bool isEmpty_ = true;
};

} // namespace carob::detail
