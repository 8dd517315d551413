#pragma once

#include "ObjectCache.h"

#include <carob/Runtime/detail/AnyValue.h>

namespace carob::detail {

/// Turns rows into objects, together with everything that they refer to. It reads one snapshot of the file.
/// If it is destroyed before finish() has loaded every reference, it removes the objects that it has created.
class ObjectLoader {
public:
    /// What happens to the properties of an object that is already loaded.
    enum class Update { uneditedProperties, uneditedReferences, allProperties };

    /// With `needsTransaction` false, the caller must run only one statement.
    explicit ObjectLoader(ObjectCache& cache, Update update = Update::uneditedProperties,
                          bool needsTransaction = true);
    ObjectLoader(const ObjectLoader&) = delete;
    ObjectLoader& operator=(const ObjectLoader&) = delete;
    ~ObjectLoader();

    /// Returns the record for a row of Table::selectSQL. The reference is valid until finish(), after which
    /// its object is complete.
    const ObjectRecord& addRow(const Table& table, std::string_view row);

    /// Reads the row with that `key` and adds it. Returns nil if there is none.
    Id addKey(const Table& table, Cell key);

    /// Loads the references, ends the transaction, and then updates loaded objects, which runs their
    /// observers.
    void finish();

private:
    struct Assignment {
        RecordPointer record;
        const EntityField* field;
        ColumnChange change;
        AnyValue value = {};
        ValueArchiver archiver = {};
    };

    /// Distinct primary keys.
    class KeySet {
    public:
        void add(Cell key);

        /// The cells refer to this set.
        [[nodiscard]] std::vector<Cell> listKeys() const;

    private:
        RowList keys_;
        ElementIndex index_;
    };

    /// The records of a table from `firstIndex` on, which this loader has created.
    struct CreatedRange {
        RecordTable* records;
        std::size_t firstIndex;
        bool hasReferences;
    };

    const ObjectRecord& createRecord(RecordTable& records, const Entity& entity, std::string_view row);
    void loadField(ObjectRecord& record, const EntityField& field, Cell cell);
    [[noreturn]] void throwDecodingError(Error& error, const ObjectRecord& record,
                                         const EntityField& field) const;
    void decodeCreatedReferences();
    void applyAssignments();
    void planUpdates(ObjectRecord& record, std::string_view row);
    void requestTargets(const Column& column, Cell cell);
    void loadRequestedTargets();
    void decodeField(const ObjectRecord& record, const EntityField& field, Cell cell, void* value,
                     ValueArchiver* archiver);
    void decodeReferences(const Column& column, Cell cell, void* value);

    ObjectCache& cache_;
    const Update update_;
    std::optional<Transaction> transaction_;
    bool isLoading_ = true;
    std::vector<CreatedRange> created_;
    std::vector<Assignment> assignments_;
    std::map<const Table*, KeySet> requestedKeys_;
};

/// Stores `value` in a member of `object`, and notifies the object's observers. `didStore` runs before they
/// do.
void assignMember(Instance& object, const Member& member, AnyValue& value, FunctionRef<void()> didStore);

/// Loads or updates the object that has `key`. Returns nil if the file has no such row.
[[nodiscard]] Id loadObjectByKey(ObjectCache& cache, const Table& table, Cell key);

/// Updates the objects of `records` from the file.
void reloadRecords(ObjectCache& cache, std::span<const RecordPointer> records, ObjectLoader::Update update);

/// Updates every loaded object from the file, or for `allProperties` every edited one.
void reloadObjects(ObjectCache& cache, ObjectLoader::Update update);

} // namespace carob::detail
