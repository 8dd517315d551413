/// \file
/// Values in their default order are first radix-sorted by rank, a 64-bit key that is consistent with that
/// order, which takes linear time and loads no object. Comparisons then order the values whose ranks are
/// equal.

#include "Sorting.h"

#include "Support/ClassTraits.h"

#include <carob/Foundation/Date.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace carob::detail {

namespace {

struct SortItem {
    std::uint64_t key; ///< A rank, or the word of the value.
    std::size_t index;
};
using SortItems = std::span<SortItem>;

/// `scratch` has capacity for half of the items.
template <class F> void mergeSort(SortItems items, SortItem* scratch, const F& isBefore) {
    if (items.size() < 2)
        return;
    const SortItems left = items.first(items.size() / 2);
    SortItems right = items.subspan(left.size());
    mergeSort(left, scratch, isBefore);
    mergeSort(right, scratch, isBefore);
    if (!isBefore(right.front().key, left.back().key))
        return;
    if (items.size() == 2)
        return std::swap(items[0], items[1]);
    const SortItem* end = std::copy(left.begin(), left.end(), scratch);
    for (SortItem* out = items.data(); scratch != end; ++out) {
        if (!right.empty() && isBefore(right.front().key, scratch->key))
            *out = std::exchange(right, right.subspan(1)).front();
        else
            *out = *scratch++;
    }
}

/// Distributes the items into buckets by the highest eight bits in which any differ, and sorts each bucket
/// recursively.
void radixSort(SortItems items, SortItem* scratch) {
    constexpr std::size_t minRadixSize = 48;
    if (items.size() < minRadixSize)
        return mergeSort(items, scratch, std::less<>());
    std::uint64_t differences = 0;
    for (const SortItem& item : items)
        differences |= item.key ^ items[0].key;
    if (differences == 0)
        return;
    const int shift = std::max(56 - std::countl_zero(differences), 0);
    std::array<std::size_t, 256> next{};
    for (const SortItem& item : items)
        ++next[item.key >> shift & 255U];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const SortItem& item : items)
        scratch[next[item.key >> shift & 255U]++] = item;
    std::copy_n(scratch, items.size(), items.begin());
    for (std::size_t start = 0; const std::size_t end : next) {
        if (end - start > 1)
            radixSort(items.subspan(start, end - start), scratch);
        start = end;
    }
}

std::uint64_t rankOfReal(double real) noexcept {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
    const auto bits = std::bit_cast<std::uint64_t>(real);
    return std::isnan(real) ? 0 : real < 0 ? ~bits : bits | sign;
}

/// Returns the first eight bytes as a rank. In UTF-16 order, U+E000 to U+FFFF come last, so their lead bytes
/// are raised.
std::uint64_t rankOfText(std::string_view text) noexcept {
    std::uint64_t rank = 0;
    for (std::size_t at = 0; at < 8; ++at) {
        const unsigned byte = at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
        rank = rank << 8U | (byte == 0xEE || byte == 0xEF ? byte + 0x10 : byte);
    }
    return rank;
}

class ColumnSort {
public:
    ColumnSort(std::size_t size, std::span<const SortColumn> columns)
        : columns_(columns), items_(size), scratch_(size) {
        for (std::size_t index = 0; index < size; ++index)
            items_[index].index = index;
    }

    std::vector<std::size_t> order() && {
        if (items_.size() > 1 && !columns_.empty())
            sort({items_, 0, 0});
        while (!waiting_.empty()) {
            const Tie tie = waiting_.back();
            waiting_.pop_back();
            sort(tie);
        }
        std::vector<std::size_t> indexes(items_.size());
        std::transform(items_.begin(), items_.end(), indexes.begin(),
                       [](SortItem item) { return item.index; });
        return indexes;
    }

private:
    /// Items that are equal in the earlier columns, and in this one's text up to `offset`.
    struct Tie {
        SortItems items;
        std::size_t column;
        std::size_t offset;
    };

    enum class Ranks : std::uint8_t { none, numbers, dates, text, longText };

