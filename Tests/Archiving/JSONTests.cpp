#include "Support/Errors.h"

#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include <cmath>
#include <filesystem>
#include <limits>
#include <random>

namespace json_tests {

using namespace carob;

std::string roundTrip(std::string_view text) {
    return toJSON(fromJSON<Id>(text));
}

TEST(JSON, ReadsRootAndNestedValues) {
    for (const std::string text :
         {"null", "true", "false", "0", "-12", "1.5", R"("a")", R"("")", "[]", "{}", "18446744073709551615",
          "-9223372036854775808", R"({"b":[1,{"a":null}],"a":{}})"}) {
        EXPECT_EQ(roundTrip(text), text);
        EXPECT_EQ(roundTrip("\xEF\xBB\xBF \r\n" + text + "\t\n"), text);
        EXPECT_EQ(roundTrip("[ " + text + " , " + text + " ]"), "[" + text + "," + text + "]");
    }
}

TEST(JSON, LargeIntegerKeepsDigits) {
    EXPECT_EQ(fromJSON<Id>("1" + std::string(130, '0')).as<double>(), 1e130);
    EXPECT_EQ(fromJSON<std::vector<double>>("[1" + std::string(130, '0') + "]"), std::vector{1e130});
    EXPECT_EQ(roundTrip("[18446744073709551616,123456789012345680000,0.12345678901234567891]"),
              "[1.8446744073709552e+19,1.2345678901234568e+20,0.12345678901234568]");
    EXPECT_EQ(roundTrip(R"({"id":36893488147419103233})"), R"({"id":36893488147419103233})");
    EXPECT_EQ(roundTrip("-9223372036854775809"), "-9223372036854775809");
    EXPECT_ERROR(typeMismatch, "lose digits", (void)fromJSON<std::vector<Number>>("[36893488147419103233]"));
    EXPECT_EQ(fromJSON<std::vector<std::string>>("[36893488147419103233]").at(0), "36893488147419103233");
    EXPECT_ERROR(syntax, "too large", roundTrip("[1e999]"));
}

TEST(JSON, ErrorsIncludeLocation) {
    EXPECT_ERROR(syntax, "line 1, column 2: a string is never closed", roundTrip(R"({"k)"));
    EXPECT_ERROR(syntax, "empty", roundTrip(" \n"));
    EXPECT_ERROR(syntax, "line 2, column 3: expected ',' or ']'", roundTrip("[1,\n2 3]"));
    EXPECT_ERROR(syntax, "line 1, column 4: JSON does not allow a trailing comma", roundTrip("[1,]"));
    EXPECT_ERROR(syntax, R"(expected a value, found "NaN")", roundTrip("[NaN, 1]"));
    EXPECT_ERROR(syntax, "line 1, column 8: JSON does not allow a trailing comma", roundTrip(R"({"a":1,})"));
    EXPECT_ERROR(syntax, "line 1, column 2: expected a key", roundTrip("{'a':1}"));
    EXPECT_ERROR(syntax, "line 1, column 6: expected ':'", roundTrip(R"({"a" 1})"));
    EXPECT_ERROR(syntax, "line 1, column 8: expected ',' or '}'", roundTrip(R"({"a":1 "b":2})"));
    EXPECT_ERROR(syntax, "line 1, column 5: text follows", roundTrip("[1] [2]"));
    EXPECT_ERROR(syntax, "line 1, column 2: text follows", roundTrip("1]"));
    EXPECT_ERROR(syntax, "line 1, column 2: expected a valid number", roundTrip("[01]"));
    EXPECT_ERROR(syntax, "line 2, column 1: JSON has no comments", roundTrip("[\n// none\n]"));
    EXPECT_ERROR(syntax, "line 1, column 2: the string has an invalid escape", roundTrip(R"(["\ud800"])"));
    EXPECT_ERROR(syntax, "line 1, column 4: a string contains an unescaped", roundTrip("[\"a\nb\"]"));
    EXPECT_ERROR(invalidEncoding, "line 1, column 4", roundTrip("[\"a\xE9\"]"));
    EXPECT_ERROR(invalidEncoding, "UTF-16", roundTrip(std::string("\xFF\xFE[\0]\0", 6)));
    EXPECT_ERROR(invalidEncoding, "UTF-16", roundTrip(std::string("\0[\0]", 4)));
}

TEST(JSON, RejectsTruncatedInput) {
    const std::string document = R"({"a":[1,2.5,true,null,{"b":"c\n"}],"d":{"e":[[]]}})";
    for (std::size_t size = 0; size < document.size(); ++size) {
        std::string padded = document;
        padded.reserve(256);
        padded.resize(size);
        EXPECT_ERROR(syntax, "", std::ignore = fromJSON<Id>(padded));
        EXPECT_ERROR(syntax, "", roundTrip(std::string_view(document).substr(0, size)));
    }
    EXPECT_ERROR(syntax, "line 1, column 7: unexpected end of the JSON text", roundTrip(R"({"a":1)"));
}

TEST(JSON, RespectsSliceBounds) {
    const Data document("[" + std::string(5000, ' ') + "[1]]");
    EXPECT_EQ(describe(fromJSON<Id>(document)), "[[1]]");
    EXPECT_ERROR(syntax, "", (void)fromJSON<Id>(document.slice({0, document.size() - 1})));
    EXPECT_ERROR(syntax, "", (void)readPropertyList(document.slice({0, document.size() - 1})));
}

TEST(JSON, EscapesAtEveryOffset) {
    EXPECT_EQ(roundTrip(R"(["\u00e9\ud83d\ude00\/\u0000\u001f\b\f\n\r\t\"\\"])"),
              R"(["é😀/\u0000\u001f\b\f\n\r\t\"\\"])");
    for (std::size_t size = 1; size < 27; ++size) {
        for (std::size_t index = 0; index < size; ++index) {
            for (const char byte : {'"', '\\', '\n', '\x80'}) {
                std::string text(size, 'a');
                text[index] = byte;
                if (byte == '\x80') {
                    EXPECT_ERROR(invalidEncoding, "", std::ignore = toJSON(text));
                } else {
                    EXPECT_EQ(toJSON(text).size(), size + 3);
                    EXPECT_EQ(fromJSON<std::string>(toJSON(text)), text);
                }
            }
        }
    }
}

