#pragma once

/// \file
/// A thread-safe cache with count and cost limits.

#include <carob/Foundation/Boxing.h>

#include <functional>
#include <memory>

namespace carob {

/// The limits of a Cache, and its eviction handler.
struct CacheOptions {
    std::size_t countLimit = 0; ///< The maximum number of entries, or 0 for no limit.
    std::size_t costLimit = 0;  ///< The maximum sum of the entries' costs, or 0 for no limit.

    /// Receives each entry that a limit evicts, on the thread whose call evicted it. It may use the cache. If
    /// it throws, that call propagates the exception, and its other evictions are not reported.
    std::function<void(const Id& key, const Id& value)> onEviction = {};
};

/// A map that evicts its least recently used entries to stay within its limits. Keys are compared and copied
/// as a Dictionary's are. Every operation on one key takes amortized constant time.
///
/// Threads: every function is thread-safe. No user code runs under the cache's lock, so `hash`, `isEqual` and
/// destructors may use the cache. Errors: nilValue for storing a nil key or value.
class CAROB_EXPORT Cache {
public:
    /// Creates an empty cache.
    explicit Cache(CacheOptions options = {});
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;
    ~Cache();

    /// Returns the value for `key` and marks it as most recently used, or returns nil.
    [[nodiscard]] Id get(const Id& key) const;

    /// Whether `key` is present. It does not count as a use.
    [[nodiscard]] bool contains(const Id& key) const;

    /// Stores `value` for `key`, replacing any previous value. If `cost` alone exceeds the cost limit, the
    /// entry is evicted at once, entries for other keys remain, and the result is false.
    bool set(Id key, Id value, std::size_t cost = 0);

    /// Returns the value for `key`, or else stores and returns the result of `create`. If several threads
    /// create a value for one key at once, the first to finish stores it, and the others return that value.
    Id getOrCreate(const Id& key, FunctionRef<Id()> create, std::size_t cost = 0);

    /// Removes `key` and returns its value, or nil. The eviction handler is not called.
    Id remove(const Id& key);

    /// Removes every entry. The eviction handler is not called.
    void clear();

    [[nodiscard]] std::size_t size() const;                  ///< Returns the number of entries.
    [[nodiscard]] bool empty() const { return size() == 0; } ///< Whether there are no entries.
    [[nodiscard]] std::size_t totalCost() const;             ///< Returns the sum of the entries' costs.
    [[nodiscard]] std::size_t countLimit() const;            ///< Returns the count limit, or 0 for none.
    [[nodiscard]] std::size_t costLimit() const;             ///< Returns the cost limit, or 0 for none.

    /// Sets the count limit, or removes it if `limit` is 0, and evicts the entries that exceed it.
    void setCountLimit(std::size_t limit);

    /// Sets the cost limit, or removes it if `limit` is 0, and evicts the entries that exceed it.
    void setCostLimit(std::size_t limit);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace carob
