#pragma once

/// \file
/// The aggregate functions of predicates. Each takes a collection, and throws typeMismatch for another value.

#include <carob/Foundation/detail/Aggregate.h>

namespace carob::detail {

/// Returns the result of the collection operator `kind`.
[[nodiscard]] Id computeAggregate(Aggregate::Kind kind, const Id& collection);

// These functions skip Null, and throw typeMismatch for any other element that is not a number.

/// Returns the middle element or the mean of the two middle elements, or nil if there is no element.
[[nodiscard]] Id computeMedian(const Id& collection);

/// Returns an array of the most frequent elements.
[[nodiscard]] Id computeModes(const Id& collection);

/// Returns the population standard deviation, or nil if there is no element.
[[nodiscard]] Id computeStandardDeviation(const Id& collection);

} // namespace carob::detail
