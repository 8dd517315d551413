#pragma once

#include "RemoteTarget.h"

#include <carob/Remote/detail/RemoteTransport.h>

#include <unordered_map>

namespace carob::detail {

class RemoteObserver;
class PropertyPublisher;
struct IncomingRemoteCall;

/// One side of a connection. Both sides send and run calls. A client's session outlives its channels, and
/// each lost channel ends a generation, with all of its calls and references.
///
/// The members are defined in RemoteSession.cpp (the channel and references), OutgoingCalls.cpp,
/// IncomingCalls.cpp and RemoteObserving.cpp.
///
/// Threads: members run on `loop`, except where they say otherwise. The last owner may be on any thread.
/// Re-entry: releasing an object, decoding a value and calling a method run user code, which may use or close
/// the session. So an entry leaves its table before it is destroyed.
class RemoteSession final : public RemoteChannelDelegate, public std::enable_shared_from_this<RemoteSession> {
public:
    using Clock = std::chrono::steady_clock;

    /// Creates a session on this thread's loop, which connects when it has a frame to send.
    [[nodiscard]] static std::shared_ptr<RemoteSession> createClient(const RemoteEndpoint& endpoint,
                                                                     const RemoteOptions& options);
    [[nodiscard]] static std::shared_ptr<RemoteSession> createServer(const RunLoopRef& loop,
                                                                     std::shared_ptr<RemoteChannel> channel,
                                                                     std::shared_ptr<ExportRegistry> registry,
                                                                     const RemoteOptions& options);

    /// Returns a proxy for `exported` on a session whose `channel` is connected to itself. Thread-safe.
    [[nodiscard]] static std::shared_ptr<const RemoteTarget>
    createLoopback(std::shared_ptr<RemoteChannel> channel,
                   const std::shared_ptr<const ExportedObject>& exported);

    /// Calls `work(*this)` immediately on the loop's thread, and queues it from any other. Returns false if
    /// the loop has been destroyed. Thread-safe.
    template <class F> bool runOnLoop(F work) {
        if (!loop.isOnThisThread())
            return loop.enqueue(
                       [self = shared_from_this(), work = std::move(work)]() mutable { work(*self); },
                       WhenFull::exceed) == PostResult::queued;
        work(*this);
        return true;
    }

    /// Sends the request `frame`, whose reply finishes `call`. Thread-safe.
    [[nodiscard]] RemoteCall startCall(OutgoingFrame frame, std::shared_ptr<PendingRemoteCall> call);
    void cancelCall(const PendingRemoteCall& call) noexcept;

    /// Sends a request that has no reply. Errors: limitExceeded; unsupported for a foreign reference.
    void sendPost(OutgoingFrame& frame);

    /// Sends the reply of the running call `id`, unless that call has ended.
    void finishRunningCall(std::uint64_t id, OutgoingFrame& reply);

    /// Calls `callback` with each value that the `observe` frame `request` asks for. Thread-safe.
    Subscription addObserver(OutgoingFrame request, const RemoteValueType& type,
                             std::function<void(const void*)> callback);
    void removeObserver(const RemoteObserver& observer) noexcept;

    /// Sends the frames that `publisher` has queued, unless the channel is congested.
    void flushPublisher(PropertyPublisher& publisher);

    void releasePeerObject(std::uint64_t id, std::uint64_t generation) noexcept;

    /// Ends the session permanently. Pending calls fail with `error`.
    void close(const Error& error) noexcept;

    /// Thread-safe.
    Subscription onDisconnect(Job callback);
    [[nodiscard]] bool isConnected() const noexcept { return isConnected_; }
    [[nodiscard]] std::uint64_t getGeneration() const noexcept { return generation_; }

    void receiveFrame(std::string_view bytes) override;
    void channelDidDrain() override;
    void channelDidFail(const Error& error) override;
    [[nodiscard]] bool hasRunningCalls() const noexcept override { return !runningCalls_.empty(); }
    [[nodiscard]] bool isCallPending(std::uint64_t id) const noexcept override {
        return pendingCalls_.contains(id);
    }
    void failPendingCall(std::uint64_t id, const Error& error) override;

    const RunLoopRef loop;
    const RemoteOptions options;

private:
    /// A received value. Destroying the proxy for a sender's reference releases it, even if it is never used.
    struct ReceivedValue {
        EncodedValue encoded;
        std::shared_ptr<const RemoteTarget> proxy;
    };

    /// The first fields of a request.
    struct RequestTarget {
        std::uint64_t referenceId;
        std::string_view name;
        std::string_view protocolName;
    };

    struct PassedObject {
        std::shared_ptr<const ExportedObject> exported;
        std::uint64_t proxyCount = 0;
    };
    using PassedObjectKey = std::pair<Word, const RemoteInterface*>;

