#include "ProcessCore.h"

#include <format>

namespace carob {
namespace {

/// Reads both outputs of a child as they arrive, so that neither pipe can block it.
class ProcessOutputCollector {
public:
    ProcessOutputCollector(std::shared_ptr<detail::ProcessCore> core, std::size_t maxOutputSize,
                           Resumer<ProcessResult> resume)
        : core_(std::move(core)), maxOutputSize_(maxOutputSize), resume_(std::move(resume)) {}

    void update() {
        try {
            const bool hasOutputEnded = readStream(STDOUT_FILENO, output_);
            const bool hasErrorEnded = readStream(STDERR_FILENO, diagnostics_);
            if (!core_->getStatus())
                return;
            if (core_->getError())
                throw Error(*core_->getError());
            if (!hasOutputEnded || !hasErrorEnded)
                return;
            core_->reapChild();
            resume_(ProcessResult{*core_->getStatus(), Data::adopt(std::exchange(output_, {})),
                                  Data::adopt(std::exchange(diagnostics_, {}))});
        } catch (...) {
            resume_.fail(std::current_exception());
        }
    }

private:
    /// Returns whether the output has ended.
    bool readStream(int number, std::string& bytes) {
        const Ref<Stream> stream = core_->findStream(number);
        if (!stream)
            return true;
        while (const std::optional<std::string> chunk = stream->tryRead()) {
            if (chunk->size() <= maxOutputSize_ - bytes.size())
                bytes += *chunk;
            else if (!core_->getError())
                core_->fail({ErrorCode::limitExceeded,
                             std::format("standard {} exceeds maxOutputSize ({} bytes)",
                                         number == STDOUT_FILENO ? "output" : "error", maxOutputSize_),
                             {.file = core_->program}});
        }
        return stream->isAtEnd();
    }

    const std::shared_ptr<detail::ProcessCore> core_;
    const std::size_t maxOutputSize_;
    const Resumer<ProcessResult> resume_;
    std::string output_;
    std::string diagnostics_;
};

/// Abandons the child when the task finishes or is cancelled.
struct ProcessRunScope {
    ~ProcessRunScope() {
        if (core)
            core->abandon();
    }

    std::shared_ptr<detail::ProcessCore> core;
    std::vector<Subscription> subscriptions;
};

Task<ProcessResult> collectProcessResult(std::vector<std::string> arguments, ProcessOptions options) {
    options.streams = {.framing = Framing::bytes};
    options.errorRedirection = options.errorRedirection.value_or(Redirection::pipe);
    if (!options.standardInput && options.inputRedirection == Redirection::pipe)
        options.inputRedirection = Redirection::discard;

    ProcessRunScope scope;
    co_return co_await Awaitable<ProcessResult>([&](const Resumer<ProcessResult>& resume) {
        scope.core = detail::ProcessCore::start(resume.loop(), arguments, options,
                                                detail::ProcessCore::Reaping::afterOutput);
        const auto update = [collector = std::make_shared<ProcessOutputCollector>(
                                 scope.core, options.maxOutputSize, resume)] { collector->update(); };
        for (const int number : {STDOUT_FILENO, STDERR_FILENO})
            if (const Ref<Stream>& stream = scope.core->findStream(number))
                scope.subscriptions.push_back(stream->onActivity(update));
        return scope.core->onChange(update);
    });
}

} // namespace

Task<ProcessResult> runProcess(std::vector<std::string> arguments, ProcessOptions options) {
    return collectProcessResult(std::move(arguments), std::move(options));
}

} // namespace carob
