#include "SessionCore.h"

#include "Messages/FieldSyntax.h"
#include "Transfer.h"

#include <carob/Notifications/detail/LoopSupport.h>

#include <algorithm>

namespace carob::detail {
namespace {

void validateSessionOptions(const URLSessionOptions& options) {
    validateHeaders(options.headers);
    rejectControlCharacters(options.userAgent, "userAgent");
    rejectControlCharacters(options.proxy.value_or(""), "proxy");
    rejectControlCharacters(options.proxyExclusions, "proxyExclusions");
    rejectControlCharacters(options.certificateAuthorityFile.native(), "certificateAuthorityFile");
    rejectControlCharacters(options.clientCertificateFile.native(), "clientCertificateFile");
    if (options.maxRequestsPerOrigin == 0)
        throw Error(ErrorCode::invalidArgument, "maxRequestsPerOrigin is 0, expected at least 1");
    if (options.idleTimeout.count() <= 0 || options.connectTimeout.count() <= 0)
        throw Error(ErrorCode::invalidArgument, "idleTimeout and connectTimeout must be positive");
}

} // namespace

SessionCore::SessionCore(const RunLoopRef& runLoop, URLSessionOptions sessionOptions)
    : loop(runLoop), options(std::move(sessionOptions)) {
    validateSessionOptions(options);
    suppressSigpipe(); // With CURLOPT_NOSIGNAL, libcurl does not ignore it around TLS writes.
    pool.emplace(options);
}

MultiDriver& SessionCore::getDriver(bool mayMultiplex) {
    std::optional<MultiDriver>& driver = drivers_[mayMultiplex ? 1 : 0];
    if (!driver)
        driver.emplace(loop, 2 * std::clamp<std::size_t>(options.maxRequestsPerOrigin, 64, 65'536),
                       &Transfer::didComplete);
    return *driver;
}

void SessionCore::requireUsable() const {
    if (loop.isClosed())
        throw Error(ErrorCode::cancelled, "the URLSession's run loop has been destroyed");
    if (!loop.isOnThisThread())
        throw Error(ErrorCode::invalidState, "a URLSession must be used on the thread that created it");
}

void SessionCore::admitTransfers(const std::string& origin) noexcept {
    const auto entry = origins.find(origin);
    if (entry == origins.end())
        return;
    OriginQueue& queue = entry->second;
    if (!isAdmissionSuspended_) {
        isAdmissionSuspended_ = true; // A transfer that fails to start calls this function again.
        while (!queue.waiting.empty() && queue.activeCount < options.maxRequestsPerOrigin)
            queue.waiting.front()->activate();
        isAdmissionSuspended_ = false;
        if (queue.activeCount == 0)
            origins.erase(entry);
    }
}

void SessionCore::cancelTransfers(const char* reason) noexcept {
    isAdmissionSuspended_ = true;
    while (!transfers.empty())
        transfers.front()->fail(ErrorCode::cancelled, reason);
    origins.clear();
    isAdmissionSuspended_ = false;
}

void SessionCore::close() noexcept {
    cancelTransfers("the URLSession or its run loop has been destroyed");
    for (std::optional<MultiDriver>& driver : drivers_)
        driver.reset();
    pool.reset();
    onLoopClose = {};
}

SessionOwner::SessionOwner(URLSessionOptions options)
    : core_(std::make_shared<SessionCore>(RunLoop::current(), std::move(options))) {
    core_->onLoopClose = core_->loop.onClose([core = core_] { core->close(); });
}

SessionOwner::~SessionOwner() {
    if (core_->loop.isOnThisThread())
        core_->close();
    else
        core_->loop.enqueue([core = core_] { core->close(); }, WhenFull::exceed);
}

} // namespace carob::detail
