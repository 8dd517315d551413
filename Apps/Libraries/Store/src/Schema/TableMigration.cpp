#include "TableMigration.h"

#include "CellCoding.h"

#include <carob/Foundation/Data.h>
#include <carob/Runtime/detail/AnyValue.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace carob::detail {
namespace {

/// Ends the first pass, which holds no write lock, at the first difference.
struct WriteLockRequired : std::exception {};

/// A real has no declared type, because REAL affinity drops the sign of zero. INT is not INTEGER, so that as
/// a primary key it can hold the blobs of large unsigned values.
std::string_view getSQLType(const Column& column) {
    switch (column.kind) {
    case ColumnKind::integer:
        return *column.valueType == typeOf<std::uint64_t>() ||
                       *column.valueType == typeOf<unsigned long long>()
                   ? "INT"
                   : "INTEGER";
    case ColumnKind::real: return "";
    case ColumnKind::date: return "REAL";
    case ColumnKind::text:
    case ColumnKind::uuid: return "TEXT";
    case ColumnKind::data:
    case ColumnKind::archive: return "BLOB";
    default: return getSQLType(column.target->columns.front());
    }
}

/// What a stored value denotes, beyond what its cell shows. Values with different units cannot be converted.
std::string describeUnit(const Column& column) {
    const Type& type = *column.valueType;
    if (column.isReference())
        return std::format("{} {}", column.kind == ColumnKind::toOne ? "reference to" : "references to",
                           column.target->getName().current);
    if (column.kind == ColumnKind::archive)
        return "archive";
    if (column.kind == ColumnKind::date)
        return "1/1 s since 2001";
    if (type.kind != TypeKind::timePoint && type.kind != TypeKind::duration)
        return "";
    return std::format("{}/{} s{}", type.period.numerator, type.period.denominator,
                       type.kind == TypeKind::timePoint ? " since 1970" : "");
}

std::string formatLiteral(Cell cell) {
    if (cell.getType() == CellType::real)
        return std::isinf(cell.getReal()) ? (cell.getReal() > 0 ? "9e999" : "-9e999")
                                          : std::format("{:#.17g}", cell.getReal());
    if (cell.getType() < CellType::text)
        return cell.describe();
    if (cell.getType() == CellType::blob || cell.getBytes().contains('\0'))
        return cell.getType() == CellType::blob
                   ? std::format("x'{}'", Data(cell.getBytes()).hex())
                   : std::format("(CAST(x'{}' AS TEXT))", Data(cell.getBytes()).hex());
    std::string literal = "'";
    for (const char character : cell.getBytes())
        literal.append(character == '\'' ? 2 : 1, character);
    return literal + '\'';
}

std::string formatForeignKey(const Table& target) {
    return std::format("{} REFERENCES {} DEFERRABLE INITIALLY DEFERRED", getSQLType(target.columns.front()),
                       target.getName().quote());
}

std::string packTexts(std::initializer_list<std::string_view> texts) {
    std::string row;
    for (const std::string_view text : texts)
        appendBytes(row, CellType::text, text);
    return row;
}

} // namespace

void TableMigration::createMetadataTables(Database& database) {
    database.execute("CREATE TABLE carob_classes(table_name TEXT, name TEXT, superclass TEXT, PRIMARY "
                     "KEY(table_name, name)) WITHOUT ROWID");
    database.execute("CREATE TABLE carob_columns(table_name TEXT, name TEXT, type TEXT, unit TEXT, PRIMARY "
                     "KEY(table_name, name)) WITHOUT ROWID");
    database.execute("CREATE TABLE carob_renamings(table_name TEXT, kind TEXT, name TEXT, new_name TEXT, "
                     "PRIMARY KEY(table_name, kind, name)) WITHOUT ROWID");
}

void TableMigration::migrate(Database& database, const StoreOptions& options,
                             std::span<Table* const> tables) {
    try {
        const Transaction transaction(database, Transaction::Mode::read);
        TableMigration(database, options, false).run(tables);
    } catch (const WriteLockRequired&) {
        Transaction transaction(database, Transaction::Mode::write);
        TableMigration(database, options, true).run(tables);
        transaction.commit();
    }
}

