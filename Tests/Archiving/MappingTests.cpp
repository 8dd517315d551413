#include "MappingFixtures.h"

#include <algorithm>
#include <latch>
#include <sstream>
#include <thread>

namespace mapping_tests {

using namespace mapping_fixtures;

TEST(Mapping, ReadsAndWritesNestedModels) {
    expectModel<MappedStudent>(
        R"({"school":{"name":"Fudan"},"other":[{"a":[]}],"contact":{"x":1,"email":"e"},"n\u0061me":"李","selected":true})",
        R"({"name":"李","age":18,"contact":{"email":"e"},"school":{"name":"Fudan"}})");
    const auto student = fromJSON<MappedStudent>(R"({"selected":true,"mentor":{},"school":null})");
    EXPECT_FALSE(student->selected());
    student->mentor = student;
    EXPECT_EQ(toJSON(student), R"({"name":"","age":18})");
}

TEST(Mapping, AbsentKeyKeepsDefault) {
    EXPECT_EQ(fromJSON<MappedStudent>("{}")->age(), 18);
    EXPECT_ERROR(missingKey, "school.name: this key is required", read<MappedStudent>(R"({"school":{}})"));
    EXPECT_ERROR(nilValue, "age: expected a number, found null", read<MappedStudent>(R"({"age":null})"));
    EXPECT_ERROR(nilValue, "MappedStudent", read<MappedStudent>("null"));
    EXPECT_FALSE(fromJSON<MappedStudent>(R"({"mail":null})")->email().has_value());
}

TEST(Mapping, ErrorIncludesKeyPathAndLine) {
    const char* text = "{\"students\":[{},{},{},\n{\"age\":\"old\"}]}";
    EXPECT_ERROR(typeMismatch, R"(line 2, column 8: students[3].age: expected a number, found "old")",
                 read<MappedClass>(text));
    EXPECT_ERROR(typeMismatch, "students[3].age",
                 std::ignore = fromDictionary<MappedClass>(fromJSON<Dictionary>(text)));
    EXPECT_ERROR(syntax, "line 1", read<MappedClass>(R"({"unwanted":[1,tru]})"));
}

class MappedAddress : public Object {
    CAROB_CLASS(MappedAddress, Object, SnakeCase, EpochSeconds)
public:
    CAROB_PROPERTY(line1, std::string);
    CAROB_PROPERTY(addressLine2, std::string);
    CAROB_PROPERTY(mapURLText, int, Atomic);
    CAROB_IVAR(spot, MappedPosition);
};

class MappedOffice : public MappedAddress {
    CAROB_CLASS(MappedOffice, MappedAddress, KeyFor<"line1", "street\\.name">)
public:
    CAROB_PROPERTY(openedAt, std::vector<Date>);
    CAROB_PROPERTY(closedAt, Date, ISO8601Dates);
};

class MappedLegacy : public Object {
    CAROB_CLASS(MappedLegacy, Object, CamelCase)
public:
    CAROB_PROPERTY(first_name, std::string);
};

TEST(Mapping, KeyStylesRoundTrip) {
    const char* text =
        R"({"line1":"a","address_line2":"b","map_url_text":3,"spot":{"x":1,"floor_number":2}})";
    expectModel<MappedAddress>(text, text);
    EXPECT_EQ(fromJSON<MappedAddress>(text)->addressLine2(), "b");
    expectModel<MappedLegacy>(R"({"firstName":"a"})", R"({"firstName":"a"})");
    expectJSONForm(MappedPosition{1, 2}, R"({"x":1,"floor_number":2})", {.keys = KeyStyle::snakeCase});
}

TEST(Mapping, SubclassInheritsMappings) {
    const char* text =
        R"({"street.name":"a","address_line2":"b","map_url_text":0,"spot":{"x":0,"floor_number":1},)"
        R"("opened_at":[86400],"closed_at":"2001-01-01T00:00:00Z"})";
    expectModel<MappedOffice>(text, text);
}

class MappedTypo : public MappedAddress {
    CAROB_CLASS(MappedTypo, MappedAddress, KeyFor<"lineOne", "street">)
};

class MappedKeyCollision : public MappedStudent {
    CAROB_CLASS(MappedKeyCollision, MappedStudent)
public:
    CAROB_PROPERTY(contact, std::string);
};

TEST(Mapping, RejectsInvalidAttributes) {
    EXPECT_ERROR(invalidArgument, "KeyFor names lineOne", read<MappedTypo>("{}"));
    EXPECT_ERROR(invalidArgument, R"(contact and email both use the key "contact")",
                 std::ignore = toJSON(make<MappedKeyCollision>()));
    EXPECT_ERROR(typeMismatch, R"(contact: expected a dictionary with the key "email", found 5)",
                 read<MappedStudent>(R"({"contact":5})"));
}

class MappedPost : public Object {
    CAROB_CLASS(MappedPost, Object)
public:
    CAROB_PROPERTY(author, std::string, Key<"author.name", "author", "by">, Required);
};

TEST(Mapping, FirstAlternativeHasPriority) {
    for (const char* text :
         {R"({"by":"no","author":{"name":"a"}})", R"({"author":"a","by":[]})", R"({"by":"a","author":{}})"})
        expectModel<MappedPost>(text, R"({"author":{"name":"a"}})");
    EXPECT_ERROR(missingKey, "author.name", read<MappedPost>(R"({"author":{}})"));
}

TEST(Mapping, NilOverridesDefault) {
    const char* text = R"({"a":{"limit":null},"school":null,"note":null,"tags":[]})";
    expectModel<MappedDefaults>(text, text);
}

TEST(Mapping, DiscriminatorSelectsOnlySubclasses) {
    expectModel<MappedShape>(R"({"parts":[{"radius":2,"type":"circle"}],"type":"MappedShape"})",
                             R"({"type":"MappedShape","parts":[{"type":"circle","radius":2}]})");
    EXPECT_EQ(fromJSON<MappedCircle>(R"({"radius":1})")->radius(), 1);
    EXPECT_ERROR(unknownClass, "parts[0].type: unknown discriminator value",
                 read<MappedShape>(R"({"type":"circle","parts":[{"type":"MappedSchool"}]})"));
    EXPECT_ERROR(unknownClass, "type", read<MappedCircle>(R"({"type":"MappedShape"})"));
    EXPECT_ERROR(missingKey, "type", read<MappedShape>("{}"));
}

struct Hexadecimal {
    static std::string encode(int value) { return (std::ostringstream() << std::hex << value).str(); }
    static int decode(const std::string& text) { return std::stoi(text, nullptr, 16); }
};

class MappedTheme : public Object {
    CAROB_CLASS(MappedTheme, Object)
public:
    CAROB_PROPERTY(color, int, Converter<Hexadecimal>, Key<"look.color">);
    CAROB_PROPERTY(rest, Dictionary, CatchAll);
};

TEST(Mapping, AppliesConverter) {
    EXPECT_EQ(fromJSON<MappedTheme>(R"({"look":{"color":"ff"}})")->color(), 255);
    EXPECT_ERROR(typeMismatch, "look.color: ", read<MappedTheme>(R"({"look":{"color":"zz"}})"));
}

TEST(Mapping, CatchAllPreservesNestedKeys) {
    expectModel<MappedTheme>(R"({"a":[1,{}],"look":{"font":null,"color":"ff"},"rest":2})",
                             R"({"look":{"color":"ff","font":null},"a":[1,{}],"rest":2})");
    const auto theme = make<MappedTheme>();
    theme->rest = Dictionary{{"look", 1}};
    EXPECT_ERROR(invalidArgument, R"(rest has the key "look")", std::ignore = toJSON(theme));
}

TEST(Mapping, NestedArraysOfModelsKeepTheirShape) {
    const auto rows = fromJSON<std::vector<std::vector<Ref<MappedSchool>>>>(
        R"([[{"name":"a"}],[{"name":"b"},{"name":"c"}]])");
    ASSERT_THAT(rows, ElementsAre(testing::SizeIs(1), testing::SizeIs(2)));
    EXPECT_EQ(rows[1][1]->name(), "c");
}

TEST(Mapping, AcceptsExistingModels) {
    const auto school = make<MappedSchool>();
    EXPECT_EQ(fromDictionary<MappedStudent>({{"school", school}})->school(), school);
    EXPECT_ERROR(typeMismatch,
                 "school: ", std::ignore = fromDictionary<MappedStudent>({{"school", make<MappedPost>()}}));
}

class MappedFirstUse : public Object {
    CAROB_CLASS(MappedFirstUse, Object, Discriminator<"type">, SnakeCase)
public:
    CAROB_PROPERTY(firstSpot, MappedPosition);
    CAROB_PROPERTY(note, std::optional<int>);
};

TEST(Mapping, FirstUseIsThreadSafe) {
    const char* text = R"({"type":"MappedFirstUse","first_spot":{"x":1,"floor_number":2}})";
    std::vector<std::string> results(8);
    std::latch ready(std::ssize(results));
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (std::string& result : results)
        threads.emplace_back([&] {
            ready.arrive_and_wait();
            result = toJSON(fromJSON<MappedFirstUse>(text));
        });
    for (std::thread& thread : threads)
        thread.join();
    EXPECT_THAT(results, testing::Each(text));
}

class MappedUndeclaredState : public Object {
    CAROB_CLASS(MappedUndeclaredState, Object)
    std::string undeclared_;
};

TEST(Mapping, RejectsUndeclaredState) {
    EXPECT_ERROR(unsupported, "declares no members",
                 std::ignore = toJSON(Array{make<MappedUndeclaredState>()}));
}

class MappedSimilarKeys : public Object {
    CAROB_CLASS(MappedSimilarKeys, Object)
public:
    CAROB_PROPERTY(a, int, Key<"fifteen_letters">);
    CAROB_PROPERTY(b, int, Key<"fifteen_letters_">);
    CAROB_PROPERTY(c, int, Key<"the_same_1_at_both_ends">);
    CAROB_PROPERTY(d, int, Key<"the_same_2_at_both_ends">);
    CAROB_PROPERTY(e, int, Key<"a\\\\n">);
    CAROB_PROPERTY(f, int, Key<"">);
};

TEST(Mapping, DistinguishesSimilarKeys) {
    std::vector<std::string> entries{R"("":6)",
                                     R"("a\\n":5)",
                                     R"("fifteen_letters":1)",
                                     R"("fifteen_letters_":2)",
                                     R"("the_same_1_at_both_ends":3)",
                                     R"("the_same_2_at_both_ends":4)"};
    do {
        std::string text = "{";
        for (const std::string& entry : entries)
            text += entry + (entry[1] == 't' ? R"(,"a\n":9,"fifteen_letter":9,)" : ",");
        text.back() = '}';
        const auto model = fromJSON<MappedSimilarKeys>(text);
        ASSERT_THAT((std::vector{model->a(), model->b(), model->c(), model->d(), model->e(), model->f()}),
                    ElementsAre(1, 2, 3, 4, 5, 6))
            << text;
    } while (std::next_permutation(entries.begin(), entries.end()));
}

TEST(Mapping, LookaheadPreservesInput) {
    const std::string escapes = toJSON(std::string(5000, '\n'));
    expectModel<MappedShape>(
        "{" + escapes + R"(:1,"parts":[{"x":{"type":7},"radius":2,"typ\u0065":"c\u0069rcle"},)" + "{" +
            escapes + R"(:[],"type":"MappedShape"}],"type":"circle","radius":1})",
        R"({"type":"circle","parts":[{"type":"circle","radius":2},{"type":"MappedShape"}],"radius":1})");
    EXPECT_ERROR(missingKey, "parts[0].type",
                 read<MappedShape>(R"({"parts":[{"x":{"type":"circle"}}],"type":"circle"})"));
    EXPECT_ERROR(typeMismatch, "type: this key is repeated",
                 read<MappedShape>(R"({"type":"circle","type":"MappedShape"})"));
}

TEST(Mapping, LocatesErrorInCountedArray) {
    EXPECT_ERROR(syntax, "line 1, column 14: expected ',' or ']'",
                 read<MappedDefaults>(R"({"tags":[1,2 3]})"));
    const std::string document = R"([[1,2],[],[3,"4"]])";
    for (std::size_t size = 0; size < document.size(); ++size)
        EXPECT_ERROR(syntax, "", read<std::vector<std::vector<int>>>(document.substr(0, size)));
}

TEST(Mapping, ReservesExactCapacity) {
    EXPECT_EQ(fromJSON<std::vector<int>>(toJSON(std::vector<int>(1025))).capacity(), 1025U);
}

struct Embedded {
    static std::string encode(const std::vector<int>& value) { return toJSON(value); }
    static std::vector<int> decode(const std::string& text) { return fromJSON<std::vector<int>>(text); }
};

class MappedEnvelope : public Object {
    CAROB_CLASS(MappedEnvelope, Object)
public:
    CAROB_PROPERTY(body, std::vector<int>, Converter<Embedded>);
    CAROB_PROPERTY(after, int);
};

TEST(Mapping, ReadingIsReentrant) {
    expectModel<MappedEnvelope>(R"({"body":"[1,2]","after":3})", R"({"body":"[1,2]","after":3})");
}

TEST(Mapping, WorksDuringThreadExit) {
    struct ReadsOnDestruction {
        ~ReadsOnDestruction() { *result = fromJSON<int>("7"); }
        int* result;
    };
    int result = 0;
    std::thread([&] {
        thread_local const ReadsOnDestruction reader{&result};
        EXPECT_EQ(fromJSON<int>("1"), 1);
    }).join();
    EXPECT_EQ(result, 7);
}

} // namespace mapping_tests
