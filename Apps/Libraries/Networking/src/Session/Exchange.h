#pragma once

#include "Transfers/Transfer.h"

namespace carob::detail {

/// One URLRequest with its redirects and retries, each of which is a Transfer. Destroying it, on any thread,
/// cancels the current transfer.
class Exchange {
public:
    enum class Mode {
        buffered, ///< send() returns after the body.
        streamed, ///< send() returns after the headers, and readChunk() returns the body.
        download, ///< As `streamed`, but the caller reports the progress of the body.
    };

    /// Starts the request's timeout. Errors: invalidArgument; unsupported; those of SessionOwner::getCore().
    Exchange(std::shared_ptr<SessionOwner> session, URLRequest request, Mode mode);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;
    ~Exchange() { cancelTransfer(); }

    /// Obtains the final response, after the delay that prepareRetry() has set. It may be called again.
    Task<> send();

    /// Returns the next part of a streamed body, or nothing at its end.
    Task<std::optional<Data>> readChunk();

    /// Counts a failed attempt. Returns whether the policy allows another, and if so sets its delay.
    [[nodiscard]] bool prepareRetry();

    /// Restores the policy's number of attempts.
    void resetAttempts() noexcept { failureCount_ = 0; }

    [[nodiscard]] URLResponse& getResponse() const noexcept { return transfer_->getResponse(); }
    [[nodiscard]] const URLRequest& getRequest() const noexcept { return request_; }
    [[nodiscard]] std::size_t getMaxBodySize() const noexcept { return maxBodySize_; }

    /// The fields that the next send() starts with.
    [[nodiscard]] HTTPHeaders& getHeaders() noexcept { return initial_.headers; }

private:
    void startTransfer(TransferRequest request);
    void cancelTransfer() noexcept;
    [[nodiscard]] std::optional<TransferRequest> buildRedirect(unsigned redirectCount) const;
    void reportProgress(bool isComplete) const;

    const std::shared_ptr<SessionOwner> session_;
    const RunLoopRef loop_;
    const URLRequest request_;
    const Mode mode_;
    TransferRequest initial_;
    RetryPolicy retry_;
    std::size_t maxBodySize_ = 0;
    unsigned failureCount_ = 0;
    RunLoopRef::Duration delay_{};
    std::shared_ptr<Transfer> transfer_;
    Subscription uploadTask_;
    Subscription onProgressCancel_[2];
};

} // namespace carob::detail
