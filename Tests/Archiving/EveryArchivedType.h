#pragma once

/// \file
/// One value of every type that can be archived. The files in Fixtures hold them as an earlier release wrote
/// them,
///
/// so change nothing here: for a new type, add a member and store new files beside the old ones.

#include "ArchiveFixtures.h"

#include <array>
#include <chrono>
#include <limits>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace archive_fixtures {

enum class Level : std::uint8_t { low, high = 200 };

struct Span {
    int from = 0;
    std::optional<std::string> label;
    friend bool operator==(const Span&, const Span&) = default;
};

struct Colour {
    unsigned rgb = 0;
    friend bool operator==(const Colour&, const Colour&) = default;
};

} // namespace archive_fixtures

template <> struct carob::TypeTraits<archive_fixtures::Level> {
    using Level = archive_fixtures::Level;
    static constexpr carob::EnumCase<Level> cases[]{{"low", Level::low}, {"high", Level::high}};
};

template <> struct carob::TypeTraits<archive_fixtures::Span> {
    using Span = archive_fixtures::Span;
    using Fields = carob::Fields<carob::Field<"from", &Span::from>, carob::Field<"label", &Span::label>>;
};

template <> struct carob::TypeTraits<archive_fixtures::Colour> {
    static std::string encode(const archive_fixtures::Colour& colour) { return std::to_string(colour.rgb); }
    static archive_fixtures::Colour decode(const std::string& text) {
        return {Number::parse(text).as<unsigned>()};
    }
};

namespace archive_fixtures {

class EveryType : public Object {
    CAROB_CLASS_AS(EveryType, Object, "KAEveryType")
public:
    using Scores = std::map<std::string, double>;
    using Names = std::unordered_map<int, std::string>;
    using Triple = std::array<short, 3>;

