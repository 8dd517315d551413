#include "MappingFixtures.h"

#include <map>
#include <set>

namespace lenient_mapping_tests {

using namespace mapping_fixtures;

template <class T> std::vector<std::string> getErrorPaths(const Lenient<T>& result) {
    std::vector<std::string> paths;
    for (const Error& error : result.errors)
        paths.push_back(error.location().keyPath);
    return paths;
}

TEST(LenientMapping, DropsAndReportsInvalidElements) {
    const char* text =
        R"({"students":[{"name":"a"},{"age":[1],"name":"b","school":{"name":{}}},{"contact":3},null,"",{}]})";
    EXPECT_ERROR(nilValue, "students[3]", read<MappedClass>(R"({"students":[{},{},{},null]})"));
    EXPECT_ERROR(typeMismatch, "students[3]", read<MappedClass>(R"({"students":[{},{},{},""]})"));
    for (const auto& result : {fromJSONLenient<MappedClass>(text),
                               fromDictionaryLenient<MappedClass>(fromJSON<Dictionary>(text))}) {
        EXPECT_EQ(
            toJSON(result.value->students),
            R"([{"name":"a","age":18},{"name":"b","age":18},{"name":"","age":18},{"name":"","age":18}])");
        EXPECT_THAT(getErrorPaths(result),
                    ElementsAre("students[1].age", "students[1].school.name", "students[1].school.name",
                                "students[2].contact", "students[3]", "students[4]"));
    }
}

TEST(LenientMapping, KeepsDefaultsAndValidEntries) {
    const auto defaults = fromJSONLenient<MappedDefaults>(R"({"a":{"limit":"x"},"note":1,"tags":{"a":[]}})");
    EXPECT_EQ(defaults.value->limit(), 10);
    EXPECT_EQ(defaults.value->tags(), std::vector{1});
    const auto table =
        fromJSONLenient<std::map<int, std::set<int>>>(R"({"x":[1],"1":[1,[2],3],"2":{},"3":[]})");
    EXPECT_EQ(toJSON(table.value), R"({"1":[1,3],"3":[]})");
    EXPECT_THAT(getErrorPaths(table), ElementsAre("x", "1[1]", "2"));
    EXPECT_ERROR(syntax, "", std::ignore = fromJSONLenient<std::vector<int>>("[1,x]"));
    EXPECT_ERROR(typeMismatch, "", std::ignore = fromJSONLenient<std::vector<int>>("{}"));
}

TEST(LenientMapping, KeepsValidElements) {
    const auto result = fromJSONLenient<std::vector<MappedPosition>>(R"([1,{"x":1},[{}],"a",{"x":2},null])");
    EXPECT_THAT(result.value, ElementsAre(MappedPosition{1}, MappedPosition{2}));
    EXPECT_THAT(getErrorPaths(result), ElementsAre("[0]", "[2]", "[3]", "[5]"));
}

TEST(LenientMapping, DropsEntryWithCollectionKey) {
    const auto result =
        fromObjectLenient<std::map<int, std::vector<int>>>(Dictionary{{Array{1}, Array{2}}, {3, Array{4}}});
    EXPECT_EQ(toJSON(result.value), R"({"3":[4]})");
    EXPECT_EQ(result.errors.size(), 1U);
}

class MappedMisnamed : public Object {
    CAROB_CLASS(MappedMisnamed, Object, KeyFor<"missing", "a">)
};

TEST(LenientMapping, ThrowsForUnmappableClass) {
    EXPECT_ERROR(invalidArgument, "KeyFor names missing",
                 std::ignore = fromJSONLenient<std::vector<Ref<MappedMisnamed>>>("[{}]"));
}

} // namespace lenient_mapping_tests
