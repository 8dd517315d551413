#pragma once

#include "Formats/Binary/BinaryFormat.h"

#include <array>

namespace carob::detail {

/// The bytes that the records of one collection class have in common: the marker, the references to the keys
/// and the reference to the class. A record that matches needs no lookup of its shape or its class.
class RecordPattern {
public:
    static constexpr std::size_t maxSize = 32;

    /// Matches no record.
    RecordPattern() = default;

    /// `record` is a dictionary with `keyCount` keys and a one-byte header, whose size is at most `maxSize`.
    RecordPattern(const char* record, std::size_t keyCount, std::size_t classPosition,
                  std::size_t referenceWidth) noexcept
        : size_(1 + 2 * keyCount * referenceWidth) {
        std::array<unsigned char, maxSize> mask{};
        std::memset(mask.data(), 0xFF, 1 + keyCount * referenceWidth);
        std::memset(&mask[1 + (keyCount + classPosition) * referenceWidth], 0xFF, referenceWidth);
        mask_ = std::bit_cast<Words>(mask);
        for (std::size_t i = 0; i < bits_.size(); ++i)
            bits_[i] = loadUnaligned<std::uint64_t>(record + 8 * i) & mask_[i];
    }

    /// `maxSize` bytes must be readable at `record`.
    [[nodiscard, gnu::always_inline]] bool matches(const char* record) const noexcept {
        using WordPair [[gnu::vector_size(16)]] = std::uint64_t;
        const auto compare = [&](std::size_t i) __attribute__((always_inline)) {
            return (loadUnaligned<WordPair>(record + 8 * i) & loadUnaligned<WordPair>(&mask_[i])) ^
                   loadUnaligned<WordPair>(&bits_[i]);
        };
        const WordPair difference = compare(0) | compare(2);
        return (difference[0] | difference[1]) == 0;
    }

    [[nodiscard]] std::size_t getRecordSize() const noexcept { return size_; }

private:
    using Words = std::array<std::uint64_t, maxSize / 8>;

    alignas(16) Words mask_{};
    Words bits_{1};
    std::size_t size_ = 0;
};

} // namespace carob::detail
