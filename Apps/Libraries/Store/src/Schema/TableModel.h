#pragma once

/// \file
/// The tables that class declarations describe.

#include "SQLite/PackedRow.h"

#include <carob/Runtime/Class.h>
#include <carob/Runtime/Type.h>
#include <carob/Store/StoreAttributes.h>

namespace carob::detail {

struct Table;

/// A name in the file, with the names that earlier versions of the program used.
struct StoredName {
    std::string current;
    std::vector<std::string> former = {};

    [[nodiscard]] std::string quote() const;
};

enum class ColumnKind { integer, real, text, data, date, uuid, archive, toOne, toMany };
enum class ReferenceKind { strong, weak, lazy };

/// One stored property. A to-many property has a link table instead of a column, but is selected like one.
struct Column {
    StoredName name;
    ColumnKind kind = ColumnKind::archive;
    const Type* type = nullptr;
    /// `type` without its `optional`, or for a to-many property its element type.
    const Type* valueType = nullptr;
    bool isSelfContained = false; ///< For the kind `archive`: the result of isSelfContainedType().
    bool isIndexed = false;
    bool isUnique = false;

    // For references.
    ReferenceKind referenceKind = ReferenceKind::strong;
    DeleteRule deleteRule = DeleteRule::nullify;
    Class targetClass = {};
    Table* target = nullptr;

    std::string defaultCell = {};
    std::size_t archiveIndex = 0; ///< Counts the table's columns of kind `archive`.

    [[nodiscard]] bool isReference() const noexcept { return kind >= ColumnKind::toOne; }
    [[nodiscard]] bool isOptional() const noexcept { return kind < ColumnKind::archive && type != valueType; }
};

/// The most common types of members, whose cells hold their values without conversion.
enum class NativeType : std::uint8_t { none, boolean, int32, int64, real, string };

struct EntityField {
    const Member* member;
    const Column* column;
    std::size_t index;     ///< Of the column in its table, and of its cell in a row.
    NativeType nativeType; ///< `none` for an Atomic member, which is read under its lock.
};

/// A class whose objects are rows of a table.
struct Entity {
    Class modelClass;
    StoredName name;
    Table* table = nullptr;
    const Entity* superclass = nullptr;   ///< Null for the class that declares the primary key.
    std::vector<EntityField> fields = {}; ///< In column order, so the first is the primary key.

    [[nodiscard]] const EntityField* findField(std::string_view key) const noexcept;
};

/// A class with a primary key, and its subclasses. A row has a cell for each column, then the name of its
/// class, which is NULL for the first entity.
struct Table {
    /// Describes `rootClass` and its subclasses, but does not set the columns' `target` or `defaultCell`.
    /// Errors: invalidArgument for a declaration that cannot be stored.
    explicit Table(Class rootClass);
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;

    [[nodiscard]] const StoredName& getName() const noexcept { return entities.front().name; }
    [[nodiscard]] const EntityField& getKeyField() const noexcept { return entities.front().fields.front(); }
    [[nodiscard]] std::string quoteKey() const { return columns.front().name.quote(); }

    /// The name of the link table of a to-many `column`, or of the index of another.
    [[nodiscard]] std::string getDerivedName(std::string_view columnName) const;
    [[nodiscard]] std::string quoteLinkTable(const Column& column) const;

    /// Errors: unsupported if the class was registered after the table was described.
    [[nodiscard]] const Entity& getEntity(Class modelClass) const;

    std::vector<Column> columns;  ///< The first is the primary key.
    std::vector<Entity> entities; ///< Superclasses precede their subclasses.
    std::size_t archiveCount = 0;
    bool hasReferences = false;
    std::size_t index = 0; ///< Counts the tables of a store.

    std::string rowExpressions; ///< The comma-separated SQL expressions for the cells of a row of `t0`.

    /// `SELECT <a row> FROM <table> AS t0`, and the same for the row whose key is the argument.
    std::string selectSQL;
    std::string selectByKeySQL;
};

/// The name of the column that holds a row's class.
inline constexpr std::string_view classColumn = "\"$class\"";

/// Returns the class that declares the primary key of `modelClass`, or nil if it has none.
[[nodiscard]] Class findRootClass(Class modelClass);

} // namespace carob::detail
