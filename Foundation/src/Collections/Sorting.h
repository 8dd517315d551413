#pragma once

/// \file
/// Stable sorting. It stays in bounds even with an inconsistent comparator, unlike the standard sorts.

#include <carob/Foundation/Array.h>

#include <functional>

namespace carob::detail {

/// One sort key for each item, and the comparator for those keys.
struct SortColumn {
    std::span<const Id> values;
    std::function<bool(const Id& a, const Id& b)> isBefore;

    /// `isBefore` agrees with compare() on strings, numbers and dates, so they can be sorted by rank.
    bool isDefaultOrder = false;
    bool isDescending = false; ///< Applies only to the default order.
    bool acceptsNil = false;   ///< In the default order, nil and Null sort first.
};

/// Returns the indexes below `size` in sorted order. Each column breaks the ties of the columns before it.
std::vector<std::size_t> computeStableOrder(std::size_t size, std::span<const SortColumn> columns);

Array applyPermutation(const Array& elements, const std::vector<std::size_t>& order);

} // namespace carob::detail
