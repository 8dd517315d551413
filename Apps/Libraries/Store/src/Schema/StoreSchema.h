#pragma once

#include "SQLite/Database.h"
#include "TableModel.h"

#include <carob/Store/StoreOptions.h>

#include <deque>
#include <map>

namespace carob::detail {

/// Opens a store's file, and describes and migrates each table when the program first uses its class.
class StoreSchema {
public:
    /// Creates or validates the file, and runs the migration step.
    StoreSchema(Database& database, StoreOptions options);

    /// Errors: invalidArgument if the class has no primary key; typeMismatch if migrating would lose data.
    const Entity& getEntity(Class modelClass);

    /// Returns the entity for a row's class cell. An unknown class is read as its nearest known superclass.
    const Entity& resolveClass(const Table& table, Cell className);

    [[nodiscard]] Database& getDatabase() const noexcept { return database_; }
    [[nodiscard]] const StoreOptions& getOptions() const noexcept { return options_; }
    [[nodiscard]] const std::deque<Table>& getTables() const noexcept { return tables_; }

private:
    void validateFormat();
    void enableWriteAheadLog();
    void upgradeFile();
    Table& describeTable(Class rootClass);
    void prepareTables(std::size_t firstIndex);

    Database& database_;
    const StoreOptions options_;
    std::deque<Table> tables_;
    std::unordered_map<Class, const Entity*> entities_;
    std::map<std::pair<const Table*, std::string>, const Entity*> resolvedClasses_;
};

} // namespace carob::detail
