#pragma once

/// \file
/// Scans of UTF-8 text that process eight bytes at a time.

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Foundation/detail/Hashing.h>

#include <array>

namespace carob::detail {

inline constexpr std::uint64_t highBits = 0x8080'8080'8080'8080;

/// Returns a word with 1 in each byte that is a continuation byte (10xxxxxx) in `word`.
constexpr std::uint64_t markContinuationBytes(std::uint64_t word) noexcept {
    return (word & ~(word << 1U) & highBits) >> 7U;
}

/// Returns a word with 1 in each byte that leads a four-byte sequence (1111xxxx), which is two UTF-16 units.
constexpr std::uint64_t markPairLeadBytes(std::uint64_t word) noexcept {
    return (word & word << 1U & word << 2U & word << 3U & highBits) >> 7U;
}

/// Returns the offsets of four 8-byte words that together cover `size` bytes, from 8 to 32.
constexpr std::array<std::size_t, 4> computeCoveringWordOffsets(std::size_t size) noexcept {
    const std::size_t last = size - 8;
    const std::size_t step = last < 8 ? last : 8;
    return {0, step, last - step, last};
}

inline bool areAllBytesASCII(std::string_view bytes) noexcept {
    std::uint64_t combinedBits = 0;
    if (bytes.size() < 8) {
        for (const char byte : bytes)
            combinedBits |= static_cast<unsigned char>(byte);
    } else if (bytes.size() <= 32) { // Four overlapping loads cost less than starting a loop.
        for (const std::size_t offset : computeCoveringWordOffsets(bytes.size()))
            combinedBits |= loadUnaligned<std::uint64_t>(bytes.data() + offset);
    } else {
        const char* last = bytes.data() + bytes.size() - 8;
        combinedBits = loadUnaligned<std::uint64_t>(last);
        for (const char* offset = bytes.data(); offset < last; offset += 8)
            combinedBits |= loadUnaligned<std::uint64_t>(offset);
    }
    return (combinedBits & highBits) == 0;
}

} // namespace carob::detail
