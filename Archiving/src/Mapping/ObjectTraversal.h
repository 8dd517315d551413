#pragma once

/// \file
/// Helpers for iterative traversals of object graphs, which the model reader and writer share.

#include "Support/ExpansionLimit.h"
#include "Support/LimitChecks.h"

#include <carob/Foundation/detail/Collection.h>

#include <algorithm>
#include <memory>
#include <unordered_set>

namespace carob::detail {

/// Iterates over a snapshot of an array, a set or a dictionary, without copying it or retaining its elements.
class CollectionCursor {
public:
    CollectionCursor() noexcept = default;
    explicit CollectionCursor(const Id& collection) {
        const CollectionKind kind = getCollectionKind(collection);
        snapshot_ = Id(Adopt{}, retainSnapshot(collection, kind));
        width_ = kind == CollectionKind::dictionary ? 2 : 1;
        const CollectionStorage& contents = getStorage(snapshot_.word());
        next_ = contents.data();
        end_ = next_ + width_ * contents.used;
    }

    /// Returns the next element, or the next key, which its value follows. Returns null at the end.
    const Id* next() noexcept {
        while (next_ != end_)
            if (const Id* item = std::exchange(next_, next_ + width_); !item->isNil())
                return item;
        return nullptr;
    }

    /// Returns the latest result of next().
    [[nodiscard]] const Id* last() const noexcept { return next_ - width_; }
    [[nodiscard]] std::size_t size() const noexcept { return getStorage(snapshot_.word()).size; }

private:
    Id snapshot_;
    const Id* next_ = nullptr;
    const Id* end_ = nullptr;
    std::size_t width_ = 1;
};

/// Detects a cycle in an iterative traversal. A cycle makes the depth grow without bound, so checking each
/// time the depth doubles finds it in linear time.
class CycleFinder {
public:
    /// Returns the first level whose nonzero `object` also occurs at an earlier level. Returns null if there
    /// is none or no check is due.
    template <class Levels> auto findRepeat(const Levels& levels) -> decltype(levels.begin()) {
        return levels.size() < nextCheck_ ? nullptr : search(levels);
    }

private:
    template <class Levels> [[gnu::noinline]] auto search(const Levels& levels) -> decltype(levels.begin()) {
        nextCheck_ *= 2;
        std::unordered_set<Word> visited;
        for (auto& level : levels)
            if (level.object != 0 && !visited.insert(level.object).second)
                return &level;
        return nullptr;
    }

    std::size_t nextCheck_ = 64;
};

/// Stops a traversal that shared objects make far larger than the stored graph. It tracks repeats only after
/// the traversal has become large, and only for objects with more than one reference.
class ExpansionGuard {
public:
    explicit ExpansionGuard(const Limits& limits) noexcept
        : uncheckedSize_(limits.maxExpandedSize / 4), limits_(limits) {}

    /// Records entering a container of `count` values. `object` is 0 if the container is not an object.
    /// Errors: limitExceeded.
    [[gnu::always_inline]] void enter(Word object, std::size_t count) {
        ++depth_;
        addContainer(count);
        if (object != 0 && size_ > uncheckedSize_) [[unlikely]]
            check(object, getContainerSize(count));
    }

    [[gnu::always_inline]] void leave() noexcept {
        if (depth_-- == repeatDepth_) [[unlikely]]
            endRepeat();
    }

    /// Records a container of `count` values that is not an object, without changing the depth. Only objects
    /// can repeat, so its size is checked when the next object is entered.
    void addContainer(std::size_t count) noexcept { size_ += getContainerSize(count); }

    [[nodiscard]] std::size_t depth() const noexcept { return depth_; }

private:
    struct Repeats {
        ExpansionLimit limit;
        std::size_t classifiedSize;  ///< The part of `size_` that is known to be stored or repeated.
        std::size_t pendingSize = 0; ///< Repeated bytes that have not been added to `limit`.
        std::unordered_set<Word> visited = {};
    };

    static constexpr std::size_t getContainerSize(std::size_t count) noexcept {
        return (count + 1) * expandedValueSize;
    }

    /// Returns the size between the previous call and `end`.
    std::size_t takeUnclassifiedSize(std::size_t end) noexcept {
        return end - std::exchange(repeats_->classifiedSize, end);
    }

    [[gnu::noinline]] void check(Word object, std::size_t containerSize) {
        if (repeatDepth_ == 0) {
            if (!isInstance(object) || Header::isUnique(*toInstance(object)))
                return;
            const std::size_t start = size_ - containerSize;
            if (!repeats_)
                repeats_ =
                    std::make_unique<Repeats>(ExpansionLimit(0, limits_), std::min(start, uncheckedSize_));
            if (repeats_->visited.insert(object).second)
                return;
            repeatDepth_ = depth_;
            repeats_->limit.addStoredBytes(takeUnclassifiedSize(start) + expandedValueSize);
        }
        repeats_->limit.addExpandedBytes(takeUnclassifiedSize(size_) +
                                         std::exchange(repeats_->pendingSize, 0));
    }

    void endRepeat() noexcept {
        repeatDepth_ = 0;
        repeats_->pendingSize += takeUnclassifiedSize(size_);
    }

    std::size_t uncheckedSize_; ///< A traversal up to this size is not checked for repeated objects.
    Limits limits_;
    std::size_t depth_ = 0;
    std::size_t repeatDepth_ = 0; ///< The depth of the outermost open object that was already visited; or 0.
    std::size_t size_ = 0;
    std::unique_ptr<Repeats> repeats_; ///< Null until a shared object is checked.
};

} // namespace carob::detail
