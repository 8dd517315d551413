#include "NatsService.h"

#include <carob/Distributed/NatsEndpoint.h>
#include <carob/Foundation/UUID.h>

#include <format>

namespace carob {
namespace detail {
namespace {

/// A name of this length is never truncated by subjectFor(), so distinct services have distinct subjects.
constexpr std::size_t maxServiceNameLength = 80;

class NatsTransport final : public RemoteTransport {
public:
    NatsTransport(std::shared_ptr<NatsConnection> connection, const std::string& subject)
        : service_{std::move(connection), subject + ".$calls", subject + ".$all"}, subject_(subject) {}

    std::shared_ptr<RemoteChannel> connect(const RunLoopRef& loop, const RemoteOptions& options) override {
        return connectToNatsService(service_, loop, options);
    }
    std::shared_ptr<void> listen(const RemoteOptions& options, AcceptHandler accept) override {
        return listenAsNatsService(service_, options, std::move(accept));
    }
    [[nodiscard]] std::string getDescription() const override { return subject_; }

private:
    const NatsService service_;
    const std::string subject_;
};

} // namespace

std::string encodeNatsControl(NatsControl control) {
    return {'\0', static_cast<char>(control)};
}

NatsParticipant::NatsParticipant(NatsService service, const RunLoopRef& loop, const RemoteOptions& options)
    : service_(std::move(service)), loop_(loop),
      inbox_(std::format("_INBOX.{}.", UUID::random().description())), maxFrameSize_(options.maxFrameSize),
      maxBufferedBytes_(options.maxBufferedBytes) {}

void NatsParticipant::start() {
    const std::weak_ptr weak = weak_from_this();
    onDisconnect_ = service_.connection->onDisconnect([weak, loop = loop_] {
        const auto notify = [weak] {
            if (const auto self = weak.lock())
                self->didLoseConnection(Error(ErrorCode::io, "the NATS server was disconnected"));
        };
        loop.enqueue(notify, WhenFull::exceed);
    });
    subscribe(inbox_ + '>');
    pingTimer_ = loop_.every(natsPingInterval, [weak] {
        if (const auto self = weak.lock())
            self->sendPings();
    });
}

void NatsParticipant::subscribe(std::string subject, std::string queueGroup) {
    const auto queueOnLoop = [weak = weak_from_this(), loop = loop_, byteCount = queuedByteCount_,
                              maxFrameSize = maxFrameSize_,
                              limit = maxBufferedBytes_](const NatsMessage& message) {
        const bool isDropped =
            message.payload.size() > maxFrameSize || *byteCount + message.payload.size() > limit;
        QueuedNatsMessage queued{std::string(message.subject), std::string(message.replySubject),
                                 std::string(isDropped ? "" : message.payload), message.isNoResponders,
                                 isDropped};
        const std::size_t size = queued.payload.size();
        *byteCount += size;
        const bool isQueued = loop.tryPost([weak, byteCount, queued = std::move(queued)] {
            *byteCount -= queued.payload.size();
            if (const auto self = weak.lock())
                self->receiveMessage(queued);
        });
        if (!isQueued)
            *byteCount -= size;
    };
    subscriptions_.push_back(
        service_.connection->subscribe(std::move(subject), queueOnLoop, std::move(queueGroup)));
}

void NatsParticipant::stop() noexcept {
    subscriptions_.clear();
    pingTimer_ = {};
    onDisconnect_ = {};
}

std::optional<Error> NatsParticipant::trySend(const std::string& subject, const std::string& replySubject,
                                              std::string_view payload) const {
    try {
        service_.connection->sendRequest(subject, replySubject, payload);
        return std::nullopt;
    } catch (const Error& error) {
        return error;
    }
}

std::size_t NatsParticipant::getMaxMessageSize() const noexcept {
    return std::min(maxFrameSize_, service_.connection->getMaxPayload());
}

Error NatsParticipant::createOverflowError() {
    return {ErrorCode::limitExceeded, "a message exceeded the receiver's maxFrameSize or maxBufferedBytes"};
}

} // namespace detail

RemoteEndpoint createNatsEndpoint(const DistributedNotificationCenter& center, std::string_view serviceName) {
    if (serviceName.empty() || serviceName.size() > detail::maxServiceNameLength)
        throw Error(ErrorCode::invalidArgument,
                    std::format("serviceName has {} bytes; expected 1 to {}", serviceName.size(),
                                detail::maxServiceNameLength));
    return RemoteEndpoint(
        std::make_shared<detail::NatsTransport>(center.getConnection(), center.subjectFor(serviceName)));
}

} // namespace carob
