#pragma once

/// \file
/// Vectorized conversion between UTF-8 and UTF-16. Each function converts a prefix of its input that ends at
/// the end of a code point, and advances `output` past the result. The prefix excludes the last bytes,
/// invalid input and lone surrogates, and is empty if the processor lacks AVX2. The caller converts the
/// remainder.

#include <bit>
#include <cstddef>
#include <string_view>

namespace carob::detail {

/// The input sizes below which nothing is converted.
inline constexpr std::size_t minUTF8BlockInput = 18;
inline constexpr std::size_t minUTF16BlockInput = 36;

/// Returns the size of the converted prefix of `text`. It may overwrite `2 * text.size()` bytes.
std::size_t convertBlocksToUTF16(std::string_view text, std::endian order, char*& output) noexcept;

/// Returns the size of the converted prefix of `bytes`. It also reads the unit that precedes `bytes`, and may
/// overwrite `bytes.size() / 2 * 3` bytes.
std::size_t convertBlocksFromUTF16(std::string_view bytes, std::endian order, char*& output) noexcept;

} // namespace carob::detail
