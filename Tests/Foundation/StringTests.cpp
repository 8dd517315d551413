#include "Support/Errors.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Object.h>
#include <carob/Foundation/RegularExpression.h>
#include <carob/Foundation/String.h>

#include <sstream>
#include <thread>

namespace string_tests {

using namespace carob;
using namespace std::string_view_literals;
using testing::ElementsAre;

constexpr CompareOptions ignoringCase{.ignoreCase = true};
constexpr CompareOptions ignoringCaseAndDiacritics{.ignoreCase = true, .ignoreDiacritics = true};

TEST(String, LengthsAndRangesCountUTF16Units) {
    const String text = "a😀b";
    EXPECT_EQ(text.length(), 4U);
    EXPECT_EQ(text.utf8().size(), 6U);
    EXPECT_EQ(text.replacing({3, 1}, "c"), "a😀c");
    EXPECT_EQ(text.find("b"), (Range{3, 1}));
    EXPECT_EQ(text[2], 0xDE00);
    EXPECT_ERROR(outOfRange, "index 4", (void)text[4]);
    EXPECT_ERROR(outOfRange, "length 4", (void)text.substring({1, SIZE_MAX}));
}

TEST(String, AcceptsZeroBytesAndRejectsInvalidUTF8) {
    EXPECT_EQ(String("a\0b"sv).length(), 3U);
    EXPECT_ERROR(invalidEncoding, "0xFF", String("a\xFF"));
    for (const std::string_view invalidBytes :
         {"\xC0\x80"sv, "\xE0\x80\x80"sv, "\xED\xA0\x80"sv, "\xF4\x90\x80\x80"sv, "\xE4\xB8"sv, "\x80"sv}) {
        try {
            ADD_FAILURE() << String("0123456789" + std::string(invalidBytes));
        } catch (const Error& error) {
            EXPECT_EQ(error.location().offset, 10U);
        }
    }
    EXPECT_ERROR(nilValue, "null", String(static_cast<const char*>(nullptr)));
}

TEST(String, LocatesInvalidSequences) {
    for (std::string start; start.size() < 30; start += start.size() % 3 == 0 ? "😀" : "a") {
        for (const char* invalidBytes : {"\x80", "\xC1\xBF", "\xE0\x9F\x80", "\xE4\xB8", "\xF0\x8F\x80\x80",
                                         "\xF4\x90\x80\x80", "\xF0\x9F\x98", "\xED\xA0\xBD\xED\xB8\x80"})
            for (const char* suffix : {"", "and some more text"})
                EXPECT_EQ(
                    detail::findInvalidUTF8(start + invalidBytes + suffix, detail::LoneSurrogates::allow),
                    start.size());
        const std::string loneSurrogates = start + "\xED\xB8\x80\xED\xA0\xBD" + start;
        EXPECT_EQ(detail::findInvalidUTF8(loneSurrogates), start.size());
        EXPECT_EQ(detail::findInvalidUTF8(loneSurrogates, detail::LoneSurrogates::allow), std::nullopt);
    }
}

TEST(String, SplitsAndRejoinsSurrogatePairs) {
    const String text = "😀";
    const String high = text.substringTo(1);
    EXPECT_TRUE(high.hasLoneSurrogates());
    EXPECT_EQ(high.utf16(), std::u16string(1, 0xD83D));
    EXPECT_EQ(high + text.substringFrom(1), text);
    EXPECT_EQ(String::decode(high.encode("UTF-16BE"), "UTF-16BE"), high);
    EXPECT_EQ(high.uppercased(), high);
    EXPECT_ERROR(unsupported, "U+D83D", (void)high.encode("UTF-8"));
}

TEST(String, IsEmptyOnceMovedFromAndNeverNil) {
    String text = "longer than seven bytes";
    const String destination = std::move(text);
    EXPECT_EQ(text, ""); // NOLINT(bugprone-use-after-move)
    EXPECT_ERROR(nilValue, "String", (void)Id().as<String>());
    EXPECT_ERROR(typeMismatch, "found Number", (void)Id(1).as<String>());
    EXPECT_ERROR(typeMismatch, "MutableString", (void)Id(destination).as<MutableString>());
}

TEST(String, RespondsToMessages) {
    for (const Id& text : {Id(String("abc")), Id(MutableString("abc"))}) {
        EXPECT_TRUE(text.is<String>());
        EXPECT_EQ((send<"length", std::size_t>(text)), 3U);
        EXPECT_EQ((send<"uppercaseString", String>(text)), "ABC");
        EXPECT_EQ((send<"hash", std::size_t>(text)), String("abc").hash());
        EXPECT_TRUE((send<"isEqual:", bool>(text, Id("abc"))));
        EXPECT_EQ((send<"copy", Id>(text)).word(), String("abc").word());
    }
}

TEST(MutableString, CopiesAliasAndSnapshotsDoNot) {
    MutableString text("a string with storage");
    text.append("!");
    const MutableString alias = text;
    const String snapshot = text;
    text.append(text);
    text.remove({0, 2});
    EXPECT_EQ(snapshot, "a string with storage!");
    EXPECT_EQ(alias, "string with storage!a string with storage!");
    EXPECT_EQ(text.replaceAll("STRING", "s", ignoringCase), 2U);
    EXPECT_ERROR(outOfRange, "out of bounds", text.insert(99, "x"));
    EXPECT_EQ((std::ostringstream() << alias).str(), "s with storage!a s with storage!");
}

TEST(String, SupportsConcurrentIndexing) {
    const String text = String::join(std::vector<String>(500, "汉😀"));
    const auto read = [&] {
        for (std::size_t i = text.length(); i > 0; i -= 3)
            ASSERT_EQ(text[i - 3], u'汉');
    };
    const std::jthread other(read);
    read();
}

TEST(String, IteratesByCodePointGraphemeWordAndLine) {
    EXPECT_EQ(String("a😀").utf32(), U"a😀");
    EXPECT_EQ(String(U"a😀"sv), "a😀");
    EXPECT_THAT(String("e\u0301🇨🇳👩‍👧\r\n").graphemes(),
                ElementsAre("e\u0301", "🇨🇳", "👩‍👧", "\r\n"));
    EXPECT_THAT(String("Don't pay 3.50, 我们学习").words(),
                ElementsAre("Don't", "pay", "3.50", "我们", "学习"));
    EXPECT_THAT(String("a\r\n\nb\rc\u2028d\n").lines(), ElementsAre("a", "", "b", "c", "d"));
}

TEST(String, SplitsJoinsAndTrims) {
    EXPECT_THAT(String(",甲,,b").split(","), ElementsAre("", "甲", "", "b"));
    EXPECT_THAT(String("ab").split(""), ElementsAre("ab"));
    EXPECT_EQ(String::join(std::vector<std::string>{"a", "", "b"}, "、"), "a、、b");
    EXPECT_EQ(String("\u3000 a b\u00A0\n").trimmed(), "a b");
    EXPECT_EQ(String("「a」」").trimmed("「」"), "a");
    EXPECT_EQ(String("aaaaa").replacingAll("aa", "b"), "bba");
}

TEST(String, MapsCaseAndNormalizes) {
    EXPECT_EQ(String("straße").uppercased(), "STRASSE");
    EXPECT_EQ(String("TITLE").lowercased(), "title");
    EXPECT_EQ(String("TITLE").lowercased("tr"), "tıtle");
    EXPECT_EQ(String("éCOLE normale").capitalized(), "École Normale");
    EXPECT_EQ(String("e\u0301").normalized(), "é");
    EXPECT_EQ(String("ﬁ").normalized(Normalization::nfkc), "fi");
    EXPECT_ERROR(invalidArgument, "klingon", (void)String("a").uppercased("klingon"));
}

TEST(String, FoldedSearchReturnsOriginalRanges) {
    const String text = "😀 Straße, cafe\u0301, CAFÉ";
    EXPECT_EQ(text.find("STRASSE", ignoringCase), (Range{3, 6}));
    EXPECT_EQ(text.find("stras", ignoringCase), std::nullopt); // It would end inside a character.
    EXPECT_EQ(text.find("cafe", ignoringCase), std::nullopt);
    EXPECT_THAT(text.findAll("café", ignoringCase), ElementsAre(Range{11, 5}, Range{18, 4}));
    EXPECT_EQ(text.find("cafe", ignoringCaseAndDiacritics, 12), (Range{18, 4}));
    EXPECT_EQ(text.findLast("cafe", ignoringCaseAndDiacritics), (Range{18, 4}));
    EXPECT_TRUE(text.hasSuffix("fe", ignoringCaseAndDiacritics) && text.hasPrefix("😀 STRASS", ignoringCase));
    EXPECT_FALSE(text.hasSuffix("fe", ignoringCase) || text.hasPrefix("😀 STRAS", ignoringCase));
    EXPECT_EQ(text.find(""), std::nullopt);
}

TEST(String, ComparesWithEachOption) {
    EXPECT_LT(String("😀"), String("\uFF21")); // By UTF-16 units, not by bytes.
    EXPECT_EQ(String("É").compare("e\u0301", ignoringCase), 0);
    EXPECT_LT(String("É").compare("f", ignoringCase), 0);
    EXPECT_LT(String("file9.txt").compare("file10.txt", {.numeric = true}), 0);
    EXPECT_GT(String("100000000000000000000001").compare("099999999999999999999999", {.numeric = true}), 0);
    EXPECT_LT(String("ä").localizedCompare("z", "de"), 0);
    EXPECT_GT(String("ä").localizedCompare("z", "sv"), 0);
    EXPECT_LT(String("李").localizedCompare("张", "zh"), 0);
    EXPECT_EQ(String("Ä").localizedCompare("a", "en", ignoringCaseAndDiacritics), 0);
    EXPECT_NE(String("Ä").localizedCompare("a", "en", {.ignoreDiacritics = true}), 0);
}

TEST(String, ConvertsToAndFromOtherEncodings) {
    EXPECT_EQ(String("李四").encode("GB18030").hex(), "c0eecbc4");
    EXPECT_EQ(decodeText("caf\x8E", "macintosh"), "café");
    EXPECT_EQ(String("a").encode("utf16").hex(), "fffe6100");
    EXPECT_EQ(decodeText("\xFE\xFF\0a"sv, "UTF-16"), "a");
    EXPECT_EQ(decodeText("\xFF\xFE\0\0a\0\0\0"sv, "UTF-32"), "a");
    EXPECT_EQ(decodeText("\xEF\xBB\xBFz", "UTF-8"), "z");
    const String longText = String::join(std::vector<String>(3000, "汉😀"));
    EXPECT_EQ(String::decode(longText.encode("GB18030"), "GB18030"), longText);
}

TEST(String, ConversionNeverSubstitutes) {
    EXPECT_ERROR(unsupported, "byte 2: U+6C49", (void)String("é汉").encode("ISO-8859-1"));
    EXPECT_ERROR(unsupported, "U+200B", (void)String("a\u200Bb").encode("windows-1252"));
    EXPECT_ERROR(invalidEncoding, "byte 2", (void)decodeText("ab\x82", "Shift_JIS"));
    EXPECT_ERROR(invalidEncoding, "middle of a unit", (void)decodeText("abc", "UTF-16LE"));
    EXPECT_ERROR(invalidArgument, "unknown text encoding", (void)decodeText("a", ""));
}

TEST(RegularExpression, FindsGroupsByNumberAndName) {
    const RegularExpression pattern(R"((?<key>\w+)=(\d+)?)");
    const auto matches = pattern.findAll("😀 年龄=23 b=");
    ASSERT_EQ(matches.size(), 2U);
    EXPECT_EQ(matches[0].range(), (Range{3, 5}));
    EXPECT_EQ(matches[0]["key"], "年龄");
    EXPECT_EQ(matches[0][2], "23");
    EXPECT_EQ(matches[1].range(2), std::nullopt);
    EXPECT_EQ(pattern.groupCount(), 2U);
    EXPECT_ERROR(outOfRange, "group 3", (void)matches[0][3]);
    EXPECT_ERROR(undefinedKey, "nope", (void)matches[0]["nope"]);
    EXPECT_TRUE(pattern.matches("a=1"));
    EXPECT_FALSE(pattern.matches("a=1 ") || pattern.find("none"));
}

TEST(RegularExpression, ReplacesAndSplits) {
    const RegularExpression pair(R"((?<a>\w)-(\w))");
    EXPECT_EQ(pair.replacingAll("x-y 甲-乙.", "$2\\$${a}"), "y$x 乙$甲.");
    EXPECT_EQ(pair.replacingAll("x-y!", [](const auto& match) { return match.text().uppercased() + "$1"; }),
              "X-Y$1!");
    EXPECT_ERROR(invalidArgument, "no group", (void)pair.replacingAll("x-y", "$7"));
    EXPECT_THAT(RegularExpression(R"(\s*,\s*)").split("a , b,,"), ElementsAre("a", "b", "", ""));
}

TEST(RegularExpression, EscapedTextIsLiteral) {
    const String text = "$1 \\Q(a|b)* #[汉]\n\u2028";
    const RegularExpression pattern(RegularExpression::escapePattern(text), {.allowComments = true});
    EXPECT_TRUE(pattern.matches(text));
    EXPECT_EQ(pattern.replacingAll(text, RegularExpression::escapeTemplate(text)), text);
}

TEST(RegularExpression, RejectsInvalidPatternsAndExcessiveBacktracking) {
    EXPECT_ERROR(syntax, "parenthesis", RegularExpression("ab(c"));
    EXPECT_ERROR(limitExceeded, "backtracks",
                 (void)RegularExpression("(a+)+b").matches(std::string(60, 'a')));
    EXPECT_TRUE(RegularExpression("(a|b)*").matches(std::string(1'000'000, 'b')));
}

} // namespace string_tests