    CAROB_IVAR(flag, bool) = false;
    CAROB_IVAR(tiny, std::int8_t) = 0;
    CAROB_IVAR(lowest, std::int64_t) = 0;
    CAROB_IVAR(highest, std::uint64_t) = 0;
    CAROB_IVAR(single, float) = 0;
    CAROB_IVAR(real, double) = 0;
    CAROB_IVAR(level, Level) = Level::low;
    CAROB_IVAR(text, std::string);
    CAROB_IVAR(present, std::optional<int>);
    CAROB_IVAR(cleared, std::optional<int>) = 7;
    CAROB_IVAR(gaps, std::vector<std::optional<std::string>>);
    CAROB_IVAR(triple, Triple) = {};
    CAROB_IVAR(primes, std::set<int>);
    CAROB_IVAR(scores, Scores);
    CAROB_IVAR(names, Names);
    CAROB_IVAR(moment, std::chrono::sys_time<std::chrono::nanoseconds>) = {};
    CAROB_IVAR(day, std::chrono::sys_days) = {};
    CAROB_IVAR(pause, std::chrono::milliseconds) = {};
    CAROB_IVAR(ages, std::chrono::nanoseconds) = {};
    CAROB_IVAR(span, Span);
    CAROB_IVAR(colour, Colour);
    CAROB_IVAR(frame, geometry::Rect);
    CAROB_IVAR(people, std::vector<Ref<Citizen>>);
    CAROB_IVAR(values, Dictionary);
};

inline Dictionary everyFoundationValue() {
    const auto failure = make<ArchivedError>();
    failure->domain = "POSIX";
    failure->code = 2;
    failure->userInfo = Dictionary{{"path", "/none"}};
    const auto exception = make<ArchivedException>();
    exception->name = "Range";
    exception->reason = "too far";
    const auto notification = make<ArchivedNotification>();
    notification->name = "Changed";
    notification->object = 4;
    const auto zone = make<ArchivedTimeZone>();
    zone->name = "GMT+0100";
    return {
        {"string", "李四 😀"},
        {"null text", "$null"},
        {"mutable string", MutableString("draft")},
        {"numbers", Array{true, -1, 2.5, std::numeric_limits<std::uint64_t>::max()}},
        {"decimals", Array{Decimal::parse("-12345678901234567890.125"), Decimal(), Decimal::parse("NaN")}},
        {"data", Data::fromHex("00ff10")},
        {"date", Date::fromReferenceSeconds(-0.125)},
        {"url", URL("b/c?d", URL("https://example.org/a/"))},
        {"uuid", UUID::parse("E621E1F8-C36C-495A-93FC-0C247A3E6E5F")},
        {"null", Null()},
        {"mutable array", MutableArray{1, Array{}}},
        {"mutable dictionary", MutableDictionary{{7, "a number is the key"}}},
        {"sets", Array{Set{1, "a"}, MutableSet{2}, OrderedSet{3, 1}, MutableOrderedSet{"z", "y"},
                       CountedSet{1, 1, 2}}},
        {"index sets", Array{IndexSet(), IndexSet{4, 5}, IndexSet{1, 300, 70000}}},
        {"index paths", Array{IndexPath(), IndexPath{9}, IndexPath{1, 200, 3}}},
        {"structs",
         Array{Value(Range{3, 4}), Value(geometry::Point{0.1, -2}), Value(geometry::Size{1e100, 4}),
               Value(geometry::Rect{{1, 2}, {3, 4}}), Value(geometry::EdgeInsets{1, 2, 3, 4}), Value(2.5),
               Value(std::vector<int>{1, 2, 3}), Value()}},
        {"attributed", Array{AttributedString(), AttributedString("one", {{"bold", true}}),
                             AttributedString("a😀bc").addingAttributes({1, 2}, {{"size", 12}})}},
        {"objects", Array{failure, exception, notification, zone, Locale("zh_CN")}},
    };
}

inline Ref<EveryType> everyType() {
    using namespace std::chrono;
    auto all = make<EveryType>();
    all->flag = true;
    all->tiny = -128;
    all->lowest = std::numeric_limits<std::int64_t>::min();
    all->highest = std::numeric_limits<std::uint64_t>::max();
    all->single = 0.1F;
    all->real = 0.1;
    all->level = Level::high;
    all->text = "a <line>\r\n李四";
    all->present = 0;
    all->cleared.reset();
    all->gaps = {"a", std::nullopt, ""};
    all->triple = {1, -2, 3};
    all->primes = {2, 3, 5};
    all->scores = {{"math", 91.5}, {"$class", 0}};
    all->names = {{1, "one"}, {-2, "minus two"}};
    all->moment = sys_time<nanoseconds>(nanoseconds(1'700'000'000'123'456'789));
    all->day = sys_days(days(-5));
    all->pause = milliseconds(1234);
    all->ages = nanoseconds::max();
    all->span = {4, "four"};
    all->colour = {0xFF8800};
    all->frame = {{1, 2}, {3.5, 4}};
    all->people = {citizen("Li"), nullptr, make<Mayor>()};
    all->people[0]->town = make<Town>();
    all->people[2]->town = all->people[0]->town();
    all->people[2]->mentor = all->people[0];
    all->values = everyFoundationValue();
    return all;
}

enum Unnamed : int { minusTwo = -2 };

/// The remaining declarations: every width, the Foundation values as members, and each attribute that changes
/// what is stored.
class EveryDeclaration : public Object {
    CAROB_CLASS_AS(EveryDeclaration, Object, "KAEveryDeclaration", ArchiveName<"Stored.Declarations">,
                   ArchiveVersion<3>)
public:
    using Nested = std::map<Level, std::vector<std::optional<Span>>>;
    using Seconds = std::chrono::duration<double>;

