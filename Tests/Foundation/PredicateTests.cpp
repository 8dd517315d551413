#include "Support/Errors.h"

#include <carob/Foundation.h>

#include <map>

namespace predicate_tests {
enum class Level : std::int8_t { low = -1, medium, high = 5 };
enum class Pitch { high, low };
struct Alarm {
    Level level = Level::medium;
};
} // namespace predicate_tests

template <> struct carob::TypeTraits<predicate_tests::Level> {
    using enum predicate_tests::Level;
    static constexpr EnumCase<predicate_tests::Level> cases[]{
        {"low", low}, {"medium", medium}, {"high", high}};
};
template <> struct carob::TypeTraits<predicate_tests::Pitch> {
    using enum predicate_tests::Pitch;
    static constexpr EnumCase<predicate_tests::Pitch> cases[]{{"low", low}, {"high", high}};
};
template <> struct carob::TypeTraits<predicate_tests::Alarm> {
    using Fields = carob::Fields<Field<"level", &predicate_tests::Alarm::level>>;
};

namespace predicate_tests {

using namespace carob;

class Person : public Object {
    CAROB_CLASS_AS(Person, Object, "QueriedPerson")
public:
    Person() = default;
    Person(std::string givenName, int givenAge) : name(std::move(givenName)), age(givenAge) {}

    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(age, int);
    CAROB_PROPERTY(email, std::optional<std::string>);
    CAROB_PROPERTY(tags, std::vector<std::string>);
    CAROB_PROPERTY(scores, std::map<std::string, double>);
    CAROB_PROPERTY(friends, std::vector<Ref<Person>>);
    CAROB_PROPERTY(balance, Decimal);
    CAROB_PROPERTY(level, Level) = Level::high;
    CAROB_PROPERTY(goal, std::optional<Level>);
    CAROB_PROPERTY(history, std::vector<Level>);
    CAROB_PROPERTY(hours, std::map<Level, int>);
    CAROB_PROPERTY(alarms, std::vector<Alarm>);
    CAROB_COMPUTED(floor, Level) { return Level::low; }
    CAROB_COMPUTED(isAdult, bool) { return age() >= 18; }
    CAROB_METHOD(bool, retire, ()) {
        age = 99;
        return true;
    }
};

class Singer : public Object {
    CAROB_CLASS_AS(Singer, Object, "QueriedSinger")
public:
    CAROB_PROPERTY(level, Pitch);
};

using People = std::vector<Ref<Person>>;

Ref<Person> makeZoe() {
    auto person = make<Person>("Zoë Müller", 20);
    person->tags = {"chess", "Go"};
    person->scores = {{"math", 91.5}, {"fine art", 70}};
    person->friends = {make<Person>("李四", 17), make<Person>("Bo", 40)};
    person->friends()[1]->tags = {"golf"};
    person->friends()[0]->level = Level::low;
    person->history = {Level::low, Level::medium};
    person->hours = {{Level::high, 3}};
    person->alarms = std::vector<Alarm>(1);
    person->balance = Decimal::parse("0.3");
    return person;
}

std::string joinNames(const People& people) {
    return valueForKey(Array::fromRange(people), "name").as<Array>().joined(" ");
}

void run(std::string_view format) {
    static_cast<void>(Predicate(format).evaluate(makeZoe()));
}

/// Checks that each predicate is true for makeZoe(), false when negated, and unchanged by a round trip
/// through its description.
void expectTrue(std::initializer_list<std::string_view> formats) {
    for (const std::string_view format : formats) {
        const Predicate predicate(format);
        const Predicate reread(predicate.description());
        EXPECT_TRUE(predicate(makeZoe())) << format;
        EXPECT_FALSE((!reread)(makeZoe())) << reread;
        EXPECT_EQ(reread.description(), predicate.description());
    }
}

TEST(Predicate, ComparesEnumsByNameOrNumber) {
    expectTrue({"level == 'high'",
                "'high' == level",
                "level != 'low'",
                "level == 5",
                "level IN {5}",
                "level > 'medium'",
                "'low' < level",
                "level ==[c] 'HIGH'",
                "level IN {'low', 'high'}",
                "NOT level IN {'low', 0}",
                "level BETWEEN {'medium', 'high'}",
                "floor == 'low'",
                "floor < level",
                "goal != 'low'",
                "goal == NIL",
                "'low' IN history",
                "history CONTAINS 'medium'",
                "history == {'low', 'medium'}",
                "history[1] == 'medium'",
                "history[FIRST] == 'low'",
                "history.@max == 'medium'",
                "ALL history < 'high'",
                "ANY friends.level == 'low'",
                "NONE friends.level == 'medium'",
                "ALL friends.level IN {'low', 'high'}",
                "friends.@min.level == 'low'",
                "ALL alarms.level == 'medium'",
                "'low' IN {level, floor}",
                "hours['high'] == 3",
                "hours.@allKeys CONTAINS 'high'",
                "SUBQUERY(history, $h, $h == 'low').@count == 1",
                "SUBQUERY(friends, $f, $f.level == 'high').@count == 1",
                "name != 'high'"});
    EXPECT_TRUE(Predicate("level == %@", "high")(makeZoe()));
}

TEST(Predicate, RejectsUnknownOrAmbiguousCaseName) {
    for (const std::string_view format :
         {"level == 'hihg'", "'hihg' != level", "level IN {'high', 'hihg'}", "goal == 'hihg'",
          "ANY friends.level > 'hihg'", "history CONTAINS 'hihg'"})
        EXPECT_ERROR(typeMismatch, "has no case 'hihg'", run(format));
    const Array mixed{makeZoe(), make<Singer>()};
    EXPECT_EQ(Predicate("level == 'high'").filter(mixed).size(), 2);
    EXPECT_ERROR(typeMismatch, "ambiguous", static_cast<void>(Predicate("ALL level == 'high'")(mixed)));
}

TEST(Predicate, SearchesSharedCollectionsOnce) {
    Id lists = Array{1};
    Id equalLists = Array{1};
    auto person = makeZoe();
    std::string path;
    for (int level = 0; level < 60; ++level) {
        lists = Array{lists, lists};
        equalLists = Array{equalLists, equalLists};
        const auto parent = make<Person>();
        parent->friends = {person, person};
        person = parent;
        path += "friends.";
    }
    for (const std::string_view format : {"ALL SELF == 1", "NONE SELF == 2", "NOT ANY SELF > 1"})
        EXPECT_TRUE(Predicate(format)(lists)) << format;
    EXPECT_TRUE(Predicate("SELF == %@", equalLists)(lists));
    EXPECT_TRUE(Predicate("ANY SELF == 2")(Array{lists, lists, Array{2}}));
    EXPECT_TRUE(Predicate("ALL %K == 'high'", path + "level")(person));
}

TEST(Predicate, ComparesNumbers) {
    expectTrue({"age >= 18",
                "age = 20.0",
                "age <> 21",
                "age =< 0x14",
                "NOT age < 20",
                "!(age > 2e1)",
                "age BETWEEN {20, 21}",
                "NOT age BETWEEN {1, 19}",
                "age IN {1, 20}",
                "age BETWEEN {friends[0].age, friends[LAST].age}",
                "isAdult == YES",
                "scores.math > 91",
                "-age == -20",
                "age - (3 - 1) * 2 == 16",
                "age / 8 == 2.5",
                "9007199254740993 > 9007199254740992.0",
                "9007199254740992 + 1 == 9007199254740993",
                "balance == 0.3",
                "balance - 0.1 == 0.2",
                "balance IN {0.3}",
                "0 < balance"});
}

TEST(Predicate, ComparesText) {
    expectTrue({"name BEGINSWITH[cd] 'zoe'",
                "NOT name BEGINSWITH[c] 'zoe'",
                "NOT name BEGINSWITH[d] 'zoe'",
                "name endswith \"ller\"",
                "name CONTAINS[d] 'Mul'",
                "'Zo' IN name",
                "name ==[cd] 'ZOE MULLER'",
                "name LIKE 'Z?? *r'",
                "NOT name LIKE 'Z?'",
                R"(NOT name LIKE 'Z\*')",
                R"('a*' LIKE 'a\*')",
                "name LIKE[c] '*MÜ*'",
                R"(name MATCHES '\w+ \\w+')",
                "NOT name MATCHES 'Zo'",
                R"(name MATCHES[cd] 'zoe\D+')",
                "name > 'Y'",
                R"(name BEGINSWITH 'Zo\u00eb')",
                "name.length == 10",
                "friends[FIRST].name == '李四'",
                R"('it\'s' == "it's")"});
}

TEST(Predicate, QueriesCollections) {
    expectTrue({"ANY friends.age < 18", "NOT ALL friends.age < 18", "ALL friends.age > 1",
                "NONE tags == 'go'", "SOME tags ==[c] 'go'", "tags CONTAINS 'chess'", "'GO' IN[c] tags",
                "ANY friends.tags == 'golf'", "ALL friends[0].tags == 'x'", "friends.@count == 2",
                "tags[SIZE] == 2", "friends.@avg.age == 28.5", "scores['fine art'] == 70",
                R"(scores.fine\ art == 70)", "tags == {'chess', 'Go'}", "SELF.friends.1.age == 40",
                "SUBQUERY(friends, $f, $f.age > age AND ANY $f.tags LIKE 'g*').@count == 1"});
}

TEST(Predicate, NilEqualsOnlyNil) {
    expectTrue({"email == nil", "email != 'x'", "NOT email < 'x'", "NOT email >= 'x'",
                "NOT email CONTAINS 'x'", "email IN {NULL}", "scores.#none == NULL", "NOT scores.law + 1 > 0",
                "NONE scores.law == 1"});
    EXPECT_TRUE(Predicate("a == nil")(Dictionary{{"a", Null()}}));
}

TEST(Predicate, LogicalPrecedenceAndShortCircuit) {
    expectTrue({"TRUEPREDICATE OR FALSEPREDICATE AND FALSEPREDICATE",
                "NOT ((age == 20 || age == 1) && age == 1)", "age == 20 OR missing == 1",
                "(age + 1) * 2 == 42"});
}

TEST(Predicate, ArgumentsAreNotParsed) {
    const std::string injected = "x' OR 'a' == 'a";
    EXPECT_FALSE(Predicate("name == %@", injected)(makeZoe()));
    EXPECT_FALSE(Predicate(Predicate("name == %@", injected).description())(makeZoe()));
    EXPECT_ERROR(undefinedKey, "age > 0 OR age",
                 static_cast<void>(Predicate("%K == 1", "age > 0 OR age")(makeZoe())));
    EXPECT_TRUE(
        Predicate("%K.%K > %ld AND age IN %@", "scores", "fine art", 5L, std::vector{19, 20})(makeZoe()));
    EXPECT_TRUE(Predicate("SELF < %@", Date::now())(Date()));
    EXPECT_ERROR(invalidArgument, "no argument", Predicate("a == %@"));
    EXPECT_ERROR(invalidArgument, "inside quotes", Predicate("a == '%@'", 1));
}

TEST(Predicate, CopiesMutableArgument) {
    const MutableArray ages{20};
    const Predicate predicate("ANY %@ == age", ages);
    ages.clear();
    EXPECT_TRUE(predicate(makeZoe()));
}

TEST(Predicate, VariablesAreBoundLater) {
    const Predicate form("age > $f AND SUBQUERY(friends, $f, $f.name MATCHES $pattern).@count == 1");
    EXPECT_TRUE(form.withVariables({{"f", 19}, {"pattern", "B."}})(makeZoe()));
    EXPECT_ERROR(missingKey, "$f", static_cast<void>(form(makeZoe())));
}

TEST(Predicate, CannotCallAMethod) {
    const auto person = makeZoe();
    for (const char* format : {"retire == YES", "ANY friends.retire == YES", "friends.@max.retire == 1",
                               "copy == nil", "class == nil"})
        EXPECT_ERROR(undefinedKey, "only properties", static_cast<void>(Predicate(format)(person)));
    EXPECT_TRUE(isEqualByValue(person, makeZoe()));
    EXPECT_ERROR(syntax, "cannot call", run("FUNCTION(SELF, 'retire') == YES"));
    EXPECT_ERROR(syntax, "cannot call", run("name.copy() == nil"));
}

TEST(Predicate, SyntaxErrorHasLocationAndMessage) {
    try {
        run("name == '李四'\nAND age >");
        ADD_FAILURE();
    } catch (const Error& error) {
        EXPECT_EQ(std::pair(error.location().line, error.location().column),
                  (std::pair<std::size_t, std::size_t>(2, 10)));
        EXPECT_EQ(error.message(), "expected a value or a key, found the end of the predicate");
    }
    EXPECT_ERROR(syntax, "a comparison", run("isAdult AND age > 1"));
    EXPECT_ERROR(syntax, "no closing quote", run("name == 'Zo"));
    EXPECT_ERROR(syntax, "curly quote", run("name == “Zoë”"));
    EXPECT_ERROR(syntax, "found '≥'", run("age≥1"));
    EXPECT_ERROR(syntax, "found '<'", run("1 < age < 30"));
    EXPECT_ERROR(syntax, "end of the number", run("age == 20x"));
    EXPECT_ERROR(syntax, "options", run("name ==[x] 'a'"));
    EXPECT_ERROR(syntax, "", run("name MATCHES '('"));
    EXPECT_ERROR(invalidArgument, "two bounds", run("age BETWEEN {1}"));
    EXPECT_ERROR(invalidEncoding, "", run("name == '\xFF'"));
    expectTrue({"\uFEFFage\u00A0==\u300020\r\n"});
}

TEST(Predicate, EvaluationErrorNamesComparison) {
    EXPECT_ERROR(typeMismatch, R"(in age > "18")", run("age > '18'"));
    EXPECT_ERROR(undefinedKey, "no key 'agee'", run("agee > 1"));
    EXPECT_ERROR(invalidArgument, "divides by zero", run("age / 0 > 1"));
    EXPECT_ERROR(outOfRange, "64 bits", run("18446744073709551615 * 18446744073709551615 > 1"));
}

TEST(Predicate, LimitsDepthButNotLength) {
    for (const char* token : {"(", "NOT ", "-", "{", "1+", "a["})
        EXPECT_ERROR(limitExceeded, "64 deep", run(String::join(std::vector<String>(5000, token)).str()));
    Predicate any("age == -1");
    for (int age = 0; age < 200; ++age)
        any = any || Predicate("age == %@", age);
    EXPECT_TRUE(Predicate(any.description())(makeZoe()));
    EXPECT_FALSE(Predicate("SELF LIKE '*a*a*a*a*a*a*a*a*a*a*b'")(String(std::string(2000, 'a'))));
}

TEST(Predicate, FiltersArraysSetsAndVectors) {
    const People people{make<Person>("zed", 30), make<Person>("Zia", 9), make<Person>("Žofie", 18),
                        make<Person>("Al", 50)};
    const Predicate predicate("age >= 18 AND name BEGINSWITH[cd] 'z'");
    EXPECT_EQ(joinNames(predicate.filter(people)), "zed Žofie");
    EXPECT_EQ(predicate.filter(Array::fromRange(people)), (Array{people[0], people[2]}));
    EXPECT_EQ(Set::fromRange(people).filtered(!predicate && Predicate()), (Set{people[1], people[3]}));
}

TEST(SortDescriptor, SortsStablyByPriority) {
    const People people{make<Person>("b10", 2), make<Person>("B9", 1), make<Person>("a", 2),
                        make<Person>("c", 1)};
    people[0]->email = "b@example.org";
    EXPECT_EQ(joinNames(sortedBy(people, {{"age"}})), "B9 c b10 a");
    EXPECT_EQ(joinNames(sortedBy(people, {{"age", SortOrder::descending}, {"name"}})), "a b10 B9 c");
    EXPECT_EQ(
        joinNames(sortedBy(people, {{"name", SortOrder::ascending, {.ignoreCase = true, .numeric = true}}})),
        "a B9 b10 c");
    EXPECT_EQ(joinNames(sortedBy(people, {{"email"}})), "B9 a c b10");
    EXPECT_EQ(sortedBy(Array{1, Null(), 2.5}, {SortDescriptor("self").reversed()}), (Array{2.5, 1, Null()}));
    const SortDescriptor byLength("name", SortOrder::ascending, [](const Id& a, const Id& b) {
        return compare(valueForKey(a, "length"), valueForKey(b, "length"));
    });
    EXPECT_GT(byLength.compare(people[0], people[1]), 0);
    EXPECT_ERROR(typeMismatch, "self", static_cast<void>(sortedBy(Array{1, "a"}, {{"self"}})));
    EXPECT_ERROR(syntax, "empty key", SortDescriptor("a."));
}

} // namespace predicate_tests
