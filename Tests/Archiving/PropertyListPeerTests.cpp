#include "Support/Errors.h"
#include "Support/PropertyLists.h"

#include <carob/Foundation/KeyValueCoding.h>

#include <clocale>
#include <cstdlib>
#include <filesystem>

namespace property_list_peer_tests {

using namespace carob;
using namespace std::string_literals;
using enum PropertyListFormat;
using plists::read;
using plists::write;
using testing::HasSubstr;

namespace fs = std::filesystem;

/// Runs peers in a temporary directory.
class PropertyListPeer : public testing::Test {
protected:
    PropertyListPeer() {
        std::string pattern = fs::temp_directory_path() / "carob-plist-XXXXXX";
        directory = mkdtemp(pattern.data());
    }
    ~PropertyListPeer() override { fs::remove_all(directory); }

    bool runCommand(const std::string& command) {
        return std::system(("cd '" + directory.string() + "' && " + command).c_str()) == 0;
    }
    bool runPython(const std::string& program) {
        saveFile("program.py", program);
        return runCommand("python3 program.py");
    }
    void saveFile(const std::string& name, std::string_view bytes) {
        Data(bytes).writeFile(directory / name);
    }
    Id loadFile(const std::string& name) { return readPropertyList(Data::readFile(directory / name)); }

    static Dictionary makeSample() {
        return {{"text", "Zoë 🎈 <&>"},
                {"numbers", Array{-65, 1, 1.0, true, 0.1234567890123, INT64_MIN, UINT64_MAX}},
                {"date", Date::parseISO8601("2024-02-29T13:05:09Z")},
                {"data", Data(std::string(100, '\xFF'))},
                {"empty", Array{"", Array{}, Dictionary{}}}};
    }

