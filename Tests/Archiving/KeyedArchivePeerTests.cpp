#include "ArchiveFixtures.h"

#include <cstdlib>
#include <filesystem>

namespace keyed_archive_peer_tests {

using namespace archive_fixtures;
namespace fs = std::filesystem;
using Citizens = std::vector<Ref<Citizen>>;

constexpr PropertyListFormat formats[]{PropertyListFormat::binary, PropertyListFormat::xml};

class KeyedArchivePeers : public testing::Test {
protected:
    void SetUp() override {
        std::string pattern = fs::temp_directory_path() / "carob-archives-XXXXXX";
        ASSERT_NE(mkdtemp(pattern.data()), nullptr);
        directory = pattern;
    }
    void TearDown() override { fs::remove_all(directory); }

    static fs::path getPathFromEnvironment(const char* variable) {
        const char* path = std::getenv(variable);
        return path ? path : "";
    }

    /// Runs a shell script, whose arguments are `$1`, `$2` and so on.
    static bool run(const std::string& script, const std::vector<std::string>& arguments = {}) {
        std::string command = "set --";
        for (const std::string& argument : arguments)
            command += " '" + String(argument).replacingAll("'", "'\\''").str() + "'";
        return std::system((command + "; " + script).c_str()) == 0;
    }

    static bool runPython(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(),
                         getPathFromEnvironment("CAROB_SOURCE_DIR") / "Tests/Archiving/Peers/archives.py");
        return run("python3 \"$@\"", arguments);
    }

    /// Rewrites every archive of the corpus, and has plistlib compare each with its original.
    void expectCorpusSurvives(const std::string& comparison, FunctionRef<Data(const Data&)> rewrite) {
        const fs::path corpus = getPathFromEnvironment("CAROB_CORPUS_DIR") / "archives";
        if (!fs::is_directory(corpus))
            GTEST_SKIP() << "no corpus";
        std::string pairs;
        for (const fs::directory_entry& entry : fs::directory_iterator(corpus)) {
            const fs::path& original = entry.path();
            if (original.extension() == ".tsv")
                continue;
            const fs::path copy = directory / original.filename();
            try {
                rewrite(Data::readFile(original)).writeFile(copy);
                pairs += original.string() + "\t" + copy.string() + "\n";
            } catch (const Error& error) {
                ADD_FAILURE() << original << ": " << error.what();
            }
        }
        ASSERT_FALSE(pairs.empty());
        Data::adopt(std::move(pairs)).writeFile(directory / "pairs");
        EXPECT_TRUE(runPython({comparison, directory / "pairs"}));
    }

    fs::path directory;
};

Citizens citizens() {
    Citizens both{citizen("李四", 23), citizen("Wang", -1)};
    both[0]->town = make<Town>();
    both[0]->town()->name = "Suzhou";
    both[1]->town = both[0]->town();
    both[0]->mentor = both[1];
    return both;
}

TEST_F(KeyedArchivePeers, CorpusRoundTripsThroughDocuments) {
    expectCorpusSurvives("stored", [](const Data& bytes) {
        ArchiveDocument document = ArchiveDocument::read(bytes);
        document.removeUnreachable();
        return document.write();
    });
}

TEST_F(KeyedArchivePeers, CorpusRoundTripsThroughObjects) {
    expectCorpusSurvives("values", [](const Data& bytes) {
        const Dictionary top = ArchiveDocument::read(bytes).top();
        const Graph<Id> graph = unarchiveGraph<Id>(bytes);
        if (top.keys() == Array{"root"})
            return archive(*graph);
        const Graph<Id> all = KeyedUnarchiver(bytes).decodeAll();
        KeyedArchiver archiver;
        for (const auto& [key, stored] : top) {
            const auto name = key.as<std::string>();
            const auto encode = [&](const auto& value) {
                name.starts_with('$') ? archiver.encode(value) : archiver.encode(name, value);
            };
            const Id value = all.root().as<Dictionary>()[key];
            if (stored.is<Uid>())
                encode(value.is<Null>() ? Id() : value);
            else if (value.is<Data>())
                archiver.encodeBytes(name, value.as<Data>());
            else if (value.as<Number>().isBoolean())
                encode(value.as<bool>());
            else
                value.as<Number>().isInteger() ? encode(value.as<std::int64_t>())
                                               : encode(value.as<double>());
        }
        return archiver.finish();
    });
}

TEST_F(KeyedArchivePeers, PlistlibAgreesInBothDirections) {
    const fs::path file = directory / "archive";
    for (const PropertyListFormat format : formats) {
        archive(citizens(), format).writeFile(file);
        EXPECT_TRUE(runPython({"read", file}));
        ASSERT_TRUE(runPython({"write", file, std::string(nameOf(format))}));
        EXPECT_EQ(archive(unarchive<Citizens>(Data::readFile(file))), archive(citizens()));
    }
}

TEST_F(KeyedArchivePeers, PlistutilConvertsInBothDirections) {
    if (!run("command -v plistutil >/dev/null"))
        GTEST_SKIP() << "no plistutil";
    for (const PropertyListFormat format : formats) {
        archive(citizens(), format).writeFile(directory / "in");
        ASSERT_TRUE(run("plistutil -i \"$1\" -o \"$2\"", {directory / "in", directory / "out"}));
        const Data converted = Data::readFile(directory / "out");
        EXPECT_NE(readPropertyListContents(converted).format, format);
        EXPECT_EQ(archive(unarchive<Citizens>(converted)), archive(citizens()));
    }
}

TEST_F(KeyedArchivePeers, GNUstepAgreesInBothDirections) {
    if (!run("command -v gnustep-config >/dev/null"))
        GTEST_SKIP() << "no GNUstep";
    const fs::path peer = directory / "peer";
    ASSERT_TRUE(run("\"$CAROB_GNUSTEP_CC\" -std=gnu11 -w $(gnustep-config --objc-flags) \"$1\" -o \"$2\" "
                    "$(gnustep-config --base-libs)",
                    {getPathFromEnvironment("CAROB_SOURCE_DIR") / "Tests/Archiving/Peers/archives.m", peer}));
    // GNUstep does not read Apple's layouts for UUIDs and index paths.
    const Array values{"李四",
                       MutableString("draft"),
                       true,
                       -5'000'000'000,
                       2.5,
                       Data("ab"),
                       Date::fromReferenceSeconds(86400),
                       Null(),
                       URL("c", URL("http://example.org/b/")),
                       MutableArray{"a"},
                       Set{"a", "b"},
                       Dictionary{{"key", "value"}},
                       OrderedSet{"b", "a"},
                       IndexSet{1, 300, 301}};
    const fs::path file = directory / "archive";
    for (const PropertyListFormat format : formats) {
        KeyedArchiver archiver({.format = format});
        archiver.encode("citizens", citizens());
        archiver.encode("values", values);
        archiver.finish().writeFile(file);
        EXPECT_TRUE(run("\"$@\"", {peer, "read", file}));

        ASSERT_TRUE(run("\"$@\"", {peer, "write", file, std::string(nameOf(format))}));
        KeyedUnarchiver unarchiver(Data::readFile(file));
        EXPECT_EQ(archive(unarchiver.decode<Citizens>("citizens")), archive(citizens()));
        EXPECT_EQ(unarchiver.decode<Array>("values"), values);
        EXPECT_EQ(unarchiver.decode<UUID>("uuid"), UUID::parse("E621E1F8-C36C-495A-93FC-0C247A3E6E5F"));
    }
}

} // namespace keyed_archive_peer_tests