    /// A call of the peer that is queued on its object's loop, or whose task is running.
    struct RunningCall {
        MethodTask task;
        std::shared_ptr<std::atomic<bool>> isCancelled;
        std::size_t byteCount;
        bool isPost;
    };

    RemoteSession(const RunLoopRef& sessionLoop, RemoteOptions sessionOptions);
    ~RemoteSession();
    [[nodiscard]] static std::shared_ptr<RemoteSession> create(const RunLoopRef& loop,
                                                               const RemoteOptions& options);

    void attachChannel(std::shared_ptr<RemoteChannel> channel);
    void openChannel();
    void disconnect(const Error& error) noexcept;
    void scheduleRetry();
    void retry();
    void dispatchFrame(FrameReader& frame);
    [[nodiscard]] Error createLostConnectionError(const Error& cause) const;
    void checkFrameSize(const FrameWriter& frame) const;

    /// Assigns the frame's references and sends it. Errors, after which nothing was sent: limitExceeded;
    /// unsupported for a reference from another connection; io if the connection is closed.
    void sendChecked(OutgoingFrame& frame, bool isUrgent);
    void sendControlFrame(const FrameWriter& frame, FrameRoute route = FrameRoute::boundServer);

    std::uint64_t passObject(const std::shared_ptr<const ExportedObject>& exported);
    void releasePassedObject(std::uint64_t id);
    [[nodiscard]] const PassedObject& getPassedObject(std::uint64_t id) const;
    [[nodiscard]] std::shared_ptr<const RemoteTarget> createProxy(std::uint64_t id);
    [[nodiscard]] ReceivedValue readValue(FrameReader& frame);
    [[nodiscard]] AnyValue decodeValue(const ReceivedValue& received, const RemoteValueType& type) const;

    void sendCall(OutgoingFrame& frame, const std::shared_ptr<PendingRemoteCall>& call);
    std::shared_ptr<PendingRemoteCall> takePendingCall(std::uint64_t id) noexcept;
    void receiveResult(FrameReader& frame);
    void receiveFailure(FrameReader& frame);
    void armTimeoutTimer(Clock::time_point deadline);
    void failExpiredCalls();

    [[nodiscard]] static RequestTarget readRequestTarget(FrameReader& frame);
    [[nodiscard]] ExportHandle resolveTarget(const RequestTarget& target) const;
    void receiveCall(FrameReader& frame);
    void receiveDescribe(FrameReader& frame);
    void receiveCancel(std::uint64_t id);
    void queueCall(IncomingRemoteCall call, std::size_t byteCount);
    void countQueuedStart(const RunLoopRef& objectLoop);
    void sendReply(std::uint64_t id, OutgoingFrame& reply);
    void sendFailure(std::uint64_t id, const Error& error);
    void endRunningCalls() noexcept;

    void sendObserveRequest(RemoteObserver& observer);
    void receiveObserve(FrameReader& frame);
    void receiveChange(FrameReader& frame);
    void failObserver(RemoteObserver& observer, const Error& error);
    void resubscribeObservers();
    void suspendObservers() noexcept;

    std::shared_ptr<RemoteTransport> transport_; // Null unless this is a client that may reconnect.
    std::shared_ptr<ExportRegistry> registry_;   // Null unless this is a server.
    std::string peerDescription_ = "the client";
    std::shared_ptr<RemoteChannel> channel_;
    std::optional<PeerCredentials> peerCredentials_;
    std::atomic<bool> isConnected_{false};
    std::atomic<std::uint64_t> generation_{0};
    const IntrusivePtr<CallbackList> disconnectCallbacks_ =
        IntrusivePtr<CallbackList>::adopt(new CallbackList);
    Subscription onLoopClose_;
    Subscription retryTimer_;
    std::chrono::nanoseconds retryDelay_{};

    std::uint64_t lastRequestId_ = 0;
    std::uint64_t reportablePostCount_ = 0; // A peer can reach the error handler only once for each post.
    std::unordered_map<std::uint64_t, std::shared_ptr<PendingRemoteCall>> pendingCalls_;
    std::map<std::uint64_t, std::shared_ptr<RemoteObserver>> observers_;
    Subscription timeoutTimer_;
    Clock::time_point timeoutTimerDeadline_ = Clock::time_point::max();

    // The peer chooses the keys of these two, so a hash table could be made to collide.
    std::map<std::uint64_t, RunningCall> runningCalls_;
    std::map<std::uint64_t, std::shared_ptr<PropertyPublisher>> publishers_;
    std::uint64_t lastDrainedPublisherId_ = 0;
    std::size_t runningByteCount_ = 0;
    std::size_t queuedStartCount_ = 0; // Requests in this loop's queue, which later ones must not overtake.

    std::uint64_t lastReferenceId_ = 0;
    std::unordered_map<std::uint64_t, PassedObject> passedObjects_;
    std::map<PassedObjectKey, std::uint64_t> passedObjectIds_;
};

} // namespace carob::detail
