#include "KeyPathMatch.h"

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <optional>
#include <set>

namespace carob::detail {
namespace {

/// Returns the length of the subscript, such as `[12]`, that starts `text`, or 0 if there is none.
std::size_t getSubscriptLength(std::string_view text) {
    if (!text.starts_with('[') || text.substr(0, text.find('.')).contains('\\'))
        return 0;
    KeyPathReader reader(text);
    return reader.next().starts_with('[') ? 0 : reader.consumed().size();
}

/// Enumerates the keys that can start at one offset of a key path, shortest first.
class KeyCandidates {
public:
    /// `start` is the offset that follows the previous key, or empty at the root.
    KeyCandidates(std::string_view keyPath, std::optional<std::size_t> start, NodeShape shape)
        : keyPath_(keyPath), end_(start.value_or(0)), allowsLongerKeys_(shape == NodeShape::keyed) {
        const bool followsDot = start && keyPath[end_] == '.';
        end_ += followsDot ? 1 : 0;
        // A key of a dictionary can itself start with a bracket, unless it directly follows another key.
        if (!allowsLongerKeys_ || (start && !followsDot))
            subscriptLength_ = getSubscriptLength(keyPath.substr(end_));
    }

    /// Advances to the next candidate. Returns false if there is none.
    bool advance() {
        if (count_++ > 0) {
            if (!allowsLongerKeys_ || isSubscript() || end_ == keyPath_.size())
                return false;
            key_ += keyPath_[end_++];
        } else if (isSubscript()) {
            key_ = keyPath_.substr(end_ + 1, subscriptLength_ - 2);
            end_ += subscriptLength_;
            return true;
        }
        while (end_ < keyPath_.size() && keyPath_[end_] != '.' &&
               (key_.empty() || getSubscriptLength(keyPath_.substr(end_)) == 0)) {
            if (keyPath_[end_] == '\\' && ++end_ == keyPath_.size())
                return false;
            key_ += keyPath_[end_++];
        }
        return true;
    }

    [[nodiscard]] const std::string& getKey() const noexcept { return key_; }
    [[nodiscard]] std::size_t getEnd() const noexcept { return end_; }
    [[nodiscard]] std::size_t getCount() const noexcept { return count_; }
    [[nodiscard]] bool isSubscript() const noexcept { return subscriptLength_ != 0; }

private:
    std::string_view keyPath_;
    std::size_t end_;
    bool allowsLongerKeys_;
    std::size_t subscriptLength_ = 0;
    std::size_t count_ = 0;
    std::string key_;
};

/// A depth-first search that visits each container at most once for each offset of the key path.
class KeyPathSearch {
public:
    KeyPathSearch(KeyPathTree& tree, std::string_view keyPath, NestedPathTest containsNestedPath)
        : tree_(tree), keyPath_(keyPath), containsNestedPath_(containsNestedPath) {}

    KeyPathMatch findMatch(const Id& root) {
        visits_.push_back({{{}, root, 0}, 0, tree_.getShape(root)});
        if (visits_[0].shape != NodeShape::scalar)
            stack_.push_back({0, KeyCandidates(keyPath_, std::nullopt, visits_[0].shape)});
        while (!stack_.empty()) {
            Frame& frame = stack_.back();
            if (!advanceCandidate(frame))
                stack_.pop_back();
            else if (Id child = findCandidateChild(frame); !child.isNil())
                visitChild({frame.candidates.getKey(), std::move(child), frame.candidates.getEnd()},
                           frame.visitIndex);
        }
        std::vector<KeyPathEdge> steps;
        for (std::size_t index = bestIndex_; index != 0; index = visits_[index].parentIndex)
            steps.push_back(std::move(visits_[index].step));
        std::ranges::reverse(steps);
        return {keyPath_, root, std::move(steps), continuesInNestedData_};
    }

private:
    /// After this many candidates, the container's longest key bounds the search. Finding that key takes time
    /// proportional to the container's size, so short paths avoid it.
    static constexpr std::size_t unboundedCandidateCount = 16;

    struct Visit {
        KeyPathEdge step;
        std::size_t parentIndex;
        NodeShape shape;
    };

    struct Frame {
        std::size_t visitIndex;
        KeyCandidates candidates;
        std::size_t maxKeyLength = std::string_view::npos;
    };

    bool advanceCandidate(Frame& frame) {
        if (!frame.candidates.advance())
            return false;
        if (frame.candidates.getCount() == unboundedCandidateCount)
            frame.maxKeyLength = tree_.getMaxKeyLength(visits_[frame.visitIndex].step.node);
        return frame.candidates.getKey().size() <= frame.maxKeyLength;
    }

