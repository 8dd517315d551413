#include "Transfer.h"

#include <carob/Notifications/detail/JobCallback.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

bool isTransientCurlCode(CURLcode code) noexcept {
    constexpr CURLcode codes[]{CURLE_COULDNT_RESOLVE_PROXY,
                               CURLE_COULDNT_RESOLVE_HOST,
                               CURLE_COULDNT_CONNECT,
                               CURLE_OPERATION_TIMEDOUT,
                               CURLE_SSL_CONNECT_ERROR,
                               CURLE_SEND_ERROR,
                               CURLE_RECV_ERROR,
                               CURLE_GOT_NOTHING,
                               CURLE_PARTIAL_FILE,
                               CURLE_HTTP2,
                               CURLE_HTTP2_STREAM};
    return std::ranges::contains(codes, code);
}

double convertToSeconds(RunLoopRef::Duration duration) noexcept {
    return std::chrono::duration<double>(duration).count();
}

} // namespace

TransferClock::time_point addSaturating(TransferClock::time_point time,
                                        RunLoopRef::Duration duration) noexcept {
    return time + std::clamp(duration, RunLoopRef::Duration::zero(), TransferClock::time_point::max() - time);
}

void Transfer::start(RunLoopRef::Duration delay) {
    sessionEntry_ = session_.transfers.insert(session_.transfers.end(), shared_from_this());
    if (delay.count() > 0)
        startTime_ = addSaturating(TransferClock::now(), delay);
    else
        enqueue();
    if (phase_ == Phase::delayed || phase_ == Phase::waiting)
        scheduleTimer();
}

void Transfer::enqueue() {
    originQueue_ = &session_.origins[request_.target.origin];
    queueEntry_ = originQueue_->waiting.insert(originQueue_->waiting.end(), this);
    phase_ = Phase::waiting;
    session_.admitTransfers(request_.target.origin);
}

void Transfer::activate() noexcept {
    originQueue_->waiting.erase(queueEntry_);
    ++originQueue_->activeCount;
    phase_ = Phase::active;
    try {
        activityTime_ = TransferClock::now();
        scheduleTimer();
        easy_ = session_.pool->acquireHandle();
        configureHandle();
        MultiDriver& driver = session_.getDriver(request_.mayMultiplex());
        driver.addHandle(easy_.get());
        driver_ = &driver;
    } catch (...) {
        fail(std::current_exception());
    }
}

void Transfer::scheduleTimer() {
    TransferClock::time_point time = request_.deadline;
    if (phase_ == Phase::delayed)
        time = std::min(time, startTime_);
    else if (phase_ == Phase::active)
        time = std::min(time, addSaturating(activityTime_, session_.options.idleTimeout));
    if (time != TransferClock::time_point::max())
        timer_ = session_.loop.after(time - TransferClock::now(), [this] { didFireTimer(); });
}

void Transfer::didFireTimer() {
    const std::shared_ptr<Transfer> retained = shared_from_this();
    const auto now = TransferClock::now();
    if (isInputPaused_ || isUploadPaused_)
        activityTime_ = now; // The transfer waits for this program, not for the server.
    if (now >= request_.deadline)
        fail(ErrorCode::timedOut, std::format("the request did not finish within its timeout of {} s",
                                              convertToSeconds(*request_.timeout)));
    else if (phase_ == Phase::delayed)
        enqueue();
    else if (phase_ == Phase::active && now - activityTime_ >= session_.options.idleTimeout)
        fail(ErrorCode::timedOut,
             std::format("no data was transferred within the idleTimeout of {} s",
                         convertToSeconds(session_.options.idleTimeout)),
             true);
    if (!isFinished())
        scheduleTimer();
}