TableMigration::TableMigration(Database& database, const StoreOptions& options, bool canWrite)
    : database_(database), options_(options), canWrite_(canWrite),
      isFileNewer_(database.queryInteger("SELECT version FROM carob_model") > options.version) {}

/// Each step needs the final names of all tables, and a trigger needs the tables that it mentions.
void TableMigration::run(std::span<Table* const> tables) {
    for (Table* table : tables)
        migrateTableName(*table);
    for (Table* table : tables) {
        for (Column& column : table->columns)
            migrateColumnName(*table, column);
        migrateClasses(*table);
    }
    for (const Table* table : tables)
        for (const Column& column : table->columns) {
            migrateColumn(*table, column);
            migrateIndex(*table, column);
        }
    for (const Table* table : tables)
        for (const Column& column : table->columns)
            if (column.isReference())
                migrateDeleteRule(*table, column);
}

void TableMigration::resolveName(std::string_view kind, std::string_view tableName, StoredName& name,
                                 FunctionRef<bool(const std::string&)> exists,
                                 FunctionRef<bool(const std::string&)> isDeclared,
                                 FunctionRef<void(const std::string&)> rename) {
    if (exists(name.current))
        return;
    for (const std::string& former : name.former)
        if (exists(former) && !isDeclared(former)) {
            rename(former);
            change("UPDATE carob_renamings SET new_name = ?4 WHERE table_name = ?1 AND kind = ?2 AND "
                   "new_name = ?3",
                   {tableName, kind, former, name.current});
            return change("REPLACE INTO carob_renamings VALUES(?, ?, ?, ?)",
                          {tableName, kind, former, name.current});
        }
    for (const std::string& newName :
         queryText("SELECT new_name FROM carob_renamings WHERE table_name = ? AND kind = ? AND name = ?",
                   {tableName, kind, name.current}))
        if (exists(newName) && !isDeclared(newName))
            name.current = newName;
}

void TableMigration::migrateTableName(Table& table) {
    StoredName& name = table.entities.front().name;
    const auto exists = [&](const std::string& candidate) {
        return findDefinition("table", candidate).has_value();
    };
    resolveName(
        "table", "", name, exists, [](const std::string&) { return false; },
        [&](const std::string& former) {
            change(std::format("ALTER TABLE {} RENAME TO {}", quoteIdentifier(former), name.quote()));
            for (const std::string& column :
                 queryText("SELECT name FROM carob_columns WHERE table_name = ?", {former})) {
                const std::string oldName = std::format("{}.{}", former, column);
                dropDerivedObjects(oldName);
                if (exists(oldName))
                    change(std::format("ALTER TABLE {} RENAME TO {}", quoteIdentifier(oldName),
                                       quoteIdentifier(table.getDerivedName(column))));
            }
            for (const char* metadata : {"carob_classes", "carob_columns", "carob_renamings"})
                change(std::format("UPDATE {} SET table_name = ? WHERE table_name = ?", metadata),
                       {name.current, former});
            change("UPDATE carob_classes SET superclass = ?1 WHERE table_name = ?1 AND superclass = ?2",
                   {name.current, former});
            for (const char* prefix : {"reference to ", "references to "})
                change("UPDATE carob_columns SET unit = ? WHERE unit = ?",
                       {prefix + name.current, prefix + former});
        });
    if (exists(name.current))
        return;
    const Column& key = table.columns.front();
    change(std::format("CREATE TABLE {}({} {} PRIMARY KEY NOT NULL, {} TEXT)", name.quote(), key.name.quote(),
                       getSQLType(key), classColumn));
    change("DELETE FROM carob_columns WHERE table_name = ?", {name.current});
}

