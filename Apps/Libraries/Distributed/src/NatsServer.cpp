#include "NatsService.h"

#include <map>

namespace carob::detail {
namespace {

/// One server of a service. It has a channel for each client, with an address of its own below `inbox_`.
class NatsServiceListener final : public NatsParticipant {
public:
    NatsServiceListener(const NatsService& service, const RemoteOptions& options,
                        RemoteTransport::AcceptHandler accept)
        : NatsParticipant(service, RunLoop::current(), options), accept_(std::move(accept)) {}

    void listen() {
        start();
        subscribe(service_.broadcastSubject);
        subscribe(service_.groupSubject, "servers");
        service_.connection->flushIfConnected();
    }

private:
    class Channel final : public RemoteChannel {
    public:
        Channel(std::weak_ptr<NatsServiceListener> listener, std::string clientAddress,
                std::string ownAddress)
            : client(std::move(clientAddress)), address(std::move(ownAddress)),
              listener_(std::move(listener)) {}

        // A message that cannot be sent means that NATS is disconnected, which fails every channel.
        void sendFrame(std::string_view frame, FrameRoute, bool) override { send(frame); }
        void send(std::string_view payload) const {
            if (const auto listener = listener_.lock())
                listener->trySend(client, address, payload);
        }
        void acknowledgeCall(std::uint64_t id) override {
            send(encodeNatsControl(NatsControl::running) + std::to_string(id));
        }

        void close() noexcept override {
            send(encodeNatsControl(NatsControl::closed));
            if (const auto listener = std::exchange(listener_, {}).lock()) {
                listener->channelsByAddress_.erase(address);
                listener->channelsByClient_.erase(client);
            }
        }

        void fail(const Error& error) {
            close();
            if (const auto receiver = delegate.lock())
                receiver->channelDidFail(error);
        }

        [[nodiscard]] std::size_t getMaxFrameSize() const noexcept override {
            const auto listener = listener_.lock();
            return listener ? listener->getMaxMessageSize() : 0;
        }
        [[nodiscard]] std::size_t getUnsentByteCount() const override { return 0; }
        [[nodiscard]] bool isCongested() const override { return false; }

        const std::string client;
        const std::string address;
        unsigned silentIntervalCount = 0;
        bool isBound = false;

    private:
        std::weak_ptr<NatsServiceListener> listener_;
    };
    using Channels = std::map<std::string, std::shared_ptr<Channel>>;

    /// Returns the channel to which `message` belongs, which is created for a request to the group, or null.
    std::shared_ptr<Channel> findOrCreateChannel(const QueuedNatsMessage& message) {
        const bool isDirect = message.subject.starts_with(inbox_);
        const Channels& channels = isDirect ? channelsByAddress_ : channelsByClient_;
        if (const auto found = channels.find(isDirect ? message.subject : message.replySubject);
            found != channels.end())
            return found->second;
        if (message.replySubject.empty() || message.getControl() == NatsControl::closed)
            return nullptr;
        if (isDirect)
            trySend(message.replySubject, message.subject, encodeNatsControl(NatsControl::closed));
        if (message.subject != service_.groupSubject || message.getControl() == NatsControl::ping)
            return nullptr;
        auto channel =
            std::make_shared<Channel>(std::static_pointer_cast<NatsServiceListener>(shared_from_this()),
                                      message.replySubject, inbox_ + std::to_string(++lastChannelNumber_));
        channelsByAddress_.emplace(channel->address, channel);
        channelsByClient_.emplace(channel->client, channel);
        accept_(channel);
        return channel;
    }

    void receiveMessage(const QueuedNatsMessage& message) override {
        const std::shared_ptr<Channel> channel = findOrCreateChannel(message);
        const auto receiver = channel ? channel->delegate.lock() : nullptr;
        if (!receiver)
            return;
        const NatsControl control = message.getControl();
        if (message.subject != service_.groupSubject || control != NatsControl::ping)
            channel->silentIntervalCount = 0;
        if (message.isDropped) {
            channel->send(encodeNatsControl(NatsControl::overflow));
            channel->fail(createOverflowError());
        } else if (message.isNoResponders || control == NatsControl::closed) {
            channel->fail(Error(ErrorCode::io, "the client has disconnected"));
        } else if (control == NatsControl::bind) {
            channel->isBound = true;
            channel->send(encodeNatsControl(NatsControl::bound));
        } else if (control == NatsControl::none) {
            receiver->receiveFrame(message.payload);
        }
    }

    void sendPings() override {
        for (const auto& [address, channel] : Channels(channelsByAddress_)) {
            const auto receiver = channel->delegate.lock();
            const bool hasState = channel->isBound || (receiver && receiver->hasRunningCalls());
            if (++channel->silentIntervalCount > (hasState ? maxSilentPingIntervals : 1))
                channel->fail(Error(ErrorCode::io, "the client is inactive"));
            else if (hasState)
                channel->send(encodeNatsControl(NatsControl::ping));
        }
    }

    void didLoseConnection(const Error& error) override {
        for (const auto& [address, channel] : Channels(channelsByAddress_))
            channel->fail(error);
    }

    const RemoteTransport::AcceptHandler accept_;
    Channels channelsByAddress_;
    Channels channelsByClient_;
    std::uint64_t lastChannelNumber_ = 0;
};

} // namespace

std::shared_ptr<void> listenAsNatsService(const NatsService& service, const RemoteOptions& options,
                                          RemoteTransport::AcceptHandler accept) {
    auto listener = std::make_shared<NatsServiceListener>(service, options, std::move(accept));
    listener->listen();
    return listener;
}

} // namespace carob::detail
