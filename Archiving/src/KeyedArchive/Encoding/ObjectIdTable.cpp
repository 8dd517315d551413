#include "ObjectIdTable.h"

namespace carob::detail {

ObjectIdTable::~ObjectIdTable() {
    // In reverse order, because the last objects are the most likely to be in the CPU cache.
    for (std::size_t i = retained_.size(); i-- > 0;)
        Header::release(*toInstance(retained_[i].object));
}

ObjectIdTable::Entry& ObjectIdTable::insertSlowPath(Word object) {
    Entry& entry = indexAndFindSlot(object);
    if (entry.object == 0) {
        const Entry created = makeEntry(object);
        retained_.push({object, created.uid});
        Header::retain(*toInstance(object));
        entry = created;
        ++count_;
        ++indexedCount_;
    }
    return entry;
}

ObjectIdTable::Entry& ObjectIdTable::insertWeak(const WeakHandle& object) {
    if (!entries_.empty())
        if (Entry& entry = findSlot(object.word()); entry.object != 0)
            return entry;
    if (const Id alive(Adopt{}, object.retainedWord()); !alive.isNil())
        return insertSlowPath(alive.word());
    Entry& entry = indexAndFindSlot(object.word());
    CAROB_ASSERT(entry.object == 0);
    weaklyRetained_.push_back(object);
    entry = makeEntry(object.word());
    ++count_;
    return entry;
}

ObjectIdTable::Entry& ObjectIdTable::indexAndFindSlot(Word object) {
    const std::span<const RetainedObject> unindexed = retained_.from(indexedCount_);
    if (const std::size_t entryCount = count_ + unindexed.size() + 1; entryCount * 2 > entries_.size())
        grow(entryCount);
    for (const RetainedObject& retained : unindexed)
        findSlot(retained.object) = {retained.object, retained.uid, 0};
    count_ += unindexed.size();
    indexedCount_ = retained_.size();
    return findSlot(object);
}

void ObjectIdTable::grow(std::size_t entryCount) {
    // A small table does not trust the expected count, because most of those objects may never need a slot.
    constexpr std::size_t minEntryCount = 16;
    constexpr std::size_t maxSmallEntryCount = 1024;
    entryCount = std::max(entryCount, entryCount > maxSmallEntryCount ? expectedCount_ : minEntryCount);
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(std::bit_ceil(entryCount * 2))))
        if (entry.object != 0)
            findSlot(entry.object) = entry;
}

} // namespace carob::detail
