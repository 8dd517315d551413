#pragma once

#include "SQLite/Database.h"
#include "TableModel.h"

#include <carob/Store/StoreOptions.h>

#include <map>

namespace carob::detail {

/// Makes the file's tables hold everything that the declarations describe. It removes no column, class or
/// index, because a newer program may use them.
class TableMigration {
public:
    static void createMetadataTables(Database& database);

    /// Migrates `tables` in one transaction, which writes only if something differs. Where a newer program
    /// has renamed a table, a column or a class, the description gets the new name. Errors: typeMismatch,
    /// naming the column, if a stored value does not fit its new type.
    static void migrate(Database& database, const StoreOptions& options, std::span<Table* const> tables);

private:
    TableMigration(Database& database, const StoreOptions& options, bool canWrite);

    void run(std::span<Table* const> tables);
    void migrateTableName(Table& table);
    void migrateClasses(Table& table);
    void migrateColumnName(const Table& table, Column& column);
    void migrateColumn(const Table& table, const Column& column);
    void convertColumn(const Table& table, const Column& column);
    void validateValues(const Table& table, const Column& column);
    void migrateIndex(const Table& table, const Column& column);
    void migrateDeleteRule(const Table& table, const Column& column);

    /// If `name` is not in the file, follows the recorded renamings of it, or else calls `rename` with a
    /// former name that is. Classes and columns are in the scope of their table.
    void resolveName(std::string_view kind, std::string_view tableName, StoredName& name,
                     FunctionRef<bool(const std::string&)> exists,
                     FunctionRef<bool(const std::string&)> isDeclared,
                     FunctionRef<void(const std::string&)> rename);
    void dropDerivedObjects(const std::string& derivedName);
    [[nodiscard]] std::string defineColumn(const Column& column);
    [[nodiscard]] bool hasColumn(const Table& table, const std::string& name);
    [[nodiscard]] std::optional<std::string> findDefinition(const char* type, const std::string& name);

    /// Returns the first column of each row. The arguments and results are text.
    std::vector<std::string> queryText(const std::string& sql,
                                       std::initializer_list<std::string_view> arguments);
    void change(const std::string& sql, std::initializer_list<std::string_view> arguments = {});

    Database& database_;
    const StoreOptions& options_;
    const bool canWrite_;
    const bool isFileNewer_;
    std::map<const Table*, std::vector<std::string>> columnNames_; ///< A cache, which change() clears.
};

} // namespace carob::detail
