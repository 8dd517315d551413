/// \file
/// ChangeSet::write(), which turns changes into SQL statements.

#include "ChangeSet.h"

#include <format>

namespace carob::detail {
namespace {

/// Enlarges SQLite's page cache for the duration of a save that changes many rows. With the default 2 MB,
/// keys or indexed values in random order write and read a page for almost every row.
class PageCacheEnlargement {
public:
    explicit PageCacheEnlargement(Database& database)
        : database_(database),
          restoringSQL_(std::format("PRAGMA cache_size = {}", database.queryInteger("PRAGMA cache_size"))) {
        database.execute("PRAGMA cache_size = -65536"); // A negative size is in KiB.
    }
    PageCacheEnlargement(const PageCacheEnlargement&) = delete;
    PageCacheEnlargement& operator=(const PageCacheEnlargement&) = delete;
    ~PageCacheEnlargement() {
        try {
            database_.execute(restoringSQL_);
        } catch (const Error&) { // The cache size affects only memory use.
        }
    }

private:
    Database& database_;
    const std::string restoringSQL_;
};

class ChangeWriter {
public:
    explicit ChangeWriter(Database& database) noexcept : database_(database) {}

    /// References are written before the removals, so that delete rules see the current ones. Everything else
    /// is written after them, so that a removed row frees its key and its unique values.
    void write(ChangeSet& changes) {
        Transaction transaction(database_, Transaction::Mode::write);
        for (const ChangeSet::Update& update : changes.updates)
            checkForConflict(update);
        writeRows(changes, true);
        std::size_t removedCount = 0;
        const std::size_t deletionCount = database_.countDeletions([&] {
            for (const auto& [table, key] : changes.removals)
                removedCount += deleteRow(*table, Cell(key));
        });
        changes.hasCascaded = deletionCount != removedCount;
        writeRows(changes, false);
        try {
            transaction.commit();
        } catch (const Error& error) {
            if (error.code() == ErrorCode::validation)
                throwForeignKeyViolation();
            throw;
        }
    }

private:
    /// One statement for several rows saves about a third of SQLite's time for each. With SQLite's limit of
    /// 2,000 columns, this many rows stay below its limit of 32,766 arguments.
    static constexpr std::size_t insertionBatchSize = 16;

    enum class Purpose { selectRow, insertRow, insertBatch, deleteRow, deleteLinks, insertLink };

    /// Returns a statement that is bound to `arguments`. `subject` is the table, entity or column on which
    /// the result of `buildSQL` depends.
    Statement& bindStatement(Purpose purpose, const void* subject, std::span<const Cell> arguments,
                             FunctionRef<std::string()> buildSQL) {
        const std::pair key(purpose, subject);
        auto entry = statements_.find(key);
        if (entry == statements_.end())
            entry = statements_.try_emplace(key, database_, buildSQL()).first;
        entry->second.bind(arguments);
        return entry->second;
    }

    /// Returns 0 if the row does not exist, and otherwise 1.
    std::size_t deleteRow(const Table& table, Cell key) {
        bindStatement(Purpose::deleteRow, &table, std::array{key}, [&] {
            return std::format("DELETE FROM {} WHERE {} = ?", table.getName().quote(), table.quoteKey());
        }).step();
        return database_.getChangeCount();
    }

    void checkForConflict(const ChangeSet::Update& update) {
        const ObjectRecord& record = *update.record;
        const Table& table = *record.entity.table;
        const auto fail = [&](std::string_view cause, std::string keyPath = {}) {
            return Error(ErrorCode::conflict,
                         std::format("cannot save the {}: {}", describeRow(table, record.getKey()), cause),
                         {.file = database_.getPath(), .keyPath = std::move(keyPath)});
        };
        Statement& statement = bindStatement(Purpose::selectRow, &table, std::array{record.getKey()},
                                             [&] { return table.selectByKeySQL; });
        const std::string_view row = statement.step() ? statement.readRow() : std::string_view();
        statement.reset();
        if (row == record.getRow())
            return;
        if (row.empty() ||
            getCell(row, table.columns.size()) != getCell(record.getRow(), table.columns.size()))
            throw fail("it has been removed from the file");
        for (const ColumnChange& change : update.changes)
            if (getCell(row, change.index) != getCell(record.getRow(), change.index))
                throw fail("another store has changed this property",
                           table.columns[change.index].name.current);
    }

    void writeRows(const ChangeSet& changes, bool isBeforeRemovals) {
        for (const ChangeSet::Update& update : changes.updates)
            describeViolations([&] { updateRow(update, isBeforeRemovals); },
                               [&] { return update.record.get(); });
        for (std::span remaining(changes.insertions); !remaining.empty();) {
            const bool isBatch = startsWithBatch(remaining, isBeforeRemovals);
            const auto insertions = remaining.first(isBatch ? insertionBatchSize : 1);
            remaining = remaining.subspan(insertions.size());
            if (insertions.front().precedesRemovals == isBeforeRemovals)
                insertRows(insertions);
        }
    }

