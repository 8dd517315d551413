/// \file
/// Caches, weak maps, differences, and removal from the start of an ordered set.

#include "Prepared.h"

#include <carob/Foundation.h>
#include <carob/Foundation/Cache.h>
#include <carob/Foundation/CollectionDifference.h>
#include <carob/Foundation/WeakCollections.h>

#include <format>
#include <list>
#include <mutex>
#include <ranges>
#include <unordered_map>

namespace survey {
namespace {

using namespace carob;

template <class Text> struct CacheKeys {
    explicit CacheKeys(std::size_t count) {
        for (std::size_t index = 0; index < count; ++index)
            keys.emplace_back(
                std::format("https://example.org/{:08x}", static_cast<unsigned>(index) * 2654435761U));
    }
    std::vector<Text> keys;
};

class StandardLRUCache {
public:
    explicit StandardLRUCache(std::size_t countLimit) : countLimit_(countLimit) {}

    std::optional<std::size_t> get(const std::string& key) {
        const std::lock_guard lock(mutex_);
        const auto found = positions_.find(key);
        if (found == positions_.end())
            return std::nullopt;
        entries_.splice(entries_.begin(), entries_, found->second);
        return found->second->second;
    }

    void insert(const std::string& key, std::size_t value) {
        const std::lock_guard lock(mutex_);
        if (entries_.size() == countLimit_) {
            positions_.erase(entries_.back().first);
            entries_.pop_back();
        }
        entries_.emplace_front(key, value);
        positions_.emplace(entries_.front().first, entries_.begin());
    }

private:
    using Entries = std::list<std::pair<std::string, std::size_t>>;

    const std::size_t countLimit_;
    std::mutex mutex_;
    Entries entries_;
    std::unordered_map<std::string_view, Entries::iterator> positions_;
};

// Each step inserts one key, which evicts another once the cache is full, and reads an earlier key.
const Workload cacheInsertAndGet("cache_insert_and_get", on<CacheKeys<Id>>([](const CacheKeys<Id>& in) {
                                     Cache cache({.countLimit = in.keys.size() / 4 + 1});
                                     std::size_t sum = 0;
                                     for (std::size_t index = 0; index < in.keys.size(); ++index) {
                                         cache.set(in.keys[index], index);
                                         const Id value = cache.get(in.keys[index - index / 8]);
                                         sum += value.isNil() ? 0 : value.as<std::size_t>();
                                     }
                                     return sum;
                                 }),
                                 "plain", on<CacheKeys<std::string>>([](const CacheKeys<std::string>& in) {
                                     StandardLRUCache cache(in.keys.size() / 4 + 1);
                                     std::size_t sum = 0;
                                     for (std::size_t index = 0; index < in.keys.size(); ++index) {
                                         cache.insert(in.keys[index], index);
                                         sum += cache.get(in.keys[index - index / 8]).value_or(0);
                                     }
                                     return sum;
                                 }),
                                 100'000);

struct WeakKeyObjects {
    explicit WeakKeyObjects(std::size_t count) {
        for (std::size_t index = 0; index < count; ++index) {
            objects.push_back(make<Object>());
            pointers.push_back(std::make_shared<int>());
        }
    }
    std::vector<Ref<Object>> objects;
    std::vector<std::shared_ptr<int>> pointers;
};

const Workload weakMapInsertAndGet(
    "weak_map_insert_and_get", on<WeakKeyObjects>([](const WeakKeyObjects& in) {
        WeakMap<Weak<Object>, std::size_t> map;
        std::size_t sum = 0;
        for (const Ref<Object>& object : in.objects)
            map.set(object, sum++);
        for (const Ref<Object>& object : in.objects)
            sum += *map.find(object);
        return sum;
    }),
    "plain", on<WeakKeyObjects>([](const WeakKeyObjects& in) {
        std::unordered_map<const int*, std::pair<std::weak_ptr<int>, std::size_t>> map;
        std::size_t sum = 0;
        std::size_t removalThreshold = 8;
        for (const std::shared_ptr<int>& pointer : in.pointers) {
            map[pointer.get()] = {pointer, sum++};
            if (map.size() > removalThreshold) {
                std::erase_if(map, [](const auto& entry) { return entry.second.first.expired(); });
                removalThreshold = 2 * map.size() + 8;
            }
        }
        for (const std::shared_ptr<int>& pointer : in.pointers)
            if (const auto& [key, value] = map.at(pointer.get()); !key.expired())
                sum += value;
        return sum;
    }),
    100'000);

/// Two lists of names that differ in about 20 elements.
struct EditedNames : CacheKeys<std::string> {
    explicit EditedNames(std::size_t count) : CacheKeys(count), edited(keys) {
        for (std::size_t index = 0; index < count; index += count / 20 + 1)
            edited[index] += "?";
    }
    std::vector<std::string> edited;
};

/// Returns the edit distance, by Myers's greedy algorithm. Unlike Carob, it does not recover the edits.
std::size_t computeMyersDistance(const std::vector<std::string>& a, const std::vector<std::string>& b) {
    std::vector<std::size_t> previous;
    for (std::size_t distance = 0;; ++distance) {
        std::vector<std::size_t> current(distance + 1);
        for (std::size_t removalCount = 0; removalCount <= distance; ++removalCount) {
            std::size_t x = std::max(removalCount < distance ? previous[removalCount] : 0,
                                     removalCount > 0 ? previous[removalCount - 1] + 1 : 0);
            std::size_t y = x + distance - 2 * removalCount;
            for (; x < a.size() && y < b.size() && a[x] == b[y]; ++y)
                ++x;
            if (x >= a.size() && y >= b.size())
                return distance;
            current[removalCount] = x;
        }
        previous = std::move(current);
    }
}

const Workload differenceFewEdits("difference_few_edits", on<EditedNames>([](const EditedNames& in) {
                                      return computeDifference(in.keys, in.edited).size();
                                  }),
                                  "plain", on<EditedNames>([](const EditedNames& in) {
                                      return computeMyersDistance(in.keys, in.edited);
                                  }),
                                  100'000);

template <class Collection> std::size_t removeFirstUntilEmpty(const CacheKeys<Id>& in) {
    const auto collection = std::ranges::to<Collection>(in.keys);
    std::size_t removedCount = 0;
    for (; !collection.empty(); ++removedCount)
        collection.removeAt(0);
    return removedCount;
}

const Workload orderedSetRemoveFirst("ordered_set_remove_first",
                                     on<CacheKeys<Id>>(removeFirstUntilEmpty<MutableOrderedSet>),
                                     "MutableArray", on<CacheKeys<Id>>(removeFirstUntilEmpty<MutableArray>),
                                     10'000);

} // namespace
} // namespace survey
