#include "MappingFixtures.h"
#include "Support/Sanitizers.h"
#include "Support/SmallStack.h"

namespace mapping_limits_tests {

using namespace mapping_fixtures;

TEST(Mapping, DeepChainUsesBoundedStack) {
    onSmallStack([] {
        const int depth = reduceIfSanitized(50'000);
        std::string text;
        for (int i = 0; i < depth; ++i)
            text += R"({"next":)";
        text += "null";
        for (int i = 0; i < depth; ++i)
            text += R"(,"type":"link"})";
        int count = 0;
        const auto chain = fromJSON<MappedLink>(toJSON(fromJSON<MappedLink>(text)));
        for (auto link = fromDictionary<MappedLink>(toDictionary(chain)); link; link = link->next())
            ++count;
        EXPECT_EQ(count, depth);
    });
}

TEST(Mapping, RejectsCyclesAndAllowsSharing) {
    const auto link = make<MappedLink>();
    EXPECT_EQ(toJSON(std::vector{link, link}), R"([{"type":"link"},{"type":"link"}])");
    link->next = make<MappedLink>();
    link->next()->next = link;
    EXPECT_ERROR(cycle, "next.next: this MappedLink contains itself", std::ignore = toJSON(link));
    EXPECT_ERROR(cycle, "", std::ignore = toDictionary(link));
    link->next = nullptr;

    const MutableDictionary loop{{"type", "link"}};
    loop.set("next", loop);
    EXPECT_ERROR(cycle, "", std::ignore = toJSON(loop));
    EXPECT_ERROR(cycle, "", std::ignore = fromObject<MappedLink>(loop));
    loop.remove("next");
}

std::string makeNestedArrays(std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
}

TEST(Mapping, RejectsExcessiveDepth) {
    const std::string deep = makeNestedArrays(2'000'000);
    const char* limit = "limit of 512 (Limits::maxDepth)";
    EXPECT_ERROR(limitExceeded, limit, read<Id>(deep));
    EXPECT_ERROR(limitExceeded, limit, read<Array>(deep));
    EXPECT_ERROR(limitExceeded, limit, read<MappedStudent>(R"({"unknown":)" + deep + "}"));
    EXPECT_ERROR(limitExceeded, limit, std::ignore = fromJSONLenient<std::vector<Ref<MappedStudent>>>(deep));
    EXPECT_ERROR(limitExceeded, limit, std::ignore = fromJSONLenient<std::vector<Id>>(deep));
    EXPECT_ERROR(limitExceeded, limit, updateFromJSON(make<MappedStudent>(), R"({"unknown":)" + deep + "}"));
    EXPECT_ERROR(limitExceeded, limit, std::ignore = readPropertyList(Data(deep)));
}

TEST(Mapping, ReadAndWriteDepthLimitsMatch) {
    const Id maxDepthValue = fromJSON<Id>(makeNestedArrays(512));
    EXPECT_EQ(toJSON(maxDepthValue), makeNestedArrays(512));
    EXPECT_ERROR(limitExceeded, "line 1, column 513", read<Id>(makeNestedArrays(513)));
    EXPECT_ERROR(limitExceeded, "maxDepth",
                 std::ignore = toJSON(Array::fromRange(std::vector{maxDepthValue})));
    EXPECT_EQ(fromJSON<std::vector<Id>>(toJSON(std::vector{maxDepthValue, maxDepthValue})).size(), 2U);

    onSmallStack([] {
        const Limits limits{.maxDepth = 50'000};
        const std::string text = makeNestedArrays(limits.maxDepth);
        EXPECT_EQ(toJSON(fromJSON<Id>(text, {.limits = limits}), {.limits = limits}), text);
    });
}

TEST(Mapping, DepthLimitAppliesToModelInId) {
    const auto link = fromJSON<MappedLink>(R"({"type":"link","next":{"type":"link"}})");
    EXPECT_EQ(toJSON(std::vector{link}, {.limits = {.maxDepth = 1}}), toJSON(std::vector<Id>{link}));
    EXPECT_ERROR(limitExceeded, "maxDepth",
                 std::ignore = toJSON(std::vector<Id>{link}, {.limits = {.maxDepth = 1}}));
}

TEST(Mapping, RejectsExponentialExpansion) {
    const Limits limits{.maxExpandedSize = 1 << 20};
    auto shape = make<MappedShape>();
    Dictionary dictionary{{"type", "circle"}};
    for (int level = 0; level < 60; ++level) {
        const auto inner = std::exchange(shape, make<MappedShape>());
        shape->parts = std::optional(std::vector{inner, inner});
        dictionary = Dictionary{{"type", "circle"}, {"parts", Array{dictionary, dictionary}}};
    }
    EXPECT_ERROR(limitExceeded, "maxExpandedSize", std::ignore = toJSON(shape, {.limits = limits}));
    EXPECT_ERROR(limitExceeded, "maxExpandedSize", std::ignore = toJSON(dictionary, {.limits = limits}));
    EXPECT_ERROR(limitExceeded, "maxExpandedSize", std::ignore = toObject(shape, {.limits = limits}));
    EXPECT_ERROR(limitExceeded, "maxExpandedSize",
                 std::ignore = fromObject<MappedShape>(dictionary, {.limits = limits}));
}

TEST(Mapping, AllowsLinearSharing) {
    const std::vector schools(20'000, make<MappedSchool>());
    EXPECT_EQ(toJSON(schools, {.limits = {.maxExpandedSize = 1000}}), toJSON(schools));
}

} // namespace mapping_limits_tests
