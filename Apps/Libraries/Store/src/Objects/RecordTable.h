#pragma once

#include "ElementIndex.h"
#include "ObjectRecord.h"

namespace carob::detail {

/// The records of one table in the order of their insertion, with an index by primary key.
///
/// A key above the greatest one is absent, so loading or saving rows in key order needs no hashing. Records
/// are added to the index by the first lookup that needs it.
class RecordTable {
public:
    /// Returns null if no record has `key`.
    [[nodiscard]] ObjectRecord* find(Cell key) {
        const auto index = exceedsEveryKey(key) ? std::nullopt : findIndex(key);
        return index ? records_[*index].get() : nullptr;
    }

    /// Appends `record`, and erases any other that has its key.
    void insert(RecordPointer record);
    void erase(Cell key);

    /// Indexes below this one are valid. Only eraseUnusedRecords() changes the index of a record.
    [[nodiscard]] std::size_t getEndIndex() const noexcept { return records_.size(); }

    /// Returns null for an erased record.
    [[nodiscard]] const RecordPointer& getRecord(std::size_t index) const noexcept { return records_[index]; }

    /// Erases the records whose `isUnused` is set, which the caller must retain, and compacts the others.
    void eraseUnusedRecords();

    /// Calls ObjectRecord::defragment() for each record.
    void defragment(RecordArena& arena);

private:
    [[nodiscard]] bool exceedsEveryKey(Cell key) const noexcept {
        return records_.empty() || compareKeys(key, Cell(maxKey_.getBytes())) > 0;
    }
    [[nodiscard]] std::optional<std::size_t> findIndex(Cell key);

    std::vector<RecordPointer> records_;
    RowBuffer maxKey_; ///< Unless `records_` is empty, no record has a greater key.
    ElementIndex recordsByKey_;
    std::size_t indexedCount_ = 0; ///< `recordsByKey_` covers this prefix of `records_`.
};

} // namespace carob::detail
