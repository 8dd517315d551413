#include "NatsConnection.h"

#include <carob/Notifications/detail/JobCallback.h>

#include <climits>
#include <format>
#include <thread>

namespace carob::detail {
namespace {

constexpr std::size_t maxPendingBytes = std::size_t{8} << 20U;

/// The closure of a native connection's callbacks, which didClose() frees.
using WeakNatsConnection = std::weak_ptr<NatsConnection>;

/// The closure of a native subscription, which its completion callback frees.
struct NatsInbox {
    NatsSubscription::Handler handler;
    NatsConnection::ErrorReporter report;
};

void receiveNatsMessage(natsConnection*, natsSubscription*, natsMsg* message, void* closure) {
    const NatsPointer<natsMsg, natsMsg_Destroy> owner(message);
    const auto& inbox = *static_cast<const NatsInbox*>(closure);
    try {
        const char* replySubject = natsMsg_GetReply(message);
        inbox.handler({natsMsg_GetSubject(message),
                       replySubject ? replySubject : "",
                       {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))},
                       natsMsg_IsNoResponders(message)});
    } catch (...) {
        inbox.report(std::current_exception());
    }
}

bool isNativeConnected(natsConnection* native) noexcept {
    return natsConnection_Status(native) == NATS_CONN_STATUS_CONNECTED;
}

natsStatus publishNatively(natsConnection* native, const std::string& subject, std::string_view payload) {
    if (payload.size() > INT_MAX)
        return NATS_MAX_PAYLOAD;
    return natsConnection_Publish(native, subject.c_str(), payload.data(), static_cast<int>(payload.size()));
}

} // namespace

NatsConnection::NatsConnection(const std::string& url, const DistributedOptions& options,
                               ErrorReporter report)
    : options_(url, options), timeout_(options.timeout), reconnectDelay_(options.reconnectDelay),
      maxPayload_(options.maxPayload), report_(std::move(report)) {}

std::shared_ptr<NatsConnection>
NatsConnection::connect(const std::string& url, const DistributedOptions& options, ErrorReporter report) {
    auto connection = std::make_shared<NatsConnection>(url, options, std::move(report));
    connection->openNativeConnection();
    return connection;
}

void NatsConnection::openNativeConnection() {
    auto closure = std::make_unique<WeakNatsConnection>(weak_from_this());
    natsOptions_SetErrorHandler(options_.getNative(), didFail, closure.get());
    natsOptions_SetReconnectedCB(options_.getNative(), didReconnect, closure.get());
    natsOptions_SetDisconnectedCB(options_.getNative(), didDisconnect, closure.get());
    natsOptions_SetClosedCB(options_.getNative(), didClose, closure.get());
    natsConnection* native = nullptr;
    options_.checkStatus(natsConnection_Connect(&native, options_.getNative()), "connect to");
    closure.release(); // NOLINT(bugprone-unused-return-value): didClose() frees it.

    const MutexLock lock(mutex_);
    native_ = NativeConnection(native, natsConnection_Destroy);
    try {
        for (const auto& weak : subscriptions_)
            if (const auto subscription = weak.lock())
                subscribeNatively(*subscription);
    } catch (const Error&) {
        natsConnection_Close(native); // Its didClose() starts the next attempt.
    }
    sendPendingMessages();
}

void NatsConnection::didReconnect(natsConnection*, void* closure) {
    if (const auto self = static_cast<WeakNatsConnection*>(closure)->lock()) {
        const MutexLock lock(self->mutex_);
        self->sendPendingMessages();
    }
}

void NatsConnection::didDisconnect(natsConnection*, void* closure) {
    if (const auto self = static_cast<WeakNatsConnection*>(closure)->lock())
        for (CallbackWalk walk(*self->disconnectCallbacks_); auto* callback = walk.next<JobCallback>();)
            callback->job();
}

Subscription NatsConnection::onDisconnect(Job callback) {
    return disconnectCallbacks_->add(new JobCallback(std::move(callback)));
}

void NatsConnection::didClose(natsConnection* native, void* closure) {
    const std::unique_ptr<WeakNatsConnection> weak(static_cast<WeakNatsConnection*>(closure));
    const auto self = weak->lock();
    if (!self)
        return;
    const char* message = nullptr;
    if (const natsStatus status = natsConnection_GetLastError(native, &message); status == NATS_ERR)
        didFail(native, nullptr, status, closure);
    std::thread(reconnectUntilDestroyed, *weak, self->reconnectDelay_).detach();
}

void NatsConnection::didFail(natsConnection* native, natsSubscription*, natsStatus status, void* closure) {
    const auto self = static_cast<WeakNatsConnection*>(closure)->lock();
    if (!self)
        return;
    const char* message = nullptr;
    const bool hasMessage = natsConnection_GetLastError(native, &message) == status && message && *message;
    self->report_(std::make_exception_ptr(Error(
        toErrorCode(status), std::format("NATS: {}", hasMessage ? message : natsStatus_GetText(status)))));
}

void NatsConnection::reconnectUntilDestroyed(const WeakNatsConnection& weak,
                                             std::chrono::milliseconds delay) {
    for (;;) {
        std::this_thread::sleep_for(delay);
        try {
            if (const auto self = weak.lock())
                self->openNativeConnection();
            return;
        } catch (const Error&) { // The cause of the outage has already been reported.
        }
    }
}

