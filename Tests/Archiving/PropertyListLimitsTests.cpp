#include "Support/Errors.h"
#include "Support/PropertyLists.h"
#include "Support/Sanitizers.h"
#include "Support/SmallStack.h"

#include <carob/Archiving/PropertyListLint.h>

#include <carob/Archiving/KeyedUnarchiver.h>

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <functional>

namespace property_list_limits_tests {

using namespace carob;
using namespace std::string_literals;
using enum PropertyListFormat;
using plists::read;
using plists::write;
using testing::HasSubstr;

std::string repeatText(std::string_view text, std::size_t count) {
    const std::size_t size = text.size() * count;
    std::string result(text.substr(0, size));
    while (result.size() < size)
        result.append(result, 0, size - result.size());
    return result;
}

Id makeNestedArrays(std::size_t depth) {
    Id value = Array{};
    while (--depth > 0)
        value = Array{value};
    return value;
}

TEST(PropertyListLimits, NestingStopsAt512InEveryFormat) {
    for (const auto format : {binary, xml, json, openStep}) {
        EXPECT_TRUE(read(write(makeNestedArrays(512), format)).is<Array>());
        EXPECT_ERROR(limitExceeded, "maxDepth", write(makeNestedArrays(513), format));
        EXPECT_ERROR(limitExceeded, "maxDepth",
                     read(write(makeNestedArrays(513), format, {.limits = {.maxDepth = 513}})));
    }
}

TEST(PropertyListLimits, DepthBelowARaisedLimitUsesNoStack) {
    onSmallStack([] {
        const std::size_t depth = reduceIfSanitized(50'000U);
        const Limits deep{.maxDepth = depth};
        const std::string text = repeatText("(", depth) + repeatText(")", depth);
        const std::string file = write(read(text, {.limits = deep}), binary, {.limits = deep});
        EXPECT_EQ(write(read(file, {.limits = deep}), binary, {.limits = deep}), file);
        PropertyListEditor editor(Data(text), deep);
        editor.append("", "x");
        EXPECT_EQ(editor.data().size(), text.size() + 3);
    });
}

std::string makeDoublingFile(char levels) {
    std::vector<std::string> objects;
    for (char next = 1; next <= levels; ++next)
        objects.push_back({'\xA2', next, next});
    objects.emplace_back("\x09");
    return plists::makeBinaryFile(objects);
}

TEST(PropertyListLimits, LimitsExpansionOfSharedContainers) {
    EXPECT_ERROR(limitExceeded, "maxExpandedSize", read(makeDoublingFile(60)));
    EXPECT_THAT(lintPropertyList(Data(makeDoublingFile(60))).at(0).what(), HasSubstr("maxExpandedSize"));
    EXPECT_SAME(read(makeDoublingFile(2)), (Array{Array{true, true}, Array{true, true}}));

    Id value = true;
    for (int level = 0; level < 60; ++level)
        value = Array{value, value};
    for (const auto format : {binary, xml})
        EXPECT_ERROR(limitExceeded, "maxExpandedSize",
                     write(value, format, {.limits = {.maxExpandedSize = 1 << 16}}));
}

TEST(PropertyListLimits, ExpansionIncludesIndentation) {
    std::vector<std::string> objects;
    for (int next = 1; next <= 220; ++next)
        objects.push_back((next <= 200 ? "\xA1" : "\xA2") +
                          std::string(next <= 200 ? 1 : 2, static_cast<char>(next)));
    objects.emplace_back("\x09");
    EXPECT_TRUE(read(makeDoublingFile(20)).is<Array>());
    EXPECT_ERROR(limitExceeded, "maxExpandedSize", read(plists::makeBinaryFile(objects)));
}

TEST(PropertyListLimits, UnsharedValuesAreWithinLimit) {
    const MutableArray value;
    for (int i = 0; i < 1000; ++i)
        value.append(Array{i, std::string(100, 'x')});
    const Limits tiny{.maxExpandedSize = 1};
    EXPECT_SAME(read(write(value, binary, {.limits = tiny}), {.limits = tiny}), value);
}

TEST(PropertyListLimits, DepthIncludesSharedContainers) {
    const std::string file = plists::makeBinaryFile({"\xA2\1\2", "\xA1\3", "\xA1\1", "\xA0"});
    EXPECT_TRUE(read(file, {.limits = {.maxDepth = 4}}).is<Array>());
    EXPECT_ERROR(limitExceeded, "maxDepth", read(file, {.limits = {.maxDepth = 3}}));
}

TEST(PropertyListLimits, RejectsCycles) {
    EXPECT_ERROR(cycle, "byte 8", read(plists::makeBinaryFile({"\xA1\0"s})));
    const MutableArray loop;
    loop.append(Dictionary{{"again", loop}});
    EXPECT_ERROR(cycle, "holds itself", write(loop, xml));
    loop.clear();
}

TEST(PropertyListLimits, RejectsOversizedCounts) {
    for (const char marker : {'\xAF', '\xDF', '\x4F', '\x6F'})
        EXPECT_ERROR(syntax, "1099511627776",
                     read(plists::makeBinaryFile({marker + "\x13\0\0\1\0\0\0\0\0"s})));
}

/// Limits the process to 1 GiB of additional address space during its lifetime, except under sanitizers,
/// which map terabytes.
class AddressSpaceLimit {
public:
    AddressSpaceLimit() {
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        const rlim_t mapped = pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE));
        getrlimit(RLIMIT_AS, &oldLimit_);
        const rlimit limit{std::min(oldLimit_.rlim_cur, mapped + (rlim_t{1} << 30U)), oldLimit_.rlim_max};
        if (mapped < rlim_t{1} << 40U) {
            EXPECT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
        }
    }
    ~AddressSpaceLimit() { setrlimit(RLIMIT_AS, &oldLimit_); }

private:
    rlimit oldLimit_{};
};

