// The boundaries of the JSON reader's block scans, key prediction, capacity estimates and lazy frames.

#include "Support/Errors.h"

#include <carob/Archiving/JSON.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <thread>

namespace json_reader_tests {

/// The keys have the lengths at which the comparison with a predicted key changes.
struct KeyLengths {
    int length14 = 0;
    int length15 = 0;
    int length30 = 0;
    int length31 = 0;
    bool operator==(const KeyLengths&) const = default;
};

struct Leaf {
    std::uint8_t byte = 0;
    std::vector<int> list = {7};
    std::optional<std::string> text = "default";
    bool operator==(const Leaf&) const = default;
};

struct Branch {
    bool flag = false;
    std::vector<Leaf> leaves;
    std::vector<std::array<double, 2>> points;
    std::pair<float, Leaf> pair;
    std::map<std::string, Leaf> table;
    Leaf leaf = {.byte = 9};
    bool operator==(const Branch&) const = default;
};

} // namespace json_reader_tests

template <> struct carob::TypeTraits<json_reader_tests::KeyLengths> {
    using T = json_reader_tests::KeyLengths;
    using Fields =
        carob::Fields<Field<"kkkkkkkkkkkkkk", &T::length14>, Field<"kkkkkkkkkkkkkkk", &T::length15>,
                      Field<"kkkkkkkkkkkkkkkkkkkkkkkkkkkkkk", &T::length30>,
                      Field<"kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk", &T::length31>>;
};
template <> struct carob::TypeTraits<json_reader_tests::Leaf> {
    using T = json_reader_tests::Leaf;
    using Fields = carob::Fields<Field<"byte", &T::byte>, Field<"list", &T::list>, Field<"text", &T::text>>;
};
template <> struct carob::TypeTraits<json_reader_tests::Branch> {
    using T = json_reader_tests::Branch;
    using Fields =
        carob::Fields<Field<"flag", &T::flag>, Field<"leaves", &T::leaves>, Field<"points", &T::points>,
                      Field<"pair", &T::pair>, Field<"table", &T::table>, Field<"leaf", &T::leaf>>;
};

