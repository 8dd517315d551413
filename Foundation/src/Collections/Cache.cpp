#include <carob/Foundation/Cache.h>

#include "Storage.h"

#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/Mutex.h>

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace carob {

namespace detail {

/// The entries that a call has evicted. They are reported and released after the lock is released.
class CacheEvictions {
public:
    void add(Id& key, Id& value) {
        auto& slot = first_.first.isNil() ? first_ : others_.emplace_back();
        slot.first = std::move(key);
        slot.second = std::move(value);
    }

    void report(const CacheOptions& options) const {
        if (!options.onEviction || first_.first.isNil())
            return;
        options.onEviction(first_.first, first_.second);
        for (const auto& [key, value] : others_)
            options.onEviction(key, value);
    }

private:
    std::pair<Id, Id> first_; ///< Most calls evict at most one entry, which then needs no allocation.
    std::vector<std::pair<Id, Id>> others_;
};

struct CacheEntryNode {
    Id key;
    Id value;
    std::size_t hash = 0;
    std::size_t cost = 0;
    std::uint64_t sequenceNumber = 0;
    CacheEntryNode* older = nullptr;
    CacheEntryNode* newer = nullptr;
};

/// The entries, by hash and in order of use. It runs no user code: the caller moves a node's key and value
/// out before erasing the node.
struct CacheTable {
    void link(CacheEntryNode& node) noexcept {
        node.older = std::exchange(newest, &node);
        node.newer = nullptr;
        (node.older ? node.older->newer : oldest) = &node;
        totalCost += node.cost;
    }

    void unlink(const CacheEntryNode& node) noexcept {
        (node.older ? node.older->newer : oldest) = node.newer;
        (node.newer ? node.newer->older : newest) = node.older;
        totalCost -= node.cost;
    }

    void markUsed(CacheEntryNode& node) noexcept {
        unlink(node);
        link(node);
    }

    void erase(const CacheEntryNode& node) {
        CAROB_ASSERT(node.key.isNil() && node.value.isNil());
        unlink(node);
        // Nodes with equal hashes are adjacent, but find() may return any of them.
        auto position = nodes.find(node.hash);
        if (&position->second != &node)
            for (position = nodes.equal_range(node.hash).first; &position->second != &node;)
                ++position;
        nodes.erase(position);
    }

    [[nodiscard]] std::size_t getMaximumCost() const noexcept {
        return costLimit != 0 ? costLimit : std::numeric_limits<std::size_t>::max();
    }

    /// Evicts entries until `addedCount` more, with the total cost `addedCost`, are within the limits.
    void evictToFit(std::size_t addedCount, std::size_t addedCost, CacheEvictions& evictions) {
        while (oldest && ((countLimit != 0 && nodes.size() + addedCount > countLimit) ||
                          totalCost > getMaximumCost() - addedCost)) {
            evictions.add(oldest->key, oldest->value);
            erase(*oldest);
        }
    }

    /// Moves `key` and `value` into a new entry, or into `evictions` if `cost` exceeds the limit.
    bool insert(Id& key, Id& value, std::size_t hash, std::size_t cost, CacheEvictions& evictions) {
        if (cost > getMaximumCost()) {
            evictions.add(key, value);
            return false;
        }
        evictToFit(1, cost, evictions);
        CacheEntryNode& node = nodes.emplace(hash, CacheEntryNode())->second;
        node = {std::move(key), std::move(value), hash, cost, ++lastSequenceNumber};
        link(node);
        return true;
    }

    std::unordered_multimap<std::size_t, CacheEntryNode> nodes;
    CacheEntryNode* oldest = nullptr;
    CacheEntryNode* newest = nullptr;
    std::size_t totalCost = 0;
    std::size_t countLimit = 0;
    std::size_t costLimit = 0;
    std::uint64_t lastSequenceNumber = 0;
};

namespace {

/// Compares two keys if that needs no message, and otherwise returns nothing.
std::optional<bool> compareCacheKeys(const Id& a, const Id& b) noexcept {
    if (a.word() == b.word())
        return true;
    if (isString(a.word()) && isString(b.word()))
        return areStringsEqual(a, b);
    if (isNumber(a.word()) && isNumber(b.word()))
        return areNumbersEqual(a.word(), b.word());
    return std::nullopt;
}

void requireCacheEntry(const Id& key, const Id& value) {
    if (key.isNil() || value.isNil())
        throw Error(ErrorCode::nilValue, key.isNil() ? "a cache key cannot be nil"
                                                     : "a cached value cannot be nil; use Null or remove()");
}

} // namespace
} // namespace detail

struct [[gnu::visibility("hidden")]] Cache::State {
    using Node = detail::CacheEntryNode;
    using Table = detail::CacheTable;

    explicit State(CacheOptions given) : options(std::move(given)) {
        table.countLimit = options.countLimit;
        table.costLimit = options.costLimit;
    }

    template <class F> auto withTable(const F& use) {
        const detail::MutexLock lock(mutex);
        return use(table);
    }

    /// Calls `use`, under the lock, with the table and the node for `key` or null. Keys that need `isEqual`
    /// are compared with the lock released; the search then repeats for the nodes inserted meanwhile.
    template <class F> auto withNode(const Id& key, std::size_t hash, const F& use) {
        Id equalKey;
        for (std::uint64_t comparedSequenceNumber = 0;;) {
            std::vector<Id> candidates;
            {
                const detail::MutexLock lock(mutex);
                for (auto [position, end] = table.nodes.equal_range(hash); position != end; ++position) {
                    Node& node = position->second;
                    const std::optional<bool> isMatch = detail::compareCacheKeys(key, node.key);
                    if (isMatch.value_or(node.key.word() == equalKey.word()))
                        return use(table, &node);
                    if (!isMatch && node.sequenceNumber > comparedSequenceNumber)
                        candidates.push_back(node.key);
                }
                if (candidates.empty())
                    return use(table, nullptr);
                comparedSequenceNumber = table.lastSequenceNumber;
            }
            const auto found =
                std::ranges::find_if(candidates, [&](const Id& id) { return isEqual(key, id); });
            if (found != candidates.end())
                equalKey = *found;
        }
    }

    void setLimit(std::size_t Table::* field, std::size_t limit) {
        detail::CacheEvictions evictions;
        withTable([&](Table& locked) {
            locked.*field = limit;
            locked.evictToFit(0, 0, evictions);
        });
        evictions.report(options);
    }

    const CacheOptions options;
    detail::Mutex mutex;
    Table table CAROB_GUARDED_BY(mutex);
};

Cache::Cache(CacheOptions options) : state_(std::make_unique<State>(std::move(options))) {}

Cache::~Cache() {
    // The destructor of a value may use the cache, and even add to it.
    while (!empty())
        clear();
}

Id Cache::get(const Id& key) const {
    return state_->withNode(key, hashOf(key), [](State::Table& table, State::Node* node) {
        if (!node)
            return Id();
        table.markUsed(*node);
        return node->value;
    });
}

bool Cache::contains(const Id& key) const {
    return state_->withNode(key, hashOf(key),
                            [](State::Table&, State::Node* node) { return node != nullptr; });
}

bool Cache::set(Id key, Id value, std::size_t cost) {
    detail::requireCacheEntry(key, value);
    key = detail::copyKeyIfMutable(std::move(key));
    const std::size_t hash = hashOf(key);
    Id oldKey;
    Id oldValue;
    detail::CacheEvictions evictions;
    const bool isStored = state_->withNode(key, hash, [&](State::Table& table, State::Node* node) {
        if (node) {
            oldKey = std::move(node->key);
            oldValue = std::move(node->value);
            table.erase(*node);
        }
        return table.insert(key, value, hash, cost, evictions);
    });
    evictions.report(state_->options);
    return isStored;
}

Id Cache::getOrCreate(const Id& key, FunctionRef<Id()> create, std::size_t cost) {
    if (Id cached = get(key); !cached.isNil())
        return cached;
    Id newKey = detail::copyKeyIfMutable(key);
    Id newValue = create();
    detail::requireCacheEntry(newKey, newValue);
    const Id created = newValue;
    const std::size_t hash = hashOf(newKey);
    detail::CacheEvictions evictions;
    Id result = state_->withNode(newKey, hash, [&](State::Table& table, State::Node* node) {
        if (node)
            table.markUsed(*node);
        else
            table.insert(newKey, newValue, hash, cost, evictions);
        return node ? node->value : created;
    });
    evictions.report(state_->options);
    return result;
}

Id Cache::remove(const Id& key) {
    Id oldKey;
    return state_->withNode(key, hashOf(key), [&](State::Table& table, State::Node* node) {
        if (!node)
            return Id();
        oldKey = std::move(node->key);
        Id oldValue = std::move(node->value);
        table.erase(*node);
        return oldValue;
    });
}

void Cache::clear() {
    decltype(State::Table::nodes) removed;
    state_->withTable([&](State::Table& table) {
        removed.swap(table.nodes);
        table.oldest = table.newest = nullptr;
        table.totalCost = 0;
    });
}

std::size_t Cache::size() const {
    return state_->withTable([](const State::Table& table) { return table.nodes.size(); });
}

std::size_t Cache::totalCost() const {
    return state_->withTable([](const State::Table& table) { return table.totalCost; });
}

std::size_t Cache::countLimit() const {
    return state_->withTable([](const State::Table& table) { return table.countLimit; });
}

std::size_t Cache::costLimit() const {
    return state_->withTable([](const State::Table& table) { return table.costLimit; });
}

void Cache::setCountLimit(std::size_t limit) {
    state_->setLimit(&State::Table::countLimit, limit);
}

void Cache::setCostLimit(std::size_t limit) {
    state_->setLimit(&State::Table::costLimit, limit);
}

} // namespace carob
