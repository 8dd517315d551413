#include "RecordCompaction.h"
#include "RecordReferences.h"

#include <carob/Foundation/String.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <unordered_map>

namespace carob::detail {
namespace {

/// Calls `visit` for each reference that `roots` reach, breadth first. `visit` returns the record whose
/// references are to be followed, or null for a record that it has already returned.
void traverseRecords(std::initializer_list<Id> roots, FunctionRef<const Id*(ObjectIndex)> visit) {
    std::deque<const Id*> pending;
    for (const Id& root : roots)
        pending.push_back(&root);
    for (; !pending.empty(); pending.pop_front())
        forEachUid(*pending.front(), [&](ObjectIndex index) {
            if (const Id* record = visit(index))
                pending.push_back(record);
        });
}

/// Returns an archive of the records at `sourceIndexes`, with each reference mapped by `getNewIndex`.
DocumentRecords copyRenumberedRecords(const Dictionary& envelope, const Dictionary& top,
                                      std::span<const ObjectIndex> sourceIndexes, RecordProvider getRecord,
                                      ObjectIndexMap getNewIndex) {
    CAROB_ASSERT(!sourceIndexes.empty() && sourceIndexes[0] == 0);
    DocumentRecords result{renumberReferences(envelope, getNewIndex).as<Dictionary>(),
                           renumberReferences(top, getNewIndex).as<Dictionary>(),
                           {}};
    result.records.reserve(sourceIndexes.size());
    for (const ObjectIndex sourceIndex : sourceIndexes) {
        const Id& record = getRecord(sourceIndex);
        bool isChanged = false;
        forEachUid(record, [&](ObjectIndex index) { isChanged = isChanged || getNewIndex(index) != index; });
        result.records.push_back(isChanged ? renumberReferences(record, getNewIndex) : record);
    }
    return result;
}

bool isClassDescription(const Id& record) {
    return record.is<Dictionary>() && record.as<Dictionary>().contains("$classname") &&
           !record.as<Dictionary>().contains("$class");
}

/// Maps each index to itself, except that a class record added since `baseline` maps to the first equal one.
std::vector<ObjectIndex> findCanonicalIndexes(const DocumentRecords& table,
                                              const CompactionBaseline& baseline) {
    std::vector<ObjectIndex> canonicalIndexes(table.records.size());
    std::iota(canonicalIndexes.begin(), canonicalIndexes.end(), 0);
    std::unordered_map<Id, ObjectIndex> classIndexes;
    for (ObjectIndex index = 1; index < table.records.size(); ++index) {
        if (!isClassDescription(table.records[index]))
            continue;
        const ObjectIndex firstIndex = classIndexes.try_emplace(table.records[index], index).first->second;
        if (index >= baseline.recordCount)
            canonicalIndexes[index] = firstIndex;
    }
    return canonicalIndexes;
}

} // namespace

DocumentRecords extractReachableRecords(const Dictionary& envelope, const Dictionary& top,
                                        RecordProvider getRecord) {
    std::vector<ObjectIndex> sourceIndexes{0};
    std::unordered_map<ObjectIndex, ObjectIndex> newIndexes;
    std::unordered_map<Id, ObjectIndex> classIndexes;
    traverseRecords({top, envelope}, [&](ObjectIndex index) -> const Id* {
        const Id& record = getRecord(index);
        const auto [entry, isNew] = newIndexes.try_emplace(index, 0);
        if (!isNew || record == nilText)
            return nullptr;
        const auto nextIndex = static_cast<ObjectIndex>(sourceIndexes.size());
        entry->second = isClassDescription(record) ? classIndexes.try_emplace(record, nextIndex).first->second
                                                   : nextIndex;
        if (entry->second != nextIndex)
            return nullptr;
        sourceIndexes.push_back(index);
        return &record;
    });
    return copyRenumberedRecords(envelope, top, sourceIndexes, getRecord,
                                 [&](ObjectIndex index) { return newIndexes.at(index); });
}

CompactionBaseline captureCompactionBaseline(const DocumentRecords& table) {
    std::vector<bool> isReachable(table.records.size());
    traverseRecords({table.top}, [&](ObjectIndex index) -> const Id* {
        const Id& record = table.getRecord(index);
        if (isReachable[index])
            return nullptr;
        isReachable[index] = true;
        return &record;
    });
    const auto checkIndex = [&](ObjectIndex index) { (void)table.getRecord(index); };
    forEachUid(table.envelope, checkIndex);
    CompactionBaseline baseline{table.records.size(), {}};
    for (ObjectIndex index = 1; index < table.records.size(); ++index)
        if (!isReachable[index]) {
            forEachUid(table.records[index], checkIndex);
            baseline.detachedRecords.push_back(index);
        }
    return baseline;
}

void compactRecords(DocumentRecords& table, CompactionBaseline& baseline) {
    const std::vector<ObjectIndex> canonicalIndexes = findCanonicalIndexes(table, baseline);
    const MutableArray detachedReferences;
    for (const ObjectIndex index : baseline.detachedRecords)
        detachedReferences.append(make<Uid>(index));
    std::vector<bool> isRetained(table.records.size());
    isRetained[0] = true;
    traverseRecords({table.top, table.envelope, detachedReferences}, [&](ObjectIndex reference) -> const Id* {
        CAROB_ASSERT(reference < table.records.size());
        const ObjectIndex index = canonicalIndexes[reference];
        if (isRetained[index])
            return nullptr;
        isRetained[index] = true;
        return &table.records[index];
    });

    const auto retainedCount =
        static_cast<ObjectIndex>(std::count(isRetained.begin(), isRetained.end(), true));
    std::vector<ObjectIndex> sourceIndexes;
    std::vector<ObjectIndex> newIndexes(table.records.size());
    for (ObjectIndex slot = 0, tailIndex = retainedCount; slot < retainedCount; ++slot) {
        while (!isRetained[slot] && !isRetained[tailIndex])
            ++tailIndex;
        sourceIndexes.push_back(isRetained[slot] ? slot : tailIndex++);
        newIndexes[sourceIndexes.back()] = slot;
    }

    table = copyRenumberedRecords(
        table.envelope, table.top, sourceIndexes,
        [&](ObjectIndex index) -> const Id& { return table.records[index]; },
        [&](ObjectIndex index) { return newIndexes[canonicalIndexes[index]]; });
    baseline.recordCount = retainedCount;
    for (ObjectIndex& index : baseline.detachedRecords)
        index = newIndexes[index];
}

} // namespace carob::detail