namespace json_reader_tests {

using namespace carob;

const std::string branchText =
    R"({"flag":true,"leaves":[{"byte":1,"list":[],"text":null},{"byte":255,"list":[1,-20],"text":"a\n"},{}],)"
    R"("points":[[1.5,-2e1],[0,3]],"pair":[0.25,{"list":[]}],"skip":[{"a":false}],"table":{"k":{}},"leaf":{}})";

TEST(JSONReader, ReadsLeavesAndNestedValues) {
    const Branch expected{true,
                          {{1, {}, {}}, {255, {1, -20}, "a\n"}, {}},
                          {{1.5, -20}, {0, 3}},
                          {0.25F, {.list = {}}},
                          {{"k", {}}},
                          {}};
    EXPECT_TRUE(fromJSON<Branch>(branchText) == expected);
    EXPECT_TRUE(fromJSON<Branch>(toJSON(fromJSON<Id>(branchText), {.indent = 1})) == expected);
}

// The reference is the untyped reader, followed by the mapping of a tree of objects.
TEST(JSONReader, TypedReadingMatchesUntypedForMutatedText) {
    for (std::size_t index = 0; index < branchText.size(); ++index) {
        for (const char byte : {'\0', ' ', '"', ',', ':', '[', ']', '}', '0', '-'}) {
            std::string text = branchText;
            text[index] = byte;
            const auto untyped = tryFromJSON<Id>(text);
            const auto typed = tryFromJSON<Branch>(text);
            if (!untyped) {
                ASSERT_FALSE(typed) << text;
                continue;
            }
            const Lenient<Branch> expected = fromObjectLenient<Branch>(*untyped);
            const Lenient<Branch> lenient = fromJSONLenient<Branch>(text);
            ASSERT_TRUE(lenient.value == expected.value && lenient.errors.size() == expected.errors.size())
                << text;
            ASSERT_EQ(typed.has_value(), expected.errors.empty()) << text;
            if (typed)
                ASSERT_TRUE(*typed == expected.value) << text;
            else
                ASSERT_EQ(typed.error().location().keyPath, expected.errors[0].location().keyPath) << text;
        }
    }
}

TEST(JSONReader, RepeatedKeyReplacesEntireValue) {
    const auto parsed =
        fromJSON<Branch>(R"({"table":{"k":{"byte":1},"k":{"list":[2]}},"leaves":[{"list":[1],"list":[]}],)"
                         R"("leaf":{"text":"longer than a small string","text":"short"}})");
    EXPECT_TRUE(parsed.table.size() == 1 && parsed.table.at("k") == Leaf{.list = {2}});
    EXPECT_TRUE(parsed.leaves.at(0).list.empty());
    EXPECT_EQ(parsed.leaf.text, "short");
}

TEST(JSONReader, RejectsEveryTruncation) {
    for (std::size_t size = 0; size < branchText.size(); ++size)
        EXPECT_ERROR(syntax, "",
                     std::ignore = fromJSON<Branch>(std::string_view(branchText).substr(0, size)));
}

TEST(JSONReader, ErrorInLazyFrameHasKeyPathAndColumn) {
    struct Case {
        const char* text;
        const char* keyPath;
        std::size_t column;
    };
    for (const Case& each :
         {Case{R"({"leaves":[{},{"byte":256}]})", "leaves[1].byte", 23},
          Case{R"({"leaves":[{"byte":-1}]})", "leaves[0].byte", 20},
          Case{R"({"leaf":{"list":[1,[]]}})", "leaf.list[1]", 20},
          Case{R"({"points":[[1,2],[1,{}]]})", "points[1][1]", 21},
          Case{R"({"table":{"k":[]}})", "table.k", 15}, Case{R"({"points":[[1]]})", "points[0]", 14},
          Case{R"({"points":[[1,2,3]]})", "points[0]", 18}, Case{R"({"pair":[1e39,{}]})", "pair[0]", 10}}) {
        const auto result = tryFromJSON<Branch>(each.text);
        ASSERT_FALSE(result) << each.text;
        EXPECT_EQ(result.error().location().keyPath, each.keyPath);
        EXPECT_EQ(result.error().location().column, each.column) << each.text;
    }
}

TEST(JSONReader, MatchesKeysInAnyOrderOnTwoThreads) {
    const auto readEveryOrder = [] {
        std::array lengths{13U, 14U, 15U, 30U, 31U};
        do {
            std::string text = "{";
            for (const unsigned length : lengths)
                text += '"' + std::string(length, 'k') + "\":" + std::to_string(length) + ",\"" +
                        std::string(length - 1, 'k') + "x\":0,";
            text.back() = '}';
            EXPECT_TRUE(fromJSON<KeyLengths>(text) == (KeyLengths{14, 15, 30, 31})) << text;
        } while (std::ranges::next_permutation(lengths).found);
    };
    const std::jthread other(readEveryOrder);
    readEveryOrder();
}

TEST(JSONReader, DecodesEscapesAtEveryBlockOffset) {
    const std::pair<std::string, std::string> escapes[]{{R"(\\)", "\\"},
                                                        {R"(\\\\\")", "\\\\\""},
                                                        {R"(\/\b\f\r\t)", "/\b\f\r\t"},
                                                        {R"(\\u\u00e9\n)", "\\ué\n"}};
    for (std::size_t offset = 0; offset < 135; ++offset) {
        const std::string prefix(offset, 'a');
        for (const auto& [escaped, decoded] : escapes) {
            const std::string quoted = '"' + prefix + escaped + prefix + escaped + '"';
            const std::string expected = prefix + decoded + prefix + decoded;
            const auto entries =
                fromJSON<std::map<std::string, std::string>>('{' + quoted + ':' + quoted + '}');
            ASSERT_TRUE(entries == (std::map<std::string, std::string>{{expected, expected}})) << quoted;
        }
        EXPECT_ERROR(syntax, "invalid escape",
                     std::ignore = fromJSON<Leaf>(R"({"skip":"\n)" + prefix + R"(\x"})"));
    }
}

TEST(JSONReader, ReservesExactCapacityForUniformOrLongArrays) {
    for (const std::size_t count : {1U, 2U, 3U, 37U}) {
        const std::vector<Leaf> leaves(count);
        EXPECT_EQ(fromJSON<std::vector<Leaf>>(toJSON(leaves)).capacity(), count);
    }
    std::vector<std::vector<int>> irregular(9000);
    irregular[0] = {1, 2, 3};
    const auto parsed = fromJSON<std::vector<std::vector<int>>>(toJSON(irregular));
    EXPECT_TRUE(parsed == irregular);
    EXPECT_EQ(parsed.capacity(), irregular.size());
}

TEST(JSONReader, ReservedCapacityIsLinearForIrregularArrays) {
    using Lists = std::vector<std::vector<std::vector<int>>>;
    std::mt19937 random(1); // NOLINT(cert-msc51-cpp)
    Lists lists(500);
    for (auto& list : lists)
        for (auto count = random() % 5; count != 0; --count)
            list.emplace_back(random() % 4, 1);
    const std::string text = toJSON(lists);
    const auto parsed = fromJSON<Lists>(text);
    EXPECT_TRUE(parsed == lists);
    std::size_t capacity = 0;
    for (const auto& list : parsed)
        capacity += list.capacity();
    EXPECT_LT(capacity, 4 * lists.size());
}

TEST(JSONReader, ReadsDuringThreadExit) {
    struct ExitReader {
        ~ExitReader() { EXPECT_EQ(fromJSON<Leaf>(R"({"byte":2})").byte, 2); }
    };
    std::jthread([] {
        thread_local const ExitReader reader; // It is destroyed after the thread's pooled parser.
        EXPECT_EQ(fromJSON<Leaf>(R"({"byte":1})").byte, 1);
    }).join();
}

} // namespace json_reader_tests
