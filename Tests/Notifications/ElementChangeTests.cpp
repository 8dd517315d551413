#include "ObservedModels.h"
#include "Support/Errors.h"

#include <functional>
#include <limits>
#include <numeric>
#include <random>

namespace elementChangeTests {

using namespace observed;

class ElementHolder : public Object {
    CAROB_CLASS(ElementHolder, Object)
public:
    CAROB_PROPERTY(numbers, Ints);
    CAROB_PROPERTY(sharedNumbers, Ints, Atomic);
    CAROB_PROPERTY(array, Array);
    CAROB_PROPERTY(mutableArray, MutableArray);
    CAROB_PROPERTY(orderedSet, OrderedSet);
    CAROB_PROPERTY(untyped, Id);
    CAROB_PROPERTY(codes, std::set<int>);
    CAROB_PROPERTY(set, Set);
    CAROB_PROPERTY(sharedSet, Set, Atomic);
    CAROB_PROPERTY(settings, MutableDictionary);
    CAROB_PROPERTY(next, Ref<ElementHolder>);

    /// Keeps only the last digit of each tag.
    CAROB_METHOD(std::set<int>, tags, () const) { return tags_; }
    CAROB_METHOD(void, addTagsObject, (int tag)) { tags_.insert(tag % 10); }
    CAROB_METHOD(void, removeTagsObject, (int tag)) { tags_.erase(tag); }

private:
    std::set<int> tags_;
};

/// Applies `change` to a copy of an ordered collection.
void applyChange(MutableArray& mirror, const Change& change) {
    if (change.kind() == ChangeKind::setting)
        return mirror.assign(Array::fromRange(ArrayProxy(change.object(), change.keyPath()).snapshot()));
    std::size_t offset = 0;
    for (const std::size_t index : change.indexes()) {
        const std::size_t currentIndex = change.kind() == ChangeKind::removal ? index - offset : index;
        if (change.kind() != ChangeKind::insertion) {
            EXPECT_EQ(mirror[currentIndex], change.oldValue().as<Array>()[offset]);
            mirror.removeAt(currentIndex);
        }
        if (change.kind() != ChangeKind::removal)
            mirror.insert(index, change.newValue().as<Array>()[offset]);
        ++offset;
    }
}

TEST(BulkProxyEdits, ArrayEditsMatchReferenceAndReportOneChange) {
    for (const std::string key :
         {"numbers", "sharedNumbers", "array", "mutableArray", "orderedSet", "untyped"}) {
        const auto root = make<ElementHolder>();
        root->next = make<ElementHolder>();
        const ArrayProxy proxy = mutableArrayValueForKeyPath(root, "next." + key);
        MutableArray mirror;
        int changeCount = 0;
        const Subscription observer = observe(root->next(), key, [&](const Change& change) {
            ++changeCount;
            applyChange(mirror, change);
        });
        std::mt19937 random(5);
        Ints expected;
        for (int step = 0, nextValue = 0; step < 60; ++step) {
            const unsigned operation = random() % 3;
            std::vector<std::size_t> indexes;
            MutableArray elements;
            for (std::size_t index = 0; index < expected.size() + (operation == 0 ? 1 : 0); ++index) {
                if (random() % 2 == 0)
                    continue;
                indexes.push_back(index);
                elements.append(++nextValue);
                if (operation == 0)
                    expected.insert(expected.begin() + static_cast<int>(index), nextValue);
                else
                    expected[index] = operation == 1 ? nextValue : 0;
            }
            std::erase(expected, 0);
            changeCount = 0;
            const IndexSet indexSet = IndexSet::fromIndexes(indexes);
            operation == 0   ? proxy.insert(indexSet, elements)
            : operation == 1 ? proxy.replace(indexSet, elements)
                             : proxy.removeAt(indexSet);
            ASSERT_EQ(proxy.snapshot(), Array::fromRange(expected)) << key << " at step " << step;
            ASSERT_EQ(mirror, proxy.snapshot()) << key << " at step " << step;
            ASSERT_EQ(changeCount, indexes.empty() ? 0 : 1) << key;
        }
    }
}

TEST(BulkProxyEdits, InvalidEditChangesNothing) {
    const auto holder = make<ElementHolder>();
    const ArrayProxy numbers(holder, "numbers");
    numbers.appendAll(Array{1, 2, 3});
    EXPECT_ERROR(typeMismatch, "", numbers.appendAll(Array{4, "five"}));
    EXPECT_ERROR(outOfRange, "", numbers.removeAt(IndexSet{0, 3}));
    EXPECT_ERROR(outOfRange, "", numbers.insert(IndexSet{0, 5}, Array{1, 2}));
    EXPECT_ERROR(invalidArgument, "index count is 2", numbers.replace(IndexSet{0, 1}, Array{1}));
    EXPECT_ERROR(nilValue, "", mutableArrayValueForKeyPath(holder, "next.numbers").append(1));
    EXPECT_ERROR(readOnly, "@count", (void)mutableArrayValueForKeyPath(holder, "numbers.@count"));
    EXPECT_EQ(numbers.removeIf(Predicate("SELF != 2")), 2U);
    EXPECT_EQ(holder->numbers(), Ints{2});
    holder->codes = {1};
    EXPECT_ERROR(typeMismatch, "", SetProxy(holder, "codes").assign(Set{2, "three"}));
    EXPECT_EQ(holder->codes(), std::set{1});
}

TEST(BulkProxyEdits, RemoveIfMatchesEraseIf) {
    for (unsigned mask = 0; mask < 64; ++mask) {
        Ints expected(6);
        std::iota(expected.begin(), expected.end(), 0);
        const auto holder = make<ElementHolder>();
        holder->numbers = expected;
        const auto isSelected = [&](int index) { return (mask >> static_cast<unsigned>(index) & 1U) != 0; };
        const std::size_t removedCount = ArrayProxy(holder, "numbers").removeIf([&](const Id& element) {
            return isSelected(element.as<int>());
        });
        EXPECT_EQ(removedCount, std::erase_if(expected, isSelected));
        EXPECT_EQ(holder->numbers(), expected);
    }
}

TEST(BulkProxyEdits, IndexSetMergesRangesLikeStandardSet) {
    std::mt19937 random(3);
    for (int step = 0; step < 200; ++step) {
        std::vector<Range> ranges(random() % 5);
        std::set<std::size_t> expected;
        for (Range& range : ranges) {
            range = {random() % 12, random() % 4};
            for (std::size_t index = range.location; index < range.end(); ++index)
                expected.insert(index);
        }
        const IndexSet indexes = IndexSet::fromRanges(ranges);
        ASSERT_EQ(std::vector(indexes.begin(), indexes.end()), std::vector(expected.begin(), expected.end()));
        ASSERT_EQ(indexes.size(), expected.size());
        ASSERT_EQ(indexes, IndexSet(std::from_range, expected));
    }
    EXPECT_ERROR(outOfRange, "", IndexSet{SIZE_MAX});
}

TEST(BulkProxyEdits, NumberVectorsBoxLikeTheirElements) {
    const auto expectRoundTrip = []<class T>(T) {
        const std::vector<T> numbers{std::numeric_limits<T>::lowest(), 0, 1, std::numeric_limits<T>::max()};
        const Id boxed = numbers;
        EXPECT_EQ(boxed, (Array{numbers[0], numbers[1], numbers[2], numbers[3]}));
        EXPECT_EQ(boxed.as<std::vector<T>>(), numbers);
        EXPECT_TRUE(Id(std::vector<T>()).as<std::vector<T>>().empty());
        EXPECT_ERROR(typeMismatch, "[2]", (void)Id(Array{1, 2.0, "three"}).as<std::vector<T>>());
    };
    expectRoundTrip(std::int32_t{});
    expectRoundTrip(std::uint64_t{});
    expectRoundTrip(double{});
    EXPECT_ERROR(nilValue, "", (void)Array::fromRange(std::vector<Id>{make<Node>(), Id()}));
}

/// Records each change of a set as its kind, the removed elements and the added ones.
Subscription recordSetChanges(Receiver object, std::string_view key, std::string& log) {
    return observe(object, key, [&log](const Change& change) {
        log += " SIRX"[std::to_underlying(change.kind())];
        for (const auto& [sign, elements] : {std::pair('-', change.oldValue()), {'+', change.newValue()}})
            for (const int element : elements.isNil() ? std::set<int>() : elements.as<std::set<int>>())
                log += sign + std::to_string(element);
        log += ' ';
    });
}

TEST(BulkProxyEdits, SetEditsReportChangedMembers) {
    const std::pair<const char*, const char*> cases[]{
        {"codes", "I+1+2+3 I+4 R-1 R-2 X-3+5 R-4-5 "},
        {"set", "I+1+2+3 I+4 R-1 R-2 X-3+5 R-4-5 "},
        {"tags", "I+1 I+2 I+3 I+4 R-1 R-2 R-3 I+5 R-4 R-5 "},
        {"sharedSet", "S+1+2+3 S-1-2-3+1+2+3+4 S-1-2-3-4+2+3+4 S-2-3-4+3+4 S-3-4+4+5 S-4-5 "},
    };
    for (const auto& [key, expected] : cases) {
        const auto holder = make<ElementHolder>();
        std::string log;
        const Subscription observer = recordSetChanges(holder, key, log);
        const SetProxy proxy = mutableSetValueForKeyPath(holder, key);
        proxy.unite(Set{1, 2, 3});
        proxy.unite(Set{3, 4});
        proxy.subtract(Set{1, 9});
        proxy.intersect(Set{3, 4, 9});
        proxy.assign(Set{4, 5});
        proxy.clear();
        EXPECT_EQ(log, expected) << key;
    }
}

TEST(UnorderedAccessors, ReportActualElements) {
    const auto holder = make<ElementHolder>();
    std::string log;
    const Subscription observer = recordSetChanges(holder, "tags", log);
    holder->addTagsObject(17);
    holder->addTagsObject(27);
    holder->removeTagsObject(7);
    EXPECT_EQ(log, "I+7 I R-7 ");
}

TEST(ManualElementChanges, ReportIndexesAndMembers) {
    const auto holder = make<ElementHolder>();
    holder->numbers = {1, 2, 3};
    holder->codes = {1, 2};
    Log log;
    const Subscription observer = observe(holder, "numbers", log.handler(), {.prior = true});
    willChange(holder, "numbers", ChangeKind::removal, {0, 2});
    holder->numbers.store({2});
    didChange(holder, "numbers", ChangeKind::removal, {0, 2});
    changeValueForKey(holder, "numbers", ChangeKind::insertion, {1}, [&] { holder->numbers.append(7); });
    EXPECT_EQ(log.take(), (Lines{"prior numbers [1,3]>nil", "numbers [1,3]>nil", "prior numbers nil>nil",
                                 "numbers nil>[7]"}));
    EXPECT_ERROR(invalidArgument, "setting", willChange(holder, "numbers", ChangeKind::setting, {0}));

    std::string setLog;
    const Subscription setObserver = recordSetChanges(holder, "codes", setLog);
    willChange(holder, "codes", SetMutation::unite, Set{2, 3});
    holder->codes.store({1, 2, 3});
    didChange(holder, "codes", SetMutation::unite, Set{2, 3});
    changeValueForKey(holder, "codes", SetMutation::assign, Set{3, 4}, [&] { holder->codes.store({3, 4}); });
    EXPECT_EQ(setLog, "I+3 X-1-2+4 ");
}

/// An object with one CollectionChange observer, which logs `index+count`.
struct IndexedChangeFixture {
    [[nodiscard]] Subscription observeRuns(const std::string& prefix) {
        return observe(holder, &ElementHolder::numbers, [this, prefix](CollectionChange run) {
            log += prefix + std::to_string(run.index) + '+' + std::to_string(run.count) + ' ';
            if (const auto callback = std::exchange(onNextChange, nullptr))
                callback();
        });
    }
    void changeIndexes(const IndexSet& indexes, FunctionRef<void()> change) const {
        changeValueForKey(holder, "numbers", ChangeKind::insertion, indexes, change);
    }
    void appendNumber() const { holder->numbers.append(1); }

