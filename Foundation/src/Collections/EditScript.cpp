/// \file
/// Finds a short edit script with two published algorithms. Myers's (1986) is fastest for few edits. Hunt and
/// Szymanski's (1977) takes O(n log n) time for any number of edits, provided that few elements repeat.

#include <carob/Foundation/detail/EditScript.h>

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <format>
#include <ranges>

namespace carob::detail {

namespace {

/// Compares the parts of both sequences from `oldStart_` and `newStart_` to `oldEnd_` and `newEnd_`, and
/// advances the starts as it appends to the script.
class EditScriptBuilder {
public:
    explicit EditScriptBuilder(const SequencePair& sequences)
        : sequences_(sequences), oldEnd_(sequences.oldSize), newEnd_(sequences.newSize) {}

    EditScript build() && {
        oldStart_ = newStart_ = countMatches(0, 0);
        if (!isOneSideEmpty() && searchShortestPath(initialDistanceLimit))
            commitPath();
        while (!isOneSideEmpty() && sequences_.countMatches(oldEnd_ - 1, newEnd_ - 1, 1) != 0) {
            --oldEnd_;
            --newEnd_;
        }
        if (!isOneSideEmpty() && !matchByHash()) {
            // Accepting the best path of each bounded search keeps the total cost linear.
            while (!isOneSideEmpty()) {
                searchShortestPath(distanceLimit);
                commitPath();
            }
        }
        skipTo(oldEnd_, newEnd_);
        return std::move(script_);
    }

private:
    static constexpr std::ptrdiff_t initialDistanceLimit = 256;
    static constexpr std::ptrdiff_t distanceLimit = 1024;
    static constexpr std::ptrdiff_t unreachable = -1;

    /// The last edit of a path, and the number of old elements that the path has consumed after it.
    struct Step {
        std::ptrdiff_t oldCount;
        bool isRemoval;
    };

    [[nodiscard]] bool isOneSideEmpty() const noexcept {
        return oldStart_ == oldEnd_ || newStart_ == newEnd_;
    }

    [[nodiscard]] std::size_t countMatches(std::size_t oldIndex, std::size_t newIndex) const {
        return sequences_.countMatches(oldIndex, newIndex, std::min(oldEnd_ - oldIndex, newEnd_ - newIndex));
    }

    /// Records every element before these indexes as removed or inserted.
    void skipTo(std::size_t oldIndex, std::size_t newIndex) {
        while (oldStart_ < oldIndex)
            script_.removedIndexes.push_back(oldStart_++);
        while (newStart_ < newIndex)
            script_.insertedIndexes.push_back(newStart_++);
    }

    /// Returns the number of old elements that the furthest path with `distance` edits, of which
    /// `removalCount` are removals, consumes.
    [[nodiscard]] std::ptrdiff_t getFurthest(std::ptrdiff_t distance, std::ptrdiff_t removalCount) const {
        return furthest_[static_cast<std::size_t>(distance * (distance + 1) / 2 + removalCount)];
    }

    /// Returns the number of new elements that such a path consumes with `oldCount` old ones.
    static std::ptrdiff_t getNewCount(std::ptrdiff_t oldCount, std::ptrdiff_t distance,
                                      std::ptrdiff_t removalCount) noexcept {
        return oldCount + distance - 2 * removalCount;
    }

    [[nodiscard]] Step chooseStep(std::ptrdiff_t distance, std::ptrdiff_t removalCount) const {
        if (distance == 0)
            return {0, false};
        std::ptrdiff_t byInsertion =
            removalCount < distance ? getFurthest(distance - 1, removalCount) : unreachable;
        if (std::cmp_greater(getNewCount(byInsertion, distance, removalCount), newEnd_ - newStart_))
            byInsertion = unreachable;
        const std::ptrdiff_t previous =
            removalCount > 0 ? getFurthest(distance - 1, removalCount - 1) : unreachable;
        if (previous != unreachable && previous >= byInsertion &&
            std::cmp_less(previous, oldEnd_ - oldStart_))
            return {previous + 1, true};
        return {byInsertion, false};
    }

