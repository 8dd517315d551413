#include "Support/LeafValue.h"
#include "Support/ValueClass.h"

#include <carob/Foundation/IndexSet.h>

#include <algorithm>
#include <format>

namespace carob {
namespace detail {

struct IndexRanges {
    Range singleRange = {}; ///< The only range, which needs no allocation.
    std::size_t count = 0;
    std::vector<Range> ranges = {}; ///< Empty unless there are several.
};

namespace {

constexpr auto startsEarlier = [](Range a, Range b) noexcept { return a.location < b.location; };

/// Returns the first range that contains `index` or starts after it.
auto findFirstRangeReaching(std::span<const Range> ranges, std::size_t index) noexcept {
    return std::partition_point(ranges.begin(), ranges.end(),
                                [&](Range range) { return range.end() <= index; });
}

/// Removes the empty ones of `ranges`, and joins those that overlap or are adjacent. Returns the index count.
std::size_t mergeSortedRanges(std::vector<Range>& ranges) {
    std::size_t rangeCount = 0;
    std::size_t indexCount = 0;
    std::size_t end = 0;
    for (const Range range : ranges) {
        requireWithin(range, SIZE_MAX);
        if (range.length == 0 || range.end() <= end)
            continue;
        const std::size_t addedCount = range.end() - std::max(range.location, end);
        if (rangeCount == 0 || end < range.location)
            ranges[rangeCount++] = range;
        else
            ranges[rangeCount - 1].length += addedCount;
        indexCount += addedCount;
        end = range.end();
    }
    ranges.resize(rangeCount);
    return indexCount;
}

std::vector<Range> intersectRanges(std::span<const Range> a, std::span<const Range> b) {
    std::vector<Range> common;
    while (!a.empty() && !b.empty()) {
        const std::size_t start = std::max(a[0].location, b[0].location);
        const std::size_t end = std::min(a[0].end(), b[0].end());
        if (start < end)
            common.push_back({start, end - start});
        std::span<const Range>& finished = a[0].end() == end ? a : b;
        finished = finished.subspan(1);
    }
    return common;
}

} // namespace
} // namespace detail

CAROB_VALUE_CLASS(IndexSet, IndexRanges);
CAROB_VALUE_FROM(IndexSet);

[[gnu::always_inline]] static inline IndexSet makeSingleRangeIndexSet(Range range) {
    using Allocator = detail::LeafAllocator<detail::IndexSetObject, detail::LeafSlot::indexSet>;
    return {detail::Adopt{}, Allocator::create(range, range.length)};
}

[[gnu::noinline]] static IndexSet makeIndexSetSlowPath(std::span<const std::size_t> indexes) {
    std::vector<Range> ranges;
    ranges.reserve(indexes.size());
    for (const std::size_t index : indexes)
        ranges.push_back({index, 1});
    return IndexSet::fromRanges(std::move(ranges));
}

IndexSet IndexSet::fromIndexes(std::span<const std::size_t> indexes) {
    if (indexes.size() == 1 && indexes[0] != SIZE_MAX)
        return makeSingleRangeIndexSet({indexes[0], 1});
    return makeIndexSetSlowPath(indexes);
}

IndexSet IndexSet::fromRanges(std::vector<Range> ranges) {
    if (!std::is_sorted(ranges.begin(), ranges.end(), detail::startsEarlier))
        std::sort(ranges.begin(), ranges.end(), detail::startsEarlier);
    const std::size_t indexCount = detail::mergeSortedRanges(ranges);
    if (ranges.size() <= 1)
        return ranges.empty() ? IndexSet() : makeSingleRangeIndexSet(ranges[0]);
    if (ranges.size() < ranges.capacity() / 4)
        ranges.shrink_to_fit();
    return from(make<detail::IndexSetObject>(detail::IndexRanges{{}, indexCount, std::move(ranges)}));
}

std::span<const Range> IndexSet::ranges() const noexcept {
    if (detail::isImmediate(word()))
        return {};
    const detail::IndexRanges& payload = detail::getValueStorage<detail::IndexSetObject>(word()).payload;
    return payload.ranges.empty() ? std::span(&payload.singleRange, payload.count == 0 ? 0U : 1U)
                                  : std::span(payload.ranges);
}

std::size_t IndexSet::size() const noexcept {
    return detail::getPayload<detail::IndexSetObject>(*this).count;
}

bool IndexSet::contains(std::size_t index) const noexcept {
    const auto range = detail::findFirstRangeReaching(ranges(), index);
    return range != ranges().end() && range->contains(index);
}

std::optional<std::size_t> IndexSet::first() const noexcept {
    return empty() ? std::nullopt : std::optional(ranges().front().location);
}

std::optional<std::size_t> IndexSet::last() const noexcept {
    return empty() ? std::nullopt : std::optional(ranges().back().end() - 1);
}

std::optional<std::size_t> IndexSet::indexAfter(std::size_t index) const noexcept {
    const auto range =
        index == SIZE_MAX ? ranges().end() : detail::findFirstRangeReaching(ranges(), index + 1);
    return range == ranges().end() ? std::nullopt : std::optional(std::max(range->location, index + 1));
}

std::optional<std::size_t> IndexSet::indexBefore(std::size_t index) const noexcept {
    const auto range = detail::findFirstRangeReaching(ranges(), index);
    if (range != ranges().end() && range->location < index)
        return index - 1;
    return range == ranges().begin() ? std::nullopt : std::optional(range[-1].end() - 1);
}

IndexSet IndexSet::unionWith(const IndexSet& other) const {
    std::vector<Range> all(ranges().size() + other.ranges().size());
    std::merge(ranges().begin(), ranges().end(), other.ranges().begin(), other.ranges().end(), all.begin(),
               detail::startsEarlier);
    return fromRanges(std::move(all));
}

IndexSet IndexSet::intersection(const IndexSet& other) const {
    return fromRanges(detail::intersectRanges(ranges(), other.ranges()));
}

IndexSet IndexSet::subtracting(const IndexSet& other) const {
    std::vector<Range> gaps;
    std::size_t start = 0;
    for (const Range range : other.ranges()) {
        gaps.push_back({start, range.location - start});
        start = range.end();
    }
    gaps.push_back({start, SIZE_MAX - start});
    return fromRanges(detail::intersectRanges(ranges(), gaps));
}

std::string IndexSet::description() const {
    std::string text = "{";
    for (const Range range : ranges()) {
        text += std::format("{}{}", text.size() > 1 ? ", " : "", range.location);
        if (range.length > 1)
            text += std::format("-{}", range.end() - 1);
    }
    return text + '}';
}

std::size_t IndexSet::hash() const noexcept {
    return detail::hashBytes({reinterpret_cast<const char*>(ranges().data()), ranges().size_bytes()});
}

bool IndexSet::operator==(const IndexSet& other) const noexcept {
    return std::equal(ranges().begin(), ranges().end(), other.ranges().begin(), other.ranges().end());
}

} // namespace carob