void TableMigration::migrateClasses(Table& table) {
    const std::string& tableName = table.getName().current;
    const auto readSuperclass = [&](const std::string& name) {
        return queryText("SELECT superclass FROM carob_classes WHERE table_name = ? AND name = ?",
                         {tableName, name});
    };
    const auto isDeclared = [&](const std::string& name) {
        return std::ranges::any_of(table.entities,
                                   [&](const Entity& entity) { return entity.name.current == name; });
    };
    for (Entity& entity : table.entities) {
        if (!entity.superclass)
            continue;
        StoredName& name = entity.name;
        resolveName(
            "class", tableName, name,
            [&](const std::string& candidate) { return !readSuperclass(candidate).empty(); }, isDeclared,
            [&](const std::string& former) {
                change(
                    std::format("UPDATE {0} SET {1} = ? WHERE {1} = ?", table.getName().quote(), classColumn),
                    {name.current, former});
                for (const char* column : {"name", "superclass"})
                    change(std::format("UPDATE carob_classes SET {0} = ? WHERE table_name = ? AND {0} = ?",
                                       column),
                           {name.current, tableName, former});
            });
        // An unknown recorded superclass is one that a newer program has inserted.
        const std::vector<std::string> recorded = readSuperclass(name.current);
        if (recorded.empty() || (recorded[0] != entity.superclass->name.current && isDeclared(recorded[0])))
            change("REPLACE INTO carob_classes VALUES(?, ?, ?)",
                   {tableName, name.current, entity.superclass->name.current});
    }
}

void TableMigration::migrateColumnName(const Table& table, Column& column) {
    const std::string& tableName = table.getName().current;
    const auto isDeclared = [&](const std::string& name) {
        return std::ranges::any_of(table.columns,
                                   [&](const Column& each) { return each.name.current == name; });
    };
    resolveName(
        "column", tableName, column.name, [&](const std::string& name) { return hasColumn(table, name); },
        isDeclared,
        [&](const std::string& former) {
            const std::string oldName = table.getDerivedName(former);
            dropDerivedObjects(oldName);
            if (findDefinition("table", oldName))
                change(std::format("ALTER TABLE {} RENAME TO {}", quoteIdentifier(oldName),
                                   table.quoteLinkTable(column)));
            else
                change(std::format("ALTER TABLE {} RENAME COLUMN {} TO {}", table.getName().quote(),
                                   quoteIdentifier(former), column.name.quote()));
            change("UPDATE OR REPLACE carob_columns SET name = ? WHERE table_name = ? AND name = ?",
                   {column.name.current, tableName, former});
        });
}

void TableMigration::migrateColumn(const Table& table, const Column& column) {
    const std::string& tableName = table.getName().current;
    const std::string& name = column.name.current;
    const std::string typeName = column.isReference() ? "" : column.type->name();
    const std::string unit = describeUnit(column);
    const bool isKey = &column == &table.columns.front();
    if (isKey &&
        queryText("SELECT name FROM pragma_table_info(?) WHERE pk AND name = ?", {tableName, name}).empty())
        throw Error(ErrorCode::typeMismatch,
                    "the file has another primary key; use FormerName or a migration step",
                    {.file = database_.getPath(), .keyPath = table.getDerivedName(name)});
    if (!hasColumn(table, name)) {
        dropDerivedObjects(table.getDerivedName(name));
        change(
            column.kind != ColumnKind::toMany
                ? std::format("ALTER TABLE {} ADD COLUMN {}", table.getName().quote(), defineColumn(column))
                : std::format(
                      "CREATE TABLE {}(owner {} REFERENCES {} ON DELETE CASCADE DEFERRABLE INITIALLY "
                      "DEFERRED, position INTEGER, target {}, PRIMARY KEY(owner, position)) WITHOUT ROWID",
                      table.quoteLinkTable(column), getSQLType(table.columns.front()),
                      table.getName().quote(), formatForeignKey(*column.target)));
    } else {
        const auto read = [&](const char* property) {
            return queryText(
                std::format("SELECT {} FROM carob_columns WHERE table_name = ? AND name = ?", property),
                {tableName, name});
        };
        const std::vector<std::string> oldUnit = read("unit");
        if (oldUnit == std::vector{unit} && read("type") == std::vector{typeName})
            return;
        if (!oldUnit.empty() && oldUnit[0] != unit)
            throw Error(ErrorCode::typeMismatch,
                        std::format("the column holds {}, and cannot become {} without a migration step",
                                    oldUnit[0].empty() ? read("type")[0] : oldUnit[0],
                                    unit.empty() ? typeName : unit),
                        {.file = database_.getPath(), .keyPath = table.getDerivedName(name)});
        if (!column.isReference()) {
            validateValues(table, column);
            // An older program only needs to read the values, and leaves the newer type in the file.
            if (isFileNewer_)
                return;
            convertColumn(table, column);
        }
    }
    change("REPLACE INTO carob_columns VALUES(?, ?, ?, ?)", {tableName, name, typeName, unit});
}

