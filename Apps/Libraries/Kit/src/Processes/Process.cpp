#include "ProcessCore.h"

#include <format>

namespace carob {
namespace {

Task<ProcessStatus> waitForProcessStatus(std::shared_ptr<detail::ProcessCore> core) {
    if (!core->loop.isOnThisThread())
        throw Error(ErrorCode::invalidState, "a Process must be awaited on the thread that created it");
    while (!core->getStatus())
        co_await Awaitable<void>([&core](const Resumer<void>& resume) { return core->onChange(resume); });
    if (core->getError())
        throw Error(*core->getError());
    co_return *core->getStatus();
}

} // namespace

Process::Process(const std::vector<std::string>& arguments, const ProcessOptions& options)
    : core_(detail::ProcessCore::start(RunLoop::current(), arguments, options,
                                       detail::ProcessCore::Reaping::atExit)) {}

Process::~Process() {
    if (core_)
        core_->abandon();
}

detail::ProcessCore& Process::getCore() const {
    if (!core_)
        throw Error(ErrorCode::invalidState, "the Process has been moved from");
    if (!core_->loop.isOnThisThread())
        throw Error(ErrorCode::invalidState, "a Process must be used on the thread that created it");
    return *core_;
}

Ref<Stream> Process::standardInput() const {
    return getCore().getStream(STDIN_FILENO);
}

Ref<Stream> Process::standardOutput() const {
    return getCore().getStream(STDOUT_FILENO);
}

Ref<Stream> Process::standardError() const {
    return getCore().getStream(STDERR_FILENO);
}

int Process::processIdentifier() const {
    return getCore().getIdentifier();
}

bool Process::isRunning() const {
    return !getCore().getStatus();
}

Task<ProcessStatus> Process::waitUntilExit() const {
    return waitForProcessStatus(getCore().shared_from_this());
}

Subscription Process::onExit(std::move_only_function<void(ProcessStatus)> handler) const {
    detail::ProcessCore& core = getCore();
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "the onExit handler is empty");
    if (const std::optional<ProcessStatus> status = core.getStatus())
        return core.loop.after({}, [handler = std::move(handler), status]() mutable { handler(*status); });
    return core.onChange([&core, handler = std::move(handler)]() mutable {
        if (core.getStatus() && handler)
            std::exchange(handler, nullptr)(*core.getStatus());
    });
}

void Process::terminate() const {
    getCore().terminate();
}

void Process::sendSignal(int number) const {
    if (const int errorNumber = getCore().sendSignal(number); errorNumber != 0 && errorNumber != ESRCH)
        throw Error(
            errorNumber == EINVAL ? ErrorCode::invalidArgument : ErrorCode::io,
            std::format("cannot send signal {}: {}", number, std::generic_category().message(errorNumber)),
            {.file = core_->program});
}

} // namespace carob
