// Tests the boundaries of the JSON writer's fast paths against independent references.

#include "Support/Errors.h"

#include <carob/Archiving/JSONLines.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation/Array.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/Object.h>
#include <carob/Foundation/Set.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <random>
#include <sstream>

namespace json_writing_tests {

using namespace carob;

struct Sample {
    std::optional<std::uint16_t> count;
    std::optional<int> limit = 7;
    std::vector<double> reals;
    std::vector<Sample> children;
};

struct SparseSample {
    std::optional<int> count;
};

struct Schedule {
    std::vector<std::vector<Date>> inherited;
    std::optional<std::vector<Date>> overridden;
};

/// Its conversion writes JSON while the outer call is in progress.
struct EmbeddedJSON {
    std::string text;
};

} // namespace json_writing_tests

template <> struct carob::TypeTraits<json_writing_tests::Sample> {
    using T = json_writing_tests::Sample;
    using Fields = carob::Fields<Field<"count", &T::count>, Field<"limit", &T::limit>,
                                 Field<"reals", &T::reals>, Field<"children", &T::children>>;
};

template <> struct carob::TypeTraits<json_writing_tests::SparseSample> {
    using Fields = carob::Fields<Field<"count", &json_writing_tests::SparseSample::count>>;
};

template <> struct carob::TypeTraits<json_writing_tests::Schedule> {
    using T = json_writing_tests::Schedule;
    // With quotes and a colon, the keys have 32 and 33 bytes.
    using Fields = carob::Fields<Field<"a_key_of_twenty_nine_bytes___", &T::inherited>,
                                 Field<"a_key_of_thirty_bytes_________", &T::overridden, ReferenceSeconds>>;
};

template <> struct carob::TypeTraits<json_writing_tests::EmbeddedJSON> {
    static std::string encode(const json_writing_tests::EmbeddedJSON& value) { return toJSON(value.text); }
    static json_writing_tests::EmbeddedJSON decode(const std::string& json) {
        return {fromJSON<std::string>(json)};
    }
};

