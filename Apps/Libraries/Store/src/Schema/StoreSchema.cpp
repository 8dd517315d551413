#include "StoreSchema.h"

#include "CellCoding.h"
#include "TableMigration.h"

#include <carob/Foundation/Equality.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>
#include <carob/Runtime/detail/IvarAccess.h>

#include <format>
#include <thread>

namespace carob {
namespace detail {
namespace {

constexpr int storeApplicationId = 0x43726F62; // "Crob"
constexpr int storeFormatVersion = 1;

const std::string readModelVersionSQL = "SELECT version FROM carob_model";

/// A column's default is the value that a new object has, in the first class that can be instantiated.
void computeDefaults(Table& table) {
    for (const Entity& entity : table.entities) {
        const Id object = entity.modelClass.canInstantiate() ? entity.modelClass.instantiate() : Id();
        for (const EntityField& field : entity.fields)
            if (Column& column = table.columns[field.index];
                column.defaultCell.empty() && !column.isReference() && !object.isNil())
                encodeCell(column.defaultCell, column,
                           IvarReader(*Receiver(object).instance(), *field.member).get());
    }
    for (Column& column : table.columns)
        if (column.defaultCell.empty())
            encodeCell(column.defaultCell, column, AnyValue(*column.type).get());
}

void buildSelectStatements(Table& table) {
    std::string sql;
    for (const Column& column : table.columns)
        sql += column.kind != ColumnKind::toMany
                   ? std::format("t0.{}, ", column.name.quote())
                   : std::format("(SELECT carob_pack(target) FROM (SELECT target FROM {} WHERE owner = t0.{} "
                                 "ORDER BY position)), ",
                                 table.quoteLinkTable(column), table.quoteKey());
    table.rowExpressions = std::format("{}t0.{}", sql, classColumn);
    table.selectSQL = std::format("SELECT {} FROM {} AS t0", table.rowExpressions, table.getName().quote());
    table.selectByKeySQL = std::format("{} WHERE t0.{} = ?", table.selectSQL, table.quoteKey());
}

} // namespace

StoreSchema::StoreSchema(Database& database, StoreOptions options)
    : database_(database), options_(std::move(options)) {
    validateFormat();
    database_.execute("PRAGMA synchronous = FULL");
    database_.execute("PRAGMA recursive_triggers = ON");
    const bool isNew = database_.queryInteger("PRAGMA application_id") == 0;
    if (isNew)
        enableWriteAheadLog();
    if (isNew || database_.queryInteger(readModelVersionSQL) < options_.version)
        upgradeFile();
}

void StoreSchema::validateFormat() {
    const Transaction transaction(database_, Transaction::Mode::read);
    const std::int64_t applicationId = database_.queryInteger("PRAGMA application_id");
    if (applicationId != storeApplicationId &&
        (applicationId != 0 || database_.queryInteger("SELECT count(*) FROM sqlite_schema") != 0))
        throw Error(ErrorCode::syntax, "the file is an SQLite database, but not an object store",
                    {.file = database_.getPath()});
    if (const std::int64_t version = database_.queryInteger("PRAGMA user_version");
        version > storeFormatVersion)
        throw Error(ErrorCode::unsupported,
                    std::format("the store has format version {}, and this release reads up to {}", version,
                                storeFormatVersion),
                    {.file = database_.getPath()});
}

/// SQLite does not apply the busy timeout when several connections change the journal mode at once.
void StoreSchema::enableWriteAheadLog() {
    for (const auto startTime = std::chrono::steady_clock::now();;
         std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
        try {
            return database_.execute("PRAGMA journal_mode = WAL");
        } catch (const Error& error) {
            if (error.code() != ErrorCode::timedOut ||
                std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now() - startTime) >=
                    options_.busyTimeout)
                throw;
        }
    }
}

/// Another process may have done the same since the caller checked, so this checks again under the lock.
void StoreSchema::upgradeFile() {
    Transaction transaction(database_, Transaction::Mode::write);
    if (database_.queryInteger("PRAGMA application_id") == 0) {
        database_.execute(std::format("PRAGMA application_id = {}", storeApplicationId));
        database_.execute(std::format("PRAGMA user_version = {}", storeFormatVersion));
        database_.execute("CREATE TABLE carob_model(version INTEGER NOT NULL)");
        database_.execute(std::format("INSERT INTO carob_model VALUES({})", options_.version));
        TableMigration::createMetadataTables(database_);
    }
    if (const std::int64_t version = database_.queryInteger(readModelVersionSQL);
        version < options_.version) {
        StoreMigration migration(*this, static_cast<int>(version));
        if (options_.migrate)
            options_.migrate(migration);
        database_.execute(std::format("UPDATE carob_model SET version = {}", options_.version));
    }
    transaction.commit();
}

const Entity& StoreSchema::getEntity(Class modelClass) {
    if (const auto cached = entities_.find(modelClass); cached != entities_.end())
        return *cached->second;
    const Class rootClass = findRootClass(modelClass);
    if (!rootClass)
        throw Error(ErrorCode::invalidArgument,
                    std::format("cannot store {}: no property of it is a PrimaryKey", modelClass.name()),
                    {.file = database_.getPath()});
    const std::size_t tableCount = tables_.size();
    try {
        const Table& table = describeTable(rootClass);
        const Entity& entity = table.getEntity(modelClass);
        prepareTables(tableCount);
        return *(entities_[modelClass] = &entity);
    } catch (...) {
        while (tables_.size() > tableCount)
            tables_.pop_back();
        throw;
    }
}

/// Also describes the tables that it refers to.
Table& StoreSchema::describeTable(Class rootClass) {
    for (Table& table : tables_)
        if (table.entities.front().modelClass == rootClass)
            return table;
    Table& table = tables_.emplace_back(rootClass);
    table.index = tables_.size() - 1;
    for (const Table& other : tables_)
        if (&other != &table && other.getName().current == table.getName().current)
            throw Error(ErrorCode::duplicateClass,
                        std::format("{} and {} both use the table {}",
                                    other.entities.front().modelClass.name(), rootClass.name(),
                                    table.getName().quote()),
                        {.file = database_.getPath()});
    for (Column& column : table.columns)
        if (column.isReference())
            column.target = &describeTable(findRootClass(column.targetClass));
    computeDefaults(table);
    return table;
}

void StoreSchema::prepareTables(std::size_t firstIndex) {
    if (firstIndex == tables_.size())
        return;
    std::vector<Table*> added;
    for (std::size_t index = firstIndex; index < tables_.size(); ++index)
        added.push_back(&tables_[index]);
    TableMigration::migrate(database_, options_, added);
    for (Table* table : added)
        buildSelectStatements(*table);
}

const Entity& StoreSchema::resolveClass(const Table& table, Cell className) {
    if (className.getType() != CellType::text)
        return table.entities.front();
    for (const Entity& entity : table.entities)
        if (entity.name.current == className.getBytes())
            return entity;
    const Entity*& resolved = resolvedClasses_[{&table, std::string(className.getBytes())}];
    if (resolved)
        return *resolved;
    const std::string arguments = packText(table.getName().current) + std::string(className.getPacked());
    for (const std::string& ancestor :
         database_.query("WITH RECURSIVE chain(name) AS (VALUES(?2) UNION SELECT superclass FROM "
                         "carob_classes JOIN chain USING(name) WHERE table_name = ?1) SELECT name FROM chain",
                         splitRow(arguments)))
        for (const Entity& entity : table.entities)
            if (ancestor == packText(entity.name.current))
                return *(resolved = &entity);
    return *(resolved = &table.entities.front());
}

} // namespace detail

void StoreMigration::execute(const std::string& sql, const std::vector<Id>& arguments) {
    using detail::CellType;
    std::string row;
    for (const Id& argument : arguments) {
        if (argument.isNil() || argument.is<Null>())
            detail::appendNull(row);
        else if (argument.is<String>())
            detail::appendBytes(row, CellType::text, argument.as<std::string>());
        else if (argument.is<Data>())
            detail::appendBytes(row, CellType::blob, argument.as<Data>().view());
        else if (argument.as<Number>().isFloatingPoint())
            detail::appendReal(row, argument.as<double>());
        else
            detail::appendInteger(row, argument.as<std::int64_t>());
    }
    schema_.getDatabase().execute(sql, detail::splitRow(row));
}

void StoreMigration::updateSchemaOf(Class modelClass) {
    schema_.getEntity(modelClass);
}

} // namespace carob
