#include "MappingFixtures.h"

#include <cstdlib>
#include <ctime>
#include <locale>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace mapped_type_tests {

using namespace mapping_fixtures;

TEST(Mapping, AcceptsLosslessConversions) {
    EXPECT_EQ(fromJSON<std::int64_t>(R"("9007199254740993")"), 9007199254740993);
    EXPECT_EQ(fromJSON<std::int64_t>("9007199254740993.0"), 9007199254740993);
    EXPECT_EQ(fromJSON<std::vector<int>>(R"(["42",3.0,1e2,"-0.5e1",-0.0,true])"),
              (std::vector{42, 3, 100, -5, 0, 1}));
    EXPECT_THAT(fromJSON<std::vector<std::string>>("[19.99 ,1.10,7,false]"),
                ElementsAre("19.99", "1.10", "7", "false"));
    EXPECT_EQ(fromObject<std::string>(19.99), "19.99");
    EXPECT_EQ(fromJSON<std::vector<bool>>(R"([1,0,"true","0"])"), (std::vector{true, false, true, false}));
    EXPECT_EQ(fromJSON<std::vector<float>>("[0.1,0.100000001,0.10000000149011612,3]"),
              (std::vector{0.1F, 0.1F, 0.1F, 3.0F}));
    EXPECT_EQ(fromObject<float>(0.1), 0.1F);
    EXPECT_EQ(fromJSON<std::vector<double>>(R"([12345678901234567000,"2.5"])"),
              (std::vector{12345678901234567000.0, 2.5}));
}

TEST(Mapping, RejectsLossyConversions) {
    EXPECT_ERROR(typeMismatch, "5000000000 does not fit int", read<int>("5000000000"));
    for (const char* text :
         {"3.5", "1.0000000000000000001", R"("")", R"("4 ")", R"("0x10")", "1e40", "[1]", "256", "-1"})
        EXPECT_ERROR(typeMismatch, "", read<std::uint8_t>(text));
    EXPECT_ERROR(typeMismatch, "", read<bool>("2"));
    EXPECT_ERROR(typeMismatch, "", read<float>("1e39"));
    EXPECT_ERROR(typeMismatch, "expected a string, found a dictionary", read<std::string>("{}"));
    EXPECT_ERROR(typeMismatch, "expected 2 elements, found 3", read<std::array<int, 2>>("[1,2,[3]]"));
}

TEST(Mapping, MapsStandardTypes) {
    expectJSONForm(std::numeric_limits<std::uint64_t>::max(), "18446744073709551615");
    expectJSONForm(std::vector{Level::low, Level::high}, R"(["low","high"])");
    expectJSONForm(UnnamedCases::second, "1");
    expectJSONForm(std::vector<std::optional<short>>{1, std::nullopt}, "[1,null]");
    expectJSONForm(std::array{MappedPosition{1, 2}, MappedPosition{3, {}}},
                   R"([{"x":1,"floorNumber":2},{"x":3,"floorNumber":null}])");
    expectJSONForm(std::set<std::string>{"b", "a"}, R"(["a","b"])");
    expectJSONForm(std::unordered_set{10, 9, -1}, "[-1,9,10]");
    expectJSONForm(std::unordered_map<int, std::vector<bool>>{{10, {true}}, {2, {}}},
                   R"({"2":[],"10":[true]})");
    expectJSONForm(std::map<Level, std::map<std::string, float>>{{Level::low, {{"", 0.1F}}}},
                   R"({"low":{"":0.1}})");
    expectJSONForm(std::map<MappedPosition, int>{{{1, 1}, 2}}, R"([{"x":1,"floorNumber":1},2])");
    expectJSONForm(1500ms, "1.5");
    expectJSONForm(-3ns, "-0.000000003");
    expectJSONForm(2h, "7200");
    expectJSONForm(duration<double>(0.1), "0.1");
    expectJSONForm(duration<int, std::ratio<1, 60>>(1), "0.016666666666666666");
    EXPECT_ERROR(typeMismatch, R"(expected one of low, high, found "mid")", read<Level>(R"("mid")"));
    EXPECT_ERROR(unsupported, "has no case for 2", std::ignore = toJSON(Level{2}));
    EXPECT_ERROR(typeMismatch, "", read<seconds>("1.5"));
}

