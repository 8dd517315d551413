#include "Support/SmallStack.h"
#include "Types/TypeFixtures.h"

namespace type_tests {

struct Account {
    std::string userName;
    std::optional<std::string> email;
    int loginCount = 0;
    bool isSelected = false;
    int* cache = nullptr;
    std::vector<Shape> shapes;
    Dictionary extras;
};

struct OlderAccount {
    std::string userName;
    int logins = 0;
    std::string theme;
};

struct OlderRectangle {
    int width = 0;
};

/// A variant and a pair with traits of their own, as programs wrote before these types were built in.
using LegacyCode = std::variant<long, std::string>;
using LegacySpan = std::pair<short, short>;

struct LegacyRecord {
    Bytes bytes;
    LegacyCode code;
    LegacySpan span;
};

struct NegatedInteger {
    static int encode(int value) { return -value; }
    static int decode(int value) { return -value; }
};

} // namespace type_tests

template <> struct carob::TypeTraits<type_tests::Account> {
    using T = type_tests::Account;
    using Attributes = carob::Attributes<SnakeCase>;
    using Fields = carob::Fields<
        Field<"userName", &T::userName, Required>, Field<"email", &T::email, Key<"contact.email", "mail">>,
        Field<"loginCount", &T::loginCount, FormerName<"logins">, Converter<type_tests::NegatedInteger>>,
        Field<"isSelected", &T::isSelected, Transient>, Field<"cache", &T::cache, Transient>,
        Field<"shapes", &T::shapes, Discriminator<"type">, ArchiveName<"figures">>,
        Field<"extras", &T::extras, CatchAll>>;
};

template <> struct carob::TypeTraits<type_tests::OlderAccount> {
    using T = type_tests::OlderAccount;
    using Fields = carob::Fields<Field<"userName", &T::userName>, Field<"logins", &T::logins>,
                                 Field<"theme", &T::theme>>;
};

template <> struct carob::TypeTraits<type_tests::OlderRectangle> {
    using Attributes = carob::Attributes<ArchiveName<"Rectangle">>;
    using Fields = carob::Fields<Field<"width", &type_tests::OlderRectangle::width>>;
};

template <> struct carob::TypeTraits<type_tests::LegacyCode> {
    static std::string encode(const type_tests::LegacyCode& code) {
        return code.index() == 0 ? std::format("#{}", std::get<0>(code)) : std::get<1>(code);
    }
    static type_tests::LegacyCode decode(const std::string& text) {
        return text.starts_with('#') ? type_tests::LegacyCode(std::stol(text.substr(1))) : text;
    }
};

template <> struct carob::TypeTraits<type_tests::LegacySpan> {
    using T = type_tests::LegacySpan;
    using Fields = carob::Fields<Field<"from", &T::first>, Field<"to", &T::second>>;
};

template <> struct carob::TypeTraits<type_tests::LegacyRecord> {
    using T = type_tests::LegacyRecord;
    using Fields = carob::Fields<Field<"bytes", &T::bytes>, Field<"code", &T::code>, Field<"span", &T::span>>;
};

