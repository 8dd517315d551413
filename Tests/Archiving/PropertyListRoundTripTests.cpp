#include "Support/Errors.h"
#include "Support/PropertyLists.h"
#include "Support/RapidCheck.h"
#include "Support/Sanitizers.h"

#include <cmath>

namespace property_list_round_trip_tests {

using namespace carob;
using enum PropertyListFormat;
using plists::read;
using plists::roundTrip;
using plists::write;

String generateText() {
    const auto unit = rc::gen::oneOf(rc::gen::inRange(0, 128), rc::gen::inRange(0xD7F0, 0xE010),
                                     rc::gen::inRange(0, 0x10000));
    const auto units = *rc::gen::container<std::vector<int>>(rc::gen::resize(100, unit));
    return String(std::u16string(units.begin(), units.end()));
}

Id generateValue(PropertyListFormat format, int depth) {
    const int kinds = format == openStep ? 4 : format == xml ? 10 : 12;
    switch (*rc::gen::resize(100, rc::gen::inRange(depth < 3 ? 0 : 2, kinds))) {
    case 0: {
        const MutableArray array;
        for (int n = *rc::gen::inRange(0, 20); n > 0; --n)
            array.append(generateValue(format, depth + 1));
        return array;
    }
    case 1: {
        const MutableDictionary dictionary;
        for (int n = *rc::gen::inRange(0, 20); n > 0; --n)
            dictionary.set(generateText(), generateValue(format, depth + 1));
        return dictionary;
    }
    case 2: return generateText();
    case 3: return Data(*rc::gen::arbitrary<std::string>());
    case 4: return *rc::gen::arbitrary<bool>();
    case 5: return *rc::gen::arbitrary<std::int64_t>();
    case 6: return *rc::gen::arbitrary<std::uint64_t>();
    case 7: return std::bit_cast<double>(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
    case 8: return Date::fromReferenceSeconds(static_cast<double>(*rc::gen::arbitrary<std::int64_t>()) / 1e5);
    case 9: return make<Uid>(*rc::gen::arbitrary<std::uint32_t>());
    case 10: return Set{generateText(), generateText()};
    default: return Null();
    }
}

TEST(PropertyList, RandomValuesRoundTrip) {
    for (const auto format : {binary, xml, json, openStep})
        EXPECT_TRUE(rc::check(std::string(nameOf(format)), [&] {
            const Array value{generateValue(format, 0), generateValue(format, 0)};
            RC_ASSERT(plists::same(roundTrip(value, format), value));
        }));
}

std::string convertFile(const std::string& file, PropertyListFormat format,
                        const PropertyListConvertOptions& options = {}) {
    return std::string(convertPropertyList(Data(file), format, options).view());
}

TEST(PropertyListConversion, MatchesReadThenWrite) {
    for (const auto from : {binary, xml, json, openStep})
        EXPECT_TRUE(rc::check(std::string(nameOf(from)), [&](bool sortKeys) {
            const std::string file =
                write(Array{generateValue(from, 1), generateValue(from, 1)}, from, {.taggedJSON = true});
            const PropertyListWriteOptions writing{.sortKeys = sortKeys, .taggedJSON = true, .lossy = true};
            const Id value = read(file, {.taggedJSON = true});
            for (const auto to : {binary, xml, json, openStep}) {
                // From OpenStep to OpenStep, strings keep their quoting; lossy writing quotes those like "1".
                PropertyListWriteOptions equivalent = writing;
                equivalent.lossy = from != openStep || to != openStep;
                RC_ASSERT(convertFile(file, to, {writing, true}) == write(value, to, equivalent));
            }
        }));
}

TEST(PropertyListConversion, ResolvesDuplicatesAsReadingDoes) {
    EXPECT_EQ(convertFile("{a = 1; b = {a = 2;}; a = 3;}", binary),
              write(read("{a = 3; b = {a = 2;};}"), binary));
    EXPECT_EQ(convertFile(R"({"a": null, "a": true})", xml), write(Dictionary{{"a", true}}, xml));
    EXPECT_EQ(convertFile(plists::makeBinaryFile({"\xD2\1\1\2\3", "Qa", "\x09", "\x08"}), xml),
              write(Dictionary{{"a", true}}, xml));
    EXPECT_EQ(convertFile(plists::makeBinaryFile({"\xC2\1\1", "\x09"}), binary), write(Set{true}, binary));
}

TEST(PropertyListConversion, ReportsReadAndWriteErrors) {
    EXPECT_ERROR(unsupported, "a[1]: an XML property list cannot hold null",
                 convertFile(write(Dictionary{{"a", Array{1, Null()}}}, binary), xml));
    EXPECT_ERROR(syntax, "line 2", convertFile("(a,\nb c)", xml));
    EXPECT_ERROR(syntax, "key is a container",
                 convertFile(plists::makeBinaryFile({"\xD1\1\2", "\xA0", "\x09"}), xml));
    EXPECT_ERROR(
        limitExceeded, "maxDepth",
        convertFile(write(Array{Id(Array{})}, binary), xml, {.writing = {.limits = {.maxDepth = 1}}}));
}

TEST(PropertyList, LargeValuesRoundTrip) {
    std::string bytes(reduceIfSanitized(std::size_t{3} << 20U) + 1, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = static_cast<char>(i % 251);
    std::string text;
    for (int i = 0; i < 1000; ++i)
        text += "한국어，plain <&> \"é\" \\ \r" + std::string(static_cast<std::size_t>(i % 9), 'x');
    const MutableDictionary many;
    for (int i = 0; i < 70'000; ++i)
        many.set(std::to_string(i), "a string with storage");
    const Array value{Data(bytes), Data("after"), text, many};
    for (const auto format : {binary, xml, openStep})
        EXPECT_TRUE(plists::same(roundTrip(value, format), value)) << nameOf(format);
}

TEST(PropertyList, LongStringsRoundTrip) {
    std::string text;
    while (text.size() < reduceIfSanitized(5'000'000U))
        text += "é<😀";
    const Array value{text, "é<", text.substr(2)};
    for (const PropertyListFormat format : {binary, xml})
        EXPECT_TRUE(roundTrip(value, format) == value) << nameOf(format);
}

} // namespace property_list_round_trip_tests