    /// Selects the path of at most `limit` edits that consumes most elements. Returns whether it consumes
    /// all.
    bool searchShortestPath(std::ptrdiff_t limit) {
        furthest_.clear();
        const auto totalCount = static_cast<std::ptrdiff_t>(oldEnd_ - oldStart_ + newEnd_ - newStart_);
        std::ptrdiff_t bestCount = -1;
        for (std::ptrdiff_t distance = 0; distance <= limit; ++distance) {
            for (std::ptrdiff_t removalCount = 0; removalCount <= distance; ++removalCount) {
                std::ptrdiff_t& oldCount =
                    furthest_.emplace_back(chooseStep(distance, removalCount).oldCount);
                if (oldCount == unreachable)
                    continue;
                oldCount += static_cast<std::ptrdiff_t>(countMatches(
                    oldStart_ + static_cast<std::size_t>(oldCount),
                    newStart_ + static_cast<std::size_t>(getNewCount(oldCount, distance, removalCount))));
                if (const std::ptrdiff_t count = oldCount + getNewCount(oldCount, distance, removalCount);
                    count > bestCount) {
                    bestCount = count;
                    pathDistance_ = distance;
                    pathRemovalCount_ = removalCount;
                    if (count == totalCount)
                        return true;
                }
            }
        }
        return false;
    }

    /// Appends the edits of the selected path to the script, and advances past it.
    void commitPath() {
        std::vector<std::size_t>& removed = script_.removedIndexes;
        std::vector<std::size_t>& inserted = script_.insertedIndexes;
        removed.resize(removed.size() + static_cast<std::size_t>(pathRemovalCount_));
        inserted.resize(inserted.size() + static_cast<std::size_t>(pathDistance_ - pathRemovalCount_));
        auto nextRemoved = removed.rbegin();
        auto nextInserted = inserted.rbegin();
        for (std::ptrdiff_t distance = pathDistance_, removalCount = pathRemovalCount_; distance > 0;
             --distance) {
            const Step step = chooseStep(distance, removalCount);
            CAROB_ASSERT(step.oldCount != unreachable);
            if (step.isRemoval) {
                *nextRemoved++ = oldStart_ + static_cast<std::size_t>(step.oldCount) - 1;
                --removalCount;
            } else {
                *nextInserted++ =
                    newStart_ + static_cast<std::size_t>(getNewCount(step.oldCount, distance, removalCount)) -
                    1;
            }
        }
        const std::ptrdiff_t oldCount = getFurthest(pathDistance_, pathRemovalCount_);
        oldStart_ += static_cast<std::size_t>(oldCount);
        newStart_ += static_cast<std::size_t>(getNewCount(oldCount, pathDistance_, pathRemovalCount_));
    }

    struct HashedIndex {
        std::size_t hash;
        std::size_t index;
    };

    /// Finds a longest common subsequence among the pairs of elements with equal hashes. Returns false, and
    /// changes nothing, if there are no hashes or too many pairs.
    bool matchByHash() {
        if (!sequences_.hashElement)
            return false;
        std::vector<HashedIndex> oldHashes;
        oldHashes.reserve(oldEnd_ - oldStart_);
        for (std::size_t index = oldEnd_; index-- > oldStart_;)
            oldHashes.push_back({(*sequences_.hashElement)(false, index), index});
        std::ranges::stable_sort(oldHashes, {}, &HashedIndex::hash);

        std::size_t remainingPairCount = 16 * (oldEnd_ - oldStart_ + newEnd_ - newStart_);
        std::vector<std::span<const HashedIndex>> candidates;
        candidates.reserve(newEnd_ - newStart_);
        for (std::size_t index = newStart_; index < newEnd_; ++index) {
            candidates.emplace_back(std::ranges::equal_range(
                oldHashes, (*sequences_.hashElement)(true, index), {}, &HashedIndex::hash));
            if (candidates.back().size() > remainingPairCount)
                return false;
            remainingPairCount -= candidates.back().size();
        }
        commitLongestSubsequence(candidates);
        return true;
    }

