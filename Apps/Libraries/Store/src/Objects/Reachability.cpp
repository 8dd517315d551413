#include "Reachability.h"

#include "ElementIndex.h"

namespace carob::detail {
namespace {

class ReachabilityMarker {
public:
    explicit ReachabilityMarker(std::span<const RecordPointer> records)
        : records_(records), internalCounts_(records.size(), 1) {
        for (const RecordPointer& record : records)
            forEachTarget(record->entity, record->getInstance(), [&](const Column& column, const Id& target) {
                if (const auto index = findRecord(target.word());
                    index && column.referenceKind != ReferenceKind::weak)
                    ++internalCounts_[*index];
            });
    }

    void mark(std::span<const Word> roots, FunctionRef<bool(ObjectRecord&)> isRoot) {
        // `isRoot` may throw, so the flags of the records are set afterwards.
        std::vector<bool> isInUse(records_.size());
        for (std::size_t index = 0; index < records_.size(); ++index)
            isInUse[index] = Header::count(records_[index]->getInstance()).load() > internalCounts_[index] ||
                             isRoot(*records_[index]);
        for (std::size_t index = 0; index < records_.size(); ++index) {
            records_[index]->isUnused = !isInUse[index];
            if (isInUse[index] && records_[index]->entity.table->hasReferences)
                pending_.push_back(records_[index].get());
        }
        for (const Word root : roots)
            markInUse(root);
        while (!pending_.empty()) {
            const ObjectRecord& record = *pending_.back();
            pending_.pop_back();
            forEachTarget(record.entity, record.getInstance(),
                          [&](const Column&, const Id& target) { markInUse(target.word()); });
        }
    }

private:
    /// The first call builds the index, which objects without references never need.
    std::optional<std::size_t> findRecord(Word object) {
        if (!std::exchange(isIndexed_, true)) {
            recordsByAddress_.reserve(records_.size());
            for (std::size_t index = 0; index < records_.size(); ++index)
                recordsByAddress_.insert(hashWord(records_[index]->object.word()), index);
        }
        return recordsByAddress_.find(
            hashWord(object), [&](std::size_t index) { return records_[index]->object.word() == object; });
    }

    void markInUse(Word object) {
        if (const auto index = findRecord(object); index && std::exchange(records_[*index]->isUnused, false))
            pending_.push_back(records_[*index].get());
    }

    const std::span<const RecordPointer> records_;
    std::vector<std::uint32_t> internalCounts_;
    ElementIndex recordsByAddress_;
    bool isIndexed_ = false;
    std::vector<const ObjectRecord*> pending_; ///< In use, with targets that are not marked yet.
};

} // namespace

void markUnusedRecords(std::span<const RecordPointer> records, std::span<const Word> roots,
                       FunctionRef<bool(ObjectRecord&)> isRoot) {
    ReachabilityMarker(records).mark(roots, isRoot);
}

/// Repeatedly marks the tables whose targets are all marked. Those that remain are on a cycle, or lead to
/// one.
bool canFormCycles(const std::deque<Table>& tables) {
    std::vector<bool> isAcyclic(tables.size());
    std::size_t acyclicCount = 0;
    for (bool hasMarked = true; std::exchange(hasMarked, false);)
        for (const Table& table : tables)
            if (!isAcyclic[table.index] && std::ranges::all_of(table.columns, [&](const Column& column) {
                    return !column.isReference() || column.referenceKind == ReferenceKind::weak ||
                           isAcyclic[column.target->index];
                })) {
                isAcyclic[table.index] = hasMarked = true;
                ++acyclicCount;
            }
    return acyclicCount != tables.size();
}

} // namespace carob::detail
