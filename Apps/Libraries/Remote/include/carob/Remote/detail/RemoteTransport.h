#pragma once

/// \file
/// The interface between remote sessions and the transports that carry their frames. Every member is called
/// on the session's loop, and a channel never calls its delegate from inside one of the channel's members.

#include <carob/Notifications/RunLoop.h>
#include <carob/Remote/RemoteEndpoint.h>
#include <carob/Runtime/Error.h>

namespace carob::detail {

/// The recipients of a client's frame, where several servers share one address.
enum class FrameRoute : std::uint8_t {
    anyServer,   ///< The frame depends on no state of the connection.
    boundServer, ///< The frame creates or uses state. It and all later frames go to one server.
    allServers,  ///< The frame concerns a call that any server may have received.
};

/// Receives the events of a RemoteChannel.
class CAROB_EXPORT RemoteChannelDelegate {
public:
    /// Handles one frame, which is valid during the call.
    virtual void receiveFrame(std::string_view frame) = 0;

    /// The channel was congested, and has sent all of its output.
    virtual void channelDidDrain() = 0;

    /// The channel has failed, and delivers no more events.
    virtual void channelDidFail(const Error& error) = 0;

    /// Whether the delegate is running any call of the peer.
    [[nodiscard]] virtual bool hasRunningCalls() const noexcept = 0;

    /// Whether the delegate awaits the reply to its call `id`.
    [[nodiscard]] virtual bool isCallPending(std::uint64_t id) const noexcept = 0;

    /// Fails the call `id` with `error`, if it is pending.
    virtual void failPendingCall(std::uint64_t id, const Error& error) = 0;

protected:
    ~RemoteChannelDelegate() = default;
};

/// One connection, which delivers each frame at most once and in order.
class CAROB_EXPORT RemoteChannel {
public:
    virtual ~RemoteChannel() = default;

    /// Queues `frame`. Unless `isUrgent`, the channel may batch it with others until the next job.
    virtual void sendFrame(std::string_view frame, FrameRoute route, bool isUrgent) = 0;

    /// Reports that the peer's call `id` will be answered later, so that a channel with several servers can
    /// tell which calls the loss of one affects.
    virtual void acknowledgeCall(std::uint64_t) {}

    /// Sends the queued frames, closes the connection, and delivers no more events.
    virtual void close() noexcept = 0;

    [[nodiscard]] virtual std::size_t getMaxFrameSize() const noexcept = 0;
    [[nodiscard]] virtual std::size_t getUnsentByteCount() const = 0;
    [[nodiscard]] virtual bool isCongested() const = 0;
    [[nodiscard]] virtual std::optional<PeerCredentials> getPeerCredentials() const { return std::nullopt; }

    std::weak_ptr<RemoteChannelDelegate> delegate;
};

/// Creates the channels of one address.
class CAROB_EXPORT RemoteTransport {
public:
    /// Takes ownership of an accepted channel, and sets its delegate or closes it.
    using AcceptHandler = std::function<void(const std::shared_ptr<RemoteChannel>&)>;

    virtual ~RemoteTransport() = default;

    /// Starts connecting. Frames can be sent immediately, and a failure to connect goes to the delegate.
    [[nodiscard]] virtual std::shared_ptr<RemoteChannel> connect(const RunLoopRef& loop,
                                                                 const RemoteOptions& options) = 0;

    /// Accepts clients on this thread's loop until the result is released. Errors: io.
    [[nodiscard]] virtual std::shared_ptr<void> listen(const RemoteOptions& options,
                                                       AcceptHandler accept) = 0;

    [[nodiscard]] virtual std::string getDescription() const = 0;
};

} // namespace carob::detail