    CAROB_IVAR(letter, char) = 0;
    CAROB_IVAR(int16, std::int16_t) = 0;
    CAROB_IVAR(int32, std::int32_t) = 0;
    CAROB_IVAR(uint8, std::uint8_t) = 0;
    CAROB_IVAR(uint16, std::uint16_t) = 0;
    CAROB_IVAR(uint32, std::uint32_t) = 0;
    CAROB_IVAR(infinite, double) = 0;
    CAROB_IVAR(unnamed, Unnamed) = {};
    CAROB_IVAR(bits, std::vector<bool>);
    CAROB_IVAR(words, std::unordered_set<std::string>);
    CAROB_IVAR(nested, Nested);
    CAROB_IVAR(fraction, Seconds) = {};
    CAROB_IVAR(range, Range) = {};
    CAROB_IVAR(point, geometry::Point);
    CAROB_IVAR(size, geometry::Size);
    CAROB_IVAR(insets, geometry::EdgeInsets);
    CAROB_IVAR(anything, Id);
    CAROB_IVAR(string, String);
    CAROB_IVAR(mutableString, MutableString);
    CAROB_IVAR(number, Number);
    CAROB_IVAR(decimal, Decimal);
    CAROB_IVAR(data, Data);
    CAROB_IVAR(date, Date);
    CAROB_IVAR(url, URL);
    CAROB_IVAR(uuid, UUID);
    CAROB_IVAR(value, Value);
    CAROB_IVAR(indexPath, IndexPath);
    CAROB_IVAR(indexSet, IndexSet);
    CAROB_IVAR(attributed, AttributedString);
    CAROB_IVAR(array, Array);
    CAROB_IVAR(mutableArray, MutableArray);
    CAROB_IVAR(mutableDictionary, MutableDictionary);
    CAROB_IVAR(set, Set);
    CAROB_IVAR(mutableSet, MutableSet);
    CAROB_IVAR(orderedSet, OrderedSet);
    CAROB_IVAR(mutableOrderedSet, MutableOrderedSet);
    CAROB_IVAR(countedSet, CountedSet);
    CAROB_IVAR(boxed, int, ArchiveAsObject, ArchiveName<"$boxed">) = 0;
    CAROB_IVAR(inlineText, std::string, ArchiveInline);
    CAROB_IVAR(inlineData, Data, ArchiveInline);
    CAROB_IVAR(inlineAbsent, std::optional<int>, ArchiveInline) = 1;
    CAROB_IVAR(all, Ref<EveryType>);
    CAROB_IVAR(weakAll, Weak<EveryType>);
    CAROB_IVAR(opaque, Ref<ArchivedObject>, ArchiveName<"inert">);
    int unkeyed = 0;
    Data bytes;

    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) {
        coder.encodeProperties();
        coder.encode(unkeyed);
        coder.encodeBytes("bytes", bytes);
    }
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        coder.decodeProperties();
        unkeyed = coder.decode<int>();
        bytes = coder.decode<Data>("bytes");
    }
    void migrate(Coder&, int) { ADD_FAILURE() << "the stored version was not read"; }
};

/// The mutable forms that only unarchiving can produce.
inline Array everyMutableVariant() {
    ArchiveBuilder file;
    return unarchive<Array>(file.finish(file.array(
        {file.object("NSMutableData", {{"NS.data", Data("ab")}}),
         file.object("NSMutableIndexSet", {{"NSRangeCount", 1}, {"NSLocation", 2}, {"NSLength", 3}}),
         file.object("NSMutableAttributedString", {{"NSString", file.bare("text")}})})));
}

