#include <carob/Foundation.h>
#include <carob/Kit/UndoManager.h>

#include <gtest/gtest.h>

namespace undo_accessors_tests {

using namespace carob;

/// A key with to-many accessors, and no property or setter.
class Queue : public Object {
    CAROB_CLASS_AS(Queue, Object, "UndoneQueue")
public:
    CAROB_METHOD(Array, songs, () const) { return songs_; }
    CAROB_METHOD_AS(void, insertSongs,
                    "insertSongs:atIndexes:", (const Array& added, const IndexSet& indexes)) {
        for (std::size_t next = 0; const std::size_t index : indexes)
            songs_.insert(index, added[next++]);
    }
    CAROB_METHOD(void, removeSongsAtIndexes, (const IndexSet& indexes)) {
        for (std::size_t removedCount = 0; const std::size_t index : indexes)
            songs_.removeAt(index - removedCount++);
    }

private:
    MutableArray songs_;
};

TEST(UndoAccessors, UndoesAndRedoesIndexesWithGaps) {
    RunLoop loop;
    const auto queue = make<Queue>();
    queue->insertSongs(Array{"a", "b"}, IndexSet{0, 1});
    UndoManager undoManager;
    const Subscription recording = undoManager.attach(queue);
    const auto songs = [&] { return queue->songs().joined(""); };
    queue->insertSongs(Array{"x", "y", "z"}, IndexSet{0, 2, 4});
    loop.runUntilIdle();
    queue->removeSongsAtIndexes(IndexSet{1, 3, 4});
    loop.runUntilIdle();
    EXPECT_EQ(songs(), "xy");
    undoManager.undo();
    EXPECT_EQ(songs(), "xaybz");
    undoManager.undo();
    EXPECT_EQ(songs(), "ab");
    undoManager.redo();
    undoManager.redo();
    EXPECT_EQ(songs(), "xy");
}

class IvarPlaylist : public Object {
    CAROB_CLASS_AS(IvarPlaylist, Object, "UndoneIvarPlaylist")
public:
    CAROB_IVAR(_songs, std::vector<int>);
    CAROB_IVAR(_position, int) = 0;
};

TEST(UndoAccessors, UndoesKeyValueCodingOfIvars) {
    const auto playlist = make<IvarPlaylist>();
    UndoManager undoManager;
    const Subscription recording = undoManager.attach(playlist);
    const Subscription onSongs = observe(playlist, "songs", [](const Change&) {});
    const Subscription onPosition = observe(playlist, "position", [](const Change&) {});
    ArrayProxy(playlist, "songs").append(7);
    setValueForKey(playlist, "position", 1);
    undoManager.undo();
    EXPECT_TRUE(playlist->_songs.empty());
    EXPECT_EQ(playlist->_position, 0);
    undoManager.redo();
    EXPECT_EQ(playlist->_songs, std::vector{7});
    EXPECT_EQ(playlist->_position, 1);
}

} // namespace undo_accessors_tests
