#include <carob/Notifications/AsyncSequence.h>

#include <carob/Notifications/detail/JobCallback.h>
#include <carob/Runtime/Error.h>

#include <format>

namespace carob::detail {

SequenceCore::SequenceCore(const BufferOptions& bufferOptions) : options(bufferOptions) {
    if (options.bufferLimit == 0)
        throw Error(ErrorCode::invalidArgument, "bufferLimit must be at least 1, but is 0");
    consumers_ = IntrusivePtr<CallbackList>::adopt(new CallbackList);
}

SequenceCore::~SequenceCore() {
    consumers_->close();
}

void SequenceCore::finish(std::exception_ptr error) noexcept {
    {
        const MutexLock lock(mutex);
        if (std::exchange(isFinished, true))
            return;
        finalError = std::move(error);
        ++version;
    }
    wakeConsumers();
}

Awaitable<void> SequenceCore::waitForChange(std::uint64_t observedVersion) {
    return Awaitable<void>([this, observedVersion](const Resumer<void>& resume) {
        const MutexLock lock(mutex);
        if (version == observedVersion)
            return consumers_->add(new JobCallback(resume));
        resume();
        return Subscription();
    });
}

void SequenceCore::wakeConsumers() noexcept {
    if (!consumers_->isEmpty())
        for (CallbackWalk walk(*consumers_); auto* consumer = walk.next<JobCallback>();)
            consumer->job();
}

void SequenceCore::throwOverflow(std::size_t droppedCount) const {
    throw Error(
        ErrorCode::limitExceeded,
        std::format("the sequence dropped {} elements, because its buffer was at its bufferLimit of {}",
                    droppedCount, options.bufferLimit));
}

} // namespace carob::detail
