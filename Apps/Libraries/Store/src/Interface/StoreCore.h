#pragma once

#include "Objects/ChangeSet.h"
#include "Queries/QueryStream.h"

#include <carob/Notifications/NotificationCenter.h>
#include <carob/Notifications/Task.h>

#include <future>
#include <thread>

namespace carob::detail {

/// The state behind an ObjectStore, which its cursors and tasks share.
class StoreCore final : public QueryHost, public std::enable_shared_from_this<StoreCore> {
public:
    StoreCore(const std::string& path, StoreOptions options);
    StoreCore(const StoreCore&) = delete;
    StoreCore& operator=(const StoreCore&) = delete;
    ~StoreCore() = default;

    /// Also waits for a background save, which uses the connection and must be recorded before anything else.
    ObjectCache& beginOperation() override;
    std::shared_ptr<Database> acquireReader() override;

    [[nodiscard]] std::vector<Id> fetch(Class modelClass, const FetchRequest& request);
    void save();
    [[nodiscard]] static Task<> saveInBackground(std::shared_ptr<StoreCore> self);

    /// Calls `callback` on the loop after each save by any store.
    Subscription observeSaves(std::move_only_function<void()> callback);

    /// Reports any unsaved changes, and releases the objects and the file.
    void close() noexcept;

    /// Closes an open store without checking for unsaved changes.
    void releaseResources() noexcept;

    const std::string path;

private:
    struct ReaderPool;
    class TableLazySource;

    /// A write on another thread.
    struct BackgroundSave {
        ChangeSet changes;
        std::promise<void> promise;
        std::shared_future<void> result = promise.get_future();
        std::jthread thread = {};
    };

    [[nodiscard]] std::shared_future<void> startBackgroundSave();
    [[nodiscard]] bool isWriting() const;
    [[nodiscard]] Awaitable<void> waitForWrite(const std::shared_future<void>& result) const;
    void finishBackgroundSave();
    void recordSave(const ChangeSet& changes);
    void reportUnsavedChanges() noexcept;
    void pollForSaves();
    void scheduleNotification();

    const RunLoopRef loop_ = RunLoop::current();
    std::optional<Database> database_;
    std::optional<StoreSchema> schema_;
    std::optional<ObjectCache> cache_;
    std::shared_ptr<ReaderPool> readers_;
    bool isOpen_ = true;
    bool hasReportedUnsavedChanges_ = false;
    Subscription onLoopClose_;

    NotificationCenter saveObservers_;
    Subscription pollTimer_;
    Subscription notificationTimer_;
    std::int64_t dataVersion_ = 0;

    NotificationCenter backgroundSaveEvents_; ///< The writing thread posts to it when it has finished.
    std::unique_ptr<BackgroundSave> backgroundSave_;
};

} // namespace carob::detail
