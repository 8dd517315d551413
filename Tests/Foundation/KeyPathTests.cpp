#include "KeyedModels.h"
#include "Support/Errors.h"
#include "Support/RapidCheck.h"

namespace key_path_tests {

using namespace keyed_models;

TEST(KeyPath, NilIntermediateValueIsIgnored) {
    const auto customer = make<Customer>();
    customer->setValueForKeyPath("referrer.referrer.age", 1);
    EXPECT_TRUE(customer->valueForKeyPath("referrer.referrer.age").isNil());
    EXPECT_ERROR(syntax, "empty key", read(customer, "referrer..age"));
    EXPECT_ERROR(syntax, "backslash", read(customer, "age\\"));
}

TEST(KeyPath, CachedPlansGiveSameResults) {
    const auto customer = make<Customer>();
    customer->referrer = make<Customer>();
    customer->referrer->referrer = make<Aliasing>();
    for (const int age : {1, 2}) {
        customer->setValueForKeyPath("referrer.referrer.age", age);
        EXPECT_EQ(customer->valueForKeyPath("referrer.referrer.name"), 2 * age);
        customer->referrer->extras = Array{0};
        customer->setValueForKeyPath("referrer.extras.0", age);
        EXPECT_EQ(customer->valueForKeyPath("referrer.extras"), Array{age});
        EXPECT_ERROR(undefinedKey, "referrer.referrer.size", read(customer, "referrer.referrer.size"));
        EXPECT_ERROR(typeMismatch, "referrer.age", customer->setValueForKeyPath("referrer.age", "old"));
        EXPECT_ERROR(readOnly, "operator", customer->setValueForKeyPath("referrer.@count", 1));
    }
}

TEST(KeyPath, NumbersIndexAndBackslashesEscape) {
    const Dictionary root{{"a.b", Array{Dictionary{{"@type", "x"}, {"0", "zero"}, {7, "seven"}}}}};
    EXPECT_EQ(valueForKeyPath(root, R"(a\.b.0.\@type)"), "x");
    EXPECT_EQ(valueForKeyPath(root, R"(a\.b.0.0)"), "zero");
    EXPECT_EQ(valueForKeyPath(root, R"(a\.b.@firstObject.7.length)"), 5);
    EXPECT_EQ(valueForKeyPath(root, "@allKeys"), Array{"a.b"});
    EXPECT_ERROR(outOfRange, R"(a\.b: index 1)", read(root, R"(a\.b.1)"));
    EXPECT_ERROR(outOfRange, "index", read(root, R"(a\.b.99999999999999999999999)"));
}

TEST(KeyPath, CollectionsApplyKeyToElements) {
    const auto customer = makeCustomerWithTotals({1, nullptr});
    EXPECT_EQ(customer->valueForKeyPath("orders.total"), (Array{1, Null()}));
    EXPECT_EQ(valueForKey(Set::fromRange(customer->orders()), "total"), Set{1});
    EXPECT_ERROR(undefinedKey, "orders[0].cost", read(customer, "orders.cost"));
    customer->setValueForKeyPath("orders.total", 9);
    customer->setValueForKeyPath("orders.1.total", 8);
    EXPECT_EQ(customer->valueForKeyPath("orders.total"), (Array{9, 8}));
}

TEST(KeyPath, SetsPartOfValue) {
    const auto customer = makeCustomerWithTotals({1});
    customer->limits = {{"day", {1, 2}}};
    customer->setValueForKeyPath("limits.day.1", 5);
    customer->setValueForKeyPath("frame.size.width", 3);
    customer->setValueForKeyPath("orders.0.items.0", "milk");
    EXPECT_EQ(customer->limits().at("day"), (std::vector{1, 5}));
    EXPECT_EQ(customer->valueForKeyPath("limits.day.1"), 5);
    EXPECT_EQ(customer->frame().size.width, 3);
    EXPECT_EQ(customer->orders()[0]->items()[0], "milk");
    EXPECT_ERROR(typeMismatch, "limits.day.0", customer->setValueForKeyPath("limits.day.0", "x"));
    EXPECT_ERROR(readOnly, "collected", customer->setValueForKeyPath("orders.total.0", 2));
    EXPECT_ERROR(readOnly, "operator", customer->setValueForKeyPath("orders.@count", 2));
}

TEST(KeyPath, SettingPartPreservesOtherParts) {
    const auto diary = make<Diary>();
    const Diary::Times::value_type precise(std::chrono::nanoseconds(1'700'000'000'000'000'001));
    diary->times = {precise, precise};
    diary->setValueForKeyPath("times.1", Date::fromUnixSeconds(0));
    diary->mutableArrayValueForKey("times").append(Date::fromUnixSeconds(0));
    EXPECT_EQ(diary->times(), (Diary::Times{precise, {}, {}}));
}

TEST(KeyPath, AddsAndRemovesMapEntries) {
    const auto diary = make<Diary>();
    diary->setValueForKeyPath("pages.1", Dictionary());
    EXPECT_FALSE(diary->pages());
    diary->pages = std::map<int, Dictionary>{{1, {}}};
    diary->setValueForKeyPath("pages.2", Dictionary());
    diary->setValueForKeyPath("pages.2.title", "Two");
    diary->setValueForKeyPath("pages.1", nullptr);
    EXPECT_EQ(describe(diary->valueForKey("pages")), R"({2: {"title": "Two"}})");
    EXPECT_EQ(diary->valueForKeyPath("self.pages.2.title"), "Two");
    EXPECT_ERROR(typeMismatch, "pages", diary->setValueForKeyPath("pages.x", Dictionary()));
}

TEST(KeyPath, SettingCopiesImmutableCollection) {
    const Dictionary inner{{"x", 1}};
    const MutableDictionary root{{"inner", inner}, {"gone", 1}};
    setValueForKeyPath(root, "inner.x", 2);
    setValueForKeyPath(root, "gone", nullptr);
    EXPECT_EQ(root.description(), R"({"inner": {"x": 2}})");
    EXPECT_EQ(inner["x"], 1);
    EXPECT_ERROR(readOnly, "immutable", setValueForKeyPath(inner, "x", 3));
}

TEST(KeyPath, CyclicArrayThrows) {
    const MutableArray loop;
    loop.append(loop);
    EXPECT_ERROR(limitExceeded, "nest", read(loop, "key"));
    loop.clear();
}

RC_GTEST_PROP(KeyPath, EscapedKeysRoundTrip, ()) {
    const auto key =
        rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::element('a', '.', '\\', '@')));
    const std::vector<std::string> keys{*key, *key};
    RC_ASSERT(splitKeyPath(escapeKey(keys[0]) + "." + escapeKey(keys[1])) == keys);
}

} // namespace key_path_tests
