#include "Support/Errors.h"
#include "Support/PropertyLists.h"

#include <carob/Foundation/Unicode.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <random>

#include <unistd.h>

namespace property_list_tests {

using namespace carob;
using namespace std::string_literals;
using enum PropertyListFormat;
using plists::read;
using plists::roundTrip;
using plists::write;
using testing::HasSubstr;

std::string wrapInPlist(const std::string& body) {
    return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST "
           "1.0//EN\" "
           "\"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n<plist version=\"1.0\">\n" +
           body + "\n</plist>\n";
}

TEST(PropertyList, IntegersKeepTheirValueAndSign) {
    const Array numbers{
        0,         -65, 255, 256, 65536, std::int64_t{1} << 32, INT64_MIN, INT64_MAX, std::uint64_t{1} << 63,
        UINT64_MAX};
    for (const auto format : {binary, xml, json})
        EXPECT_SAME(roundTrip(numbers, format), numbers);
    EXPECT_THAT(write(UINT64_MAX, xml), HasSubstr("<integer>18446744073709551615</integer>"));
}

TEST(PropertyList, RealsAreExact) {
    const Array reals{0.1234567890123, 1700000000.25, 1e21, 1.0, -0.0, 5e-324, 1.7976931348623157e308};
    for (const auto format : {binary, xml})
        EXPECT_SAME(roundTrip(reals, format), reals);
    EXPECT_THAT(write(reals, xml), HasSubstr("<real>1700000000.25</real>"));
}

TEST(PropertyList, XMLRealsMatchPrintf) {
    std::vector<double> values;
    for (int exponent = -6; exponent <= 18; ++exponent)
        for (const double target : {0.0, 1.0, 2.0})
            values.push_back(std::nextafter(std::pow(10.0, exponent), target * std::pow(10.0, exponent)));
    std::mt19937_64 generator(1);
    for (int exponent = -16; exponent <= 60; ++exponent) {
        values.push_back(std::ldexp(1.0, exponent));
        // A short significand often lies exactly between two decimals of 17 digits.
        for (unsigned bitCount = 1; bitCount <= 53; ++bitCount)
            values.push_back(-std::ldexp(static_cast<double>(generator() >> (64 - bitCount) | 1U),
                                         exponent - static_cast<int>(bitCount)));
    }
    for (const double value : values) {
        std::array<char, 64> expected{};
        std::snprintf(expected.data(), expected.size(), "<real>%.17g</real>", value);
        ASSERT_TRUE(write(value, xml).contains(expected.data())) << expected.data();
    }
}

TEST(PropertyList, XMLEscapesAtEveryOffset) {
    const std::pair<std::string, std::string> escapes[] = {
        {"<", "&lt;"},        {">", "&gt;"},        {"&", "&amp;"},   {"\r", "&#13;"}, {"\uFFFF", "&#65535;"},
        {"\uFF21", "\uFF21"}, {"\uD55C", "\uD55C"}, {"\t\n", "\t\n"}, {"", ""}};
    for (const auto& [character, escaped] : escapes)
        for (std::size_t prefixSize = 0; prefixSize <= 33; ++prefixSize)
            for (const std::size_t suffixSize : {0U, 1U, 3U, 7U, 16U}) {
                const std::string prefix(prefixSize, 'p');
                const std::string suffix(suffixSize, 's');
                ASSERT_TRUE(write(prefix + character + suffix, xml)
                                .contains("<string>" + prefix + escaped + suffix + "</string>"))
                    << prefix << escaped << suffix;
            }
}

TEST(PropertyList, XMLDataMayBreakAtEveryOffset) {
    const std::string digits = "AAECAwQFBgcICQoLDA0OD/v/vw==";
    const Data bytes("\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\xFB\xFF\xBF"s);
    EXPECT_EQ(bytes.base64(), digits);
    for (std::size_t offset = 0; offset <= digits.size(); ++offset) {
        EXPECT_SAME(read("<data>" + std::string(digits).insert(offset, "\n\t") + "</data>"), bytes);
        const Data prefix = bytes.slice({0, std::min(offset, bytes.size())});
        EXPECT_SAME(roundTrip(prefix, xml), prefix);
    }
    EXPECT_SAME(read("<data>QQ==QkM=REVG</data>"), Data("ABCDEF"));
}

TEST(PropertyList, DictionariesWithSimilarKeysStayDistinct) {
    const MutableArray records;
    for (const int keyCount : {1, 3, 8, 9, 64, 65})
        for (const int replacedIndex : {-1, -1, 0, 1, 1, -1}) {
            const MutableDictionary record;
            for (int i = 0; i < keyCount; ++i)
                record.set((i == replacedIndex ? "other"
                            : i % 2 == 0       ? "k"
                                               : "a long key ") +
                               std::to_string(i),
                           records.size());
            records.append(record);
        }
    for (const auto format : {binary, xml, json}) {
        const Id decoded = roundTrip(records, format);
        EXPECT_SAME(decoded, records);
        EXPECT_TRUE(records == decoded.as<Array>() && decoded.as<Array>() == records)
            << nameOf(format); // Looks up each key.
    }
    const Array repeated{Dictionary{{"a", "2"}}, Dictionary{{"a", "4"}}, Dictionary{{"a", "5"}}};
    EXPECT_SAME(read("({a = 1; a = 2;}, {a = 3; a = 4;}, {a = 5;})"), repeated);
    EXPECT_SAME(
        read(plists::makeBinaryFile({"\xA2\1\2", "\xD2\3\3\4\5", "\xD2\3\3\5\4", "Qa", "\x09", "\x08"})),
        (Array{Dictionary{{"a", true}}, Dictionary{{"a", false}}}));
}

TEST(PropertyList, NonFiniteRealsRoundTripExceptInJSON) {
    const double infinity = std::numeric_limits<double>::infinity();
    const Id value = read("<array><real>NaN</real><real>inf</real><real>-Infinity</real><real>1e999</real>"
                          "<real>1e-999</real></array>");
    EXPECT_SAME(value, (Array{std::nan(""), infinity, -infinity, infinity, 0.0}));
    for (const auto format : {binary, xml})
        EXPECT_SAME(roundTrip(value, format), value);
    EXPECT_ERROR(unsupported, "[0]", write(value, json));
}

TEST(PropertyList, TextBeyondASCIIIsUTF16InBinary) {
    EXPECT_THAT(write("Zoë 🎈", binary), HasSubstr("\x66\0Z\0o\0\xEB\0 \xD8\x3C\xDF\x88"s));
    EXPECT_THAT(write("Zoë 🎈", xml), HasSubstr("<string>Zoë 🎈</string>"));
}

TEST(PropertyList, ControlsAndLoneSurrogatesRoundTrip) {
    const Dictionary value{{"k\r", "a\x01\r\n\t\0<&>]]>\"\\"s}, {"half", String(u"x\xD83Cy")}};
    for (const auto format : {binary, xml, json, openStep, strings})
        EXPECT_SAME(roundTrip(value, format), value);
    EXPECT_THAT(write("\x01\r", xml), HasSubstr("<string>&#1;&#13;</string>"));
}

TEST(PropertyList, ParsesDatesOfAnyYear) {
    const Id past = read("<date>0000-12-30T00:00:00Z</date>");
    EXPECT_EQ(past.as<Date>().referenceSeconds(), -63114076800.0);
    EXPECT_EQ(write(past, xml), wrapInPlist("<date>0000-12-30T00:00:00Z</date>"));
    for (const double seconds : {-1e12, 1e12, 0.25, -1e-20, 7e8 + 1e-6})
        EXPECT_EQ(roundTrip(Date::fromReferenceSeconds(seconds), xml).as<Date>().referenceSeconds(), seconds);
    EXPECT_SAME(read("<date>2000-13-32T00:00:00Z</date>"), Date::parseISO8601("2001-02-01"));
    EXPECT_ERROR(syntax, "line 1, column 1: \"soon\" is not a date", read("<date>soon</date>"));
    EXPECT_ERROR(unsupported, "far", write(Date::fromReferenceSeconds(1e300), xml));
}

TEST(PropertyList, IgnoresStaleDateFraction) {
    std::string text = write(Date::fromReferenceSeconds(0.5), xml);
    text.replace(text.find("2001"), 4, "2002");
    EXPECT_SAME(read(text), Date::parseISO8601("2002-01-01"));
}

TEST(PropertyList, ResolvesDuplicateKeysByFormat) {
    EXPECT_SAME(read("<dict><key>a</key><true/><key>a</key><false/></dict>"), (Dictionary{{"a", false}}));
    EXPECT_SAME(read("{a = 1; a = 2;}"), (Dictionary{{"a", "2"}}));
    EXPECT_SAME(read(plists::makeBinaryFile({"\xD2\1\1\2\3", "Qa", "\x09", "\x08"})),
                (Dictionary{{"a", true}}));
    EXPECT_SAME(read(plists::makeBinaryFile({"\xD3\1\1\4\2\3\2", "Qa", "\xA1\3", "\x08", "Qb"})),
                (Dictionary{{"a", Array{false}}, {"b", Array{false}}}));
}

TEST(PropertyList, UidsAreDictionariesInXML) {
    const std::string text = write(roundTrip(make<Uid>(300), binary), xml);
    EXPECT_EQ(text, wrapInPlist("<dict>\n\t<key>CF$UID</key>\n\t<integer>300</integer>\n</dict>"));
    EXPECT_THAT(write(read(text), binary), HasSubstr("bplist00\x81\x01\x2C"));
    EXPECT_TRUE(read("<dict><key>CF$UID</key><integer>4294967296</integer></dict>").is<Dictionary>());
    EXPECT_TRUE(
        read("<dict><key>CF$UID</key><integer>1</integer><key>b</key><true/></dict>").is<Dictionary>());
}

TEST(PropertyList, WritesApplesXMLLayout) {
    const Dictionary value{
        {"b", Array{1, 0.1, true, "", Array{}}}, {"a", Data(std::string(52, 'x'))}, {"c", Dictionary{}}};
    std::string line;
    for (int i = 0; i < 17; ++i)
        line += "eHh4";
    EXPECT_EQ(
        write(value, xml, {.sortKeys = true}),
        wrapInPlist("<dict>\n\t<key>a</key>\n\t<data>\n\t" + line +
                    "\n\teA==\n\t</data>\n\t<key>b</key>\n\t<array>\n"
                    "\t\t<integer>1</integer>\n\t\t<real>0.10000000000000001</real>\n\t\t<true/>\n"
                    "\t\t<string></string>\n\t\t<array/>\n\t</array>\n\t<key>c</key>\n\t<dict/>\n</dict>"));
    EXPECT_EQ(roundTrip(value, xml).as<Dictionary>().keys(), (Array{"b", "a", "c"}));
}

TEST(PropertyList, ReadsApplesXMLDialect) {
    const std::pair<std::string, Id> cases[] = {
        {"<plist><dict><!-- x --><key>a</key><?p?><!-- y --><true></true></dict></plist><!-- z -->",
         Dictionary{{"a", true}}},
        {"\n\n<?xml version='1.0'?><plist version=1.0><string a=b> x\r\n</string ></plist >", " x\r\n"},
        {"<string>a<![CDATA[<&>]]>&lt;&#x1F388;&#0;&#xD83C;&#xDF88;</string>", "a<&><🎈\0🎈"s},
        {"<array><key>k</key><string/><dict/><data></data></array>", Array{"k", "", Dictionary{}, Data()}},
        {"<array><integer> - 0x1F</integer><integer>+010</integer><real> +.5</real></array>",
         Array{-31, 10, 0.5}},
        {"<data> Y Q=\n= Yg== </data>", Data("ab")},
        {"<?xml version=\"1.0\" encoding=\"windows-1252\"?><string>\x80</string>", "€"},
        {"<!-- \xFF --><true/>", true},
    };
    for (const auto& [text, value] : cases)
        EXPECT_SAME(read(text), value) << text;
}

TEST(PropertyList, SyntaxErrorsHaveLocations) {
    const std::pair<const char*, const char*> cases[] = {
        {"", "empty"},
        {"<true/>\n x", "line 2, column 2: text follows the root value"},
        {"<plist><true/><true/></plist>", "column 15: <plist> contains more"},
        {"<plist/>", "contains no value"},
        {"<plist><true/>", "expected </plist>"},
        {"<dict><key>a</key></dict>", "\"a\" has no value"},
        {"<dict><true/></dict>", "expected <key>"},
        {"<plist>\n<array>\n<true/>", "ends inside the container from line 2"},
        {"<array></dict>", "expected </array>"},
        {"<Dict/>", "\"Dict\" is not an element"},
        {"<string>a & b</string>", "column 11: unknown entity"},
        {"<string>&#x110000;</string>", "invalid character reference"},
        {"<string>a<b/></string>", "expected </string>"},
        {"<integer>18446744073709551616</integer>", "not an integer"},
        {"<integer>-9223372036854775809</integer>", "not an integer"},
        {"<integer/>", "not an integer"},
        {"<real>1,5</real>", "not a real"},
        {"<data>YWJjZ</data>", "truncated"},
        {"<!DOCTYPE a [<!ENTITY b 'c'>]><true/>", "DOCTYPE"},
        {"\"a\" = \"b\";\n# c\n\"d\" = \"e\";", "line 2, column 1: expected a key"},
        {"\"a\" = \"b\"\n\"d\" = \"e\";", "line 1, column 10: expected ;"},
        {"a = \"b;", "column 5: a string is not closed"},
        {"a = b; /* c", "a comment is not closed"},
        {"// c\n{\"a\": 1}", "line 1, column 1: JSON has no comments"},
        {"\n/* c */ [1]", "line 2, column 1: JSON has no comments"},
        {"{\n  // c\n  \"a\": 1}", "line 2, column 3: JSON has no comments"},
        {"{\"a\" /* c */ : 1}", "line 1, column 6: JSON has no comments"},
        {"{\"a\": \"//\", // 5\" wide\n\"b\": 1}", "line 1, column 13: JSON has no comments"},
        {"[1/* c */]", "line 1, column 3: JSON has no comments"},
        {"[true// c\n]", "line 1, column 6: JSON has no comments"},
        {"{\"a\": 1} // c", "line 1, column 10: JSON has no comments"},
        {"{\"a\": \"b, \"c\": \"http://d\"}", "a string is never closed"},
        {"{a: 1}", "keys only in double quotes"},
        {"{a = [1];}", "array starts with ("},
        {"(a b)", "expected , or )"},
        {"(a) b", "text follows"},
        {"(<0 f>)", "hexadecimal"},
    };
    for (const auto& [text, message] : cases)
        EXPECT_ERROR(syntax, message, read(text));
    EXPECT_ERROR(invalidEncoding, "column 10", read("<string>a\xE9</string>"));
    EXPECT_ERROR(invalidEncoding, "column 6", read("a = \"\xE9\";"));
    EXPECT_ERROR(invalidEncoding, "unknown encoding", read("<?xml encoding='none'?><true/>"));
}

TEST(PropertyList, ReadsOpenStepAndStrings) {
    EXPECT_SAME(read("/* c */ \"a\" = \"b\";"), (Dictionary{{"a", "b"}}));
    EXPECT_SAME(read("// only a comment"), Dictionary{});
    EXPECT_SAME(read("{k; a//b = (1, 'x',); d = <0fAb 12>;}"),
                (Dictionary{{"k", "k"}, {"a//b", Array{"1", "x"}}, {"d", Data("\x0F\xAB\x12")}}));
    EXPECT_SAME(read(R"(("\a\b\f\n\r\t\v\101\200\375\Ue9\UD83C\UDF88\u\""))"),
                Array{"\a\b\f\n\r\t\vA\u00A0ÿé🎈u\""});
}

