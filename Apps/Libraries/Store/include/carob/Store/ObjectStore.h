#pragma once

/// \file
/// Models in an SQLite database.

#include <carob/Notifications/Task.h>
#include <carob/Store/FetchRequest.h>
#include <carob/Store/StoreOptions.h>

#include <filesystem>

namespace carob {

namespace detail {
class StoreCore;
}

/// Stores objects of classes that have a PrimaryKey, and has at most one object for each row. Insertions,
/// removals and edits stay in memory until save().
///
/// Ownership: the store retains an object while the program can reach it or it has unsaved changes.
/// Threads: use a store and its objects on the thread that opened it. Other threads and processes open the
/// same file with stores of their own.
/// Errors, which name the file: io; syntax if the file is corrupt; timedOut if it stays locked;
/// invalidArgument for a class that cannot be stored; typeMismatch for a value that its property cannot hold;
/// invalidState on another thread or after close().
class CAROB_EXPORT ObjectStore final {
public:
    /// Opens the file, or creates it. Errors: syntax if it is not a store; unsupported for a newer format.
    explicit ObjectStore(const std::filesystem::path& path, StoreOptions options = {});
    ObjectStore(ObjectStore&&) noexcept;
    ObjectStore& operator=(ObjectStore other) noexcept;

    /// Discards unsaved changes, and reports them to the error handler of the thread's run loop.
    ~ObjectStore();

    /// Errors: invalidState if there are unsaved changes. The store then stays open.
    void close();

    /// Adds `object` and the new objects that it refers to. It has no effect on an object of this store.
    void insert(Receiver object);

    /// Inserts `object` if its primary key is new. Otherwise copies its stored properties to the object that
    /// has the key. The objects that it refers to are upserted too. Returns the store's object.
    template <class T> Ref<T> upsert(const Ref<T>& object) { return upsertObject(object).template as<T>(); }

    /// Removes `object`. Delete rules apply when the removal is saved.
    /// Errors: invalidArgument if the object is not in this store.
    void remove(Receiver object);

    /// Removes the objects that match `predicate`, and returns their number.
    template <class T> std::size_t removeAll(const Predicate& predicate = {}) {
        return removeObjects(Class::of<T>(), predicate);
    }

    /// Returns the object of class `T` whose primary key is `key`, or nil.
    template <class T> [[nodiscard]] Ref<T> find(const Id& key) const {
        return findObject(Class::of<T>(), key).template as<Ref<T>>();
    }

    /// Returns the matching objects of class `T` and its subclasses. Errors: also those of the predicate.
    template <class T> [[nodiscard]] std::vector<Ref<T>> fetch(const FetchRequest& request = {}) const {
        return detail::castObjects<T>(fetchObjects(Class::of<T>(), request));
    }

    template <class T> [[nodiscard]] std::size_t count(const Predicate& predicate = {}) const {
        return countObjects(Class::of<T>(), predicate);
    }

    /// Streams the results of `request`. Memory is constant unless it must sort in memory.
    template <class T> [[nodiscard]] Cursor<T> openCursor(const FetchRequest& request = {}) const {
        return Cursor<T>(openStream(Class::of<T>(), request));
    }

    /// Returns the SQL of `request` and its query plan.
    template <class T> [[nodiscard]] QueryExplanation explain(const FetchRequest& request) const {
        return explainQuery(Class::of<T>(), request);
    }

    /// Calls `handler` on the thread's run loop whenever a save by any store changes the results of
    /// `request`.
    template <class T, class F> Subscription observeQuery(const FetchRequest& request, F handler) const {
        return observeObjects(Class::of<T>(), request,
                              [handler = std::move(handler)](detail::AnyQueryChange change) mutable {
                                  handler(QueryChange<T>(std::move(change)));
                              });
    }

    [[nodiscard]] bool hasUnsavedChanges() const;

    /// Writes every change in one durable transaction. After an error, the file and the objects are
    /// unchanged. Errors: conflict if another store has changed an edited property or removed its object;
    /// validation for a duplicate key or a denied removal; readOnly for a changed primary key.
    void save();

    /// Discards every unsaved change. Edited objects get the file's current values, and notify their
    /// observers.
    void rollback();

    /// Gives loaded objects the values that other stores have saved, except in properties with unsaved edits.
    void refresh();

    /// Saves with the file written on another thread. Meanwhile objects may be edited, and the store's
    /// synchronous functions block. Cancelling the task does not cancel the save. Errors: those of save().
    [[nodiscard]] Task<> saveInBackground();

    /// Fetches with the SQL run on another thread, and the objects loaded in batches between the loop's other
    /// jobs. Errors: those of fetch().
    template <class T>
    [[nodiscard]] Task<std::vector<Ref<T>>> fetchInBackground(FetchRequest request = {}) const {
        return castResults<T>(fetchObjectsInBackground(Class::of<T>(), std::move(request)));
    }

private:
    template <class T> static Task<std::vector<Ref<T>>> castResults(Task<std::vector<Id>> task) {
        co_return detail::castObjects<T>(co_await task);
    }

    [[nodiscard]] const std::shared_ptr<detail::StoreCore>& getCorePointer() const;
    [[nodiscard]] detail::StoreCore& getCore() const;
    Id upsertObject(const Id& object);
    std::size_t removeObjects(Class modelClass, const Predicate& predicate);
    [[nodiscard]] Id findObject(Class modelClass, const Id& key) const;
    [[nodiscard]] std::vector<Id> fetchObjects(Class modelClass, const FetchRequest& request) const;
    [[nodiscard]] std::size_t countObjects(Class modelClass, const Predicate& predicate) const;
    [[nodiscard]] std::shared_ptr<detail::QueryStream> openStream(Class modelClass,
                                                                  const FetchRequest& request) const;
    [[nodiscard]] QueryExplanation explainQuery(Class modelClass, const FetchRequest& request) const;
    Subscription observeObjects(Class modelClass, const FetchRequest& request,
                                std::move_only_function<void(detail::AnyQueryChange)> handler) const;
    [[nodiscard]] Task<std::vector<Id>> fetchObjectsInBackground(Class modelClass,
                                                                 FetchRequest request) const;

    std::shared_ptr<detail::StoreCore> core_;
};

} // namespace carob
