#include "ObjectLoader.h"

#include <carob/Notifications/detail/FirstError.h>
#include <carob/Runtime/Observation.h>
#include <carob/Runtime/detail/IvarAccess.h>

#include <format>

namespace carob::detail {

void ObjectLoader::KeySet::add(Cell key) {
    const std::size_t hash = hashBytes(key.getPacked());
    if (index_.find(hash, [&](std::size_t index) { return keys_[index] == key.getPacked(); }))
        return;
    keys_.append(key.getPacked());
    index_.insert(hash, keys_.size() - 1);
}

std::vector<Cell> ObjectLoader::KeySet::listKeys() const {
    std::vector<Cell> keys;
    for (std::size_t index = 0; index < keys_.size(); ++index)
        keys.emplace_back(keys_[index]);
    return keys;
}

ObjectLoader::ObjectLoader(ObjectCache& cache, Update update, bool needsTransaction)
    : cache_(cache), update_(update) {
    if (needsTransaction)
        transaction_.emplace(cache.getSchema().getDatabase(), Transaction::Mode::read);
    cache.setLoading(true);
}

ObjectLoader::~ObjectLoader() {
    if (!isLoading_)
        return;
    for (const CreatedRange& range : created_)
        for (std::size_t index = range.firstIndex; index < range.records->getEndIndex(); ++index)
            if (const RecordPointer record = range.records->getRecord(index)) {
                range.records->erase(record->getKey());
                clearReferences(record->entity, record->getInstance());
            }
    cache_.setLoading(false);
}

const ObjectRecord& ObjectLoader::addRow(const Table& table, std::string_view row) {
    RecordTable& records = cache_.getObjects(table).records;
    ObjectRecord* loaded = records.find(Cell(row));
    if (loaded && loaded->getRow() == row && update_ != Update::allProperties) {
        loaded->isRowMissing = false;
        return *loaded;
    }
    const Entity& entity = table.entities.size() == 1
                               ? table.entities.front()
                               : cache_.getSchema().resolveClass(table, getCell(row, table.columns.size()));
    if (loaded && &loaded->entity == &entity) {
        loaded->isRowMissing = false;
        planUpdates(*loaded, row);
        return *loaded;
    }
    if (loaded && update_ != Update::allProperties && loaded->isEdited(cache_.getOptions()))
        throw Error(ErrorCode::conflict,
                    std::format("the edited {} has been replaced by a {}", describeRow(table, Cell(row)),
                                entity.modelClass.name()),
                    {.file = cache_.getSchema().getDatabase().getPath()});
    return createRecord(records, entity, row);
}

const ObjectRecord& ObjectLoader::createRecord(RecordTable& records, const Entity& entity,
                                               std::string_view row) {
    RecordPointer created =
        ObjectRecord::create(cache_.getArena(), entity, entity.modelClass.instantiate(), row);
    ObjectRecord& record = *created;
    const Instance& instance = record.getInstance();
    RowCursor cursor(row);
    for (const EntityField& field : entity.fields) {
        const Cell cell = cursor.seekCell(field.index);
        if (const std::size_t size = decodeNativeCell(cell, field.nativeType,
                                                      addressOf(instance, field.member->offset))) [[likely]]
            cursor.skipCell(size);
        else
            loadField(record, field, cell);
    }
    if (!std::ranges::contains(created_, &records, &CreatedRange::records))
        created_.emplace_back(&records, records.getEndIndex(), entity.table->hasReferences);
    cache_.addRecord(std::move(created));
    return record;
}

/// Decodes a field of a created object. A reference is only requested, and is decoded by finish().
void ObjectLoader::loadField(ObjectRecord& record, const EntityField& field, Cell cell) try {
    const Column& column = *field.column;
    void* value = addressOf(record.getInstance(), field.member->offset);
    if (column.isReference())
        requestTargets(column, cell);
    else if (column.kind == ColumnKind::archive)
        record.decodeArchive(column, cell, value, cache_.getOptions());
    else
        decodeCell(cell, column, value, cache_.getOptions(), nullptr);
} catch (Error& error) {
    throwDecodingError(error, record, field);
}

Id ObjectLoader::addKey(const Table& table, Cell key) {
    Database& database = cache_.getSchema().getDatabase();
    database.countRandomAccess();
    Statement statement(database, table.selectByKeySQL, std::array{key});
    if (statement.step())
        return addRow(table, statement.readRow()).object;
    if (ObjectRecord* record = cache_.getObjects(table).records.find(key))
        record->isRowMissing = true;
    return {};
}

/// An edited property keeps its old cell, so that saving it detects the conflict.
void ObjectLoader::planUpdates(ObjectRecord& record, std::string_view row) {
    const std::vector<Cell> oldValues = splitRow(record.getRow());
    const std::vector<Cell> newValues = splitRow(row);
    for (const EntityField& field : record.entity.fields) {
        const auto isEdited = [&] {
            try {
                return record.findChange(field, oldValues[field.index], cache_.getOptions()).has_value();
            } catch (const Error&) {
                return true;
            }
        };
        const bool isOutdated = oldValues[field.index] != newValues[field.index];
        if (update_ == Update::allProperties
                ? !isOutdated && !isEdited()
                : !isOutdated || isEdited() ||
                      (update_ == Update::uneditedReferences && !field.column->isReference()))
            continue;
        if (field.column->isReference())
            requestTargets(*field.column, newValues[field.index]);
        assignments_.emplace_back(RecordPointer(&record), &field,
                                  ColumnChange{field.index, std::string(newValues[field.index].getPacked())});
    }
}

void ObjectLoader::requestTargets(const Column& column, Cell cell) {
    if (column.referenceKind == ReferenceKind::lazy)
        return;
    RecordTable& records = cache_.getObjects(*column.target).records;
    forEachCell(getTargetKeys(column, cell), [&](Cell key) {
        if (!key.isNull() && !records.find(key))
            requestedKeys_[column.target].add(key);
    });
}

void ObjectLoader::loadRequestedTargets() {
    constexpr std::size_t batchSize = 64;
    while (!requestedKeys_.empty()) {
        auto request = requestedKeys_.extract(requestedKeys_.begin());
        const Table& table = *request.key();
        RecordTable& records = cache_.getObjects(table).records;
        std::vector<Cell> keys = request.mapped().listKeys();
        std::erase_if(keys, [&](Cell key) { return records.find(key) != nullptr; });
        std::ranges::sort(keys, [](Cell first, Cell second) { return compareKeys(first, second) < 0; });
        if (keys.empty())
            continue;
        if (keys.size() == 1) {
            addKey(table, keys[0]);
            continue;
        }
        std::string sql = std::format("{} WHERE t0.{} IN (?", table.selectSQL, table.quoteKey());
        for (std::size_t count = 1; count < batchSize; ++count)
            sql += ",?";
        Statement statement(cache_.getSchema().getDatabase(), sql + ')');
        for (std::size_t first = 0; first < keys.size(); first += batchSize) {
            std::array<Cell, batchSize> arguments;
            for (std::size_t index = first; index < std::min(first + batchSize, keys.size()); ++index)
                arguments[index - first] = keys[index];
            for (statement.bind(arguments); statement.step();)
                addRow(table, statement.readRow());
        }
    }
}

void ObjectLoader::decodeField(const ObjectRecord& record, const EntityField& field, Cell cell, void* value,
                               ValueArchiver* archiver) try {
    if (field.column->isReference())
        decodeReferences(*field.column, cell, value);
    else
        decodeCell(cell, *field.column, value, cache_.getOptions(), archiver);
} catch (Error& error) {
    throwDecodingError(error, record, field);
}

void ObjectLoader::throwDecodingError(Error& error, const ObjectRecord& record,
                                      const EntityField& field) const {
    error.prependKey(field.member->name);
    throw Error(error.code(),
                std::format("cannot read the {}: {}", describeRow(*record.entity.table, record.getKey()),
                            error.message()),
                {.file = cache_.getSchema().getDatabase().getPath(), .keyPath = error.location().keyPath});
}

void ObjectLoader::decodeReferences(const Column& column, Cell cell, void* value) {
    const std::string_view keys = getTargetKeys(column, cell);
    if (column.kind == ColumnKind::toMany) {
        column.type->container->clear(value);
        forEachCell(keys, [&](Cell) { column.type->container->append(value); });
    }
    const ReferenceSlots slots(column, value);
    TableObjects& targets = cache_.getObjects(*column.target);
    std::size_t index = 0;
    forEachCell(keys, [&](Cell key) {
        if (key.isNull())
            slots.setTarget(index, {});
        else if (column.referenceKind == ReferenceKind::lazy)
            *static_cast<LazyReference*>(slots.getSlot(index)) = {.key = std::string(key.getPacked()),
                                                                  .source = targets.lazySource};
        else if (const ObjectRecord* target = targets.records.find(key))
            slots.setTarget(index, target->object);
        else
            throw Error(ErrorCode::syntax, std::format("it refers to a {}, which does not exist",
                                                       describeRow(*column.target, key)));
        ++index;
    });
}

void ObjectLoader::decodeCreatedReferences() {
    for (const auto& [records, firstIndex, hasReferences] : created_)
        for (std::size_t index = firstIndex; hasReferences && index < records->getEndIndex(); ++index)
            if (const RecordPointer& record = records->getRecord(index))
                record->forEachReferenceCell([&](const EntityField& field, Cell cell) {
                    decodeField(*record, field, cell, addressOf(record->getInstance(), field.member->offset),
                                nullptr);
                });
}

void ObjectLoader::finish() {
    loadRequestedTargets();
    if (transaction_)
        transaction_->commit();
    decodeCreatedReferences();
    for (Assignment& assignment : assignments_) {
        assignment.value = AnyValue(*assignment.field->column->type);
        decodeField(*assignment.record, *assignment.field, Cell(assignment.change.cell),
                    assignment.value.get(), &assignment.archiver);
    }
    isLoading_ = false;
    cache_.setLoading(false);
    applyAssignments();
}

void ObjectLoader::applyAssignments() {
    FirstError firstError;
    for (Assignment& assignment : assignments_) {
        ObjectRecord& record = *assignment.record;
        const EntityField& field = *assignment.field;
        try {
            assignMember(record.getInstance(), *field.member, assignment.value, [&] {
                record.updateRow({&assignment.change, 1});
                if (field.column->kind == ColumnKind::archive)
                    record.swapArchiver(*field.column, assignment.archiver);
            });
        } catch (...) {
            firstError.keepCurrent();
        }
    }
    firstError.rethrowIfAny();
}

void assignMember(Instance& object, const Member& member, AnyValue& value, FunctionRef<void()> didStore) {
    editIvar(object, member.offset, {}, [&] {
        storeIvar(object, member, value.get());
        didStore();
    });
}

Id loadObjectByKey(ObjectCache& cache, const Table& table, Cell key) {
    ObjectLoader loader(cache, ObjectLoader::Update::uneditedProperties, table.hasReferences);
    Id object = loader.addKey(table, key);
    loader.finish();
    return object;
}

void reloadRecords(ObjectCache& cache, std::span<const RecordPointer> records, ObjectLoader::Update update) {
    ObjectLoader loader(cache, update);
    for (const RecordPointer& record : records) {
        const Table& table = *record->entity.table;
        // Without a row to return to, an edited object leaves the store.
        if (loader.addKey(table, record->getKey()).isNil() && update == ObjectLoader::Update::allProperties)
            cache.getObjects(table).records.erase(record->getKey());
    }
    loader.finish();
}

void reloadObjects(ObjectCache& cache, ObjectLoader::Update update) {
    std::vector<RecordPointer> records;
    for (const Table& table : cache.getSchema().getTables())
        cache.forEachRecord(table, [&](const RecordPointer& record) {
            if (update != ObjectLoader::Update::allProperties || record->isEdited(cache.getOptions()))
                records.push_back(record);
        });
    reloadRecords(cache, records, update);
}

} // namespace carob::detail
