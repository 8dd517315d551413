#include "Support/Errors.h"
#include "Support/RapidCheck.h"

#include <carob/Foundation.h>

#include <format>
#include <fstream>
#include <set>

namespace small_value_tests {

struct Stamp {
    std::string text;
    int cents = 0;
};

} // namespace small_value_tests

template <> struct carob::TypeTraits<small_value_tests::Stamp> {
    using Fields = carob::Fields<Field<"text", &small_value_tests::Stamp::text>,
                                 Field<"cents", &small_value_tests::Stamp::cents>>;
};

namespace small_value_tests {

using namespace carob;
using testing::ElementsAre;

template <class V> void expectValueBehaviour(std::string_view className, const V& sample, const V& equal) {
    SCOPED_TRACE(className);
    for (const V& value : {V(), sample}) {
        EXPECT_EQ(classOf(value).name(), className);
        EXPECT_EQ((send<"hash", std::size_t>(value)), std::hash<V>()(value));
        EXPECT_EQ((send<"copy", Id>(value)).word(), value.word());
        EXPECT_FALSE(isEqual(value, make<Object>()));
    }
    EXPECT_EQ(Dictionary({{sample, 1}, {V(), 2}})[equal], sample == V() ? 2 : 1);
    V moved = sample;
    const V destination = std::move(moved);
    EXPECT_EQ(moved, V()); // NOLINT(bugprone-use-after-move)
    EXPECT_ERROR(typeMismatch, std::string(className), (void)Id(make<Object>()).as<V>());
}

TEST(Values, AreNonNilObjectsAndKeys) {
    const UUID uuid = UUID::random();
    expectValueBehaviour("String", String("eight bytes"), String("eight ") + "bytes");
    expectValueBehaviour("Number", Number(0x1p63), Number(1ULL << 63U));
    expectValueBehaviour("Decimal", Decimal(1) / 2, Decimal(0.5));
    expectValueBehaviour("Data", Data("b"), Data("ab").slice({1, 1}));
    expectValueBehaviour("Date", Date::fromUnixSeconds(0), Date::parseISO8601("1970-01-01"));
    expectValueBehaviour("URL", URL("a", URL("b")), URL("a", URL("b")));
    expectValueBehaviour("UUID", uuid, UUID::parse(uuid.description()));
    expectValueBehaviour("Null", Null(), Null());
    expectValueBehaviour("Value", Value(geometry::Point{0.0, 1}), Value(geometry::Point{-0.0, 1}));
    expectValueBehaviour("IndexSet", IndexSet{2, 1}, IndexSet(Range{1, 2}));
    expectValueBehaviour("IndexPath", IndexPath{1, 2}, IndexPath{1}.appending(2));
    expectValueBehaviour("AttributedString", AttributedString("ab"),
                         AttributedString("a") + AttributedString("b"));
}

TEST(Values, FormatWithTheStandardLibrary) {
    EXPECT_EQ(std::format("{:>4}|{}|{}|{}|{}", String("ab"), Number(1.5), Id(), Data("a"), IndexSet{1, 3, 4}),
              "  ab|1.5|nil|<61>|{1, 3-4}");
    EXPECT_EQ(std::format("{}", Array{1, 2}), describe(Array{1, 2}));
}

/// The kilobytes of ICU's data that this process has touched.
long getResidentICUKilobytes() {
    std::ifstream maps("/proc/self/smaps");
    long total = 0;
    bool isICUData = false;
    for (std::string line; std::getline(maps, line);) {
        isICUData = isICUData || line.contains("libicudata");
        if (line.starts_with("Rss:") && std::exchange(isICUData, false))
            total += std::stol(line.substr(4));
    }
    return total;
}

TEST(Values, LoadNoICUDataUntilALocaleIsUsed) {
    GTEST_FLAG_SET(death_test_style, "threadsafe"); // Runs in a new process.
    const auto run = [] {
        const long atStart = getResidentICUKilobytes();
        const String text = String(" Ünïcode 汉字 ").trimmed().normalized().uppercased().lowercased();
        const bool isCorrect = text.contains("UNICODE", {.ignoreCase = true, .ignoreDiacritics = true}) &&
                               String::decode(text.encode("UTF-16"), "UTF-16") == text &&
                               Date::parseISO8601(Date::now().iso8601()) > Date();
        const bool isUntouched = getResidentICUKilobytes() == atStart;
        std::ignore = NumberFormatter("de").format(1);
        std::_Exit(isCorrect && isUntouched && getResidentICUKilobytes() > atStart ? 0 : 1);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST(URL, DecodesComponents) {
    const URL url("HTTPS://li:p%40ss@[::1]:8443/a%20b/%E6%B1%89%2F.tar.gz?q=1%262&&flag#top%21");
    EXPECT_EQ(url.scheme(), "https");
    EXPECT_EQ(url.user(), "li");
    EXPECT_EQ(url.password(), "p@ss");
    EXPECT_EQ(url.host(), "::1");
    EXPECT_EQ(url.port(), 8443);
    EXPECT_THAT(url.pathComponents(), ElementsAre("a b", "汉/.tar.gz"));
    EXPECT_EQ(url.pathExtension(), "gz");
    EXPECT_THAT(url.queryItems(), ElementsAre(URL::QueryItem{"q", "1&2"}, URL::QueryItem{"flag", ""}));
    EXPECT_EQ(url.fragment(), "top!");
    EXPECT_EQ(URL("mailto:li@example.org").path(), "li@example.org");
    EXPECT_ERROR(syntax, "port", URL("http://example.org:99999/"));
    EXPECT_ERROR(syntax, "']'", URL("http://[::1/"));
    EXPECT_ERROR(syntax, "control", URL("http://example.org/\r\n"));
}

TEST(URL, ResolvesAgainstItsBase) {
    const URL base("s://h/one/two/three?q#f");
    const std::pair<const char*, const char*> cases[]{
        {"", "s://h/one/two/three?q"},     {"x", "s://h/one/two/x"},
        {"#g", "s://h/one/two/three?q#g"}, {"?", "s://h/one/two/three?"},
        {".", "s://h/one/two/"},           {"..", "s://h/one/"},
        {"../../../x", "s://h/x"},         {"/./x/../y", "s://h/y"},
        {"//other", "s://other"},          {"t:x", "t:x"},
        {"..x/y.", "s://h/one/two/..x/y."}};
    for (const auto& [reference, resolved] : cases)
        EXPECT_EQ(URL(reference, base).absoluteString(), resolved) << reference;
    EXPECT_EQ(URL("b", URL("a/", URL("s://h"))).absoluteString(), "s://h/a/b");
    EXPECT_NE(URL("x", base), URL("x", base).absoluteURL());
}

TEST(URL, EscapesAppendedText) {
    const URL url = URL("s://h?a=1").appendingPathComponent("../x?y#z").appendingQueryItem("k=", "a&b+c");
    EXPECT_EQ(url.absoluteString(), "s://h/..%2Fx%3Fy%23z?a=1&k%3D=a%26b%2Bc");
    EXPECT_EQ(URL("s://h/a/b/").deletingLastPathComponent(), URL("s://h/a/"));
    EXPECT_EQ(URL::fromFilePath("/tmp/100% #1?\xFF").path(), "/tmp/100% #1?\xFF");
    EXPECT_TRUE(URL::fromFilePath("relative").path().starts_with('/'));
    EXPECT_ERROR(invalidArgument, "..", (void)url.appendingPathComponent(".."));
}

TEST(UUID, ReadsEitherCaseAndWritesUpperCase) {
    EXPECT_EQ(UUID::parse("0123abcd-0000-4000-8000-00000000Ff09").description(),
              "0123ABCD-0000-4000-8000-00000000FF09");
    EXPECT_NE(UUID::random(), UUID::random());
    EXPECT_THAT(UUID::random().description(), testing::MatchesRegex(".{14}4.{4}[89AB].*"));
    EXPECT_ERROR(syntax, "byte 8", (void)UUID::parse("0123abcd"));
    EXPECT_ERROR(syntax, "byte 36", (void)UUID::parse(UUID().description() + "0"));
}

TEST(Value, PreservesType) {
    const Value stamp(Stamp{"a stamp with a long name", 60});
    EXPECT_EQ(stamp.get<Stamp>().cents, 60);
    EXPECT_NE(stamp.hash(), Value(Stamp{"a stamp with a long name", 61}).hash());
    EXPECT_NE(Value(geometry::Point{1, 2}), Value(geometry::Size{1, 2}));
    EXPECT_TRUE(Value(Range{1, 2}).holds<Range>());
    EXPECT_THAT(stamp.description(), testing::HasSubstr("60"));
    EXPECT_ERROR(typeMismatch, "Stamp", (void)stamp.get<Range>());
    EXPECT_ERROR(unsupported, "no order", (void)compare(stamp, stamp));
}

TEST(IndexPath, OrdersDepthFirst) {
    EXPECT_LT((IndexPath{1}), (IndexPath{1, 0}));
    EXPECT_LT((IndexPath{1, 9}), (IndexPath{2}));
    EXPECT_EQ((IndexPath{1, 4, 2}.removingLast().description()), "[1, 4]");
    EXPECT_ERROR(outOfRange, "empty", (void)IndexPath().removingLast());
}

TEST(IndexSet, AgreesWithAStandardSet) {
    EXPECT_TRUE(rc::check([] {
        const auto indexes =
            rc::gen::container<std::vector<std::size_t>>(rc::gen::inRange<std::size_t>(0, 60));
        const std::vector<std::size_t> a = *indexes;
        const std::vector<std::size_t> b = *indexes;
        const std::set<std::size_t> model(a.begin(), a.end());
        const IndexSet x = IndexSet::fromIndexes(a);
        const IndexSet y = IndexSet::fromIndexes(b);
        RC_ASSERT(x.size() == model.size() && std::equal(x.begin(), x.end(), model.begin(), model.end()));
        const IndexSet either = x.unionWith(y);
        const IndexSet both = x.intersection(y);
        const IndexSet only = x.subtracting(y);
        for (std::size_t i = 0; i < 62; ++i) {
            const bool inA = model.contains(i);
            const bool inB = std::ranges::contains(b, i);
            RC_ASSERT(either.contains(i) == (inA || inB) && both.contains(i) == (inA && inB) &&
                      only.contains(i) == (inA && !inB));
            RC_ASSERT(x.indexAfter(i).value_or(99) ==
                      (model.upper_bound(i) == model.end() ? 99 : *model.upper_bound(i)));
            RC_ASSERT(x.indexBefore(i).value_or(99) ==
                      (model.lower_bound(i) == model.begin() ? 99 : *--model.lower_bound(i)));
        }
    }));
    EXPECT_ERROR(outOfRange, "out of bounds", IndexSet(Range{2, SIZE_MAX}));
}

TEST(AttributedString, RunsSplitAndMerge) {
    const AttributedString original("a😀bc", {{"size", 12}});
    const AttributedString bold = original.addingAttributes({1, 3}, {{"bold", true}});
    ASSERT_EQ(bold.runs().size(), 3U);
    EXPECT_EQ(bold.runAt(2).range, (Range{1, 3}));
    EXPECT_EQ(bold.attributeAt(3, "size"), 12);
    EXPECT_TRUE(bold.attributeAt(4, "bold").isNil());
    EXPECT_EQ(bold.removingAttribute({0, 5}, "bold"), original);
    EXPECT_EQ(bold.substring({3, 2}).runAt(1).range, (Range{1, 1}));
    EXPECT_EQ(bold.replacing({4, 0}, "!!").runAt(1).range, (Range{1, 5}));
    EXPECT_EQ(bold.replacing({1, 3}, ""), AttributedString("ac", {{"size", 12}}));
    EXPECT_ERROR(outOfRange, "length 5", (void)bold.settingAttributes({4, 2}, {}));
    EXPECT_ERROR(invalidArgument, "end at 1", (void)AttributedString::fromRuns("ab", {{{0, 1}, {}}}));
}

} // namespace small_value_tests
