#include "ProcessCore.h"

#include "Sockets/StreamCore.h"

#include <carob/Notifications/detail/JobCallback.h>

#include <csignal>
#include <format>
#include <thread>

#include <sys/syscall.h>
#include <sys/wait.h>

namespace carob::detail {
namespace {

constexpr const char* standardDescriptorNames[]{"standard input", "standard output", "standard error"};

} // namespace

std::shared_ptr<ProcessCore> ProcessCore::start(const RunLoopRef& loop,
                                                const std::vector<std::string>& arguments,
                                                const ProcessOptions& options, Reaping reaping) {
    static_cast<void>(loop.uvLoop()); // Throws before a child exists.
    SpawnedChild child = spawnChild(arguments, options);
    const auto core = std::make_shared<ProcessCore>(loop, arguments[0], reaping);
    core->child_ = std::move(child);
    core->terminationTimeout_ = options.terminationTimeout;
    // This precedes the streams' callbacks, so the child is signalled before its input is truncated.
    core->onLoopClose_ = loop.onClose([core] { core->loopWillClose(); });
    try {
        core->watchExit();
        core->openStreams(options);
        if (const auto timeout = options.timeout)
            core->timeoutTimer_ = loop.after(*timeout, [weak = std::weak_ptr(core), timeout] {
                if (const auto self = weak.lock())
                    self->fail({ErrorCode::timedOut,
                                std::format("the process did not finish within its timeout of {} s",
                                            std::chrono::duration<double>(*timeout).count()),
                                {.file = self->program}});
            });
    } catch (...) {
        core->abandon();
        throw;
    }
    return core;
}

void ProcessCore::openStreams(const ProcessOptions& options) {
    StreamOptions streamOptions = options.streams;
    if (options.standardInput)
        streamOptions.writeLimit = options.standardInput->size();
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
        UniqueDescriptor& pipe = child_.pipes[number];
        if (pipe.get() < 0)
            continue;
        const auto core = std::make_shared<StreamCore>(
            loop,
            Endpoint::unixSocket(
                std::format("the {} of process {}", standardDescriptorNames[number], child_.identifier)),
            streamOptions);
        streams_[number] = make<Stream>(core);
        core->openPipe(pipe.get(), number == STDIN_FILENO);
        pipe.release();
    }
    if (options.standardInput) {
        streams_[STDIN_FILENO]->write(options.standardInput->view());
        streams_[STDIN_FILENO]->finishWriting();
    }
}

void ProcessCore::watchExit() {
    processDescriptor_ = UniqueDescriptor(static_cast<int>(::syscall(SYS_pidfd_open, child_.identifier, 0)));
    if (processDescriptor_.get() >= 0)
        exitHandle_ = makeHandle(this, [&](uv_any_handle& any) {
            return uv_poll_init(loop.uvLoop(), &any.poll, processDescriptor_.get());
        });
    const auto onReadable = [](uv_poll_t* handle, int, int) {
        const auto core = static_cast<ProcessCore*>(handle->data)->shared_from_this();
        core->loop.reportingErrors([&] { core->update(); });
    };
    if (!exitHandle_ || uv_poll_start(&exitHandle_->poll, UV_READABLE, onReadable) != 0)
        startPolling(); // The kernel predates Linux 5.3, or the descriptor table is full.
}

void ProcessCore::startPolling() {
    pollTimer_ = loop.every(std::chrono::milliseconds(10), [weak = weak_from_this()] {
        if (const auto core = weak.lock())
            core->update();
    });
}

void ProcessCore::readStatus() noexcept {
    if (status_)
        return;
    siginfo_t information{};
    if (::waitid(P_PID, static_cast<id_t>(child_.identifier), &information, WEXITED | WNOWAIT | WNOHANG) !=
        0) {
        error_.emplace(ErrorCode::io, "cannot read the exit status: other code has reaped the process",
                       ErrorLocation{.file = program});
        status_ = {.exitStatus = -1};
        isReaped_ = true;
    } else if (information.si_pid == 0) {
        return;
    } else if (information.si_code == CLD_EXITED) {
        status_ = {.exitStatus = information.si_status};
    } else {
        status_ = {.exitStatus = 128 + information.si_status, .terminationSignal = information.si_status};
    }
    isChangePending_ = true;
}