    Id findCandidateChild(const Frame& frame) {
        const Visit& parent = visits_[frame.visitIndex];
        if (parent.shape == NodeShape::keyed)
            return tree_.findChild(parent.step.node, frame.candidates.getKey());
        const std::optional<std::size_t> index = indexInKey(frame.candidates.getKey());
        return index && *index < tree_.getElementCount(parent.step.node)
                   ? tree_.getElement(parent.step.node, *index)
                   : Id();
    }

    void visitChild(KeyPathEdge newStep, std::size_t parentIndex) {
        const std::size_t index = visits_.size();
        const bool isLast = newStep.end == keyPath_.size();
        const NodeShape shape = isLast ? NodeShape::scalar : tree_.getShape(newStep.node);
        const KeyPathEdge& step = visits_.emplace_back(std::move(newStep), parentIndex, shape).step;
        if (isLast || (shape == NodeShape::scalar && containsNestedPath_(step.node, getTextAfter(step)))) {
            bestIndex_ = index;
            continuesInNestedData_ = !isLast;
            return stack_.clear();
        }
        const Visit& best = visits_[bestIndex_];
        if (bestIndex_ == 0 || std::pair(step.end, shape) > std::pair(best.step.end, best.shape))
            bestIndex_ = index;
        if (shape != NodeShape::scalar && visited_.emplace(tree_.getIdentity(step.node), step.end).second)
            stack_.push_back({index, KeyCandidates(keyPath_, step.end, shape)});
    }

    [[nodiscard]] std::string_view getTextAfter(const KeyPathEdge& step) const {
        return keyPath_.substr(step.end + (keyPath_[step.end] == '.' ? 1 : 0));
    }

    KeyPathTree& tree_;
    std::string_view keyPath_;
    NestedPathTest containsNestedPath_;
    std::vector<Visit> visits_; ///< The root is first.
    std::vector<Frame> stack_;
    std::set<std::pair<Word, std::size_t>> visited_;
    std::size_t bestIndex_ = 0;
    bool continuesInNestedData_ = false;
};

} // namespace

std::string_view KeyPathMatch::getRemainder(std::size_t stepCount) const noexcept {
    const std::string_view remainder = keyPath.substr(getPrefix(stepCount).size());
    return remainder.substr(stepCount > 0 && remainder.starts_with('.') ? 1 : 0);
}

std::string KeyPathMatch::formatSteps() const {
    std::string text;
    for (const KeyPathEdge& step : steps)
        text.append(&step == steps.data() ? "" : ".").append(escapeKey(step.key));
    return text;
}

KeyPathMatch matchKeyPath(KeyPathTree& tree, const Id& root, std::string_view keyPath,
                          NestedPathTest containsNestedPath) {
    if (keyPath.empty())
        return {keyPath, root, {}};
    return KeyPathSearch(tree, keyPath, containsNestedPath).findMatch(root);
}

KeyPathMatch matchKeyPath(KeyPathTree& tree, const Id& root, std::string_view keyPath) {
    return matchKeyPath(tree, root, keyPath, [](const Id&, std::string_view) { return false; });
}

UnmatchedKey parseUnmatchedKey(const KeyPathMatch& match) {
    CAROB_ASSERT(!match.isComplete());
    const std::string_view remainder = match.getRemainder();
    (void)splitKeyPath(remainder.empty() ? match.keyPath : remainder);
    KeyPathReader reader(remainder);
    const std::string key(reader.next());
    const std::size_t end = match.keyPath.size() - remainder.size() + reader.consumed().size();
    return {key, match.keyPath.substr(0, end), reader.atEnd(), getSubscriptLength(remainder) != 0};
}

bool startsWithWildcard(std::string_view keyPath) {
    return keyPath == "*" || keyPath.starts_with("*.") ||
           (keyPath.starts_with('*') && getSubscriptLength(keyPath.substr(1)) != 0);
}

std::string joinKeyPaths(std::string_view first, std::string_view second) {
    return std::string(first).append(first.empty() || second.empty() ? "" : ".").append(second);
}

std::string unescapeKey(std::string_view text) {
    std::string key;
    for (std::size_t i = 0; i < text.size(); ++i)
        key += text[text[i] == '\\' && i + 1 < text.size() ? ++i : i];
    return key;
}

} // namespace carob::detail