TEST(PropertyList, WritesOpenStepAndStrings) {
    const Dictionary value{{"a", Array{"b c", "//", Data("abcde")}}, {"e", Dictionary{}}};
    EXPECT_EQ(
        write(value, openStep),
        "// !$*UTF8*$!\n{\n\ta = (\n\t\t\"b c\",\n\t\t\"//\",\n\t\t<61626364 65>,\n\t);\n\te = {};\n}\n");
    EXPECT_EQ(write(Dictionary{{"a", "é\n"}, {"b", "c"}}, strings), "\"a\" = \"é\\n\";\n\"b\" = \"c\";\n");
    EXPECT_SAME(roundTrip(Dictionary{}, strings), Dictionary{});
    EXPECT_ERROR(unsupported, "must be a dictionary", write(Array{}, strings));
}

TEST(PropertyList, DetectsFormat) {
    const std::pair<const char*, PropertyListFormat> cases[] = {
        {"{}", json},       {" [1]", json},      {"{\"a\" : 1}", json},
        {"42", json},       {"\"a\"", json},     {"{\"a\" = 1;}", openStep},
        {"<0f>", openStep}, {"1.2.3", openStep}, {"\"\\U41\"", openStep},
        {"(S)", openStep},  {"x = y;", strings}, {"\"a\";", strings},
        {"<dict/>", xml}};
    for (const auto& [text, format] : cases)
        EXPECT_EQ(readPropertyListContents(Data(text)).format, format) << text;
}

