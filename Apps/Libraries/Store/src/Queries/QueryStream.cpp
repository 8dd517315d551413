#include "QueryStream.h"

#include "Objects/ObjectLoader.h"

namespace carob::detail {

RowList BatchReader::readBatch() {
    constexpr std::size_t maxBatchSize = 512;
    RowList rows;
    if (!database_)
        return rows;
    if (!statement_)
        statement_.emplace(*database_, sql_, splitRow(arguments_));
    while (rows.size() < batchSize_ && statement_->step())
        rows.append(statement_->readRow());
    if (rows.size() < batchSize_) {
        statement_.reset();
        database_.reset();
    }
    batchSize_ = std::min(2 * batchSize_, maxBatchSize);
    return rows;
}

QueryStream::QueryStream(std::shared_ptr<QueryHost> host, Query query)
    : host_(std::move(host)), query_(std::move(query)),
      initialContentVersion_(query_.cache.getSchema().getDatabase().readContentVersion()),
      batchReader_(std::make_shared<BatchReader>(host_->acquireReader(), query_.getStreamSQL(),
                                                 query_.translation.arguments)) {}

std::vector<Id> QueryStream::loadMatches(const RowList& rows) {
    ObjectCache& cache = host_->beginOperation();
    const Table& table = *query_.entity.table;
    ObjectLoader loader(cache);
    // If the file has changed since the reader's snapshot, a row may be older than its loaded object.
    const bool areRowsCurrent =
        query_.streamsRows() &&
        cache.getSchema().getDatabase().readContentVersion() == initialContentVersion_;
    std::vector<Id> objects;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Cell key(rows[index]);
        if ((!query_.editedKeys.empty() && query_.editedKeys.contains(std::string(key.getPacked()))) ||
            (query_.request.includesUnsavedChanges && cache.getObjects(table).isRemoved(key)))
            continue;
        objects.push_back(areRowsCurrent ? loader.addRow(table, rows[index]).object
                                         : loader.addKey(table, key));
    }
    loader.finish();
    std::erase_if(objects, [&](const Id& object) {
        return object.isNil() || !originalClassOf(object).isSubclassOf(query_.entity.modelClass) ||
               (!query_.translation.isFilterExact && !query_.request.predicate.evaluate(object));
    });
    return objects;
}

void QueryStream::processBatch(const RowList& rows) {
    const std::vector<Id>& unsaved = query_.unsavedMatches;
    const bool isOrdered = query_.translation.isOrderExact;
    for (const Id& object : loadMatches(rows)) {
        while (isOrdered && nextUnsavedIndex_ < unsaved.size() &&
               query_.precedes(unsaved[nextUnsavedIndex_], object))
            addResult(unsaved[nextUnsavedIndex_++]);
        if (isOrdered)
            addResult(object);
        else
            unsortedMatches_.push_back(object);
    }
    if (rows.empty()) {
        const auto precedes = [&](const Id& first, const Id& second) {
            return query_.precedes(first, second);
        };
        std::vector<Id> remaining;
        std::ranges::merge(sortedBy(unsortedMatches_, query_.request.sortDescriptors),
                           std::span(unsaved).subspan(nextUnsavedIndex_), std::back_inserter(remaining),
                           precedes);
        unsortedMatches_ = {};
        for (const Id& object : remaining)
            addResult(object);
        isFinished_ = true;
    }
    if (isFinished_)
        batchReader_.reset();
}

void QueryStream::addResult(const Id& object) {
    const FetchRequest& request = query_.request;
    if (isFinished_ || matchCount_++ < request.offset)
        return;
    const std::size_t resultCount = matchCount_ - request.offset;
    if (resultCount <= request.limit.value_or(SIZE_MAX))
        results_.push_back(object);
    isFinished_ = resultCount >= request.limit.value_or(SIZE_MAX);
}

void QueryStream::takeResults(std::vector<Id>& results) {
    results.append_range(std::exchange(results_, {}) | std::views::as_rvalue);
}

Id QueryStream::readNext() {
    while (results_.empty() && !isFinished_)
        processBatch(batchReader_->readBatch());
    if (results_.empty())
        return {};
    Id object = std::move(results_.front());
    results_.pop_front();
    return object;
}

Id readNextObject(QueryStream& stream) {
    return stream.readNext();
}

} // namespace carob::detail