    fs::path directory;
};

TEST_F(PropertyListPeer, PlistlibAgreesInBothDirections) {
    saveFile("ours.binary", write(makeSample(), binary));
    saveFile("ours.xml", write(makeSample(), xml));
    saveFile("fraction.gz", write(Date::fromReferenceSeconds(1.5), xml, {.compression = Compression::gzip}));
    ASSERT_TRUE(runPython(R"(
import datetime, gzip, plistlib, zlib
value = {"text": "Zoë 🎈 <&>", "numbers": [-65, 1, 1.0, True, 0.1234567890123, -2**63, 2**64 - 1],
         "date": datetime.datetime(2024, 2, 29, 13, 5, 9), "data": b"\xff" * 100, "empty": ["", [], {}]}
for name, fmt in ("binary", plistlib.FMT_BINARY), ("xml", plistlib.FMT_XML):
    assert repr(plistlib.load(open("ours." + name, "rb"))) == repr(value)
    open("theirs." + name, "wb").write(plistlib.dumps(value, fmt=fmt))
assert plistlib.load(gzip.open("fraction.gz")) == datetime.datetime(2001, 1, 1, 0, 0, 1)
deflater = zlib.compressobj(wbits=10)
open("theirs.z", "wb").write(deflater.compress(plistlib.dumps(value)) + deflater.flush())
)"));
    for (const char* name : {"theirs.binary", "theirs.xml", "theirs.z"})
        EXPECT_SAME(loadFile(name), makeSample());
}

TEST_F(PropertyListPeer, PlistutilAgreesInBothDirections) {
    if (!runCommand("command -v plistutil >/dev/null"))
        GTEST_SKIP() << "plistutil is not installed";
    for (const auto format : {binary, xml}) {
        // Version 2.2 writes a UID in XML, but does not read one.
        const Array value{makeSample(), format == binary ? Id(make<Uid>(7)) : Id(7)};
        saveFile("ours", write(value, format));
        ASSERT_TRUE(runCommand("rm -f theirs && plistutil -i ours -o theirs"));
        EXPECT_NE(readPropertyListContents(Data::readFile(directory / "theirs")).format, format);
        EXPECT_SAME(loadFile("theirs"), value);
    }
    saveFile("ours", write(Array{Date::fromReferenceSeconds(1.5), 2}, xml));
    ASSERT_TRUE(runCommand("plistutil -i ours -o theirs"));
    EXPECT_SAME(loadFile("theirs"), (Array{Date::fromReferenceSeconds(1), 2}));
}

TEST_F(PropertyListPeer, RealsIgnoreLocale) {
    if (!runCommand("localedef -i de_DE -f ISO-8859-1 ./comma"))
        GTEST_SKIP() << "the locale sources are not installed";
    setenv("LOCPATH", directory.c_str(), 1);
    const std::string previous = std::setlocale(LC_NUMERIC, nullptr);
    std::setlocale(LC_NUMERIC, "comma");
    unsetenv("LOCPATH");
    ASSERT_EQ(std::to_string(1.5), "1,500000");
    const Array reals{0.1234567890123, 1700000000.25, 1e21};
    EXPECT_THAT(write(reals, xml), HasSubstr("<real>1700000000.25</real>"));
    for (const auto format : {xml, json})
        EXPECT_SAME(read(write(reals, format)), reals);
    std::setlocale(LC_NUMERIC, previous.c_str());
}

class PropertyListCorpus : public PropertyListPeer {
protected:
    void SetUp() override {
        const char* path = std::getenv("CAROB_CORPUS_DIR");
        if (!path || !fs::is_directory(path))
            GTEST_SKIP() << "the corpus is absent";
        corpus = fs::absolute(path);
    }

    [[nodiscard]] std::vector<fs::path> listFiles(std::initializer_list<const char*> directories) const {
        std::vector<fs::path> paths;
        for (const char* name : directories)
            for (const fs::directory_entry& entry : fs::directory_iterator(corpus / name))
                if (entry.is_regular_file() && entry.path().extension() != ".tsv" &&
                    !entry.path().string().ends_with(".expected.plist"))
                    paths.push_back(entry.path());
        EXPECT_FALSE(paths.empty());
        return paths;
    }

    fs::path corpus;
};

TEST_F(PropertyListCorpus, MatchesPlistlib) {
    std::string list;
    for (const fs::path& path : listFiles({"plists"})) {
        list += path.string() + "\n";
        saveFile(path.filename(), write(loadFile(path), binary));
    }
    saveFile("list", list);
    EXPECT_TRUE(runPython(R"(
import os, plistlib
def with_uids(value):
    if isinstance(value, dict):
        if list(value) == ["CF$UID"]:
            return plistlib.UID(value["CF$UID"])
        return {key: with_uids(item) for key, item in value.items()}
    return [with_uids(item) for item in value] if isinstance(value, list) else value
for path in open("list").read().splitlines():
    ours = plistlib.load(open(os.path.basename(path), "rb"))
    assert repr(ours) == repr(with_uids(plistlib.load(open(path, "rb")))), path
)"));
}

TEST_F(PropertyListCorpus, ReadsFilesThatPlistlibRejects) {
    const fs::path beyond = corpus / "plists/beyond-plistlib";
    EXPECT_SAME(loadFile(beyond / "biplist--small_date.plist"),
                (Dictionary{{"MyDate", Date::fromReferenceSeconds(-63114076800)}}));
    EXPECT_SAME(loadFile(beyond / "biplist--sorted.plist"),
                (Array{Set{"a", "b", "c"}, Dictionary{{"a", 1}, {"b", 2}, {"c", 3}}}));
    EXPECT_SAME(loadFile(beyond / "dd-plist--test-xml-utf-32le-bom.plist"),
                loadFile(corpus / "plists/dd-plist--test-xml-utf-16le-bom.plist"));
    EXPECT_THAT(write(loadFile(beyond / "node-bplist--sample1.bplist"), xml), HasSubstr("Â© 2007 Apple"));
    EXPECT_THAT(write(loadFile(beyond / "swift-foundation--javascriptcore_tests.plist"), xml),
                HasSubstr("&#8;"));
}

TEST_F(PropertyListCorpus, EveryOpenStepFileHasItsExpectedValue) {
    for (const fs::path& path : listFiles({"openstep"})) {
        const auto contents = readPropertyListContents(Data::readFile(path));
        EXPECT_TRUE(plists::same(contents.value, loadFile(path.string() + ".expected.plist"))) << path;
        EXPECT_TRUE(plists::same(read(write(contents.value, contents.format)), contents.value)) << path;
    }
}

TEST_F(PropertyListCorpus, RoundTripsThroughXMLAndJSON) {
    for (const fs::path& path : listFiles({"plists"})) {
        const Id value = loadFile(path);
        for (const auto format : {value.is<Null>() ? binary : xml, json})
            EXPECT_TRUE(
                plists::same(read(write(value, format, {.taggedJSON = true}), {.taggedJSON = true}), value))
                << path;
    }
}

/// The path of the last string in a value that a key path can name.
std::optional<std::string> findStringPath(const Id& value, const std::string& path) {
    if (value.is<String>())
        return path;
    std::vector<std::pair<std::string, Id>> children;
    if (value.is<Array>())
        for (const Id& element : value.as<Array>())
            children.emplace_back(std::to_string(children.size()), element);
    if (value.is<Dictionary>())
        for (const auto& [key, element] : value.as<Dictionary>())
            if (!key.as<String>().empty())
                children.emplace_back(escapeKey(key.as<String>().str()), element);
    for (auto child = children.rbegin(); child != children.rend(); ++child)
        if (auto found = findStringPath(child->second, path + (path.empty() ? "" : ".") + child->first))
            return found;
    return {};
}

TEST_F(PropertyListCorpus, SetChangesOneByteRange) {
    std::size_t checked = 0;
    for (const fs::path& path : listFiles({"plists", "openstep"})) {
        const Data file = Data::readFile(path);
        PropertyListEditor editor(file);
        const auto keyPath = findStringPath(editor.get(), "");
        if (!keyPath || editor.format() == binary)
            continue;
        const std::size_t oldSize = editor.get(*keyPath).as<String>().length();
        editor.set(*keyPath, "new");
        const Data result = editor.data();
        EXPECT_TRUE(plists::same(readPropertyList(result), editor.get())) << path;

        const Data oldText = decompressIfNeeded(file);
        const Data newText = decompressIfNeeded(result);
        std::string_view oldBytes = oldText.view();
        std::string_view newBytes = newText.view();
        for (; !oldBytes.empty() && !newBytes.empty() && oldBytes.front() == newBytes.front();
             newBytes.remove_prefix(1))
            oldBytes.remove_prefix(1);
        for (; !oldBytes.empty() && !newBytes.empty() && oldBytes.back() == newBytes.back();
             newBytes.remove_suffix(1))
            oldBytes.remove_suffix(1);
        EXPECT_LE(newBytes.size(), 14U) << path; // At most `>new</string`, or `"new"` in UTF-16.
        EXPECT_LE(oldBytes.size(), 6 * oldSize + 14) << path;
        ++checked;
    }
    EXPECT_GT(checked, 40U);
}

} // namespace property_list_peer_tests
