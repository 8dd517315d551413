#include "Download.h"

#include "Exchange.h"
#include "Messages/FieldSyntax.h"
#include "PartialFile.h"

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

/// Returns the value that `If-Range` may carry for this response, or an empty string. A weak entity tag does
/// not identify the bytes, and neither does a modification time within the second of the response.
std::string selectValidator(const HTTPHeaders& headers) {
    if (hasContentEncoding(headers))
        return {};
    const std::optional<std::string> tag = headers.find("ETag");
    const std::string validator = tag.value_or(headers.find("Last-Modified").value_or(""));
    const bool isPrintable = std::ranges::all_of(validator, [](unsigned char byte) { return byte >= ' '; });
    return isPrintable && !validator.starts_with("W/") && validator != headers.find("Date") ? validator : "";
}

/// Returns the size of the resource if `response` has all of its bytes from `offset` on.
std::optional<std::uint64_t> parseRemainderRange(const URLResponse& response, std::uint64_t offset) {
    const std::string range = response.headers.find("Content-Range").value_or("");
    const auto size = parseFieldNumber(std::string_view(range).substr(range.rfind('/') + 1));
    return size && range == std::format("bytes {}-{}/{}", offset, *size - 1, *size) ? size : std::nullopt;
}

class FileDownload {
public:
    FileDownload(std::shared_ptr<SessionOwner> session, URLRequest request, DownloadOptions options)
        : exchange_(std::move(session), std::move(request), Exchange::Mode::download), options_(options),
          hasUserRange_(exchange_.getHeaders().contains("Range")) {
        options_.isResumable &= exchange_.getRequest().method == "GET" && !hasUserRange_;
        // Ranges count the encoded bytes, so a compressed response cannot be resumed.
        if (!exchange_.getHeaders().contains("Accept-Encoding"))
            exchange_.getHeaders().add("Accept-Encoding", "identity");
    }

    Task<URLResponse> run(std::string path) {
        co_await inIOThreadPool(
            [&] { file_.open(path, exchange_.getRequest().url.description(), options_.isResumable); });
        for (std::uint64_t maxReceivedSize = 0;;) {
            co_await requestRemainder();
            const std::exception_ptr error = co_await receiveBody();
            if (!error)
                break;
            if (file_.canResume() && file_.getSize() > maxReceivedSize) {
                maxReceivedSize = file_.getSize();
                exchange_.resetAttempts();
            }
            if (!exchange_.prepareRetry())
                std::rethrow_exception(error);
        }
        throwIfCancelled();
        co_await inIOThreadPool([&] { file_.commit(); });
        expectedSize_ = file_.getSize();
        reportProgress();
        if (const Ref<Progress>& progress = exchange_.getRequest().progress)
            progress->finish();
        co_return exchange_.getResponse();
    }

private:
    /// Obtains a response whose body continues the partial file, emptying that file if necessary.
    Task<> requestRemainder() {
        for (;;) {
            const bool isResuming = file_.canResume();
            setRangeFields(isResuming);
            co_await exchange_.send();
            const URLResponse& response = exchange_.getResponse();
            if (!isResuming || (response.status != 206 && response.status != 416))
                break;
            expectedSize_ = parseRemainderRange(response, file_.getSize());
            // A server that ignores `If-Range` may send a part of another version.
            const std::string& validator = file_.getValidator();
            const auto current =
                response.headers.find(validator.ends_with(" GMT") ? "Last-Modified" : "ETag");
            if (response.status == 206 && expectedSize_ && !hasContentEncoding(response.headers) &&
                current.value_or(validator) == validator)
                co_return;
            co_await inIOThreadPool([&] { file_.restart(""); });
        }

        const URLResponse& response = exchange_.getResponse();
        if (!response.isSuccess())
            co_await throwStatusError();
        if (response.status == 206 && !hasUserRange_ && !parseRemainderRange(response, 0))
            throw createError(ErrorCode::io, "the HTTP status is 206, but no range was requested");
        expectedSize_ = hasContentEncoding(response.headers) || exchange_.getRequest().method == "HEAD"
                            ? std::nullopt
                            : parseFieldNumber(response.headers.find("Content-Length").value_or(""));
        const std::string validator = options_.isResumable ? selectValidator(response.headers) : "";
        co_await inIOThreadPool([&] { file_.restart(validator); });
    }

