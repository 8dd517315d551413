#include "Support/Errors.h"
#include "Support/PropertyLists.h"

#include <carob/Archiving/PropertyListLint.h>
#include <carob/Foundation/Unicode.h>

namespace property_list_editor_tests {

using namespace carob;
using namespace std::string_literals;
using enum PropertyListFormat;
using plists::read;
using plists::write;
using testing::HasSubstr;

using Editor = PropertyListEditor;

template <class Edit> std::string applyEdit(std::string_view text, Edit edit) {
    Editor editor{Data(text)};
    edit(editor);
    const Data result = editor.data();
    EXPECT_SAME(readPropertyList(result), editor.get());
    return std::string(result.view());
}

std::string applySet(std::string_view text, std::string_view path, const Id& value) {
    return applyEdit(text, [&](Editor& editor) { editor.set(path, value); });
}
std::string applyInsert(std::string_view text, std::string_view path, const Id& value) {
    return applyEdit(text, [&](Editor& editor) { editor.insert(path, value); });
}
std::string applyRemove(std::string_view text, std::string_view path) {
    return applyEdit(text, [&](Editor& editor) { editor.remove(path); });
}

TEST(PropertyListEditor, SettingChangesOnlyTheValuesBytes) {
    EXPECT_EQ(applySet("<dict>\r\n <!-- c --> <key>z</key><real>1.50</real> <key>a</key><true></true></dict>",
                       "a", 0.1),
              "<dict>\r\n <!-- c --> <key>z</key><real>1.50</real> <key>a</key><real>0.1</real></dict>");
    EXPECT_EQ(applySet("{ \"a\" : 1.50 ,\"b\":[ 1 , \"\\u0041\" ] }", "b.0", "x"),
              "{ \"a\" : 1.50 ,\"b\":[ \"x\" , \"\\u0041\" ] }");
    EXPECT_EQ(applySet("/* c */ 'a' = \"b\" ; // d", "a", "e"), "/* c */ 'a' = \"e\" ; // d");
    EXPECT_EQ(applySet("{a = B1 /* b */; }", "a", "C2"), "{a = C2; }");
    EXPECT_EQ(applySet("a;", "a", "b"), "a = b;");
    EXPECT_EQ(applySet("[1]", "0", 1.0), "[1.0]");
}

TEST(PropertyListEditor, SettingAnEqualValueChangesNothing) {
    const std::string text = "<array><integer>0x10</integer><string>&#65;</string></array>";
    EXPECT_EQ(applySet(text, "", Array{16, "A"}), text);
}

TEST(PropertyListEditor, PreservesDigitsOfUnchangedNumbers) {
    const std::string text = R"({"balance": 12345678901234567.25, "count": 1})";
    const MutableDictionary rounded = read(text).as<Dictionary>().mutableCopy();
    rounded.set("count", 2);
    Editor editor{Data(text)};
    editor.set("", rounded);
    EXPECT_EQ(editor.data().view(), R"({"balance": 12345678901234567.25, "count": 2})");
}

TEST(PropertyListEditor, NewEntriesMatchFormatting) {
    EXPECT_EQ(applySet("<dict>\r\n  <key>a</key>\r\n  <true/> <!-- c -->\r\n</dict>", "b&", Array{"x\ny"}),
              "<dict>\r\n  <key>a</key>\r\n  <true/> <!-- c -->\r\n  <key>b&amp;</key>\r\n  <array>\r\n"
              "    <string>x\ny</string>\r\n  </array>\r\n</dict>");
    EXPECT_EQ(applySet("{\n\t\"a\": 1\n}\n", "b", Array{2}), "{\n\t\"a\": 1,\n\t\"b\": [\n\t\t2\n\t]\n}\n");
    EXPECT_EQ(applySet("{\"a\":1}", "b", Array{2, 3}), "{\"a\":1,\"b\":[2,3]}");
    EXPECT_EQ(applySet("\"a\" = \"b\"; // c\n", "d", "e"), "\"a\" = \"b\"; // c\n\"d\" = \"e\";\n");
    EXPECT_EQ(applySet("// c", "d", "e"), "// c\n\"d\" = \"e\";");
    EXPECT_EQ(applySet("{a = b; }", "c", "d"), "{a = b; c = d; }");
    EXPECT_EQ(applyInsert("(\n\tA /* a */,\n)", "1", "B"), "(\n\tA /* a */,\n\tB,\n)");
    EXPECT_EQ(applyInsert("[1, 2]", "0", 0), "[0, 1, 2]");
    EXPECT_EQ(applyInsert("[1, 2]", "1", 0), "[1, 0, 2]");
    EXPECT_EQ(applyInsert("<array/>", "0", true), "<array>\n\t<true/>\n</array>");
    EXPECT_EQ(applyInsert("( // c\n)", "0", "a"), "( // c\n\ta,\n)");
}

TEST(PropertyListEditor, RemovesEntryAndSeparator) {
    EXPECT_EQ(applyRemove("<dict>\n\t<key>a</key>\n\t<true/>\n\t<!-- c -->\n</dict>", "a"),
              "<dict>\n\t<!-- c -->\n</dict>");
    EXPECT_EQ(applyRemove("{\n  \"a\": 1,\n  \"b\": 2\n}", "b"), "{\n  \"a\": 1\n}");
    EXPECT_EQ(applyRemove("[1, 2, 3]", "0"), "[2, 3]");
    EXPECT_EQ(applyRemove("[1, 2, 3]", "1"), "[1, 3]");
    EXPECT_EQ(applyRemove("[1, 2, 3]", "2"), "[1, 2]");
    EXPECT_EQ(applyRemove("(\n\tA /* a */,\n\tB /* b */,\n)", "0"), "(\n\tB /* b */,\n)");
    EXPECT_EQ(applyRemove("a = b;", "a"), "\n");
}

TEST(PropertyListEditor, ArrayChangesPreserveOtherComments) {
    EXPECT_EQ(applySet("(A /* a */, B /* b */, C /* c */,)", "", Array{"B", "C", "D"}),
              "(B /* b */, C /* c */, D,)");
}

TEST(PropertyListEditor, EditsDuplicateKeys) {
    EXPECT_EQ(applySet("a = 1; a = 2;", "a", "3"), "a = 1; a = 3;");
    EXPECT_EQ(applyRemove("{a = 1; b = 2; a = 3;}", "a"), "{b = 2;}");
}

TEST(PropertyListEditor, PathUsesLastDuplicateKey) {
    EXPECT_EQ(applySet(R"({"a": [0, {"b": 1}], "c": [0, {"b": 1}], "a": [0, {"b": 2}], "d": 3})", "a.1.b", 4),
              R"({"a": [0, {"b": 1}], "c": [0, {"b": 1}], "a": [0, {"b": 4}], "d": 3})");
}

TEST(PropertyListEditor, EnforcesMaxDepth) {
    Editor editor(Data("[[1]]"), {.maxDepth = 3});
    editor.set("0.0", Array{Id(Array{1})});
    EXPECT_ERROR(limitExceeded, "limit of 3", (void)editor.data());
}

TEST(PropertyListEditor, PreservesDetectedFormat) {
    for (const std::string& entry : {"\"\0\0\" = b;"s, "bplist00 = b;"s})
        EXPECT_EQ(applyRemove("a = b;\n" + entry, "a"), "/**/" + entry);
    EXPECT_EQ(applyRemove("{a = b;}", "a"), "{}");
}

TEST(PropertyListEditor, PreservesEncodingAndCompression) {
    EXPECT_EQ(applySet(encodeText("\uFEFFa = \"b\";\r\n", "UTF-16BE"), "a", "é"),
              encodeText("\uFEFFa = \"é\";\r\n", "UTF-16BE"));
    EXPECT_EQ(applySet("\uFEFF[1]", "0", 2), "\uFEFF[2]");
    const std::string latin1 = "<?xml encoding='ISO-8859-1'?><array><string>\xE9</string>";
    EXPECT_EQ(applySet(latin1 + "<true/></array>", "1", "€"), latin1 + "<string>&#8364;</string></array>");
    EXPECT_EQ(applySet(compress(Data("[ 1 ]")).view(), "0", 2), compress(Data("[ 2 ]")).view());
    EXPECT_EQ(applySet(write(Array{1, Set{2}}, binary), "0", 3), write(Array{3, Set{2}}, binary));
}

TEST(PropertyListEditor, DoesNotMutateSharedValues) {
    const Dictionary shared{{"list", Array{1}}};
    Editor editor(writePropertyList(Dictionary{{"a", shared}, {"b", shared}}));
    const Id oldRoot = editor.get();
    editor.append("a.list", 2);
    const Id oldChild = editor.get("a");
    editor.merge("", Dictionary{{"a", Dictionary{{"new", true}}}});
    EXPECT_EQ(oldRoot, (Dictionary{{"a", shared}, {"b", shared}}));
    EXPECT_EQ(oldChild, (Dictionary{{"list", Array{1, 2}}}));
    EXPECT_EQ(readPropertyList(editor.data()),
              (Dictionary{{"a", Dictionary{{"list", Array{1, 2}}, {"new", true}}}, {"b", shared}}));
}

TEST(PropertyListEditor, SupportsKeysWithDots) {
    EXPECT_EQ(applySet("{\"a.b\": 1, \"-x\": 2}", "a\\.b", 3), "{\"a.b\": 3, \"-x\": 2}");
    EXPECT_EQ(applySet("{\"0\": 1}", "0", 3), "{\"0\": 3}");
}

TEST(PropertyListEditor, MergingDescendsIntoDictionaries) {
    const Dictionary other{{"a", Dictionary{{"c", 3}}}, {"d", Array{5}}};
    EXPECT_EQ(applyEdit("{\"a\": {\"b\": 1}, \"d\": [4]}", [&](Editor& editor) { editor.merge("", other); }),
              "{\"a\": {\"b\": 1, \"c\": 3}, \"d\": [5]}");
}

TEST(PropertyListEditor, RejectedEditChangesNothing) {
    const Data file("{a = (b); c = d;}");
    Editor editor(file);
    EXPECT_ERROR(undefinedKey, "x: no such key", editor.set("x.y", "z"));
    EXPECT_ERROR(undefinedKey, "x: no such key", editor.remove("x"));
    EXPECT_ERROR(outOfRange, "a.1: the array has 1", editor.set("a.1", "z"));
    EXPECT_ERROR(outOfRange, "a.2", editor.insert("a.2", "z"));
    EXPECT_ERROR(invalidArgument, "c: the key already exists", editor.insert("c", "z"));
    EXPECT_ERROR(typeMismatch, "c: expected an array", editor.append("c", "z"));
    EXPECT_ERROR(typeMismatch, "c: expected", editor.set("c.e", "z"));
    EXPECT_ERROR(typeMismatch, "a: expected a dictionary", editor.merge("a", Dictionary{}));
    EXPECT_TRUE(editor.get("c.e").isNil());
    EXPECT_EQ(editor.data(), file);
    editor.set("a.0", 1);
    EXPECT_ERROR(unsupported, "a[0]: an OpenStep", (void)editor.data());
}

TEST(PropertyListEditor, ParsesTypedValues) {
    using enum PropertyListType;
    EXPECT_SAME(parsePropertyListValue("YES", boolean), true);
    EXPECT_SAME(parsePropertyListValue("-0x2A", integer), -42);
    EXPECT_SAME(parsePropertyListValue("2", real), 2.0);
    EXPECT_SAME(parsePropertyListValue(" 2", string), " 2");
    EXPECT_SAME(parsePropertyListValue("2001-01-01", date), Date());
    EXPECT_SAME(parsePropertyListValue("YQ==", data), Data("a"));
    EXPECT_SAME(parsePropertyListValue("[1]", set), Set{1});
    EXPECT_ERROR(typeMismatch, "\"1.5\" is not a value of type integer",
                 (void)parsePropertyListValue("1.5", integer));
    EXPECT_ERROR(typeMismatch, "bool", (void)parsePropertyListValue("maybe", boolean));
    EXPECT_ERROR(typeMismatch, "real", (void)parsePropertyListValue("1e999", real));
    EXPECT_ERROR(typeMismatch, "array", (void)parsePropertyListValue("{}", array));
}

std::vector<std::string> lint(std::string_view text) {
    std::vector<std::string> messages;
    for (const Error& error : lintPropertyList(Data(text)))
        messages.emplace_back(error.what());
    return messages;
}

using testing::ElementsAre;

TEST(PropertyListLint, ReportsDuplicateKeys) {
    EXPECT_THAT(lint("{x = ({a = 1;\n a = 2; a = 3;}); a = 4;}"),
                ElementsAre("line 2, column 2: x[0]: duplicate key \"a\"",
                            "line 2, column 9: x[0]: duplicate key \"a\""));
    EXPECT_THAT(lint("<dict><key>a</key><true/><key>a</key><true/></dict>"),
                ElementsAre("line 1, column 26: duplicate key \"a\""));
    EXPECT_THAT(lint("{\"a\":1,\"\\u0061\":2}"), ElementsAre("line 1, column 8: duplicate key \"a\""));
    EXPECT_THAT(lint(plists::makeBinaryFile({"\xD2\1\1\1\1", "Qa"})),
                ElementsAre("byte 13: duplicate key \"a\""));
}

TEST(PropertyListLint, FindsDanglingUidsInArchivesOnly) {
    const Dictionary top{{"root", make<Uid>(2)}};
    for (const auto format : {binary, xml}) {
        EXPECT_THAT(
            lint(write(Dictionary{{"$top", top}, {"$objects", Array{"$null", make<Uid>(1)}}}, format)),
            ElementsAre(HasSubstr("dangling UID 2: the archive has 2 objects")));
        EXPECT_THAT(lint(write(top, format)), ElementsAre());
    }
}

TEST(PropertyListLint, ReportsAppleIncompatibilities) {
    const std::string text = "<array><data/><integer>1 </integer></array>";
    EXPECT_SAME(read(text), (Array{Data(), 1}));
    EXPECT_THAT(lint(text), ElementsAre(HasSubstr("<data/>"), HasSubstr("space")));
    EXPECT_SAME(read("<plist>\n</plist>"), Null());
    EXPECT_THAT(lint("<plist>\n</plist>"), ElementsAre(HasSubstr("contains no value")));
}

TEST(PropertyListLint, ReportsFatalErrorLast) {
    EXPECT_THAT(lint("a; a; }"), ElementsAre(HasSubstr("duplicate"), HasSubstr("column 7: expected a key")));
    std::string many;
    for (int i = 0; i < 1003; ++i)
        many += "a;";
    EXPECT_EQ(lint(many).back(), "2 more errors are not listed");
}

} // namespace property_list_editor_tests
