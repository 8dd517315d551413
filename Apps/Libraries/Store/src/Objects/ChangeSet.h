#pragma once

#include "ObjectCache.h"

namespace carob::detail {

/// The unsaved changes of a store, encoded as cells. Writing them does not access the objects, so it can
/// happen on another thread.
struct ChangeSet {
    struct Insertion {
        RecordPointer record;
        bool precedesRemovals = false; ///< It is removed again, or delete rules must apply to it.
    };
    struct Update {
        RecordPointer record;
        std::vector<ColumnChange> changes;
    };
    struct Removal {
        const Table* table;
        std::string key;
    };

    /// Errors: readOnly for a changed primary key; unsupported for a value that cannot be stored.
    [[nodiscard]] static ChangeSet collect(ObjectCache& cache);

    [[nodiscard]] bool isEmpty() const noexcept {
        return insertions.empty() && updates.empty() && removals.empty();
    }

    /// Writes the changes in one transaction. Errors: conflict; validation; those of the database.
    void write(Database& database);

    /// Records in `cache` that write() has succeeded.
    void markSaved(ObjectCache& cache) const;

    /// After markSaved(), updates the references of the loaded objects to which a delete rule may have
    /// applied.
    void applyDeleteRules(ObjectCache& cache) const;

    std::vector<Insertion> insertions;
    std::vector<Update> updates;
    std::vector<Removal> removals; ///< Ordered by table, and then by key.
    bool hasCascaded = false;      ///< Set by write() if it has removed more rows than `removals` lists.
};

} // namespace carob::detail
