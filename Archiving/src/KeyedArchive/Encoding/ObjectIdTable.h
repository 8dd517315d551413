#pragma once

#include "RecordBuilder.h"

#include <carob/Runtime/Weak.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <bit>

namespace carob::detail {

/// Fibonacci hashing of an object's word. Only the high bits of the result are well distributed.
[[nodiscard]] constexpr std::uint64_t hashObjectWord(Word word) noexcept {
    return word * 0x9E37'79B9'7F4A'7C15;
}

/// Maps each object's address to its UID in the archive that is being written, so that it is written once.
/// It is an open-addressing hash table that is at most half full.
///
/// The table retains its objects, so an object with a reference count of 1 is not in it. Such an object needs
/// no lookup, and gets its slot only when a lookup of another object fails. A tree is therefore never hashed.
class ObjectIdTable {
public:
    struct Entry {
        Word object = 0;
        ValueIndex uid = 0;
        ObjectIndex pendingRecord = 0; ///< The object's reserved record, until it is written; otherwise 0.
    };

    explicit ObjectIdTable(RecordBuilder& records) : records_(records) {}
    ~ObjectIdTable();

    /// Returns the entry of an `object` that the caller retains, and reserves its record if it is new. The
    /// caller must write a pending record, so the stored entry has none afterwards.
    [[nodiscard, gnu::always_inline]] Entry insert(Word object) {
        if (Header::count(*toInstance(object)).load(std::memory_order_relaxed) == 1) {
            const Entry entry = makeEntry(object);
            retained_.push({object, entry.uid});
            Header::retain(*toInstance(object));
            return entry;
        }
        Entry* entry = entries_.empty() ? nullptr : &findSlot(object);
        if (!entry || entry->object == 0)
            entry = &insertSlowPath(object);
        return {object, entry->uid, std::exchange(entry->pendingRecord, 0)};
    }

    /// Returns the entry of an object that may have been deallocated, and reserves its record if it is new.
    /// The result is valid until the next insertion.
    [[nodiscard]] Entry& insertWeak(const WeakHandle& object);

    /// Announces `additionalCount` more objects, so that a large table can grow in one step.
    void expect(std::size_t additionalCount) noexcept {
        expectedCount_ = std::max(expectedCount_, retained_.size() + additionalCount);
    }

    void prefetch(Word object) const noexcept {
        if (!entries_.empty())
            __builtin_prefetch(&entries_[getHomeSlot(object)]);
    }

private:
    struct RetainedObject {
        Word object;
        ValueIndex uid;
    };

    [[nodiscard]] std::size_t getHomeSlot(Word object) const noexcept {
        return hashObjectWord(object) >> static_cast<unsigned>(std::countl_zero(entries_.size()) + 1);
    }

    [[nodiscard]] Entry& findSlot(Word object) noexcept {
        CAROB_ASSERT(object != 0 && count_ * 2 <= entries_.size());
        const std::size_t mask = entries_.size() - 1;
        std::size_t slot = getHomeSlot(object);
        while (entries_[slot].object != object && entries_[slot].object != 0)
            slot = (slot + 1) & mask;
        return entries_[slot];
    }

    [[nodiscard, gnu::always_inline]] Entry makeEntry(Word object) {
        const ObjectIndex index = records_.reserveRecord();
        return {object, BinaryBuilder::Batch(records_.file(), 1).addUid(index), index};
    }

    Entry& insertSlowPath(Word object);

    /// Gives every retained object a slot, and then returns the slot of `object`, which may be empty.
    Entry& indexAndFindSlot(Word object);
    void grow(std::size_t entryCount);

    RecordBuilder& records_;
    std::vector<Entry> entries_;
    std::size_t count_ = 0; ///< The number of occupied slots.
    std::size_t expectedCount_ = 0;

    // These references prevent another object from reusing an address that is in the table.
    TrivialVector<RetainedObject> retained_;
    std::vector<WeakHandle> weaklyRetained_;
    std::size_t indexedCount_ = 0; ///< The number of elements at the start of `retained_` that have a slot.
};

} // namespace carob::detail
