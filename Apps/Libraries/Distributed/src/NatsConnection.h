#pragma once

#include "NatsOptions.h"

#include <carob/Runtime/detail/Mutex.h>

#include <deque>

namespace carob::detail {

/// A received message, which is valid during the call of its handler.
struct NatsMessage {
    std::string_view subject;
    std::string_view replySubject;
    std::string_view payload;
    bool isNoResponders; ///< The NATS server's answer to a request whose subject has no subscriber.
};

/// Receives the messages of one subject for as long as it has an owner.
struct NatsSubscription {
    using Handler = std::function<void(const NatsMessage&)>;

    std::string subject;
    std::string queueGroup; ///< Empty unless each message goes to only one member of a group.
    Handler handler;
    NatsPointer<natsSubscription, natsSubscription_Destroy> native;
};

/// A connection to a NATS server that is never given up. nats.c reconnects after network errors, but closes
/// its connection after two rejected logins or a protocol error. This class then creates another, so it keeps
/// the subscriptions and the unsent messages itself.
///
/// Threads: safe from any. Handlers run on the library's threads, possibly just after the destructor.
class NatsConnection : public std::enable_shared_from_this<NatsConnection> {
public:
    using ErrorReporter = std::function<void(const std::exception_ptr&)>;

    /// Connects, and waits for the server's reply. Errors: io; invalidArgument.
    [[nodiscard]] static std::shared_ptr<NatsConnection>
    connect(const std::string& url, const DistributedOptions& options, ErrorReporter report);

    /// Use connect() instead.
    NatsConnection(const std::string& url, const DistributedOptions& options, ErrorReporter report);
    ~NatsConnection() { disconnectCallbacks_->close(); }

    /// An exception from `handler` goes to the error reporter.
    [[nodiscard]] std::shared_ptr<NatsSubscription>
    subscribe(std::string subject, NatsSubscription::Handler handler, std::string queueGroup = "");

    /// Sends the message, or queues it while disconnected. Errors: limitExceeded; io.
    void publish(const std::string& subject, std::string_view payload);

    /// Sends the message with a reply subject. It is never queued. Errors: io while disconnected.
    void sendRequest(const std::string& subject, const std::string& replySubject, std::string_view payload);

    /// Returns the lower of the NATS server's limit and the option `maxPayload`, in bytes.
    [[nodiscard]] std::size_t getMaxPayload() noexcept;

    /// Calls `callback` on the library's thread each time that the connection is lost.
    Subscription onDisconnect(Job callback);

    /// Waits until the server has received every message. Errors: io.
    void flush();

    /// Waits likewise if connected, and leaves a failure to the reconnection.
    void flushIfConnected() noexcept;
    [[nodiscard]] bool isConnected() noexcept;

private:
    using NativeConnection = std::shared_ptr<natsConnection>;

    struct PendingMessage {
        std::string subject;
        std::string payload;
    };

    static void didReconnect(natsConnection* native, void* closure);
    static void didDisconnect(natsConnection* native, void* closure);
    static void didClose(natsConnection* native, void* closure);
    static void didFail(natsConnection* native, natsSubscription*, natsStatus status, void* closure);
    static void reconnectUntilDestroyed(const std::weak_ptr<NatsConnection>& weak,
                                        std::chrono::milliseconds delay);

    void openNativeConnection();
    NativeConnection getNativeConnection() noexcept;
    void subscribeNatively(NatsSubscription& subscription) CAROB_REQUIRES(mutex_);
    void sendPendingMessages() CAROB_REQUIRES(mutex_);

    const NatsOptions options_;
    const std::chrono::milliseconds timeout_;
    const std::chrono::milliseconds reconnectDelay_;
    const std::size_t maxPayload_;
    const ErrorReporter report_;
    const IntrusivePtr<CallbackList> disconnectCallbacks_ =
        IntrusivePtr<CallbackList>::adopt(new CallbackList);

    Mutex mutex_;
    NativeConnection native_ CAROB_GUARDED_BY(mutex_);
    std::vector<std::weak_ptr<NatsSubscription>> subscriptions_ CAROB_GUARDED_BY(mutex_);
    std::deque<PendingMessage> pendingMessages_ CAROB_GUARDED_BY(mutex_);
    std::size_t pendingByteCount_ CAROB_GUARDED_BY(mutex_) = 0;
};

} // namespace carob::detail
