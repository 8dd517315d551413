#include "Exchange.h"

#include "Messages/FieldSyntax.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <random>

namespace carob::detail {
namespace {

/// The fields that describe the transfer rather than the client, and so follow any redirect.
constexpr std::string_view crossOriginFieldNames[]{
    "Accept",       "Accept-Encoding", "Accept-Language", "Content-Encoding",
    "Content-Type", "If-Range",        "Range",           "User-Agent"};
constexpr std::string_view idempotentMethods[]{"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"};
constexpr int redirectStatuses[]{301, 302, 303, 307, 308};
constexpr int transientStatuses[]{408, 429, 500, 502, 503, 504};

void validateRequest(const URLRequest& request) {
    const auto require = [](bool condition, const char* message) {
        if (!condition)
            throw Error(ErrorCode::invalidArgument, message);
    };
    if (!isHTTPToken(request.method))
        throw Error(ErrorCode::invalidArgument,
                    std::format("the method {:?} is not an HTTP token", request.method));
    validateHeaders(request.headers);
    require(!request.bodyProvider || request.body.empty(),
            "a request cannot have both a body and a bodyProvider");
    require(request.method != "HEAD" || (!request.bodyProvider && request.body.empty()),
            "a HEAD request cannot have a body");
    if (request.credentials) {
        rejectControlCharacters(request.credentials->user, "credentials.user");
        rejectControlCharacters(request.credentials->password, "credentials.password");
        require(!request.credentials->user.contains(':'), "credentials.user cannot contain a colon");
    }
}

/// libcurl writes the framing fields. One that disagreed with the body would desynchronize the connection.
void removeFramingFields(TransferRequest& request) {
    if (request.headers.contains("Transfer-Encoding"))
        throw Error(ErrorCode::invalidArgument,
                    "the header Transfer-Encoding cannot be set; use bodyProvider");
    const std::optional<std::uint64_t> size =
        request.hasStreamedBody ? request.streamedBodySize : request.body.size();
    for (const std::string& value : request.headers.findAll("Content-Length"))
        if (!size || parseFieldNumber(value) != size)
            throw Error(ErrorCode::invalidArgument,
                        std::format("the header Content-Length is {:?}, but the size of the body is {}",
                                    value, size ? std::to_string(*size) : "unknown"));
    request.headers.remove("Content-Length");
}

/// Returns the seconds that `Retry-After` requests, as a number or a date, or 0 if it is absent or invalid.
double parseRetryAfter(const HTTPHeaders& headers) {
    const std::string value = headers.find("Retry-After").value_or("");
    if (!value.empty() && std::ranges::all_of(value, isASCIIDigit))
        return static_cast<double>(parseFieldNumber(value).value_or(UINT64_MAX));
    const std::time_t retryTime = curl_getdate(value.c_str(), nullptr);
    if (retryTime < 0)
        return 0;
    // The server's own date makes the delay independent of this machine's clock.
    const std::time_t serverTime = curl_getdate(headers.find("Date").value_or("").c_str(), nullptr);
    return std::difftime(retryTime, serverTime < 0 ? std::time(nullptr) : serverTime);
}

Task<> streamRequestBody(std::shared_ptr<Transfer> transfer,
                         std::function<Task<std::optional<Data>>()> provider, RunLoopRef loop) {
    while (!transfer->isFinished()) {
        if (!transfer->needsBodyChunk()) {
            co_await transfer->waitForChange();
            continue;
        }
        Outcome<std::optional<Data>> chunk;
        try {
            chunk.succeed(co_await provider());
        } catch (...) {
            chunk.fail(std::current_exception());
        }
        if (!loop.isOnThisThread())
            co_await ResumeOn(loop);
        chunk.error() ? transfer->fail(chunk.error()) : transfer->supplyBodyChunk(chunk.take());
    }
}

void updateProgress(const Ref<Progress>& progress, ByteCounts counts, bool isComplete) {
    if (!progress)
        return;
    progress->setTotalUnitCount(isComplete ? counts.completed : counts.total);
    progress->setCompletedUnitCount(counts.completed);
    if (isComplete)
        progress->finish();
}

} // namespace

Exchange::Exchange(std::shared_ptr<SessionOwner> session, URLRequest request, Mode mode)
    : session_(std::move(session)), loop_(session_->getCore().loop), request_(std::move(request)),
      mode_(mode) {
    const URLSessionOptions& options = session_->getCore().options;
    retry_ = request_.retry.value_or(options.retry);
    maxBodySize_ = request_.maxBodySize.value_or(options.maxBodySize);
    initial_.target = session_->getCore().targetParser.parseURL(request_.url.description());
    initial_.method = request_.method;
    initial_.headers = request_.headers;
    for (const auto& [name, value] : options.headers)
        if (!request_.headers.contains(name))
            initial_.headers.add(name, value);
    initial_.body = request_.body;
    initial_.hasStreamedBody = static_cast<bool>(request_.bodyProvider);
    initial_.streamedBodySize = request_.bodySize;
    initial_.credentials = request_.credentials;
    initial_.isIdempotent =
        !initial_.hasStreamedBody &&
        request_.isIdempotent.value_or(std::ranges::contains(idempotentMethods, request_.method));
    // On HTTP/2, libcurl keeps decompressing the 32 MiB window of a paused stream into memory. It also does
    // not
    // report whether a server that retires the connection has processed a request, which decides whether one
    // that is not idempotent may be sent again.
    const bool prefersHTTP1 = mode == Mode::streamed || !initial_.isIdempotent;
    initial_.maxVersion =
        request_.maxVersion.value_or(prefersHTTP1 ? HTTPVersion::http1 : options.maxVersion);
    initial_.reportsProgress = request_.progress || request_.uploadProgress;
    if (mode == Mode::buffered)
        initial_.maxBodySize = maxBodySize_;
    initial_.timeout = request_.timeout ? request_.timeout : options.timeout;
    if (initial_.timeout)
        initial_.deadline = addSaturating(TransferClock::now(), *initial_.timeout);
    try {
        validateRequest(request_);
        removeFramingFields(initial_);
    } catch (Error& error) {
        error.setFile(redactURL(initial_.target.url));
        throw;
    }
}

void Exchange::cancelTransfer() noexcept {
    uploadTask_ = {};
    if (!transfer_)
        return;
    const auto cancel = [transfer = std::move(transfer_)] {
        if (!transfer->isFinished())
            transfer->fail(ErrorCode::cancelled, "the request was cancelled");
    };
    if (loop_.isOnThisThread())
        cancel();
    else
        loop_.enqueue(cancel, WhenFull::exceed);
}

void Exchange::startTransfer(TransferRequest request) {
    cancelTransfer();
    transfer_ = std::make_shared<Transfer>(session_->getCore(), std::move(request));
    transfer_->start(std::exchange(delay_, {}));
    if (transfer_->getRequest().hasStreamedBody)
        uploadTask_ = spawn(loop_, streamRequestBody(transfer_, request_.bodyProvider, loop_));

    Subscription* subscription = onProgressCancel_;
    for (const Ref<Progress>* progress : {&request_.progress, &request_.uploadProgress}) {
        if (!*progress)
            continue;
        const auto cancel = [weak = std::weak_ptr(transfer_)] {
            if (const auto transfer = weak.lock())
                transfer->fail(ErrorCode::cancelled, "the request's Progress was cancelled");
        };
        *subscription++ =
            (*progress)->onCancel([loop = loop_, cancel] { loop.enqueue(cancel, WhenFull::exceed); });
        if ((*progress)->isCancelled())
            cancel();
    }
}

Task<> Exchange::send() {
    startTransfer(initial_);
    for (unsigned redirectCount = 0;;) {
        while (!transfer_->isFinished() && !(mode_ != Mode::buffered && transfer_->hasResponse())) {
            co_await transfer_->waitForChange();
            reportProgress(false);
        }
        // A stream reports a failure within the body from readChunk(), after the input that preceded it.
        const bool hasFailed =
            transfer_->getError() && (mode_ == Mode::buffered || !transfer_->hasResponse());
        if (auto redirect = hasFailed ? std::nullopt : buildRedirect(redirectCount)) {
            ++redirectCount;
            startTransfer(std::move(*redirect));
        } else if ((hasFailed || std::ranges::contains(transientStatuses, getResponse().status)) &&
                   prepareRetry()) {
            redirectCount = 0;
            startTransfer(initial_);
        } else if (hasFailed) {
            std::rethrow_exception(transfer_->getError());
        } else {
            getResponse().url = redirectCount == 0 ? request_.url : URL(transfer_->getRequest().target.url);
            break;
        }
    }
    if (mode_ == Mode::buffered)
        getResponse().body = transfer_->takeInput();
    reportProgress(mode_ == Mode::buffered);
}

std::optional<TransferRequest> Exchange::buildRedirect(unsigned redirectCount) const {
    const int status = getResponse().status;
    if (!request_.followsRedirects || !std::ranges::contains(redirectStatuses, status))
        return std::nullopt;
    const std::string location = getResponse().headers.find("Location").value_or("");
    if (location.empty())
        return std::nullopt;
    const TransferRequest& previous = transfer_->getRequest();
    if (const unsigned limit = session_->getCore().options.maxRedirects; redirectCount >= limit)
        throw Error(ErrorCode::limitExceeded,
                    std::format("the number of redirects exceeds maxRedirects ({})", limit),
                    {.file = redactURL(initial_.target.url)});

    TransferRequest next = previous;
    next.target = previous.target.resolveRedirect(location);
    if (status == 303 ? next.method != "HEAD" : status <= 302 && next.method == "POST") {
        next.method = "GET";
        next.body = {};
        next.hasStreamedBody = false;
        next.isIdempotent = true;
        for (const char* name : {"Content-Encoding", "Content-Language", "Content-Location", "Content-Type"})
            next.headers.remove(name);
    } else if (next.hasStreamedBody) {
        throw Error(
            ErrorCode::unsupported,
            std::format(
                "cannot follow the {} redirect to {}: the body of a bodyProvider cannot be sent again",
                status, redactURL(next.target.url)),
            {.file = redactURL(previous.target.url)});
    }
    if (next.target.origin != previous.target.origin) {
        next.isOriginalOrigin = false;
        next.credentials.reset();
        for (const HTTPHeader& field : std::exchange(next.headers, {}))
            if (std::ranges::any_of(crossOriginFieldNames,
                                    [&](std::string_view name) { return isSameFieldName(name, field.name); }))
                next.headers.add(field.name, field.value);
    }
    return next;
}

bool Exchange::prepareRetry() {
    if (!initial_.isIdempotent || (transfer_->getError() && !transfer_->isErrorTransient()) ||
        ++failureCount_ >= retry_.maxAttempts)
        return false;
    using Seconds = std::chrono::duration<double>;
    constexpr std::chrono::years maxRepresentableDelay{100};
    const Seconds maxDelay = std::min<Seconds>(retry_.maxDelay, maxRepresentableDelay);
    const Seconds requestedDelay(parseRetryAfter(getResponse().headers));
    thread_local std::minstd_rand random{std::random_device()()};
    const double jitter = std::uniform_real_distribution(1.0, 1.5)(random);
    const Seconds backOff =
        Seconds(retry_.initialDelay) * std::exp2(std::min(failureCount_ - 1, 64U)) * jitter;
    if (requestedDelay > maxDelay)
        return false;
    const auto delay =
        std::chrono::ceil<RunLoopRef::Duration>(std::max(requestedDelay, std::min(backOff, maxDelay)));
    // The outcome of this attempt is more useful than a certain timeout.
    if (addSaturating(TransferClock::now(), delay) >= initial_.deadline)
        return false;
    delay_ = delay;
    return true;
}

Task<std::optional<Data>> Exchange::readChunk() {
    static_cast<void>(session_->getCore());
    while (!transfer_->hasInput() && !transfer_->isFinished())
        co_await transfer_->waitForChange();
    const bool isAtEnd = !transfer_->hasInput();
    if (isAtEnd && transfer_->getError())
        std::rethrow_exception(transfer_->getError());
    reportProgress(isAtEnd);
    co_return isAtEnd ? std::nullopt : std::optional(transfer_->takeInput());
}

void Exchange::reportProgress(bool isComplete) const {
    if (!initial_.reportsProgress)
        return;
    const bool isSuccess = getResponse().isSuccess();
    if (const ByteCounts counts = transfer_->getUploadCounts(); counts.completed != 0 || isSuccess)
        updateProgress(request_.uploadProgress, counts, isSuccess);
    // The body of a redirect, or of a response that may be retried, is not progress.
    if (mode_ != Mode::download && (isSuccess || isComplete))
        updateProgress(request_.progress, transfer_->getDownloadCounts(), isComplete);
}

} // namespace carob::detail