/// Replaces a column whose affinity or default does not suit its new type.
void TableMigration::convertColumn(const Table& table, const Column& column) {
    const std::string oldType = queryText("SELECT type FROM pragma_table_info(?) WHERE name = ?",
                                          {table.getName().current, column.name.current})
                                    .at(0);
    if (&column == &table.columns.front()) {
        if (oldType != getSQLType(column) && (oldType != "INT" || getSQLType(column) != "INTEGER"))
            throw Error(ErrorCode::typeMismatch,
                        std::format("a primary key of SQL type {} cannot become {} without a migration step",
                                    oldType, column.type->name()),
                        {.file = database_.getPath(), .keyPath = table.getDerivedName(column.name.current)});
        return;
    }
    const std::string quotedTable = table.getName().quote();
    dropDerivedObjects(table.getDerivedName(column.name.current));
    change(std::format("ALTER TABLE {} RENAME COLUMN {} TO \"$old\"", quotedTable, column.name.quote()));
    change(std::format("ALTER TABLE {} ADD COLUMN {}", quotedTable, defineColumn(column)));
    change(std::format("UPDATE {} SET {} = \"$old\"", quotedTable, column.name.quote()));
    change(std::format("ALTER TABLE {} DROP COLUMN \"$old\"", quotedTable));
}

void TableMigration::validateValues(const Table& table, const Column& column) {
    for (Statement statement(database_, std::format("SELECT {}, {} FROM {}", column.name.quote(),
                                                    table.quoteKey(), table.getName().quote()));
         statement.step();) {
        const std::string_view row = statement.readRow();
        try {
            ValueArchiver archiver;
            decodeCell(Cell(row), column, AnyValue(*column.type).get(), options_.unarchiving, &archiver);
        } catch (const Error& error) {
            throw Error(ErrorCode::typeMismatch,
                        std::format("changing the column's type would lose data in the row with key {}: {}",
                                    getCell(row, 1).describe(), error.what()),
                        {.file = database_.getPath(), .keyPath = table.getDerivedName(column.name.current)});
        }
    }
}

/// A reference is always indexed, because removing its target must find it.
void TableMigration::migrateIndex(const Table& table, const Column& column) {
    if (&column == &table.columns.front() || !(column.isIndexed || column.isUnique || column.isReference()))
        return;
    const std::string name =
        table.getDerivedName(column.name.current) + (column.isUnique ? " unique" : " index");
    if (findDefinition("index", name))
        return;
    if (column.kind == ColumnKind::toMany)
        return change(std::format("CREATE INDEX {} ON {}(target)", quoteIdentifier(name),
                                  table.quoteLinkTable(column)));
    // The rows of classes that lack the property all have its default, so that value is unique only among the
    // others.
    std::string condition;
    if (column.isUnique &&
        !std::ranges::contains(table.entities.front().fields, &column, &EntityField::column)) {
        for (const Entity& entity : table.entities)
            if (std::ranges::contains(entity.fields, &column, &EntityField::column))
                condition +=
                    (condition.empty() ? "" : ", ") + formatLiteral(Cell(packText(entity.name.current)));
        condition = std::format(" WHERE {} IN ({}) OR {} IS NOT {}", classColumn, condition,
                                column.name.quote(), formatLiteral(Cell(column.defaultCell)));
    }
    change(std::format("CREATE {}INDEX {} ON {}({}){}", column.isUnique ? "UNIQUE " : "",
                       quoteIdentifier(name), table.getName().quote(), column.name.quote(), condition));
}

