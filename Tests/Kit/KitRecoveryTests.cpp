// Documents, defaults and file edits, given truncated files and model code that throws.

#include "KitModels.h"

namespace kit_recovery_tests {

using namespace kit;

/// Throws from the member that `throwingMember` names, and counts its instances.
class ThrowingModel : public Object {
    CAROB_CLASS_AS(ThrowingModel, Object, "KitThrowingModel")
public:
    static inline std::string throwingMember;
    static inline int instanceCount = 0;
    static void throwIfSelected(const char* member) {
        if (throwingMember == member)
            throw std::range_error(member);
    }

    ThrowingModel() {
        throwIfSelected("constructor");
        ++instanceCount;
    }
    ~ThrowingModel() { --instanceCount; }

    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(count, int);
    CAROB_PROPERTY(parts, std::vector<Ref<ThrowingModel>>);

    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) {
        coder.encodeProperties();
        throwIfSelected("encoder");
    }
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        coder.decodeProperties();
        throwIfSelected("decoder");
    }
    CAROB_METHOD(void, awakeAfterDecoding, ()) { throwIfSelected("awake"); }
    CAROB_METHOD(void, setCount, (int value)) {
        throwIfSelected("setter");
        count.store(value);
    }
};

class Recovery : public testing::Test {
protected:
    Recovery() {
        loop.setErrorHandler([this](const std::exception_ptr&) { ++reportedErrorCount; });
        const auto model = make<ThrowingModel>();
        model->name = "old";
        model->parts = {make<ThrowingModel>(), make<ThrowingModel>()};
        archive(model).writeFile(path);
        savedContents = readFileText(path);
    }
    ~Recovery() override {
        ThrowingModel::throwingMember.clear();
        EXPECT_EQ(ThrowingModel::instanceCount, 0);
    }

    [[nodiscard]] Document<ThrowingModel> open() const {
        return Document<ThrowingModel>::openOrCreate(path, {.autosaveDelay = 1ms, .retryDelay = 1ms});
    }

    RunLoop loop;
    TemporaryDirectory directory;
    std::string path = directory / "app.plist";
    std::string savedContents;
    int reportedErrorCount = 0;
};

TEST_F(Recovery, FailedOpenOrRevertChangesNothing) {
    Document<ThrowingModel> document = Document<ThrowingModel>::open(path, {.autosaveDelay = {}});
    document->name = "unsaved";
    for (const char* member : {"constructor", "decoder", "awake"}) {
        ThrowingModel::throwingMember = member;
        EXPECT_THROW((void)open(), std::range_error) << member;
        EXPECT_THROW(document.revert(), std::range_error) << member;
        EXPECT_EQ(ThrowingModel::instanceCount, 3) << member;
    }
    EXPECT_EQ(document->name(), "unsaved");
    EXPECT_EQ(readFileText(path), savedContents);
    EXPECT_TRUE(document.undoManager().undo());
    EXPECT_EQ(document->name(), "old");
}

TEST_F(Recovery, ThrowingConstructorCreatesNoFile) {
    ThrowingModel::throwingMember = "constructor";
    EXPECT_THROW((void)Document<ThrowingModel>::openOrCreate(directory / "new.plist"), std::range_error);
    EXPECT_FALSE(std::filesystem::exists(directory / "new.plist"));
}

TEST_F(Recovery, RetriesAfterEncoderException) {
    Document<ThrowingModel> document = open();
    document->name = "new";
    ThrowingModel::throwingMember = "encoder";
    EXPECT_THROW(document.save(), std::range_error);
    ASSERT_TRUE(loop.runUntil([&] { return reportedErrorCount >= 2; }, testTimeout));
    EXPECT_EQ(readFileText(path), savedContents);
    ThrowingModel::throwingMember.clear();
    ASSERT_TRUE(loop.runUntil([&] { return !document.hasUnsavedChanges(); }, testTimeout));
    EXPECT_EQ(open()->name(), "new");
}

TEST_F(Recovery, ReportsEncoderExceptionOnClose) {
    ThrowingModel::throwingMember = "encoder";
    open()->name = "new";
    EXPECT_EQ(reportedErrorCount, 1);
    EXPECT_EQ(readFileText(path), savedContents);
}

