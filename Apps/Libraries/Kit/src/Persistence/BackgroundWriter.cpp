#include "BackgroundWriter.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <system_error>
#include <thread>

#include <unistd.h>

namespace carob::detail {

struct BackgroundWriter::Operation {
    const pid_t processId = ::getpid();
    BackgroundWriter* owner = nullptr; ///< Null once the operation has been waited for.
    Job write;
    Job completion;
    Subscription keepAlive; ///< A pending timer, which keeps an external `uv_run` from returning.
    std::thread thread;
    std::shared_ptr<Operation> abandonedSelf; ///< Leaks an operation whose thread belongs to the parent.
};

void BackgroundWriter::start(Job write, Job completion) {
    CAROB_ASSERT(!isWriting());
    wait();
    const auto operation = std::make_shared<Operation>();
    operation->owner = this;
    operation->write = std::move(write);
    operation->completion = std::move(completion);
    operation->keepAlive = loop_.after(RunLoopRef::Duration::max(), [] {});
    Job complete = [weak = std::weak_ptr(operation)] {
        if (const auto finished = weak.lock(); finished && finished->owner && finished->owner->wait())
            finished->completion();
    };
    try {
        operation->thread =
            std::thread([&work = operation->write, loop = loop_, complete = std::move(complete)]() mutable {
                work();
                loop.reportingErrors([&] { loop.enqueue(std::move(complete), WhenFull::exceed); });
            });
    } catch (const std::system_error& error) {
        throw Error(ErrorCode::io, "cannot start the writer thread: " + error.code().message());
    }
    operation_ = operation;
}

bool BackgroundWriter::wait() noexcept {
    const bool wasWriting = isWriting();
    if (const std::shared_ptr<Operation> operation = std::move(operation_)) {
        operation->owner = nullptr;
        if (wasWriting)
            operation->thread.join();
        else // The fork may have copied the thread's data in an inconsistent state.
            operation->abandonedSelf = operation;
    }
    return wasWriting;
}

bool BackgroundWriter::isWriting() const noexcept {
    return operation_ && operation_->processId == ::getpid();
}

} // namespace carob::detail
