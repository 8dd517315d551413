#include "NatsService.h"

#include <charconv>
#include <format>
#include <map>

namespace carob::detail {
namespace {

/// A client's channel to the servers of one service. Its address is `inbox_` and `client`. The reply subject
/// of a ping is `inbox_` and the address of the server, so that "no responders" identifies the server.
class NatsClientChannel final : public RemoteChannel, public NatsParticipant {
public:
    using NatsParticipant::NatsParticipant;

    void sendFrame(std::string_view frame, FrameRoute route, bool) override {
        if (isClosed_)
            return;
        if (route == FrameRoute::boundServer && boundServer_.empty() && !std::exchange(isBinding_, true))
            sendOrFail(service_.groupSubject, encodeNatsControl(NatsControl::bind));
        if (isBinding_) {
            heldFrames_.emplace_back(frame, route);
            heldByteCount_ += frame.size();
        } else if (route == FrameRoute::allServers) {
            sendOrFail(service_.broadcastSubject, frame);
        } else {
            sendOrFail(boundServer_.empty() ? service_.groupSubject : boundServer_, frame);
        }
    }

    void close() noexcept override {
        if (std::exchange(isClosed_, true))
            return;
        for (const auto& [frame, route] : heldFrames_)
            if (route == FrameRoute::anyServer && !hasFailed_)
                trySend(service_.groupSubject, address_, frame);
        trySend(service_.broadcastSubject, address_, encodeNatsControl(NatsControl::closed));
        stop();
    }

    [[nodiscard]] std::size_t getMaxFrameSize() const noexcept override { return getMaxMessageSize(); }
    [[nodiscard]] std::size_t getUnsentByteCount() const override { return heldByteCount_; }
    [[nodiscard]] bool isCongested() const override { return false; }

private:
    void sendOrFail(const std::string& subject, std::string_view payload) {
        // After a failure nothing is sent, so that no frame overtakes a lost one.
        if (hasFailed_)
            return;
        if (const std::optional<Error> error = trySend(subject, address_, payload)) {
            hasFailed_ = true;
            loop_.enqueue([this, self = shared_from_this(), error] { didLoseConnection(*error); },
                          WhenFull::exceed);
        }
    }

    void receiveMessage(const QueuedNatsMessage& message) override {
        const auto receiver = delegate.lock();
        if (isClosed_ || !receiver)
            return;
        if (message.isDropped)
            return didLoseConnection(createOverflowError());
        if (message.isNoResponders && message.subject == address_)
            return didLoseConnection(Error(
                ErrorCode::io, std::format("no server is subscribed to {}",
                                           boundServer_.empty() ? service_.groupSubject : boundServer_)));
        if (message.isNoResponders)
            return didLoseServer(message.subject.substr(inbox_.size()));
        if (message.replySubject == boundServer_)
            silentIntervalCount_ = 0;
        switch (message.getControl()) {
        case NatsControl::none: return receiver->receiveFrame(message.payload);
        case NatsControl::bound: return didBind(message.replySubject);
        case NatsControl::running: return addRunningCall(message);
        case NatsControl::closed: return didLoseServer(message.replySubject);
        case NatsControl::overflow: return didLoseConnection(createOverflowError());
        default: return;
        }
    }

    void didBind(const std::string& server) {
        if (server.empty() || !std::exchange(isBinding_, false))
            return;
        boundServer_ = server;
        heldByteCount_ = 0;
        for (const auto& [frame, route] : std::exchange(heldFrames_, {}))
            sendFrame(frame, route, false);
    }

    void addRunningCall(const QueuedNatsMessage& message) {
        std::uint64_t id = 0;
        std::from_chars(message.payload.data() + 2, message.payload.data() + message.payload.size(), id);
        if (!message.replySubject.empty())
            runningCallsByServer_[message.replySubject].push_back(id);
    }

    void didLoseServer(const std::string& server) {
        const Error error(ErrorCode::io, "the server has stopped");
        if (server == boundServer_)
            return didLoseConnection(error);
        if (const auto calls = runningCallsByServer_.extract(server))
            for (const std::uint64_t id : calls.mapped())
                if (const auto receiver = delegate.lock())
                    receiver->failPendingCall(id, error);
    }

    void sendPings() override {
        const auto receiver = delegate.lock();
        if (!receiver)
            return;
        // Binding takes one round trip, unless the server that received the request has stopped since.
        if (isBinding_)
            sendOrFail(service_.groupSubject, encodeNatsControl(NatsControl::bind));
        if (!boundServer_.empty() && ++silentIntervalCount_ > maxSilentPingIntervals)
            return didLoseServer(std::string(boundServer_));
        const std::string ping = encodeNatsControl(NatsControl::ping);
        sendOrFail(boundServer_.empty() ? service_.groupSubject : boundServer_, ping);
        for (auto& [server, calls] : runningCallsByServer_) {
            std::erase_if(calls, [&](std::uint64_t id) { return !receiver->isCallPending(id); });
            if (!calls.empty())
                trySend(server, inbox_ + server, ping);
        }
        std::erase_if(runningCallsByServer_, [](const auto& entry) { return entry.second.empty(); });
    }

    void didLoseConnection(const Error& error) override {
        if (isClosed_)
            return;
        hasFailed_ = true;
        close();
        if (const auto receiver = delegate.lock())
            receiver->channelDidFail(error);
    }

    const std::string address_ = inbox_ + "client";
    std::string boundServer_;
    std::vector<std::pair<std::string, FrameRoute>> heldFrames_; // The frames that were sent while binding.
    std::size_t heldByteCount_ = 0;
    std::map<std::string, std::vector<std::uint64_t>> runningCallsByServer_;
    unsigned silentIntervalCount_ = 0;
    bool isBinding_ = false;
    bool hasFailed_ = false;
    bool isClosed_ = false;
};

} // namespace

std::shared_ptr<RemoteChannel> connectToNatsService(const NatsService& service, const RunLoopRef& loop,
                                                    const RemoteOptions& options) {
    if (!service.connection->isConnected())
        throw Error(ErrorCode::io, "the NATS server is not connected");
    auto channel = std::make_shared<NatsClientChannel>(service, loop, options);
    channel->start();
    return channel;
}

} // namespace carob::detail
