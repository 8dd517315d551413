#include "Support/Errors.h"
#include "Support/RapidCheck.h"

#include <carob/Foundation.h>

#include <chrono>
#include <cmath>
#include <map>
#include <set>
#include <unordered_set>

namespace boxing_tests {

enum class Level : std::int8_t { low = -1, high = 5 };

struct Marker {
    int x = 0;
    std::optional<std::string> label;
    bool operator==(const Marker&) const = default;
};

} // namespace boxing_tests

template <> struct carob::TypeTraits<boxing_tests::Level> {
    static constexpr EnumCase<boxing_tests::Level> cases[]{{"low", boxing_tests::Level::low},
                                                           {"high", boxing_tests::Level::high}};
};
template <> struct carob::TypeTraits<boxing_tests::Marker> {
    using Fields =
        carob::Fields<Field<"x", &boxing_tests::Marker::x>, Field<"label", &boxing_tests::Marker::label>>;
};

namespace boxing_tests {

using namespace carob;
using namespace std::chrono_literals;

template <class T> void expectRoundTrip(const T& value, std::string_view text) {
    const Id boxed = value;
    EXPECT_EQ(describe(boxed), text);
    EXPECT_TRUE(boxed.as<T>() == value) << text;
}

template <class T> void unboxAs(const Id& object) {
    static_cast<void>(object.as<T>());
}

TEST(Boxing, RoundTripsEveryPropertyType) {
    expectRoundTrip(true, "true");
    expectRoundTrip(INT64_MIN, "-9223372036854775808");
    expectRoundTrip(UINT64_MAX, "18446744073709551615");
    expectRoundTrip(0.1F, "0.1");
    expectRoundTrip(std::string("李\0四", 7), std::string("李\0四", 7));
    expectRoundTrip(Level::low, "low");
    expectRoundTrip(std::optional<int>(), "nil");
    expectRoundTrip(std::vector<std::optional<int>>{1, {}}, "[1, null]");
    expectRoundTrip(std::vector<bool>{true, false}, "[true, false]");
    expectRoundTrip(std::array<int, 2>{1, 2}, "[1, 2]");
    expectRoundTrip(std::set<std::string>{"a"}, R"(Set["a"])");
    expectRoundTrip(std::map<int, std::vector<Marker>>{{7, {{1, "p"}}}}, R"({7: [{"x": 1, "label": "p"}]})");
    expectRoundTrip(1501ms, "1.501");
    expectRoundTrip(2h, "7200");
    expectRoundTrip(std::chrono::sys_time<std::chrono::microseconds>(1'700'000'000'123'456us),
                    "2023-11-14T22:13:20.123456Z");
    expectRoundTrip(Selector("a:b:"), "a:b:");
}

TEST(Boxing, RejectsLossyConversions) {
    EXPECT_EQ(Id(3.0).as<int>(), 3);
    EXPECT_ERROR(typeMismatch, "cannot hold 3.5", unboxAs<int>(3.5));
    EXPECT_ERROR(typeMismatch, "cannot hold -1", unboxAs<unsigned>(-1));
    EXPECT_ERROR(typeMismatch, "cannot hold 2", unboxAs<bool>(2));
    EXPECT_ERROR(typeMismatch, "cannot hold 1.5", unboxAs<std::chrono::seconds>(1.5));
    EXPECT_ERROR(typeMismatch, "cannot hold", unboxAs<std::chrono::nanoseconds>(1e300));
    EXPECT_ERROR(typeMismatch, "found String", unboxAs<int>("3"));
    EXPECT_ERROR(typeMismatch, "expected 2 elements, found 1", unboxAs<std::array<int, 2>>(Array{1}));
    EXPECT_ERROR(nilValue, "found nil", unboxAs<std::string>(nullptr));
    EXPECT_ERROR(invalidEncoding, "1", Id("a\xFF"));
}

template <class To, class From> void requireExactConversion(From value) {
    const Id boxed = value;
    RC_ASSERT(boxed.word() == Id(detail::box(typeOf<From>(), &value)).word() ||
              !detail::isImmediate(boxed.word()));
    To stored{};
    RC_ASSERT(detail::storeScalar(boxed.as<Number>().scalar(), typeOf<To>(), &stored) ==
              std::in_range<To>(value));
    if (std::in_range<To>(value))
        RC_ASSERT(std::cmp_equal(stored, value) && std::cmp_equal(boxed.as<To>(), value));
    else
        RC_ASSERT_THROWS_AS(unboxAs<To>(boxed), Error);
}

template <class... Integers> void requireExactConversions(std::uint64_t bits) {
    const auto toEach = [](auto value) { (requireExactConversion<Integers>(value), ...); };
    (toEach(static_cast<Integers>(bits)), ...);
}

RC_GTEST_PROP(Boxing, ConvertsIntegersOnlyInRange, ()) {
    using namespace std;
    const uint64_t bits = (uint64_t{1} << *rc::gen::element(0, 7, 8, 15, 16, 31, 32, 60, 61, 63)) +
                          static_cast<uint64_t>(*rc::gen::element(-1, 0, 1));
    requireExactConversions<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>(
        *rc::gen::arbitrary<bool>() ? bits : ~bits);
}

template <class Duration> void requireSameTicks(typename Duration::rep count) {
    const Duration span(count);
    RC_ASSERT(Id(span).is<Number>() && Id(span).as<Duration>().count() == count);
    const std::chrono::sys_time<Duration> time(span);
    RC_ASSERT(Id(time).is<Date>() &&
              Id(time).as<std::chrono::sys_time<Duration>>().time_since_epoch().count() == count);
}

RC_GTEST_PROP(Boxing, PreservesTicks, ()) {
    using namespace std::chrono;
    for (const std::int64_t count : {*rc::gen::arbitrary<std::int64_t>(), INT64_MIN, INT64_MAX}) {
        requireSameTicks<nanoseconds>(count);
        requireSameTicks<seconds>(count);
        requireSameTicks<hours>(count);
        requireSameTicks<duration<std::int64_t, std::ratio<1, 60>>>(count);
        requireSameTicks<duration<std::uint64_t, std::micro>>(static_cast<std::uint64_t>(count));
        requireSameTicks<duration<double, std::milli>>(static_cast<double>(count) / 7);
        requireSameTicks<duration<float, std::ratio<60>>>(static_cast<float>(count) / 7);
    }
}

TEST(Boxing, ConvertsPeriodsOnlyExactly) {
    using namespace std::chrono;
    const sys_time<nanoseconds> wholeMilliseconds(1'700'000'000'123'000'000ns);
    EXPECT_EQ(Id(wholeMilliseconds).as<sys_time<milliseconds>>(), wholeMilliseconds);
    EXPECT_EQ(Id(wholeMilliseconds), Date(wholeMilliseconds));
    EXPECT_ERROR(typeMismatch, "cannot hold", unboxAs<sys_time<microseconds>>(wholeMilliseconds + 1ns));
    EXPECT_ERROR(typeMismatch, "cannot hold", unboxAs<sys_time<duration<float>>>(wholeMilliseconds));
}

TEST(Boxing, RejectsKeysThatWouldMerge) {
    const std::unordered_set<double> distinctKeys{NAN, -NAN};
    EXPECT_ERROR(typeMismatch, "one would be lost", static_cast<void>(Id(distinctKeys)));
}

TEST(Boxing, ErrorHasKeyPath) {
    using Markers = std::map<std::string, std::vector<Marker>>;
    const auto makeMarkers = [](const Id& second) {
        return Dictionary{{"k", Array{Dictionary{{"x", 1}}, second}}};
    };
    EXPECT_ERROR(typeMismatch, "k[1].x", unboxAs<Markers>(makeMarkers(Dictionary{{"x", "one"}})));
    EXPECT_ERROR(missingKey, "k[1].x", unboxAs<Markers>(makeMarkers(Dictionary())));
    EXPECT_ERROR(undefinedKey, "k[1].y", unboxAs<Markers>(makeMarkers(Dictionary{{"y", 1}})));
}

TEST(Boxing, RejectsUnknownEnumerators) {
    EXPECT_EQ(Id("low").as<Level>(), Level::low);
    EXPECT_ERROR(typeMismatch, "no case 'mid'", unboxAs<Level>("mid"));
    EXPECT_ERROR(typeMismatch, "cannot hold 3", unboxAs<Level>(3));
}

TEST(Boxing, UnboxesStructFromValue) {
    const Marker marker{3, "here"};
    EXPECT_EQ(Id(Value(marker)).as<Marker>(), marker);
    EXPECT_EQ(valueForKey(Value(marker), "x"), 3);
}

TEST(Boxing, SendConvertsResults) {
    EXPECT_EQ((send<"count", int>(Array())), 0);
    EXPECT_EQ((send<"objectAtIndex:", std::string>(Array{"a", "b"}, 1)), "b");
    EXPECT_EQ(classOf(Dictionary()).name(), "Dictionary");
}

} // namespace boxing_tests
