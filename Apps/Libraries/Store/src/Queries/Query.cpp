#include "Query.h"

#include "Objects/ObjectLoader.h"

#include <format>

namespace carob::detail {
namespace {

void sortByKey(const Table& table, std::vector<Id>& objects) {
    std::string keys;
    for (const Id& object : objects)
        keys += encodeKey(table, object);
    std::vector<std::pair<Cell, std::size_t>> order;
    order.reserve(objects.size());
    forEachCell(keys, [&](Cell key) { order.emplace_back(key, order.size()); });
    std::sort(order.begin(), order.end(), [](const auto& first, const auto& second) {
        return compareKeys(first.first, second.first) < 0;
    });
    std::vector<Id> sorted;
    sorted.reserve(objects.size());
    for (const auto& [key, index] : order)
        sorted.push_back(std::move(objects[index]));
    objects = std::move(sorted);
}

} // namespace

Query::Query(ObjectCache& objectCache, const Entity& queriedEntity, FetchRequest fetchRequest)
    : cache(objectCache), entity(queriedEntity), request(std::move(fetchRequest)),
      translation(entity, request, true) {
    if (request.includesUnsavedChanges)
        collectUnsavedChanges();
}

void Query::collectUnsavedChanges() {
    if (std::ranges::any_of(translation.referencedTables,
                            [&](const Table* table) { return !cache.listEditedRecords(*table).empty(); }))
        translation = QueryTranslation(entity, request, false);

    std::vector<Id> candidates = cache.getInsertions().listObjects();
    for (const RecordPointer& record : cache.listEditedRecords(*entity.table)) {
        editedKeys.emplace(record->getKey().getPacked());
        if (!record->isRowMissing)
            candidates.push_back(record->object);
    }
    for (const Id& object : candidates)
        if (originalClassOf(object).isSubclassOf(entity.modelClass) && request.predicate.evaluate(object))
            unsavedMatches.push_back(object);
    std::ranges::stable_sort(unsavedMatches,
                             [&](const Id& first, const Id& second) { return precedes(first, second); });
    hasUnsavedChanges = !unsavedMatches.empty() || !editedKeys.empty() ||
                        !cache.getObjects(*entity.table).removedKeys.empty();
}

bool Query::precedes(const Id& first, const Id& second) const {
    for (const SortDescriptor& descriptor : request.sortDescriptors)
        if (const int order = descriptor.compare(first, second); order != 0)
            return order < 0;
    return compareKeys(Cell(encodeKey(*entity.table, first)), Cell(encodeKey(*entity.table, second))) < 0;
}

std::string Query::getKeySQL() const {
    return std::format("SELECT t0.{} FROM {} AS t0 WHERE {} ORDER BY {}", entity.table->quoteKey(),
                       entity.table->getName().quote(), translation.condition, translation.order);
}

bool Query::streamsRows() const noexcept {
    return (request.sortDescriptors.empty() || !translation.isOrderExact) &&
           (!request.limit || translation.condition == "1");
}

std::string Query::getStreamSQL() const {
    return streamsRows() ? std::format("{} WHERE {} ORDER BY {}", entity.table->selectSQL,
                                       translation.condition, translation.order)
                         : getKeySQL();
}

/// True if the results are all matching rows in key order, so that they can be read in any order.
bool Query::canSortByKeyInMemory() const noexcept {
    return request.sortDescriptors.empty() && !request.limit && request.offset == 0 &&
           entity.table->columns.size() + 1 <= Database::maxVisitedColumnCount;
}

std::string Query::getUnorderedRowSQL() const {
    return std::format("SELECT carob_visit({}) FROM {} AS t0 WHERE {}", entity.table->rowExpressions,
                       entity.table->getName().quote(), translation.condition);
}

std::string Query::getRowSQL(const std::string& order) const {
    return std::format("{} WHERE {} ORDER BY {} LIMIT ? OFFSET ?", entity.table->selectSQL,
                       translation.condition, order);
}

std::string Query::packArgumentsWithRange() const {
    std::string arguments = translation.arguments;
    for (const std::size_t count : {request.limit.value_or(SIZE_MAX), request.offset})
        appendInteger(arguments, static_cast<std::int64_t>(std::min<std::size_t>(count, INT64_MAX)));
    return arguments;
}

/// Returns nothing if that order may differ from the exact one.
std::optional<RowList> Query::selectWithIndexableOrder(std::span<const Cell> arguments) const {
    Database& database = cache.getSchema().getDatabase();
    for (const EntityField* field : translation.realSortFields)
        if (database.queryInteger(std::format("SELECT 1 FROM {} WHERE {} >= '' LIMIT 1",
                                              entity.table->getName().quote(),
                                              field->column->name.quote())) != 0)
            return std::nullopt; // The column contains NaN.
    RowList rows;
    for (Statement statement(database, getRowSQL(translation.indexableOrder), arguments); statement.step();) {
        const std::string_view row = statement.readRow();
        for (const EntityField* field : translation.textSortFields)
            if (const Cell cell = getCell(row, field->index);
                cell.getType() == CellType::text && !sortsByBytes(cell.getBytes()))
                return std::nullopt;
        rows.append(row);
    }
    return rows;
}

/// Tries the order that can use an index first, and repeats the query if that order may have been wrong.
void Query::selectOrderedRows(RowVisitor visit) const {
    const std::string packedArguments = packArgumentsWithRange();
    const std::vector<Cell> arguments = splitRow(packedArguments);
    if (translation.indexableOrder != translation.order)
        if (const std::optional<RowList> rows = selectWithIndexableOrder(arguments)) {
            for (std::size_t index = 0; index < rows->size(); ++index)
                visit((*rows)[index]);
            return;
        }
    for (Statement statement(cache.getSchema().getDatabase(), getRowSQL(translation.order), arguments);
         statement.step();)
        visit(statement.readRow());
}

std::vector<Id> Query::loadInKeyOrder(ObjectLoader& loader) const {
    std::vector<Id> objects;
    bool isSorted = true;
    Cell previousKey; // NULL precedes every key.
    cache.getSchema().getDatabase().visitRows(
        getUnorderedRowSQL(), splitRow(translation.arguments), [&](std::string_view row) {
            const ObjectRecord& record = loader.addRow(*entity.table, row);
            const Cell key = record.getKey();
            isSorted = isSorted && compareKeys(previousKey, key) < 0;
            previousKey = key;
            objects.push_back(record.object);
        });
    if (!isSorted)
        sortByKey(*entity.table, objects);
    return objects;
}

std::vector<Id> Query::fetchWithSQL() const {
    ObjectLoader loader(cache);
    std::vector<Id> objects;
    if (canSortByKeyInMemory())
        objects = loadInKeyOrder(loader);
    else
        selectOrderedRows(
            [&](std::string_view row) { objects.push_back(loader.addRow(*entity.table, row).object); });
    loader.finish();
    // Another program may have stored a class name that does not descend from the queried class here.
    std::erase_if(objects, [&](const Id& object) {
        return entity.superclass && !originalClassOf(object).isSubclassOf(entity.modelClass);
    });
    return objects;
}

std::size_t Query::countWithSQL() const {
    return static_cast<std::size_t>(cache.getSchema().getDatabase().queryInteger(
        std::format("SELECT count(*) FROM {} AS t0 WHERE {}", entity.table->getName().quote(),
                    translation.condition),
        splitRow(translation.arguments)));
}

QueryExplanation Query::explain() const {
    const bool isOneStatement = isFilteredBySQL() && translation.isOrderExact;
    const bool hasRange = isOneStatement && !canSortByKeyInMemory();
    QueryExplanation explanation{.sql = hasRange         ? getRowSQL(translation.indexableOrder)
                                        : isOneStatement ? getUnorderedRowSQL()
                                                         : getStreamSQL(),
                                 .plan = {},
                                 .filtersInMemory = !translation.isFilterExact,
                                 .sortsInMemory = !translation.isOrderExact};
    const std::string arguments = hasRange ? packArgumentsWithRange() : translation.arguments;
    for (const std::string& row :
         cache.getSchema().getDatabase().query("EXPLAIN QUERY PLAN " + explanation.sql, splitRow(arguments)))
        explanation.plan += std::format("{}\n", getCell(row, 3).getBytes());
    return explanation;
}

} // namespace carob::detail
