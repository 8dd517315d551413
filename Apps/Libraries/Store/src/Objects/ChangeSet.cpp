#include "ChangeSet.h"

#include "EmbeddedObjects.h"
#include "ObjectLoader.h"

#include <format>

namespace carob::detail {
namespace {

bool precedesRemoval(const ChangeSet::Removal& first, const ChangeSet::Removal& second) noexcept {
    return first.table != second.table ? first.table->index < second.table->index
                                       : compareKeys(Cell(first.key), Cell(second.key)) < 0;
}

class ChangeCollector {
public:
    explicit ChangeCollector(ObjectCache& cache) noexcept : cache_(cache) {}

    ChangeSet collect() {
        const auto& tables = cache_.getSchema().getTables();
        for (const Table& table : tables)
            for (const std::string& key : cache_.getObjects(table).removedKeys)
                changes_.removals.emplace_back(&table, key);
        newObjects_ = cache_.getInsertions().listObjects();
        for (const Table& table : tables)
            cache_.forEachRecord(table, [&](const RecordPointer& record) {
                describeErrors(table, record->object, [&] { addUpdate(record); });
            });
        changes_.insertions.reserve(newObjects_.size());
        for (std::size_t index = 0; index < newObjects_.size(); ++index) {
            const Id object = newObjects_[index];
            const Entity& entity = cache_.getEntity(object);
            describeErrors(*entity.table, object, [&] { addInsertion(entity, object); });
        }
        // Deleting in key order accesses each page of the table once.
        std::ranges::sort(changes_.removals, precedesRemoval);
        return std::move(changes_);
    }

private:
    template <class F> void describeErrors(const Table& table, const Id& object, F step) try {
        step();
    } catch (const Error& error) {
        throw Error(
            error.code(),
            std::format("cannot save the {}: {}", describeRow(table, Cell(encodeKey(table, object))),
                        error.message()),
            {.file = cache_.getSchema().getDatabase().getPath(), .keyPath = error.location().keyPath});
    }

    void addUpdate(const RecordPointer& record) {
        std::vector<ColumnChange> changes = record->findChanges(cache_.getOptions());
        if (changes.empty())
            return;
        if (changes[0].index == 0)
            throw Error(ErrorCode::readOnly, std::format("its primary key was {}, and cannot change",
                                                         record->getKey().describe()));
        const auto isChanged = [&](const Column& column) {
            return std::ranges::any_of(changes, [&](const ColumnChange& change) {
                return &record->entity.table->columns[change.index] == &column;
            });
        };
        for (const EntityField& field : record->entity.fields)
            if (field.column->kind == ColumnKind::archive && isChanged(*field.column))
                validateEmbeddedObjects(field, record->getInstance());
        forEachTarget(record->entity, record->getInstance(), [&](const Column& column, const Id& target) {
            if (isChanged(column))
                addTarget(*column.target, target);
        });
        changes_.updates.emplace_back(record, std::move(changes));
    }

    void addInsertion(const Entity& entity, const Id& object) {
        const Instance& instance = *Receiver(object).instance();
        for (const EntityField& field : entity.fields)
            if (field.column->kind == ColumnKind::archive)
                validateEmbeddedObjects(field, instance);
        ChangeSet::Insertion insertion{
            ObjectRecord::encodeObject(cache_.getArena(), entity, object, rowBuffer_)};
        // A withdrawn object is written only so that removing it applies the delete rules.
        if (cache_.getInsertions().isWithdrawn(object)) {
            insertion.precedesRemovals = true;
            changes_.removals.emplace_back(entity.table, std::string(insertion.record->getKey().getPacked()));
        }
        forEachTarget(entity, instance, [&](const Column& column, const Id& target) {
            insertion.precedesRemovals |= addTarget(*column.target, target);
        });
        changes_.insertions.push_back(std::move(insertion));
    }

    /// Schedules the insertion of a new `target`. Returns true if this save removes it.
    bool addTarget(const Table& table, const Id& target) {
        if (cache_.getInsertions().contains(target))
            return false;
        if (const ObjectRecord* record = cache_.findRecord(table, target))
            return cache_.getObjects(table).isRemoved(record->getKey());
        if (reachedWords_.insert(target.word()).second)
            newObjects_.push_back(target);
        return cache_.getInsertions().isWithdrawn(target);
    }

    ObjectCache& cache_;
    ChangeSet changes_;
    std::vector<Id> newObjects_;
    std::unordered_set<Word> reachedWords_;
    std::string rowBuffer_;
};

} // namespace

ChangeSet ChangeSet::collect(ObjectCache& cache) {
    return ChangeCollector(cache).collect();
}

void ChangeSet::markSaved(ObjectCache& cache) const {
    for (const auto& [record, changes] : updates)
        record->updateRow(changes);
    for (const auto& [table, key] : removals)
        cache.getObjects(*table).records.erase(Cell(key));
    for (const Insertion& insertion : insertions)
        if (!cache.getInsertions().isWithdrawn(insertion.record->object))
            cache.addRecord(insertion.record);
    cache.clearInsertionsAndRemovals();
}

void ChangeSet::applyDeleteRules(ObjectCache& cache) const {
    const auto refersToRemovedRow = [&](const ObjectRecord& record) {
        bool isFound = false;
        record.forEachReferenceCell([&](const EntityField& field, Cell cell) {
            forEachCell(getTargetKeys(*field.column, cell), [&](Cell key) {
                isFound |= std::ranges::binary_search(
                    removals, Removal{field.column->target, std::string(key.getPacked())}, precedesRemoval);
            });
        });
        return isFound;
    };
    std::vector<RecordPointer> records;
    for (const Table& table : cache.getSchema().getTables())
        if (table.hasReferences)
            cache.forEachRecord(table, [&](const RecordPointer& record) {
                if (hasCascaded || refersToRemovedRow(*record))
                    records.push_back(record);
            });
    reloadRecords(cache, records, ObjectLoader::Update::uneditedReferences);
}

} // namespace carob::detail
