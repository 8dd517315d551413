#pragma once

/// \file
/// Queries of an ObjectStore, and their results.

#include <carob/Foundation/Predicate.h>
#include <carob/Foundation/SortDescriptor.h>

#include <memory>
#include <ranges>

namespace carob {

/// Selects objects as Predicate::filter() and sortedBy() would. Ties are ordered by primary key.
struct FetchRequest {
    Predicate predicate = {};
    SortDescriptors sortDescriptors = {};
    std::optional<std::size_t> limit = {};
    std::size_t offset = 0;

    /// If false, rows are selected by their saved values, which avoids checking each loaded object for edits.
    bool includesUnsavedChanges = true;
};

/// How a store runs a FetchRequest.
struct QueryExplanation {
    std::string sql;
    std::string plan;             ///< SQLite's query plan, one step on each line.
    bool filtersInMemory = false; ///< The SQL selects a superset, on which the predicate is evaluated.
    bool sortsInMemory = false;
};

namespace detail {

class QueryStream;

/// Returns the next object, or nil at the end.
CAROB_EXPORT [[nodiscard]] Id readNextObject(QueryStream& stream);

template <class T> std::vector<Ref<T>> castObjects(std::vector<Id> objects) {
    std::vector<Ref<T>> typed;
    typed.reserve(objects.size());
    for (Id& object : objects)
        typed.emplace_back(Adopt{}, object.leakWord());
    return typed;
}

struct AnyQueryChange {
    std::vector<Id> results;
    std::vector<std::size_t> insertions;
    std::vector<std::size_t> removals;
    std::vector<std::size_t> updates;
};

} // namespace detail

/// A single-pass range of the results of a query, which loads them in batches. The store may be edited and
/// saved during the iteration. Errors: those of ObjectStore::fetch(); invalidState once the store is closed.
template <class T> class Cursor {
public:
    class Iterator {
    public:
        using value_type = Ref<T>;
        using difference_type = std::ptrdiff_t;

        explicit Iterator(Cursor& cursor) : cursor_(&cursor), current_(cursor.next()) {}
        const Ref<T>& operator*() const noexcept { return current_; }
        Iterator& operator++() {
            current_ = cursor_->next();
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t) const noexcept { return current_.isNil(); }

    private:
        Cursor* cursor_;
        Ref<T> current_;
    };

    /// \cond
    explicit Cursor(std::shared_ptr<detail::QueryStream> stream) noexcept : stream_(std::move(stream)) {}
    /// \endcond

    /// Returns the next object, or nil at the end.
    [[nodiscard]] Ref<T> next() { return detail::readNextObject(*stream_).template as<Ref<T>>(); }

    [[nodiscard]] Iterator begin() { return Iterator(*this); }
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

private:
    std::shared_ptr<detail::QueryStream> stream_;
};

/// The difference between the previous and the current results of an observed query. Indexes ascend.
template <class T> class QueryChange {
public:
    /// \cond
    explicit QueryChange(detail::AnyQueryChange change)
        : results_(detail::castObjects<T>(std::move(change.results))), change_(std::move(change)) {}
    /// \endcond

    [[nodiscard]] const std::vector<Ref<T>>& results() const noexcept { return results_; }

    /// The indexes in results() of the objects that were not in the previous results.
    [[nodiscard]] const std::vector<std::size_t>& insertions() const noexcept { return change_.insertions; }

    /// The indexes in the previous results of the objects that are not in results().
    [[nodiscard]] const std::vector<std::size_t>& removals() const noexcept { return change_.removals; }

    /// The indexes in results() of the other objects whose stored properties have changed.
    [[nodiscard]] const std::vector<std::size_t>& updates() const noexcept { return change_.updates; }

private:
    std::vector<Ref<T>> results_;
    detail::AnyQueryChange change_;
};

} // namespace carob
