#include "Support/TemporaryDirectory.h"

#include <carob/Kit/FileWatcher.h>
#include <carob/Notifications/Task.h>
#include <carob/carob.h>

#include <gtest/gtest.h>

#include <deque>
#include <fstream>

namespace file_watcher_tests {

using namespace carob;
using namespace std::chrono_literals;
namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

constexpr std::chrono::seconds eventTimeout(20);

void writeInPlace(const std::string& path, std::string_view text) {
    std::ofstream(path) << text;
}

class FileWatching : public testing::Test {
protected:
    void watch(const std::string& path) {
        watcher.emplace(path);
        subscription = watcher->onChange([this](FileEvent event) { last = event; });
    }
    std::optional<FileEvent> waitForEvent(std::chrono::milliseconds timeout = eventTimeout) {
        loop.runUntil([&] { return last.has_value(); }, timeout);
        return std::exchange(last, {});
    }

    RunLoop loop;
    test::TemporaryDirectory directory;
    std::optional<FileWatcher> watcher;
    Subscription subscription;
    std::optional<FileEvent> last;
};

TEST_F(FileWatching, SurvivesEveryWayOfSaving) {
    const std::string path = directory / "a";
    writeInPlace(path, "1");
    watch(path);
    for (int round = 0; round < 2; ++round) {
        writeInPlace(path, "2");
        EXPECT_EQ(waitForEvent(), FileEvent::modified);
        Data("3").writeFile(path);
        EXPECT_EQ(waitForEvent(), FileEvent::modified);
        fs::rename(path, directory / "a~");
        writeInPlace(path, "4");
        EXPECT_EQ(waitForEvent(), FileEvent::modified);
        fs::remove(path);
        EXPECT_EQ(waitForEvent(), FileEvent::removed);
        writeInPlace(path, "5");
        EXPECT_EQ(waitForEvent(), FileEvent::created);
    }
    writeInPlace(directory / "b", "1");
    EXPECT_EQ(waitForEvent(150ms), std::nullopt);
}

TEST_F(FileWatching, WaitsForDirectoriesAndFollowsLinks) {
    watch(directory / "live/deep/a");
    for (const std::string version : {"v1", "v2"}) {
        fs::create_directories(directory / (version + "/deep"));
        writeInPlace(directory / (version + "/deep/a"), version);
        fs::create_symlink(version, directory / "next");
        fs::rename(directory / "next", directory / "live");
        EXPECT_EQ(waitForEvent(), version == "v1" ? FileEvent::created : FileEvent::modified);
        writeInPlace(directory / (version + "/deep/a"), "edited");
        EXPECT_EQ(waitForEvent(), FileEvent::modified);
    }
    fs::remove_all(directory / "v2");
    EXPECT_EQ(waitForEvent(), FileEvent::removed);
    fs::create_directories(directory / "v2/deep");
    writeInPlace(directory / "v2/deep/a", "back");
    EXPECT_EQ(waitForEvent(), FileEvent::created);
}

TEST_F(FileWatching, ReportsAWriteThroughAHardLink) {
    writeInPlace(directory / "a", "1");
    watch(directory / "a");
    fs::create_directory(directory / "other");
    for (const std::string link : {"other/first", "other/second"}) {
        fs::create_hard_link(directory / "a", directory / link);
        writeInPlace(directory / link, link);
        EXPECT_EQ(waitForEvent(), FileEvent::modified);
        Data("replaced").writeFile(directory / "a");
        EXPECT_EQ(waitForEvent(), FileEvent::modified);
    }
}

TEST_F(FileWatching, IgnoresChangesOfMetadata) {
    writeInPlace(directory / "a", "1");
    watch(directory / "a");
    fs::permissions(directory / "a", fs::perms::owner_all);
    fs::create_hard_link(directory / "a", directory / "b");
    EXPECT_EQ(waitForEvent(150ms), std::nullopt);
}

TEST_F(FileWatching, ReportsAChangeAfterAQueueOverflow) {
    writeInPlace(directory / "a", "1");
    watch(directory / "a");
    std::size_t queueLimit = 0;
    std::ifstream("/proc/sys/fs/inotify/max_queued_events") >> queueLimit;
    std::ofstream unrelated[]{std::ofstream(directory / "b"), std::ofstream(directory / "c")};
    for (std::size_t count = 0; count < queueLimit + 100; ++count)
        unrelated[count % 2] << 'x' << std::flush;
    writeInPlace(directory / "a", "22");
    EXPECT_EQ(waitForEvent(), FileEvent::modified);
}

TEST_F(FileWatching, WatchersOfOneLoopAreIndependent) {
    watch(directory / "a");
    std::deque<FileWatcher> others;
    for (int index = 0; index < 300; ++index)
        others.emplace_back(directory / "a");
    others.clear();
    writeInPlace(directory / "a", "1");
    EXPECT_EQ(waitForEvent(), FileEvent::created);
}

class Reloader : public Object {
    CAROB_CLASS_AS(Reloader, Object, "KitReloader")
public:
    CAROB_METHOD(void, fileDidChange, (const std::string& path)) { paths.push_back(path); }
    Lines paths;
};

Task<> awaitTwice(const FileWatcher* watcher, Lines* received) {
    const FileEvent event = co_await watcher->nextChange();
    received->emplace_back(event == FileEvent::created ? "created" : "other");
    try {
        co_await watcher->nextChange();
    } catch (const Error& error) {
        received->emplace_back(error.what());
    }
}

TEST_F(FileWatching, NotifiesDelegatesAndTasksUntilDestroyed) {
    watch(directory / "a");
    const auto delegate = make<Reloader>();
    watcher->addDelegate(delegate);
    Lines received;
    const Subscription task = spawn(awaitTwice(&*watcher, &received));
    loop.runUntilIdle();
    writeInPlace(directory / "a", "1");
    ASSERT_TRUE(loop.runUntil([&] { return !received.empty(); }, eventTimeout));
    watcher.reset();
    ASSERT_TRUE(loop.runUntil([&] { return received.size() == 2; }, eventTimeout));
    EXPECT_EQ(received, (Lines{"created", "the file watcher has been destroyed"}));
    EXPECT_EQ(delegate->paths, Lines{directory / "a"});

    watch(directory / "a");
    watcher->addDelegate(delegate);
    subscription = watcher->onChange([&](FileEvent) { watcher.reset(); });
    writeInPlace(directory / "a", "2");
    ASSERT_TRUE(loop.runUntil([&] { return !watcher; }, eventTimeout));
    EXPECT_EQ(delegate->paths.size(), 1U);
}

} // namespace file_watcher_tests
