#pragma once

/// \file
/// Scans of short UTF-8 text with 16-byte vectors, which every supported processor has.

#include <carob/Foundation/Unicode.h>
#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/Unaligned.h>

#include <bit>
#include <cstdint>

namespace carob::detail {

/// A comparison sets each lane to -1 where it is true, and to 0 elsewhere.
using ByteVector [[gnu::vector_size(16)]] = std::int8_t;
using WordVector [[gnu::vector_size(16)]] = std::uint64_t;

/// Returns the index of the first lane of `marks` that is not 0, or 16 if there is none.
inline std::size_t findFirstMark(ByteVector marks) noexcept {
    const auto words = std::bit_cast<WordVector>(marks);
    return static_cast<std::size_t>(words[0] != 0 ? std::countr_zero(words[0])
                                                  : 64 + std::countr_zero(words[1])) /
           8;
}

/// Returns the number of lanes of `marks` after the last that is not 0, or 16 if there is none.
inline std::size_t countLanesAfterLastMark(ByteVector marks) noexcept {
    const auto words = std::bit_cast<WordVector>(marks);
    return static_cast<std::size_t>(words[1] != 0 ? std::countl_zero(words[1])
                                                  : 64 + std::countl_zero(words[0])) /
           8;
}

/// Returns the number of UTF-16 units in the bytes of `text` from `start` up to `end`. Unlike utf16Length(),
/// it can load adjacent bytes of `text`, so a short range needs no loop over single bytes.
[[gnu::always_inline]] inline std::size_t countUnitsBetween(std::string_view text, std::size_t start,
                                                            std::size_t end) noexcept {
    CAROB_ASSERT(start <= end && end <= text.size());
    constexpr std::size_t maxShortSize = 128; // The count must fit in a byte.
    if (end - start > maxShortSize || text.size() < sizeof(ByteVector))
        return utf16Length({text.data() + start, end - start});
    const auto loadCounts = [&](std::size_t offset) {
        // Each byte but a continuation byte starts a unit, and the lead of four bytes starts a second one.
        const auto bytes = loadUnaligned<ByteVector>(text.data() + offset);
        return -(bytes >= std::int8_t{-0x40}) - ((bytes & std::int8_t{-0x10}) == std::int8_t{-0x10});
    };
    ByteVector counts{};
    for (; end - start > sizeof(ByteVector); start += sizeof(ByteVector))
        counts += loadCounts(start);
    // A load at a variable offset selects the lanes before an index, or those from it on.
    static constexpr std::uint64_t laneMasks[]{0, 0, UINT64_MAX, UINT64_MAX, 0, 0};
    const auto loadMask = [](std::size_t offset) {
        return loadUnaligned<ByteVector>(reinterpret_cast<const char*>(laneMasks) + offset);
    };
    const std::size_t offset = end < sizeof(ByteVector) ? 0 : end - sizeof(ByteVector);
    counts += loadCounts(offset) & loadMask(16 - (start - offset)) & loadMask(32 - (end - offset));
    const auto words = std::bit_cast<WordVector>(counts);
    return (words[0] + words[1]) * 0x0101'0101'0101'0101 >> 56U;
}

} // namespace carob::detail