TEST(Mapping, MapsFoundationValues) {
    expectJSONForm(String("é"), R"("é")");
    expectJSONForm(Number(2.0), "2.0");
    expectJSONForm(Data("hi"), R"("aGk=")");
    expectJSONForm(Null(), "null");
    expectJSONForm(Decimal::parse("12345678901234567890.123456789"), "12345678901234567890.123456789");
    expectJSONForm(URL("https://example.org/a"), R"("https://example.org/a")");
    expectJSONForm(std::map<UUID, int>{{UUID(), 1}}, R"({"00000000-0000-0000-0000-000000000000":1})");
    expectJSONForm(Array{1, Null(), Dictionary{{"a", "b"}}}, R"([1,null,{"a":"b"}])");
    expectJSONForm(MutableDictionary{{"z", 1}, {"a", 2}}, R"({"z":1,"a":2})");
    expectJSONForm(MutableSet{1, 2}, "[1,2]");
    expectJSONForm(OrderedSet{2, 1}, "[2,1]");
    expectJSONForm(CountedSet{"a", "a"}, R"([{"element":"a","count":2}])");
    expectJSONForm(IndexPath{1, 4}, "[1,4]");
    expectJSONForm(IndexSet{1, 2}, R"([{"location":1,"length":2}])");
    expectJSONForm(Value(geometry::Point{1, 2}), R"({"point":{"x":1.0,"y":2.0}})");
    expectJSONForm(AttributedString("ab", {{"bold", true}}),
                   R"({"string":"ab","runs":[{"length":2,"attributes":{"bold":true}}]})");
    EXPECT_EQ(toObject(std::vector{Data("hi")}), Array{Data("hi")});
    EXPECT_ERROR(syntax, "[0]: ", read<std::vector<Data>>(R"(["*"])"));
}

TEST(Mapping, MapsDateEncodings) {
    const sys_time<milliseconds> instant(1583341567500ms);
    expectJSONForm(instant, R"("2020-03-04T17:06:07.5Z")");
    expectJSONForm(Date(instant), R"("2020-03-04T17:06:07.5Z")");
    expectJSONForm(instant + 1ns, R"("2020-03-04T17:06:07.500000001Z")");
    expectJSONForm(sys_time<milliseconds>(-1ms), R"("1969-12-31T23:59:59.999Z")");
    expectJSONForm(instant + 1ns, "1583341567.500000001", {.dates = DateEncoding::epochSeconds});
    expectJSONForm(Date(instant + 1ms), "1583341567501", {.dates = DateEncoding::epochMilliseconds});
    EXPECT_EQ(fromJSON<Date>(R"("2020-03-05T01:06:07.5+08:00")"), Date(instant));
    EXPECT_EQ(toObject(instant), Date(instant));
    EXPECT_ERROR(typeMismatch, R"("03/04/2020" is not an ISO 8601 date)",
                 read<std::optional<Date>>(R"("03/04/2020")"));
    EXPECT_ERROR(typeMismatch, "expected an ISO 8601 date", read<Date>("1583341567"));
    EXPECT_ERROR(typeMismatch, "does not fit", read<sys_seconds>(R"("2020-03-04T17:06:07.5Z")"));
    EXPECT_ERROR(typeMismatch, "does not fit", read<sys_time<nanoseconds>>(R"("9999-01-01T00:00:00Z")"));
}

TEST(Mapping, ChecksIntegerRanges) {
    const auto check = []<class T>(T) {
        const std::int64_t low = std::numeric_limits<T>::min();
        const std::int64_t high = std::numeric_limits<T>::max();
        EXPECT_THAT(fromJSON<std::vector<T>>(toJSON(std::vector{low, high})), ElementsAre(T(low), T(high)));
        EXPECT_ERROR(typeMismatch, "does not fit", read<T>(std::to_string(low - 1)));
        EXPECT_ERROR(typeMismatch, "does not fit", read<std::optional<T>>(std::to_string(high + 1)));
    };
    check(std::int8_t());
    check(std::uint8_t());
    check(std::int16_t());
    check(std::uint16_t());
    check(std::int32_t());
    check(std::uint32_t());
    EXPECT_ERROR(typeMismatch, "does not fit", read<std::uint64_t>("-1"));
    EXPECT_ERROR(typeMismatch, "does not fit", read<std::int64_t>("9223372036854775808"));
}

TEST(Mapping, FloatingPointRoundsToNearest) {
    EXPECT_THAT(fromJSON<std::vector<float>>("[16777216.0,16777217.0,0.100000002,1.00000005,1.0e-60]"),
                ElementsAre(16777216.0F, 16777216.0F, 0.1F, 1.0F, 0.0F));
    EXPECT_EQ(fromJSON<double>("9007199254740993"), 9007199254740992.0);
}

/// Sets the time zone and global locale of the process for its lifetime.
class ScopedLocale {
    struct CommaPunctuation : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };

public:
    ScopedLocale() : locale_(std::locale::global(std::locale(std::locale::classic(), new CommaPunctuation))) {
        if (const char* zone = std::getenv("TZ"))
            zone_ = zone;
        setenv("TZ", "NPT-5:45", 1);
        tzset();
    }
    ScopedLocale(const ScopedLocale&) = delete;
    ScopedLocale& operator=(const ScopedLocale&) = delete;
    ~ScopedLocale() {
        zone_ ? setenv("TZ", zone_->c_str(), 1) : unsetenv("TZ");
        tzset();
        std::locale::global(locale_);
    }

private:
    std::locale locale_;
    std::optional<std::string> zone_;
};

TEST(Mapping, IgnoresLocaleAndTimeZone) {
    const ScopedLocale scopedLocale;
    const sys_time<milliseconds> instant(1583341567500ms);
    expectJSONForm(instant, R"("2020-03-04T17:06:07.5Z")");
    expectJSONForm(instant, "1583341567.5", {.dates = DateEncoding::epochSeconds});
    expectJSONForm(std::map<int, double>{{12345, 12345.6789}}, R"({"12345":12345.6789})");
    for (const char* text : {R"("2020-03-04T17:06:07.5")", R"("2020-03-04T12:06:07.5-05:00")"})
        EXPECT_EQ(fromJSON<Date>(text), Date(instant));
}

} // namespace mapped_type_tests
