#include "Children.h"

#include <csignal>

namespace several_processes_tests {

using namespace kit;

TEST(SeveralProcesses, DefaultsWritersLoseNoKeys) {
    const TemporaryDirectory directory;
    std::vector<pid_t> writers;
    for (const char* prefix : {"a", "b", "c"})
        writers.push_back(startChild([&] {
            const RunLoop loop;
            const auto defaults = make<UserDefaults>("app", UserDefaultsOptions{directory / "new/directory"});
            for (int i = 0; i < 30; ++i) {
                defaults->set(prefix + std::to_string(i), i);
                defaults->synchronize();
            }
            // The file watcher reports the other processes' keys.
            EXPECT_TRUE(RunLoop::current().runUntil([&] { return defaults->dictionary().size() == 90; },
                                                    testTimeout));
        }));
    for (const pid_t writer : writers)
        waitForChild(writer);
    EXPECT_EQ(readPropertyList(Data::readFile(directory / "new/directory/app.plist")).as<Dictionary>().size(),
              90U);
}

TEST(SeveralProcesses, DocumentWritersLoseNoUpdates) {
    const TemporaryDirectory directory;
    const std::string path = directory / "count.plist";
    archive(make<Note>()).writeFile(path);
    const auto incrementTwentyTimes = [&] {
        const RunLoop loop;
        auto document = Document<Note>::open(path);
        for (int saves = 0; saves < 20;) {
            try {
                document->count += 1;
                document->text = std::to_string(::getpid()); // Saves of equal bytes would not conflict.
                document.save();
                ++saves;
            } catch (const Error& error) {
                ASSERT_EQ(error.code(), ErrorCode::conflict);
                document.revert();
            }
        }
    };
    for (const pid_t writer : {startChild(incrementTwentyTimes), startChild(incrementTwentyTimes)})
        waitForChild(writer);
    EXPECT_EQ(unarchive<Note>(Data::readFile(path))->count(), 40);
}

TEST(SeveralProcesses, SighupSavesAndTerminatesUnlessIgnored) {
    const TemporaryDirectory directory;
    for (const auto handler : {SIG_DFL, SIG_IGN})
        runInChild([&] {
            std::signal(SIGHUP, handler);
            const RunLoop loop;
            Application application;
            const auto document =
                Document<Note>::openOrCreate(directory / "notes.plist", {.autosaveDelay = {}});
            document->count += 1;
            std::raise(SIGHUP);
            const Subscription fallbackTimer = application.loop().after(
                handler == SIG_IGN ? 20ms : testTimeout, [&] { application.terminate(5); });
            EXPECT_EQ(application.run(), handler == SIG_IGN ? 5 : 0);
        });
    EXPECT_EQ(unarchive<Note>(Data::readFile(directory / "notes.plist"))->count(), 2);
}

} // namespace several_processes_tests
