#include <carob/Foundation.h>

#include "Support/Errors.h"

#include <cmath>

namespace predicateFunctionTests {

using namespace carob;

Dictionary makeRecord() {
    return {{"scores", Array{1, 2, 3, 4, 4, 5, 9, 11}},
            {"empty", Array()},
            {"count", 3},
            {"name", "Straße"},
            {"price", Decimal::parse("-7.25")},
            {"date", Date::parseISO8601("2001-01-02T00:00:00Z")}};
}

TEST(PredicateFunctions, EvaluateAndSurviveDescription) {
    for (const char* text : {
             "sum(scores) == 39 AND count:(scores) == 8 AND MIN(scores) == 1 AND max(scores) == 11",
             "average(scores) == 4.875 AND median(scores) == 4 AND median({4, 1, nil, 2, 3}) == 2.5",
             "median({2.5, -1.5, 0.5, 9.5}) == 1.5 AND median({3, 0.5, 2}) == 2 AND median({1, 2}) == 1.5",
             "median({9007199254740995, 9007199254740993, -1}) == 9007199254740993",
             "stddev({1.5, nil, 3, price + 11.75}) BETWEEN {1.2247, 1.2248}",
             "7 / 2 == 3.5 AND 7 / TRUE == 7",
             "-2 < -1 AND -0.0 >= 0.0 AND -1.5 < 0.5 AND CAST(-1, 'NSDate') < CAST(0, 'NSDate')",
             "modulus:by:(CAST('1e40', 'NSDecimalNumber'), 7) == 4 AND modulus:by:(price, 1e100) == price",
             "modulus:by:(CAST('2e37', 'NSDecimalNumber'), 0.3) == 0.2 AND modulus:by:(29, price) == 0",
             "CAST('0.1', 'NSDecimalNumber') ** -130 == CAST('1e130', 'NSDecimalNumber')",
             "0.1 ** CAST(2, 'NSDecimalNumber') == 0.01 AND 60 + date == date + 60",
             "CAST(CAST('1e30', 'NSDecimalNumber'), 'NSNumber') == 1e30",
             "mode(scores) == {4} AND mode({1, 2, 1, 2, 3})[SIZE] == 2",
             "stddev(scores) BETWEEN {3.2185, 3.2186}",
             "sum(empty) == 0 AND average(empty) == nil AND median(empty) == nil AND stddev(empty) == nil",
             "max(count, 7, 2) == 7 AND count == 3 AND count(SUBQUERY(scores, $s, $s > 4)) == 3",
             "abs(absent) == nil AND abs(-9223372036854775808) == 9223372036854775808",
             "floor(-1.5) == -2 AND ceiling(-1.5) == -1 AND trunc(-1.5) == -1",
             "floor(9007199254740993) == 9007199254740993",
             "abs(price) == 7.25 AND floor(price) == -8 AND modulus:by:(price, 2) == -1.25",
             "sqrt(16) == 4 AND log(1000) == 3 AND ln(exp(0)) == 0 AND onesComplement(0) == -1",
             "modulus:by:(-7, count) == -1 AND modulus:by:(7.5, 2) == 1.5",
             "add:to:(1, 2) == 3 AND from:subtract:(5, 2) == 3 AND raise:toPower:(2, 10) == 1024",
             "multiply:by:(2, 3) == divide:by:(12, 2) AND leftshift:by:(1, 4) == bitwiseAnd:with:(48, 17)",
             "uppercase(name) == 'STRASSE' AND lowercase(name) == 'straße' AND length(name) == 6",
             "date == CAST(86400, 'NSDate') AND date == CAST('2001-01-02T00:00:00Z', 'NSDate')",
             "CAST(date, 'NSNumber') == 86400 AND CAST(count, 'NSString') == '3'",
             "CAST({1, 2}, 'NSSet') == CAST({2, 1, 1}, 'NSSet')",
             "date < now() - 86400 AND date + 60 - date == 60",
         }) {
        const Predicate predicate(text);
        EXPECT_TRUE(predicate(makeRecord())) << text;
        EXPECT_EQ(Predicate(predicate.description()), predicate);
    }
}

TEST(PredicateFunctions, RejectInvalidCalls) {
    const std::tuple<const char*, ErrorCode, const char*> cases[]{
        {"FUNCTION(name, 'copy') == 1", ErrorCode::syntax, "cannot call"},
        {"name.length() == 1", ErrorCode::syntax, "cannot call"},
        {"perform:with:(1, 2) == 1", ErrorCode::syntax, "found 'perform:with:'"},
        {"sqrt(1, 2) == 1", ErrorCode::syntax, "is 2, but must be 1"},
        {"CAST('Object', 'Class') == 1", ErrorCode::unsupported, "cannot CAST to 'Class'"},
        {"CAST(1, name) == 1", ErrorCode::syntax, "quoted type name"},
        {"sum(name) == 1", ErrorCode::typeMismatch, "in sum()"},
        {"median({'a'}) == 1", ErrorCode::typeMismatch, "in median()"},
        {"modulus:by:(1, 0) == 1", ErrorCode::invalidArgument, "divides by zero"},
    };
    for (const auto& [text, code, message] : cases) {
        try {
            ADD_FAILURE() << Predicate(text)(makeRecord()) << " from " << text;
        } catch (const Error& error) {
            EXPECT_EQ(error.code(), code) << text;
            EXPECT_THAT(error.what(), testing::HasSubstr(message));
        }
    }
}

TEST(PredicateEquality, ComparesStructureAndConstants) {
    const Predicate predicate("age >= %@ AND name LIKE[c] 'a*'", 18);
    EXPECT_EQ(predicate, Predicate("age => 18 && (name like[C] \"a*\")"));
    EXPECT_EQ(predicate.hash(), (Predicate("age >= 18") && Predicate("name LIKE[c] 'a*'")).hash());
    EXPECT_EQ(Predicate(), Predicate("TRUEPREDICATE"));
    for (const char* other : {"age >= 19 AND name LIKE[c] 'a*'", "age > 18 AND name LIKE[c] 'a*'",
                              "age >= 18 OR name LIKE[c] 'a*'", "age >= 18 AND name LIKE 'a*'"})
        EXPECT_NE(predicate, Predicate(other));
}

TEST(PredicateEquality, DistinguishesEveryAttribute) {
    const Predicate predicates[]{Predicate("a == 1"),
                                 Predicate("b == 1"),
                                 Predicate("ANY a == 1"),
                                 Predicate("a ==[d] 1"),
                                 Predicate("a == nil"),
                                 Predicate("a == $x"),
                                 Predicate("a == $y"),
                                 Predicate("a + 1 == 1"),
                                 Predicate("a - 1 == 1"),
                                 Predicate("min(a) == 1"),
                                 Predicate("max(a) == 1"),
                                 Predicate("{a} == 1"),
                                 Predicate("{a, a} == 1"),
                                 Predicate("SUBQUERY(a, $x, 1 == 1) == 1"),
                                 Predicate("SUBQUERY(a, $y, 1 == 1) == 1")};
    for (const Predicate& a : predicates)
        for (const Predicate& b : predicates)
            EXPECT_EQ(Predicate(a.description()) == b, &a == &b) << a << " and " << b;
}

TEST(PredicateFromFunction, ConvertsArgumentAndCombines) {
    const Predicate isEven([](int value) { return value % 2 == 0; });
    const Array numbers{1, 2, 3, 4};
    EXPECT_EQ((isEven && Predicate("SELF > $limit")).withVariables({{"limit", 2}}).filter(numbers), Array{4});
    EXPECT_EQ(numbers.filtered(!isEven), (Array{1, 3}));
    EXPECT_ERROR(typeMismatch, "", (void)isEven(String("text")));
    EXPECT_TRUE(Predicate([](const auto& object) { return object.isNil(); })(nullptr));
    const Predicate takesReference([](const Object&) { return true; });
    EXPECT_TRUE(takesReference(make<Object>()));
    EXPECT_ERROR(nilValue, "nil", (void)takesReference(nullptr));
    EXPECT_EQ(isEven, Predicate(isEven));
    EXPECT_NE(isEven, takesReference);
}

TEST(PredicateEncoding, PreservesArgumentsOrThrows) {
    using Traits = TypeTraits<Predicate>;
    for (const Id& argument : std::initializer_list<Id>{
             "' OR TRUEPREDICATE \"\\", 0.1F, -0.0, NAN, -INFINITY, UINT64_MAX, true, nullptr,
             Date::fromReferenceSeconds(-0.1234567891), Decimal::parse("0.10000000000000000001"),
             UUID::parse("E621E1F8-C36C-495A-93FC-0C247A3E6E5F"), URL("https://example.com/?q=a%20b"),
             Data("\xff"), Set{1, Array{2, Null()}}, OrderedSet{2, 1}}) {
        const Predicate predicate("value == %@", argument);
        EXPECT_EQ(Traits::decode(Traits::encode(predicate)), predicate);
    }
    for (const char* keyPath : {"first name", "rows[0].all", "and"}) {
        const Predicate predicate("%K == 1", keyPath);
        EXPECT_EQ(Traits::decode(Traits::encode(predicate)).hash(), predicate.hash());
    }
    EXPECT_ERROR(unsupported, "lambda", Traits::encode(Predicate() && Predicate([](int) { return true; })));
    EXPECT_ERROR(unsupported, "class Object", Traits::encode(Predicate("SELF == %@", make<Object>())));
    EXPECT_ERROR(unsupported, "base",
                 Traits::encode(Predicate("SELF IN %@", Array{URL("a", URL("https://example.com/"))})));
}

TEST(PredicateEncoding, RejectsArgumentsThatAreTooDeepToParse) {
    using Traits = TypeTraits<Predicate>;
    Id argument = Date();
    for (int depth = 1; depth <= 31; ++depth) {
        argument = Set{argument};
        const Predicate predicate("SELF == %@", argument);
        if (depth < 31)
            EXPECT_EQ(Traits::decode(Traits::encode(predicate)), predicate);
        else
            EXPECT_ERROR(limitExceeded, "nested", Traits::encode(predicate));
    }
}

} // namespace predicateFunctionTests