void Transfer::didComplete(CURL* easy, CURLcode code) noexcept {
    void* owner = nullptr;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &owner);
    auto& self = *static_cast<Transfer*>(owner);
    if (self.error_ || (code == CURLE_OK && self.hasResponse_))
        self.finish();
    else if (code == CURLE_OK)
        self.fail(ErrorCode::io, "the connection closed before the end of the response headers", true);
    else if (code == CURLE_OUT_OF_MEMORY && self.isInputPaused_)
        self.fail(ErrorCode::limitExceeded, "the unread part of the body decompresses to more than 64 MiB");
    else
        self.fail(code == CURLE_OPERATION_TIMEDOUT ? ErrorCode::timedOut : ErrorCode::io,
                  self.errorText_[0] != '\0' ? self.errorText_ : curl_easy_strerror(code),
                  isTransientCurlCode(code));
}

Error Transfer::createError(ErrorCode code, std::string message) const {
    return {code, std::move(message), {.file = redactURL(request_.target.url)}};
}

void Transfer::fail(ErrorCode code, std::string message, bool isTransient) noexcept {
    if (!isFinished() && !error_)
        isErrorTransient_ = isTransient;
    fail(std::make_exception_ptr(createError(code, std::move(message))));
}

void Transfer::fail(std::exception_ptr error) noexcept {
    if (!isFinished() && !error_)
        error_ = std::move(error);
    finish();
}

void Transfer::finish() noexcept {
    if (isFinished())
        return;
    const std::shared_ptr<Transfer> retained = std::move(*sessionEntry_);
    session_.transfers.erase(sessionEntry_);
    const Phase previousPhase = std::exchange(phase_, Phase::finished);
    timer_ = {};
    if (driver_)
        std::exchange(driver_, nullptr)->removeHandle(easy_.get());
    // An interrupted handle may still be paused or hold input, so only one that completed is reused.
    if (easy_ && !error_)
        session_.pool->releaseHandle(std::move(easy_));
    easy_.reset();
    if (previousPhase == Phase::waiting)
        originQueue_->waiting.erase(queueEntry_);
    if (previousPhase == Phase::active)
        --originQueue_->activeCount;
    session_.admitTransfers(request_.target.origin);
    notifyWaiters();
}

Awaitable<void> Transfer::waitForChange() const {
    return Awaitable<void>(
        [this](const Resumer<void>& resume) { return waiters_->add(new JobCallback(resume)); });
}

void Transfer::notifyWaiters() noexcept {
    for (CallbackWalk walk(*waiters_); auto* waiter = walk.next<JobCallback>();)
        waiter->job();
}

void Transfer::updatePauseState() {
    if (phase_ != Phase::active)
        return;
    activityTime_ = TransferClock::now();
    const CURLcode code = curl_easy_pause(easy_.get(), (isInputPaused_ ? CURLPAUSE_RECV : 0) |
                                                           (isUploadPaused_ ? CURLPAUSE_SEND : 0));
    if (code != CURLE_OK)
        fail(ErrorCode::io, std::format("cannot resume the transfer: {}", curl_easy_strerror(code)));
}

Data Transfer::takeInput() {
    Data bytes = Data::adopt(std::exchange(input_, {}));
    if (std::exchange(isInputPaused_, false))
        updatePauseState();
    return bytes;
}

void Transfer::supplyBodyChunk(const std::optional<Data>& chunk) {
    if (chunk && chunk->empty())
        return;
    suppliedSize_ += chunk ? chunk->size() : 0;
    if (const auto expected = request_.streamedBodySize;
        expected && (chunk ? suppliedSize_ > *expected : suppliedSize_ != *expected))
        return fail(
            ErrorCode::invalidArgument,
            std::format("bodyProvider returned {} bytes, but bodySize is {}", suppliedSize_, *expected));
    if (chunk) {
        uploadChunk_ = *chunk;
        uploadOffset_ = 0;
        // The last chunk waits for the provider's end, so that the server never accepts a truncated body.
        if (suppliedSize_ == request_.streamedBodySize)
            return;
    }
    hasUploadEnded_ = !chunk;
    isUploadPaused_ = false;
    updatePauseState();
}

} // namespace carob::detail
