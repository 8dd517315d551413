#include <carob/Archiving/ValueSearch.h>

#include "Formats/PropertyList/NestedFile.h"
#include "Formats/PropertyList/SourceFile.h"
#include "ScalarMatcher.h"
#include "Tools/Inspection/KeyPathText.h"
#include "Tools/Inspection/NodeText.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>

#include <unordered_map>

namespace carob {
namespace {

/// Determines whether a file can have a match, without building its values.
class CandidateSink final : public detail::DiscardingSink {
public:
    explicit CandidateSink(const detail::ScalarMatcher& matcher) : matcher_(matcher) { exactNumbers = true; }

    [[nodiscard]] bool isCandidate() const noexcept { return isCandidate_; }

    void null() override { testNumber(Null()); }
    void boolean(bool value) override { testNumber(value); }
    void integer(std::int64_t value) override { testNumber(value); }
    void unsignedInteger(std::uint64_t value) override { testNumber(value); }
    void real(double value) override { testNumber(value); }
    void real32(float value) override { testNumber(value); }
    void numberLiteral(std::string_view text) override { string(text); }
    void string(std::string_view text) override {
        isCandidate_ = isCandidate_ || matcher_.matchesString(text);
    }

    void date(double seconds) override {
        isCandidate_ = isCandidate_ || matcher_.matchesDate(Date::fromReferenceSeconds(seconds));
    }

    void data(std::string_view bytes) override {
        const Data value = Data::adopt(bytes, nullptr);
        isCandidate_ =
            isCandidate_ || detail::resemblesNestedFile(value) || !matcher_.matchScalar(value).isNil();
    }

    // An archive's values, such as URLs and dates, are not stored as they are shown.
    void key(std::string_view text) override {
        isCandidate_ = isCandidate_ || text == "$archiver" || matcher_.matchesKey(text);
    }
    void uid(std::uint32_t) override { isCandidate_ = true; }
    void otherKey() override { isCandidate_ = true; }

private:
    template <class T> void testNumber(const T& value) {
        isCandidate_ =
            isCandidate_ || (matcher_.canMatchNumbers() && !matcher_.matchScalar(Id(value)).isNil());
    }

    const detail::ScalarMatcher& matcher_;
    bool isCandidate_ = false;
};

/// Visits each edge of a graph once, depth first and without recursion.
class GraphSearch {
public:
    GraphSearch(const ValueGraph& graph, const detail::ScalarMatcher& matcher)
        : graph_(graph), matcher_(matcher) {}

    std::vector<SearchMatch> findMatches() && {
        if (Id value = matchNode(0); !value.isNil())
            matches_.push_back({{}, std::move(value)});
        enterNode(0);
        while (!stack_.empty()) {
            const auto [node, position] = stack_.back();
            ++stack_.back().second;
            if (position == graph_[node].edgeCount)
                stack_.pop_back();
            else
                visitEdge(node, position);
        }
        return std::move(matches_);
    }

private:
    [[nodiscard]] std::string formatKeyPath(ValueGraph::Index parent, std::string_view key) const {
        return (parent == 0 ? std::string() : graph_.pathTo(parent) + '.').append(key);
    }

    /// Returns nil unless `node` is a scalar that matches. A shared scalar is tested once.
    Id matchNode(ValueGraph::Index node) {
        if (graph_[node].kind != ValueGraph::Kind::scalar)
            return {};
        if (graph_.isTree())
            return matcher_.matchScalar(graph_[node].value);
        const auto [entry, isNew] = scalarResults_.try_emplace(node);
        if (isNew)
            entry->second = matcher_.matchScalar(graph_[node].value);
        return entry->second;
    }

    void enterNode(ValueGraph::Index node) {
        if (graph_[node].kind == ValueGraph::Kind::object &&
            matcher_.matchesString(graph_[node].className.utf8()))
            matches_.push_back({formatKeyPath(node, "$class"), graph_[node].className});
        if (graph_[node].edgeCount != 0)
            stack_.emplace_back(node, 0);
    }

    void visitEdge(ValueGraph::Index parent, std::size_t position) {
        const ValueGraph::Edge& edge = graph_.edgesOf(parent)[position];
        Id value = matchNode(edge.target);
        if (value.isNil() && graph_[parent].hasKeys() && matcher_.matchesKey(edge.key.utf8()))
            value = describeNode(graph_[edge.target]);
        if (!value.isNil())
            matches_.push_back(
                {formatKeyPath(parent, detail::formatEdgeKey(graph_, parent, position)), std::move(value)});
        if (graph_.isTreeEdge(parent, position))
            enterNode(edge.target);
    }

    static Id describeNode(const ValueGraph::Node& node) {
        constexpr std::size_t maxLength = 2000;
        return node.kind == ValueGraph::Kind::scalar && !node.value.is<Data>()
                   ? node.value
                   : Id(String::fromValidUTF8(detail::summarizeNode(node, maxLength)));
    }

    const ValueGraph& graph_;
    const detail::ScalarMatcher& matcher_;
    std::vector<std::pair<ValueGraph::Index, std::size_t>> stack_; ///< Each container with its next position.
    std::unordered_map<ValueGraph::Index, Id> scalarResults_;
    std::vector<SearchMatch> matches_;
};

/// `file` is the bytes that `value` was read from, if any.
std::vector<SearchMatch> searchGraph(const Id& value, const Data& file,
                                     const detail::ScalarMatcher& matcher) {
    const ValueGraph graph(value, {.limits = matcher.getOptions().limits, .file = file});
    return GraphSearch(graph, matcher).findMatches();
}

} // namespace

struct [[gnu::visibility("hidden")]] ValueSearch::State {
    explicit State(SearchOptions options) : matcher(std::move(options)) {}

    detail::ScalarMatcher matcher;
};

ValueSearch::ValueSearch(SearchOptions options) : state_(std::make_shared<const State>(std::move(options))) {}

std::vector<SearchMatch> ValueSearch::searchFile(const Data& file) const {
    const Limits& limits = state_->matcher.getOptions().limits;
    CandidateSink sink(state_->matcher);
    try {
        detail::SourceFile(file, limits).read(sink, true);
        if (!sink.isCandidate())
            return {};
    } catch (const Error& error) {
        // Streaming repeats shared values, so it can exceed a limit that building the values does not.
        if (error.code() != ErrorCode::limitExceeded && error.code() != ErrorCode::unsupported)
            throw;
    }
    return searchGraph(readPropertyList(file, {.limits = limits, .taggedJSON = true, .exactNumbers = true}),
                       file, state_->matcher);
}

std::vector<SearchMatch> ValueSearch::searchValue(const Id& value) const {
    const detail::ScalarMatcher& matcher = state_->matcher;
    if (value.is<String>() || value.is<Number>()) {
        std::vector<SearchMatch> matches;
        if (Id match = matcher.matchScalar(value); !match.isNil())
            matches.emplace_back(std::string(), std::move(match));
        return matches;
    }
    return searchGraph(value, {}, matcher);
}

} // namespace carob
