// Documents that an older and a newer version of one program edit in turn.

#include "KitModels.h"

#include <random>

namespace document_schema_tests {

struct OlderStop {
    int id = 0;
    int minute = 0;
};

struct NewerStop {
    int id = 0;
    int minute = 0;
    int platform = 0;
};

} // namespace document_schema_tests

template <> struct carob::TypeTraits<document_schema_tests::OlderStop> {
    using Stop = document_schema_tests::OlderStop;
    using Fields = carob::Fields<Field<"id", &Stop::id>, Field<"minute", &Stop::minute>>;
};

template <> struct carob::TypeTraits<document_schema_tests::NewerStop> {
    using Stop = document_schema_tests::NewerStop;
    using Fields = carob::Fields<Field<"id", &Stop::id>, Field<"minute", &Stop::minute>,
                                 Field<"platform", &Stop::platform>>;
};

namespace document_schema_tests {

using namespace kit;

/// The members that both versions of an item have.
class ItemBase : public Object {
    CAROB_CLASS_AS(ItemBase, Object, "KitItemBase")
public:
    CAROB_PROPERTY(id, int);
    CAROB_PROPERTY(name, std::string);
};

class OlderItem : public ItemBase {
    CAROB_CLASS_AS(OlderItem, ItemBase, "KitOlderItem", ArchiveName<"SchemaItem">)
};

class NewerItem : public ItemBase {
    CAROB_CLASS_AS(NewerItem, ItemBase, "KitNewerItem", ArchiveName<"SchemaItem">)
public:
    CAROB_PROPERTY(priority, int);
};

/// A subclass that the older version lacks.
class Milestone : public NewerItem {
    CAROB_CLASS_AS(Milestone, NewerItem, "KitMilestone")
public:
    CAROB_PROPERTY(deadline, int);
};

/// The members that both versions of a project have.
class ProjectBase : public Object {
    CAROB_CLASS_AS(ProjectBase, Object, "KitProjectBase")
public:
    CAROB_PROPERTY(title, std::string);
    CAROB_PROPERTY(scores, std::vector<int>);
    CAROB_PROPERTY(labels, std::set<int>);
    CAROB_PROPERTY(weights, std::map<std::string, int>);
    CAROB_PROPERTY(tags, MutableArray);
    CAROB_PROPERTY(settings, MutableDictionary);
    CAROB_IVAR(visitCount, int) = 0;

    CAROB_METHOD(void, setScores, (std::vector<int> values)) {
        std::ranges::sort(values);
        scores.store(std::move(values));
    }
};

class OlderProject : public ProjectBase {
    CAROB_CLASS_AS(OlderProject, ProjectBase, "KitOlderProject", ArchiveName<"SchemaProject">)
public:
    CAROB_PROPERTY(stops, std::vector<OlderStop>);
    CAROB_PROPERTY(items, std::vector<Ref<OlderItem>>);
    CAROB_IVAR(drafts, std::vector<Ref<OlderItem>>);
};

class NewerProject : public ProjectBase {
    CAROB_CLASS_AS(NewerProject, ProjectBase, "KitNewerProject", ArchiveName<"SchemaProject">)
public:
    CAROB_PROPERTY(stops, std::vector<NewerStop>);
    CAROB_PROPERTY(items, std::vector<Ref<NewerItem>>);
    CAROB_IVAR(drafts, std::vector<Ref<NewerItem>>);
    CAROB_PROPERTY(budget, int);
};

class DocumentSchemas : public testing::Test {
protected:
    template <class Project> Document<Project> openDocument(DocumentOptions options = {}) {
        options.onError = [this](const Error& error) { errors.emplace_back(error.what()); };
        // The file names the subclass differently, so that the older version cannot find it in this process.
        if constexpr (std::is_same_v<Project, NewerProject>) {
            options.archiving.classNames = {{Class::of<Milestone>(), "SchemaMilestone"}};
            options.unarchiving.classNames = {{"SchemaMilestone", Class::of<Milestone>()}};
        }
        return Document<Project>::openOrCreate(path, std::move(options));
    }

