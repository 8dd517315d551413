#include "Support/ChildProcess.h"
#include "Support/Errors.h"
#include "Support/TemporaryDirectory.h"

#include <carob/Archiving/FileLock.h>
#include <carob/Foundation/Data.h>

#include <csignal>
#include <thread>

#include <fcntl.h>
#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>

namespace file_replacement_tests {

using namespace carob;
using namespace std::chrono_literals;
using carob::test::runInChildProcess;
namespace fs = std::filesystem;

constexpr uid_t otherUser = 65534;

class FileReplacement : public testing::Test {
protected:
    FileReplacement() { Data("old").writeFile(file); }

    static struct stat readStatus(const std::string& path) {
        struct stat status{};
        EXPECT_EQ(::stat(path.c_str(), &status), 0);
        return status;
    }

    /// Sets an access control list with an entry that lets `otherUser` read.
    static bool grantReadAccess(const std::string& path, const char* attribute) {
        constexpr auto noId = static_cast<std::uint32_t>(ACL_UNDEFINED_ID);
        const struct {
            posix_acl_xattr_header header;
            posix_acl_xattr_entry entries[5];
        } list{{POSIX_ACL_XATTR_VERSION},
               {{ACL_USER_OBJ, 7, noId},
                {ACL_USER, 4, otherUser},
                {ACL_GROUP_OBJ, 0, noId},
                {ACL_MASK, 4, noId},
                {ACL_OTHER, 0, noId}}};
        return ::setxattr(path.c_str(), attribute, &list, sizeof list, 0) == 0;
    }

    static bool hasAccessList(const std::string& path) {
        return ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
    }

    static void switchToOtherUser() {
        ASSERT_TRUE(::setgroups(0, nullptr) == 0 && ::setgid(otherUser) == 0 && ::setuid(otherUser) == 0);
    }

    static bool enterMountNamespace() {
        return ::unshare(CLONE_NEWNS) == 0 &&
               ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
    }

    std::ptrdiff_t countEntries() const {
        return std::distance(fs::directory_iterator(directory.path()), {});
    }

