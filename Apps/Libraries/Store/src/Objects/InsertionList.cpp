#include "InsertionList.h"

#include <carob/Runtime/detail/Assert.h>

namespace carob::detail {

std::optional<std::size_t> InsertionList::findEntry(const Id& object) const noexcept {
    return entriesByAddress_.find(hashWord(object.word()), [&](std::size_t index) {
        return entries_[index].object.word() == object.word();
    });
}

bool InsertionList::contains(const Id& object) const noexcept {
    const auto index = findEntry(object);
    return index && entries_[*index].orderIndex != withdrawnIndex;
}

bool InsertionList::isWithdrawn(const Id& object) const noexcept {
    return count_ != entries_.size() && findEntry(object) && !contains(object);
}

std::vector<Id> InsertionList::listObjects() const {
    std::vector<Id> objects;
    objects.reserve(count_);
    for (std::size_t index = 0; index < order_.size(); ++index)
        if (Id object = getObject(index); !object.isNil())
            objects.push_back(std::move(object));
    return objects;
}

Id InsertionList::getObject(std::size_t index) const noexcept {
    const Entry& entry = entries_[order_[index]];
    return entry.orderIndex == index ? entry.object : Id();
}

void InsertionList::append(const Id& object) {
    CAROB_ASSERT(!contains(object));
    const std::size_t index = findEntry(object).value_or(entries_.size());
    if (index == entries_.size()) {
        entries_.emplace_back(object, withdrawnIndex);
        entriesByAddress_.insert(hashWord(object.word()), index);
    }
    order_.push_back(static_cast<std::uint32_t>(index));
    entries_[index].orderIndex = order_.size() - 1;
    ++count_;
}

void InsertionList::withdraw(const Id& object) noexcept {
    CAROB_ASSERT(contains(object));
    entries_[*findEntry(object)].orderIndex = withdrawnIndex;
    --count_;
}

} // namespace carob::detail
