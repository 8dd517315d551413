#include <carob/Foundation/CollectionProxies.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Object.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/String.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace collection_mutation_tests {

using namespace carob;

template <class Collection, class Key>
constexpr bool acceptsSubscriptAssignment = requires(Collection collection, Key key) { collection[key] = 1; };

TEST(Collections, SubscriptAssignmentDoesNotCompile) {
    EXPECT_FALSE((acceptsSubscriptAssignment<MutableDictionary, const char*>));
    EXPECT_FALSE((acceptsSubscriptAssignment<MutableArray, std::size_t>));
    EXPECT_FALSE((acceptsSubscriptAssignment<MutableOrderedSet, std::size_t>));
    EXPECT_FALSE((acceptsSubscriptAssignment<ArrayProxy, std::size_t>));
    EXPECT_FALSE((std::is_assignable_v<Id, const Id&>)); // The results of first(), last() and at().
    EXPECT_TRUE((std::is_assignable_v<Id&, int>));
}

/// Returns an immediate number for an even `value`, and an allocated string for an odd one.
Id makeElement(int value) {
    return value % 2 == 0 ? Id(value) : Id("a string element " + std::to_string(value));
}

void expectElements(const AnyOrderedSet& set, const std::vector<int>& expected) {
    ASSERT_EQ(set.size(), expected.size());
    for (std::size_t index = 0; index < expected.size(); ++index)
        ASSERT_EQ(set.indexOf(makeElement(expected[index])), index);
}

TEST(OrderedSet, LookupsStayCorrectWhileElementsShift) {
    std::mt19937 random(1);
    const MutableOrderedSet set;
    std::vector<int> expected;
    int nextValue = 0;
    for (; nextValue < 600; ++nextValue) {
        set.add(makeElement(nextValue));
        expected.push_back(nextValue);
    }
    const auto pickIndex = [&] { return random() % 3 == 0 ? 0 : random() % expected.size(); };
    const auto iteratorAt = [&](std::size_t index) {
        return expected.begin() + static_cast<std::ptrdiff_t>(index);
    };
    for (int step = 1; step <= 3000; ++step) {
        const std::size_t index = pickIndex();
        const int value = expected[index];
        ASSERT_EQ(set.indexOf(makeElement(value)), index);
        switch (random() % 6) {
        case 0:
            set.removeAt(index);
            expected.erase(iteratorAt(index));
            ASSERT_FALSE(set.contains(makeElement(value)));
            break;
        case 1:
            ASSERT_TRUE(set.insert(index, makeElement(nextValue)));
            expected.insert(iteratorAt(index), nextValue++);
            break;
        case 2:
            ASSERT_TRUE(set.replace(index, makeElement(nextValue)));
            expected[index] = nextValue++;
            break;
        case 3:
            ASSERT_TRUE(set.remove(makeElement(value)) && set.add(makeElement(value)));
            expected.erase(iteratorAt(index));
            expected.push_back(value);
            break;
        default: {
            const std::size_t to = step % 2 == 0 ? pickIndex() : std::min(index + 3, expected.size() - 1);
            set.move(index, to);
            expected.erase(iteratorAt(index));
            expected.insert(iteratorAt(to), value);
        }
        }
        if (step % 250 == 0) {
            const OrderedSet snapshot = set;
            set.removeAt(0);
            expectElements(snapshot, expected);
            expected.erase(expected.begin());
        }
    }
    for (; !expected.empty(); expected.erase(expected.begin())) {
        ASSERT_EQ(set.indexOf(makeElement(expected.back())), expected.size() - 1);
        set.removeAt(0);
    }
    EXPECT_TRUE(set.empty());
}

TEST(LargeCollections, ReleaseEveryElement) {
    const Id element = make<Object>();
    for (const std::size_t size : {32767U, 32768U, 32769U}) {
        EXPECT_EQ(Array::fromRange(std::vector<Id>(size, element)).size(), size);
        EXPECT_TRUE(detail::Header::isUnique(*detail::toInstance(element.word())));
    }
}

} // namespace collection_mutation_tests