    const test::TemporaryDirectory directory;
    const std::string file = directory / "file";
};

TEST_F(FileReplacement, DoesNotInheritTheDefaultAccessList) {
    ::chmod(file.c_str(), 0640);
    if (!grantReadAccess(directory.path(), "system.posix_acl_default"))
        GTEST_SKIP() << "needs access control lists";
    Data("new").writeFile(file);
    EXPECT_FALSE(hasAccessList(file));
    EXPECT_EQ(readStatus(file).st_mode & ALLPERMS, 0640U);

    Data("copy").writeFile(directory / "copy", {.permissionsFrom = file});
    EXPECT_FALSE(hasAccessList(directory / "copy"));

    ASSERT_TRUE(grantReadAccess(file, "system.posix_acl_access"));
    Data("newer").writeFile(file);
    EXPECT_TRUE(hasAccessList(file));
}

TEST_F(FileReplacement, NewFileTakesPermissionsFromAnother) {
    ::chmod(file.c_str(), 0640);
    Data("x").writeFile(directory / "copy", {.permissionsFrom = file});
    EXPECT_EQ(readStatus(directory / "copy").st_mode & ALLPERMS, 0640U);
    Data("x").writeFile(directory / "private", {.permissionsFrom = directory / "missing"});
    EXPECT_EQ(readStatus(directory / "private").st_mode & ALLPERMS, 0600U);
}

TEST_F(FileReplacement, KeepsAnOwnerThatTheWriterCannotAssign) {
    if (::geteuid() != 0)
        GTEST_SKIP() << "needs root";
    ::chmod(file.c_str(), 0606);
    for (const mode_t directoryMode : {0777, 0755}) {
        ::chmod(directory.path().c_str(), directoryMode);
        const Data contents(std::to_string(directoryMode));
        EXPECT_EQ(runInChildProcess([&] {
                      switchToOtherUser();
                      contents.writeFile(file);
                  }),
                  0);
        EXPECT_EQ(Data::readFile(file), contents);
        EXPECT_EQ(readStatus(file).st_uid, 0U);
        EXPECT_EQ(readStatus(file).st_gid, ::getegid());
        EXPECT_EQ(countEntries(), 1);
    }
}

TEST_F(FileReplacement, FailedOverwriteRestoresTheContents) {
    if (::geteuid() != 0)
        GTEST_SKIP() << "needs root";
    ::chmod(file.c_str(), 0666);
    ::chmod(directory.path().c_str(), 0755);
    EXPECT_EQ(runInChildProcess([&] {
                  switchToOtherUser();
                  const rlimit limit{100, 100};
                  std::signal(SIGXFSZ, SIG_IGN);
                  ::setrlimit(RLIMIT_FSIZE, &limit);
                  EXPECT_ERROR(io, "File too large", Data(std::string(1000, 'x')).writeFile(file));
              }),
              0);
    EXPECT_EQ(Data::readFile(file), Data("old"));
}

TEST_F(FileReplacement, WritesAndLocksThroughABindMount) {
    if (runInChildProcess([] { std::_Exit(enterMountNamespace() ? 0 : 1); }) != 0)
        GTEST_SKIP() << "needs a mount namespace";
    const std::string mountPoint = directory / "mounted";
    Data().writeFile(mountPoint);
    EXPECT_EQ(runInChildProcess([&] {
                  ASSERT_TRUE(enterMountNamespace());
                  ASSERT_EQ(::mount(file.c_str(), mountPoint.c_str(), nullptr, MS_BIND, nullptr), 0);
                  const FileLock lock(mountPoint);
                  EXPECT_ERROR(timedOut, file, FileLock(file, 0ms));
                  Data("a longer text").writeFile(mountPoint);
                  Data("x").writeFile(mountPoint);
              }),
              0);
    EXPECT_EQ(Data::readFile(file), Data("x"));
    EXPECT_EQ(countEntries(), 2);
}

TEST_F(FileReplacement, DescriptorPathsContinueAtTheDescriptorOffset) {
    EXPECT_EQ(runInChildProcess([&] {
                  ::dup2(::open(file.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
                  std::fputs("0", stdout);
                  Data("1").writeFile("/dev/stdout");
                  Data("2").writeFile("/dev/fd/1");
                  Data("3").writeFile("/proc/self/fd/1");
              }),
              0);
    EXPECT_EQ(Data::readFile(file), Data("old0123"));
}

TEST_F(FileReplacement, EveryPathOfAFileSharesItsLock) {
    fs::create_directory(directory / "sub");
    fs::create_directory_symlink(directory.path(), directory / "alias");
    for (const std::string name : {"file", "missing"}) {
        fs::create_symlink(name, directory / ("link-" + name));
        const FileLock lock(directory / name);
        for (const std::string prefix : {"./", "sub/../", "alias/", "link-"}) {
            const std::string path = directory / (prefix + name);
            EXPECT_TRUE(isSameFile(directory / name, path)) << path;
            EXPECT_ERROR(timedOut, path + ": cannot lock", FileLock(path, 2ms));
        }
    }
    EXPECT_FALSE(isSameFile(file, directory / "missing"));
    EXPECT_FALSE(isSameFile(directory / "sub/missing", directory / "missing"));
}

TEST_F(FileReplacement, LockSurvivesReplacementAndAForkedChild) {
    std::optional<FileLock> lock(std::in_place, file);
    Data("new").writeFile(file);
    EXPECT_EQ(runInChildProcess([&] { lock.reset(); }), 0);
    EXPECT_ERROR(timedOut, "0 ms", FileLock(file, 0ms));
    lock.reset();
    EXPECT_NO_THROW(FileLock(file, 0ms));
}

TEST_F(FileReplacement, LockIgnoresOtherFilesAndFlock) {
    const int descriptors[] = {::open(directory.path().c_str(), O_RDONLY), ::open(file.c_str(), O_RDONLY)};
    for (const int descriptor : descriptors)
        ASSERT_EQ(::flock(descriptor, LOCK_EX), 0);
    const FileLock other(directory / "other");
    EXPECT_NO_THROW(FileLock(file, 0ms));
    for (const int descriptor : descriptors)
        ::close(descriptor);
}

TEST_F(FileReplacement, ConcurrentWritersLoseNoUpdate) {
    std::vector<std::jthread> writers;
    for (int index = 0; index < 8; ++index)
        writers.emplace_back([&] {
            for (int round = 0; round < 5; ++round) {
                const FileLock lock(file);
                Data(std::string(Data::readFile(file).view()) + 'x').writeFile(file);
            }
        });
    writers.clear();
    EXPECT_EQ(Data::readFile(file).size(), 43U);
}

} // namespace file_replacement_tests
