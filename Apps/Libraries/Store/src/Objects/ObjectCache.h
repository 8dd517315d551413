#pragma once

#include "InsertionList.h"
#include "RecordTable.h"
#include "Schema/StoreSchema.h"

#include <carob/Store/Lazy.h>

#include <unordered_set>

namespace carob::detail {

/// The objects of one table.
struct TableObjects {
    [[nodiscard]] bool isRemoved(Cell key) const {
        return !removedKeys.empty() && removedKeys.contains(std::string(key.getPacked()));
    }

    RecordTable records;
    std::unordered_set<std::string> removedKeys; ///< The packed keys of the unsaved removals.
    std::shared_ptr<LazySource> lazySource;
};

/// The identity map of a store, with its unsaved insertions and removals.
///
/// It retains every object, so that an edit survives the program's last reference. evictUnusedObjects()
/// releases those that are unedited and that the program can no longer reach.
class ObjectCache {
public:
    using LazySourceFactory = std::function<std::shared_ptr<LazySource>(const Table&)>;

    ObjectCache(StoreSchema& schema, LazySourceFactory createLazySource) noexcept
        : schema_(schema), createLazySource_(std::move(createLazySource)) {}

    [[nodiscard]] StoreSchema& getSchema() const noexcept { return schema_; }
    [[nodiscard]] const UnarchiveOptions& getOptions() const noexcept {
        return schema_.getOptions().unarchiving;
    }
    [[nodiscard]] const Entity& getEntity(Receiver object) const {
        return schema_.getEntity(originalClassOf(object));
    }
    [[nodiscard]] TableObjects& getObjects(const Table& table) {
        if (table.index >= tables_.size()) [[unlikely]]
            addTables(table.index + 1);
        return *tables_[table.index];
    }
    [[nodiscard]] RecordArena& getArena() noexcept { return arena_; }
    [[nodiscard]] const InsertionList& getInsertions() const noexcept { return insertions_; }

    /// True while an ObjectLoader has incomplete objects. No other operation may start meanwhile.
    [[nodiscard]] bool isLoading() const noexcept { return isLoading_; }
    void setLoading(bool isLoading) noexcept { isLoading_ = isLoading; }

    /// Returns null unless `object` itself is the loaded object for its key.
    [[nodiscard]] ObjectRecord* findRecord(const Table& table, const Id& object);

    /// Replaces any record that has the same key.
    void addRecord(RecordPointer record);

    /// Calls `visit` with each record of `table` whose removal is not pending. `visit` may use the store.
    void forEachRecord(const Table& table, FunctionRef<void(const RecordPointer&)> visit);
    [[nodiscard]] std::vector<RecordPointer> listEditedRecords(const Table& table);

    /// Inserts `object` and the new objects that it reaches, or cancels its pending removal.
    void insert(const Id& object);

    /// Errors: invalidArgument if the object is neither loaded nor inserted.
    void remove(const Id& object);

    [[nodiscard]] Id findInsertedObject(const Table& table, const std::string& key);
    [[nodiscard]] bool hasUnsavedChanges();
    void clearInsertionsAndRemovals();

    /// Evicts once enough objects have been loaded or scanned to pay for it. Call it only between operations.
    void evictIfWorthwhile();

    /// Releases every object, and breaks the cycles that the program cannot reach.
    void clear();

private:
    void addTables(std::size_t tableCount);
    [[nodiscard]] std::vector<RecordPointer> listAllRecords() const;
    [[nodiscard]] std::vector<Word> listInsertionTargets() const;
    void evictUnusedObjects();

    StoreSchema& schema_;
    LazySourceFactory createLazySource_;
    RecordArena arena_;
    std::vector<std::unique_ptr<TableObjects>> tables_;
    bool isLoading_ = false;
    std::size_t scanDepth_ =
        0; ///< Counts the active scans of the records, during which eviction is deferred.

    InsertionList insertions_;
    std::map<std::pair<const Table*, std::string>, Id>
        insertedByKey_; ///< Covers the first `indexedCount_` insertions.
    std::size_t indexedCount_ = 0;

    std::size_t countAfterEviction_ = 0;
    std::size_t workSinceEviction_ = 0; ///< In quarters of a loaded object; a scanned object counts as one.
};

} // namespace carob::detail