namespace json_writing_tests {

class SampleOwner : public Object {
    CAROB_CLASS(SampleOwner, Object)
public:
    CAROB_PROPERTY(samples, std::vector<Sample>);
};

template <class Real> std::string formatReference(Real value) {
    const bool isFixed = value == 0 || (std::abs(value) >= Real(1e-4) && std::abs(value) < Real(1e16));
    char buffer[64];
    const auto notation = isFixed ? std::chars_format::fixed : std::chars_format::scientific;
    const std::string text(buffer, std::to_chars(buffer, std::end(buffer), value, notation).ptr);
    return isFixed && !text.contains('.') ? text + ".0" : text;
}

template <class Real, class Bits> void expectRealsMatchReference() {
    using Traits = std::numeric_limits<Real>;
    std::vector<Real> values{0, Traits::max(), Traits::min(), Traits::denorm_min()};
    const auto addNeighbours = [&](Real value) {
        values.insert(values.end(),
                      {std::nextafter(value, Real{0}), -value, std::nextafter(value, Traits::max())});
    };
    for (int exponent = -70; exponent <= 70; ++exponent) {
        addNeighbours(std::ldexp(Real{1}, exponent));
        addNeighbours(static_cast<Real>(std::pow(10.0, exponent / 2)));
    }
    std::mt19937_64 random(1); // NOLINT(cert-msc51-cpp)
    for (int i = 0; i < 1000; ++i) {
        const auto integer = static_cast<double>(random() >> (i % 64));
        values.push_back(static_cast<Real>(integer / std::pow(10.0, i % 23)));
        values.push_back(
            std::bit_cast<Real>(static_cast<Bits>(static_cast<Bits>(random()) >> (i % 2 * (i % 31)))));
    }
    for (const Real value : values) {
        if (std::isfinite(value)) {
            ASSERT_EQ(toJSON(value), formatReference(value));
        }
    }
}

TEST(JSONWriting, RealsMatchToChars) {
    expectRealsMatchReference<double, std::uint64_t>();
    expectRealsMatchReference<float, std::uint32_t>();
    EXPECT_EQ(Number(100000.0).description(), "100000");
    EXPECT_EQ(Number(1e15F).description(), "1000000000000000");
}

TEST(JSONWriting, IntegersMatchToString) {
    std::vector<std::uint64_t> values{UINT64_MAX, INT64_MAX, std::uint64_t{INT64_MAX} + 1,
                                      12'345'678'901'234'567'890U};
    for (std::uint64_t power = 1, exponent = 0; exponent < 20; power *= 10, ++exponent)
        values.insert(values.end(), {power - 1, power, power + 1});
    for (const std::uint64_t value : values) {
        const auto negated = static_cast<std::int64_t>(0 - value);
        EXPECT_EQ(toJSON(std::vector{value}), '[' + std::to_string(value) + ']');
        EXPECT_EQ(toJSON(std::vector{negated}), '[' + std::to_string(negated) + ']');
    }
    EXPECT_EQ(toJSON(std::vector<std::int8_t>{-128, 127}), "[-128,127]");
    EXPECT_EQ(toJSON(std::vector{INT32_MIN, INT32_MAX}), "[-2147483648,2147483647]");
}

std::string quoteReference(std::string_view text) {
    constexpr std::string_view escaped = "\"\\\b\t\n\f\r";
    std::string quoted = "\"";
    for (const char byte : text) {
        if (const std::size_t index = escaped.find(byte); index != std::string_view::npos)
            quoted += {'\\', "\"\\btnfr"[index]};
        else if (static_cast<unsigned char>(byte) < 0x20)
            quoted += {'\\', 'u', '0', '0', "01"[byte / 16], "0123456789abcdef"[byte % 16]};
        else
            quoted += byte;
    }
    return quoted + '"';
}

void expectQuoted(const std::string& text) {
    EXPECT_EQ(toJSON(std::vector{text}), '[' + quoteReference(text) + ']');
}

TEST(JSONWriting, EscapesAcrossBlockBoundaries) {
    for (const std::size_t size : {1, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 97}) {
        for (std::size_t index = 0; index < size; ++index) {
            std::string text(size, 'a');
            for (const char byte : {'"', '\n', '\x1F'}) {
                text[index] = byte;
                expectQuoted(text);
            }
            if (index % 8 == 0 || index + 1 == size) {
                text[index] = '\x80';
                EXPECT_ERROR(invalidEncoding, "[0]: JSON requires UTF-8",
                             std::ignore = toJSON(std::vector{text}));
            }
        }
    }
    for (int byte = 0; byte < 128; ++byte)
        expectQuoted(std::string(40, static_cast<char>(byte)));
}

TEST(JSONWriting, EscapesMixedText) {
    const std::string_view fragments[]{"a", "word ", "\"", "\\", "\t", "é", "東", "🎻", "\x01"};
    std::mt19937_64 random(1); // NOLINT(cert-msc51-cpp)
    for (std::size_t i = 0; i < 120; ++i) {
        std::string text;
        while (text.size() < (i < 110 ? i * 2 : 2030 + (i - 110) * 7))
            text += fragments[random() % (std::size(fragments) - (i % 4 == 0 ? 0 : 1))];
        expectQuoted(text);
    }
}

TEST(JSONWriting, IgnoresBytesAfterShortString) {
    std::string text = "abc\"\xFF\n";
    text.resize(2);
    std::vector<std::string> texts;
    texts.push_back(std::move(text));
    EXPECT_EQ(toJSON(texts), R"(["ab"])");
}

// The closing tokens cross the end of the inline buffer, and of the first window of a property list's buffer.
TEST(JSONWriting, GrowsAtEveryToken) {
    for (const std::size_t capacity : {512, 4096}) {
        for (std::size_t size = capacity - 100; size < capacity - 40; ++size) {
            const std::string text = "[" + std::string(size % 2 + 1, '1') +
                                     [&] {
                                         std::string elements;
                                         while (elements.size() + 1 < size)
                                             elements += ",123456789012345";
                                         return elements;
                                     }() +
                                     ",\"" + std::string(size % 16, 'a') +
                                     R"(",{"a":[],"b":[0.1,null,true]}])";
            const Id value = fromJSON<Id>(text);
            ASSERT_EQ(toJSON(value), text);
            ASSERT_EQ(writePropertyList(value, PropertyListFormat::json, {.pretty = false}).view(),
                      text + '\n');
        }
    }
}

TEST(JSONWriting, CapacityFollowsResultSize) {
    for (const std::size_t size : {200'000, 200'001, 5000, 10, 2000, 100'000, 400'000}) {
        const std::string text(size, 'a');
        const std::string json = toJSON(text);
        EXPECT_TRUE(json == '"' + text + '"');
        EXPECT_LE(json.capacity(), 2 * json.size() + 256);
        EXPECT_GE(json.capacity(), json.size() + (size > 1024 ? 64 : 0));
    }
}

TEST(JSONWriting, ConversionMayWriteJSON) {
    for (const std::size_t size : {3, 5000}) {
        const std::string text(size, 'a');
        const std::string element = quoteReference(quoteReference(text));
        EXPECT_EQ(toJSON(std::vector<EmbeddedJSON>{{text}, {text}}), '[' + element + ',' + element + ']');
    }
}

