#include "ObjectCache.h"

#include "EmbeddedObjects.h"
#include "Reachability.h"

#include <format>

namespace carob::detail {
namespace {

class ScanScope {
public:
    explicit ScanScope(std::size_t& depth) noexcept : depth_(++depth) {}
    ScanScope(const ScanScope&) = delete;
    ScanScope& operator=(const ScanScope&) = delete;
    ~ScanScope() { --depth_; }

private:
    std::size_t& depth_;
};

} // namespace

void ObjectCache::addTables(std::size_t tableCount) {
    while (tables_.size() < tableCount) {
        auto objects = std::make_unique<TableObjects>();
        objects->lazySource = createLazySource_(schema_.getTables()[tables_.size()]);
        tables_.push_back(std::move(objects));
    }
}

ObjectRecord* ObjectCache::findRecord(const Table& table, const Id& object) {
    RecordTable& records = getObjects(table).records;
    ObjectRecord* record =
        records.getEndIndex() == 0 ? nullptr : records.find(Cell(encodeKey(table, object)));
    return record && record->object.word() == object.word() ? record : nullptr;
}

void ObjectCache::addRecord(RecordPointer record) {
    workSinceEviction_ += 4;
    RecordTable& records = getObjects(*record->entity.table).records;
    records.insert(std::move(record));
}

void ObjectCache::forEachRecord(const Table& table, FunctionRef<void(const RecordPointer&)> visit) {
    const ScanScope scope(scanDepth_);
    const TableObjects& objects = getObjects(table);
    workSinceEviction_ += objects.records.getEndIndex();
    for (std::size_t index = 0; index < objects.records.getEndIndex(); ++index)
        if (const RecordPointer record = objects.records.getRecord(index);
            record && !objects.isRemoved(record->getKey()))
            visit(record);
}

std::vector<RecordPointer> ObjectCache::listEditedRecords(const Table& table) {
    std::vector<RecordPointer> records;
    forEachRecord(table, [&](const RecordPointer& record) {
        if (record->isEdited(getOptions()))
            records.push_back(record);
    });
    return records;
}

std::vector<RecordPointer> ObjectCache::listAllRecords() const {
    std::vector<RecordPointer> records;
    for (const auto& objects : tables_)
        for (std::size_t index = 0; index < objects->records.getEndIndex(); ++index)
            if (const RecordPointer& record = objects->records.getRecord(index))
                records.push_back(record);
    return records;
}

void ObjectCache::insert(const Id& object) {
    const Table& table = *getEntity(object).table;
    if (insertions_.contains(object))
        return;
    if (const ObjectRecord* record = findRecord(table, object)) {
        const std::string key(record->getKey().getPacked());
        getObjects(table).removedKeys.erase(key);
        if (!record->isRowMissing)
            return;
        getObjects(table).records.erase(Cell(key));
    }
    insertions_.append(object);
    for (std::size_t index = insertions_.getEndIndex() - 1;
         table.hasReferences && index < insertions_.getEndIndex(); ++index) {
        const Id owner = insertions_.getObject(index);
        forEachTarget(getEntity(owner), *Receiver(owner).instance(),
                      [&](const Column& column, const Id& target) {
                          if (!insertions_.contains(target) && !insertions_.isWithdrawn(target) &&
                              !findRecord(*column.target, target))
                              insertions_.append(target);
                      });
    }
}

void ObjectCache::remove(const Id& object) {
    const Table& table = *getEntity(object).table;
    if (insertions_.contains(object))
        insertions_.withdraw(object);
    else if (const ObjectRecord* record = findRecord(table, object))
        getObjects(table).removedKeys.emplace(record->getKey().getPacked());
    else if (!insertions_.isWithdrawn(object))
        throw Error(ErrorCode::invalidArgument,
                    std::format("cannot remove the {}: that object is not in this store",
                                describeRow(table, Cell(encodeKey(table, object)))),
                    {.file = schema_.getDatabase().getPath()});
}

Id ObjectCache::findInsertedObject(const Table& table, const std::string& key) {
    if (insertions_.getCount() == 0)
        return {};
    for (; indexedCount_ < insertions_.getEndIndex(); ++indexedCount_)
        if (const Id object = insertions_.getObject(indexedCount_); !object.isNil()) {
            const Table* objectTable = getEntity(object).table;
            insertedByKey_.insert_or_assign({objectTable, encodeKey(*objectTable, object)}, object);
        }
    const auto entry = insertedByKey_.find({&table, key});
    return entry != insertedByKey_.end() && insertions_.contains(entry->second) &&
                   encodeKey(table, entry->second) == key
               ? entry->second
               : Id();
}

bool ObjectCache::hasUnsavedChanges() {
    return insertions_.getCount() != 0 || std::ranges::any_of(schema_.getTables(), [&](const Table& table) {
               return !getObjects(table).removedKeys.empty() || !listEditedRecords(table).empty();
           });
}

void ObjectCache::clearInsertionsAndRemovals() {
    // The objects' destructors run last, when the cache is consistent again.
    const InsertionList insertions = std::exchange(insertions_, {});
    insertedByKey_.clear();
    indexedCount_ = 0;
    for (const auto& objects : tables_)
        objects->removedKeys = std::unordered_set<std::string>(); // clear() would keep every bucket.
}

void ObjectCache::evictIfWorthwhile() {
    constexpr std::size_t minObjectCount = 1024;
    if (workSinceEviction_ > 4 * std::max(minObjectCount, countAfterEviction_ + insertions_.getCount()) &&
        scanDepth_ == 0)
        evictUnusedObjects();
}

void ObjectCache::clear() {
    std::vector<RecordPointer> records;
    if (canFormCycles(schema_.getTables())) {
        records = listAllRecords();
        // Unsaved objects get records too, without a row, so that their cycles are found.
        for (const Id& object : insertions_.listObjects())
            records.push_back(ObjectRecord::create(arena_, getEntity(object), object, ""));
    }
    clearInsertionsAndRemovals();
    markUnusedRecords(records, {}, [](const ObjectRecord&) { return false; });
    for (const RecordPointer& record : records)
        if (record->isUnused)
            clearReferences(record->entity, record->getInstance());
    tables_.clear();
}

std::vector<Word> ObjectCache::listInsertionTargets() const {
    std::vector<Word> targets;
    for (const Id& object : insertions_.listObjects())
        forEachTarget(getEntity(object), *Receiver(object).instance(),
                      [&](const Column&, const Id& target) { targets.push_back(target.word()); });
    return targets;
}

void ObjectCache::evictUnusedObjects() {
    const ScanScope scope(scanDepth_);
    workSinceEviction_ = 0;
    // This list retains the evicted objects until the cache is consistent again.
    std::vector<RecordPointer> records = listAllRecords();
    markUnusedRecords(records, listInsertionTargets(), [&](ObjectRecord& record) {
        constexpr std::uint32_t ownReferenceCount = 2; // From its table and from `records`.
        return record.getReferenceCount() > ownReferenceCount ||
               hasSharedEmbeddedObject(record.entity, record.getInstance()) || record.isEdited(getOptions());
    });
    countAfterEviction_ =
        std::erase_if(records, [](const RecordPointer& record) { return !record->isUnused; });
    for (const auto& objects : tables_)
        objects->records.eraseUnusedRecords();
    for (const RecordPointer& record : records)
        clearReferences(record->entity, record->getInstance());
    records.clear();
    arena_.resetBlockSize();
    for (const auto& objects : tables_)
        objects->records.defragment(arena_);
}

} // namespace carob::detail