    static constexpr std::size_t minRankedSize = 8;

    template <class F>
    static void forEachRun(SortItems items, const F& continuesRun, FunctionRef<void(SortItems)> use) {
        for (std::size_t start = 0, end = 1; start < items.size(); start = end++) {
            while (end < items.size() && continuesRun(items[end - 1].key, items[end].key))
                ++end;
            if (end - start > 1)
                use(items.subspan(start, end - start));
        }
    }

    void sort(const Tie& tie) {
        const bool isWorthRanking = columns_[tie.column].isDefaultOrder && tie.items.size() >= minRankedSize;
        const Ranks ranks = isWorthRanking ? rank(tie) : Ranks::none;
        if (ranks == Ranks::none)
            return sortByComparing(tie.items, tie.column);
        radixSort(tie.items, scratch_.data());
        forEachRun(tie.items, std::equal_to<>(), [&](SortItems run) {
            if (ranks == Ranks::longText && run.size() >= minRankedSize)
                waiting_.push_back({run, tie.column, tie.offset + 8});
            else
                sortByComparing(run, tie.column);
        });
    }

    /// Assigns each item its rank, if all the values are of one kind that can be ranked.
    [[nodiscard]] Ranks rank(const Tie& tie) const {
        const SortColumn& column = columns_[tie.column];
        Ranks all = Ranks::none;
        bool hasMoreText = false;
        for (SortItem& item : tie.items) {
            const Id& value = column.values[item.index];
            Ranks own = all;
            if (isNumber(value.word())) {
                own = Ranks::numbers;
                item.key = rankOfReal(Borrowed<Number>(value.word())->doubleValue());
            } else if (isImmutableString(value.word())) {
                const std::string_view text = stringBytes(value);
                if (tie.offset == 0 && findLoneSurrogate(text))
                    return Ranks::none;
                own = Ranks::text;
                item.key = rankOfText(text.substr(std::min(tie.offset, text.size())));
                hasMoreText = hasMoreText || text.size() > tie.offset + 8;
            } else if (value.is<Date>()) {
                own = Ranks::dates;
                item.key = rankOfReal(Date::from(value).referenceSeconds());
            } else if (column.acceptsNil && isNilOrNull(value)) {
                item.key = 0;
            } else {
                return Ranks::none;
            }
            if (own != all && std::exchange(all, own) != Ranks::none)
                return Ranks::none;
            if (column.isDescending)
                item.key = ~item.key;
        }
        return hasMoreText ? Ranks::longText : all;
    }

    void sortByComparing(SortItems items, std::size_t columnIndex) {
        const SortColumn& column = columns_[columnIndex];
        for (SortItem& item : items)
            item.key = column.values[item.index].word();
        const auto isBefore = [&](Word a, Word b) {
            return !(column.isDefaultOrder && a == b && isImmediateNumber(a)) &&
                   column.isBefore(*Borrowed<Id>(a), *Borrowed<Id>(b));
        };
        mergeSort(items, scratch_.data(), isBefore);
        if (columnIndex + 1 < columns_.size())
            forEachRun(items, std::not_fn(isBefore),
                       [&](SortItems run) { waiting_.push_back({run, columnIndex + 1, 0}); });
    }

    std::span<const SortColumn> columns_;
    std::vector<SortItem> items_;
    std::vector<SortItem> scratch_;
    std::vector<Tie> waiting_;
};

} // namespace

std::vector<std::size_t> computeStableOrder(std::size_t size, std::span<const SortColumn> columns) {
    return ColumnSort(size, columns).order();
}

Array applyPermutation(const Array& elements, const std::vector<std::size_t>& order) {
    // Retaining in the old order visits the objects in allocation order.
    std::vector<Id> retained(elements.begin(), elements.end());
    CollectionBuilder builder(CollectionKind::array, order.size());
    for (const std::size_t index : order)
        builder.add(std::move(retained[index]));
    return builder.finishAs<Array>();
}

} // namespace carob::detail
