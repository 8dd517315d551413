// The calls that a session sends, with their timeouts.

#include "RemoteSession.h"

#include <format>

namespace carob::detail {

RemoteCall::~RemoteCall() {
    if (call_ && !isFinished())
        session_->runOnLoop([call = call_](RemoteSession& session) { session.cancelCall(*call); });
}

bool RemoteCall::isFinished() const noexcept {
    return call_->isFinished.load(std::memory_order_acquire);
}

Awaitable<void> RemoteCall::waitUntilFinished() const {
    return Awaitable<void>([this](const Resumer<void>& resume) {
        const MutexLock lock(call_->mutex);
        if (isFinished())
            resume();
        else
            call_->waiter = resume;
        return Subscription();
    });
}

void* RemoteCall::getResult() const {
    if (call_->error)
        std::rethrow_exception(call_->error);
    return call_->result.get();
}

RemoteCall RemoteSession::startCall(OutgoingFrame frame, std::shared_ptr<PendingRemoteCall> call) {
    const auto now = Clock::now();
    call->deadline =
        call->timeout < Clock::time_point::max() - now ? now + call->timeout : Clock::time_point::max();
    if (loop.isOnThisThread()) {
        sendCall(frame, call);
    } else {
        // The deleter fails the call if the loop rejects or drops the job.
        const auto failUnsent = [call](PendingRemoteCall* unsent) {
            unsent->finish(std::make_exception_ptr(
                Error(ErrorCode::cancelled, "the connection's run loop has been destroyed")));
        };
        std::unique_ptr<PendingRemoteCall, decltype(failUnsent)> guard(call.get(), failUnsent);
        runOnLoop([frame = std::move(frame), call, guard = std::move(guard)](RemoteSession& session) mutable {
            guard.release(); // NOLINT(bugprone-unused-return-value): `call` owns the object.
            session.sendCall(frame, call);
        });
    }
    return {shared_from_this(), std::move(call)};
}

void RemoteSession::sendCall(OutgoingFrame& frame, const std::shared_ptr<PendingRemoteCall>& call) {
    try {
        if (pendingCalls_.size() >= options.maxPendingCalls)
            throw Error(ErrorCode::limitExceeded,
                        std::format("{} calls to {} are pending, which is the limit maxPendingCalls",
                                    pendingCalls_.size(), peerDescription_));
        call->id = ++lastRequestId_;
        frame.patchInteger(frameIdOffset, call->id);
        // A single call is written immediately, and the calls that are pipelined behind it as one batch.
        sendChecked(frame, pendingCalls_.empty());
        armTimeoutTimer(call->deadline);
        pendingCalls_.emplace(call->id, call);
    } catch (...) {
        call->finish(std::current_exception());
    }
}

void RemoteSession::sendPost(OutgoingFrame& frame) {
    if ((!channel_ && !transport_) || (frame.receiverProxy && frame.receiverProxy->generation != generation_))
        return;
    frame.patchInteger(frameIdOffset, ++lastRequestId_);
    sendChecked(frame, false);
    ++reportablePostCount_;
}

std::shared_ptr<PendingRemoteCall> RemoteSession::takePendingCall(std::uint64_t id) noexcept {
    auto node = pendingCalls_.extract(id);
    return node ? std::move(node.mapped()) : nullptr;
}

void RemoteSession::cancelCall(const PendingRemoteCall& call) noexcept {
    if (takePendingCall(call.id))
        loop.reportingErrors(
            [&] { sendControlFrame(FrameWriter(FrameType::cancel, call.id), FrameRoute::allServers); });
}

void RemoteSession::failPendingCall(std::uint64_t id, const Error& error) {
    if (const auto call = takePendingCall(id))
        call->finish(std::make_exception_ptr(createLostConnectionError(error)));
}

void RemoteSession::receiveResult(FrameReader& frame) {
    const ReceivedValue value = readValue(frame);
    const auto call = takePendingCall(frame.getId());
    if (!call)
        return;
    std::exception_ptr failure;
    try {
        if (call->expectsJSON) {
            const std::string text(value.encoded.bytes);
            call->result = AnyValue(typeOf<std::string>(), &text);
        } else if (call->resultType.type->kind != TypeKind::none) {
            call->result = decodeValue(value, call->resultType);
        }
    } catch (const Error& error) {
        failure = std::make_exception_ptr(
            Error(error.code(), std::format("the result of '{}': {}", call->selector, error.message()),
                  error.location()));
    } catch (...) {
        failure = std::current_exception();
    }
    call->finish(std::move(failure));
}

void RemoteSession::receiveFailure(FrameReader& frame) {
    const Error error = frame.readError();
    if (const auto call = takePendingCall(frame.getId()))
        call->finish(std::make_exception_ptr(error));
    else if (const auto found = observers_.find(frame.getId()); found != observers_.end())
        failObserver(*std::shared_ptr(found->second), error);
    else if (frame.getId() == 0 && reportablePostCount_ != 0) {
        --reportablePostCount_;
        loop.reportError(std::make_exception_ptr(error));
    }
}

void RemoteSession::armTimeoutTimer(Clock::time_point deadline) {
    // One timer serves all calls. It is left running when a call finishes, so most calls do not touch it.
    if (deadline >= timeoutTimerDeadline_)
        return;
    timeoutTimer_ = loop.after(deadline - Clock::now(), [weak = weak_from_this()] {
        if (const auto self = weak.lock())
            self->failExpiredCalls();
    });
    timeoutTimerDeadline_ = deadline;
}

void RemoteSession::failExpiredCalls() {
    timeoutTimerDeadline_ = Clock::time_point::max();
    const auto now = Clock::now();
    auto nextDeadline = Clock::time_point::max();
    std::vector<std::shared_ptr<PendingRemoteCall>> expiredCalls;
    for (const auto& [id, call] : pendingCalls_) {
        if (call->deadline <= now)
            expiredCalls.push_back(call);
        else
            nextDeadline = std::min(nextDeadline, call->deadline);
    }
    armTimeoutTimer(nextDeadline);
    for (const auto& call : expiredCalls) {
        cancelCall(*call);
        call->finish(std::make_exception_ptr(
            Error(ErrorCode::timedOut,
                  std::format("{} did not answer {} within the timeout of {:g} s", peerDescription_,
                              call->selector.empty() ? "the request" : std::format("'{}'", call->selector),
                              std::chrono::duration<double>(call->timeout).count()))));
    }
}

} // namespace carob::detail
