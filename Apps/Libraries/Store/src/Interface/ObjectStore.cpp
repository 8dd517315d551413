#include <carob/Store/ObjectStore.h>

#include "LiveQuery.h"
#include "Objects/ObjectLoader.h"
#include "Objects/Upserting.h"
#include "StoreCore.h"

namespace carob {

using detail::ObjectCache;
using detail::Query;
using detail::QueryStream;
using detail::StoreCore;

namespace {

Id requireStoredObject(Receiver object, const char* action) {
    detail::Header::retain(detail::requireInstance(object, action));
    return {detail::Adopt{}, object.word()};
}

Awaitable<detail::RowList> readBatchInBackground(std::shared_ptr<detail::BatchReader> reader) {
    return detail::inIOThreadPool([reader = std::move(reader)] { return reader->readBatch(); });
}

Task<std::vector<Id>> fetchInBatches(std::shared_ptr<StoreCore> core, Class modelClass,
                                     FetchRequest request) {
    ObjectCache& cache = core->beginOperation();
    QueryStream stream(core, Query(cache, cache.getSchema().getEntity(modelClass), std::move(request)));
    std::vector<Id> results;
    while (!stream.isFinished()) {
        stream.processBatch(co_await readBatchInBackground(stream.getBatchReader()));
        stream.takeResults(results);
    }
    co_return results;
}

} // namespace

// An absolute path is never one of SQLite's special names, such as `:memory:`.
ObjectStore::ObjectStore(const std::filesystem::path& path, StoreOptions options) {
    if (path.empty() || path.native().contains('\0'))
        throw Error(ErrorCode::invalidArgument, "a file path cannot be empty or contain a zero byte");
    core_ = std::make_shared<StoreCore>(std::filesystem::absolute(path), std::move(options));
}

ObjectStore::ObjectStore(ObjectStore&&) noexcept = default;

ObjectStore& ObjectStore::operator=(ObjectStore other) noexcept {
    core_.swap(other.core_);
    return *this;
}

ObjectStore::~ObjectStore() {
    if (core_)
        core_->close();
}

const std::shared_ptr<StoreCore>& ObjectStore::getCorePointer() const {
    if (!core_)
        throw Error(ErrorCode::invalidState, "the store has been moved from");
    return core_;
}

StoreCore& ObjectStore::getCore() const {
    return *getCorePointer();
}

void ObjectStore::close() {
    if (hasUnsavedChanges())
        throw Error(ErrorCode::invalidState, "cannot close the store: it has unsaved changes",
                    {.file = core_->path});
    core_->releaseResources();
}

void ObjectStore::insert(Receiver object) {
    getCore().beginOperation().insert(requireStoredObject(object, "insert"));
}

Id ObjectStore::upsertObject(const Id& object) {
    return upsertObjectGraph(getCore().beginOperation(), requireStoredObject(object, "upsert"));
}

void ObjectStore::remove(Receiver object) {
    getCore().beginOperation().remove(requireStoredObject(object, "remove"));
}

std::size_t ObjectStore::removeObjects(Class modelClass, const Predicate& predicate) {
    ObjectCache& cache = getCore().beginOperation();
    Query query(cache, cache.getSchema().getEntity(modelClass), {.predicate = predicate});
    const detail::Table& table = *query.entity.table;
    std::vector<std::string> keys;
    std::vector<Id> insertedObjects;
    if (query.isFilteredBySQL()) {
        keys = cache.getSchema().getDatabase().query(query.getKeySQL(),
                                                     detail::splitRow(query.translation.arguments));
    } else {
        QueryStream stream(core_, std::move(query));
        for (Id object = stream.readNext(); !object.isNil(); object = stream.readNext()) {
            if (cache.findRecord(table, object))
                keys.push_back(encodeKey(table, object));
            else
                insertedObjects.push_back(object);
        }
    }
    for (const Id& object : insertedObjects)
        cache.remove(object);
    cache.getObjects(table).removedKeys.insert_range(keys);
    return keys.size() + insertedObjects.size();
}

Id ObjectStore::findObject(Class modelClass, const Id& key) const {
    ObjectCache& cache = getCore().beginOperation();
    const detail::Table& table = *cache.getSchema().getEntity(modelClass).table;
    const Id object = findObjectByKey(cache, table, encodeBoxedValue(table.columns.front(), key));
    return originalClassOf(object).isSubclassOf(modelClass) ? object : Id();
}

std::vector<Id> ObjectStore::fetchObjects(Class modelClass, const FetchRequest& request) const {
    return getCore().fetch(modelClass, request);
}

std::size_t ObjectStore::countObjects(Class modelClass, const Predicate& predicate) const {
    ObjectCache& cache = getCore().beginOperation();
    Query query(cache, cache.getSchema().getEntity(modelClass), {.predicate = predicate});
    if (query.isFilteredBySQL())
        return query.countWithSQL();
    std::size_t count = 0;
    for (QueryStream stream(core_, std::move(query)); !stream.readNext().isNil();)
        ++count;
    return count;
}

std::shared_ptr<QueryStream> ObjectStore::openStream(Class modelClass, const FetchRequest& request) const {
    ObjectCache& cache = getCore().beginOperation();
    return std::make_shared<QueryStream>(core_,
                                         Query(cache, cache.getSchema().getEntity(modelClass), request));
}

QueryExplanation ObjectStore::explainQuery(Class modelClass, const FetchRequest& request) const {
    ObjectCache& cache = getCore().beginOperation();
    return Query(cache, cache.getSchema().getEntity(modelClass), request).explain();
}

Subscription
ObjectStore::observeObjects(Class modelClass, const FetchRequest& request,
                            std::move_only_function<void(detail::AnyQueryChange)> handler) const {
    return getCore().observeSaves(
        [query = detail::LiveQuery(getCore(), modelClass, request), handler = std::move(handler)]() mutable {
            if (auto change = query.update())
                handler(std::move(*change));
        });
}

bool ObjectStore::hasUnsavedChanges() const {
    return getCore().beginOperation().hasUnsavedChanges();
}

void ObjectStore::save() {
    getCore().save();
}

void ObjectStore::rollback() {
    ObjectCache& cache = getCore().beginOperation();
    cache.clearInsertionsAndRemovals();
    reloadObjects(cache, detail::ObjectLoader::Update::allProperties);
}

void ObjectStore::refresh() {
    reloadObjects(getCore().beginOperation(), detail::ObjectLoader::Update::uneditedProperties);
}

Task<> ObjectStore::saveInBackground() {
    return StoreCore::saveInBackground(getCorePointer());
}

Task<std::vector<Id>> ObjectStore::fetchObjectsInBackground(Class modelClass, FetchRequest request) const {
    return fetchInBatches(getCorePointer(), modelClass, std::move(request));
}

} // namespace carob