    static std::vector<int> collectPlatforms(const std::string& filePath) {
        std::vector<int> platforms;
        const Ref<NewerProject> project = unarchive<NewerProject>(Data::readFile(filePath));
        for (const NewerStop& stop : project->stops())
            platforms.push_back(stop.platform);
        return platforms;
    }

    RunLoop loop;
    TemporaryDirectory directory;
    std::string path = directory / "project.plist";
    Strings errors;
};

TEST_F(DocumentSchemas, UnknownFieldFollowsModifiedElement) {
    openDocument<NewerProject>()->stops = {{1, 5, 10}, {2, 6, 20}};
    openDocument<OlderProject>()->stops.modify(1, [](OlderStop& stop) { stop.minute = 7; });
    EXPECT_EQ(collectPlatforms(path), (std::vector{10, 20}));
    EXPECT_EQ(openDocument<NewerProject>()->stops()[1].minute, 7);
    EXPECT_EQ(errors, Strings{});
}

TEST_F(DocumentSchemas, UnknownFieldIsRemovedWithItsElement) {
    openDocument<NewerProject>()->stops = {{0, 0, 10}, {0, 0, 20}, {0, 0, 30}};
    openDocument<OlderProject>()->stops.remove(0);
    EXPECT_EQ(collectPlatforms(path), (std::vector{20, 30}));
}

TEST_F(DocumentSchemas, AmbiguousAssignmentKeepsPreviousFile) {
    openDocument<NewerProject>()->stops = {{1, 5, 10}, {2, 6, 20}};
    {
        auto document = openDocument<OlderProject>();
        document->stops = {{3, 7}, {4, 8}, {5, 9}};
        document.save();
        document->title = "second save";
    }
    const std::string previousPath = path + ".previous-1";
    EXPECT_THAT(errors, testing::ElementsAre(
                            testing::AllOf(testing::HasSubstr("stops"), testing::HasSubstr(previousPath))));
    EXPECT_EQ(collectPlatforms(path), (std::vector{0, 0, 0}));
    EXPECT_EQ(collectPlatforms(previousPath), (std::vector{10, 20}));
    EXPECT_EQ(std::filesystem::status(previousPath).permissions(),
              std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    EXPECT_EQ(openDocument<NewerProject>()->title(), "second save");
}

TEST_F(DocumentSchemas, PreservesUnknownSubclass) {
    const auto milestone = make<Milestone>();
    milestone->deadline = 12;
    openDocument<NewerProject>()->items.append(milestone);
    openDocument<OlderProject>()->items()[0]->name = "renamed";
    const auto reopened = Id(openDocument<NewerProject>()->items()[0]).as<Milestone>();
    EXPECT_EQ(reopened->name(), "renamed");
    EXPECT_EQ(reopened->deadline(), 12);
}

/// The state that both versions have.
template <class Project> std::string formatSharedState(const Ref<Project>& project) {
    std::string text = std::format("{:?} {} {} {} {} {} {}", project->title(), project->scores(),
                                   project->labels(), project->weights(), toJSON(project->tags()),
                                   toJSON(project->settings()), project->visitCount);
    for (const auto& stop : project->stops())
        text += std::format(" stop({}, {})", stop.id, stop.minute);
    for (const auto& item : project->items())
        text += std::format(" item({}, {})", item->id(), Data(item->name()).hex());
    for (const auto& item : project->drafts)
        text += std::format(" draft({}, {})", item->id(), Data(item->name()).hex());
    return text;
}

/// Edits a document at random. The newer version derives the values that only it has from an element's id,
/// which is odd if that version created the element.
template <class Project> class RandomEditor {
public:
    RandomEditor(Document<Project>& document, std::mt19937& random, int& lastId)
        : document_(document), project_(document.model()), random_(random), lastId_(lastId) {}

    void performRandomAction() {
        UndoManager& undoManager = document_.undoManager();
        const std::string oldState = formatSharedState(project_);
        switch (pickIndex(10)) {
        case 0: {
            undoManager.group("Edit", [&] {
                project_->title += "!";
                applyObservedEdits();
                project_->weights.replace("step", createId());
            });
            const std::string newState = formatSharedState(project_);
            ASSERT_TRUE(undoManager.undo());
            ASSERT_EQ(formatSharedState(project_), oldState);
            if (pickIndex(2) == 0) {
                ASSERT_TRUE(undoManager.redo());
                ASSERT_EQ(formatSharedState(project_), newState);
            }
            break;
        }
        case 1:
            ASSERT_THROW(undoManager.group("Failing",
                                           [&] {
                                               applyObservedEdits();
                                               throw std::range_error("failure");
                                           }),
                         std::range_error);
            ASSERT_EQ(formatSharedState(project_), oldState);
            break;
        case 2:
            for (std::size_t count = pickIndex(4); count-- > 0;)
                undoManager.undo();
            break;
        case 3: undoManager.redo(); break;
        case 4: batchChanges([&] { applyObservedEdits(); }); break;
        case 5:
        case 6: applyUnobservedEdit(); break;
        default: applyObservedEdits();
        }
    }

private:
    static constexpr bool isNewer = std::is_same_v<Project, NewerProject>;
    using Stop = std::conditional_t<isNewer, NewerStop, OlderStop>;
    using Item = std::conditional_t<isNewer, NewerItem, OlderItem>;

    std::size_t pickIndex(std::size_t count) { return random_() % count; }
    int pickValue() { return static_cast<int>(pickIndex(5)); }
    int createId() { return 2 * ++lastId_ + (isNewer ? 1 : 0); }

    Stop createStop() {
        Stop stop{createId(), pickValue()};
        if constexpr (isNewer)
            stop.platform = stop.id;
        return stop;
    }

    Ref<Item> createItem() {
        const int id = createId();
        Ref<Item> item = make<Item>();
        if constexpr (isNewer) {
            if (id % 3 == 0) {
                const auto milestone = make<Milestone>();
                milestone->deadline = id;
                item = milestone;
            }
            item->priority = id;
        }
        item->id = id;
        return item;
    }

    void applyObservedEdits() {
        for (std::size_t count = 1 + pickIndex(3); count-- > 0;) {
            switch (pickIndex(3)) {
            case 0: editValues(); break;
            case 1: editStops(); break;
            default: editItems();
            }
        }
    }

    void editValues() {
        Project& project = *project_;
        const int value = pickValue();
        switch (pickIndex(11)) {
        case 0: project.title = std::string(static_cast<std::size_t>(value) * 400, 't'); break;
        case 1: setValueForKey(project_, "title", std::to_string(value)); break;
        case 2: project.scores.append(value); break;
        case 3: project.scores = {7, value, 2}; break;
        case 4: project.scores.remove(0, project.scores().size() / 2); break;
        case 5: project.scores.modify([](auto& scores) { std::ranges::reverse(scores); }); break;
        case 6: project.labels.insert(value) || project.labels.remove(value); break;
        case 7: project.weights.replace(std::to_string(value), pickValue()); break;
        case 8: project.weights.remove(std::to_string(value)); break;
        case 9: ArrayProxy(project_, "scores").append(value); break;
        default: project.tags.append(value);
        }
    }

    void editStops() {
        auto& stops = project_->stops;
        const std::size_t index = pickIndex(stops().size() + 1);
        switch (index == stops().size() ? 0 : pickIndex(16) / 3) {
        case 0:
        case 1: stops.insert(index, createStop()); break;
        case 2: stops.remove(index); break;
        case 3: stops.modify(index, [&](Stop& stop) { stop.minute = pickValue(); }); break;
        case 4: stops.modify([](auto& all) { std::ranges::reverse(all); }); break;
        default: {
            std::vector<Stop> copy = stops();
            copy[index].minute += 1;
            stops = copy;
        }
        }
    }

    void editItems() {
        auto& items = project_->items;
        const std::size_t index = pickIndex(items().size() + 1);
        switch (index == items().size() ? 0 : pickIndex(7)) {
        case 0: items.insert(index, createItem()); break;
        case 1: items.remove(index); break;
        case 2: items.replace(index, createItem()); break;
        case 3: items.append(items()[index]); break;
        case 4: items()[index]->name = "caf\xE9" + std::to_string(pickValue()); break;
        case 5:
            setValueForKeyPath(project_, std::format("items.{}.name", index), std::to_string(pickValue()));
            break;
        default: items.modify([](auto& all) { std::ranges::reverse(all); });
        }
    }

    void applyUnobservedEdit() {
        Project& project = *project_;
        const int value = pickValue();
        switch (pickIndex(7)) {
        case 0: project.tags().insert(0, value); break;
        case 1: project.visitCount += 1; break;
        case 2: setValueForKeyPath(project_, "settings.theme", value); break;
        case 3: project.settings().set(std::to_string(value), MutableArray{value}); break;
        case 4: project.title.store(std::to_string(value)); break;
        default:
            if (project.drafts.empty() || value == 0)
                project.drafts.push_back(createItem());
            else
                project.drafts.back()->name += "d";
        }
    }

    Document<Project>& document_;
    const Ref<Project> project_;
    std::mt19937& random_;
    int& lastId_;
};

class RandomDocumentEdits : public DocumentSchemas, public testing::WithParamInterface<unsigned> {
protected:
    /// Opens, edits and closes the document. Returns its final state.
    template <class Project> std::string runSession() {
        const auto format = GetParam() % 2 == 0 ? PropertyListFormat::binary : PropertyListFormat::xml;
        auto document = openDocument<Project>({.autosaveDelay = 0ms, .archiving = {.format = format}});
        if constexpr (std::is_same_v<Project, NewerProject>)
            document.undoManager().withoutRegistering([&] { document->budget = ++expectedBudget; });
        RandomEditor<Project> editor(document, random, lastId);
        for (auto count = 1 + random() % 24; count-- > 0 && !HasFatalFailure();) {
            editor.performRandomAction();
            if (const auto choice = random() % 24; choice == 0)
                document.save();
            else if (choice == 1)
                loop.runUntilIdle();
        }
        return formatSharedState(document.model());
    }

    /// A stop may lose its platform only in a session that reports it and keeps the previous file.
    void checkNewerState(const Ref<NewerProject>& project) {
        EXPECT_EQ(project->budget(), expectedBudget);
        for (const std::string& error : errors)
            EXPECT_THAT(error, testing::HasSubstr(path + ".previous-"));
        for (const NewerStop& stop : project->stops()) {
            if (stop.platform == 0 && !errors.empty())
                reportedStopIds.insert(stop.id);
            EXPECT_EQ(stop.platform, stop.id % 2 == 0 || reportedStopIds.contains(stop.id) ? 0 : stop.id);
        }
        for (const auto* items : {&project->items(), &std::as_const(project->drafts)}) {
            for (const Ref<NewerItem>& item : *items) {
                const int expected = item->id() % 2 == 0 ? 0 : item->id();
                EXPECT_EQ(item->priority(), expected);
                ASSERT_EQ(Id(item).is<Milestone>(), expected != 0 && expected % 3 == 0);
                EXPECT_TRUE(!Id(item).is<Milestone>() || Id(item).as<Milestone>()->deadline() == expected);
            }
        }
    }

    std::mt19937 random{GetParam()};
    int lastId = 0;
    int expectedBudget = 0;
    std::set<int> reportedStopIds;
};

TEST_P(RandomDocumentEdits, ReopensSameModel) {
    for (int session = 0; session < 12 && !HasFailure(); ++session) {
        SCOPED_TRACE(session);
        errors.clear();
        const std::string expected =
            session % 3 == 0 ? runSession<NewerProject>() : runSession<OlderProject>();
        EXPECT_EQ(formatSharedState(openDocument<OlderProject>().model()), expected);
        const auto reopened = openDocument<NewerProject>();
        EXPECT_EQ(formatSharedState(reopened.model()), expected);
        EXPECT_FALSE(reopened.hasUnsavedChanges());
        checkNewerState(reopened.model());
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomDocumentEdits, testing::Range(0U, 12U));

} // namespace document_schema_tests