    /// `candidates` has, for each new element, the old indexes that it may match, in descending order.
    void commitLongestSubsequence(std::span<const std::span<const HashedIndex>> candidates) {
        struct Match {
            std::size_t oldIndex;
            std::size_t newIndex;
            std::size_t previous;
        };
        std::vector<Match> matches;
        // For each length, the subsequence that ends at the lowest old index: that index, and its last match.
        std::vector<std::size_t> lastOldIndexes;
        std::vector<std::size_t> lastMatches;
        for (std::size_t newIndex = newStart_; newIndex < newEnd_; ++newIndex) {
            for (const HashedIndex& candidate : candidates[newIndex - newStart_]) {
                const auto length = static_cast<std::size_t>(
                    std::ranges::lower_bound(lastOldIndexes, candidate.index) - lastOldIndexes.begin());
                const bool isLongest = length == lastOldIndexes.size();
                if ((!isLongest && lastOldIndexes[length] == candidate.index) ||
                    sequences_.countMatches(candidate.index, newIndex, 1) == 0)
                    continue;
                (isLongest ? lastOldIndexes.emplace_back() : lastOldIndexes[length]) = candidate.index;
                (isLongest ? lastMatches.emplace_back() : lastMatches[length]) = matches.size();
                matches.push_back({candidate.index, newIndex, length == 0 ? 0 : lastMatches[length - 1]});
            }
        }
        for (std::size_t length = lastMatches.size(); length > 1; --length)
            lastMatches[length - 2] = matches[lastMatches[length - 1]].previous;
        for (const std::size_t match : lastMatches) {
            skipTo(matches[match].oldIndex, matches[match].newIndex);
            ++oldStart_;
            ++newStart_;
        }
    }

    const SequencePair& sequences_;
    std::size_t oldStart_ = 0;
    std::size_t newStart_ = 0;
    std::size_t oldEnd_;
    std::size_t newEnd_;
    std::vector<std::ptrdiff_t> furthest_; ///< A triangular table; see getFurthest().
    std::ptrdiff_t pathDistance_ = 0;
    std::ptrdiff_t pathRemovalCount_ = 0;
    EditScript script_;
};

} // namespace

EditScript computeEditScript(const SequencePair& sequences) {
    return EditScriptBuilder(sequences).build();
}

void throwDifferenceSizeMismatch(std::size_t expectedSize, std::size_t actualSize) {
    throw Error(ErrorCode::conflict,
                std::format("the difference applies to a collection of {} elements, but this one has {}",
                            expectedSize, actualSize));
}

void throwDifferenceElementMismatch(std::size_t index) {
    throw Error(
        ErrorCode::conflict,
        std::format("the element at index {} does not equal the one that the difference removes", index));
}

void throwDifferenceDuplicate() {
    throw Error(ErrorCode::conflict, "applying the difference would duplicate an element of an ordered set");
}

void applyEditsToProxy(const ArrayProxy& proxy, const IndexSet& removedIndexes, const Array& removed,
                       const IndexSet& insertedIndexes, const Array& inserted) {
    if (!removedIndexes.empty())
        proxy.removeAt(removedIndexes);
    if (insertedIndexes.empty())
        return;
    const std::size_t intermediateSize = proxy.size();
    try {
        proxy.insert(insertedIndexes, inserted);
    } catch (...) {
        // If the size has changed, the insertion was made, and an observer threw.
        if (!removedIndexes.empty() && proxy.size() == intermediateSize)
            proxy.insert(removedIndexes, removed);
        throw;
    }
}

} // namespace carob::detail