inline Ref<EveryDeclaration> everyDeclaration() {
    auto result = make<EveryDeclaration>();
    result->letter = 'x';
    result->int16 = std::numeric_limits<std::int16_t>::min();
    result->int32 = std::numeric_limits<std::int32_t>::min();
    result->uint8 = std::numeric_limits<std::uint8_t>::max();
    result->uint16 = std::numeric_limits<std::uint16_t>::max();
    result->uint32 = std::numeric_limits<std::uint32_t>::max();
    result->infinite = -std::numeric_limits<double>::infinity();
    result->unnamed = minusTwo;
    result->bits = {true, false, true};
    result->words = {"b", "a"};
    result->nested = {{Level::high, {Span{1, "one"}, std::nullopt}}};
    result->fraction = EveryDeclaration::Seconds(0.1);
    result->range = {3, 4};
    result->point = {0.1, -2};
    result->size = {5, 6};
    result->insets = {1, 2, 3, 4};
    result->anything = 0.5F;
    result->string = String(u"half \xD83C of a pair");
    result->mutableString = MutableString("draft");
    result->number = Number(-7);
    result->decimal = Decimal::parse("0.10");
    result->data = Data::fromHex("00ff");
    result->date = Date::fromReferenceSeconds(1.25);
    result->url = URL("https://example.org/");
    result->uuid = UUID::parse("E621E1F8-C36C-495A-93FC-0C247A3E6E5F");
    result->value = Value(std::uint16_t{9});
    result->indexPath = IndexPath{1, 2};
    result->indexSet = IndexSet{7};
    result->attributed = AttributedString("one", {{"bold", true}});
    result->array = everyMutableVariant();
    result->mutableArray = MutableArray{1};
    result->mutableDictionary = MutableDictionary{{"a", 2}};
    result->set = Set{3};
    result->mutableSet = MutableSet{4};
    result->orderedSet = OrderedSet{6, 5};
    result->mutableOrderedSet = MutableOrderedSet{8, 7};
    result->countedSet = CountedSet{9, 9};
    result->boxed = 10;
    result->inlineText = "inline";
    result->inlineData = Data("raw");
    result->inlineAbsent.reset();
    result->all = everyType();
    result->weakAll = result->all;
    result->opaque = make<ArchivedObject>(ArchivedClass{"Widget", {"Widget", "NSObject"}, {"Gadget"}});
    result->opaque->set("size", 3);
    result->unkeyed = 11;
    result->bytes = Data("png");
    return result;
}

/// Expects all of their members to be equal, except those named.
inline void expectSameMembers(const Object& found, const Object& expected,
                              const std::set<std::string_view>& except) {
    for (const Member& ivar : classOf(&expected).ivars())
        if (!except.contains(ivar.name)) {
            EXPECT_TRUE(detail::areEqualValues(*ivar.type, detail::addressOf(found, ivar.offset),
                                               detail::addressOf(expected, ivar.offset)))
                << ivar.name;
        }
}

inline void expectEveryType(const EveryType& found) {
    const Ref<EveryType> expected = everyType();
    expectSameMembers(found, *expected, {"people", "values"});
    for (const auto& [key, value] : expected->values) {
        EXPECT_EQ(found.values[key], value);
        EXPECT_EQ(originalClassOf(found.values[key]).name(), originalClassOf(value).name());
    }
    ASSERT_EQ(found.people.size(), 3U);
    EXPECT_EQ(found.people[0]->name(), "Li");
    EXPECT_TRUE(found.people[1].isNil());
    EXPECT_EQ(found.people[2]->className(), "KAMayor");
    EXPECT_EQ(found.people[2]->town(), found.people[0]->town());
    EXPECT_EQ(found.people[2]->mentor().lock(), found.people[0]);
}

inline void expectEveryDeclaration(const EveryDeclaration& found) {
    const Ref<EveryDeclaration> expected = everyDeclaration();
    expectSameMembers(found, *expected, {"all", "weakAll", "opaque"});
    expectEveryType(*found.all);
    EXPECT_EQ(found.weakAll.lock(), found.all);
    EXPECT_EQ(found.opaque->archivedClass(), expected->opaque->archivedClass());
    EXPECT_EQ(found.opaque->get("size"), 3);
    EXPECT_EQ(found.unkeyed, 11);
    EXPECT_EQ(found.bytes, Data("png"));
    EXPECT_EQ(archive(found.array), archive(expected->array)) << "they stay mutable";
}

} // namespace archive_fixtures
