#pragma once

/// \file
/// Loops over long arrays of big-endian integers, which use AVX2 if the processor has it.

#include <cstdint>
#include <span>

namespace carob::detail {

/// Stores `values` at `output`, and returns the end of the result.
char* storeBigEndianArray(char* output, std::span<const std::uint32_t> values) noexcept;

/// Returns the largest of the `count` integers at `bytes`, or 0 if there are none. `width` is 1, 2 or 4.
[[nodiscard]] std::uint32_t findBigEndianMaximum(const char* bytes, std::size_t count,
                                                 std::size_t width) noexcept;

} // namespace carob::detail