NatsConnection::NativeConnection NatsConnection::getNativeConnection() noexcept {
    const MutexLock lock(mutex_);
    return native_;
}

std::shared_ptr<NatsSubscription>
NatsConnection::subscribe(std::string subject, NatsSubscription::Handler handler, std::string queueGroup) {
    auto subscription = std::make_shared<NatsSubscription>(std::move(subject), std::move(queueGroup),
                                                           std::move(handler), nullptr);
    const MutexLock lock(mutex_);
    subscribeNatively(*subscription);
    if (subscriptions_.size() == subscriptions_.capacity()) {
        std::erase_if(subscriptions_, [](const auto& weak) { return weak.expired(); });
        subscriptions_.reserve(2 * subscriptions_.size()); // Keeps the sweeps linear in total.
    }
    subscriptions_.push_back(subscription);
    return subscription;
}

void NatsConnection::subscribeNatively(NatsSubscription& subscription) {
    auto inbox = std::make_unique<NatsInbox>(subscription.handler, report_);
    const natsStatus status =
        subscription.queueGroup.empty()
            ? natsConnection_Subscribe(std::out_ptr(subscription.native), native_.get(),
                                       subscription.subject.c_str(), receiveNatsMessage, inbox.get())
            : natsConnection_QueueSubscribe(std::out_ptr(subscription.native), native_.get(),
                                            subscription.subject.c_str(), subscription.queueGroup.c_str(),
                                            receiveNatsMessage, inbox.get());
    if (status == NATS_CONNECTION_CLOSED) // The next native connection subscribes it.
        return;
    options_.checkStatus(status, "subscribe on");
    const auto freeInbox = [](void* closure) { delete static_cast<NatsInbox*>(closure); };
    if (natsSubscription_SetOnCompleteCB(subscription.native.get(), freeInbox, inbox.get()) == NATS_OK)
        inbox.release(); // NOLINT(bugprone-unused-return-value): freeInbox() frees it.
}

void NatsConnection::publish(const std::string& subject, std::string_view payload) {
    const MutexLock lock(mutex_);
    sendPendingMessages();
    if (pendingMessages_.empty() && isNativeConnected(native_.get()))
        if (const natsStatus status = publishNatively(native_.get(), subject, payload);
            status != NATS_CONNECTION_CLOSED)
            return options_.checkStatus(status, "post to");
    if (pendingByteCount_ + payload.size() > maxPendingBytes)
        throw Error(
            ErrorCode::limitExceeded,
            std::format("cannot post while disconnected: {} bytes would be queued, and the limit is {}",
                        pendingByteCount_ + payload.size(), maxPendingBytes));
    pendingMessages_.emplace_back(subject, std::string(payload));
    pendingByteCount_ += payload.size();
}

void NatsConnection::sendRequest(const std::string& subject, const std::string& replySubject,
                                 std::string_view payload) {
    const NativeConnection native = getNativeConnection();
    if (!isNativeConnected(native.get()))
        throw Error(ErrorCode::io, "the NATS server is not connected");
    options_.checkStatus(natsConnection_PublishRequest(native.get(), subject.c_str(), replySubject.c_str(),
                                                       payload.data(), static_cast<int>(payload.size())),
                         "send to");
}

std::size_t NatsConnection::getMaxPayload() noexcept {
    const std::int64_t serverLimit = natsConnection_GetMaxPayload(getNativeConnection().get());
    return std::min<std::size_t>(maxPayload_, serverLimit > 0 ? serverLimit : INT_MAX);
}

void NatsConnection::sendPendingMessages() {
    while (!pendingMessages_.empty() && isNativeConnected(native_.get())) {
        const auto& [subject, payload] = pendingMessages_.front();
        const natsStatus status = publishNatively(native_.get(), subject, payload);
        if (status == NATS_CONNECTION_CLOSED)
            return;
        if (status != NATS_OK)
            report_(std::make_exception_ptr(
                Error(toErrorCode(status), std::format("cannot post a queued message to {}: {}", subject,
                                                       natsStatus_GetText(status)))));
        pendingByteCount_ -= payload.size();
        pendingMessages_.pop_front();
    }
}

void NatsConnection::flush() {
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + timeout_;
    const auto getConnectionIfDrained = [&] {
        const MutexLock lock(mutex_);
        sendPendingMessages();
        return pendingMessages_.empty() && isNativeConnected(native_.get()) ? native_ : nullptr;
    };
    for (; Clock::now() < deadline; std::this_thread::sleep_for(std::chrono::milliseconds(5)))
        if (const NativeConnection native = getConnectionIfDrained())
            return options_.checkStatus(natsConnection_FlushTimeout(native.get(), timeout_.count()),
                                        "flush to");
    options_.checkStatus(NATS_TIMEOUT, "flush to");
}

void NatsConnection::flushIfConnected() noexcept {
    if (const NativeConnection native = getNativeConnection(); isNativeConnected(native.get()))
        natsConnection_FlushTimeout(native.get(), timeout_.count());
}

bool NatsConnection::isConnected() noexcept {
    return isNativeConnected(getNativeConnection().get());
}

} // namespace carob::detail
