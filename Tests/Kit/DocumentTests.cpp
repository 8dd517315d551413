#include "KitModels.h"

#include <csignal>

#include <sys/resource.h>

namespace document_tests {

using namespace kit;

class Documents : public testing::Test {
protected:
    Document<Note> open() {
        return Document<Note>::openOrCreate(
            path, {.autosaveDelay = 1ms, .retryDelay = 10ms, .onError = [this](const Error& error) {
                       errors.push_back(error);
                   }});
    }
    [[nodiscard]] Ref<Note> readSavedValue() const { return unarchive<Note>(Data::readFile(path)); }
    bool waitForSave(const AnyDocument& document) {
        return loop.runUntil([&] { return !document.hasUnsavedChanges(); }, testTimeout);
    }
    bool waitForError() {
        return loop.runUntil([&] { return !errors.empty(); }, testTimeout);
    }

    RunLoop loop;
    TemporaryDirectory directory;
    const ScopedVariable stateHome{"XDG_STATE_HOME", directory / "state"};
    const ScopedVariable temporaryHome{"TMPDIR", directory.path()};
    std::string path = directory / "notes.plist";
    std::vector<Error> errors;
};

TEST_F(Documents, AutosavesNestedChangeAndUndo) {
    Document<Note> document = open();
    document->selected = true;
    EXPECT_FALSE(document.hasUnsavedChanges());
    document->children.append(make<Note>());
    ASSERT_TRUE(waitForSave(document));
    document->children()[0]->text = "deep";
    ASSERT_TRUE(waitForSave(document));
    EXPECT_EQ(readSavedValue()->children()[0]->text(), "deep");
    document.undoManager().undo();
    ASSERT_TRUE(waitForSave(document));
    EXPECT_EQ(readSavedValue()->children().at(0)->text(), "");
}

TEST_F(Documents, SavesLastChangeAfterOverlappingSaves) {
    {
        Document<Note> document = open();
        for (int i = 1; i <= 100; ++i) {
            document->count = i;
            loop.runFor(300us);
            if (i % 30 == 0)
                document.save();
        }
        document->count = 101;
    }
    loop.runFor(20ms);
    EXPECT_EQ(readSavedValue()->count(), 101);
    EXPECT_TRUE(errors.empty());
}

TEST_F(Documents, SavesOnTermination) {
    Application application;
    const auto document = Document<Note>::openOrCreate(path, {.autosaveDelay = std::nullopt});
    document->count = 3;
    application.terminate();
    EXPECT_EQ(application.run(), 0);
    EXPECT_EQ(readSavedValue()->count(), 3);
}

TEST_F(Documents, OpenErrorNamesAndPreservesFile) {
    EXPECT_ERROR(io, path, (void)Document<Note>::open(path));
    writeInPlace(path, "bplist00 cut off");
    EXPECT_ERROR(syntax, path, (void)open());
    EXPECT_EQ(readFileText(path), "bplist00 cut off");
}

TEST_F(Documents, ConflictPreservesBothVersions) {
    {
        Document<Note> document = open();
        document.save();
        open()->text = "theirs";
        document->text = "mine";
        ASSERT_TRUE(waitForError());
        EXPECT_EQ(errors[0].code(), ErrorCode::conflict);
        EXPECT_TRUE(document.hasConflict());
        EXPECT_ERROR(conflict, path, document.save());

        document.revert();
        EXPECT_EQ(document->text(), "theirs");
        EXPECT_FALSE(document.hasConflict() || document.hasUnsavedChanges() ||
                     document.undoManager().canUndo());
        open()->text = "theirs again";
        document->text = "mine again";
        document.overwrite();
        EXPECT_EQ(readSavedValue()->text(), "mine again");
        open()->text = "theirs at last";
        document->text = "mine at last";
    }
    EXPECT_EQ(readSavedValue()->text(), "theirs at last");
    EXPECT_THAT(errors.back().what(), testing::HasSubstr(path + ".conflict-1"));
    EXPECT_EQ(Document<Note>::open(path + ".conflict-1")->text(), "mine at last");
}

TEST_F(Documents, RetriesAfterPartialWrite) {
    Document<Note> document = open();
    document->text = "small";
    document.save();

    // A write fails at this offset, as it does on a full disk.
    rlimit oldLimit{};
    ::getrlimit(RLIMIT_FSIZE, &oldLimit);
    const rlimit full{4096, oldLimit.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &full);
    document->text = std::string(100'000, 'x');
    const bool wasReported = waitForError();
    const std::string savedText = readSavedValue()->text();
    ::setrlimit(RLIMIT_FSIZE, &oldLimit);
    std::signal(SIGXFSZ, handler);

    ASSERT_TRUE(wasReported);
    EXPECT_EQ(errors[0].code(), ErrorCode::io);
    EXPECT_EQ(savedText, "small");
    ASSERT_TRUE(waitForSave(document));
    EXPECT_EQ(readSavedValue()->text().size(), 100'000U);
    const std::filesystem::recursive_directory_iterator entries(directory.path());
    EXPECT_EQ(std::ranges::count_if(entries, [](const auto& entry) { return entry.is_regular_file(); }), 1);
}

} // namespace document_tests
