#pragma once

#include "Query.h"

namespace carob::detail {

/// What a stream needs from its store.
class QueryHost {
public:
    /// Returns the cache, ready for an operation. Errors: invalidState on another thread or after closing.
    virtual ObjectCache& beginOperation() = 0;

    /// Returns a connection for reading, which returns to a pool when it is released on any thread.
    virtual std::shared_ptr<Database> acquireReader() = 0;

protected:
    ~QueryHost() = default;
};

/// Reads the rows or keys that a query's SQL selects, from one snapshot of the file. It has its own
/// connection, so the store can save meanwhile, and it accesses no object. Threads: one at a time.
class BatchReader {
public:
    BatchReader(std::shared_ptr<Database> database, std::string sql, std::string arguments) noexcept
        : database_(std::move(database)), sql_(std::move(sql)), arguments_(std::move(arguments)) {}

    /// Returns the next rows, or none at the end. Batches start small, for queries with a small limit.
    [[nodiscard]] RowList readBatch();

private:
    std::shared_ptr<Database> database_;
    std::string sql_;
    std::string arguments_;
    std::optional<Statement> statement_;
    std::size_t batchSize_ = 16;
};

/// Produces the results of any query in batches. It loads the rows that the SQL selects, evaluates what SQL
/// could not, and merges the unsaved changes in.
class QueryStream {
public:
    QueryStream(std::shared_ptr<QueryHost> host, Query query);

    [[nodiscard]] bool isFinished() const noexcept { return isFinished_; }
    [[nodiscard]] const std::shared_ptr<BatchReader>& getBatchReader() const noexcept { return batchReader_; }

    /// Consumes the next batch from getBatchReader().
    void processBatch(const RowList& rows);

    /// Moves the results that are ready to the end of `results`.
    void takeResults(std::vector<Id>& results);

    /// Returns the next result, or nil at the end.
    [[nodiscard]] Id readNext();

private:
    [[nodiscard]] std::vector<Id> loadMatches(const RowList& rows);
    void addResult(const Id& object);

    std::shared_ptr<QueryHost> host_;
    Query query_;
    std::int64_t initialContentVersion_; ///< Read before `batchReader_` takes its snapshot.
    std::shared_ptr<BatchReader> batchReader_;
    std::size_t nextUnsavedIndex_ = 0;
    std::size_t matchCount_ = 0; ///< Including those that the offset skips.
    std::vector<Id> unsortedMatches_;
    std::deque<Id> results_;
    bool isFinished_ = false;
};

} // namespace carob::detail