TEST(JSONWriting, WritesSequencesOfStructs) {
    std::vector<Sample> samples(3);
    samples[0].count = 65535;
    samples[1] = {{}, {}, {0.5, 1}, {Sample(), Sample()}};
    const std::string empty = R"({"limit":7,"reals":[],"children":[]})";
    const std::string expected = R"([{"count":65535,"limit":7,"reals":[],"children":[]},)"
                                 R"({"limit":null,"reals":[0.5,1.0],"children":[)" +
                                 empty + ',' + empty + "]}," + empty + ']';
    EXPECT_EQ(toJSON(samples), expected);
    EXPECT_EQ(toJSON(toObject(samples)), expected);
    EXPECT_EQ(toJSON(samples, {.indent = 20}), toJSON(toObject(samples), {.indent = 20}));
    EXPECT_THAT(toJSON(samples, {.writesNulls = true}), testing::HasSubstr(R"({"count":null,"limit":7,)"));

    samples[1].children[1].reals = {1, 2, std::nan("")};
    EXPECT_ERROR(unsupported, "[1].children[1].reals[2]: JSON cannot represent NaN",
                 std::ignore = toJSON(samples));
}

TEST(JSONWriting, WritesNestedContainers) {
    EXPECT_EQ(toJSON(std::vector<SparseSample>{{}, {1}, {}, {}}), R"([{},{"count":1},{},{}])");
    EXPECT_EQ(toJSON(std::vector<std::pair<int, int>>{{1, 2}, {3, 4}}), "[[1,2],[3,4]]");
    EXPECT_EQ(toJSON(std::vector<std::array<std::uint8_t, 0>>(2)), "[[],[]]");
    EXPECT_EQ(toJSON(std::vector<std::vector<std::array<float, 3>>>{{{1, 2, 3}, {4, 5, 6}}, {}}),
              "[[[1.0,2.0,3.0],[4.0,5.0,6.0]],[]]");
    EXPECT_EQ(toJSON(std::vector<std::vector<std::optional<bool>>>{{true, {}, false}}),
              "[[true,null,false]]");
}

TEST(JSONWriting, NestedSequencesKeepDateEncoding) {
    const Date date = Date::fromReferenceSeconds(1);
    const std::vector<Schedule> schedules{{{{date}}, {{date}}}};
    const auto format = [](const std::string& inherited) {
        return R"([{"a_key_of_twenty_nine_bytes___":[[)" + inherited +
               R"(]],"a_key_of_thirty_bytes_________":[1]}])";
    };
    EXPECT_EQ(toJSON(schedules), format("\"2001-01-01T00:00:01Z\""));
    EXPECT_EQ(toJSON(schedules, {.dates = DateEncoding::epochSeconds}), format("978307201"));
}

TEST(JSONWriting, SkipsRemovedElements) {
    const MutableDictionary dictionary{{"a", 1}, {"b", 2}, {"c", 3}};
    dictionary.remove("b");
    const MutableSet set{1, 2, 3, 4};
    set.remove(2);
    EXPECT_EQ(toJSON(Array{dictionary, Dictionary(dictionary), Set(set)}),
              R"([{"a":1,"c":3},{"a":1,"c":3},[1,3,4]])");
    set.add(std::nan(""));
    EXPECT_ERROR(unsupported, "[0][3]: JSON cannot represent NaN", std::ignore = toJSON(Array{set}));
}

TEST(JSONWriting, LimitsApplyToContainersWithoutFrames) {
    const auto owner = make<SampleOwner>();
    owner->samples = std::vector<Sample>(1);
    EXPECT_NO_THROW(std::ignore = toJSON(Array{owner}, {.limits = {.maxDepth = 5}}));
    EXPECT_ERROR(limitExceeded, "maxDepth", std::ignore = toJSON(Array{owner}, {.limits = {.maxDepth = 4}}));
    EXPECT_ERROR(limitExceeded, "maxDepth",
                 std::ignore = toJSON(fromJSON<Id>("[[[]]]"), {.limits = {.maxDepth = 2}}));

    owner->samples = std::vector<Sample>{{{}, {}, std::vector<double>(1000), {}}};
    const Limits limits{.maxExpandedSize = 100'000, .maxGrowthFactor = 0};
    EXPECT_NO_THROW(std::ignore = toJSON(std::vector(5, owner), {.limits = limits}));
    EXPECT_ERROR(limitExceeded, "maxExpandedSize",
                 std::ignore = toJSON(std::vector(20, owner), {.limits = limits}));
}

TEST(JSONWriting, LinesWriterHonoursWritesNulls) {
    std::ostringstream stream;
    JSONLinesWriter writer(stream, {.writesNulls = true});
    const std::string text(5000, 'a');
    writer.write(Sample());
    writer.write(text);
    EXPECT_EQ(stream.str(), R"({"count":null,"limit":7,"reals":[],"children":[]})"
                            "\n\"" +
                                text + "\"\n");
}

} // namespace json_writing_tests
