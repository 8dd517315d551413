// Which edits a document saves, what it preserves in the file, and what it does when a save cannot finish.

#include "KitModels.h"

#include <latch>

namespace document_saving_tests {

using namespace kit;

class Workspace : public Object {
    CAROB_CLASS_AS(Workspace, Object, "KitWorkspace")
public:
    CAROB_PROPERTY(title, std::string);
    CAROB_PROPERTY(tags, MutableArray);
    CAROB_PROPERTY(settings, MutableDictionary);
    CAROB_PROPERTY(attachment, Id);
    CAROB_PROPERTY(revision, int, ReadOnly);
    CAROB_IVAR(visitCount, int) = 0;
    CAROB_IVAR(notes, std::vector<Ref<Note>>);
};

/// Only `store()` changes it without notifying observers.
class Counter : public Object {
    CAROB_CLASS_AS(Counter, Object, "KitCounter")
public:
    CAROB_PROPERTY(value, int);
};

class EncodingCounter : public Object {
    CAROB_CLASS_AS(EncodingCounter, Object, "KitEncodingCounter")
public:
    static inline int encodingCount = 0;
    static inline bool throwsWhenEncoding = false;
    CAROB_PROPERTY(values, std::vector<int>);
    CAROB_PROPERTY(name, std::string);

    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) {
        ++encodingCount;
        if (throwsWhenEncoding)
            throw std::range_error("encoder failure");
        coder.encodeProperties();
    }
};

class Unarchivable : public Object {
    CAROB_CLASS_AS(Unarchivable, Object, "KitUnarchivable")
public:
    int descriptor = 0;
};

class LinkedNode : public Object {
    CAROB_CLASS_AS(LinkedNode, Object, "KitLinkedNode")
public:
    CAROB_PROPERTY(next, Ref<LinkedNode>);
};

class DocumentSaving : public testing::Test {
protected:
    template <class T = Workspace>
    Document<T> openDocument(std::optional<std::chrono::milliseconds> delay = {}) {
        return Document<T>::openOrCreate(
            path, {.autosaveDelay = delay,
                   .onError = [this](const Error& error) { errors.emplace_back(error.what()); }});
    }

    template <class T> bool waitUntilFileMatches(const Document<T>& document) {
        const auto matches = [&] {
            return std::filesystem::exists(path) &&
                   isEqualByValue(unarchive<T>(Data::readFile(path)), document.model());
        };
        return loop.runUntil(matches, testTimeout);
    }

    static std::vector<std::function<void(const Ref<Workspace>&)>> createUnobservedEdits() {
        return {[](const auto& model) { model->tags().append("x"); },
                [](const auto& model) { model->visitCount += 1; },
                [](const auto& model) { setValueForKeyPath(model, "settings.theme", "dark"); },
                [](const auto& model) { model->notes.push_back(make<Note>()); },
                [](const auto& model) { model->notes.back()->text = "added in place"; },
                [](const auto& model) { model->revision.store(2); },
                [](const auto& model) { model->title.store("stored"); }};
    }

    RunLoop loop;
    TemporaryDirectory directory;
    const ScopedVariable stateHome{"XDG_STATE_HOME", directory / "state"};
    std::string path = directory / "workspace.plist";
    Strings errors;
};

TEST_F(DocumentSaving, SavesUnobservedEditsOnClose) {
    for (const auto& applyEdit : createUnobservedEdits()) {
        Ref<Workspace> model;
        {
            const auto document = openDocument();
            EXPECT_FALSE(document.hasUnsavedChanges());
            model = document.model();
            applyEdit(model);
            EXPECT_TRUE(document.hasUnsavedChanges());
        }
        EXPECT_TRUE(isEqualByValue(openDocument().model(), model)) << model;
    }
}

TEST_F(DocumentSaving, SavesUnobservedEditOnTermination) {
    Application application;
    const auto document = openDocument();
    document->visitCount = 3;
    application.terminate();
    EXPECT_EQ(application.run(), 0);
    EXPECT_EQ(unarchive<Workspace>(Data::readFile(path))->visitCount, 3);
}

TEST_F(DocumentSaving, AutosavesUnobservedEdits) {
    const auto document = openDocument(1ms);
    for (const auto& applyEdit : createUnobservedEdits()) {
        applyEdit(document.model());
        ASSERT_TRUE(waitUntilFileMatches(document)) << document.model();
    }
}

TEST_F(DocumentSaving, AutosavesStoreOnObservableModel) {
    const auto document = openDocument<Counter>(1ms);
    document->value.store(1);
    EXPECT_TRUE(waitUntilFileMatches(document));
}

