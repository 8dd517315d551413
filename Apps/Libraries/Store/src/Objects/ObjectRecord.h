#pragma once

#include "RecordArena.h"
#include "Schema/CellCoding.h"

#include <carob/Runtime/detail/IntrusivePtr.h>

namespace carob::detail {

/// A column's index, and its new packed cell.
struct ColumnChange {
    std::size_t index;
    std::string cell;
};

class ObjectRecord;
using RecordPointer = IntrusivePtr<ObjectRecord>;

/// A loaded object, with its row as this store last read or wrote it. An edit is detected by encoding the
/// object again, so it does not matter how the edit was made. The row follows the record in a RecordArena.
///
/// Threads: the reference count is not atomic. A background save only reads the entity and the row.
class ObjectRecord {
public:
    [[nodiscard]] static RecordPointer create(RecordArena& arena, const Entity& entity, Id object,
                                              std::string_view row);

    /// Creates the record of a new object, using `buffer` as scratch space.
    /// Errors: those of archive(), with the key path.
    [[nodiscard]] static RecordPointer encodeObject(RecordArena& arena, const Entity& entity,
                                                    const Id& object, std::string& buffer);

    /// Moves the record to a new allocation, if nothing else refers to it and its block is mostly unused.
    static void defragment(RecordArena& arena, RecordPointer& record);

    void retain() noexcept { ++referenceCount_; }
    void release() noexcept {
        if (--referenceCount_ == 0)
            destroy();
    }
    [[nodiscard]] std::uint32_t getReferenceCount() const noexcept { return referenceCount_; }

    [[nodiscard]] Instance& getInstance() const noexcept { return *toInstance(object.word()); }
    [[nodiscard]] std::string_view getRow() const noexcept {
        if (extension_ && !extension_->resizedRow.empty())
            return extension_->resizedRow;
        return {reinterpret_cast<const char*>(this + 1), inlineRowSize_};
    }
    [[nodiscard]] Cell getKey() const noexcept { return Cell(getRow()); }

    /// Calls `visit(field, cell)` for each reference in the row.
    template <class F> void forEachReferenceCell(F visit) const {
        RowCursor cursor(getRow());
        for (const EntityField& field : entity.fields)
            if (field.column->isReference())
                visit(field, cursor.seekCell(field.index));
    }

    /// Changes the row, which invalidates its cells. `changes` are in column order.
    void updateRow(std::span<const ColumnChange> changes);

    /// Decodes the row's `cell` for an archive column into `value`, the ivar of the newly created object.
    void decodeArchive(const Column& column, Cell cell, void* value, const UnarchiveOptions& options);
    void swapArchiver(const Column& column, ValueArchiver& archiver);

    /// Returns the object's new cell for `field` if it differs from `storedCell`, which is the row's cell for
    /// that field. Errors: those of archive().
    [[nodiscard]] std::optional<std::string> findChange(const EntityField& field, Cell storedCell,
                                                        const UnarchiveOptions& options);
    [[nodiscard]] std::vector<ColumnChange> findChanges(const UnarchiveOptions& options);

    /// True if the object has an edit, including one that cannot be encoded.
    [[nodiscard]] bool isEdited(const UnarchiveOptions& options);

private:
    /// The state of one archive column.
    struct ArchiveState {
        ValueArchiver archiver;
        /// Empty, or the snapshot of a value that is equivalent to the row's cell. Comparing with it avoids
        /// archiving an unedited value.
        std::string snapshot;
    };

    /// The state that most records do not need.
    struct Extension {
        std::vector<ArchiveState> archives; ///< By Column::archiveIndex.
        std::string resizedRow = {};        ///< Unless it is empty, it replaces the inline row.
    };

    ObjectRecord(const Entity& objectEntity, Id loadedObject, RecordArena::Block& block,
                 std::size_t rowSize) noexcept
        : block_(block), inlineRowSize_(rowSize), entity(objectEntity), object(std::move(loadedObject)) {}

    [[nodiscard]] static std::unique_ptr<Extension> createExtension(const Table& table);
    [[nodiscard]] Extension& getExtension();
    void destroy() noexcept;

    RecordArena::Block& block_;
    const std::size_t inlineRowSize_;
    std::unique_ptr<Extension> extension_; ///< Its archivers must outlive `object`.
    std::uint32_t referenceCount_ = 1;

public:
    bool isRowMissing = false; ///< A delete rule or another store has removed the row.
    bool isUnused = false;     ///< The result of markUnusedRecords().
    const Entity& entity;
    const Id object;
};

/// Returns `Class with key 7`, for error messages.
[[nodiscard]] std::string describeRow(const Table& table, Cell key);

/// Calls `visit` with each loaded target of the references of `object`.
void forEachTarget(const Entity& entity, const Instance& object,
                   FunctionRef<void(const Column&, const Id&)> visit);

/// Sets every reference of `object` to nil, without notifying observers.
void clearReferences(const Entity& entity, Instance& object);

} // namespace carob::detail
