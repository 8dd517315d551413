#pragma once

#include <atomic>

namespace carob::detail {

/// The number of forks between the first call of trackForks() and this process.
inline constinit std::atomic<unsigned> forkDepth{0};

/// Starts maintaining `forkDepth`, and returns its value.
unsigned trackForks() noexcept;

} // namespace carob::detail