/// A rule is a trigger, which unlike a foreign key action can be changed, and applies in other SQLite clients
/// too. `deny` has none, so the foreign key fails at the commit.
void TableMigration::migrateDeleteRule(const Table& table, const Column& column) {
    const std::string name = table.getDerivedName(column.name.current) + " rule";
    const std::string removedKey = "OLD." + column.target->quoteKey();
    const bool isNullified = column.deleteRule == DeleteRule::nullify;
    std::string action;
    if (column.kind == ColumnKind::toOne)
        action = isNullified ? std::format("UPDATE {0} SET {1} = NULL WHERE {1} = {2}",
                                           table.getName().quote(), column.name.quote(), removedKey)
                             : std::format("DELETE FROM {} WHERE {} = {}", table.getName().quote(),
                                           column.name.quote(), removedKey);
    else
        action =
            isNullified
                ? std::format("DELETE FROM {} WHERE target = {}", table.quoteLinkTable(column), removedKey)
                : std::format("DELETE FROM {} WHERE {} IN (SELECT owner FROM {} WHERE target = {})",
                              table.getName().quote(), table.quoteKey(), table.quoteLinkTable(column),
                              removedKey);
    std::optional<std::string> expected;
    if (column.deleteRule != DeleteRule::deny)
        expected = std::format("CREATE TRIGGER {} AFTER DELETE ON {} BEGIN {}; END", quoteIdentifier(name),
                               column.target->getName().quote(), action);
    if (isFileNewer_ || findDefinition("trigger", name) == expected)
        return;
    change("DROP TRIGGER IF EXISTS " + quoteIdentifier(name));
    if (expected)
        change(*expected);
}

void TableMigration::dropDerivedObjects(const std::string& derivedName) {
    change("DROP TRIGGER IF EXISTS " + quoteIdentifier(derivedName + " rule"));
    for (const char* suffix : {" index", " unique"})
        change("DROP INDEX IF EXISTS " + quoteIdentifier(derivedName + suffix));
}

std::string TableMigration::defineColumn(const Column& column) {
    if (column.isReference())
        return std::format("{} {}", column.name.quote(), formatForeignKey(*column.target));
    return std::format("{} {} DEFAULT {}", column.name.quote(), getSQLType(column),
                       formatLiteral(Cell(column.defaultCell)));
}

bool TableMigration::hasColumn(const Table& table, const std::string& name) {
    std::vector<std::string>& names = columnNames_[&table];
    if (names.empty())
        names = queryText("SELECT name FROM pragma_table_info(?)", {table.getName().current});
    return std::ranges::contains(names, name) || findDefinition("table", table.getDerivedName(name));
}

std::optional<std::string> TableMigration::findDefinition(const char* type, const std::string& name) {
    std::vector<std::string> definitions =
        queryText("SELECT sql FROM sqlite_schema WHERE type = ? AND name = ?", {type, name});
    return definitions.empty() ? std::nullopt : std::optional(std::move(definitions[0]));
}

std::vector<std::string> TableMigration::queryText(const std::string& sql,
                                                   std::initializer_list<std::string_view> arguments) {
    std::vector<std::string> texts;
    for (const std::string& row : database_.query(sql, splitRow(packTexts(arguments))))
        texts.emplace_back(Cell(row).getType() == CellType::text ? Cell(row).getBytes() : "");
    return texts;
}

void TableMigration::change(const std::string& sql, std::initializer_list<std::string_view> arguments) {
    if (!canWrite_)
        throw WriteLockRequired();
    columnNames_.clear();
    database_.execute(sql, splitRow(packTexts(arguments)));
}

} // namespace carob::detail