TEST_F(DocumentSaving, DoesNotRewriteUnchangedFile) {
    const auto olderWorkspace = make<ArchivedObject>(ArchivedClass{"KitWorkspace"});
    olderWorkspace->set("title", "older schema");
    const Data contents = archive(olderWorkspace, PropertyListFormat::xml);
    contents.writeFile(path);
    {
        const auto document = openDocument(1ms);
        loop.runFor(30ms);
        EXPECT_FALSE(document.hasUnsavedChanges());
    }
    EXPECT_EQ(Data::readFile(path), contents);
}

TEST_F(DocumentSaving, HasNoUnsavedChangesAtSavedState) {
    auto document = openDocument();
    UndoManager& undoManager = document.undoManager();
    undoManager.group("Title", [&] { document->title = "saved"; });
    document.save();
    undoManager.group("Tag", [&] { document->tags.append("x"); });
    EXPECT_TRUE(document.hasUnsavedChanges());
    undoManager.undo();
    EXPECT_FALSE(document.hasUnsavedChanges());
    undoManager.undo();
    EXPECT_TRUE(document.hasUnsavedChanges());
    undoManager.redo();
    EXPECT_FALSE(document.hasUnsavedChanges());
    document->title = "edited";
    document->title = "saved";
    EXPECT_FALSE(document.hasUnsavedChanges());
}

TEST_F(DocumentSaving, ObservedEditsCauseNoEncoding) {
    const auto document = openDocument<EncodingCounter>();
    EncodingCounter::encodingCount = 0;
    for (int i = 0; i < 100; ++i) {
        document->values.append(i);
        EXPECT_TRUE(document.hasUnsavedChanges());
    }
    EXPECT_EQ(EncodingCounter::encodingCount, 0);
}

TEST_F(DocumentSaving, RecordsEditsOfMovedObjects) {
    {
        const auto document = openDocument<Note>();
        document->children = {make<Note>(), make<Note>()};
        const Ref<Note> source = document->children()[0];
        const Ref<Note> destination = document->children()[1];
        for (int i = 0; i < 200; ++i)
            source->children.append(make<Note>());
        for (int i = 200; i-- > 0;) {
            const Ref<Note> moved = source->children().back();
            destination->children.append(moved);
            source->children.remove(static_cast<std::size_t>(i));
            document.undoManager().group("Edit", [&] { moved->count = i + 1; });
        }
        document.undoManager().undo();
    }
    const Ref<Note> destination = openDocument<Note>()->children()[1];
    EXPECT_EQ(destination->children().front()->count(), 200);
    EXPECT_EQ(destination->children().back()->count(), 0);
}

TEST_F(DocumentSaving, PreservesFormatCompressionAndTopLevelKeys) {
    for (const auto format : {PropertyListFormat::xml, PropertyListFormat::binary}) {
        for (const auto compression : {Compression::none, Compression::gzip}) {
            KeyedArchiver archiver({.format = format});
            archiver.encode("version", 7);
            archiver.encode("root", make<Workspace>());
            archiver.encode("authors", Array{"Li"});
            const Data contents = archiver.finish();
            (compression == Compression::none ? contents : compress(contents)).writeFile(path);
            openDocument()->title = "edited";

            const PropertyListContents saved = readPropertyListContents(Data::readFile(path));
            EXPECT_EQ(saved.format, format);
            EXPECT_EQ(saved.compression, compression);
            KeyedUnarchiver unarchiver(Data::readFile(path));
            EXPECT_EQ(unarchiver.decode<int>("version"), 7);
            EXPECT_EQ(unarchiver.decode<Array>("authors"), Array{"Li"});
            EXPECT_EQ(unarchiver.decode<Workspace>("root")->title(), "edited");
        }
    }
}

TEST_F(DocumentSaving, SavesAndUndoesNonUTF8String) {
    {
        const auto document = openDocument();
        document.undoManager().group("Rename", [&] { document->title = "caf\xE9"; });
        document.undoManager().group("Rename", [&] { document->title = "cafe"; });
        document.undoManager().undo();
        document->tags.append("later edit");
    }
    EXPECT_EQ(openDocument()->title(), "caf\xE9");
    EXPECT_EQ(openDocument()->tags(), Array{"later edit"});
}