TEST_F(Recovery, ThrowingSetterRollsBackGroup) {
    Document<ThrowingModel> document = open();
    UndoManager& undoManager = document.undoManager();
    const auto edit = [&] {
        document->name = "new";
        document->count = 1;
    };
    ThrowingModel::throwingMember = "setter";
    EXPECT_THROW(undoManager.group("Edit", edit), std::range_error);
    EXPECT_EQ(document->name(), "old");
    EXPECT_FALSE(undoManager.canUndo());

    ThrowingModel::throwingMember.clear();
    undoManager.group("Edit", edit);
    ThrowingModel::throwingMember = "setter";
    EXPECT_THROW(undoManager.undo(), std::range_error);
    EXPECT_EQ(std::pair(document->name(), document->count()), std::pair(std::string("old"), 1));
    EXPECT_TRUE(undoManager.redo());
    EXPECT_EQ(document->name(), "new");
}

TEST_F(Recovery, ThrowingDefaultsObserverLosesNoValue) {
    {
        const auto defaults = make<UserDefaults>("settings", UserDefaultsOptions{directory.path()});
        const Subscription onPort =
            observe(defaults, "port", [](const Change&) { throw std::range_error("no"); });
        EXPECT_THROW(defaults->set("port", 1), std::range_error);
        EXPECT_ERROR(unsupported, "port", defaults->set("port", make<ThrowingModel>()));
        EXPECT_EQ(defaults->get("port"), 1);
    }
    EXPECT_EQ(readPropertyList(Data::readFile(directory / "settings.plist")), (Dictionary{{"port", 1}}));
}

TEST_F(Recovery, ThrowingCoderLeavesArchiveUnchanged) {
    ArchiveDocument stored = ArchiveDocument::read(Data(savedContents));
    const Dictionary oldPropertyList = stored.propertyList();
    const Dictionary values{{"name", "new"}, {"extra", make<ThrowingModel>()}};
    ThrowingModel::throwingMember = "encoder";
    EXPECT_THROW(stored.mergeValuesForKeyPath("", values), std::range_error);
    EXPECT_EQ(stored.propertyList(), oldPropertyList);
    EXPECT_THROW((void)applyEdit(Data(savedContents), {.keyPath = "parts.0", .value = values["extra"]}),
                 std::range_error);
}

TEST_F(Recovery, TruncatedDocumentIsNotOverwritten) {
    Document<ThrowingModel> document = Document<ThrowingModel>::open(path, {.autosaveDelay = {}});
    document->name = "unsaved";
    for (std::size_t size = 0; size < savedContents.size(); size += 23) {
        writeInPlace(path, savedContents.substr(0, size));
        EXPECT_THROW((void)open(), Error) << size;
        EXPECT_THROW(document.revert(), Error) << size;
        EXPECT_ERROR(conflict, path, document.save());
        EXPECT_THROW((void)applyEdit(Data::readFile(path), {.keyPath = "name", .value = "x"}), Error) << size;
        ASSERT_EQ(readFileText(path), savedContents.substr(0, size));
    }
    document.overwrite();
    EXPECT_EQ(open()->name(), "unsaved");
}

TEST_F(Recovery, TruncatedDefaultsAreNotOverwritten) {
    const Dictionary values{{"host", "h"}, {"ports", Array{1, 2}}};
    const std::string contents(writePropertyList(values, PropertyListFormat::xml).view());
    writeInPlace(path, contents);
    const auto defaults = make<UserDefaults>("app", UserDefaultsOptions{directory.path()});
    defaults->set("new", true);
    for (std::size_t size = 0; size < contents.rfind("</dict>") + 7; size += 11) {
        writeInPlace(path, contents.substr(0, size));
        EXPECT_THROW(defaults->synchronize(), Error) << size;
        ASSERT_EQ(readFileText(path), contents.substr(0, size));
    }
    writeInPlace(path, contents);
    defaults->synchronize();
    EXPECT_EQ(readPropertyList(Data::readFile(path)), values.merged(Dictionary{{"new", true}}));
}

} // namespace kit_recovery_tests
