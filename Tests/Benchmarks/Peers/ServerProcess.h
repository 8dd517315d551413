#pragma once

#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace peers {

/// A forked child that serves a benchmark until this object is destroyed.
class ServerProcess {
public:
    /// Runs `serve(signalReady)` in the child, and waits until it calls `signalReady()`.
    template <class F> explicit ServerProcess(F serve) {
        int ends[2];
        if (::pipe(ends) != 0 || (processId_ = ::fork()) < 0)
            throw std::runtime_error("cannot start the server process");
        char byte = 0;
        if (processId_ == 0) {
            ::prctl(PR_SET_PDEATHSIG, SIGKILL);
            [&]() noexcept { serve([&] { return ::write(ends[1], &byte, 1); }); }();
            std::_Exit(0);
        }
        ::close(ends[1]);
        const bool isReady = ::read(ends[0], &byte, 1) == 1;
        ::close(ends[0]);
        if (!isReady)
            throw std::runtime_error("the server process exited before it was ready");
    }
    ServerProcess(const ServerProcess&) = delete;
    ServerProcess& operator=(const ServerProcess&) = delete;
    ~ServerProcess() {
        ::kill(processId_, SIGKILL);
        ::waitpid(processId_, nullptr, 0);
    }

private:
    pid_t processId_ = 0;
};

} // namespace peers