    bool startsWithBatch(std::span<const ChangeSet::Insertion> insertions, bool isBeforeRemovals) {
        const Entity& entity = insertions.front().record->entity;
        return insertions.size() >= insertionBatchSize &&
               std::ranges::all_of(insertions.first(insertionBatchSize),
                                   [&](const ChangeSet::Insertion& insertion) {
                                       return &insertion.record->entity == &entity &&
                                              insertion.precedesRemovals == isBeforeRemovals;
                                   }) &&
               !hasCustomTriggers(*entity.table);
    }

    /// The `OR FAIL` of a batch would override the conflict clauses in a trigger that a migration has
    /// created.
    bool hasCustomTriggers(const Table& table) {
        const auto [entry, isNew] = hasCustomTriggers_.try_emplace(&table);
        if (isNew)
            entry->second = database_.queryInteger("SELECT 1 FROM sqlite_schema WHERE type = 'trigger' AND "
                                                   "tbl_name = ? COLLATE NOCASE AND name NOT GLOB '*.* rule'",
                                                   splitRow(packText(table.getName().current))) != 0;
        return entry->second;
    }

    /// After a violation, `findRecord` returns the record that has caused it.
    template <class F, class G> void describeViolations(F step, G findRecord) try {
        step();
    } catch (const Error& error) {
        if (error.code() != ErrorCode::validation)
            throw;
        const ObjectRecord& record = *findRecord();
        throw Error(error.code(),
                    std::format("cannot save the {}, because it has a duplicate value: {}",
                                describeRow(*record.entity.table, record.getKey()), error.message()),
                    error.location());
    }

    /// Writes either the changed references or the other changed columns.
    void updateRow(const ChangeSet::Update& update, bool writesReferences) {
        const ObjectRecord& record = *update.record;
        const Table& table = *record.entity.table;
        updatedColumns_.clear();
        rowValues_.clear();
        for (const ColumnChange& change : update.changes) {
            const Column& column = table.columns[change.index];
            if (column.isReference() != writesReferences)
                continue;
            if (column.kind == ColumnKind::toMany) {
                writeLinks(record, column, splitRow(getCell(record.getRow(), change.index).getBytes()),
                           Cell(change.cell));
            } else {
                updatedColumns_.push_back(&column);
                rowValues_.emplace_back(change.cell);
            }
        }
        if (updatedColumns_.empty())
            return;
        // Preparing a statement for each row's own set of columns would cost more than it saves.
        constexpr std::size_t maxColumnSetCount = 64;
        if (updateStatements_.size() < maxColumnSetCount || updateStatements_.contains(updatedColumns_))
            return updateColumns(record, updatedColumns_, rowValues_);
        for (std::size_t index = 0; index < updatedColumns_.size(); ++index)
            updateColumns(record, {updatedColumns_[index]}, std::span(rowValues_).subspan(index, 1));
    }

    void updateColumns(const ObjectRecord& record, const std::vector<const Column*>& columns,
                       std::span<const Cell> values) {
        auto entry = updateStatements_.find(columns);
        if (entry == updateStatements_.end()) {
            const Table& table = *record.entity.table;
            std::string assignments;
            for (const Column* column : columns)
                assignments += (assignments.empty() ? "" : ", ") + column->name.quote() + " = ?";
            const std::string sql = std::format("UPDATE {} SET {} WHERE {} = ?", table.getName().quote(),
                                                assignments, table.quoteKey());
            entry = updateStatements_.try_emplace(columns, database_, sql).first;
        }
        arguments_.assign(values.begin(), values.end());
        arguments_.push_back(record.getKey());
        entry->second.bind(arguments_);
        entry->second.step();
    }

    /// Inserts one row or one batch.
    void insertRows(std::span<const ChangeSet::Insertion> insertions) {
        const Entity& entity = insertions.front().record->entity;
        arguments_.clear();
        for (const ChangeSet::Insertion& insertion : insertions) {
            RowCursor cursor(insertion.record->getRow());
            for (const EntityField& field : entity.fields)
                if (field.column->kind != ColumnKind::toMany)
                    arguments_.push_back(cursor.seekCell(field.index));
            arguments_.push_back(cursor.seekCell(entity.table->columns.size()));
        }
        const bool isBatch = insertions.size() > 1;
        Statement& statement =
            bindStatement(isBatch ? Purpose::insertBatch : Purpose::insertRow, &entity, arguments_,
                          [&] { return buildInsertSQL(entity, insertions.size()); });
        describeViolations(
            [&] { statement.step(); },
            [&] {
                return insertions[std::min(database_.getChangeCount(), insertions.size() - 1)].record.get();
            });
        if (!entity.table->hasReferences)
            return;
        for (const ChangeSet::Insertion& insertion : insertions)
            insertion.record->forEachReferenceCell([&](const EntityField& field, Cell cell) {
                if (field.column->kind == ColumnKind::toMany)
                    writeLinks(*insertion.record, *field.column, {}, cell);
            });
    }

