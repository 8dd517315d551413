#include <carob/Foundation/Data.h>
#include <carob/Kit/DirectoryWatcher.h>

#include "Support/Errors.h"
#include "Support/TaskCompletion.h"
#include "Support/TemporaryDirectory.h"

#include <fstream>
#include <random>
#include <set>

#include <sys/stat.h>

using namespace carob;
using namespace std::chrono_literals;

namespace {

struct WatchedTree : testing::Test {
    void writeEntry(const std::string& name, std::string_view text = "a") const {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name, std::ios::app) << text;
    }

    /// Such as `+a/ ~b -c ` for a created directory, a modified file and a removed file.
    static std::string describeChanges(const std::vector<DirectoryChange>& changes) {
        std::string text;
        for (const DirectoryChange& change : changes)
            text += "+~-"[static_cast<int>(change.event)] + change.path.native() +
                    (change.isDirectory ? "/ " : " ");
        return text;
    }

    static std::string waitForBatch(const DirectoryWatcher& watcher) {
        return describeChanges(test::runUntilComplete(watcher.nextChanges()));
    }

    RunLoop loop;
    test::TemporaryDirectory directory;
    const std::filesystem::path root = directory.path() / "root";
    DirectoryWatcherOptions options{.debounceDelay = 5ms};
};

TEST_F(WatchedTree, ReportsNetChangesRecursively) {
    writeEntry("old/file");
    const DirectoryWatcher watcher(root, options);
    writeEntry("a/b/file");
    writeEntry("a.txt");
    for (int index = 0; index < 20; ++index)
        writeEntry("old/file");
    writeEntry("temporary");
    std::filesystem::remove(root / "temporary");
    EXPECT_EQ(waitForBatch(watcher), "+a/ +a.txt +a/b/ +a/b/file ~old/file ");

    std::filesystem::rename(root / "a", root / "c");
    EXPECT_EQ(waitForBatch(watcher), "-a/ -a/b/ -a/b/file +c/ +c/b/ +c/b/file ");
    Data("replaced").writeFile(root / "c/b/file");
    EXPECT_EQ(waitForBatch(watcher), "~c/b/file ");

    std::filesystem::remove_all(root / "c");
    writeEntry("c/other");
    EXPECT_EQ(waitForBatch(watcher), "-c/b/ -c/b/file +c/other ");
    writeEntry("c/other");
    std::filesystem::remove_all(root / "old");
    std::filesystem::create_directory_symlink(".", root / "old");
    EXPECT_EQ(waitForBatch(watcher), "~c/other -old/ +old -old/file ");
}

TEST_F(WatchedTree, FollowsReplacedRoot) {
    const DirectoryWatcher watcher(root / "", options);
    writeEntry("file");
    EXPECT_EQ(waitForBatch(watcher), "+file ");
    std::filesystem::rename(root, directory / "moved");
    EXPECT_EQ(waitForBatch(watcher), "-file ");
    std::filesystem::create_directory_symlink("moved", root);
    EXPECT_EQ(waitForBatch(watcher), "+file ");
    writeEntry("file");
    EXPECT_EQ(waitForBatch(watcher), "~file ");
    EXPECT_ERROR(io, "not a directory", DirectoryWatcher(root / "file"));
}

TEST_F(WatchedTree, AppliesDepthAndFilter) {
    writeEntry("a/file");
    const DirectoryWatcher shallow(root, {.isRecursive = false});
    const DirectoryWatcher filtered(root, {.shouldIgnore = [](const auto& path) { return path == ".git"; }});
    writeEntry("a/file");
    writeEntry(".git/index");
    EXPECT_EQ(waitForBatch(shallow), "+.git/ ");
    EXPECT_EQ(waitForBatch(filtered), "~a/file ");
}

TEST_F(WatchedTree, RescansAfterQueueOverflow) {
    std::size_t queueLimit = 0;
    std::ifstream("/proc/sys/fs/inotify/max_queued_events") >> queueLimit;
    ASSERT_GT(queueLimit, 0U);
    for (const char* name : {"0", "1", "a/modified", "a/removed", "a/unchanged"})
        writeEntry(name);
    const DirectoryWatcher watcher(root, options);
    // The kernel merges identical consecutive events, so two files alternate.
    const std::string paths[]{root / "0", root / "1"};
    for (std::size_t index = 0; index <= queueLimit; ++index)
        ::chmod(paths[index % 2].c_str(), 0600);
    writeEntry("a/modified");
    writeEntry("b/created");
    std::filesystem::remove(root / "a/removed");
    EXPECT_EQ(waitForBatch(watcher), "~a/modified -a/removed +b/ +b/created ");
    writeEntry("b/created");
    EXPECT_EQ(waitForBatch(watcher), "~b/created ");
}

TEST_F(WatchedTree, BatchesReproduceTreeAfterRandomOperations) {
    std::filesystem::create_directory(root);
    const DirectoryWatcher watcher(root, {.debounceDelay = 0ms});
    std::set<std::filesystem::path> handlerPaths;
    const auto applyChanges = [](std::set<std::filesystem::path>& paths,
                                 const std::vector<DirectoryChange>& changes) {
        for (const auto& [path, event, isDirectory] : changes)
            EXPECT_TRUE(event == FileEvent::created   ? paths.insert(path).second
                        : event == FileEvent::removed ? paths.erase(path) == 1
                                                      : paths.contains(path))
                << path;
    };
    const Subscription watching =
        watcher.onChange([&](const auto& changes) { applyChanges(handlerPaths, changes); });
    std::mt19937 random(1);
    const auto choosePath = [&] {
        std::filesystem::path path = root;
        for (auto depth = 1 + random() % 3; depth != 0; --depth)
            path /= std::to_string(random() % 3);
        return path;
    };
    for (int step = 0; step < 1000; ++step) {
        const std::filesystem::path path = choosePath();
        std::error_code ignored;
        switch (random() % 8) {
        case 0: std::filesystem::remove_all(path, ignored); break;
        case 1: loop.runUntilIdle(); break;
        case 2:
        case 3: std::filesystem::rename(path, choosePath(), ignored); break;
        case 4:
        case 5: std::filesystem::create_directories(path, ignored); break;
        default: std::ofstream(path) << step;
        }
    }
    writeEntry("last");
    std::set<std::filesystem::path> expected;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root))
        expected.insert(entry.path().lexically_relative(root));
    ASSERT_TRUE(loop.runUntil([&] { return handlerPaths == expected; }, 60s));
    std::set<std::filesystem::path> awaitedPaths;
    applyChanges(awaitedPaths, test::runUntilComplete(watcher.nextChanges()));
    EXPECT_EQ(awaitedPaths, expected);
}

TEST_F(WatchedTree, HandlerMayDestroyWatcher) {
    std::filesystem::create_directory(root);
    std::optional<DirectoryWatcher> watcher(std::in_place, root, options);
    const Subscription first = watcher->onChange([&](const auto&) { watcher.reset(); });
    const Subscription second =
        watcher->onChange([](const auto&) { ADD_FAILURE() << "called after destruction"; });
    writeEntry("file");
    EXPECT_ERROR(cancelled, "destroyed", waitForBatch(*watcher));
}

} // namespace
