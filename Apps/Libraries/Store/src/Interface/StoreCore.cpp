#include "StoreCore.h"

#include "Objects/ObjectLoader.h"
#include "Objects/Upserting.h"

#include <carob/Runtime/detail/Mutex.h>

namespace carob::detail {
namespace {

/// SQLite cannot signal another connection's commit, so an observed store asks for it at this interval.
constexpr std::chrono::milliseconds savePollInterval(50);

struct StoreDidSave {};

bool isReady(const std::shared_future<void>& result) {
    return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

} // namespace

struct StoreCore::ReaderPool {
    Mutex mutex;
    std::unique_ptr<Database> idleReader CAROB_GUARDED_BY(mutex);
};

class StoreCore::TableLazySource final : public LazySource {
public:
    TableLazySource(StoreCore& core, const Table& table) noexcept : core_(core), table_(table) {}

    /// Like a Ref, a Lazy still reaches an object whose removal is not saved yet.
    Id loadObject(const std::string& key) override {
        ObjectCache& cache = core_.beginOperation();
        if (const ObjectRecord* record = cache.getObjects(table_).records.find(Cell(key)))
            return record->object;
        return loadObjectByKey(cache, table_, Cell(key));
    }

private:
    StoreCore& core_;
    const Table& table_;
};

const Id& LazyReference::load() const {
    if (key.empty())
        return target;
    const std::shared_ptr<LazySource> currentSource = source.lock();
    if (!currentSource)
        throw Error(ErrorCode::invalidState, "cannot load a Lazy reference: its store is closed");
    target = currentSource->loadObject(std::string(key));
    // The key of a missing row stays, or the reference would count as edited.
    if (!target.isNil())
        key.clear();
    return target;
}

StoreCore::StoreCore(const std::string& absolutePath, StoreOptions options)
    : path(absolutePath), readers_(std::make_shared<ReaderPool>()) {
    database_.emplace(path, options.busyTimeout);
    schema_.emplace(*database_, std::move(options));
    cache_.emplace(*schema_,
                   [this](const Table& table) { return std::make_shared<TableLazySource>(*this, table); });
    // std::exit closes the loop, but does not destroy a store on the stack.
    onLoopClose_ = loop_.onClose([this] { reportUnsavedChanges(); });
}

ObjectCache& StoreCore::beginOperation() {
    if (!loop_.isOnThisThread())
        throw Error(ErrorCode::invalidState,
                    "a store must be used on the thread, and in the process, that opened it", {.file = path});
    if (!isOpen_)
        throw Error(ErrorCode::invalidState, "the store is closed", {.file = path});
    finishBackgroundSave();
    if (cache_->isLoading() || database_->isInTransaction())
        throw Error(ErrorCode::invalidState,
                    "a model's constructor or coder cannot use the store that is loading it", {.file = path});
    cache_->evictIfWorthwhile();
    return *cache_;
}

std::shared_ptr<Database> StoreCore::acquireReader() {
    std::unique_ptr<Database> reader;
    {
        const MutexLock lock(readers_->mutex);
        reader = std::move(readers_->idleReader);
    }
    if (!reader)
        reader = std::make_unique<Database>(path, schema_->getOptions().busyTimeout);
    return {reader.release(), [weak = std::weak_ptr(readers_)](Database* released) {
                std::unique_ptr<Database> owner(released);
                if (const auto pool = weak.lock()) {
                    const MutexLock lock(pool->mutex);
                    pool->idleReader.swap(owner);
                }
            }};
}

std::vector<Id> StoreCore::fetch(Class modelClass, const FetchRequest& request) {
    ObjectCache& cache = beginOperation();
    Query query(cache, schema_->getEntity(modelClass), request);
    if (query.isFilteredBySQL() && query.translation.isOrderExact)
        return query.fetchWithSQL();
    std::vector<Id> results;
    QueryStream stream(shared_from_this(), std::move(query));
    for (Id object = stream.readNext(); !object.isNil(); object = stream.readNext())
        results.push_back(std::move(object));
    return results;
}

void StoreCore::save() {
    ChangeSet changes = ChangeSet::collect(beginOperation());
    if (!changes.isEmpty())
        changes.write(*database_);
    recordSave(changes);
}

/// The save has succeeded, so an exception from an observer must not reach the caller.
void StoreCore::recordSave(const ChangeSet& changes) {
    changes.markSaved(*cache_);
    if (!changes.isEmpty())
        scheduleNotification();
    if (!changes.removals.empty())
        loop_.reportingErrors([&] { changes.applyDeleteRules(*cache_); });
}

Awaitable<void> StoreCore::waitForWrite(const std::shared_future<void>& result) const {
    return Awaitable<void>([events = backgroundSaveEvents_, result](const Resumer<void>& resume) {
        const auto resumeIfReady = [resume, result](const StoreDidSave&) {
            if (isReady(result))
                resume();
        };
        Subscription subscription = events.addObserver<StoreDidSave>(resumeIfReady);
        resumeIfReady({});
        return subscription;
    });
}

/// Returns an invalid future if there is nothing to write.
std::shared_future<void> StoreCore::startBackgroundSave() {
    auto save = std::make_unique<BackgroundSave>(ChangeSet::collect(beginOperation()));
    if (save->changes.isEmpty()) {
        recordSave(save->changes);
        return {};
    }
    save->thread = std::jthread([&write = *save, &database = *database_, events = backgroundSaveEvents_] {
        try {
            write.changes.write(database);
            write.promise.set_value();
        } catch (...) {
            write.promise.set_exception(std::current_exception());
        }
        events.post(StoreDidSave{});
    });
    backgroundSave_ = std::move(save);
    return backgroundSave_->result;
}

bool StoreCore::isWriting() const {
    return loop_.isOnThisThread() && backgroundSave_ && !isReady(backgroundSave_->result);
}

Task<> StoreCore::saveInBackground(std::shared_ptr<StoreCore> self) {
    while (self->isWriting())
        co_await self->waitForWrite(self->backgroundSave_->result);
    const std::shared_future<void> result = self->startBackgroundSave();
    if (!result.valid())
        co_return;
    co_await self->waitForWrite(result);
    if (!self->isWriting())
        self->finishBackgroundSave();
    result.get();
}

void StoreCore::finishBackgroundSave() {
    const std::unique_ptr<BackgroundSave> save = std::move(backgroundSave_);
    if (!save)
        return;
    save->thread.join();
    try {
        save->result.get();
    } catch (const std::exception&) { // The task reports the error, and the changes stay unsaved.
        return;
    }
    recordSave(save->changes);
}

Subscription StoreCore::observeSaves(std::move_only_function<void()> callback) {
    if (!pollTimer_.isActive())
        pollTimer_ = loop_.every(savePollInterval, [this] { pollForSaves(); });
    return saveObservers_.addObserver<StoreDidSave>(
        [callback = std::move(callback)](const StoreDidSave&) mutable { callback(); });
}

void StoreCore::pollForSaves() {
    if (saveObservers_.observerCount() == 0)
        return pollTimer_.cancel();
    if (isWriting())
        return;
    const auto self = shared_from_this();
    finishBackgroundSave();
    if (const std::int64_t version = database_->queryInteger("PRAGMA data_version");
        std::exchange(dataVersion_, version) != version)
        scheduleNotification();
}

void StoreCore::scheduleNotification() {
    if (loop_.isClosed() || saveObservers_.observerCount() == 0 || notificationTimer_.isActive())
        return;
    notificationTimer_ = loop_.after({}, [this] {
        const auto self = shared_from_this(); // A handler may destroy the store.
        notificationTimer_ = {};
        NotificationCenter(saveObservers_).post(StoreDidSave{});
    });
}

void StoreCore::reportUnsavedChanges() noexcept {
    loop_.reportingErrors([&] {
        finishBackgroundSave();
        if (cache_->hasUnsavedChanges() && !std::exchange(hasReportedUnsavedChanges_, true))
            throw Error(ErrorCode::invalidState,
                        "the store is closing with unsaved changes; call save() or rollback() first",
                        {.file = path});
    });
}

void StoreCore::close() noexcept {
    if (!isOpen_)
        return;
    reportUnsavedChanges();
    releaseResources();
}

void StoreCore::releaseResources() noexcept {
    isOpen_ = false;
    onLoopClose_ = {};
    pollTimer_ = {};
    notificationTimer_ = {};
    saveObservers_ = NotificationCenter();
    loop_.reportingErrors([&] { cache_->clear(); });
    readers_.reset();
    database_.reset();
}

} // namespace carob::detail
