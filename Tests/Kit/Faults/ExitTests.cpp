// What documents and defaults save when a process calls std::exit, which runs no local destructors.

#include "Children.h"

#include <thread>

namespace exit_tests {

using namespace kit;

class Exit : public testing::Test {
protected:
    /// Runs `action` in a child process whose document and defaults have unsaved changes.
    void runWithUnsavedChanges(const std::function<void()>& action) const {
        runInChild([&] {
            ::alarm(60);
            const auto document = Document<Note>::openOrCreate(documentPath, {.autosaveDelay = {}});
            const auto defaults = make<UserDefaults>("app", UserDefaultsOptions{directory.path()});
            document->list().append("in place");
            defaults->set("port", 80);
            action();
        });
    }

    void expectChangesSaved() const {
        EXPECT_EQ(unarchive<Note>(Data::readFile(documentPath))->list(), Array{"in place"});
        EXPECT_EQ(readPropertyList(Data::readFile(directory / "app.plist")), (Dictionary{{"port", 80}}));
    }

    TemporaryDirectory directory;
    const std::string documentPath = directory / "notes.plist";
};

TEST_F(Exit, SavesOutsideRunLoop) {
    runWithUnsavedChanges([] { std::exit(0); });
    expectChangesSaved();
}

TEST_F(Exit, SavesInCallback) {
    runWithUnsavedChanges([] {
        RunLoop::current().post([] { std::exit(0); });
        RunLoop::current().run();
    });
    expectChangesSaved();
}

TEST_F(Exit, SavesWhenAnotherThreadExits) {
    runWithUnsavedChanges([] {
        std::thread([] { std::exit(0); }).detach();
        RunLoop::current().run();
    });
    expectChangesSaved();
}

TEST_F(Exit, ForkedChildSavesNothing) {
    runWithUnsavedChanges([&] {
        runInChild([] { ::alarm(60); });
        EXPECT_TRUE(std::filesystem::is_empty(directory.path()));
    });
    expectChangesSaved();
}

TEST_F(Exit, ForkedChildDoesNotWaitForParentsAutosave) {
    runInChild([&] {
        std::optional document = Document<Note>::openOrCreate(documentPath, {.autosaveDelay = 0ms});
        {
            const FileLock lock(documentPath);
            (*document)->count = 1;
            RunLoop::current().runFor(10ms);
            const pid_t child = ::fork();
            if (child == 0) {
                ::alarm(5); // Less than the lock's timeout.
                document.reset();
                std::_Exit(0); // LeakSanitizer would report the memory of the parent's writer thread.
            }
            waitForChild(child);
        }
        document.reset();
        EXPECT_EQ(unarchive<Note>(Data::readFile(documentPath))->count(), 1);
    });
}

} // namespace exit_tests
