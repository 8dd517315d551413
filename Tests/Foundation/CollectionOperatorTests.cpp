#include "KeyedModels.h"
#include "Support/Errors.h"

namespace collection_operator_tests {

using namespace keyed_models;

TEST(CollectionOperators, ApplyInsidePath) {
    EXPECT_EQ(makeCustomerWithTotals({1, 2})->valueForKeyPath("orders.@avg.total"), 1.5);
    const auto customer = makeCustomerWithTotals({4, nullptr, 2, 2});
    const std::pair<const char*, const char*> expected[]{
        {"@count", "4"},
        {"@sum.total", "8"},
        {"@avg.total", "2"},
        {"@min.total", "2"},
        {"@max.total", "4"},
        {"@sum.items.@count", "8"},
        {"total.@max.self", "4"},
        {"@unionOfObjects.total", "[4, 2, 2]"},
        {"@distinctUnionOfObjects.total", "[4, 2]"},
        {"@unionOfArrays.items", R"(["tea", "4", "tea", "nil", "tea", "2", "tea", "2"])"},
        {"@distinctUnionOfArrays.items", R"(["tea", "4", "nil", "2"])"},
        {"@distinctUnionOfSets.items", R"(Set["tea", "4", "nil", "2"])"},
    };
    for (const auto& [path, text] : expected)
        EXPECT_EQ(describe(customer->valueForKeyPath(std::string("orders.") + path)), text) << path;
    EXPECT_ERROR(undefinedKey, "unknown collection operator @median", read(customer, "orders.@median.total"));
    EXPECT_ERROR(typeMismatch, "requires a collection", read(customer, "age.@count"));
    EXPECT_ERROR(typeMismatch, "orders[0]", read(customer, "orders.@sum.items"));
}

TEST(CollectionOperators, AreExactOnIntegersAndDecimals) {
    EXPECT_EQ(valueForKeyPath(Array{INT64_MAX, 1, INT64_MAX}, "@sum"), UINT64_MAX);
    EXPECT_EQ(valueForKeyPath(Array{UINT64_MAX, UINT64_MAX - 2}, "@avg"), UINT64_MAX - 1);
    EXPECT_EQ(valueForKeyPath(Array{-3, 0}, "@avg"), -1.5);
    EXPECT_EQ(valueForKeyPath(Array{Decimal::parse("0.1"), Decimal::parse("0.2"), 1}, "@sum"),
              Decimal::parse("1.3"));
    EXPECT_ERROR(outOfRange, "64 bits", read(Array{UINT64_MAX, 1}, "@sum"));
    EXPECT_EQ(valueForKeyPath(Array(), "@sum"), 0);
    EXPECT_TRUE(valueForKeyPath(Array(), "@avg").isNil() && valueForKeyPath(Array(), "@max").isNil());
}

TEST(CollectionOperators, EvaluateSharedElementsOnce) {
    Id lists = 1;
    Id records = Dictionary{{"n", 1}};
    std::string sums;
    std::string unions;
    std::string maxima;
    for (int level = 0; level < 60; ++level) {
        lists = Array{lists, lists};
        records = Dictionary{{"parts", Array{records, records}}};
        sums += "@sum.";
        unions += "@distinctUnionOfObjects.";
        maxima += "parts.@max.";
    }
    EXPECT_EQ(valueForKeyPath(lists, sums + "self").as<std::int64_t>(), std::int64_t{1} << 60U);
    EXPECT_EQ(valueForKeyPath(lists, unions + "self").as<Array>().size(), 1);
    EXPECT_EQ(valueForKeyPath(lists, "@distinctUnionOfArrays").as<Array>().size(), 1);
    EXPECT_EQ(valueForKeyPath(records, maxima + "n").as<int>(), 1);
}

} // namespace collection_operator_tests
