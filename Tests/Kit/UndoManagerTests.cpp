#include "KitModels.h"

#include <random>

namespace undo_manager_tests {

using namespace kit;

TEST(UndoManager, RunsStepInReverseAndKeepsName) {
    UndoManager undoManager;
    Strings calls;
    std::function<void(std::string)> record = [&](const std::string& name) {
        undoManager.registerUndo([&, name] {
            calls.push_back(name + (undoManager.isUndoing() ? " undone" : " redone"));
            record(name);
        });
    };
    undoManager.group("Type", [&] {
        record("a");
        undoManager.group("Inner", [&] { record("b"); });
    });
    undoManager.group("Nothing", [] {});
    EXPECT_EQ(undoManager.undoActionName(), "Type");
    EXPECT_TRUE(undoManager.undo());
    EXPECT_FALSE(undoManager.undo());
    EXPECT_EQ(undoManager.redoActionName(), "Type");
    EXPECT_TRUE(undoManager.redo());
    EXPECT_EQ(calls, (Strings{"b undone", "a undone", "a redone", "b redone"}));
    undoManager.undo();
    record("c");
    EXPECT_FALSE(undoManager.canRedo());
    EXPECT_FALSE(undoManager.redo());
}

TEST(UndoManager, GroupsByEventAndLimitsSteps) {
    RunLoop loop;
    const auto note = make<Note>();
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(note);
    undoManager.setLevelsOfUndo(2);
    for (int event = 0; event < 3; ++event) {
        note->count += 1;
        note->count += 1;
        loop.runUntilIdle();
    }
    undoManager.withoutRegistering([&] { note->text = "kept"; });
    std::vector<int> counts;
    while (undoManager.undo())
        counts.push_back(note->count());
    EXPECT_EQ(counts, (std::vector{4, 2}));
    EXPECT_EQ(note->text(), "kept");
}

TEST(UndoManager, RestoresRangeInOneChange) {
    const auto note = make<Note>();
    const std::vector<std::chrono::nanoseconds> laps{1ns, std::chrono::nanoseconds::max(), 3ns, 4ns, 5ns};
    note->laps = laps;
    note->list = MutableArray{1, 2, 3, 4};
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(note);
    undoManager.group("Cut", [&] {
        note->laps.remove(1, 3);
        note->list.remove(0, 2);
    });
    std::vector<std::size_t> counts;
    const Subscription subscription =
        observeGraph(note, [&](const Change& change) { counts.push_back(change.elements().count); });
    for (int round = 0; round < 2; ++round) {
        undoManager.undo();
        EXPECT_EQ(note->laps(), laps);
        EXPECT_EQ(note->list(), (Array{1, 2, 3, 4}));
        undoManager.redo();
        EXPECT_EQ(note->laps(), (std::vector{1ns, 5ns}));
        EXPECT_EQ(note->list(), (Array{3, 4}));
    }
    EXPECT_EQ(counts, (std::vector<std::size_t>{2, 3, 3, 2, 2, 3, 3, 2}));

    undoManager.withoutRegistering([&] { note->laps = {}; });
    EXPECT_ERROR(outOfRange, "laps", undoManager.undo());
}

TEST(UndoManager, RejectsInvalidCalls) {
    UndoManager undoManager;
    undoManager.setGroupsByEvent(false);
    EXPECT_ERROR(invalidState, "outside a group", undoManager.registerUndo([] {}));
    EXPECT_ERROR(invalidState, "none is open", undoManager.endGroup());
    undoManager.beginGroup();
    undoManager.beginGroup();
    EXPECT_ERROR(invalidState, "nested", undoManager.undo());
}

TEST(UndoManager, SkipsDeallocatedTargetAndContinuesAfterException) {
    UndoManager undoManager;
    auto note = make<Note>();
    Strings calls;
    undoManager.registerUndo([&] { calls.emplace_back("first"); });
    undoManager.registerUndo(note, [&](Note&) { calls.emplace_back("target"); });
    undoManager.registerUndo([] { throw Error(ErrorCode::io, "stuck"); });
    note = nullptr;
    EXPECT_ERROR(io, "stuck", undoManager.undo());
    EXPECT_EQ(calls, Strings{"first"});
    EXPECT_FALSE(undoManager.isUndoing());
}

TEST(UndoManager, RollsBackThrowingGroup) {
    const auto note = make<Note>();
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(note);
    undoManager.group("Count", [&] { note->count = 1; });
    undoManager.undo();
    EXPECT_ERROR(outOfRange, "", undoManager.group("Fail", [&] {
        note->text = "half";
        note->children.remove(3);
    }));
    EXPECT_EQ(note->text(), "");
    EXPECT_FALSE(undoManager.canUndo());
    EXPECT_EQ(undoManager.redoActionName(), "Count");
}

/// Its setters store a different value than they receive, and its collection calls bypass them.
class SortedScores : public Object {
    CAROB_CLASS_AS(SortedScores, Object, "KitSortedScores")
public:
    CAROB_PROPERTY(scores, std::vector<int>);
    CAROB_PROPERTY(labels, Array);
    CAROB_PROPERTY(evenNumbers, std::set<int>);
    int setterCallCount = 0;

