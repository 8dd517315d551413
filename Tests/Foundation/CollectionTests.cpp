#include "Support/Errors.h"
#include "Support/RapidCheck.h"

#include <carob/Foundation.h>
#include <carob/Runtime.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <thread>

namespace collection_tests {

using namespace carob;

/// A key whose hash and comparisons the test controls.
class Probe : public Object {
    CAROB_CLASS_AS(Probe, Object, "CollectionProbe")
public:
    Probe(
        int id, std::size_t hashValue, std::function<void()> onUse = [] {})
        : id_(id), hash_(hashValue), onUse_(std::move(onUse)) {}
    ~Probe() { onDestruction(); }

    CAROB_METHOD(std::size_t, hash, () const) { return hash_; }
    CAROB_METHOD(bool, isEqual, (const Id& other) const) {
        onUse_();
        return other.is<Probe>() && other.as<Probe>()->id_ == id_;
    }

    std::function<void()> onDestruction = [] {};

private:
    int id_;
    std::size_t hash_;
    std::function<void()> onUse_;
};

class Shelf : public Object {
    CAROB_CLASS_AS(Shelf, Object, "CollectionShelf")
public:
    CAROB_PROPERTY(items, Array);
};

bool isOdd(const Id& number) {
    return number.as<int>() % 2 != 0;
}
const auto odd = [](const Id& number) { return isOdd(number); };

TEST(Array, BracesNestAnotherArray) {
    const Array other{1, 2};
    EXPECT_EQ(describe(Array{other}), "[[1, 2]]");
}

TEST(Array, ReadsAndDerives) {
    const Array numbers{3, 1, 2, 1};
    EXPECT_EQ(numbers.first(), 3);
    EXPECT_TRUE(Array().last().isNil());
    EXPECT_EQ(numbers.indexOf(1.0), 1);
    EXPECT_EQ(numbers.indexOf(1, 2), 3);
    EXPECT_EQ(numbers.subarray(1, 2) + numbers.reversed(), (Array{1, 2, 1, 2, 1, 3}));
    EXPECT_EQ(numbers.sorted().joined("-"), "1-1-2-3");
    EXPECT_EQ(numbers.filtered(odd).mapped([](const Id& n) -> Id { return n.as<int>() * 2; }),
              (Array{6, 2, 2}));
    static_assert(std::ranges::contiguous_range<Array> && std::ranges::forward_range<MutableDictionary>);
}

TEST(Array, RejectsInvalidIndexesAndNil) {
    const MutableArray list{1};
    EXPECT_ERROR(outOfRange, "index 1 is out of range for a collection of size 1",
                 static_cast<void>(list[1]));
    EXPECT_ERROR(outOfRange, "index 2", list.insert(2, 0));
    EXPECT_ERROR(outOfRange, "from index 0", list.removeAt(0, SIZE_MAX));
    EXPECT_ERROR(outOfRange, "empty", MutableArray().removeLast());
    EXPECT_ERROR(nilValue, "use Null", list.append(nullptr));
    EXPECT_ERROR(limitExceeded, "at most", list.reserve(SIZE_MAX));
    EXPECT_EQ(list, Array{1});
}

TEST(Array, MutableHandlesAliasAndImmutableOnesSnapshot) {
    MutableArray list{1};
    const Array snapshot = list;
    const MutableArray alias = std::move(list); // NOLINT(performance-move-const-arg)
    const MutableArray separate = alias.mutableCopy();
    alias.append(2);
    EXPECT_EQ(list.size(), 2); // NOLINT(bugprone-use-after-move)
    EXPECT_EQ(snapshot.size(), 1);
    EXPECT_EQ(separate.size(), 1);
    EXPECT_TRUE(Id(alias).is<Array>());
    EXPECT_ERROR(typeMismatch, "MutableArray", static_cast<void>(Id(snapshot).as<MutableArray>()));
    EXPECT_ERROR(nilValue, "Array", static_cast<void>(Id().as<Array>()));
}

TEST(Array, WeaklyReferencedSnapshotIsImmutable) {
    const MutableArray list{1};
    list.reserve(8);
    const Weak<Id> weak = Id(Array(list));
    list.append(2);
    EXPECT_TRUE(weak.lock().isNil());
}

TEST(Array, AcceptsItsOwnElements) {
    const MutableArray list{1, 2};
    list.appendAll(list);
    list.replace(1, 2, list);
    EXPECT_EQ(list, (Array{1, 1, 2, 1, 2, 2}));
}

TEST(Array, SortToleratesInvalidComparator) {
    const MutableArray list(Array::fromRange(std::vector<int>(100, 7)));
    list.sort([](const Id&, const Id&) { return true; });
    EXPECT_EQ(list.size(), 100);
    const MutableArray mixed{2, 1, "three"};
    EXPECT_THROW(mixed.sort(), Error);
    EXPECT_EQ(mixed, (Array{2, 1, "three"}));
}

TEST(Array, PropertyEditPreservesSnapshots) {
    const auto shelf = make<Shelf>();
    shelf->items.append("a");
    const Array before = shelf->items();
    shelf->items.append("b");
    const auto storage = shelf->items().word();
    shelf->items.replace(0, "c");
    EXPECT_ERROR(nilValue, "nil", shelf->items.append(nullptr));
    EXPECT_EQ(shelf->items().word(), storage);
    EXPECT_EQ(shelf->items(), (Array{"c", "b"}));
    EXPECT_EQ(before, Array{"a"});
}

TEST(Collections, MutationDuringIterationThrows) {
    const MutableArray list{1, 2};
    const MutableDictionary table{{1, 1}, {2, 2}};
    const MutableSet set{1, 2};
    EXPECT_ERROR(invalidState, "while it was being iterated",
                 for (const Id& each : list) list.removeEqual(each));
    EXPECT_ERROR(invalidState, "iterated", for (const auto& entry : table) table.remove(entry.key));
    EXPECT_ERROR(invalidState, "iterated", for (const Id& each : set) set.remove(each));
    EXPECT_ERROR(invalidState, "iterated", set.removeIf([&](const Id&) { return set.add(9); }));
}

TEST(Collections, FilteringAndIntersectingWorkInPlace) {
    const MutableArray list{1, 2, 3};
    EXPECT_EQ(list.removeIf(odd), 2);
    EXPECT_EQ(list, Array{2});
    const MutableSet set{1, 2, 3};
    set.intersect(Set{2, 3, 4});
    set.intersect(set);
    set.unite(set);
    EXPECT_EQ(set, (Set{3, 2}));
    set.subtract(set);
    EXPECT_TRUE(set.empty());
}

TEST(Collections, ElementDestructorMayMutateCollection) {
    const MutableArray list;
    const MutableDictionary table;
    const auto makeProbe = [&] {
        auto probe = make<Probe>(0, 0);
        probe->onDestruction = [&] {
            list.reserve(list.size() + 50);
            list.append(0);
            table.set(list.size(), 0);
        };
        return probe;
    };
    list.append(makeProbe());
    list.removeAt(0);
    table.set("k", makeProbe());
    table.set("k", makeProbe());
    table.remove("k");
    EXPECT_EQ(list.size(), 3);
    EXPECT_EQ(table.keys(), (Array{1, 2, 3}));
}

TEST(Collections, MutationDuringKeyComparisonThrows) {
    const MutableDictionary table{{make<Probe>(1, 7), 1}};
    EXPECT_ERROR(invalidState, "changed the collection",
                 table.set(make<Probe>(2, 7, [&] { table.clear(); }), 2));
}

TEST(Collections, CyclesAreFoundAndBroken) {
    detail::CollectionBuilder builder(detail::CollectionKind::array, 1);
    const Id array = builder.object();
    builder.add(MutableDictionary{{"up", array}});
    EXPECT_ERROR(invalidState, "reservation", builder.add(2));
    EXPECT_EQ(describe(array), R"([{"up": […]}])");
    EXPECT_THAT(findRetainCycle(array).value_or(""), testing::HasSubstr(R"([0]["up"])"));
    detail::clearCollection(array);
    EXPECT_EQ(findRetainCycle(array), std::nullopt);
}

TEST(Collections, SnapshotIsReadableDuringMutation) {
    const MutableDictionary table;
    for (int i = 0; i < 200; ++i)
        table.set("a long key " + std::to_string(i), i);
    std::thread reader([snapshot = Dictionary(table)] {
        for (int i = 0; i < 200; ++i)
            EXPECT_EQ(snapshot["a long key " + std::to_string(i)], i);
    });
    for (int i = 0; i < 200; ++i)
        table.remove("a long key " + std::to_string(i));
    reader.join();
}

TEST(Dictionary, PreservesInsertionOrder) {
    const MutableDictionary table{{"b", 1}, {"a", 2}, {"c", 3}};
    EXPECT_FALSE(table.set("b", 4));
    EXPECT_EQ(table.remove("a"), 2);
    EXPECT_TRUE(table.set("a", 5));
    EXPECT_EQ(table.description(), R"({"b": 4, "c": 3, "a": 5})");
    EXPECT_EQ(table, (Dictionary{{"a", 5}, {"b", 4}, {"c", 3}}));
    EXPECT_EQ(table.merged(Dictionary{{"c", 0}, {"d", 1}}).values(), (Array{4, 0, 5, 1}));
    EXPECT_ERROR(missingKey, R"(no key "z")", static_cast<void>(table.at("z")));
    EXPECT_ERROR(nilValue, "nil", table.set("b", nullptr));
}

TEST(Dictionary, CopiesMutableKeys) {
    MutableString text("key");
    const MutableArray list{1};
    const MutableDictionary table{{text, 1}};
    table.set(list, 2);
    text.append("!");
    list.append(2);
    EXPECT_EQ(table["key"], 1);
    EXPECT_EQ(table[Array{1}], 2);
    EXPECT_FALSE(table.contains(text));
}

TEST(Dictionary, AcceptsAnyObjectAsKey) {
    const auto shelf = make<Shelf>();
    const Dictionary table{
        {1, "one"}, {shelf, "shelf"}, {Null(), "null"}, {Class::of<Shelf>(), "class"}, {Date(), "date"}};
    EXPECT_EQ((Array{table[1.0], table[true], table[shelf], table[Null()], table[Class::of<Shelf>()],
                     table[Date()]}),
              (Array{"one", "one", "shelf", "null", "class", "date"}));
    EXPECT_TRUE(table[nullptr].isNil() && table["1"].isNil());
}

TEST(Dictionary, HashesThatDifferOnlyInHighBitsDoNotCollide) {
    int comparisons = 0;
    const MutableDictionary table;
    for (int i = 0; i < 5000; ++i)
        table.set(make<Probe>(i, static_cast<std::size_t>(i) << 40U, [&] { ++comparisons; }), i);
    EXPECT_EQ(table.size(), 5000);
    EXPECT_LT(comparisons, 50);
}

TEST(Dictionary, SameSizeCollectionsHashDifferently) {
    std::set<std::size_t> hashes;
    for (int i = 0; i < 1000; ++i)
        hashes.insert({hashOf(Array{0, Set{i}}), hashOf(Dictionary{{i, i}})});
    EXPECT_EQ(hashes.size(), 2000);
}

TEST(Dictionary, ServesAsAQueueWithoutGrowing) {
    const MutableDictionary table;
    for (int i = 0; i < 20'000; ++i) {
        table.set(i, i);
        if (i >= 20) {
            ASSERT_EQ(table.remove(table.begin()->key), i - 20);
        }
    }
    EXPECT_LT(detail::getStorage(table.word()).capacity, 100);
}

TEST(Set, SupportsSetAlgebra) {
    const Set a{1, 2, 2.0, 3};
    const Set b{3, 4};
    EXPECT_EQ((a | b).toArray(), (Array{1, 2, 3, 4}));
    EXPECT_EQ(a & b, Set{3});
    EXPECT_EQ(a - b, (Set{2, 1}));
    EXPECT_TRUE(a.intersects(b) && Set{2}.isSubsetOf(a) && !b.isSubsetOf(a));
    EXPECT_FALSE(a.member(2.0).as<Number>().isFloatingPoint());
    EXPECT_NE(Set{1}, OrderedSet{1});
    EXPECT_NE((OrderedSet{1, 2}), (OrderedSet{2, 1}));
}

struct Step {
    unsigned action;
    std::size_t key;
};

/// More steps than RapidCheck's usual sizes, so that tables grow, shrink and lose their index.
std::vector<Step> randomSteps() {
    const auto range = *rc::gen::element(6U, 40U, 150U);
    std::vector<Step> steps;
    for (const unsigned bits : *rc::gen::scale(5, rc::gen::container<std::vector<unsigned>>(
                                                      rc::gen::resize(100, rc::gen::inRange(0U, 1U << 20U)))))
        steps.push_back({bits % 8, bits / 8 % range});
    return steps;
}

/// Numbers, long strings, and objects of which many share a hash.
Id keyFor(std::size_t key) {
    if (key % 3 == 0)
        return key;
    return key % 3 == 1 ? Id("第 " + std::to_string(key) + " 个键")
                        : Id(make<Probe>(static_cast<int>(key), key % 4));
}

Array keysFor(const std::vector<std::size_t>& keys) {
    return Array::fromRange(keys).mapped([](const Id& key) { return keyFor(key.as<std::size_t>()); });
}

RC_GTEST_PROP(Array, BehavesLikeAVector, ()) {
    const MutableArray list;
    std::vector<std::size_t> model;
    std::pair<Array, std::vector<std::size_t>> kept;
    for (const auto [action, key] : randomSteps()) {
        const std::size_t index = key % (model.size() + 1);
        const auto at = model.begin() + static_cast<std::ptrdiff_t>(index);
        if (action < 2) {
            list.append(keyFor(key));
            model.push_back(key);
        } else if (action == 2 || index == model.size()) {
            list.insert(index, keyFor(key));
            model.insert(at, key);
        } else if (action == 3) {
            const auto count = std::min<std::ptrdiff_t>(3, model.end() - at);
            list.removeAt(index, static_cast<std::size_t>(count));
            model.erase(at, at + count);
        } else if (action == 4) {
            list.replace(index, keyFor(key));
            *at = key;
        } else if (action == 5) {
            list.exchange(0, index);
            std::swap(model[0], *at);
        } else if (action == 6) {
            RC_ASSERT(list.removeEqual(keyFor(key)) == std::erase(model, key));
        } else {
            kept = {list, model};
        }
    }
    RC_ASSERT(list == keysFor(model) && kept.first == keysFor(kept.second));
}

RC_GTEST_PROP(Dictionary, BehavesLikeAMapWithAListOfKeys, ()) {
    const MutableDictionary table;
    const MutableSet set;
    std::map<std::size_t, std::size_t> values;
    std::vector<std::size_t> order;
    std::pair<Dictionary, std::vector<std::size_t>> kept;
    for (const auto [action, key] : randomSteps()) {
        if (action < 4) {
            const bool isNew = values.insert_or_assign(key, action).second;
            RC_ASSERT(table.set(keyFor(key), action) == isNew && set.add(keyFor(key)) == isNew);
            if (isNew)
                order.push_back(key);
        } else if (action < 7) {
            const std::size_t victim = action == 6 && !order.empty() ? order[key % order.size()] : key;
            const bool wasThere = values.erase(victim) != 0;
            RC_ASSERT(table.remove(keyFor(victim)).isNil() != wasThere &&
                      set.remove(keyFor(victim)) == wasThere);
            std::erase(order, victim);
        } else {
            kept = {table, order};
        }
    }
    RC_ASSERT(table.keys() == keysFor(order) && set.toArray() == table.keys() &&
              kept.first.keys() == keysFor(kept.second));
    for (const std::size_t key : order) {
        RC_ASSERT(table.remove(keyFor(key)).as<std::size_t>() == values[key]);
        RC_ASSERT(!table.contains(keyFor(key)));
    }
    RC_ASSERT(table.empty() && table.begin() == table.end());
}

RC_GTEST_PROP(OrderedSet, BehavesLikeAVectorOfDistinctElements, ()) {
    const MutableOrderedSet set;
    std::vector<std::size_t> model;
    for (const auto [action, key] : randomSteps()) {
        const std::size_t index = key * 7 % (model.size() + 1);
        const auto at = model.begin() + static_cast<std::ptrdiff_t>(index);
        const auto found = std::find(model.begin(), model.end(), key);
        if (action < 4 || at == model.end()) {
            RC_ASSERT(set.insert(index, keyFor(key)) == (found == model.end()));
            if (found == model.end())
                model.insert(at, key);
        } else if (action == 4) {
            RC_ASSERT(set.replace(index, keyFor(key)) == (found == model.end() || found == at));
            *at = found == model.end() ? key : *at;
        } else if (action == 5) {
            set.move(index, 0);
            std::rotate(model.begin(), at, at + 1);
        } else if (action == 6) {
            set.removeAt(index);
            model.erase(at);
        } else {
            RC_ASSERT(set.remove(keyFor(key)) == (std::erase(model, key) != 0));
        }
    }
    RC_ASSERT(set.toArray() == keysFor(model));
    for (std::size_t index = 0; index < model.size(); ++index)
        RC_ASSERT(set.indexOf(keyFor(model[index])).value_or(SIZE_MAX) == index);
}

RC_GTEST_PROP(CountedSet, BehavesLikeAMultiset, ()) {
    const CountedSet counted;
    std::multiset<std::size_t> model;
    for (const auto [action, key] : randomSteps()) {
        if (action < 4)
            model.insert(key);
        else if (const auto found = model.find(key); found != model.end())
            model.erase(found);
        RC_ASSERT((action < 4 ? counted.add(keyFor(key)) : counted.remove(keyFor(key))) == model.count(key));
    }
    std::size_t total = 0;
    for (const CountedElement& each : counted)
        total += each.count();
    RC_ASSERT(total == model.size() &&
              counted.toSet() == Set::fromRange(keysFor({model.begin(), model.end()})));
    RC_ASSERT(counted == CountedSet::fromRange(keysFor({model.begin(), model.end()})));
}

} // namespace collection_tests
