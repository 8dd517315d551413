// Observed properties. A client has a RemoteObserver for each subscription, and the server has a
// PropertyPublisher for it while they are connected.

#include "RemoteSession.h"

#include <carob/Notifications/Observer.h>

#include <deque>
#include <format>

namespace carob::detail {

/// The subscription of a RemoteObserver. It keeps the session open.
class RemoteObserverCallback final : public Callback {
public:
    RemoteObserverCallback(std::function<void(const void*)> callback, Job onEnd) noexcept
        : function(std::move(callback)), onEnd_(std::move(onEnd)) {}

    std::function<void(const void*)> function;

private:
    void destroyClosure() noexcept override {
        function = nullptr;
        std::exchange(onEnd_, {})();
    }

    Job onEnd_;
};

namespace {

/// A publisher that has queued more than this keeps only the latest value.
constexpr std::size_t maxQueuedChangeBytes = std::size_t{64} << 10U;

} // namespace

class RemoteObserver {
public:
    RemoteObserver(OutgoingFrame observeFrame, const RemoteValueType& valueType)
        : request(std::move(observeFrame)), type(valueType) {}

    OutgoingFrame request;
    const RemoteValueType type;
    IntrusivePtr<RemoteObserverCallback> callback;
    std::uint64_t id = 0;
    bool isSubscribed = false; ///< The request has been sent on the current channel, and has not failed.
    bool hasReceivedValue = false;
    bool hasReportedError = false;
};

/// Observes one property, and queues its encoded values for the session. Thread-safe.
class PropertyPublisher : public std::enable_shared_from_this<PropertyPublisher> {
public:
    PropertyPublisher(std::weak_ptr<RemoteSession> session, std::uint64_t observerId) noexcept
        : id(observerId), session_(std::move(session)) {}

    /// Starts observing. Call it on the object's loop.
    void start(const ExportHandle& target, const Member& property) {
        const std::weak_ptr weak = weak_from_this();
        const auto publishWithdrawal = [weak] {
            if (const auto self = weak.lock())
                self->publishFailure(createWithdrawalError());
        };
        const auto publishChange = [weak, registration = target.registration](const ChangeEvent& event) {
            if (const auto self = weak.lock(); self && !registration->isCancelled())
                self->publishValue(*event.type, event.newValue);
        };
        try {
            target.runIfExported([&] {
                withdrawal_ = target.registration->onWithdrawal(publishWithdrawal);
                observation_ =
                    observeKey(target.exported->object, property.name, property.type,
                               {needsNewValue | needsNewCollection, publishChange}, {.initial = true});
            });
        } catch (...) {
            publishFailure(toRemoteError(std::current_exception()));
        }
    }

    [[nodiscard]] std::deque<FrameWriter> takeFrames() {
        const MutexLock lock(mutex_);
        queuedByteCount_ = 0;
        return std::exchange(frames_, {});
    }

    const std::uint64_t id;

private:
    void publishValue(const Type& type, const void* value) {
        FrameWriter frame(FrameType::change, id);
        try {
            writeEncodedValue(frame, type, value);
        } catch (...) { // The code that writes the property must not fail because of a peer.
            return publishFailure(toRemoteError(std::current_exception()));
        }
        publishFrame(std::move(frame));
    }

    void publishFailure(const Error& error) { publishFrame(createErrorFrame(FrameType::failure, id, error)); }

    void publishFrame(FrameWriter frame) {
        MutexLock lock(mutex_);
        const bool isFlushPending = !frames_.empty();
        if (queuedByteCount_ > maxQueuedChangeBytes) {
            frames_.clear();
            queuedByteCount_ = 0;
        }
        queuedByteCount_ += frame.size();
        frames_.push_back(std::move(frame));
        lock.unlock();
        if (const auto session = isFlushPending ? nullptr : session_.lock())
            session->runOnLoop([weak = weak_from_this()](RemoteSession& owner) {
                if (const auto self = weak.lock())
                    owner.flushPublisher(*self);
            });
    }