namespace type_tests {
namespace {

using Point = std::pair<int, int>;
using Amount = std::variant<int, double>;

static_assert(!PropertyType<std::variant<int, int>> && !PropertyType<std::tuple<int*>> &&
              !PropertyType<std::unique_ptr<int[]>> && !PropertyType<std::unique_ptr<std::exception>>);

template <class T> void expectForms(const T& value, std::string_view json, std::string_view description) {
    SCOPED_TRACE(json);
    EXPECT_EQ(toJSON(value), json);
    EXPECT_TRUE(fromJSON<T>(json) == value);
    EXPECT_EQ(Value(value).description(), description);
}

TEST(StoredForms, JSONAndDescriptions) {
    expectForms(Revision(), "null", "null");
    expectForms(Revision(7), "7", "7");
    expectForms(Revision("7"), R"("7")", R"("7")");
    expectForms(Revision(Circle{2}), R"({"radius":2.0})", "{radius: 2}");
    expectForms(Shape(), R"({"monostate":null})", "monostate(null)");
    expectForms(Shape(Circle{2.5}), R"({"Circle":{"radius":2.5}})", "Circle({radius: 2.5})");
    expectForms(Amount(1), R"({"int32":1})", "int32(1)");
    expectForms(Point(3, 4), "[3,4]", "(3, 4)");
    expectForms(std::tuple(1, true, Priority::high), R"([1,true,"high"])", "(1, true, high)");
    expectForms(std::list{1, 2}, "[1,2]", "[1, 2]");
    expectForms(std::flat_map<std::string, int>{{"b", 1}, {"a", 2}}, R"({"a":2,"b":1})",
                R"({"a": 2, "b": 1})");
    expectForms(Path("/srv/é"), R"("/srv/é")", R"("/srv/é")");
    expectForms(Path("/caf\xE9"), R"("bytes:/caf%E9")", R"("/caf\xe9")");
    expectForms(Path("bytes:%FF"), R"("bytes:bytes%3A%25FF")", R"("bytes:%FF")");
    expectForms(Day(2024y / 2 / 29), R"("2024-02-29")", R"("2024-02-29")");
    expectForms(Day{}, R"("0000-00-00")", R"("0000-00-00")");
    expectForms(Day(2023y / 2 / 29), R"-("2023-02-29 (invalid)")-", R"-("2023-02-29 (invalid)")-");
    expectForms(Bytes{std::byte{'h'}, std::byte{'i'}}, R"("aGk=")", describe(Data(std::string_view("hi"))));
}

TEST(StoredForms, ArchivesUseFoundationClasses) {
    const auto toPlainJSON = [](const Data& bytes) { return toJSON(unarchive<Id>(bytes)); };
    EXPECT_EQ(toPlainJSON(archive(Revision(7))), R"({"int32":7})");
    EXPECT_EQ(toPlainJSON(archive(Shape())), R"({"monostate":{}})");
    EXPECT_EQ(toPlainJSON(archive(Point(3, 4))), "[3,4]");
    EXPECT_EQ(toPlainJSON(archive(Day(2024y / 2 / 29))), R"("2024-02-29")");
    EXPECT_TRUE(unarchive<Id>(archive(Bytes(3))).is<Data>());
}

TEST(StoredForms, VariantsCanBeReorderedAndExtended) {
    using Reordered = std::variant<Rectangle, double, Circle, int>;
    EXPECT_TRUE(unarchive<Reordered>(archive(Revision(7))) == Reordered(7));
    EXPECT_TRUE(unarchive<Reordered>(archive(Shape(Circle{2}))) == Reordered(Circle{2}));
    EXPECT_TRUE(fromJSON<Reordered>(toJSON(Shape(Circle{2}))) == Reordered(Circle{2}));
    EXPECT_TRUE(fromJSON<Shape>(R"({"Disc":{"radius":2}})") == Shape(Circle{2}));
    EXPECT_TRUE(unarchive<Shape>(archive(Dictionary{{"Disc", Circle{2}}})) == Shape(Circle{2}));
    EXPECT_TRUE(unarchive<Revision>(archive(7)) == Revision(7));
    EXPECT_ERROR(unknownClass, "unknown alternative \"int32\"; expected one of monostate, Circle, Rectangle",
                 (void)unarchive<Shape>(archive(Revision(7))));
}

TEST(StoredForms, InvalidInputIsReported) {
    EXPECT_ERROR(unknownClass, "unknown alternative \"Oval\"", (void)fromJSON<Shape>(R"({"Oval":{}})"));
    EXPECT_ERROR(typeMismatch, "found no key", (void)fromJSON<Shape>("{}"));
    EXPECT_ERROR(typeMismatch, "a second key", (void)fromJSON<Shape>(R"({"Circle":{},"Rectangle":{}})"));
    EXPECT_ERROR(typeMismatch, "[0].Circle.radius",
                 (void)fromJSON<std::vector<Shape>>(R"([{"Circle":{"radius":[]}}])"));
    EXPECT_ERROR(typeMismatch, "one of the keys int32, double, found 1", (void)fromJSON<Amount>("1"));
    EXPECT_ERROR(typeMismatch, "found true", (void)fromJSON<Revision>("true"));
    EXPECT_ERROR(typeMismatch, "expected 2 elements, found 3", (void)fromJSON<Point>("[1,2,[3]]"));
    EXPECT_ERROR(typeMismatch, "found 1 elements", (void)unarchive<Point>(archive(std::list{1})));
    EXPECT_ERROR(typeMismatch, "2023-02-29 does not exist", (void)fromJSON<Day>(R"("2023-02-29")"));
    for (const char* text : {R"("")", R"("2024-2-9")", R"("2024-02-29T10")", R"("99999-01-01")"})
        EXPECT_ERROR(typeMismatch, "expected a date such as", (void)fromJSON<Day>(text));
    EXPECT_ERROR(unsupported, "read back as empty", (void)toJSON(std::optional<Revision>(Revision())));
    EXPECT_ERROR(unsupported, "$null", (void)toObject(std::optional<Path>("$null")));
}

TEST(StoredForms, LenientReadingDropsWholeVariantsAndTuples) {
    const auto shapes = fromJSONLenient<std::vector<Shape>>(
        R"([{"Oval":{"a":[1]}}, {"Circle":7}, {"Circle":{},"b":[2]}, {}, {"Rectangle":{"width":1}}])");
    EXPECT_TRUE(shapes.value == std::vector<Shape>{Rectangle{.width = 1}});
    EXPECT_EQ(shapes.errors.size(), 4U);
    const auto points = fromJSONLenient<std::list<Point>>(R"([[1,[0],2], [1], [3,4]])");
    EXPECT_TRUE(points.value == std::list{Point(3, 4)});
    EXPECT_EQ(points.errors.size(), 2U);
}

TEST(StoredForms, FlatContainersAcceptAnyOrder) {
    using Map = std::flat_map<int, std::string>;
    EXPECT_TRUE((fromJSON<Map>(R"({"3":"c","1":"a","3":"d"})") == Map{{1, "a"}, {3, "d"}}));
    EXPECT_TRUE((unarchive<std::flat_set<int>>(archive(std::list{3, 1, 3, 2})) == std::flat_set{1, 2, 3}));
}

TEST(StoredForms, ExplicitTraitsWinAndEarlierFilesOpen) {
    // Release 0.1.0 wrote these, with each byte as a number.
    const Data earlierArchive = Data::fromBase64(
        "YnBsaXN0MDBVJG51bGyAAFRyb290VWJ5dGVzgAFUY29kZYACVHNwYW6AAxABgAQQ/4AFWk5TLm9iamVjdHNWJGNsYXNzogoM"
        "WiRjbGFzc25hbWVXTlNBcnJheVgkY2xhc3Nlc1hOU09iamVjdKIRE9IQEhEUgAbSDQ4PFoAHUiM3gAhUZnJvbYAJUnRvgAoQ"
        "AoALEAOADFdOUy5rZXlzohweoiAiXE5TRGljdGlvbmFyeaImE9IQEiYngA3TIw0OJCUpgA6jBAYIoxgaK9MjDQ4sLSmAD9EC"
        "L1gkdmVyc2lvblkkYXJjaGl2ZXJUJHRvcFgkb2JqZWN0cxIAAYagXxAPTlNLZXllZEFyY2hpdmVyrxAQAAMFBwkLFRcZGx0f"
        "ISgqLtQxMjM0NTYwNwAIAA4AEAAVABsAHQAiACQAKQArAC0ALwAxADMAPgBFAEgAUwBbAGQAbQBwAHUAdwB8AH4AgQCDAIgA"
        "igCNAI8AkQCTAJUAlwCfAKIApQCyALUAugC8AMMAxQDJAM0A1ADWANkA4gDsAPEA+gD/AREBJAAAAAAAAAIBAAAAAAAAADkA"
        "AAAAAAAAOAAAAAAAAAEt");
    const char* earlierJSON = R"({"bytes":[1,255],"code":"#7","span":{"from":2,"to":3}})";
    for (const LegacyRecord& record :
         {unarchive<LegacyRecord>(earlierArchive), fromJSON<LegacyRecord>(earlierJSON)})
        EXPECT_EQ(toJSON(record), R"({"bytes":"Af8=","code":"#7","span":{"from":2,"to":3}})");
    EXPECT_ERROR(typeMismatch, "stol", throw tryUnarchive<LegacyCode>(archive("#x")).error());
}

TEST(FieldAttributes, ApplyToJSON) {
    const std::string json = R"({"user_name":"li","contact":{"email":"a@b"},"login_count":-3,)"
                             R"("shapes":[{"type":"Circle","radius":2.0},null],"theme":"dark"})";
    Account account = fromJSON<Account>(json);
    EXPECT_EQ(account.loginCount, 3);
    account.isSelected = true;
    EXPECT_EQ(toJSON(account), json);
    EXPECT_EQ(toJSON(fromDictionary<Account>(toDictionary(account))), json);
    EXPECT_EQ(fromJSON<Account>(R"({"user_name":"","mail":"c@d"})").email, "c@d");
    EXPECT_TRUE(
        fromJSON<Account>(R"({"user_name":"","shapes":[{"width":1,"type":"Rectangle"}]})").shapes[0] ==
        Shape(Rectangle{.width = 1}));
    EXPECT_EQ(tryFromJSON<Account>("{}").error().code(), ErrorCode::missingKey);
    EXPECT_ERROR(missingKey, "shapes[0].type", (void)fromJSON<Account>(R"({"shapes":[{}]})"));
    EXPECT_ERROR(unknownClass, "discriminator value \"Oval\"; expected one of Circle, Rectangle",
                 (void)fromJSON<Account>(R"({"shapes":[{"type":"Oval"}]})"));
}

TEST(FieldAttributes, ApplyToArchives) {
    const Graph<Account> graph = unarchiveGraph<Account>(archive(OlderAccount{"li", 3, "dark"}));
    EXPECT_EQ(graph.root().loginCount, 3);
    EXPECT_EQ(toJSON(unarchive<Id>(archive(graph))),
              R"({"userName":"li","email":"$null","loginCount":3,"figures":[],"extras":{},"theme":"dark"})");
    EXPECT_EQ(tryUnarchive<Account>(archive(Dictionary())).error().code(), ErrorCode::missingKey);
    EXPECT_EQ(tryUnarchive<Account>(Data()).error().code(), ErrorCode::syntax);
    EXPECT_EQ(tryUnarchive<Point>(archive(Point(1, 2))).value(), Point(1, 2));
}

TEST(StoredForms, UnknownFieldsSurviveInsideVariantsAndTuples) {
    using Newer = std::list<std::pair<int, Shape>>;
    using Older = std::deque<std::tuple<int, std::variant<OlderRectangle, Circle>>>;
    const Newer original{{1, Rectangle{2, 3}}, {4, Circle{5}}};
    EXPECT_TRUE(unarchive<Newer>(archive(unarchiveGraph<Older>(archive(original)))) == original);
}

TEST(MappingOptions, UnknownKeysCanBeRejected) {
    const MappingOptions strict{.rejectsUnknownKeys = true};
    EXPECT_ERROR(undefinedKey, "Rectangle has no key \"hieght\"; did you mean 'height'?",
                 (void)fromJSON<Rectangle>(R"({"width":1,"hieght":2})", strict));
    EXPECT_ERROR(undefinedKey, "widht", (void)fromDictionary<Rectangle>({{"widht", Array{1}}}, strict));
    const auto result = fromJSONLenient<Rectangle>(R"({"depth":[{}],"width":1,"z":0})", strict);
    EXPECT_EQ(result.value.width, 1);
    EXPECT_EQ(result.errors.size(), 2U);
    EXPECT_EQ(fromJSON<Account>(R"({"user_name":"","theme":1})", strict).extras.size(), 1U);
}

TEST(MappingOptions, NullsCanBeWritten) {
    EXPECT_EQ(toJSON(Tree()), R"({"value":0,"children":[]})");
    EXPECT_EQ(toJSON(Tree(), {.writesNulls = true}), R"({"value":0,"next":null,"children":[]})");
    EXPECT_TRUE(toDictionary(Tree(), {.writesNulls = true})["next"].is<Null>());
    EXPECT_THAT(toJSON(Account(), {.writesNulls = true}), testing::HasSubstr(R"("contact":{"email":null})"));
}

TEST(BoxedEnums, PrintTheirCaseName) {
    const Id boxed = Priority::high;
    EXPECT_EQ(std::format("{} {:d}", boxed, boxed), "high 1");
    EXPECT_EQ(describe(Id(std::vector{Priority::low, Priority{5}})), "[low, 5]");
    EXPECT_TRUE(boxed == 1);
    EXPECT_EQ(hashOf(boxed), hashOf(Id(1)));
    EXPECT_EQ(boxed.as<Priority>(), Priority::high);
}

TEST(RecursiveStructs, DeepNestingIsAnError) {
    onSmallStack([] {
        const auto makeJSON = [](std::size_t depth) {
            std::string json;
            for (std::size_t i = 1; i < depth; ++i)
                json += R"({"value":0,"next":)";
            json += R"({"value":0,"children":[]})";
            for (std::size_t i = 1; i < depth; ++i)
                json += R"(,"children":[]})";
            return json;
        };
        EXPECT_EQ(toJSON(fromJSON<Tree>(makeJSON(512))), makeJSON(512));
        EXPECT_ERROR(limitExceeded, "more than 512 deep", (void)fromJSON<Tree>(makeJSON(513)));
        EXPECT_ERROR(limitExceeded, "more than 512 deep", (void)fromJSONLenient<Tree>(makeJSON(20'000)));

        Tree tree;
        for (int i = 0; i < 20'000; ++i)
            tree = Tree{i, std::make_unique<Tree>(std::move(tree)), {}};
        EXPECT_ERROR(limitExceeded, "deep", (void)toJSON(tree));
        EXPECT_ERROR(limitExceeded, "deep", (void)toDictionary(tree));
        EXPECT_ERROR(limitExceeded, "deep", (void)archive(tree));
        EXPECT_ERROR(limitExceeded, "deep", (void)Id(tree));
        EXPECT_ERROR(limitExceeded, "deep", (void)Value(tree));
        EXPECT_ERROR(limitExceeded, "deep", (void)detail::areEqualValues(typeOf<Tree>(), &tree, &tree));
        EXPECT_THAT(detail::describeValue(typeOf<Tree>(), &tree), testing::HasSubstr("…"));
        while (tree.next)
            tree.next = std::move(tree.next->next);
    });
}

} // namespace
} // namespace type_tests
