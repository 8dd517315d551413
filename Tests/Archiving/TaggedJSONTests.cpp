#include "Support/Errors.h"

#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include <cmath>
#include <limits>

namespace tagged_json_tests {

using namespace carob;

std::string writeJSON(const Id& value, PropertyListWriteOptions options) {
    options.pretty = false;
    std::string text(writePropertyList(value, PropertyListFormat::json, options).view());
    return text.ends_with('\n') ? text.substr(0, text.size() - 1) : text;
}

Id readTagged(std::string_view text) {
    return readPropertyList(Data(text), {.taggedJSON = true});
}

void expectTagged(const Id& value, std::string_view text) {
    EXPECT_EQ(writeJSON(value, {.taggedJSON = true}), text);
    EXPECT_EQ(writePropertyList(readTagged(text)), writePropertyList(value)) << text;
}

TEST(TaggedJSON, IsRequiredForExtendedTypes) {
    EXPECT_ERROR(unsupported, "when: untagged JSON cannot represent a date",
                 writeJSON(Dictionary{{"when", Date()}}, {}));
    EXPECT_ERROR(unsupported, "[0]: untagged JSON cannot represent a set", writeJSON(Array{Set{1}}, {}));
}

TEST(TaggedJSON, RoundTripsExtendedTypes) {
    const String lone(std::u16string_view(u"a\xD800"));
    expectTagged(Date::fromReferenceSeconds(0.25), R"({"$date":"2001-01-01T00:00:00.25Z"})");
    expectTagged(Date::fromReferenceSeconds(1e300), R"({"$referenceDate":"1e+300"})");
    expectTagged(Data("hi"), R"({"$data":"aGk="})");
    expectTagged(make<Uid>(7), R"({"$uid":7})");
    expectTagged(Array{Set{1, Set()}, 1.0}, R"([{"$set":[1,{"$set":[]}]},1.0])");
    expectTagged(-std::numeric_limits<double>::infinity(), R"({"$real":"-inf"})");
    expectTagged(lone, R"({"$utf16":[97,55296]})");
    expectTagged(Dictionary{{1, 2}, {lone, 3}}, R"({"$key:1":2,"$key:{\"$utf16\":[97,55296]}":3})");
}

TEST(TaggedJSON, EscapesTagLikeKeys) {
    expectTagged(Dictionary{{"$data", "aGk="}}, R"({"$$data":"aGk="})");
    expectTagged(Dictionary{{"$$set", Dictionary{{"$uid", Data()}}}}, R"({"$$$set":{"$$uid":{"$data":""}}})");
    expectTagged(Dictionary{{"$data", "aGk="}, {"b", 1}}, R"({"$data":"aGk=","b":1})");
    expectTagged(Dictionary{{"$key:1", 1}, {"$ref", 2}}, R"({"$$key:1":1,"$ref":2})");
    for (const std::string text :
         {R"({"$date":12})", R"({"$date":"soon"})", R"({"$set":{"a":1}})", R"({"$uid":-1})",
          R"({"$utf16":[1,[2]]})", R"({"$set":[{"$set":[],"a":1}],"b":2})", "{}"})
        EXPECT_EQ(toJSON(readTagged(text)), text);
    EXPECT_TRUE(readPropertyList(Data(R"({"$uid":7})")).is<Dictionary>());
}

TEST(TaggedJSON, TagsNest) {
    const MutableSet inner;
    for (int i = 0; i < 2000; ++i)
        inner.add(Array{i, Data("x")});
    const Array value{Set{Id(Set(inner))}, "after"};
    EXPECT_EQ(readTagged(writeJSON(value, {.taggedJSON = true})), value);
}

TEST(LossyJSON, ApproximatesExtendedTypes) {
    const Dictionary value{{"a", Array{Date(), Data("hi"), Set{1}, make<Uid>(7), std::nan("")}},
                           {2, String(std::u16string_view(u"a\xD800z"))},
                           {Date(), 3}};
    EXPECT_EQ(writeJSON(value, {.lossy = true}), "{\"a\":[\"2001-01-01T00:00:00Z\",\"aGk=\",[1],7,\"nan\"],"
                                                 "\"2\":\"a\uFFFDz\",\"2001-01-01T00:00:00Z\":3}");
}

} // namespace tagged_json_tests