void ProcessCore::reapChild() noexcept {
    if (!std::exchange(isReaped_, true))
        ::waitpid(child_.identifier, nullptr, WNOHANG);
}

int ProcessCore::sendSignal(int number) const noexcept {
    // A reaped child's ID is reserved only while its group has members, which advanceTermination() tracks.
    if (isReaped_ && !(child_.leadsGroup && terminationStart_))
        return ESRCH;
    if (child_.leadsGroup && ::kill(-child_.identifier, number) == 0 &&
        (isReaped_ || ::getpgid(child_.identifier) == child_.identifier))
        return 0;
    if (isReaped_)
        return ESRCH;
    return ::kill(child_.identifier, number) == 0 ? 0 : errno;
}

void ProcessCore::beginTermination() noexcept {
    if (isReaped_ || terminationStart_)
        return;
    terminationStart_ = Clock::now();
    sendSignal(SIGTERM);
    sendSignal(SIGCONT); // A stopped process does not handle SIGTERM.
}

/// Sends SIGKILL once it is due. Returns whether the child or a member of its group remains to be terminated.
bool ProcessCore::advanceTermination() noexcept {
    if (!terminationStart_)
        return false;
    const bool isOverdue = Clock::now() - *terminationStart_ >= terminationTimeout_;
    const bool hasRecipient = sendSignal(isOverdue ? SIGKILL : 0) == 0;
    if (isReaped_ && (isOverdue || !hasRecipient))
        terminationStart_.reset();
    return terminationStart_.has_value();
}

void ProcessCore::update() {
    readStatus();
    if (status_ && (reaping_ == Reaping::atExit || terminationStart_))
        reapChild();
    const bool isTerminating = advanceTermination();
    if (status_) {
        exitHandle_.reset();
        processDescriptor_ = {};
        terminationBlocker_.reset();
        if (!isTerminating)
            pollTimer_ = {};
    }
    if (isReaped_ && !isTerminating) {
        timeoutTimer_ = {};
        onLoopClose_ = {};
    }
    if (isReaped_ && isAbandoned_) {
        if (streams_[STDIN_FILENO])
            streams_[STDIN_FILENO]->abort();
        streams_ = {};
    }
    if (std::exchange(isChangePending_, false))
        for (CallbackWalk walk(*watchers_); auto* watcher = walk.next<JobCallback>();)
            loop.reportingErrors(watcher->job);
}

void ProcessCore::terminate() {
    if (loop.isClosed())
        return; // loopWillClose() terminates the child.
    timeoutTimer_ = {};
    if (!isReaped_ && !terminationStart_) {
        beginTermination();
        terminationBlocker_.emplace(loop);
        startPolling();
    }
    loop.enqueue([core = shared_from_this()] { core->update(); }, WhenFull::exceed);
}

void ProcessCore::fail(const Error& error) {
    if (!error_)
        error_ = error;
    isChangePending_ = true;
    terminate();
}

void ProcessCore::abandon() noexcept {
    loop.reportingErrors([&] {
        if (loop.isOnThisThread()) {
            isAbandoned_ = true;
            terminate();
        } else {
            loop.enqueue([core = shared_from_this()] { core->abandon(); }, WhenFull::exceed);
        }
    });
}

void ProcessCore::loopWillClose() {
    beginTermination();
    exitHandle_.reset();
    processDescriptor_ = {};
    terminationBlocker_.reset();
    // Every child of the loop is signalled before any is waited for, so their timeouts run concurrently.
    runAfterClose(loop, [core = shared_from_this()] {
        for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
            core->readStatus();
            if (core->status_)
                core->reapChild();
            if (!core->advanceTermination())
                return;
        }
    });
}

Subscription ProcessCore::onChange(Job callback) const {
    return watchers_->add(new JobCallback(std::move(callback)));
}

const Ref<Stream>& ProcessCore::getStream(int number) const {
    if (!streams_[number])
        throw Error(ErrorCode::invalidState,
                    std::format("{} is not a pipe; redirect it to Redirection::pipe in ProcessOptions",
                                standardDescriptorNames[number]),
                    {.file = program});
    return streams_[number];
}

} // namespace carob::detail
