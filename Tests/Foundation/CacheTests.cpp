#include "Support/Errors.h"

#include <carob/Foundation.h>
#include <carob/Foundation/Cache.h>
#include <carob/Foundation/WeakCollections.h>

#include <atomic>
#include <limits>
#include <ranges>
#include <thread>

using namespace carob;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

namespace {

/// Compares by `number`, with few distinct hashes, and calls `callback` from isEqual and its destructor.
class CollidingCacheKey : public Object {
    CAROB_CLASS(CollidingCacheKey, Object)
public:
    explicit CollidingCacheKey(
        int number, std::function<void()> callback = [] {})
        : number(number), callback(std::move(callback)) {}
    ~CollidingCacheKey() { callback(); }

    CAROB_METHOD(std::size_t, hash, () const, override) { return static_cast<std::size_t>(number % 2); }
    CAROB_METHOD(bool, isEqual, (const Id& other) const, override) {
        callback();
        return other.is<CollidingCacheKey>() && other.as<CollidingCacheKey>()->number == number;
    }

    const int number;
    const std::function<void()> callback;
};

auto recordEvictedKeys(std::vector<Id>& keys) {
    return [&keys](const Id& key, const Id&) { keys.push_back(key); };
}

TEST(Cache, EvictsTheLeastRecentlyUsedEntry) {
    std::vector<Id> evicted;
    Cache cache({.countLimit = 3, .onEviction = recordEvictedKeys(evicted)});
    for (const int key : {1, 2, 3})
        cache.set(key, key * 10);
    EXPECT_EQ(cache.get(1.0), 10);
    EXPECT_TRUE(cache.contains(2));
    cache.set(3, 31);
    cache.set(4, 40);
    EXPECT_TRUE(cache.get(2).isNil());
    cache.setCountLimit(1);
    EXPECT_EQ(cache.remove(4), 40);
    EXPECT_THAT(evicted, ElementsAre(2, 1, 3));
    EXPECT_TRUE(cache.empty());
}

TEST(Cache, KeepsTheTotalCostWithinItsLimit) {
    std::vector<Id> evicted;
    Cache cache({.costLimit = 10, .onEviction = recordEvictedKeys(evicted)});
    cache.set("a", 1, 4);
    cache.set("b", 2, 4);
    cache.set("b", 2, 6);
    EXPECT_EQ(cache.totalCost(), 10U);
    EXPECT_FALSE(cache.set("b", 3, 11));
    EXPECT_FALSE(cache.contains("b"));
    EXPECT_TRUE(cache.contains("a"));
    cache.setCostLimit(0);
    cache.set("c", 3, std::numeric_limits<std::size_t>::max());
    EXPECT_THAT(evicted, ElementsAre("b", "a"));
    cache.clear();
    EXPECT_EQ(cache.totalCost(), 0U);
}

TEST(Cache, CopiesMutableKeysAndRejectsNil) {
    Cache cache;
    const MutableString key("a key of many bytes");
    cache.set(key, 1);
    key.append("!");
    EXPECT_EQ(cache.getOrCreate("a key of many bytes", [] { return Id(2); }), 1);
    EXPECT_EQ(cache.getOrCreate(key, [] { return Id(2); }), 2);
    EXPECT_ERROR(nilValue, "value cannot be nil", cache.set(1, nullptr));
    EXPECT_ERROR(nilValue, "key cannot be nil", cache.set(nullptr, 1));
    EXPECT_EQ(cache.size(), 2U);
}

TEST(Cache, RunsNoUserCodeUnderItsLock) {
    Cache cache({.countLimit = 2});
    const auto useCache = [&] { EXPECT_LE(cache.size(), 2U); };
    for (int number = 0; number < 8; ++number)
        cache.set(make<CollidingCacheKey>(number / 2 * 2, useCache),
                  make<CollidingCacheKey>(number, useCache));
    EXPECT_EQ(cache.get(make<CollidingCacheKey>(4, useCache)).as<CollidingCacheKey>()->number, 5);
    EXPECT_TRUE(cache.get(make<CollidingCacheKey>(2, useCache)).isNil());
}

TEST(Cache, ThreadsShareOneEntryForEachKey) {
    for (const std::size_t limit : {0U, 5U}) {
        Cache cache({.countLimit = limit});
        const auto useKeys = [&] {
            for (int step = 0; step < 500; ++step) {
                const int number = step * 7 % 12;
                EXPECT_EQ(cache.getOrCreate(
                              make<CollidingCacheKey>(number), [&] { return Id(number); }, 1),
                          number);
            }
        };
        {
            const std::jthread first(useKeys);
            const std::jthread second(useKeys);
        }
        EXPECT_EQ(cache.size(), limit == 0 ? 12U : limit);
        EXPECT_EQ(cache.totalCost(), cache.size());
    }
}

TEST(WeakMap, EntryExpiresWithItsKey) {
    WeakMap<Weak<CollidingCacheKey>, std::string> map;
    const auto retained = make<CollidingCacheKey>(1);
    auto released = make<CollidingCacheKey>(1);
    EXPECT_TRUE(map.set(retained, "a"));
    EXPECT_TRUE(map.set(released, "b"));
    EXPECT_FALSE(map.set(retained, "c"));
    *map.find(retained) += "d";
    released = nullptr;
    EXPECT_EQ(map.size(), 1U);
    EXPECT_THAT(map | std::views::values | std::ranges::to<std::vector>(), ElementsAre("cd"));
    EXPECT_EQ(map.removeExpired(), 1U);
    EXPECT_TRUE(map.remove(retained));
    EXPECT_EQ(map.get(retained), std::nullopt);
    EXPECT_ERROR(nilValue, "cannot be nil", map.set(nullptr, ""));
}

TEST(WeakMap, EntryExpiresWithItsValue) {
    WeakMap<String, Weak<Id>> map;
    Id value = make<Object>();
    map.set("a", value);
    EXPECT_EQ(map.get("a"), value);
    value = nullptr;
    EXPECT_TRUE(map.get("a").isNil() && !map.contains("a") && map.empty());
    value = make<Object>();
    EXPECT_TRUE(map.set("a", value));
}

TEST(WeakMap, ExpiredEntriesDoNotAccumulateAndDestructorsMayUseTheMap) {
    int destroyedCount = 0;
    const auto retained = make<Object>();
    WeakMap<Weak<Object>, Id> map;
    const auto useMap = [&] {
        ++destroyedCount;
        map.set(retained, destroyedCount);
    };
    for (int number = 0; number < 200; ++number)
        map.set(make<Object>(), make<CollidingCacheKey>(number, useMap));
    EXPECT_GT(destroyedCount, 180);
    EXPECT_EQ(map.size(), 1U);
}

TEST(WeakSet, HoldsLiveObjectsAndMayChangeDuringALoop) {
    WeakSet<Object> set;
    const auto first = make<Object>();
    const auto second = make<Object>();
    EXPECT_TRUE(set.add(first) && set.add(second) && set.add(make<Object>()));
    EXPECT_FALSE(set.add(first));
    EXPECT_THAT(set.objects(), UnorderedElementsAre(first, second));
    for (const Ref<Object>& object : set)
        EXPECT_TRUE(set.remove(object));
    EXPECT_TRUE(set.empty());
}

} // namespace
