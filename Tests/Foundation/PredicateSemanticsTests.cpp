// Tables of predicates and their results. The references are Apple's Predicate Programming Guide, the
// comments in NSExpression.h, and the behavior of macOS that GNUstep's tests record.

#include "Support/Errors.h"

#include <carob/Foundation.h>

#include <cmath>

namespace predicate_semantics_tests {

using namespace carob;

Dictionary makeRecord() {
    const Date date = Date::parseISO8601("2024-01-01T00:00:00Z");
    return {{"age", 18},
            {"name", "xyz"},
            {"flags", 6},
            {"mask", UINT64_MAX},
            {"price", Decimal::parse("1.1")},
            {"nan", std::nan("")},
            {"decimalNaN", Decimal::parse("NaN")},
            {"date", date},
            {"dates", Array{date}},
            {"url", URL("https://example.org")},
            {"id", UUID::parse("E621E1F8-C36C-495A-93FC-0C247A3E6E5F")},
            {"list", Array{"a", "b"}},
            {"mixed", Array{1, "a"}},
            {"labels", Set{"a"}},
            {"nothing", Null()}};
}

/// Checks each predicate, and the predicate that its description parses to.
void expectResults(bool expected, std::initializer_list<std::string_view> formats) {
    const Dictionary record = makeRecord();
    for (const std::string_view format : formats) {
        SCOPED_TRACE(format);
        EXPECT_NO_THROW({
            const Predicate predicate(format);
            const Predicate reparsed(predicate.description());
            EXPECT_EQ(predicate(record), expected);
            EXPECT_EQ(reparsed(record), expected);
            EXPECT_EQ(reparsed.description(), predicate.description());
        });
    }
}

void evaluateFormat(std::string_view format) {
    static_cast<void>(Predicate(format)(makeRecord()));
}

TEST(PredicateSemantics, MatchesIsDotAllAndMultiline) {
    expectResults(true, {R"('a\nb' MATCHES '.*b')", R"('a\r\nb' MATCHES 'a.+b')", R"('a\nb' MATCHES '.*^b$')",
                         R"('a\nb' MATCHES '^a$.*')", R"('A\nb' MATCHES[c] 'a.B')", "name MATCHES name"});
    expectResults(false, {R"('a\nb' MATCHES '^b$')", R"('a\nb' MATCHES '^a$')", "name MATCHES 'y'"});
}

TEST(PredicateSemantics, DecodesNumericEscapes) {
    expectResults(true, {R"("a\x41b" == 'aAb')", R"('\X4a' == 'J')", R"('\101' == 'A')", R"('\xe9' == 'é')",
                         R"('\u0041' == 'A')", R"('\ud83d\ude00' == '😀')", R"('\\x41'.length == 4)"});
}

TEST(PredicateSemantics, KeepsRegularExpressionEscapes) {
    expectResults(true, {R"('aa' MATCHES '(a)\1')", R"('A' MATCHES '\x{41}')", R"('a b' MATCHES 'a\b.\w')"});
}

TEST(PredicateSemantics, LikeHasTwoWildcards) {
    expectResults(true, {"'a' LIKE 'a*'", R"('a\nb' LIKE 'a*')", "'axb' LIKE 'a?b'", "'[ab]' LIKE '[ab]'",
                         "'a(b' LIKE 'a(b'", R"('a?' LIKE 'a\\?')", R"('a\\b' LIKE 'a\\\\b')",
                         "'abc' LIKE[c] 'A?C'"});
    expectResults(false, {"'ab' LIKE 'a?b'", "'axxb' LIKE 'a?b'", "'axb' LIKE 'a.b'", "'aab' LIKE 'a+b'",
                          "'a' LIKE '[ab]'", "'x' LIKE 'a|x'", R"('axb' LIKE 'a\\*b')"});
}

TEST(PredicateSemantics, MembershipInTextAndCollections) {
    expectResults(true, {"name CONTAINS 'y'", "name CONTAINS[c] 'Y'", "name IN 'wxyz'", "list CONTAINS 'a'",
                         "'a' IN labels", "mixed CONTAINS 'a'", "age IN {'a', 18}", "nothing.key == nil"});
    expectResults(false, {"name CONTAINS 'Y'", "list CONTAINS 'z'", "mixed CONTAINS 'z'", "age IN {'a', 1}",
                          "age IN {}", "age IN {nil}", "nothing IN {1}", "nothing.key == 'a'"});
}

TEST(PredicateSemantics, ConvertsTextToDateURLAndUUID) {
    expectResults(true, {"date == '2024-01-01T00:00:00Z'", "'2024-01-01T01:00:00+01:00' == date",
                         "date != '2024-01-02'", "date > '2023-12-31'", "'2023-12-31' <[c] date",
                         "date BETWEEN {'2023-01-01', '2025-01-01'}", "date IN {'2020-01-01', '2024-01-01'}",
                         "dates CONTAINS '2024-01-01'", "ANY dates == '2024-01-01'",
                         "dates == {'2024-01-01'}", "url == 'https://example.org'",
                         "url IN {'https://example.org'}", "id == 'e621e1f8-c36c-495a-93fc-0c247a3e6e5f'"});
    expectResults(false, {"date == '2024-01-02'", "date IN {'2020-01-01'}", "url == 'https://example.com'"});
}

TEST(PredicateSemantics, RejectsOperandsOfDifferentTypes) {
    for (const std::string_view format :
         {"age == '18'", "age != '18'", "'18' == age", "name == 1", "name ==[c] 1", "age IN {'18'}",
          "list CONTAINS 1", "ANY list == 1", "list == 'a'", "list == {1, 2}", "labels == {'a'}", "date == 0",
          "url == date", "price == '1.1'", "date == 'yesterday'", "id == 'x'", "nan < 'a'"}) {
        SCOPED_TRACE(format);
        EXPECT_ERROR(typeMismatch, "", evaluateFormat(format));
    }
}

TEST(PredicateSemantics, AcceptsTextThatIsNotUTF8) {
    const Id name = Data("Caf\xE9.txt"); // The boxed form of such a std::string.
    for (const std::string_view format :
         {"SELF != 'Cafe.txt'", "SELF BEGINSWITH[c] 'caf'", "SELF ENDSWITH '.txt'", "SELF CONTAINS 'af'",
          "SELF LIKE 'Caf?.*'", "SELF MATCHES '.*txt'", "NOT SELF IN {'a'}", "SELF >[c] 'b'"})
        EXPECT_TRUE(Predicate(format)(name)) << format;
    EXPECT_EQ(sortedBy(Array{"d", name, "b"}, {{"self", SortOrder::ascending, {.ignoreCase = true}}}),
              (Array{"b", name, "d"}));
}

TEST(PredicateSemantics, NaNIsUnordered) {
    expectResults(false, {"nan < 0", "nan <= 0", "nan > 0", "0 >= nan", "nan <= nan", "nan == 0",
                          "nan BETWEEN {-1, 1}", "age BETWEEN {nan, 99}", "decimalNaN < 0", "price > nan"});
    expectResults(true, {"nan != 0"});
}

TEST(PredicateSemantics, BitwiseOperators) {
    expectResults(true, {"(flags & 4) != 0", "flags & 1 == 0", "flags | 1 == 7", "flags ^ 2 == 4",
                         "~flags == -7", "flags & ~2 == 4", "1 << 4 == 16", "-16 >> 2 == -4", "~mask == 0",
                         "mask & (1 << 63) == 0x8000000000000000", "1 | 2 & 4 == 1", "(1 | 2) & 4 == 0",
                         "1 << 1 + 1 == 4", "6.0 & 2 == 2", "flags & 4 != 0 && age | 1 == 19 || age == 0",
                         "nothing & 1 == nil"});
    EXPECT_ERROR(typeMismatch, "1.5", evaluateFormat("1.5 & 1 == 1"));
    EXPECT_ERROR(outOfRange, "64", evaluateFormat("1 << 64 == 0"));
    EXPECT_ERROR(outOfRange, "64 bits", evaluateFormat("mask << 1 == 0"));
}

TEST(PredicateSemantics, PowerOperator) {
    expectResults(true, {"2 ** 10 == 1024", "3 ** 39 == 4052555153018976267", "2 * 3 ** 2 == 18",
                         "2 ** -1 == 0.5", "9 ** 0.5 == 3", "-2 ** 2 == -4", "(-2) ** 2 == 4",
                         "2 ** 3 ** 2 == 64", "2 ** 64 > mask", "price ** 2 == 1.21", "0 ** 0 == 1"});
    EXPECT_ERROR(invalidArgument, "divides by zero", evaluateFormat("0 ** -1 == 0"));
}

} // namespace predicate_semantics_tests
