/// \file
/// The callbacks through which libcurl exchanges data with a Transfer.

#include "Messages/FieldSyntax.h"
#include "Transfer.h"

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

constexpr std::size_t maxResponseHeadSize = 262'144;
constexpr std::size_t streamBufferSize = 1'048'576;

} // namespace

/// Stores an exception as the transfer's error, and returns `failureResult`, on which libcurl aborts.
template <class T, class F> T Transfer::runCallback(void* transfer, T failureResult, F body) noexcept {
    auto& self = *static_cast<Transfer*>(transfer);
    try {
        return self.error_ ? failureResult : body(self);
    } catch (...) {
        self.error_ = std::current_exception();
        return failureResult;
    }
}

void Transfer::installCallbacks() {
    using Size = std::size_t;
    const auto install = [&](CURLoption functionOption, CURLoption dataOption, auto function) {
        setOption(easy_.get(), functionOption, +function);
        setOption(easy_.get(), dataOption, this);
    };
    install(CURLOPT_HEADERFUNCTION, CURLOPT_HEADERDATA, [](char* bytes, Size, Size size, void* transfer) {
        return runCallback(transfer, Size{CURL_WRITEFUNC_ERROR}, [&](Transfer& self) {
            self.receiveHeaderLine({bytes, size});
            return size;
        });
    });
    install(CURLOPT_WRITEFUNCTION, CURLOPT_WRITEDATA, [](char* bytes, Size, Size size, void* transfer) {
        return runCallback(transfer, Size{CURL_WRITEFUNC_ERROR}, [&](Transfer& self) {
            return self.receiveBody({bytes, size}) ? size : Size{CURL_WRITEFUNC_PAUSE};
        });
    });
    install(CURLOPT_READFUNCTION, CURLOPT_READDATA, [](char* buffer, Size, Size capacity, void* transfer) {
        return runCallback(transfer, Size{CURL_READFUNC_ABORT},
                           [&](Transfer& self) { return self.copyBodyChunk(buffer, capacity); });
    });
    install(CURLOPT_XFERINFOFUNCTION, CURLOPT_XFERINFODATA,
            [](void* transfer, curl_off_t downloadTotal, curl_off_t downloaded, curl_off_t uploadTotal,
               curl_off_t uploaded) {
                return runCallback(transfer, 1, [&](Transfer& self) {
                    self.updateCounts({downloaded, downloadTotal}, {uploaded, uploadTotal});
                    return 0;
                });
            });
    const bool needsCounts = request_.reportsProgress || request_.hasStreamedBody || !request_.body.empty();
    setOption(easy_.get(), CURLOPT_NOPROGRESS, long{!needsCounts});

    install(CURLOPT_PREREQFUNCTION, CURLOPT_PREREQDATA, [](void* transfer, char*, char*, int, int) {
        return runCallback(transfer, CURL_PREREQFUNC_ABORT, [](Transfer& self) {
            self.willSendRequest();
            return CURL_PREREQFUNC_OK;
        });
    });
}

/// libcurl sends any request again if a reused connection closes without a response.
void Transfer::willSendRequest() {
    if (!std::exchange(maySend_, request_.isIdempotent))
        throw createError(ErrorCode::io,
                          std::format("the connection closed without a response, and the server may "
                                      "have processed the {} request",
                                      request_.method));
    activityTime_ = TransferClock::now();
}

void Transfer::receiveHeaderLine(std::string_view line) {
    activityTime_ = TransferClock::now();
    if ((headSize_ += line.size()) > maxResponseHeadSize)
        throw createError(ErrorCode::limitExceeded,
                          std::format("the response headers exceed {} bytes", maxResponseHeadSize));
    if (hasResponse_)
        return; // A trailer.
    const std::string_view text = trimFieldValue(line);
    if (line.starts_with('\r') || line.starts_with('\n')) {
        completeResponseHead();
    } else if (line.starts_with("HTTP/")) {
        fields_.clear();
        fields_.reserve(12);
    } else if (line.starts_with(' ') || line.starts_with('\t')) {
        if (!fields_.empty() && !text.empty()) // The continuation of a folded field.
            fields_.back().value.append(" ").append(text);
    } else if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
        fields_.emplace_back(std::string(trimFieldValue(text.substr(0, colon))),
                             std::string(trimFieldValue(text.substr(colon + 1))));
    }
}

void Transfer::completeResponseHead() {
    long status = 0;
    long version = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(easy_.get(), CURLINFO_HTTP_VERSION, &version);
    if (status < 200)
        return; // An interim response.
    response_.status = static_cast<int>(status);
    response_.version = version == CURL_HTTP_VERSION_2_0 ? HTTPVersion::http2 : HTTPVersion::http1;
    response_.headers = HTTPHeaders(std::move(fields_));
    hasResponse_ = true;
    if (!request_.maxBodySize)
        return notifyWaiters();

    const std::uint64_t size =
        parseFieldNumber(response_.headers.find("Content-Length").value_or("")).value_or(0);
    if (request_.method == "HEAD" || status == 204 || status == 304 || hasContentEncoding(response_.headers))
        return;
    if (size > *request_.maxBodySize)
        throw createError(ErrorCode::limitExceeded,
                          std::format("the response body has {} bytes, and maxBodySize is {} bytes", size,
                                      *request_.maxBodySize));
    input_.reserve(std::min<std::uint64_t>(size, 64 * streamBufferSize));
}

/// Returns false to pause the transfer. libcurl then delivers the same bytes again.
bool Transfer::receiveBody(std::string_view bytes) {
    activityTime_ = TransferClock::now();
    if (!hasResponse_)
        throw createError(ErrorCode::io, "the server sent a body without a final HTTP status");
    if (const auto limit = request_.maxBodySize) {
        if (bytes.size() > *limit - input_.size())
            throw createError(
                ErrorCode::limitExceeded,
                std::format("the decompressed response body exceeds maxBodySize ({} bytes)", *limit));
    } else if (input_.size() >= streamBufferSize) {
        isInputPaused_ = true;
        return false;
    } else if (input_.empty()) {
        notifyWaiters();
    }
    input_.append(bytes);
    return true;
}

std::size_t Transfer::copyBodyChunk(char* buffer, std::size_t capacity) {
    if (uploadOffset_ == uploadChunk_.size() && !hasUploadEnded_) {
        isUploadPaused_ = true;
        notifyWaiters();
        return CURL_READFUNC_PAUSE;
    }
    const std::size_t count = uploadChunk_.view().copy(buffer, capacity, uploadOffset_);
    uploadOffset_ += count;
    return count;
}

void Transfer::updateCounts(ByteCounts download, ByteCounts upload) {
    if (download == downloadCounts_ && upload == uploadCounts_)
        return;
    downloadCounts_ = download;
    uploadCounts_ = upload;
    activityTime_ = TransferClock::now();
    if (request_.reportsProgress)
        notifyWaiters();
}

} // namespace carob::detail
