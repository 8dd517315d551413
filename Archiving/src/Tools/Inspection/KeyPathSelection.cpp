#include <carob/Archiving/detail/KeyPathSelection.h>

#include "KeyPathText.h"
#include "KeyPaths/KeyPathHints.h"
#include "QueryOperands.h"
#include "ValueGraphTree.h"

#include <format>

namespace carob::detail {
namespace {

/// Expands wildcards depth first, without recursion.
class WildcardExpansion {
public:
    WildcardExpansion(const ValueGraph& graph, std::string_view keyPath, RequiredPath required)
        : graph_(graph), tree_(graph), keyPath_(keyPath), required_(required) {}

    std::vector<SelectedPath> selectPaths(const std::function<bool(const Id&)>& filter) && {
        const KeyPathMatch match = matchKeyPath(tree_, tree_.getRoot(), keyPath_);
        if (tree_.getShape(match.getNode()) == NodeShape::scalar)
            throw Error(ErrorCode::typeMismatch, "expected an array or a dictionary, found a scalar",
                        {.keyPath = std::string(match.getPrefix())});
        QueryOperands operands(graph_);
        pushContainer(match, {}, false);
        while (!stack_.empty()) {
            Frame& frame = stack_.back();
            if (frame.position == graph_[frame.node].edgeCount) {
                stack_.pop_back();
                continue;
            }
            const std::size_t position = frame.position++;
            if (stack_.size() > 1 || !filter ||
                operands.testMember(graph_.edgesOf(frame.node)[position].target, filter))
                visitMember(frame, position);
        }
        if (selected_.empty() && !mismatchNodes_.empty())
            throwMismatch();
        return std::move(selected_);
    }

private:
    /// Each wildcard can multiply the number of paths through a graph that has shared objects.
    static constexpr std::size_t maxExtraVisitCount = std::size_t{1} << 22U;

    /// A container whose members a wildcard selects.
    struct Frame {
        ValueGraph::Index node;
        std::string prefix;         ///< The container's path and a dot, or empty for the root.
        std::string_view remainder; ///< The path after the wildcard, without a leading dot.
        std::size_t position = 0;
    };

    /// `match` starts at the node whose path is `basePath`, which is a member if `hasBase` is true.
    void pushContainer(const KeyPathMatch& match, std::string basePath, bool hasBase) {
        std::string_view remainder = match.getRemainder();
        if (startsWithWildcard(remainder)) {
            (void)parseUnmatchedKey(match); // Reports a syntax error.
            remainder.remove_prefix(remainder.starts_with("*.") ? 2 : 1);
        }
        basePath += hasBase ? "." : "";
        if (!match.steps.empty())
            basePath += match.formatSteps() + '.';
        stack_.push_back({ValueGraphTree::getIndex(match.getNode()), std::move(basePath), remainder});
    }

    void visitMember(const Frame& frame, std::size_t position) {
        if (++visitCount_ > maxExtraVisitCount + (4 * graph_.size()))
            throw Error(ErrorCode::limitExceeded,
                        std::format("the wildcards select more than {} values", visitCount_ - 1),
                        {.keyPath = std::string(keyPath_)});
        const ValueGraph::Edge& edge = graph_.edgesOf(frame.node)[position];
        std::string keyPath = frame.prefix + formatEdgeKey(graph_, frame.node, position);
        const KeyPathMatch match = matchKeyPath(tree_, edge.target, frame.remainder);
        const ValueGraph::Index node = ValueGraphTree::getIndex(match.getNode());
        if (startsWithWildcard(match.getRemainder()) && graph_[node].kind != ValueGraph::Kind::scalar)
            return pushContainer(match, std::move(keyPath), true);
        if (!match.isComplete() && !hasRequiredPath(match))
            return recordMismatch(node, match.getRemainder());

        if (!frame.remainder.empty())
            keyPath.append(".").append(frame.remainder);
        SelectedPath& path =
            selected_.emplace_back(std::move(keyPath), node, match.getRemainder(), frame.node);
        if (match.steps.empty()) {
            path.key = graph_[frame.node].hasKeys() ? edge.key.str() : std::to_string(position);
        } else {
            path.container = ValueGraphTree::getIndex(match.getNode(match.steps.size() - 1));
            path.key = match.steps.back().key;
        }
    }

    bool hasRequiredPath(const KeyPathMatch& match) {
        const ValueGraph::Node& node = graph_[ValueGraphTree::getIndex(match.getNode())];
        if (node.kind == ValueGraph::Kind::scalar)
            return false;
        const UnmatchedKey unmatched = parseUnmatchedKey(match);
        switch (required_) {
        case RequiredPath::value: return false;
        case RequiredPath::operand:
            return match.getRemainder().starts_with('@') ||
                   (node.kind == ValueGraph::Kind::object && match.getRemainder() == "$class");
        case RequiredPath::dictionary: return node.hasKeys() && unmatched.isLast && !unmatched.isSubscript;
        case RequiredPath::container:
            return node.hasKeys() ? !unmatched.isSubscript : indexInKey(unmatched.key) == node.edgeCount;
        }
        return false;
    }

    /// Records the nodes at which the longest part of the path matched.
    void recordMismatch(ValueGraph::Index node, std::string_view remainder) {
        if (mismatchNodes_.empty() || remainder.size() < mismatchRemainder_.size()) {
            mismatchNodes_.clear();
            mismatchRemainder_ = remainder;
        }
        if (remainder.size() == mismatchRemainder_.size())
            mismatchNodes_.push_back(node);
    }

    [[noreturn]] void throwMismatch() const {
        const std::string key = mismatchRemainder_.empty() ? "" : splitKeyPath(mismatchRemainder_).front();
        throw Error(ErrorCode::undefinedKey,
                    std::format("no selected value has the key '{}'{}", key,
                                suggestGraphKey(graph_, mismatchNodes_, key)),
                    {.keyPath = std::string(keyPath_)});
    }

    const ValueGraph& graph_;
    ValueGraphTree tree_;
    std::string_view keyPath_;
    RequiredPath required_;
    std::vector<Frame> stack_;
    std::vector<SelectedPath> selected_;
    std::size_t visitCount_ = 0;
    std::vector<ValueGraph::Index> mismatchNodes_;
    std::string_view mismatchRemainder_;
};

} // namespace

std::vector<SelectedPath> selectKeyPaths(const ValueGraph& graph, std::string_view keyPath,
                                         const std::function<bool(const Id&)>& filter,
                                         RequiredPath required) {
    return WildcardExpansion(graph, keyPath, required).selectPaths(filter);
}

} // namespace carob::detail
