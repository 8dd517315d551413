#include "Children.h"

#include <sys/stat.h>

namespace disk_error_tests {

using namespace kit;

enum class DiskCondition { fullDisk, readOnlyFile };

class DiskErrors : public testing::TestWithParam<DiskCondition> {
protected:
    void run(const std::function<void()>& body) {
        runInChild([&] {
            std::optional<UnprivilegedUser> user;
            if (isFullDisk && !mountSmallFileSystem(directory.path()))
                GTEST_SKIP() << "mounting is not allowed here";
            if (!isFullDisk)
                user.emplace(directory.path());
            if (!isFullDisk && ::geteuid() == 0)
                GTEST_SKIP() << "root cannot become another user here";
            const RunLoop loop;
            body();
            allowWriting();
        });
    }

    void preventWriting() const {
        if (isFullDisk)
            writeInPlace(directory / "filler", std::string(1'000'000, 'x'));
        else
            ::chmod(path.c_str(), 0444);
    }
    void allowWriting() const {
        ::chmod(path.c_str(), 0644);
        std::filesystem::remove(directory / "filler");
    }

    [[nodiscard]] auto countFiles() const {
        return std::distance(std::filesystem::directory_iterator(directory.path()), {});
    }
    std::function<void(const Error&)> collectErrors() {
        return [this](const Error& error) { errors.emplace_back(error.what()); };
    }
    bool waitForError() {
        return RunLoop::current().runUntil([&] { return !errors.empty(); }, testTimeout);
    }

    const bool isFullDisk = GetParam() == DiskCondition::fullDisk;
    TemporaryDirectory directory;
    TemporaryDirectory stateDirectory;
    const ScopedVariable stateHome{"XDG_STATE_HOME", stateDirectory.path()};
    const std::string path = directory / "app.plist";
    const std::string message =
        path + ": cannot write: " + (isFullDisk ? "No space left on device" : "Permission denied");
    const std::string recoveryPath =
        (isFullDisk ? stateDirectory / "carob/recovery/app.plist" : path) + ".recovery-1";
    const std::string documentMessage = message + "; the unsaved changes are in " + recoveryPath;
    Strings errors;
};

TEST_P(DiskErrors, DocumentKeepsChangesUntilSaved) {
    run([&] {
        auto document = Document<Note>::openOrCreate(
            path, {.autosaveDelay = 1ms, .retryDelay = 10ms, .onError = collectErrors()});
        document->text = "old";
        document.save();
        const std::string oldContents = readFileText(path);

        preventWriting();
        document->text = "new";
        EXPECT_ERROR(io, message, document.save());
        ASSERT_TRUE(waitForError());
        EXPECT_EQ(errors[0], documentMessage);
        EXPECT_EQ(readFileText(path), oldContents);
        EXPECT_EQ(unarchive<Note>(Data::readFile(recoveryPath))->text(), "new");

        allowWriting();
        ASSERT_TRUE(RunLoop::current().runUntil([&] { return !document.hasUnsavedChanges(); }, testTimeout));
        EXPECT_EQ(unarchive<Note>(Data::readFile(path))->text(), "new");
        EXPECT_EQ(countFiles(), 1);
        EXPECT_FALSE(std::filesystem::exists(recoveryPath));
    });
}

TEST_P(DiskErrors, DefaultsKeepChangesUntilSaved) {
    run([&] {
        const auto defaults =
            make<UserDefaults>("app", UserDefaultsOptions{directory.path(), collectErrors()});
        defaults->set("port", 1);
        defaults->synchronize();
        const std::string oldContents = readFileText(path);

        preventWriting();
        defaults->set("host", "h");
        ASSERT_TRUE(waitForError());
        EXPECT_EQ(errors[0], message);
        EXPECT_ERROR(io, message, defaults->synchronize());
        EXPECT_EQ(readFileText(path), oldContents);

        allowWriting();
        defaults->synchronize();
        EXPECT_EQ(readPropertyList(Data::readFile(path)), (Dictionary{{"port", 1}, {"host", "h"}}));
        EXPECT_EQ(countFiles(), 1);
    });
}

TEST_P(DiskErrors, FailedFinalSaveSetsExitStatus) {
    run([&] {
        archive(make<Note>()).writeFile(path);
        const std::string oldContents = readFileText(path);
        RunLoop::current().setErrorHandler([&](const std::exception_ptr& error) {
            EXPECT_ERROR(io, message, std::rethrow_exception(error));
        });
        {
            Application application;
            const auto document =
                Document<Note>::open(path, {.autosaveDelay = {}, .onError = collectErrors()});
            preventWriting();
            document->text = "new";
            application.terminate();
            EXPECT_EQ(application.run(), 1);
        }
        EXPECT_EQ(errors, Strings{documentMessage}); // The destructor has retried.
        EXPECT_EQ(readFileText(path), oldContents);
    });
}

INSTANTIATE_TEST_SUITE_P(Kit, DiskErrors,
                         testing::Values(DiskCondition::fullDisk, DiskCondition::readOnlyFile),
                         [](const auto& row) { return row.index == 0 ? "FullDisk" : "ReadOnlyFile"; });

} // namespace disk_error_tests