TEST(PropertyList, OnlyStringsFilesMayBeEmpty) {
    const std::string path =
        std::filesystem::temp_directory_path() / ("carob-empty-" + std::to_string(getpid()));
    Data().writeFile(path);
    EXPECT_ERROR(syntax, "empty", (void)readPropertyList(readPropertyListBytes(path)));
    std::filesystem::rename(path, path + ".strings");
    EXPECT_SAME(readPropertyList(readPropertyListBytes(path + ".strings")), Dictionary{});
    std::filesystem::remove(path + ".strings");
}

TEST(PropertyList, IdentifiesForeignFormats) {
    EXPECT_ERROR(syntax, "typedstream", read("\x04\x0Bstreamtyped\x81"));
    EXPECT_ERROR(syntax, "NIBArchive", read("NIBArchive\x01\0\0\0"s));
    EXPECT_ERROR(unsupported, "zip", read("PK\x03\x04"));
    EXPECT_ERROR(unsupported, "SQLite", read("SQLite format 3\0"s));
    EXPECT_ERROR(invalidEncoding, "UTF-16", read(encodeText("a = b;", "UTF-16LE")));
}

TEST(PropertyList, ReadsAnyEncodingAndLineEnding) {
    const Dictionary value{{"é", "🎈"}};
    for (const auto format : {xml, json, openStep, strings}) {
        const std::string clean = write(value, format);
        std::string windows = "\r\n\r\n";
        for (const char c : clean.substr(0, clean.size() - 1))
            windows += c == '\n' ? "\r\n" : std::string(1, c);
        EXPECT_SAME(read(windows), value);
        for (const char* encoding : {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
            EXPECT_SAME(read(encodeText("\uFEFF" + clean, encoding)), value) << encoding;
    }
}

TEST(PropertyList, BinarySupportsSetsNullAndNonStringKeys) {
    const Dictionary value{{"s", Set{"a", 1}}, {"n", Null()}, {7, 1.5F}, {Data("k"), true}};
    const Id decoded = roundTrip(value, binary);
    EXPECT_SAME(decoded, value);
    EXPECT_EQ(decoded.as<Dictionary>()[7].as<Number>().kind(), Number::Kind::float32);
}

TEST(PropertyList, UnsupportedValueErrorHasKeyPath) {
    const auto nested = [](const Id& value) {
        return Dictionary{{"a", Array{"x", Dictionary{{"b", value}}}}};
    };
    EXPECT_ERROR(unsupported, "a[1].b: an XML property list cannot hold null", write(nested(Null()), xml));
    EXPECT_ERROR(unsupported, "a[1].b: an XML property list cannot hold a set", write(nested(Set{1}), xml));
    EXPECT_ERROR(unsupported, "a\\.b: an XML", write(Dictionary{{"a.b", Null()}}, xml));
    EXPECT_ERROR(unsupported, "a[1].b.7: ", write(nested(Dictionary{{7, 1}}), xml));
    EXPECT_ERROR(unsupported, "a[1].b: an OpenStep", write(nested(1), openStep));
    EXPECT_ERROR(unsupported, "a[1].b: a property list cannot hold an object",
                 write(nested(make<Object>()), binary));
}

TEST(PropertyList, LossyWritingConvertsValues) {
    const Dictionary value{{1, Set{2.5}}, {"n", Null()}, {"t", true}, {"d", Date()}};
    EXPECT_SAME(read(write(value, xml, {.lossy = true})),
                (Dictionary{{"1", Array{2.5}}, {"n", ""}, {"t", true}, {"d", Date()}}));
    EXPECT_SAME(read(write(value, openStep, {.lossy = true})),
                (Dictionary{{"1", Array{"2.5"}}, {"n", ""}, {"t", "YES"}, {"d", "2001-01-01T00:00:00Z"}}));
}

TEST(PropertyList, SupportsMutableValues) {
    const MutableDictionary entries{{"gone", 1}, {"text", MutableString("a long string")}};
    entries.remove("gone");
    EXPECT_SAME(roundTrip(entries, xml), (Dictionary{{"text", "a long string"}}));

    const auto twice =
        read(plists::makeBinaryFile({"\xA2\1\1", "\xA0"}), {.mutableContainers = true}).as<MutableArray>();
    twice[0].as<MutableArray>().append(1);
    EXPECT_SAME(twice, (Array{Array{1}, Array{}}));
}

TEST(PropertyList, BinaryReferencesWidenWithTheObjectCount) {
    for (const auto& [objects, width] : {std::pair{255, 1}, {256, 2}, {65535, 2}, {65536, 4}}) {
        const MutableArray numbers;
        for (int i = 1; i < objects; ++i)
            numbers.append(i);
        const std::string file = write(numbers, binary);
        EXPECT_EQ(file[file.size() - 25], width);
        EXPECT_TRUE(isEqual(read(file), numbers));
    }
}

TEST(PropertyList, BinaryMergesEqualScalarsOfOneTypeOnly) {
    const std::string text(100, 'x');
    const Array value{text, text, Data(text), 1, 1.0, true, 1};
    EXPECT_LT(write(value, binary).size(), 300U);
    EXPECT_SAME(roundTrip(value, binary), value);
}

TEST(PropertyList, ReadsAnyOffsetWidth) {
    for (const unsigned width : {1U, 3U, 8U})
        EXPECT_SAME(read(plists::makeBinaryFile({"\xA2\1\2", "Q\xE9", "\x87\0\0\0\0\0\0\0\5"s}, width)),
                    (Array{"é", make<Uid>(5)}));
}

TEST(PropertyList, BinaryErrorsHaveOffsets) {
    using plists::makeBinaryFile;
    EXPECT_ERROR(syntax, "byte 8: unknown object marker 0x70", read(makeBinaryFile({"\x70"})));
    EXPECT_ERROR(syntax, "byte 9: object reference 1 is out of range", read(makeBinaryFile({"\xA1\1"})));
    EXPECT_ERROR(syntax, "runs past", read(makeBinaryFile({"Sab"})));
    EXPECT_ERROR(syntax, "key is a container", read(makeBinaryFile({"\xD1\1\2", "\xA0", "\x09"})));
    EXPECT_ERROR(syntax, "UID", read(makeBinaryFile({"\x84\1\0\0\0\0"s})));
    EXPECT_ERROR(syntax, "outside", read(makeBinaryFile({"\x14" + std::string(16, '\1')})));
    const std::string completeFile = write(Dictionary{{"key", Array{1, "two"}}}, binary);
    for (std::size_t size = 8; size < completeFile.size(); ++size)
        EXPECT_ERROR(syntax, "truncated", read(completeFile.substr(0, size)));
}

} // namespace property_list_tests
