#pragma once

#include <carob/Runtime/detail/CallbackList.h>

#include <memory>
#include <vector>

namespace carob::detail {

/// A list of callbacks for each key in use. Finding one takes no lock and writes nothing.
///
/// Neither a list nor a replaced array of slots is freed before the table, so whatever a reader finds is
/// safe to walk. An emptied list is reused for another key, so readers check the key of each callback that
/// they visit. Removal moves slots while `version_` is odd, and a reader that overlaps one tries again.
class ChannelTable {
public:
    /// Never zero.
    using Key = std::uint64_t;

    ChannelTable() { grow(); }

    [[nodiscard]] CallbackList* find(Key key) const noexcept {
        for (unsigned attempt = 0;; backOff(attempt++)) {
            const std::uint64_t version = version_.load(std::memory_order_acquire);
            const Slot& slot = slots_.load(std::memory_order_acquire)->probe(key);
            const bool isFound = slot.key.load(std::memory_order_acquire) == key;
            Channel* channel = slot.channel.load(std::memory_order_acquire);
            if (version % 2 == 0 && version == version_.load(std::memory_order_acquire)) [[likely]]
                return isFound ? channel : nullptr;
        }
    }

    /// Increments the use count of the list for `key`, and returns the list. The caller serializes this
    /// function and the two below.
    CallbackList& acquire(Key key);
    void relinquish(Key key) noexcept;
    [[nodiscard]] std::vector<IntrusivePtr<CallbackList>> allLists() const;

private:
    struct Channel final : CallbackList {
        std::size_t uses = 0;
        Channel* nextUnused = nullptr;
    };
    struct Slot {
        std::atomic<Key> key{0};
        std::atomic<Channel*> channel{nullptr};

        void fill(Key newKey, Channel* newChannel) noexcept {
            channel.store(newChannel, std::memory_order_release);
            key.store(newKey, std::memory_order_release);
        }
    };
    struct Slots {
        std::size_t mask;
        std::unique_ptr<Slot[]> at;
        std::unique_ptr<Slots> outgrown;

        [[nodiscard]] std::size_t home(Key key) const noexcept { return (key >> 32U) & mask; }

        /// The key's slot, or the empty one where it would go.
        [[nodiscard]] Slot& probe(Key key) const noexcept {
            for (std::size_t index = home(key);; index = (index + 1) & mask)
                if (const Key found = at[index].key.load(std::memory_order_acquire);
                    found == key || found == 0)
                    return at[index];
        }
    };

    void grow();

    std::atomic<std::uint64_t> version_{0};
    std::atomic<const Slots*> slots_{nullptr};
    std::unique_ptr<Slots> ownedSlots_;
    std::vector<IntrusivePtr<Channel>> channels_;
    Channel* unused_ = nullptr;
};

} // namespace carob::detail