TEST(JSON, LongStringsKeepEveryByte) {
    for (const std::string fragment : {"a", "é", "\x01", "ab\"", "😀\\"}) {
        std::string text;
        while (text.size() < 3000) {
            text += text.size() < 100 ? fragment : text;
            EXPECT_THAT(fromJSON<std::vector<std::string>>("[" + toJSON(text) + " \n ,\"\"]"),
                        testing::ElementsAre(text, ""));
        }
        EXPECT_ERROR(invalidEncoding, "", std::ignore = toJSON(text + '\xC3'));
    }
}

TEST(JSON, ReusesParserAcrossSizes) {
    EXPECT_EQ(roundTrip(R"(["\n"])"), R"(["\n"])");
    const std::vector<std::string> lines(5000, std::string(1000, 'a') + '\n');
    EXPECT_TRUE(fromJSON<std::vector<std::string>>(toJSON(lines)) == lines);
    EXPECT_EQ(roundTrip(R"(["\t"])"), R"(["\t"])");
}

TEST(JSON, WritesShortestReals) {
    EXPECT_EQ(
        toJSON(std::vector{1.0, -0.0, 0.1, 19.99, -0.001, 100000.0, 0.30000000000000004, 1e16, 1e-7, 5e-324}),
        "[1.0,-0.0,0.1,19.99,-0.001,100000.0,0.30000000000000004,1e+16,1e-07,5e-324]");
    EXPECT_EQ(toJSON(0.1F), "0.1");
    std::mt19937_64 random(1); // NOLINT(cert-msc51-cpp)
    std::vector<double> reals;
    while (reals.size() < 20'000) {
        reals.push_back(static_cast<double>(random() >> (random() % 64)) / 1000);
        if (const auto real = std::bit_cast<double>(random()); std::isfinite(real))
            reals.push_back(real);
    }
    EXPECT_EQ(fromJSON<std::vector<double>>(toJSON(reals)), reals);
}

TEST(JSON, RejectsUnsupportedValues) {
    const double infinity = std::numeric_limits<double>::infinity();
    EXPECT_ERROR(unsupported, "a[1]: JSON cannot represent infinity",
                 std::ignore = toJSON(Dictionary{{"a", Array{1, infinity}}}));
    EXPECT_ERROR(unsupported, "lone surrogate", std::ignore = toJSON(String(std::u16string_view(u"\xD800"))));
    EXPECT_ERROR(unsupported, "only strings as dictionary keys", std::ignore = toJSON(Dictionary{{1, 2}}));
}

TEST(JSON, Indents) {
    EXPECT_EQ(toJSON(fromJSON<Id>(R"({"a":[1,{"b":":"}],"c":[],"d":{}})"), {.indent = 2}), R"({
  "a": [
    1,
    {
      "b": ":"
    }
  ],
  "c": [],
  "d": {}
})");
}

TEST(JSON, PropertyListReaderLimitsDepth) {
    const std::string deep = std::string(600, '[') + std::string(600, ']');
    EXPECT_ERROR(limitExceeded, "maxDepth", std::ignore = readPropertyList(Data(deep)));
    EXPECT_EQ(
        toJSON(readPropertyList(Data(deep), {.limits = {.maxDepth = 600}}), {.limits = {.maxDepth = 600}}),
        deep);
}

class JSONSkipper : public Object {
    CAROB_CLASS(JSONSkipper, Object)
};

TEST(JSONCorpus, PassesConformanceSuite) {
    const char* corpus = std::getenv("CAROB_CORPUS_DIR");
    if (!corpus || !std::filesystem::exists(corpus))
        GTEST_SKIP() << "no corpus";
    std::size_t count = 0;
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(std::filesystem::path(corpus) / "json")) {
        if (!file.is_regular_file())
            continue;
        SCOPED_TRACE(file.path().string());
        ++count;
        const Data bytes = Data::readFile(file.path());
        const std::string skipped = "{\"skipped\":" + std::string(bytes.view()) + "}";
        if (file.path().filename().string().contains("--n_")) {
            EXPECT_THROW(std::ignore = fromJSON<Id>(bytes), Error);
            EXPECT_THROW(std::ignore = fromJSONLenient<JSONSkipper>(skipped), Error);
        } else {
            const Id value = fromJSON<Id>(bytes);
            EXPECT_EQ(fromJSON<Id>(toJSON(value)), value);
            EXPECT_EQ(readPropertyList(writePropertyList(Array{value}, PropertyListFormat::json)),
                      Array{value});
            EXPECT_TRUE(fromJSON<JSONSkipper>(skipped));
        }
    }
    EXPECT_GT(count, 250U);
}

} // namespace json_tests
