#include <carob/Foundation.h>
#include <carob/Kit/UndoManager.h>
#include <carob/Notifications.h>

#include <gtest/gtest.h>

#include <memory>
#include <set>

namespace undoNotificationTests {

using namespace carob;

class UndoneTagList : public Object {
    CAROB_CLASS(UndoneTagList, Object)
public:
    CAROB_PROPERTY(numbers, std::vector<int>);
    CAROB_PROPERTY(codes, std::set<int>);

    /// Keeps the two largest tags.
    CAROB_METHOD(std::set<int>, tags, () const) { return tags_; }
    CAROB_METHOD(void, addTagsObject, (int tag)) {
        tags_.insert(tag);
        if (tags_.size() > 2)
            tags_.erase(tags_.begin());
    }
    CAROB_METHOD(void, removeTagsObject, (int tag)) { tags_.erase(tag); }

private:
    std::set<int> tags_;
};

TEST(UndoNotifications, ArePostedInOrder) {
    RunLoop loop;
    UndoManager undoManager;
    std::string log;
    const Subscription observer = NotificationCenter::defaultCenter().addObserver(
        anyName, undoManager, [&](const Notification& notification) {
            const std::string_view name = notification.name();
            log.append(name.substr(13, name.size() - 25)) +=
                ' '; // Without "NSUndoManager" and "Notification".
        });
    const auto model = make<UndoneTagList>();
    const Subscription recording = undoManager.attach(model);
    model->numbers.append(1);
    model->numbers.append(2);
    EXPECT_EQ(std::exchange(log, {}), "DidOpenUndoGroup ");
    loop.runUntilIdle();
    EXPECT_EQ(std::exchange(log, {}), "Checkpoint WillCloseUndoGroup DidCloseUndoGroup ");
    undoManager.undo();
    undoManager.redo();
    EXPECT_EQ(std::exchange(log, {}),
              "Checkpoint WillUndoChange DidUndoChange Checkpoint WillRedoChange DidRedoChange ");
    undoManager.beginGroup();
    undoManager.beginGroup();
    undoManager.endGroup();
    EXPECT_EQ(
        log, "DidOpenUndoGroup Checkpoint DidOpenUndoGroup Checkpoint WillCloseUndoGroup DidCloseUndoGroup ");
}

TEST(UndoNotifications, CheckpointHandlerAddsToClosingGroup) {
    UndoManager undoManager;
    undoManager.setGroupsByEvent(false);
    int undoneCount = 0;
    Subscription observer = NotificationCenter::defaultCenter().addObserver(
        UndoManager::checkpointNotification, undoManager,
        [&](const Notification&) { undoManager.registerUndo([&] { ++undoneCount; }); });
    undoManager.group("Edit", [&] { undoManager.registerUndo([&] { ++undoneCount; }); });
    observer.cancel();
    undoManager.undo();
    EXPECT_EQ(undoneCount, 2);
}

TEST(UndoObserving, ReportsOnlyActualChanges) {
    RunLoop loop;
    UndoManager undoManager;
    std::string log;
    const Subscription observer = observeAllKeys(undoManager, [&](const Change& change) {
        log += std::format("{}={} ", change.keyPath(), change.newValue());
        EXPECT_EQ(valueForKey(undoManager, "canRedo"), undoManager.canRedo());
    });
    const auto model = make<UndoneTagList>();
    const Subscription recording = undoManager.attach(model);
    undoManager.group("Add", [&] { model->numbers = {1}; });
    undoManager.group("Add", [&] { model->numbers = {2}; });
    EXPECT_EQ(std::exchange(log, {}), "canUndo=true undoActionName=Add ");
    undoManager.undo();
    EXPECT_EQ(std::exchange(log, {}), "canRedo=true redoActionName=Add ");
    model->numbers = {3};
    EXPECT_EQ(std::exchange(log, {}), "canRedo=false undoActionName= redoActionName= ");
    undoManager.removeAllActions();
    EXPECT_EQ(log, "canUndo=false ");
}

TEST(UndoBulkEdits, RestoreElements) {
    UndoManager undoManager;
    const auto model = make<UndoneTagList>();
    model->numbers = {1, 2, 3, 4};
    model->codes = {1, 2};
    SetProxy(model, "tags").unite(Set{1, 2});
    const Subscription recording = undoManager.attach(model);
    const auto getState = [&] {
        return std::format("{} {} {}", model->numbers(), model->codes(), model->tags());
    };
    undoManager.group("Edit", [&] {
        ArrayProxy(model, "numbers").removeAt(IndexSet{0, 2});
        SetProxy(model, "codes").assign(Set{2, 3});
        model->addTagsObject(3);
    });
    undoManager.undo();
    EXPECT_EQ(getState(), "[1, 2, 3, 4] {1, 2} {1, 2}");
    undoManager.redo();
    EXPECT_EQ(getState(), "[2, 4] {2, 3} {2, 3}");
}

TEST(UndoNotifications, ReachObserverAddedAfterUnobservedPosts) {
    UndoManager undoManager;
    int closeCount = 0;
    for (const Receiver sender : {Receiver(undoManager), Receiver(nullptr)}) {
        undoManager.group("Unobserved", [] {});
        const Subscription observer = NotificationCenter::defaultCenter().addObserver(
            UndoManager::didCloseUndoGroupNotification, sender, [&](const Notification&) { ++closeCount; });
        undoManager.group("Observed", [] {});
    }
    EXPECT_EQ(closeCount, 2);
}

TEST(UndoNotifications, ActionMayDestroyManager) {
    auto undoManager = std::make_unique<UndoManager>();
    const Weak<Id> sender = Id(Receiver(*undoManager));
    int runCount = 0;
    undoManager->group("Edit", [&] {
        undoManager->registerUndo([&] { ++runCount; });
        undoManager->registerUndo([&] { undoManager.reset(); });
    });
    EXPECT_TRUE(undoManager->undo());
    EXPECT_EQ(runCount, 1);
    EXPECT_TRUE(sender.isExpired());
}

} // namespace undoNotificationTests
