#pragma once

/// \file
/// Runs parts of a test in child processes, which may mount a small file system or drop privileges. The
/// parent must start no thread, so nothing outside a child uses a run loop.

#include "Kit/KitModels.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>

namespace kit {

inline constexpr int skippedStatus = 77;

/// The child fails if an expectation does, if `body` throws or, under the sanitizers, if it leaks.
inline pid_t startChild(const std::function<void()>& body) {
    std::fflush(nullptr);
    const pid_t child = ::fork();
    if (child != 0)
        return child;
    try {
        body();
    } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
    }
    std::exit(testing::Test::HasFailure() ? 1 : testing::Test::IsSkipped() ? skippedStatus : 0);
}

inline void waitForChild(pid_t child) {
    int status = 0;
    ASSERT_EQ(::waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == skippedStatus)
        GTEST_SKIP();
    EXPECT_EQ(status, 0);
}

inline void runInChild(const std::function<void()>& body) {
    waitForChild(startChild(body));
}

/// Mounts a 256 KiB tmpfs on `directory` in a private namespace. Returns false if that is not permitted.
inline bool mountSmallFileSystem(const std::string& directory) {
    const std::string user = std::to_string(::geteuid());
    const std::string group = std::to_string(::getegid());
    if (::unshare(CLONE_NEWNS) != 0) {
        if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
            return false;
        writeInPlace("/proc/self/setgroups", "deny");
        writeInPlace("/proc/self/uid_map", user + " " + user + " 1");
        writeInPlace("/proc/self/gid_map", group + " " + group + " 1");
    }
    return ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
           ::mount("tmpfs", directory.c_str(), "tmpfs", 0, "size=256k") == 0;
}

/// Switches a root process to an unprivileged user who owns `directory`, so that file permissions apply.
class UnprivilegedUser {
public:
    explicit UnprivilegedUser(const std::string& directory) {
        constexpr uid_t nobody = 65534;
        hasDropped_ =
            ::geteuid() == 0 && ::chown(directory.c_str(), nobody, nobody) == 0 && ::seteuid(nobody) == 0;
        ::prctl(PR_SET_DUMPABLE, 1); // The sanitizers read the process's own state.
    }
    UnprivilegedUser(const UnprivilegedUser&) = delete;
    UnprivilegedUser& operator=(const UnprivilegedUser&) = delete;
    ~UnprivilegedUser() {
        if (hasDropped_ && ::seteuid(0) == 0)
            ::prctl(PR_SET_DUMPABLE, 1);
    }

private:
    bool hasDropped_;
};

} // namespace kit
