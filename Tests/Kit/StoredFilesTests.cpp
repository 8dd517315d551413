// The files in Fixtures are as the first release wrote them. Every later release must open them, so they must
// not be regenerated.

#include "Archiving/EveryArchivedType.h"
#include "KitModels.h"

namespace stored_files_tests {

using namespace kit;
using archive_fixtures::EveryType;
using archive_fixtures::expectEveryType;

Dictionary createAllSettings() {
    return {
        {"text", "a <line>\r\n李四 😀\x01"},
        {"empty", ""},
        {"flag", true},
        {"integers",
         Array{0, std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::uint64_t>::max()}},
        {"reals", Array{1.0, 0.1, 1e300, -std::numeric_limits<double>::infinity()}},
        {"date", Date::fromReferenceSeconds(700'000'000.25)},
        {"data", Data::fromHex("00ff10")},
        {"uid", make<Uid>(7U)},
        {"com.example.window", Dictionary{{"width", 80}, {"tabs", Array{}}, {"more", Dictionary{}}}},
    };
}

class StoredFiles : public testing::Test {
protected:
    [[nodiscard]] std::string copyFixture(const std::string& name) const {
        const char* sources = std::getenv("CAROB_SOURCE_DIR");
        writeInPlace(directory / name,
                     readFileText(std::string(sources ? sources : ".") + "/Tests/Kit/Fixtures/" + name));
        return directory / name;
    }

    RunLoop loop;
    TemporaryDirectory directory;
};

TEST_F(StoredFiles, ReadOnlyFormatIsNotOverwritten) {
    const char* sources = std::getenv("CAROB_SOURCE_DIR");
    const Data original =
        Data::readFile(std::string(sources ? sources : ".") + "/Tests/Fuzz/Seeds/ReadOnlyFormat/view.nib");
    original.writeFile(directory / "view.nib");
    int errorCount = 0;
    {
        auto document = Document<ArchivedObject>::open(directory / "view.nib",
                                                       {.onError = [&](const Error&) { ++errorCount; }});
        document->set("title", "Edited");
        EXPECT_ERROR(readOnly, "NIBArchive", document.save());
    }
    EXPECT_EQ(errorCount, 1);
    EXPECT_EQ(Data::readFile(directory / "view.nib"), original);
}

TEST_F(StoredFiles, DocumentOpensAndSaves) {
    for (const char* name : {"document.binary.plist", "document.xml.plist"}) {
        const std::string path = copyFixture(name);
        Document<EveryType> document = Document<EveryType>::open(path);
        expectEveryType(*document.model());
        document.save();
        expectEveryType(*Document<EveryType>::open(path).model());
    }
}

TEST_F(StoredFiles, DefaultsOpenAndAcceptNewKey) {
    const std::string path = copyFixture("defaults.plist");
    const auto defaults = make<UserDefaults>("defaults", UserDefaultsOptions{directory.path()});
    EXPECT_EQ(defaults->dictionary(), createAllSettings());
    defaults->set("new", 1);
    defaults->synchronize();
    const auto changes =
        differences(ValueGraph(createAllSettings()), ValueGraph(readPropertyList(Data::readFile(path))));
    ASSERT_EQ(changes.size(), 1U);
    EXPECT_EQ(changes[0].keyPath, "new");
}

TEST_F(StoredFiles, LosslessJSONRestoresArchive) {
    const Id form = readPropertyList(Data::readFile(copyFixture("lossless.json")), {.taggedJSON = true});
    expectEveryType(*unarchive<EveryType>(archiveFromLosslessForm(form).write()));
}

} // namespace stored_files_tests