    Ref<ElementHolder> holder = make<ElementHolder>();
    std::string log;
    std::function<void()> onNextChange;
    Subscription observer = observeRuns("");
    Subscription lateObserver;
};

TEST(ManualIndexedChanges, OneObserverReceivesWhatSeveralWould) {
    using Fixture = IndexedChangeFixture;
    const auto throwError = [] { throw Error(ErrorCode::invalidState, "test"); };
    const std::vector<std::pair<std::string, std::function<void(Fixture&)>>> cases{
        {"1+2 ",
         [](Fixture& f) {
             f.changeIndexes({1, 2}, [&] {
                 f.appendNumber();
                 f.holder->numbers = {1, 1, 1};
             });
         }},
        {"1+1 3+1 ", [](Fixture& f) { f.changeIndexes({1, 3}, [&] { f.holder->numbers = {1, 1, 1, 1}; }); }},
        {"1+1 ",
         [](Fixture& f) { f.changeIndexes({1}, [&] { f.changeIndexes({0}, [&] { f.appendNumber(); }); }); }},
        {"1+1 ", [](Fixture& f) { f.changeIndexes({1}, [&] { batchChanges([&] { f.appendNumber(); }); }); }},
        {"1+1 ",
         [](Fixture& f) {
             f.changeIndexes({1}, [&] {
                 willChange(f.holder, "numbers", ChangeKind::insertion, {0});
                 didChange(f.holder, "numbers", ChangeKind::insertion, {0});
             });
         }},
        {"codes 1+1 ",
         [](Fixture& f) {
             f.lateObserver = observe(f.holder, &ElementHolder::codes, [&] { f.log += "codes "; });
             f.changeIndexes({1}, [&] { f.holder->codes = {1}; });
         }},
        {"", [](Fixture& f) { f.changeIndexes({1}, [&] { f.observer.cancel(); }); }},
        {"1+1 late1+1 ",
         [](Fixture& f) { f.changeIndexes({1}, [&] { f.lateObserver = f.observeRuns("late"); }); }},
        {"1+1 ", [](Fixture& f) { f.changeIndexes({1}, [&] { f.holder = nullptr; }); }},
        {"1+1 2+1 ",
         [](Fixture& f) {
             f.onNextChange = [&] { f.appendNumber(); };
             f.changeIndexes({1}, [&] { f.appendNumber(); });
         }},
        {"1+1 ",
         [&](Fixture& f) {
             EXPECT_THROW(f.changeIndexes({5}, throwError), Error);
             f.appendNumber();
         }},
        {"5+1 1+1 ", [&](Fixture& f) {
             f.onNextChange = throwError;
             EXPECT_THROW(f.changeIndexes({5}, [] {}), Error);
             f.appendNumber();
         }}};
    for (std::size_t index = 0; index < cases.size(); ++index) {
        for (const bool hasSecondObserver : {false, true}) {
            Fixture fixture;
            const Subscription secondObserver =
                hasSecondObserver ? observe(fixture.holder, &ElementHolder::numbers, [] {}) : Subscription();
            fixture.changeIndexes({0},
                                  [&] { fixture.appendNumber(); }); // A thread's first call is never direct.
            EXPECT_EQ(std::exchange(fixture.log, ""), "0+1 ");
            cases[index].second(fixture);
            EXPECT_EQ(fixture.log, cases[index].first) << "case " << index << ", " << hasSecondObserver;
        }
    }
}

TEST(ObservingDictionaries, ReportsEveryMutatorOfObservedKeys) {
    const MutableDictionary dictionary;
    Log log;
    const Subscription observers[]{observe(dictionary, "count", log.handler()),
                                   observe(dictionary, "b", log.handler())};
    dictionary.set("count", 1);
    dictionary.set("other", 1);
    dictionary.set(7, 1);
    setValueForKey(dictionary, "count", 2);
    EXPECT_EQ(dictionary.remove("count"), 2);
    dictionary.remove("count");
    EXPECT_EQ(log.take(), (Lines{"count nil>1", "count 1>2", "count 2>nil"}));
    dictionary.merge(Dictionary{{"count", 3}, {"b", 4}});
    dictionary.assign(Dictionary{{"count", 3}, {"b", 5}});
    EXPECT_EQ(dictionary.removeIf([](const Id& key, const Id&) { return key == "b"; }), 1U);
    dictionary.clear();
    EXPECT_EQ(log.take(), (Lines{"count nil>3", "b nil>4", "b 4>5", "b 5>nil", "count 3>nil"}));
    EXPECT_EQ(classOf(dictionary), MutableDictionary::classObject());
    EXPECT_ERROR(unsupported, "all keys", (void)observeAllKeys(dictionary, log.handler()));
    EXPECT_ERROR(unsupported, "@count", (void)observe(dictionary, "@count", log.handler()));
}

TEST(ObservingDictionaries, PathFollowsEntries) {
    const auto holder = make<ElementHolder>();
    const MutableDictionary settings = holder->settings();
    const auto node = make<Node>(1);
    Log log;
    const Subscription observer = observe(holder, "settings.node.v", log.handler());
    settings.set("node", node);
    node->v = 2;
    holder->setValueForKeyPath("settings.node", make<Node>(3));
    node->v = 4;
    holder->settings = MutableDictionary();
    settings.set("node", node);
    EXPECT_EQ(log.take(), (Lines{"settings.node.v nil>1", "settings.node.v 1>2", "settings.node.v 2>3",
                                 "settings.node.v 3>nil"}));
}

} // namespace elementChangeTests