TEST(PropertyListLimits, RejectsOversizedInputInBoundedMemory) {
    const auto nested = [](std::string_view open, std::string_view close) {
        const std::size_t depth = reduceIfSanitized(2'000'000U);
        return repeatText(open, depth) + repeatText(close, depth);
    };
    const std::pair<std::string, const char*> files[] = {
        {nested("<array>", "</array>"), "maxDepth"},
        {nested("(", ")"), "maxDepth"},
        {nested("[", "]"), "maxDepth"},
        {makeDoublingFile(60), "maxExpandedSize"},
        {plists::makeBinaryFile({"\xA1\0"s}), "holds itself"},
        {plists::makeBinaryFile({"\xAF\x13\0\0\1\0\0\0\0\0"s}), "a count of 1099511627776"},
        {repeatText(compress(Data(std::string(1 << 20, ' '))).view(), 4096), "maxDecompressedSize"},
    };
    const std::function<void(const Data&)> readers[] = {
        [](const Data& file) { (void)readPropertyList(file); },
        [](const Data& file) { (void)convertPropertyList(file, xml); },
        [](const Data& file) { throw Error(lintPropertyList(file).at(0)); },
        [](const Data& file) { (void)PropertyListEditor(file).get(); },
    };
    const AddressSpaceLimit limit;
    for (const auto& [bytes, message] : files) {
        const Data file(bytes);
        const std::string expected = message;
        for (const auto& reader : readers)
            EXPECT_THAT([&] { reader(file); }, testing::ThrowsMessage<Error>(HasSubstr(expected)));
        // The unarchiver looks only at the root of a binary file before it knows that this is no archive.
        EXPECT_THAT([&] { (void)unarchive<Id>(file); },
                    testing::ThrowsMessage<Error>(
                        testing::AnyOf(HasSubstr(expected), HasSubstr("not a keyed archive"))));
    }
}

TEST(PropertyListLimits, LimitsExpansionOfSharedStrings) {
    const std::string file = plists::makeBinaryFile(
        {"\xAF\x11\x7F\xFF" + std::string(0x7FFF, '\1'), "\x5F\x11\x7F\xFF" + std::string(0x7FFF, '<')}, 3);
    const AddressSpaceLimit limit;
    EXPECT_ERROR(limitExceeded, "maxExpandedSize", (void)convertPropertyList(Data(file), xml));
}

TEST(Compression, IsReadTransparentlyAndWrittenOnRequest) {
    const Dictionary value{{"a", "b"}};
    for (const auto compression : {Compression::gzip, Compression::zlib}) {
        for (const auto format : {binary, xml, json, strings}) {
            const auto contents =
                readPropertyListContents(writePropertyList(value, format, {.compression = compression}));
            EXPECT_SAME(contents.value, value);
            EXPECT_EQ(contents.format, format);
            EXPECT_EQ(contents.compression, compression);
        }
        EXPECT_EQ(decompress(compress(Data(), compression)), Data());
    }
}

TEST(Compression, JoinsMembersAndRejectsCorruption) {
    const std::string member(compress(Data("abc")).view());
    EXPECT_EQ(decompress(Data(member + member)), Data("abcabc"));
    EXPECT_ERROR(syntax, "truncated", (void)decompress(Data(member.substr(0, member.size() - 1))));
    EXPECT_ERROR(syntax, "other data", (void)decompress(Data(member + "x")));
    EXPECT_ERROR(syntax, "corrupt", (void)decompress(Data(member.substr(0, member.size() - 1) + "x")));
    EXPECT_ERROR(syntax, "not a gzip", (void)decompress(Data("abc")));
}

TEST(Compression, LimitsDecompressedSize) {
    const Data bomb = compress(Data(std::string(4 << 20, ' ')));
    EXPECT_ERROR(limitExceeded, "maxDecompressedSize",
                 (void)readPropertyList(bomb, {.limits = {.maxDecompressedSize = 1 << 20}}));
    EXPECT_EQ(decompress(bomb).size(), 4U << 20);
}

} // namespace property_list_limits_tests