    /// With `OR FAIL`, a batch needs no statement journal, and after a violation the change count is the
    /// index of the offending row. The transaction's rollback removes the preceding rows.
    static std::string buildInsertSQL(const Entity& entity, std::size_t rowCount) {
        std::string names;
        std::string placeholders;
        for (const EntityField& field : entity.fields)
            if (field.column->kind != ColumnKind::toMany) {
                names += field.column->name.quote() + ", ";
                placeholders += "?, ";
            }
        std::string sql = std::format("INSERT {}INTO {}({}{}) VALUES", rowCount > 1 ? "OR FAIL " : "",
                                      entity.table->getName().quote(), names, classColumn);
        for (std::size_t index = 0; index < rowCount; ++index)
            sql += (index == 0 ? "(" : ", (") + placeholders + "?)";
        return sql;
    }

    /// Keeps the links of the common prefix. Positions may have gaps where a delete rule has removed a link.
    void writeLinks(const ObjectRecord& record, const Column& column, const std::vector<Cell>& oldKeys,
                    Cell newCell) {
        const std::vector<Cell> newKeys = splitRow(newCell.getBytes());
        const auto prefixSize =
            static_cast<std::size_t>(std::ranges::mismatch(oldKeys, newKeys).in1 - oldKeys.begin());
        const auto quoteLinks = [&] { return record.entity.table->quoteLinkTable(column); };
        std::string position;
        if (prefixSize < oldKeys.size()) {
            appendInteger(position, static_cast<std::int64_t>(prefixSize));
            bindStatement(Purpose::deleteLinks, &column, std::array{record.getKey(), Cell(position)}, [&] {
                return std::format("DELETE FROM {0} WHERE owner = ?1 AND position >= (SELECT position "
                                   "FROM {0} WHERE owner = ?1 ORDER BY position LIMIT 1 OFFSET ?2)",
                                   quoteLinks());
            }).step();
        }
        if (prefixSize == newKeys.size())
            return;
        std::int64_t nextPosition =
            prefixSize == 0
                ? 0
                : database_.queryInteger(
                      std::format("SELECT max(position) + 1 FROM {} WHERE owner = ?", quoteLinks()),
                      std::array{record.getKey()});
        for (const Cell key : std::span(newKeys).subspan(prefixSize)) {
            position.clear();
            appendInteger(position, nextPosition++);
            bindStatement(Purpose::insertLink, &column, std::array{record.getKey(), Cell(position), key},
                          [&] { return std::format("INSERT INTO {} VALUES(?, ?, ?)", quoteLinks()); })
                .step();
        }
    }

    /// A failed commit leaves the transaction open, so the violation can still be located.
    void throwForeignKeyViolation() {
        for (const std::string& row :
             database_.query("SELECT c.\"table\", l.\"from\", c.parent FROM pragma_foreign_key_check AS c "
                             "JOIN pragma_foreign_key_list(c.\"table\") AS l ON l.id = c.fkid LIMIT 1")) {
            const std::vector<Cell> rowValues = splitRow(row);
            const bool isLink = rowValues[0].getBytes().contains('.');
            throw Error(
                ErrorCode::validation,
                std::format("cannot save: this property would refer to a removed {}",
                            rowValues[2].getBytes()),
                {.file = database_.getPath(),
                 .keyPath = isLink ? std::string(rowValues[0].getBytes())
                                   : std::format("{}.{}", rowValues[0].getBytes(), rowValues[1].getBytes())});
        }
    }

    Database& database_;
    std::map<std::pair<Purpose, const void*>, Statement> statements_;
    std::map<std::vector<const Column*>, Statement> updateStatements_;
    std::map<const Table*, bool> hasCustomTriggers_;
    std::vector<const Column*> updatedColumns_;
    std::vector<Cell> rowValues_;
    std::vector<Cell> arguments_;
};

} // namespace

void ChangeSet::write(Database& database) {
    constexpr std::size_t maxRowCountForDefaultCache = 500;
    std::optional<PageCacheEnlargement> enlargement;
    if (insertions.size() + updates.size() + removals.size() > maxRowCountForDefaultCache)
        enlargement.emplace(database);
    ChangeWriter(database).write(*this);
}

} // namespace carob::detail
