#pragma once

#include <carob/Foundation/detail/Hashing.h>

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace carob::detail {

/// The maximum size in bytes of the text that a ShortText represents.
inline constexpr std::size_t shortTextSize = 16;

/// Two words that distinguish all texts of the same size, up to `shortTextSize` bytes.
struct ShortText {
    std::uint64_t first = 0;
    std::uint64_t second = 0;

    /// Loads the start and the end of `text`. The two loads may overlap.
    [[gnu::always_inline]] static ShortText of(std::string_view text) noexcept {
        const char* bytes = text.data();
        const std::size_t size = text.size();
        if (size >= 8)
            return {loadUnaligned<std::uint64_t>(bytes), loadUnaligned<std::uint64_t>(bytes + size - 8)};
        if (size >= 4)
            return {loadUnaligned<std::uint32_t>(bytes), loadUnaligned<std::uint32_t>(bytes + size - 4)};
        ShortText result;
        for (const char byte : text)
            result.first = result.first << 8U | static_cast<unsigned char>(byte);
        return result;
    }

    /// Returns a hash whose high bits are well mixed. It has no random seed, so that the same value is
    /// written as the same bytes in every run.
    [[nodiscard]] std::uint64_t hash(std::uint64_t salt) const noexcept {
        const std::uint64_t mixed = (first + salt) * 0x9E37'79B9'7F4A'7C15 ^ second;
        return (mixed ^ mixed >> 32U) * 0xD6E8'FEB8'6659'FD93;
    }

    friend bool operator==(const ShortText&, const ShortText&) = default;
};

/// A scalar that was written to a binary property list, and its object index.
struct ScalarCacheEntry {
    ShortText content;
    std::uint32_t tag = 0; ///< Distinguishes scalars with equal `content`, such as by their size or type.
    std::uint32_t index = 0;

    [[nodiscard, gnu::always_inline]] bool matches(const ShortText& otherContent,
                                                   std::uint32_t otherTag) const noexcept {
        return content == otherContent && tag == otherTag;
    }
};

/// A direct-mapped cache with which writers store a repeated scalar once. A collision evicts the previous
/// entry, which only causes that scalar to be stored again, so time and memory are bounded for every input.
template <std::size_t SlotCount> class ScalarCache {
    static_assert(std::has_single_bit(SlotCount) && SlotCount > 1);

public:
    /// Returns the only slot that can hold this scalar. It may be empty (all zero) or hold another scalar.
    [[nodiscard, gnu::always_inline]] ScalarCacheEntry& getSlot(const ShortText& content,
                                                                std::uint32_t tag) noexcept {
        return entries_[content.hash(tag) >> (64 - std::countr_zero(SlotCount))];
    }

private:
    std::array<ScalarCacheEntry, SlotCount> entries_{};
};

} // namespace carob::detail
