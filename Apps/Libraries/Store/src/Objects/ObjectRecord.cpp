#include "ObjectRecord.h"

#include "Schema/ValueSnapshot.h"

#include <carob/Runtime/detail/IvarAccess.h>

#include <format>

namespace carob::detail {
namespace {

void encodeField(std::string& row, const EntityField& field, const void* value,
                 const ValueArchiver* archiver) try {
    encodeCell(row, *field.column, value, archiver);
} catch (Error& error) {
    error.prependKey(field.member->name);
    throw;
}

/// Another program, or another version of a class, may have stored the same value as other bytes.
std::string normalizeCell(Cell cell, const Column& column, const UnarchiveOptions& options) {
    ValueArchiver archiver;
    const AnyValue value(*column.type);
    decodeCell(cell, column, value.get(), options, &archiver);
    std::string normalized;
    encodeCell(normalized, column, value.get(), &archiver);
    return normalized;
}

} // namespace

RecordPointer ObjectRecord::create(RecordArena& arena, const Entity& entity, Id object,
                                   std::string_view row) {
    const auto [block, memory] = arena.allocate(sizeof(ObjectRecord) + row.size());
    std::char_traits<char>::copy(memory + sizeof(ObjectRecord), row.data(), row.size());
    return RecordPointer::adopt(::new (memory) ObjectRecord(entity, std::move(object), *block, row.size()));
}

RecordPointer ObjectRecord::encodeObject(RecordArena& arena, const Entity& entity, const Id& object,
                                         std::string& buffer) {
    const Table& table = *entity.table;
    std::unique_ptr<Extension> extension = table.archiveCount == 0 ? nullptr : createExtension(table);
    buffer.clear();
    auto field = entity.fields.begin();
    for (const Column& column : table.columns) {
        if (field == entity.fields.end() || field->column != &column) {
            appendNull(buffer);
            continue;
        }
        // The cell and the snapshot come from one read, because another thread may write an Atomic property.
        const IvarReader value(*Receiver(object).instance(), *field->member);
        encodeField(buffer, *field++, value.get(), nullptr);
        if (column.isSelfContained)
            extension->archives[column.archiveIndex].snapshot = takeSnapshot(*column.type, value.get());
    }
    if (entity.superclass)
        appendBytes(buffer, CellType::text, entity.name.current);
    else
        appendNull(buffer);
    RecordPointer record = create(arena, entity, object, buffer);
    record->extension_ = std::move(extension);
    return record;
}

void ObjectRecord::defragment(RecordArena& arena, RecordPointer& record) {
    if (record->referenceCount_ != 1 || !arena.isMostlyUnused(record->block_))
        return;
    RecordPointer moved = create(arena, record->entity, record->object, record->getRow());
    moved->isRowMissing = record->isRowMissing;
    moved->extension_ = std::move(record->extension_);
    if (moved->extension_)
        std::string().swap(moved->extension_->resizedRow);
    record = std::move(moved);
}

void ObjectRecord::destroy() noexcept {
    RecordArena::Block& block = block_;
    const std::size_t size = sizeof(ObjectRecord) + inlineRowSize_;
    this->~ObjectRecord();
    RecordArena::deallocate(block, size);
}

std::unique_ptr<ObjectRecord::Extension> ObjectRecord::createExtension(const Table& table) {
    return std::make_unique<Extension>(std::vector<ArchiveState>(table.archiveCount));
}

ObjectRecord::Extension& ObjectRecord::getExtension() {
    if (!extension_)
        extension_ = createExtension(*entity.table);
    return *extension_;
}

void ObjectRecord::updateRow(std::span<const ColumnChange> changes) {
    RowCursor cursor(getRow());
    for (const auto& [index, cell] : changes) {
        if (const Column& column = entity.table->columns[index]; column.isSelfContained)
            getExtension().archives[column.archiveIndex].snapshot.clear();
        const std::string_view oldCell = cursor.seekCell(index).getPacked();
        if (oldCell.size() == cell.size()) {
            std::ranges::copy(cell, const_cast<char*>(oldCell.data()));
            continue;
        }
        std::string row(getRow());
        row.replace(static_cast<std::size_t>(oldCell.data() - getRow().data()), oldCell.size(), cell);
        getExtension().resizedRow = std::move(row);
        cursor = RowCursor(getRow());
    }
}

void ObjectRecord::decodeArchive(const Column& column, Cell cell, void* value,
                                 const UnarchiveOptions& options) {
    ArchiveState& state = getExtension().archives[column.archiveIndex];
    decodeCell(cell, column, value, options, &state.archiver);
    if (column.isSelfContained)
        state.snapshot = takeSnapshot(*column.type, value);
}

void ObjectRecord::swapArchiver(const Column& column, ValueArchiver& archiver) {
    std::swap(getExtension().archives[column.archiveIndex].archiver, archiver);
}

std::optional<std::string> ObjectRecord::findChange(const EntityField& field, Cell storedCell,
                                                    const UnarchiveOptions& options) {
    const Column& column = *field.column;
    const IvarReader value(getInstance(), *field.member);
    ArchiveState* state =
        column.kind == ColumnKind::archive ? &getExtension().archives[column.archiveIndex] : nullptr;
    // matchesCell() would make an edited archive be encoded twice.
    if (state ? !state->snapshot.empty() && matchesSnapshot(*column.type, value.get(), state->snapshot)
              : matchesCell(storedCell, column, value.get()))
        return std::nullopt;
    std::string cell;
    encodeField(cell, field, value.get(), state ? &state->archiver : nullptr);
    if (cell != storedCell.getPacked() &&
        (column.isReference() || cell != normalizeCell(storedCell, column, options)))
        return cell;
    if (state && column.isSelfContained)
        state->snapshot = takeSnapshot(*column.type, value.get());
    return std::nullopt;
}

std::vector<ColumnChange> ObjectRecord::findChanges(const UnarchiveOptions& options) {
    std::vector<ColumnChange> changes;
    const Instance& instance = getInstance();
    RowCursor cursor(getRow());
    for (const EntityField& field : entity.fields) {
        const Cell storedCell = cursor.seekCell(field.index);
        if (const std::size_t size = matchNativeCell(storedCell, field.nativeType,
                                                     addressOf(instance, field.member->offset))) [[likely]]
            cursor.skipCell(size);
        else if (auto cell = findChange(field, storedCell, options))
            changes.emplace_back(field.index, std::move(*cell));
    }
    return changes;
}

bool ObjectRecord::isEdited(const UnarchiveOptions& options) try {
    return !findChanges(options).empty();
} catch (const Error&) {
    return true;
}

std::string describeRow(const Table& table, Cell key) {
    return std::format("{} with key {}", table.getName().current, key.describe());
}

void forEachTarget(const Entity& entity, const Instance& object,
                   FunctionRef<void(const Column&, const Id&)> visit) {
    if (!entity.table->hasReferences)
        return;
    for (const EntityField& field : entity.fields) {
        if (!field.column->isReference())
            continue;
        const IvarReader value(object, *field.member);
        const ReferenceSlots slots(*field.column, value.get());
        for (std::size_t index = 0; index < slots.count; ++index)
            if (const Id target = slots.getTarget(index); !target.isNil())
                visit(*field.column, target);
    }
}

void clearReferences(const Entity& entity, Instance& object) {
    if (!entity.table->hasReferences)
        return;
    for (const EntityField& field : entity.fields)
        if (field.column->isReference())
            storeIvar(object, *field.member, AnyValue(*field.column->type).get());
}

} // namespace carob::detail