    CAROB_METHOD(void, setScores, (std::vector<int> values)) {
        ++setterCallCount;
        std::ranges::sort(values);
        scores.store(std::move(values));
    }
    CAROB_METHOD(void, setLabels, (const Array& values)) {
        ++setterCallCount;
        labels.store(values.sorted());
    }
    CAROB_METHOD(void, setEvenNumbers, (std::set<int> values)) {
        ++setterCallCount;
        std::erase_if(values, [](int value) { return value % 2 != 0; });
        evenNumbers.store(std::move(values));
    }
};

TEST(UndoManager, ReversesCollectionCallsWithoutSetter) {
    const auto model = make<SortedScores>();
    model->scores = {5, 9};
    model->labels = Array{5, 9};
    model->setterCallCount = 0;
    const Ref<SortedScores> original = deepCopy(model);
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(model);
    const auto appendValue = [&](int value) {
        model->scores.append(value);
        model->labels.append(value);
        model->evenNumbers.insert(value);
    };
    undoManager.group("First", [&] { appendValue(1); });
    undoManager.group("Second", [&] { appendValue(2); });
    undoManager.undo();
    EXPECT_EQ(toJSON(model), R"({"scores":[5,9,1],"labels":[5,9,1],"evenNumbers":[1]})");
    undoManager.undo();
    EXPECT_EQ(toJSON(model), toJSON(original));
    EXPECT_THROW(undoManager.group("Failing",
                                   [&] {
                                       appendValue(1);
                                       appendValue(2);
                                       throw std::range_error("failure");
                                   }),
                 std::range_error);
    EXPECT_EQ(toJSON(model), toJSON(original));
    EXPECT_EQ(model->setterCallCount, 0);
}

TEST(UndoManager, RestoresValueThatSetterWouldAlter) {
    const auto model = make<SortedScores>();
    model->scores = {5, 9};
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(model);
    undoManager.group("Append", [&] { model->scores.append(1); });
    undoManager.group("Assign", [&] { model->scores = {3, 2}; });
    undoManager.group("Reverse",
                      [&] { model->scores.modify([](auto& scores) { std::swap(scores[0], scores[1]); }); });
    const std::vector<int> states[]{{5, 9}, {5, 9, 1}, {2, 3}, {3, 2}};
    for (int index = 2; undoManager.undo(); --index)
        EXPECT_EQ(model->scores(), states[index]);
    for (int index = 1; undoManager.redo(); ++index)
        EXPECT_EQ(model->scores(), states[index]);
}

TEST(UndoManager, RemovesInsertedElementAfterUnobservedShift) {
    const auto note = make<Note>();
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(note);
    note->list.append("observed");
    note->list().insert(0, "in place");
    undoManager.undo();
    EXPECT_EQ(note->list(), (Array{"in place"}));
}

TEST(UndoManager, CoalescesLargeAssignmentsInOneStep) {
    const auto note = make<Note>();
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(note);
    for (int i = 0; i < 1000; ++i) {
        note->text += "0123456789";
        note->count += 1;
    }
    int assignmentCount = 0;
    const Subscription subscription = observe(note, &Note::text, [&] { ++assignmentCount; });
    undoManager.undo();
    EXPECT_EQ(note->text(), "");
    EXPECT_LT(assignmentCount, 110);
    undoManager.redo();
    EXPECT_EQ(note->text().size(), 10'000U);
}

TEST(UndoManager, BoundsMemoryByDefault) {
    const std::string megabyte(1 << 20, 'x');
    for (const bool replacesObject : {false, true}) {
        const auto note = make<Note>();
        note->children.append(make<Note>());
        UndoManager undoManager;
        const Subscription attached = undoManager.attach(note);
        for (int i = 0; i < 48; ++i)
            undoManager.group("Edit", [&] {
                const Ref<Note> target = replacesObject ? make<Note>() : note;
                target->text = megabyte + std::to_string(i);
                if (replacesObject)
                    note->children.replace(0, target);
            });
        int stepCount = 0;
        while (undoManager.undo())
            ++stepCount;
        EXPECT_THAT(stepCount, testing::AllOf(testing::Ge(30), testing::Le(33)));
    }
}

TEST(UndoManager, MemoryLimitKeepsNewestStep) {
    const auto note = make<Note>();
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(note);
    for (const char character : {'a', 'b', 'c'})
        undoManager.group("Edit", [&] { note->text = std::string(1000, character); });
    undoManager.setMemoryLimit(1);
    EXPECT_TRUE(undoManager.undo());
    EXPECT_EQ(note->text(), std::string(1000, 'b'));
    EXPECT_FALSE(undoManager.canUndo());
}

void applyRandomChange(const Ref<Note>& root, std::mt19937& random) {
    Ref<Note> note = root;
    while (!note->children().empty() && random() % 2)
        note = note->children()[random() % note->children().size()];
    const int n = static_cast<int>(random() % 5);
    const std::size_t size = note->children().size();
    const std::chrono::nanoseconds ticks(1'790'000'000'123'456'789 + n);
    switch (random() % 13) {
    case 0: note->text = std::to_string(n); break;
    case 1: note->due = n ? std::optional(std::chrono::system_clock::time_point(ticks)) : std::nullopt; break;
    case 2: note->length = ticks; break;
    case 3: note->tags.insert(n) || note->tags.remove(n); break;
    case 4: note->scores.replace(std::to_string(n), static_cast<double>(random()) / 7); break;
    case 5: note->scores.remove(std::to_string(n)); break;
    case 6: note->list.append(n); break;
    case 7: note->children.remove(size / 2, size - size / 2); break;
    case 8:
        note->children.modify([](auto& children) { std::reverse(children.begin(), children.end()); });
        break;
    case 9: n > 1 || note->laps().empty() ? note->laps.append(ticks) : note->laps.replace(0, ticks); break;
    default: note->children.insert(random() % (size + 1), make<Note>());
    }
}

TEST(UndoManager, UndoesAndRedoesRandomChanges) {
    const auto root = make<Note>();
    UndoManager undoManager;
    const Subscription attached = undoManager.attach(root);
    std::mt19937 random(1);
    std::vector<Ref<Note>> states{deepCopy(root)};
    for (int step = 0; step < 150; ++step) {
        const auto change = [&] {
            root->count += 1;
            for (int i = 0; i < 4; ++i)
                applyRandomChange(root, random);
        };
        undoManager.group("Edit", [&] { step % 3 ? change() : batchChanges(change); });
        states.push_back(deepCopy(root));
    }
    for (std::size_t i = states.size() - 1; i-- > 0;) {
        ASSERT_TRUE(undoManager.undo());
        ASSERT_TRUE(isEqualByValue(root, states[i])) << i << "\n" << root << "\n" << states[i];
    }
    for (std::size_t i = 1; i < states.size(); ++i) {
        ASSERT_TRUE(undoManager.redo());
        ASSERT_TRUE(isEqualByValue(root, states[i])) << i << "\n" << root << "\n" << states[i];
    }
}

} // namespace undo_manager_tests
