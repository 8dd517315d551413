// Mapping of the documents that other programs and services produce.

#include "MappingFixtures.h"

#include <cmath>
#include <map>

namespace mapping_interop_tests {

using namespace mapping_fixtures;

class CodedReply : public Object {
    CAROB_CLASS(CodedReply, Object, Discriminator<"code">)
};

class TextCodedReply : public CodedReply {
    CAROB_CLASS(TextCodedReply, CodedReply, DiscriminatorValue<"2">)
};

class StoredCodeReply : public CodedReply {
    CAROB_CLASS(StoredCodeReply, CodedReply, DiscriminatorValue<"3">)
public:
    CAROB_PROPERTY(code, int);
};

class IntegerCodedReply : public CodedReply {
    CAROB_CLASS(IntegerCodedReply, CodedReply, DiscriminatorValue<-40>)
};

class BooleanCodedReply : public CodedReply {
    CAROB_CLASS(BooleanCodedReply, CodedReply, DiscriminatorValue<true>)
};

TEST(MappingDiscriminators, InputFormIsPreserved) {
    for (const std::string value : {"2", R"("2")", "3", R"("3")", "-40", R"("-40")", "true", R"("true")"})
        expectModel<CodedReply>(R"({"code":)" + value + "}", R"({"code":)" + value + "}");
}

TEST(MappingDiscriminators, NewModelUsesDeclaredForm) {
    EXPECT_EQ(toJSON(Array{make<TextCodedReply>(), make<StoredCodeReply>(), make<IntegerCodedReply>(),
                           make<BooleanCodedReply>()}),
              R"([{"code":"2"},{"code":3},{"code":-40},{"code":true}])");
}

class IndexedForecast : public Object {
    CAROB_CLASS(IndexedForecast, Object)
public:
    CAROB_PROPERTY(summary, std::string, Key<"weather.0.main">, Required);
    CAROB_PROPERTY(latitude, std::optional<int>, Key<"position.1">);
    CAROB_PROPERTY(longitude, std::optional<int>, Key<"position.0">);
    CAROB_PROPERTY(notFound, std::optional<int>, Key<"errors.404">);
};

class CompleteForecast : public IndexedForecast {
    CAROB_CLASS(CompleteForecast, IndexedForecast)
public:
    CAROB_PROPERTY(wind, std::optional<int>, Key<"wind", "winds.1">);
    CAROB_PROPERTY(extras, Dictionary, CatchAll);
};

class IndexedPair : public Object {
    CAROB_CLASS(IndexedPair, Object)
public:
    CAROB_PROPERTY(name, std::string, Key<"0">);
    CAROB_PROPERTY(count, int, Key<"1.0">);
};

TEST(MappingIndexKeys, IndexSelectsArrayElement) {
    expectModel<IndexedForecast>(
        R"({"weather":[{"id":[1],"main":"Rain"},{"main":"Fog"}],"position":[18,59,[0]]})",
        R"({"weather":[{"main":"Rain"}],"position":[18,59]})");
    expectModel<IndexedPair>(R"(["a",[2]])", R"(["a",[2]])");
    const auto forecast = make<IndexedForecast>();
    updateFromJSON(forecast, R"({"position":[null,59],"errors":{"404":1}})");
    EXPECT_EQ(toJSON(forecast), R"({"weather":[{"main":""}],"position":[null,59],"errors":{"404":1}})");
}

TEST(MappingIndexKeys, DictionaryInputStaysDictionary) {
    const char* text = R"({"weather":{"0":{"main":"Rain"}},"position":[18]})";
    expectModel<IndexedForecast>(text, text);
}

TEST(MappingIndexKeys, CatchAllPreservesOtherElements) {
    const char* text = R"({"weather":[{"main":"Rain","id":[1]},{"main":"Fog"},null],"position":[18,59,3]})";
    expectModel<CompleteForecast>(text, text);
    expectModel<CompleteForecast>(R"({"weather":[{"main":""}],"winds":[1,2,3]})",
                                  R"({"weather":[{"main":""}],"wind":2,"winds":[1,null,3]})");
}

TEST(MappingIndexKeys, ErrorsIncludeIndex) {
    EXPECT_ERROR(missingKey, "weather.0.main", read<IndexedForecast>(R"({"weather":[]})"));
    EXPECT_ERROR(typeMismatch, "weather: expected an array", read<IndexedForecast>(R"({"weather":1})"));
    const auto result =
        fromJSONLenient<IndexedForecast>(R"({"position":[[1],59],"weather":[{"main":"Rain"}]})");
    EXPECT_EQ(result.value->latitude(), 59);
    ASSERT_EQ(result.errors.size(), 1U);
    EXPECT_EQ(result.errors[0].location().keyPath, "position[0]");
}

TEST(MappingErrors, KeyPathEscapesKeys) {
    EXPECT_ERROR(typeMismatch, R"(a\.b: )", read<std::map<std::string, int>>(R"({"a.b":[]})"));
}

class SwiftNote : public Object {
    CAROB_CLASS(SwiftNote, Object)
public:
    CAROB_PROPERTY(created, Date, ReferenceSeconds);
};

TEST(MappingSwift, DatesCountFrom2001) {
    const char* text = R"({"created":700000000.5})";
    EXPECT_EQ(fromJSON<SwiftNote>(text)->created(), Date::parseISO8601("2023-03-08T20:26:40.5Z"));
    expectModel<SwiftNote>(text, text);
    const MappingOptions options{.dates = DateEncoding::referenceSeconds};
    expectJSONForm(sys_time<milliseconds>(1678307200500ms), "700000000.5", options);
    expectJSONForm(sys_seconds(), "-978307200", options);
    expectJSONForm(Date::fromReferenceSeconds(0.1), "0.1", options);
    expectJSONForm(1500ms, "1.5", options);
}

TEST(MappingSwift, NullStringIsNil) {
    const Id values =
        readPropertyList(Data("<plist><array><string>1</string><string>$null</string></array></plist>"));
    EXPECT_THAT(fromObject<std::vector<std::optional<std::string>>>(values), ElementsAre("1", std::nullopt));
    EXPECT_THAT(fromObject<std::vector<std::optional<int>>>(values), ElementsAre(1, std::nullopt));
    EXPECT_EQ((fromDictionary<std::map<std::string, std::optional<Date>>>({{"$null", "$null"}}).at("$null")),
              std::nullopt);
    EXPECT_EQ(
        toJSON(fromDictionary<MappedStudent>({{"name", "$null"}, {"school", "$null"}, {"contact", "$null"}})),
        R"({"name":"$null","age":18})");
}

TEST(MappingSwift, NullStringIsTextElsewhere) {
    EXPECT_THAT(fromObject<std::vector<std::string>>(Array{"$null"}), ElementsAre("$null"));
    EXPECT_EQ(fromObject<Array>(Array{"$null"}), Array{"$null"});
    EXPECT_EQ(fromJSON<std::optional<std::string>>(R"("$null")"), "$null");
    EXPECT_ERROR(unsupported, "[0]: an optional",
                 std::ignore = toObject(std::vector{std::optional<std::string>("$null")}));
}

TEST(MappingStrings, InvalidUTF8IsDataInDictionaries) {
    using Names = std::map<std::string, std::optional<std::string>>;
    const Names names{{"a", "caf\xE9"}, {"\xFF", "b"}};
    EXPECT_EQ(toDictionary(names)["a"], Data("caf\xE9"));
    EXPECT_EQ(fromObject<Names>(readPropertyList(writePropertyList(toObject(names)))), names);
    EXPECT_ERROR(typeMismatch, "expected a string", std::ignore = fromObject<std::string>(Data("text")));
}

TEST(MappingStrings, InvalidUTF8IsErrorInJSON) {
    const auto school = make<MappedSchool>();
    school->name = "caf\xE9";
    EXPECT_ERROR(invalidEncoding, "[0].name: JSON requires UTF-8", std::ignore = toJSON(std::vector{school}));
    EXPECT_ERROR(invalidEncoding, "byte 0xE9 at index 3", std::ignore = toJSON(school));
}

class UntypedHolder : public Object {
    CAROB_CLASS(UntypedHolder, Object)
public:
    CAROB_PROPERTY(value, Id);
    CAROB_PROPERTY(ratio, double);
};

TEST(MappingUpdates, ValuesWithEqualJSONAreDistinct) {
    const auto school = make<MappedSchool>();
    const std::vector<Id> values{
        Date(), Data("hi"), URL("https://example.org/"), UUID(), Set{1}, IndexPath{1}, Decimal(3), school};
    for (const Id& typed : values) {
        const Id untyped = fromJSON<Id>(toJSON(typed));
        const auto holder = make<UntypedHolder>();
        for (const Id& value : {untyped, typed, untyped}) {
            updateFromDictionary(holder, {{"value", value}});
            EXPECT_EQ(classOf(holder->value()), classOf(value)) << typed;
        }
        for (const Id& value : {untyped, typed, untyped}) {
            updateFromDictionary(holder, {{"value", Dictionary{{"nested", value}}}});
            EXPECT_EQ(classOf(holder->value().as<Dictionary>()["nested"]), classOf(value)) << typed;
        }
    }
}

TEST(MappingUpdates, NegativeZeroIsDistinct) {
    const auto holder = make<UntypedHolder>();
    updateFromJSON(holder, R"({"ratio":-0.0})");
    EXPECT_TRUE(std::signbit(holder->ratio()));
}

TEST(MappingUpdates, EquivalentCyclesAreUnchanged) {
    const auto holder = make<UntypedHolder>();
    const Ref<MappedLink> links[]{make<MappedLink>(), make<MappedLink>()};
    for (const auto& link : links) {
        link->next = link;
        updateFromDictionary(holder, {{"value", link}});
    }
    EXPECT_EQ(holder->value(), links[0]);
    for (const auto& link : links)
        link->next = nullptr;
}

} // namespace mapping_interop_tests
