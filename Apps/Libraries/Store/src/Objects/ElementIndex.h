#pragma once

#include <carob/Foundation/detail/Hashing.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace carob::detail {

/// A hash table of indexes into an array that the caller owns. It allocates nothing for each element.
/// Entries are never erased: the caller's predicate rejects a removed element, and compacting the array
/// requires a new index.
class ElementIndex {
public:
    /// Returns an index that was inserted with `hash` and for which `isMatch(index)` is true.
    template <class F> [[nodiscard]] std::optional<std::size_t> find(std::size_t hash, F isMatch) const {
        if (slots_.empty())
            return std::nullopt;
        const auto shortHash = static_cast<std::uint32_t>(hash);
        for (std::size_t probe = shortHash;; ++probe) {
            const Slot slot = slots_[probe & (slots_.size() - 1)];
            if (slot.indexPlusOne == 0)
                return std::nullopt;
            if (slot.hash == shortHash && isMatch(slot.indexPlusOne - 1))
                return slot.indexPlusOne - 1;
        }
    }

    /// Errors: limitExceeded if `index` does not fit in 32 bits.
    void insert(std::size_t hash, std::size_t index);

    /// Allocates enough slots for `count` entries in total.
    void reserve(std::size_t count);

private:
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t indexPlusOne = 0; ///< Zero in an empty slot.
    };

    void storeSlot(Slot slot) noexcept;

    std::vector<Slot> slots_; ///< The size is zero or a power of two, of which at most half is occupied.
    std::size_t count_ = 0;
};

} // namespace carob::detail
