#include "Support/Errors.h"

#include <carob/Foundation.h>

namespace collection_growth_tests {

using namespace carob;

/// Distinct, and of every size up to about 40 bytes.
String keyNumbered(int number) {
    return std::to_string(number) + std::string(static_cast<std::size_t>(number % 37), 'k');
}

TEST(CollectionGrowth, ArrayPreservesElementsAndSnapshots) {
    const MutableArray list;
    Array snapshot;
    for (int number = 0; number < 5000; ++number) {
        if (number == 256)
            snapshot = list;
        list.append(keyNumbered(number));
    }
    ASSERT_EQ(snapshot.size(), 256U);
    EXPECT_EQ(snapshot, list.subarray(0, 256));
    for (int number = 0; number < 5000; ++number)
        ASSERT_EQ(String::from(list[static_cast<std::size_t>(number)]), keyNumbered(number));
}

TEST(CollectionGrowth, DictionaryFindsKeysOfEveryLength) {
    const MutableDictionary table;
    for (int number = 0; number < 5000; ++number) {
        table.set(keyNumbered(number), number);
        if (number == 300)
            table.remove(keyNumbered(100));
    }
    for (int number = 0; number < 6000; ++number) {
        const String key = keyNumbered(number);
        const Id expected = number < 5000 && number != 100 ? Id(number) : Id();
        ASSERT_EQ(table[key].word(), expected.word()) << key;
        ASSERT_EQ(table[key].word(), expected.word()) << key << ", once its hash is known";
    }
}

TEST(CollectionGrowth, LargeDictionaryTracksRemovals) {
    constexpr int count = 20'000;
    const MutableDictionary table;
    for (int number = 0; number < count; ++number)
        table.set(keyNumbered(number), number);
    const Dictionary before = table;
    for (int number = count - 100; number < count; ++number)
        table.remove(keyNumbered(number));
    for (int number = count; number < count + 100; ++number)
        table.set(keyNumbered(number), number);
    const Dictionary ofStrings = table;
    table.set(Array{1}, -1);
    for (int number = 0; number < count + 200; ++number) {
        const String key = keyNumbered(number);
        const bool isThere = number < count - 100 || (number >= count && number < count + 100);
        ASSERT_EQ(ofStrings[key].word(), (isThere ? Id(number) : Id()).word()) << key;
        ASSERT_EQ(table.contains(key.utf8()), isThere) << key;
        ASSERT_EQ(before.contains(key), number < count) << key;
    }
    EXPECT_EQ(table[Array{1}], -1);
}

TEST(CollectionGrowth, OrderedSetTracksMoves) {
    const MutableOrderedSet set;
    for (int number = 0; number < 1000; ++number)
        set.insert(set.size() - std::min<std::size_t>(set.size(), 3), keyNumbered(number));
    set.move(10, 20);
    set.move(900, 5);
    set.removeAt(990);
    ASSERT_EQ(set.size(), 999U);
    for (std::size_t index = 0; index < set.size(); ++index)
        ASSERT_EQ(set.indexOf(set[index]), index);
}

} // namespace collection_growth_tests
