#include "LiveQuery.h"

namespace carob::detail {

LiveQuery::LiveQuery(StoreCore& core, Class modelClass, FetchRequest request)
    : core_(core), modelClass_(modelClass), request_(std::move(request)) {
    request_.includesUnsavedChanges = false;
    results_ = fetchResults();
}

std::vector<LiveQuery::Result> LiveQuery::fetchResults() const {
    std::vector<Result> results;
    std::vector<Id> objects = core_.fetch(modelClass_, request_);
    ObjectCache& cache = core_.beginOperation();
    for (Id& object : objects) {
        const ObjectRecord* record = cache.findRecord(*cache.getEntity(object).table, object);
        results.emplace_back(std::move(object), std::string(record ? record->getRow() : ""));
    }
    return results;
}

std::optional<AnyQueryChange> LiveQuery::update() {
    const std::vector<Result> previous = std::exchange(results_, fetchResults());
    std::unordered_map<Word, std::size_t> previousIndexes;
    for (std::size_t index = 0; index < previous.size(); ++index)
        previousIndexes.emplace(previous[index].object.word(), index);

    AnyQueryChange change;
    bool isReordered = false;
    for (std::size_t index = 0; index < results_.size(); ++index) {
        change.results.push_back(results_[index].object);
        const auto entry = previousIndexes.extract(results_[index].object.word());
        if (!entry)
            change.insertions.push_back(index);
        else if (previous[entry.mapped()].row != results_[index].row)
            change.updates.push_back(index);
        isReordered |= !entry || entry.mapped() != index;
    }
    change.removals.append_range(previousIndexes | std::views::values);
    std::ranges::sort(change.removals);
    if (!isReordered && change.removals.empty() && change.updates.empty())
        return std::nullopt;
    return change;
}

} // namespace carob::detail
