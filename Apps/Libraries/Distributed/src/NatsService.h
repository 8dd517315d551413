#pragma once

// The NATS transport of remote objects, which docs/remote.md specifies. Each frame is one message, whose
// reply subject is the sender's address. A lost peer is detected by the NATS server's "no responders" answer
// to a ping, so a peer whose loop is busy is not mistaken for a lost one.

#include "NatsConnection.h"

#include <carob/Remote/detail/RemoteTransport.h>

namespace carob::detail {

inline constexpr std::chrono::seconds natsPingInterval{1};

/// A wildcard subscriber suppresses "no responders", so a peer is also lost after this many silent intervals.
inline constexpr unsigned maxSilentPingIntervals = 120;

/// The second byte of a message whose first byte is 0. Any other message is a frame.
enum class NatsControl : char {
    none = 0,
    ping = 'P',
    bind = 'B',
    bound = 'A',
    running = 'R', ///< The decimal ID of a call follows.
    closed = 'C',
    overflow = 'O',
};

[[nodiscard]] std::string encodeNatsControl(NatsControl control);

/// A message that has been copied to a loop.
struct QueuedNatsMessage {
    std::string subject;
    std::string replySubject;
    std::string payload;
    bool isNoResponders;
    bool isDropped; ///< The payload is empty, because the loop's backlog exceeded `maxBufferedBytes`.

    [[nodiscard]] NatsControl getControl() const noexcept {
        return payload.size() >= 2 && payload[0] == 0 ? static_cast<NatsControl>(payload[1])
                                                      : NatsControl::none;
    }
};

/// The connection and the subjects of one service.
struct NatsService {
    std::shared_ptr<NatsConnection> connection;
    std::string groupSubject;     ///< Reaches one server.
    std::string broadcastSubject; ///< Reaches every server.
};

/// A client or a server, which receives its messages and events on a loop.
class NatsParticipant : public std::enable_shared_from_this<NatsParticipant> {
public:
    NatsParticipant(NatsService service, const RunLoopRef& loop, const RemoteOptions& options);
    virtual ~NatsParticipant() = default;

    /// Subscribes to the subjects below `inbox_`, and starts the ping timer.
    void start();

protected:
    virtual void receiveMessage(const QueuedNatsMessage& message) = 0;
    virtual void sendPings() = 0;
    virtual void didLoseConnection(const Error& error) = 0;

    void subscribe(std::string subject, std::string queueGroup = "");
    void stop() noexcept;

    /// Sends a message, and returns the error if that fails.
    std::optional<Error> trySend(const std::string& subject, const std::string& replySubject,
                                 std::string_view payload) const;
    [[nodiscard]] std::size_t getMaxMessageSize() const noexcept;
    [[nodiscard]] static Error createOverflowError();

    const NatsService service_;
    const RunLoopRef loop_;
    const std::string inbox_; ///< Unique, and ends in a dot.

private:
    const std::size_t maxFrameSize_;
    const std::size_t maxBufferedBytes_;
    const std::shared_ptr<std::atomic<std::size_t>> queuedByteCount_ =
        std::make_shared<std::atomic<std::size_t>>(0);
    std::vector<std::shared_ptr<NatsSubscription>> subscriptions_;
    Subscription pingTimer_;
    Subscription onDisconnect_;
};

[[nodiscard]] std::shared_ptr<RemoteChannel>
connectToNatsService(const NatsService& service, const RunLoopRef& loop, const RemoteOptions& options);
[[nodiscard]] std::shared_ptr<void> listenAsNatsService(const NatsService& service,
                                                        const RemoteOptions& options,
                                                        RemoteTransport::AcceptHandler accept);

} // namespace carob::detail
