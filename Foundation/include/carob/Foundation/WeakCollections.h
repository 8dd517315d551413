#pragma once

/// \file
/// Maps and sets that do not keep objects alive: WeakMap and WeakSet.

#include <carob/Runtime/Weak.h>
#include <carob/Runtime/detail/SnapshotIterator.h>

#include <optional>
#include <unordered_map>
#include <vector>

namespace carob {

namespace detail {

/// The operations of a key or a value that a WeakMap holds strongly.
template <class T> struct WeakMapSlot {
    using Strong = T;
    using Hash = std::hash<T>;
    using Equal = std::equal_to<T>;
    static constexpr bool isWeak = false;

    static const T& getLookupKey(const T& key) noexcept { return key; }
    static const T& load(const T& slot) noexcept { return slot; }
    static bool isExpired(const T&) noexcept { return false; }
    static bool isNil(const T&) noexcept { return false; }
};

/// The operations of a weak key or value. A key is found by its word, so a search creates no weak reference.
template <class T> struct WeakMapSlot<Weak<T>> {
    using Strong = typename Weak<T>::Strong;
    static constexpr bool isWeak = true;

    static Word getLookupKey(const Handle& key) noexcept { return key.word(); }
    static Word getLookupKey(const WeakHandle& key) noexcept { return key.word(); }
    static Word getLookupKey(Word key) noexcept { return key; }
    static Strong load(const Weak<T>& slot) noexcept { return slot.lock(); }
    static bool isExpired(const Weak<T>& slot) noexcept { return slot.isExpired(); }
    static bool isNil(const Strong& object) noexcept { return object.isNil(); }

    struct Hash {
        using is_transparent = void;
        std::size_t operator()(const auto& key) const noexcept { return getLookupKey(key); }
    };
    struct Equal {
        using is_transparent = void;
        bool operator()(const auto& a, const auto& b) const noexcept {
            return getLookupKey(a) == getLookupKey(b);
        }
    };
};

} // namespace detail

/// A hash map whose keys, values or both are Weak: `WeakMap<Weak<View>, Style>`, `WeakMap<int, Weak<Image>>`.
/// Its functions take and return strong references. A weak key compares by identity, and any other by `==`.
///
/// An entry expires when its weak key or value is deallocated, and no function returns or counts it
/// afterwards. Ownership: the rest of an expired entry is destroyed by removeExpired(), which set() calls
/// whenever the table has doubled. A value that retains its own key prevents the entry from expiring.
/// Threads: like `std::unordered_map`; the objects may be deallocated on any thread.
/// Re-entry: the destructors of keys and values may use the map.
/// Errors: nilValue for storing nil as a weak key or value.
template <class Key, class Value> class WeakMap {
    using KeySlot = detail::WeakMapSlot<Key>;
    using ValueSlot = detail::WeakMapSlot<Value>;
    using Table = std::unordered_map<Key, Value, typename KeySlot::Hash, typename KeySlot::Equal>;
    static_assert(KeySlot::isWeak || ValueSlot::isWeak, "carob: a WeakMap needs a Weak key or a Weak value");

public:
    using StrongKey = typename KeySlot::Strong;     ///< A Ref or an Id if `Key` is Weak, and otherwise `Key`.
    using StrongValue = typename ValueSlot::Strong; ///< Likewise for `Value`.
    using Entry = std::pair<StrongKey, StrongValue>; ///< The element type of iteration.

    WeakMap() = default;
    WeakMap(const WeakMap&) = default; ///< Copies the entries.
    WeakMap(WeakMap&&) = default;      ///< Moves the entries.

    /// Replaces the entries.
    WeakMap& operator=(WeakMap other) noexcept {
        table_.swap(other.table_);
        std::swap(removalThreshold_, other.removalThreshold_);
        return *this;
    }
    ~WeakMap() {
        while (!table_.empty())
            clear();
    }

    /// Sets the value for `key` in amortized constant time. Returns true unless it replaces an unexpired
    /// entry.
    bool set(const StrongKey& key, StrongValue value) {
        if (KeySlot::isNil(key) || ValueSlot::isNil(value))
            throw Error(ErrorCode::nilValue, "a weak key or value cannot be nil");
        Value stored(std::move(value));
        // try_emplace() leaves `stored` unchanged if the key is present.
        const auto [position, isInserted] = table_.try_emplace(Key(key), std::move(stored));
        if (!isInserted) {
            std::swap(position->second, stored); // NOLINT(bugprone-use-after-move)
            return ValueSlot::isExpired(stored);
        }
        if (table_.size() > removalThreshold_)
            removeExpired();
        return true;
    }

    /// Returns the value for `key`. If the values are weak, the result is a strong reference or nil;
    /// otherwise it is a `std::optional` of a copy.
    [[nodiscard]] auto get(const StrongKey& key) const {
        const auto position = table_.find(KeySlot::getLookupKey(key));
        if constexpr (ValueSlot::isWeak)
            return isLive(position) ? position->second.lock() : StrongValue();
        else
            return isLive(position) ? std::optional<Value>(std::in_place, position->second) : std::nullopt;
    }

    /// Returns the address of the value for `key`, or null. It is valid until the entry is removed or
    /// expires.
    [[nodiscard]] Value* find(const StrongKey& key)
        requires(!ValueSlot::isWeak)
    {
        const auto position = table_.find(KeySlot::getLookupKey(key));
        return isLive(position) ? &position->second : nullptr;
    }

    /// Whether `key` has an unexpired entry.
    [[nodiscard]] bool contains(const StrongKey& key) const {
        return isLive(table_.find(KeySlot::getLookupKey(key)));
    }

    /// Removes the entry for `key`. Returns false if it was absent or expired.
    bool remove(const StrongKey& key) {
        const auto position = table_.find(KeySlot::getLookupKey(key));
        if (position == table_.end())
            return false;
        const bool wasLive = isLive(position);
        const auto removed = table_.extract(position);
        return wasLive;
    }

    /// Destroys the expired entries, and returns their number.
    std::size_t removeExpired() {
        std::vector<typename Table::node_type> removed; // Destroyed once the table is consistent.
        for (auto position = table_.begin(); position != table_.end();)
            if (const auto current = position++; !isLive(current))
                removed.push_back(table_.extract(current));
        removalThreshold_ = 2 * table_.size() + minimumRemovalThreshold;
        return removed.size();
    }

    /// Removes every entry.
    void clear() noexcept {
        Table removed;
        removed.swap(table_);
        removalThreshold_ = minimumRemovalThreshold;
    }

    /// Counts the unexpired entries, in linear time.
    [[nodiscard]] std::size_t size() const noexcept {
        std::size_t count = 0;
        for (auto position = table_.begin(); position != table_.end(); ++position)
            count += isLive(position) ? 1 : 0;
        return count;
    }

    /// Whether no entry is unexpired.
    [[nodiscard]] bool empty() const noexcept {
        auto position = table_.begin();
        while (position != table_.end() && !isLive(position))
            ++position;
        return position == table_.end();
    }

    /// Returns strong copies of the unexpired entries, in no defined order.
    [[nodiscard]] std::vector<Entry> entries() const {
        std::vector<Entry> snapshot;
        snapshot.reserve(table_.size());
        for (const auto& [key, value] : table_)
            snapshot.emplace_back(KeySlot::load(key), ValueSlot::load(value));
        // Releasing a reference may run a destructor that changes the table, so this is a second pass.
        std::erase_if(snapshot, [](const Entry& entry) {
            return KeySlot::isNil(entry.first) || ValueSlot::isNil(entry.second);
        });
        return snapshot;
    }

    /// Returns a single-pass iterator over entries(), so the map may change during a loop.
    [[nodiscard]] auto begin() const { return detail::SnapshotIterator(entries()); }

    /// Returns the end of the range that begin() starts.
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

private:
    static constexpr std::size_t minimumRemovalThreshold = 8;

    [[nodiscard]] bool isLive(typename Table::const_iterator position) const noexcept {
        return position != table_.end() && !KeySlot::isExpired(position->first) &&
               !ValueSlot::isExpired(position->second);
    }

    Table table_;
    std::size_t removalThreshold_ = minimumRemovalThreshold;
};

/// A set of objects, compared by identity, that does not keep them alive. `T` is a declared class or Id. The
/// rules of WeakMap apply.
template <class T> class WeakSet {
public:
    using Strong = typename Weak<T>::Strong; ///< `Ref<T>`, or Id.

    /// Adds `object`. Returns false if the set already contains it. Errors: nilValue.
    bool add(const Strong& object) { return map_.set(object, {}); }

    /// Removes `object`. Returns false if the set does not contain it.
    bool remove(const Strong& object) { return map_.remove(object); }

    /// Whether the set contains `object`.
    [[nodiscard]] bool contains(const Strong& object) const { return map_.contains(object); }

    std::size_t removeExpired() {
        return map_.removeExpired();
    } ///< Frees the entries of deallocated objects.
    void clear() noexcept { map_.clear(); }                                 ///< Removes every object.
    [[nodiscard]] std::size_t size() const noexcept { return map_.size(); } ///< Counts in linear time.
    [[nodiscard]] bool empty() const noexcept { return map_.empty(); }      ///< Whether size() is 0.

    /// Returns strong references to the objects, in no defined order.
    [[nodiscard]] std::vector<Strong> objects() const {
        auto entries = map_.entries();
        std::vector<Strong> snapshot;
        snapshot.reserve(entries.size());
        for (auto& entry : entries)
            snapshot.push_back(std::move(entry.first));
        return snapshot;
    }

    /// Returns a single-pass iterator over objects(), so the set may change during a loop.
    [[nodiscard]] auto begin() const { return detail::SnapshotIterator(objects()); }

    /// Returns the end of the range that begin() starts.
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

private:
    struct NoValue {};

    WeakMap<Weak<T>, NoValue> map_;
};

} // namespace carob

/// \cond
// An object may be deallocated between size() and begin(), so an algorithm must not rely on the size.
template <class Key, class Value>
inline constexpr bool std::ranges::disable_sized_range<carob::WeakMap<Key, Value>> = true;
template <class T> inline constexpr bool std::ranges::disable_sized_range<carob::WeakSet<T>> = true;
/// \endcond