TEST_F(DocumentSaving, KeepsCycleThatAnotherDocumentRetains) {
    const auto root = make<LinkedNode>();
    root->next = make<LinkedNode>();
    root->next->next = root;
    archive(root).writeFile(directory / "source.plist");
    root->next = nullptr;
    Weak<LinkedNode> sharedNode;
    {
        const auto destination = openDocument<LinkedNode>();
        destination->next = Document<LinkedNode>::open(directory / "source.plist")->next();
        sharedNode = destination->next();
    }
    EXPECT_TRUE(sharedNode.isExpired());
    const auto reopened = openDocument<LinkedNode>();
    ASSERT_TRUE(reopened->next->next());
    EXPECT_EQ(reopened->next->next->next(), reopened->next());
}

TEST_F(DocumentSaving, ConflictFileIsPrivate) {
    using std::filesystem::perms;
    {
        auto document = openDocument();
        document.save();
        std::filesystem::permissions(path, perms::owner_read | perms::owner_write);
        openDocument()->title = "other writer";
        document->title = "secret";
    }
    EXPECT_EQ(std::filesystem::status(path + ".conflict-1").permissions(),
              perms::owner_read | perms::owner_write);
}

TEST_F(DocumentSaving, AutosavesToConflictFileUntilResolved) {
    auto document = openDocument(1ms);
    openDocument()->title = "other writer";
    const std::string conflictPath = path + ".conflict-1";
    for (const char* title : {"first", "second"}) {
        document->title = title;
        const auto isRecovered = [&] {
            return document.hasConflict() &&
                   unarchive<Workspace>(Data::readFile(conflictPath))->title() == title;
        };
        ASSERT_TRUE(loop.runUntil(isRecovered, testTimeout));
    }
    EXPECT_THAT(errors, testing::ElementsAre(testing::HasSubstr(conflictPath)));
    EXPECT_EQ(document.recoveryPath(), conflictPath);
    document.overwrite();
    EXPECT_EQ(document.recoveryPath(), "");
    EXPECT_FALSE(std::filesystem::exists(conflictPath));
}

TEST_F(DocumentSaving, RecoversModelWithUnarchivableValue) {
    {
        const auto document = openDocument();
        document->title = "recovered";
        document->attachment = make<Unarchivable>();
        document->tags = MutableArray{"a", make<Unarchivable>()};
        document->notes = {make<Note>()};
        document->notes[0]->scores.insert("math", 1.5);
    }
    EXPECT_THAT(errors, testing::ElementsAre(testing::HasSubstr(path + ".recovery-1")));
    const auto recovered = Document<Workspace>::open(path + ".recovery-1");
    EXPECT_EQ(recovered->title(), "recovered");
    EXPECT_TRUE(recovered->attachment().isNil());
    EXPECT_EQ(recovered->tags(), (Array{"a", Null()}));
    EXPECT_EQ(recovered->notes.at(0)->scores().at("math"), 1.5);
}

TEST_F(DocumentSaving, RecoversModelWithThrowingCoder) {
    {
        const auto document = openDocument<EncodingCounter>();
        document->name = "recovered";
        EncodingCounter::throwsWhenEncoding = true;
    }
    EncodingCounter::throwsWhenEncoding = false;
    EXPECT_THAT(errors, testing::ElementsAre(
                            testing::HasSubstr("encoder failure; the unsaved changes are in " + path)));
    EXPECT_EQ(Document<EncodingCounter>::open(path + ".recovery-1")->name(), "recovered");
}

TEST_F(DocumentSaving, RecoversToStateDirectory) {
    path = directory / "missing/workspace.plist";
    openDocument()->title = "recovered";
    const std::string recoveryPath = directory / "state/carob/recovery/workspace.plist.recovery-1";
    EXPECT_THAT(errors, testing::ElementsAre(testing::HasSubstr(recoveryPath)));
    EXPECT_EQ(Document<Workspace>::open(recoveryPath)->title(), "recovered");
}

TEST_F(DocumentSaving, AutosavesWhileThreadPoolIsBusy) {
    std::latch release(1);
    std::vector<Subscription> jobs(8);
    for (Subscription& job : jobs)
        job = loop.runInBackground([&] { release.wait(); }, [] {});
    const auto document = openDocument(1ms);
    document->title = "edited";
    EXPECT_TRUE(waitUntilFileMatches(document));
    release.count_down();
}

TEST_F(DocumentSaving, AutosaveDoesNotBlockLoopOnLockedFile) {
    const auto document = openDocument(1ms);
    {
        const FileLock lock(path);
        for (const char* title : {"first", "second"}) {
            document->title = title;
            loop.runFor(10ms);
        }
        EXPECT_FALSE(std::filesystem::exists(path));
    }
    EXPECT_TRUE(waitUntilFileMatches(document));
    EXPECT_EQ(errors, Strings{});
}

} // namespace document_saving_tests
