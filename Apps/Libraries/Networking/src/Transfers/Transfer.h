#pragma once

#include "RequestTarget.h"
#include "SessionCore.h"

namespace carob::detail {

using TransferClock = std::chrono::steady_clock;

/// Returns `time` plus `duration`, or the maximum time on overflow. A negative duration is zero.
TransferClock::time_point addSaturating(TransferClock::time_point time,
                                        RunLoopRef::Duration duration) noexcept;

/// One request, already validated, as it is sent to one URL.
struct TransferRequest {
    [[nodiscard]] bool mayMultiplex() const noexcept {
        return maxVersion == HTTPVersion::http2 && target.origin.starts_with("https:");
    }

    RequestTarget target;
    std::string method;
    HTTPHeaders headers;
    Data body;
    bool hasStreamedBody = false;
    std::optional<std::uint64_t> streamedBodySize;
    std::optional<HTTPCredentials> credentials;
    HTTPVersion maxVersion = HTTPVersion::http2;
    bool isOriginalOrigin = true;
    bool isIdempotent = true;
    bool reportsProgress = false;
    std::optional<std::size_t> maxBodySize; ///< Unset if the response is streamed.
    std::optional<RunLoopRef::Duration> timeout;
    TransferClock::time_point deadline = TransferClock::time_point::max();
};

/// The bytes of one body, before decompression. `total` is 0 while it is unknown.
struct ByteCounts {
    std::int64_t completed = 0;
    std::int64_t total = 0;
    friend bool operator==(const ByteCounts&, const ByteCounts&) = default;
};

/// One request and its response, without redirects or retries. libcurl's callbacks only change its state and
/// queue the resumption of tasks, so no user code runs inside libcurl.
///
/// Threads: use it on the session's loop. A finished one may be destroyed on any thread.
class Transfer : public std::enable_shared_from_this<Transfer> {
public:
    Transfer(SessionCore& session, TransferRequest request) noexcept
        : session_(session), request_(std::move(request)) {}
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;
    ~Transfer() { waiters_->close(); }

    /// Joins the origin's queue after `delay`.
    void start(RunLoopRef::Duration delay);

    /// Leaves the origin's queue, and passes the request to libcurl.
    void activate() noexcept;

    /// These have no effect on a finished transfer.
    void fail(ErrorCode code, std::string message, bool isTransient = false) noexcept;
    void fail(std::exception_ptr error) noexcept;
    void finish() noexcept;

    static void didComplete(CURL* easy, CURLcode code) noexcept;

    /// Resumes after the next change of any state that the functions below report.
    [[nodiscard]] Awaitable<void> waitForChange() const;

    [[nodiscard]] bool isFinished() const noexcept { return phase_ == Phase::finished; }
    [[nodiscard]] bool hasResponse() const noexcept { return hasResponse_; }
    [[nodiscard]] bool hasInput() const noexcept { return !input_.empty(); }
    [[nodiscard]] bool needsBodyChunk() const noexcept { return isUploadPaused_ && !hasUploadEnded_; }
    [[nodiscard]] const std::exception_ptr& getError() const noexcept { return error_; }
    [[nodiscard]] bool isErrorTransient() const noexcept { return isErrorTransient_; }
    [[nodiscard]] const TransferRequest& getRequest() const noexcept { return request_; }
    [[nodiscard]] URLResponse& getResponse() noexcept { return response_; }
    [[nodiscard]] ByteCounts getUploadCounts() const noexcept { return uploadCounts_; }
    [[nodiscard]] ByteCounts getDownloadCounts() const noexcept { return downloadCounts_; }

    /// Returns the buffered part of the response body, and resumes a paused transfer.
    [[nodiscard]] Data takeInput();

    /// Supplies the next chunk of a streamed request body, or its end. Requires needsBodyChunk().
    void supplyBodyChunk(const std::optional<Data>& chunk);

private:
    enum class Phase { delayed, waiting, active, finished };

    void enqueue();
    void scheduleTimer();
    void didFireTimer();
    void updatePauseState();
    void notifyWaiters() noexcept;
    [[nodiscard]] Error createError(ErrorCode code, std::string message) const;

    // TransferSetup.cpp
    void configureHandle();
    void configureMessage();

    // TransferCallbacks.cpp
    void installCallbacks();
    template <class T, class F> static T runCallback(void* transfer, T failureResult, F body) noexcept;
    void receiveHeaderLine(std::string_view line);
    void completeResponseHead();
    [[nodiscard]] bool receiveBody(std::string_view bytes);
    [[nodiscard]] std::size_t copyBodyChunk(char* buffer, std::size_t capacity);
    void updateCounts(ByteCounts download, ByteCounts upload);
    void willSendRequest();

    SessionCore& session_; ///< Valid until the transfer has finished.
    const TransferRequest request_;
    Phase phase_ = Phase::delayed;
    SessionCore::TransferList::iterator sessionEntry_;
    OriginQueue* originQueue_ = nullptr;
    std::list<Transfer*>::iterator queueEntry_;
    EasyHandle easy_;
    MultiDriver* driver_ = nullptr; ///< Set while it has `easy_`.
    CurlList headerList_;
    char errorText_[CURL_ERROR_SIZE] = {};

    Subscription timer_;
    TransferClock::time_point startTime_;
    TransferClock::time_point activityTime_;
    const IntrusivePtr<CallbackList> waiters_ = IntrusivePtr<CallbackList>::adopt(new CallbackList);

    bool maySend_ = true;
    Data uploadChunk_;
    std::size_t uploadOffset_ = 0;
    std::uint64_t suppliedSize_ = 0;
    bool isUploadPaused_ = false;
    bool hasUploadEnded_ = false;
    ByteCounts uploadCounts_;

    std::vector<HTTPHeader> fields_;
    std::size_t headSize_ = 0;
    URLResponse response_;
    bool hasResponse_ = false;
    std::string input_;
    bool isInputPaused_ = false;
    ByteCounts downloadCounts_;

    std::exception_ptr error_;
    bool isErrorTransient_ = false;
};

} // namespace carob::detail