    const std::weak_ptr<RemoteSession> session_;
    Mutex mutex_;
    std::deque<FrameWriter> frames_ CAROB_GUARDED_BY(mutex_);
    std::size_t queuedByteCount_ CAROB_GUARDED_BY(mutex_) = 0;
    Subscription withdrawal_;
    Subscription observation_;
};

void RemoteSession::receiveObserve(FrameReader& frame) {
    const RequestTarget request = readRequestTarget(frame);
    const std::string_view key = frame.readString();
    const std::uint64_t id = frame.getId();
    const auto replaced = publishers_.extract(id);
    try {
        if (publishers_.size() >= options.maxObservers)
            throw Error(
                ErrorCode::limitExceeded,
                std::format("the connection has {} observers, which is the server's limit maxObservers",
                            publishers_.size()));
        const ExportHandle target = resolveTarget(request);
        const Member& property = target.exported->getObservableProperty(key);
        const auto publisher = publishers_[id] = std::make_shared<PropertyPublisher>(weak_from_this(), id);
        const RunLoopRef& objectLoop = target.exported->loop;
        if (objectLoop == loop && queuedStartCount_ == 0)
            return publisher->start(target, property);
        objectLoop.post([weak = std::weak_ptr(publisher), target, &property] {
            if (const auto queued = weak.lock())
                queued->start(target, property);
        });
        countQueuedStart(objectLoop);
    } catch (const Error& error) {
        publishers_.erase(id);
        sendFailure(id, error);
    }
}

void RemoteSession::flushPublisher(PropertyPublisher& publisher) {
    if (!channel_ || channel_->isCongested())
        return;
    for (const FrameWriter& frame : publisher.takeFrames()) {
        try {
            checkFrameSize(frame);
            sendControlFrame(frame);
        } catch (const Error& error) {
            sendFailure(publisher.id, error);
        }
    }
}

void RemoteSession::channelDidDrain() {
    // Each pass starts after the last publisher that was served, so that one large value starves no other.
    for (std::size_t count = publishers_.size(); count != 0 && !channel_->isCongested(); --count) {
        auto next = publishers_.upper_bound(lastDrainedPublisherId_);
        if (next == publishers_.end())
            next = publishers_.begin();
        lastDrainedPublisherId_ = next->first;
        flushPublisher(*next->second);
    }
}

Subscription RemoteSession::addObserver(OutgoingFrame request, const RemoteValueType& type,
                                        std::function<void(const void*)> callback) {
    request.needsBoundServer = true;
    const auto observer = std::make_shared<RemoteObserver>(std::move(request), type);
    auto* entry = new RemoteObserverCallback(std::move(callback),
                                             [self = shared_from_this(), weak = std::weak_ptr(observer)] {
                                                 self->runOnLoop([weak](RemoteSession& session) {
                                                     if (const auto ended = weak.lock())
                                                         session.removeObserver(*ended);
                                                 });
                                             });
    observer->callback = IntrusivePtr<RemoteObserverCallback>(entry);
    Subscription subscription = loop.adopt(entry);
    runOnLoop([observer](RemoteSession& session) {
        observer->id = ++session.lastRequestId_;
        observer->request.patchInteger(frameIdOffset, observer->id);
        session.observers_.emplace(observer->id, observer);
        session.sendObserveRequest(*observer);
    });
    return subscription;
}

void RemoteSession::removeObserver(const RemoteObserver& observer) noexcept {
    if (const auto removed = observers_.extract(observer.id); removed && observer.id != 0)
        loop.reportingErrors(
            [&] { sendControlFrame(FrameWriter(FrameType::cancel, observer.id), FrameRoute::allServers); });
}

void RemoteSession::sendObserveRequest(RemoteObserver& observer) {
    observer.isSubscribed = true; // Opening a channel subscribes all other observers.
    try {
        sendChecked(observer.request, false);
    } catch (const Error& error) {
        failObserver(observer, error);
    }
}

void RemoteSession::resubscribeObservers() {
    for (const auto& [id, observer] : std::map(observers_))
        if (!observer->isSubscribed && !observer->callback->isCancelled())
            sendObserveRequest(*observer);
}

void RemoteSession::suspendObservers() noexcept {
    for (const auto& [id, observer] : std::map(observers_)) {
        observer->isSubscribed = false;
        if (!transport_)
            observer->callback->cancelWithoutWaiting();
    }
}

void RemoteSession::failObserver(RemoteObserver& observer, const Error& error) {
    // An observer that has worked is retried, because a restarted server may export its object later.
    const bool isRetried = observer.hasReceivedValue && transport_;
    const bool isReported = !isRetried || error.code() != ErrorCode::undefinedKey;
    observer.isSubscribed = false;
    if (isRetried)
        scheduleRetry();
    else
        observer.callback->cancelWithoutWaiting();
    if (isReported && !std::exchange(observer.hasReportedError, true))
        loop.reportError(std::make_exception_ptr(error));
}

void RemoteSession::receiveChange(FrameReader& frame) {
    const ReceivedValue received = readValue(frame);
    const auto found = observers_.find(frame.getId());
    if (found == observers_.end())
        return;
    const std::shared_ptr<RemoteObserver> observer = found->second;
    observer->hasReceivedValue = true;
    observer->hasReportedError = false;
    loop.reportingErrors([&] {
        if (const CallbackCall isActive{*observer->callback})
            observer->callback->function(decodeValue(received, observer->type).get());
    });
}

} // namespace carob::detail