    void setRangeFields(bool isResuming) {
        if (!options_.isResumable)
            return;
        HTTPHeaders& headers = exchange_.getHeaders();
        headers.remove("Range");
        headers.remove("If-Range");
        if (isResuming) {
            headers.add("Range", std::format("bytes={}-", file_.getSize()));
            headers.add("If-Range", file_.getValidator());
        }
    }

    /// Returns the transfer's error, if any, and throws other errors.
    Task<std::exception_ptr> receiveBody() {
        for (;;) {
            if (file_.getSize() != expectedSize_) // Reaching the total would finish it before the commit.
                reportProgress();
            std::optional<Data> chunk;
            try {
                chunk = co_await exchange_.readChunk();
            } catch (const Error&) {
                co_return std::current_exception();
            }
            const std::uint64_t size = file_.getSize() + (chunk ? chunk->size() : 0);
            if (std::max(size, expectedSize_.value_or(0)) > options_.maxFileSize) {
                co_await inIOThreadPool([&] { file_.restart(""); });
                throw createError(
                    ErrorCode::limitExceeded,
                    std::format("the download exceeds maxFileSize ({} bytes)", options_.maxFileSize));
            }
            if (!chunk && size != expectedSize_.value_or(size))
                throw createError(ErrorCode::io, std::format("the download has {} bytes, expected {}", size,
                                                             *expectedSize_));
            if (!chunk)
                co_return nullptr;
            co_await inIOThreadPool([&] { file_.append(chunk->view()); });
        }
    }

    Task<> throwStatusError() {
        std::string body;
        try {
            while (body.size() < exchange_.getMaxBodySize()) {
                const std::optional<Data> chunk = co_await exchange_.readChunk();
                if (!chunk)
                    break;
                body += chunk->view().substr(0, exchange_.getMaxBodySize() - body.size());
            }
        } catch (const Error& error) {
            if (error.code() != ErrorCode::io) // The status is reported even if its body is cut off.
                throw;
        }
        exchange_.getResponse().body = Data::adopt(std::move(body));
        throw HTTPError(exchange_.getResponse());
    }

    void throwIfCancelled() const {
        if (const Ref<Progress>& progress = exchange_.getRequest().progress;
            progress && progress->isCancelled())
            throw createError(ErrorCode::cancelled, "the request's Progress was cancelled");
    }

    void reportProgress() const {
        if (const Ref<Progress>& progress = exchange_.getRequest().progress) {
            progress->setTotalUnitCount(static_cast<std::int64_t>(expectedSize_.value_or(0)));
            progress->setCompletedUnitCount(static_cast<std::int64_t>(file_.getSize()));
        }
    }

    [[nodiscard]] Error createError(ErrorCode code, std::string message) const {
        return {code, std::move(message), {.file = redactURL(exchange_.getRequest().url.description())}};
    }

    Exchange exchange_;
    DownloadOptions options_;
    const bool hasUserRange_;
    PartialFile file_;
    std::optional<std::uint64_t> expectedSize_;
};

Task<URLResponse> runFileDownload(std::shared_ptr<SessionOwner> session, URLRequest request, std::string path,
                                  DownloadOptions options) {
    FileDownload download(std::move(session), std::move(request), options);
    co_return co_await download.run(std::move(path));
}

} // namespace

Task<URLResponse> downloadToFile(std::shared_ptr<SessionOwner> session, URLRequest request, std::string path,
                                 DownloadOptions options) {
    return runFileDownload(std::move(session), std::move(request), std::move(path), options);
}

} // namespace carob::detail
