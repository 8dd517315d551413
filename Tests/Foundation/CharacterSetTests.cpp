#include "Support/Errors.h"

#include <carob/Foundation.h>
#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/Scanner.h>

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <random>
#include <thread>
#include <unordered_set>

namespace carob {
namespace {

using testing::ElementsAre;

TEST(CharacterSet, PredefinedSetsFollowGeneralCategories) {
    struct Case {
        const CharacterSet& set;
        String members;
        String nonMembers;
    };
    for (const auto& [set, members, nonMembers] :
         std::initializer_list<Case>{{CharacterSet::controlCharacters(), "\t\x7F\u200D", "a "},
                                     {CharacterSet::whitespaces(), " \t\u00A0\u3000", "\n\ra"},
                                     {CharacterSet::newlines(), "\n\v\f\r\u0085\u2028\u2029", " \t"},
                                     {CharacterSet::whitespacesAndNewlines(), " \t\n\u2029", "a"},
                                     {CharacterSet::decimalDigits(), "09٣𝟘", "a½"},
                                     {CharacterSet::letters(), "aZ汉\u0301", "1_"},
                                     {CharacterSet::lowercaseLetters(), "aß", "A汉"},
                                     {CharacterSet::uppercaseLetters(), "Aǅ", "a"},
                                     {CharacterSet::capitalizedLetters(), "ǅ", "A"},
                                     {CharacterSet::nonBaseCharacters(), "\u0301", "é"},
                                     {CharacterSet::alphanumerics(), "a1½", "-_"},
                                     {CharacterSet::decomposables(), "é한", "eﬁ"},
                                     {CharacterSet::illegalCharacters(), "\uFFFF\u0378", "a"},
                                     {CharacterSet::punctuationCharacters(), "_,。", "$+"},
                                     {CharacterSet::symbols(), "$+😀", "_a"},
                                     {CharacterSet::urlUserAllowed(), "a~;", ":@/"},
                                     {CharacterSet::urlHostAllowed(), "[:]", "/@é"},
                                     {CharacterSet::urlPathAllowed(), "/:@", "?# %"},
                                     {CharacterSet::urlQueryAllowed(), "?&=+", "#[ "}}) {
        EXPECT_TRUE(set.containsAll(members) && !nonMembers.findCharacter(set)) << members;
        EXPECT_TRUE(CharacterSet::fromPattern(set.description()) == set) << members;
    }
}

TEST(CharacterSet, SupportsSetAlgebraAndHashing) {
    const CharacterSet abc("cab");
    const CharacterSet cde = CharacterSet::fromRange('c', 'e');
    EXPECT_EQ(std::format("{} {} {} {}", abc | cde, abc & cde, abc - cde, abc ^ cde),
              "[a-e] [c] [ab] [abde]");
    EXPECT_EQ(abc.inverted().size(), 0x110000U - 3);
    EXPECT_TRUE(abc.isSubsetOf(CharacterSet::letters()) && !abc.isSupersetOf(cde) && !abc.contains(0x110000));
    EXPECT_TRUE((abc - abc).empty() && Id(CharacterSet()).is<CharacterSet>());
    EXPECT_EQ((std::unordered_set{abc, CharacterSet::fromPattern("[ a-c ]"), cde}.size()), 2U);
    EXPECT_EQ((Set{abc, CharacterSet("abc"), CharacterSet(), abc - abc}.size()), 2U);
    EXPECT_ERROR(syntax, "[a-", (void)CharacterSet::fromPattern("[a-"));
    EXPECT_ERROR(syntax, "{ab}", (void)CharacterSet::fromPattern("[{ab}]"));
    EXPECT_ERROR(invalidArgument, "U+0062 to U+0061", (void)CharacterSet::fromRange('b', 'a'));
}

TEST(CharacterSet, BitmapHasOneBlockForEachPlane) {
    const CharacterSet set("A😀");
    const Data bitmap = set.bitmapRepresentation();
    ASSERT_EQ(bitmap.size(), 2U * 8192 + 1);
    EXPECT_EQ(std::tuple(bitmap[0x41 / 8], bitmap[8192], bitmap[8193 + 0xF600 / 8]), std::tuple(2, 1, 1));
    EXPECT_EQ(CharacterSet::fromBitmapRepresentation(bitmap), set);
    EXPECT_ERROR(syntax, "plane number 17",
                 (void)CharacterSet::fromBitmapRepresentation(Data(std::string(8193, 17))));
}

TEST(CharacterSet, DistinguishesLoneSurrogatesFromTheReplacementCharacter) {
    const String text = String("\uFFFD") + String("😀").substringTo(1) + "x";
    const CharacterSet surrogates = CharacterSet::fromRange(0xD800, 0xDFFF);
    EXPECT_EQ(text.findCharacter(surrogates), (Range{1, 1}));
    EXPECT_EQ(text.findLastCharacter(CharacterSet("\uFFFD")), (Range{0, 1}));
    EXPECT_EQ(text.findLastCharacter(CharacterSet("x").inverted()), (Range{1, 1}));
    EXPECT_EQ(text.split(CharacterSet("x")).front(), text.substringTo(2));
    const CharacterSet adjacent = CharacterSet::fromRange(0xDBFF, 0xDC00);
    EXPECT_EQ(CharacterSet::fromPattern(adjacent.description()), adjacent);
}

TEST(CharacterSet, SpansAgreeWithMembershipAtLeadByteBoundaries) {
    for (const CharacterSet& set :
         {CharacterSet::letters(), CharacterSet::fromRange(0x80, 0xBF), CharacterSet::fromRange(0xC1, 0xFFF),
          CharacterSet::fromRange(0x1000, 0xD7FF), CharacterSet::fromRange(0xD000, 0xFFFE)})
        for (char32_t boundary = 0x40; boundary <= 0x10000; boundary += boundary < 0x1000 ? 0x40 : 0x800)
            for (const char32_t codePoint : {static_cast<char32_t>(boundary - 1), boundary}) {
                const String text(std::u32string(2, codePoint));
                ASSERT_EQ(set.containsAll(text), set.contains(codePoint)) << std::uint32_t{codePoint};
                ASSERT_EQ(text.findCharacter(set).has_value(), set.contains(codePoint))
                    << std::uint32_t{codePoint};
            }
}

TEST(StringRanges, SearchesTrimsAndSplitsByCharacterSet) {
    const String text = "é😀, b;;😀";
    EXPECT_EQ(text.findCharacter(CharacterSet("😀")), (Range{1, 2}));
    EXPECT_EQ(text.findCharacter(CharacterSet("😀"), Range{2, 8}), (Range{8, 2}));
    EXPECT_EQ(text.findLastCharacter(CharacterSet("😀"), Range{0, 9}), (Range{1, 2}));
    EXPECT_EQ(text.findCharacter({}), std::nullopt);
    EXPECT_THAT(text.split(CharacterSet(",;")), ElementsAre("é😀", " b", "", "😀"));
    EXPECT_THAT(String().split(CharacterSet(",")), ElementsAre(""));
    EXPECT_EQ(text.trimmed(CharacterSet("é😀;")), ", b");
    EXPECT_EQ(String(" \n").trimmed(CharacterSet::whitespacesAndNewlines()), "");
}

TEST(StringRanges, FindsOnlyMatchesWithinTheRange) {
    const String text = "ab😀AB😀ab";
    for (const CompareOptions options : {CompareOptions{}, {.ignoreDiacritics = true}})
        for (std::size_t start = 0; start <= text.length(); ++start)
            for (std::size_t length = 0; start + length <= text.length(); ++length)
                for (const String needle : {"ab", "😀"}) {
                    std::vector<Range> expected = text.substring({start, length}).findAll(needle);
                    for (Range& range : expected)
                        range.location += start;
                    ASSERT_EQ(text.findAllInRange(needle, {start, length}, options), expected);
                    ASSERT_EQ(text.findLastInRange(needle, {start, length}, options),
                              expected.empty() ? std::nullopt : std::optional(expected.back()));
                }
    EXPECT_EQ(text.findInRange("ab", {1, 9}, {.ignoreCase = true}), (Range{4, 2}));
    EXPECT_ERROR(outOfRange, "{9, 2}", (void)text.findInRange("a", {9, 2}));
}

TEST(StringRanges, ExpandsRangesToLinesAndParagraphs) {
    const String text = "a😀\r\nb\u2028c\u2029\nd";
    for (const auto& [range, expected] :
         std::initializer_list<std::pair<Range, LineBounds>>{{{0, 0}, {0, 3, 5}},
                                                             {{2, 0}, {0, 3, 5}},
                                                             {{4, 0}, {0, 3, 5}},
                                                             {{0, 5}, {0, 3, 5}},
                                                             {{4, 2}, {0, 6, 7}},
                                                             {{5, 0}, {5, 6, 7}},
                                                             {{7, 1}, {7, 8, 9}},
                                                             {{9, 0}, {9, 9, 10}},
                                                             {{11, 0}, {10, 11, 11}}})
        EXPECT_EQ(text.lineBounds(range), expected) << range.location << ' ' << range.length;
    EXPECT_EQ(text.paragraphRange({7, 0}), (Range{5, 4}));
    EXPECT_EQ(String("a\n").lineRange({2, 0}), (Range{2, 0}));
    EXPECT_EQ(String().lineRange({}), Range{});
    EXPECT_ERROR(outOfRange, "length 11", (void)text.lineRange({11, 1}));
}

/// Returns `count` random elements of `tokens`, joined.
std::u16string joinRandomTokens(std::mt19937& random, std::span<const std::u16string_view> tokens,
                                int count) {
    std::u16string units;
    while (count-- > 0)
        units += tokens[random() % tokens.size()];
    return units;
}

TEST(StringRanges, IndexesLongTextFromTwoThreadsAndAfterEdits) {
    std::mt19937 random(5);
    constexpr std::u16string_view tokens[]{u"汉", u"😀", u"é", u"a"};
    for (std::size_t tokenCount = 1; tokenCount <= std::size(tokens); ++tokenCount) {
        std::u16string units = joinRandomTokens(random, std::span(tokens).first(tokenCount), 320);
        const MutableString text{String(units)};
        const auto expectUnits = [&](const BasicString& string) {
            std::u16string actual(units.size(), u'\0');
            for (std::size_t index = units.size(); index-- > 0;)
                actual[index] = string[index];
            EXPECT_TRUE(actual == units);
        };
        {
            const String snapshot = text;
            const std::jthread concurrent([&] { expectUnits(snapshot); });
            expectUnits(snapshot);
            EXPECT_ERROR(outOfRange, "", (void)snapshot[units.size()]);
        }
        for (int edit = 0; edit < 20; ++edit) {
            const Range range{random() % (units.size() - 30), random() % 30};
            // Reversing a range keeps its length and often its size, so that the suffix does not move.
            std::u16string inserted = edit % 2 == 0 ? units.substr(range.location, range.length)
                                                    : joinRandomTokens(random, tokens, 12);
            std::ranges::reverse(inserted);
            text.replace(range, String(inserted));
            units.replace(range.location, range.length, inserted);
            expectUnits(text);
        }
    }
}

TEST(StringRanges, LineBoundsAndSearchesAgreeWithUTF16) {
    std::mt19937 random(6);
    constexpr std::u16string_view terminators = u"\n\u0085\u2028\u2029";
    constexpr std::u16string_view tokens[]{u"a", u"\t", u"¢", u"€", u"😀", u"汉字", u"0123456789"};
    std::u16string units;
    for (int line = 0; line < 40; ++line)
        units += joinRandomTokens(random, tokens, line) + terminators[random() % terminators.size()];
    const String text(units);
    const std::u16string_view view = units;
    for (std::size_t index = 0; index < units.size(); index += 3) {
        const std::size_t start = view.substr(0, index).find_last_of(terminators) + 1;
        const std::size_t end = view.find_first_of(terminators, index);
        ASSERT_EQ(text.lineBounds({index, 0}), (LineBounds{start, end, end + 1})) << index;
        const std::optional<Range> match = text.findInRange("€a", {index, end - index});
        ASSERT_EQ(match ? match->location : view.npos, view.substr(0, end).find(u"€a", index)) << index;
    }
}

TEST(Scanner, LocationCountsUnitsThroughLongText) {
    std::string text;
    for (int index = 0; index < 100; ++index)
        text += "é東😀 12 ";
    Scanner scanner{String(text)};
    for (std::size_t index = 0; index < 100; ++index) {
        ASSERT_EQ(scanner.scanUpToCharacters(CharacterSet::whitespaces()), String("é東😀"));
        ASSERT_EQ(scanner.location(), 8 * index + 4);
        ASSERT_EQ(scanner.scanInt(), 12);
        ASSERT_EQ(scanner.location(), 8 * index + 7);
    }
    scanner.setLocation(9);
    EXPECT_EQ(scanner.scanUpToString("1"), String("東😀 "));
    EXPECT_EQ(scanner.location(), 13U);
}

TEST(Scanner, TracksTheLocationAcrossWordsOfEveryLength) {
    std::mt19937 random(7);
    constexpr std::u16string_view letters[]{u"a", u"é", u"汉", u"𐐀"};
    std::vector<std::u16string> words;
    std::u16string units;
    for (int length = 1; length < 70; ++length)
        units += words.emplace_back(joinRandomTokens(random, letters, length)) + u"\u3000 -1٢ 2.5 ";
    Scanner scanner{String(units)};
    for (std::size_t location = 0; const std::u16string& word : words) {
        const String scanned = scanner.scanCharacters(CharacterSet::letters()).value();
        ASSERT_TRUE(scanned == String(word) && scanned.length() == word.size());
        ASSERT_EQ(scanner.location(), location += word.size());
        ASSERT_EQ(scanner.scanInt(), -12);
        ASSERT_EQ(scanner.scanDouble(), 2.5);
        ASSERT_EQ(scanner.location() + 1, location += 10);
    }
    EXPECT_EQ(Scanner("0x.8p1").scanHexDouble(), 1);
    EXPECT_EQ(Scanner("18446744073709551614").scanUInt64(), UINT64_MAX - 1);
    EXPECT_EQ(Scanner("18446744073709551616").scanUInt64(), UINT64_MAX);
}

TEST(StringRanges, CommonPrefixEndsAtACharacterBoundary) {
    EXPECT_EQ(String("a😀").commonPrefix("a😁"), "a");
    EXPECT_EQ(String("abc").commonPrefix("ab"), "ab");
    EXPECT_EQ(String("Straße").commonPrefix("STRASSEN", {.ignoreCase = true}), "Straße");
    EXPECT_EQ(String("Straße").commonPrefix("STRAST", {.ignoreCase = true}), "Stra");
    EXPECT_EQ(String("Cafe\u0301s").commonPrefix("Café!", {.ignoreDiacritics = true}), "Cafe\u0301");
}

TEST(StringRanges, LenientConversionsReadAPrefix) {
    for (const auto& [text, integer, real, boolean] :
         std::initializer_list<std::tuple<String, int, double, bool>>{
             {"", 0, 0, false},
             {" \t42abc", 42, 42, true},
             {"-1.5e2x", -1, -150, true},
             {"+007", 7, 7, true},
             {".5", 0, 0.5, false},
             {"1e", 1, 1, true},
             {"0x1F", 0, 0, false},
             {"inf", 0, 0, false},
             {"YES", 0, 0, true},
             {" true", 0, 0, true},
             {"no", 0, 0, false},
             {"٤٢.٥", 42, 42.5, false},
             {"99999999999", INT32_MAX, 99999999999, true},
             {"-99999999999", INT32_MIN, -99999999999, true},
             {"1e999", 1, HUGE_VAL, true},
             {"1e-99999999999", 1, 0, true}})
        EXPECT_EQ(std::tuple(text.intValue(), text.doubleValue(), text.boolValue()),
                  std::tuple(integer, real, boolean))
            << text;
    EXPECT_EQ(String("-99999999999999999999999").integerValue(), INT64_MIN);
}

TEST(Scanner, ScansNumbersAndLeavesTheLocationOnFailure) {
    Scanner scanner(" 100.99 - 42 -4.E-4 . 99999999999999999999 -1 0xFFg 0xg 0x1.8p1 19.99");
    EXPECT_EQ(scanner.scanInt(), 100);
    EXPECT_EQ(scanner.scanDouble(), 0.99);
    EXPECT_EQ(scanner.scanInt64(), -42);
    EXPECT_EQ(scanner.scanDouble(), -4e-4);
    EXPECT_FALSE(scanner.scanDouble() || scanner.scanInt() || scanner.scanDecimal() ||
                 scanner.scanHexDouble());
    EXPECT_EQ(scanner.location(), 19U);
    EXPECT_EQ(scanner.scanString("."), ".");
    EXPECT_EQ(scanner.scanUInt64(), UINT64_MAX);
    EXPECT_EQ(scanner.scanUInt64(), std::nullopt);
    EXPECT_EQ(scanner.scanInt(), -1);
    EXPECT_EQ(scanner.scanHexInt(), 255U);
    EXPECT_EQ(scanner.scanCharacter(), "g");
    EXPECT_EQ(scanner.scanHexInt(), 0U);
    EXPECT_EQ(scanner.scanString("xg"), "xg");
    EXPECT_EQ(scanner.scanHexDouble(), 3.0);
    EXPECT_EQ(scanner.scanDecimal(), Decimal::parse("19.99"));
    EXPECT_TRUE(scanner.isAtEnd());
    EXPECT_EQ(Scanner("1,5", {.locale = "de_DE"}).scanDouble(), 1.5);
    EXPECT_ERROR(outOfRange, "Decimal", Scanner("1e400").scanDecimal());
}

TEST(Scanner, ScansTextInUTF16Locations) {
    Scanner scanner("😀 Größe = e\u0301👩‍👧; END x \n");
    EXPECT_EQ(scanner.scanUpToCharacters(CharacterSet::letters()), "😀 ");
    EXPECT_EQ(scanner.location(), 3U);
    EXPECT_EQ(scanner.scanString("GRÖSSE"), "Größe");
    EXPECT_EQ(scanner.scanUpToString("="), std::nullopt);
    EXPECT_EQ(scanner.scanCharacters(CharacterSet("=")), "=");
    EXPECT_EQ(scanner.scanCharacter(), "e\u0301");
    EXPECT_EQ(scanner.scanCharacter(), "👩‍👧");
    EXPECT_EQ(scanner.scanUpToString("end"), "; ");
    scanner.setCaseSensitive(true);
    EXPECT_EQ(scanner.scanString("end"), std::nullopt);
    EXPECT_EQ(scanner.scanUpToString("absent"), "END x \n");
    scanner.setLocation(2);
    scanner.setCharactersToBeSkipped({});
    EXPECT_EQ(scanner.scanCharacter(), " ");
    EXPECT_TRUE(scanner.remainingString().hasPrefix("Größe"));
    EXPECT_ERROR(invalidArgument, "surrogate pair", scanner.setLocation(1));
    EXPECT_ERROR(outOfRange, "index 99", scanner.setLocation(99));
}

} // namespace
} // namespace carob
