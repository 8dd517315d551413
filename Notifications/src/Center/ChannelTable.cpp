#include "ChannelTable.h"

#include <carob/Runtime/detail/Assert.h>

namespace carob::detail {

void ChannelTable::grow() {
    const std::size_t oldSize = ownedSlots_ ? ownedSlots_->mask + 1 : 0;
    const std::size_t size = std::max<std::size_t>(2 * oldSize, 16);
    auto grown = std::make_unique<Slots>(Slots{size - 1, std::make_unique<Slot[]>(size), nullptr});
    for (std::size_t index = 0; index < oldSize; ++index)
        if (const Slot& slot = ownedSlots_->at[index]; slot.key != 0)
            grown->probe(slot.key).fill(slot.key, slot.channel);
    grown->outgrown = std::move(ownedSlots_);
    ownedSlots_ = std::move(grown);
    slots_.store(ownedSlots_.get(), std::memory_order_release);
}

CallbackList& ChannelTable::acquire(Key key) {
    CAROB_ASSERT(key != 0 && version_.load() % 2 == 0);
    if (ownedSlots_->probe(key).key == 0) {
        if (!unused_) {
            // The hash differs in each process, so in a fuller table one name could cost twice another.
            if (4 * channels_.size() > ownedSlots_->mask)
                grow();
            unused_ = channels_.emplace_back(IntrusivePtr<Channel>::adopt(new Channel)).get();
        }
        ownedSlots_->probe(key).fill(key, std::exchange(unused_, unused_->nextUnused));
    }
    Channel& channel = *ownedSlots_->probe(key).channel;
    ++channel.uses;
    return channel;
}

void ChannelTable::relinquish(Key key) noexcept {
    const Slots& slots = *ownedSlots_;
    auto hole = static_cast<std::size_t>(&slots.probe(key) - slots.at.get());
    Channel& channel = *slots.at[hole].channel;
    CAROB_ASSERT(slots.at[hole].key == key && channel.uses != 0);
    if (--channel.uses != 0)
        return;
    channel.nextUnused = std::exchange(unused_, &channel);

    version_.fetch_add(1);
    for (std::size_t next = (hole + 1) & slots.mask; slots.at[next].key != 0;
         next = (next + 1) & slots.mask) {
        const Slot& slot = slots.at[next];
        const bool probesThroughHole =
            ((next - slots.home(slot.key)) & slots.mask) >= ((next - hole) & slots.mask);
        if (probesThroughHole)
            slots.at[std::exchange(hole, next)].fill(slot.key, slot.channel);
    }
    slots.at[hole].fill(0, nullptr);
    version_.fetch_add(1);
}

std::vector<IntrusivePtr<CallbackList>> ChannelTable::allLists() const {
    std::vector<IntrusivePtr<CallbackList>> lists;
    lists.reserve(channels_.size());
    for (const IntrusivePtr<Channel>& channel : channels_)
        lists.emplace_back(channel.get());
    return lists;
}

} // namespace carob::detail
