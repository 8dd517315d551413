#include "ExpansionLimit.h"

#include "LimitChecks.h"

namespace carob::detail {

ExpansionLimit::ExpansionLimit(std::size_t storedSize, const Limits& limits) noexcept
    : maxSize_(computeMaxSize(storedSize, limits.maxExpandedSize, limits)), storedSize_(storedSize),
      limits_(limits) {}

void ExpansionLimit::addStoredBytes(std::size_t size) noexcept {
    storedSize_ += size;
    maxSize_ = computeMaxSize(storedSize_, limits_.maxExpandedSize, limits_);
}

void ExpansionLimit::throwLimitExceeded() const {
    throwLimitExceeded({});
}

void ExpansionLimit::throwLimitExceeded(ErrorLocation location) const {
    throw makeExpansionError(maxSize_, std::move(location));
}

} // namespace carob::detail
