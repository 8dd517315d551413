#pragma once

#include "Objects/ObjectCache.h"
#include "QueryTranslation.h"

namespace carob::detail {

class ObjectLoader;

/// A FetchRequest with its SQL, and the unsaved changes that the SQL cannot see.
struct Query {
    Query(ObjectCache& objectCache, const Entity& queriedEntity, FetchRequest fetchRequest);

    /// True if the SQL alone selects the results.
    [[nodiscard]] bool isFilteredBySQL() const noexcept {
        return translation.isFilterExact && !hasUnsavedChanges;
    }

    /// `SELECT <primary key> ...`, in the exact order.
    [[nodiscard]] std::string getKeySQL() const;

    /// True if getStreamSQL() selects complete rows. Otherwise it selects keys, so that SQLite does not sort
    /// rows that the stream may never load.
    [[nodiscard]] bool streamsRows() const noexcept;

    /// Selects the rows or keys in the exact order, without the limit and the offset.
    [[nodiscard]] std::string getStreamSQL() const;

    /// Runs the query on the store's own connection. It requires isFilteredBySQL() and an exact order.
    [[nodiscard]] std::vector<Id> fetchWithSQL() const;
    [[nodiscard]] std::size_t countWithSQL() const;
    [[nodiscard]] QueryExplanation explain() const;

    /// True if `first` precedes `second` in the results.
    [[nodiscard]] bool precedes(const Id& first, const Id& second) const;

    ObjectCache& cache;
    const Entity& entity;
    const FetchRequest request;
    QueryTranslation translation;

    bool hasUnsavedChanges = false;
    std::vector<Id> unsavedMatches;             ///< The inserted and edited objects that match, in order.
    std::unordered_set<std::string> editedKeys; ///< The rows that those replace.

private:
    void collectUnsavedChanges();
    [[nodiscard]] std::string getRowSQL(const std::string& order) const;
    [[nodiscard]] std::string packArgumentsWithRange() const;
    [[nodiscard]] bool canSortByKeyInMemory() const noexcept;
    [[nodiscard]] std::string getUnorderedRowSQL() const;
    [[nodiscard]] std::optional<RowList> selectWithIndexableOrder(std::span<const Cell> arguments) const;
    [[nodiscard]] std::vector<Id> loadInKeyOrder(ObjectLoader& loader) const;
    void selectOrderedRows(RowVisitor visit) const;
};

} // namespace carob::detail
