#include "RecordTable.h"

namespace carob::detail {

std::optional<std::size_t> RecordTable::findIndex(Cell key) {
    recordsByKey_.reserve(records_.size());
    for (; indexedCount_ < records_.size(); ++indexedCount_)
        if (const RecordPointer& record = records_[indexedCount_])
            recordsByKey_.insert(hashBytes(record->getKey().getPacked()), indexedCount_);
    return recordsByKey_.find(hashBytes(key.getPacked()), [&](std::size_t index) {
        return records_[index] && records_[index]->getKey() == key;
    });
}

void RecordTable::insert(RecordPointer record) {
    const Cell key = record->getKey();
    RecordPointer replaced; // Its object's destructor runs last, when the table is consistent again.
    if (exceedsEveryKey(key)) {
        maxKey_.clear();
        maxKey_.append(key.getPacked().data(), key.getPacked().size());
    } else if (const auto index = findIndex(key)) {
        replaced = std::move(records_[*index]);
    }
    records_.push_back(std::move(record));
}

void RecordTable::erase(Cell key) {
    if (const auto index = exceedsEveryKey(key) ? std::nullopt : findIndex(key))
        records_[*index] = {};
}

void RecordTable::eraseUnusedRecords() {
    if (std::erase_if(records_, [](const RecordPointer& record) { return !record || record->isUnused; }) == 0)
        return;
    records_.shrink_to_fit();
    recordsByKey_ = {};
    indexedCount_ = 0;
}

void RecordTable::defragment(RecordArena& arena) {
    for (RecordPointer& record : records_)
        if (record)
            ObjectRecord::defragment(arena, record);
}

} // namespace carob::detail
