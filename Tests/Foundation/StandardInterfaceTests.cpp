#include "Support/Errors.h"
#include "Support/TemporaryDirectory.h"

#include <carob/Foundation.h>
#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/DateInterval.h>
#include <carob/Foundation/Measurement.h>
#include <carob/Foundation/ValueHashes.h>

#include <algorithm>
#include <map>
#include <random>
#include <ranges>
#include <unordered_set>

using namespace carob;

namespace {

class FormattedModel : public Object {
    CAROB_CLASS(FormattedModel, Object)
public:
    CAROB_PROPERTY(title, String) = "plan";
    CAROB_PROPERTY(price, Number) = 2.5;
    CAROB_PROPERTY(limit, std::optional<int>);
    CAROB_PROPERTY(selection, Range) = Range { 1, 2 };
    CAROB_PROPERTY(items, Array) = Array { 1, "a" };
    CAROB_PROPERTY(bytes, Data);
};

static_assert(std::ranges::contiguous_range<Array>);
static_assert(std::ranges::random_access_range<MutableArray> && std::ranges::random_access_range<AnyArray>);
static_assert(std::ranges::random_access_range<OrderedSet> &&
              std::ranges::random_access_range<MutableOrderedSet>);
static_assert(std::ranges::bidirectional_range<Set> && std::ranges::bidirectional_range<Dictionary>);

template <class... T>
constexpr bool areHashableAndFormattable =
    ((std::is_default_constructible_v<std::hash<T>> && std::formattable<T, char>) && ...);
static_assert(areHashableAndFormattable<
              Array, AttributedString, Class, CountedSet, Data, Date, DateComponents, Decimal, Id, IndexPath,
              IndexSet, MethodSignature, MutableString, Null, Number, Protocol, URL::QueryItem, Range,
              Ref<Object>, Selector, String, TimeZone, URL, UUID, Value, Weak<Id>, Weak<Object>,
              geometry::EdgeInsets, geometry::Point, geometry::Rect, geometry::Size>);
static_assert(areHashableAndFormattable<CharacterSet, DateInterval, DateSpan, LineBounds, Locale, Measurement,
                                        Unit, URLComponents, URLQueryItem>);

TEST(StandardInterface, RangesConvertToEveryCollection) {
    const auto numbers = std::views::iota(0, 4) | std::views::transform([](int n) { return n % 3; });
    EXPECT_EQ(std::ranges::to<Array>(numbers), (Array{0, 1, 2, 0}));
    EXPECT_EQ(std::ranges::to<MutableArray>(numbers), (Array{0, 1, 2, 0}));
    EXPECT_EQ(std::ranges::to<Set>(numbers), (Set{0, 1, 2}));
    EXPECT_EQ(std::ranges::to<MutableSet>(numbers), (Set{0, 1, 2}));
    EXPECT_EQ(std::ranges::to<OrderedSet>(numbers), (OrderedSet{0, 1, 2}));
    EXPECT_EQ(std::ranges::to<MutableOrderedSet>(numbers), (OrderedSet{0, 1, 2}));
    EXPECT_EQ(std::ranges::to<IndexSet>(numbers), (IndexSet{0, 1, 2}));
    EXPECT_EQ(std::ranges::to<IndexPath>(numbers), (IndexPath{0, 1, 2, 0}));
    EXPECT_EQ(std::ranges::to<Data>(numbers).hex(), "00010200");
    const auto counted = std::ranges::to<CountedSet>(numbers);
    EXPECT_EQ(std::ranges::to<CountedSet>(counted | std::views::take(1)).countOf(0), 2U);
    const std::map<std::string, int> ages{{"Li", 23}, {"Wang", 5}};
    EXPECT_EQ(std::ranges::to<Dictionary>(ages), (Dictionary{{"Li", 23}, {"Wang", 5}}));
    auto adults = ages | std::views::filter([](const auto& entry) { return entry.second > 18; });
    EXPECT_EQ(std::ranges::to<MutableDictionary>(adults), (Dictionary{{"Li", 23}}));
}

TEST(StandardInterface, IndexedIteratorsAreRandomAccessAndDetectMutation) {
    const MutableArray array{1, 3, 5, 7};
    const auto found = std::ranges::lower_bound(array, 5, {}, [](const Id& id) { return id.as<int>(); });
    EXPECT_EQ(found - array.begin(), 2);
    EXPECT_EQ(found[1], 7);
    array.append(9);
    EXPECT_ERROR(invalidState, "changed", (void)found[-1]);
}

TEST(StandardInterface, ReverseIterationSkipsRemovedElements) {
    const MutableSet set{1, 2, 3, 4};
    set.remove(1);
    set.remove(3);
    EXPECT_EQ(set | std::views::reverse | std::ranges::to<Array>(), (Array{4, 2}));
}

TEST(StandardInterface, OrderedSetMatchesAVectorAfterRemovalsAtBothEnds) {
    std::mt19937 random(1);
    auto expected = std::views::iota(0, 300) | std::ranges::to<std::vector>();
    const auto set = std::ranges::to<MutableOrderedSet>(expected);
    for (int step = 300; !expected.empty(); ++step) {
        const std::size_t index = step % 3 == 0 ? 0 : random() % expected.size();
        const auto position = expected.begin() + static_cast<std::ptrdiff_t>(index);
        const OrderedSet snapshot = step % 7 == 0 ? OrderedSet(set) : OrderedSet();
        ASSERT_EQ(set.indexOf(*position), index);
        ASSERT_EQ(valueForKey(set, std::to_string(index)), *position);
        if (const auto operation = random() % 6; operation == 0) {
            set.insert(index, step);
            expected.insert(position, step);
        } else if (operation == 1) {
            set.replace(index, *position = step);
        } else {
            set.removeAt(index);
            ASSERT_FALSE(set.contains(*position));
            expected.erase(position);
        }
        if (step % 10 == 0) {
            ASSERT_EQ(set, OrderedSet::fromRange(expected));
            ASSERT_EQ(OrderedSet(set).toArray(), Array::fromRange(expected));
            ASSERT_EQ(std::ranges::to<Array>(set), Array::fromRange(expected));
        }
    }
}

TEST(StandardInterface, ValuesFormat) {
    auto object = make<Object>();
    const Weak<Object> weak = object;
    EXPECT_EQ(std::format("{}", weak), describe(object));
    object = nullptr;
    EXPECT_EQ(std::format("{:>4} {} {} {}", weak, Class::of<Object>(), Class(), Selector("a:")),
              " nil Object nil a:");
    EXPECT_EQ(std::format("{}", std::vector{Range{1, 2}}), "[{location: 1, length: 2}]");
    EXPECT_EQ(std::format("{} {} {}", TimeZone(), URL::QueryItem{"a", "b"}, DictionaryEntry("a", 1)),
              "UTC a=b \"a\": 1");
    EXPECT_EQ(std::format("{}", DateComponents{.year = 2024}),
              "{year: 2024, month: 1, day: 1, hour: 0, minute: 0, second: 0}");
    EXPECT_EQ(std::format("{} {} {}", URLQueryItem{"a"}, URLComponents("/a?b"), LineBounds{0, 1, 2}),
              "a /a?b {start: 0, contentsEnd: 1, end: 2}");
    EXPECT_THAT(std::format("{}", DateSpan{.days = 3}), testing::HasSubstr("days: 3"));
    EXPECT_EQ(std::format("{}", Error(ErrorCode::io, "full", {.file = "f"})), "f: full");
}

TEST(StandardInterface, PropertiesOfFoundationTypesFormat) {
    const auto model = make<FormattedModel>();
    EXPECT_EQ(std::format("{:>5} {:.2f} {} {} {}", model->title, model->price, model->limit, model->selection,
                          model->items),
              " plan 2.50 nil {location: 1, length: 2} [1, \"a\"]");
    EXPECT_TRUE(Data(model->bytes).empty());
}

TEST(StandardInterface, EqualValuesHaveEqualHashes) {
    EXPECT_EQ((std::unordered_set<Range>{{1, 2}, {2, 1}, {1, 2}}).size(), 2U);
    EXPECT_EQ((std::unordered_set<geometry::Point>{{0.0, 1}, {-0.0, 1}}).size(), 1U);
    EXPECT_EQ(std::hash<MutableString>()(MutableString("some long text")),
              std::hash<String>()("some long text"));
    EXPECT_EQ(std::hash<TimeZone>()(TimeZone("UTC")), std::hash<TimeZone>()(TimeZone()));
}

TEST(StandardInterface, NamesTakeAString) {
    const String key = "title";
    const Ref<Object> model = Class::named(String("FormattedModel")).instantiate().as<Object>();
    model->setValueForKey(key, "draft");
    EXPECT_EQ(model->valueForKeyPath(key + ".length"), 5);
    EXPECT_EQ(send<String>(model, key), "draft");
    EXPECT_EQ(SortDescriptor(key).keyPath(), "title");
}

TEST(StandardInterface, FileArgumentsTakeAPath) {
    const test::TemporaryDirectory directory;
    const std::filesystem::path file = directory / "a";
    Data("text").writeFile(file);
    EXPECT_EQ(Data::readFile(*std::filesystem::directory_iterator(file.parent_path())).view(), "text");
    EXPECT_EQ(Data::readFile(std::string_view(file.native())).view(), "text");
}

TEST(StandardInterface, TryAsReportsALossyConversion) {
    EXPECT_EQ(Id(2.0).tryAs<int>(), 2);
    EXPECT_EQ(Id(2.5).tryAs<int>().error().code(), ErrorCode::typeMismatch);
    EXPECT_EQ(Id().tryAs<String>().error().code(), ErrorCode::nilValue);
}

} // namespace
