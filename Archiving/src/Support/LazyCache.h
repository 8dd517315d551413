#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace carob::detail {

/// The slots of a direct-mapped cache. Each slot is value-initialized at its first access, so that a large
/// cache costs a small call almost nothing.
template <class Entry, std::size_t SlotCount> class LazyCache {
    static_assert(std::is_trivially_destructible_v<Entry>);

public:
    LazyCache() noexcept {} // NOLINT(modernize-use-equals-default): `entries_` stays uninitialized.
    LazyCache(const LazyCache&) = delete;
    LazyCache& operator=(const LazyCache&) = delete;

    /// Returns the slot at `hash` modulo `SlotCount`.
    [[nodiscard, gnu::always_inline]] Entry& getSlot(std::size_t hash) noexcept {
        const std::size_t index = hash % SlotCount;
        if (!isInitialized_[index]) [[unlikely]] {
            isInitialized_[index] = true;
            std::construct_at(entries_ + index);
        }
        return entries_[index];
    }

    void clear() noexcept { isInitialized_ = {}; }

private:
    std::array<bool, SlotCount> isInitialized_{};
    union {
        Entry entries_[SlotCount];
    };
};

} // namespace carob::detail
