#include "Support/Errors.h"

#include <carob/Foundation.h>
#include <carob/Foundation/CollectionDifference.h>
#include <carob/Notifications.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <list>
#include <random>
#include <ranges>

using namespace carob;
using testing::ElementsAre;

namespace {

class DifferenceTarget : public Object {
    CAROB_CLASS(DifferenceTarget, Object)
public:
    CAROB_PROPERTY(numbers, std::vector<int>) = { 1, 2, 3, 4, 5 };
    CAROB_PROPERTY(queue, std::deque<int>) = { 1, 2, 3, 4, 5 };
    CAROB_PROPERTY(chain, std::list<int>) = { 1, 2, 3, 4, 5 };
    CAROB_PROPERTY(objects, Array) = Array { 1, 2, 3, 4, 5 };
    CAROB_PROPERTY(distinct, OrderedSet) = OrderedSet { 1, 2, 3, 4, 5 };
};

/// The reference result, by dynamic programming.
std::size_t computeEditDistance(const std::vector<int>& a, const std::vector<int>& b) {
    std::vector<std::size_t> row(b.size() + 1);
    for (const int element : a)
        for (std::size_t index = 0, diagonal = 0; index < b.size(); ++index)
            diagonal = std::exchange(
                row[index + 1], element == b[index] ? diagonal + 1 : std::max(row[index], row[index + 1]));
    return a.size() + b.size() - 2 * row.back();
}

std::vector<int> generateNumbers(std::mt19937& random, std::size_t count, unsigned distinctCount) {
    std::vector<int> numbers(count);
    std::ranges::generate(numbers, [&] { return static_cast<int>(random() % distinctCount); });
    return numbers;
}

TEST(CollectionDifference, IsMinimalAndInvertible) {
    std::mt19937 random(1);
    const auto check = [&](std::size_t oldCount, std::size_t newCount, unsigned distinctCount) {
        const auto a = generateNumbers(random, oldCount, distinctCount);
        const auto b = generateNumbers(random, newCount, distinctCount);
        const auto difference = computeDifference(a, b);
        ASSERT_EQ(difference.size(), computeEditDistance(a, b));
        ASSERT_EQ(difference.applied(a), b);
        ASSERT_EQ(difference.inverse().applied(b), a);
    };
    for (unsigned round = 0; round < 400; ++round)
        check(round % 20, round / 20, 1 + round % 7);
    check(500, 400, 100); // By hash.
    check(600, 200, 3);   // Too many equal elements for that.
    check(3, 700, 2);
}

TEST(CollectionDifference, LargeInputsGiveAValidDifference) {
    const auto ascending = std::views::iota(0, 5000) | std::ranges::to<std::vector>();
    EXPECT_EQ(computeDifference(ascending, ascending | std::views::reverse).size(), 2U * 4999);
    std::mt19937 random(2);
    const auto a = generateNumbers(random, 1500, 20);
    const auto b = generateNumbers(random, 900, 20);
    const auto difference = computeDifference(a, b);
    EXPECT_GT(difference.size(), 1024U);
    EXPECT_EQ(difference.applied(a), b);
}

TEST(CollectionDifference, AppliesToEveryOrderedCollection) {
    const auto difference = computeDifference(Array{"a", "b", "c"}, MutableOrderedSet{"c", "a", "d"});
    const MutableArray array{"a", "b", "c"};
    const MutableOrderedSet set{"a", "b", "c"};
    std::list<std::string> list{"a", "b", "c"};
    difference.applyTo(array);
    difference.applyTo(set);
    difference.applyTo(list);
    EXPECT_EQ(array, (Array{"c", "a", "d"}));
    EXPECT_EQ(set, (OrderedSet{"c", "a", "d"}));
    EXPECT_THAT(list, ElementsAre("c", "a", "d"));
}

TEST(CollectionDifference, UsesTheGivenEquivalenceAndTreatsNaNAsUnchanged) {
    const auto isSameParity = [](int a, int b) { return a % 2 == b % 2; };
    EXPECT_EQ(computeDifference(std::list{1, 2}, std::vector{3, 5, 4}, isSameParity).insertedIndexes(),
              IndexSet{1});
    EXPECT_TRUE(computeDifference(std::vector{NAN}, std::vector{NAN}).empty());
}

TEST(CollectionDifference, RejectsAnotherCollectionAndChangesNothing) {
    const auto difference = computeDifference(Array{1, 2}, Array{1, "x"});
    std::vector numbers{1, 2};
    EXPECT_ERROR(conflict, "of 2 elements, but this one has 1", (void)difference.applied(Array{1}));
    EXPECT_ERROR(conflict, "index 1", (void)difference.applied(Array{1, 3}));
    EXPECT_ERROR(conflict, "duplicate", (void)difference.applied(OrderedSet{"x", 2}));
    EXPECT_ERROR(typeMismatch, "int", difference.applyTo(numbers));
    EXPECT_THAT(numbers, ElementsAre(1, 2));
    const auto target = make<DifferenceTarget>();
    target->numbers = numbers;
    EXPECT_ERROR(typeMismatch, "int", difference.applyTo(target->mutableArrayValueForKey("numbers")));
    EXPECT_THAT(target->numbers(), ElementsAre(1, 2));
}

TEST(CollectionDifference, ObserversReceiveRemovalsAndInsertions) {
    const std::vector expected{0, 1, 4, 6, 7};
    const auto difference = computeDifference(make<DifferenceTarget>()->numbers, expected);
    const std::pair<const char*, std::function<void(DifferenceTarget&)>> cases[]{
        {"numbers", [&](DifferenceTarget& target) { difference.applyTo(target.numbers); }},
        {"queue", [&](DifferenceTarget& target) { difference.applyTo(target.queue); }},
        {"chain", [&](DifferenceTarget& target) { difference.applyTo(target.chain); }},
        {"objects", [&](DifferenceTarget& target) { difference.applyTo(target.objects); }},
        {"distinct", [&](DifferenceTarget& target) { difference.applyTo(target.distinct); }},
        {"distinct", [&](DifferenceTarget& target) { difference.applyTo(ArrayProxy(&target, "distinct")); }},
        {"numbers", [&](DifferenceTarget& target) { difference.applyTo(ArrayProxy(&target, "numbers")); }},
    };
    for (const auto& [key, apply] : cases) {
        const auto unobserved = make<DifferenceTarget>();
        apply(*unobserved);
        EXPECT_EQ(ArrayProxy(unobserved, key).snapshot(), Array::fromRange(expected)) << key;

        const auto target = make<DifferenceTarget>();
        IndexSet removed;
        IndexSet inserted;
        const Subscription observer = observe(target, key, [&](const Change& change) {
            EXPECT_THAT(change.kind(), testing::AnyOf(ChangeKind::removal, ChangeKind::insertion));
            IndexSet& indexes = change.kind() == ChangeKind::removal ? removed : inserted;
            indexes = indexes.unionWith(change.indexes());
        });
        apply(*target);
        EXPECT_EQ(removed, (IndexSet{1, 2, 4})) << key;
        EXPECT_EQ(inserted, (IndexSet{0, 3, 4})) << key;
        EXPECT_EQ(ArrayProxy(target, key).snapshot(), Array::fromRange(expected)) << key;
    }
}

TEST(CollectionProperty, EditsAListAndReportsItsElements) {
    const auto target = make<DifferenceTarget>();
    std::vector<std::string> changes;
    const Subscription observer = observe(target, "chain", [&](const Change& change) {
        changes.push_back(std::format("{} {} {}", change.indexes(), change.oldValue(), change.newValue()));
    });
    target->chain.append(6);
    target->chain.insert(1, 7);
    target->chain.modify(5, [](int& element) { element *= 10; });
    target->chain.replace(0, 8);
    target->chain.remove(2, 2);
    EXPECT_THAT(target->chain(), ElementsAre(8, 7, 4, 50, 6));
    EXPECT_THAT(changes,
                ElementsAre("{5} nil [6]", "{1} nil [7]", "{5} [5] [50]", "{0} [1] [8]", "{2-3} [2, 3] nil"));
}

} // namespace
