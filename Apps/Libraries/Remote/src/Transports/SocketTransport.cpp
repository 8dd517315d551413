// Frames over a Unix socket, each after its size as a 32-bit integer.

#include "Frames/RemoteFrame.h"

#include <carob/Kit/Listener.h>
#include <carob/Kit/detail/StreamAccess.h>
#include <carob/Remote/detail/RemoteTransport.h>
#include <carob/Runtime/detail/Unaligned.h>

#include <format>

namespace carob {
namespace detail {
namespace {

constexpr std::size_t frameSizePrefixLength = sizeof(std::uint32_t);
constexpr std::size_t socketHighWaterMark = 262'144;

/// From this size, copying a frame into a batch costs more than a system call of its own.
constexpr std::size_t minUnbatchedFrameSize = 131'072;

/// The replies to one read are written together, unless the calls run for longer than this.
constexpr std::chrono::milliseconds maxReplyBatchDelay{1};

/// Bounds the time for which a client that reads nothing delays the server's termination.
constexpr std::chrono::seconds serverCloseTimeout{2};

StreamOptions createRemoteStreamOptions(std::chrono::nanoseconds timeout) {
    return {.framing = Framing::bytes,
            .highWaterMark = socketHighWaterMark,
            .writeLimit = SIZE_MAX,
            .timeout = timeout};
}

/// A server's channel handles no input while it is congested, which bounds the replies to a slow client. A
/// client's channel always does, so that the two cannot wait for each other.
class SocketChannel final : public RemoteChannel, public std::enable_shared_from_this<SocketChannel> {
public:
    SocketChannel(Ref<Stream> stream, const RemoteOptions& options, bool isServer)
        : stream_(std::move(stream)), maxFrameSize_(std::min<std::size_t>(options.maxFrameSize, UINT32_MAX)),
          maxBufferedBytes_(options.maxBufferedBytes), isServer_(isServer) {}

    [[nodiscard]] static std::shared_ptr<SocketChannel> create(Ref<Stream> stream,
                                                               const RemoteOptions& options, bool isServer) {
        auto channel = std::make_shared<SocketChannel>(std::move(stream), options, isServer);
        const std::weak_ptr weak = channel;
        StreamAccess::setInputHandler(*channel->stream_, [weak](std::string_view bytes) {
            if (const auto self = weak.lock())
                self->receiveBytes(bytes);
        });
        channel->activity_ = channel->stream_->onActivity([weak] {
            if (const auto self = weak.lock())
                self->updateState();
        });
        return channel;
    }

    void sendFrame(std::string_view frame, FrameRoute, bool isUrgent) override {
        if (isClosed_)
            return;
        hasSentPost_ |= static_cast<FrameType>(frame[1]) == FrameType::post;
        const auto size = swapLittleEndian(static_cast<std::uint32_t>(frame.size()));
        output_.append(reinterpret_cast<const char*>(&size), sizeof size);
        if (frame.size() >= minUnbatchedFrameSize) {
            flushOutput(true);
            return writeBytes(frame, true);
        }
        output_.append(frame);
        if (!isHandlingInput_ || output_.size() > socketHighWaterMark)
            flushOutput(isUrgent || isHandlingInput_);
    }

    void close() noexcept override {
        if (std::exchange(isClosed_, true) || !stream_->loop().isOnThisThread())
            return;
        stream_->loop().reportingErrors([&] {
            // The calls of a closed connection have failed, so only a post is worth completing a connect for.
            if (stream_->isConnecting() && !hasSentPost_)
                return stream_->abort();
            if (stream_->isWritable() && getUnsentByteCount() != 0)
                StreamAccess::writeImmediately(*stream_, std::exchange(output_, {}));
            stream_->close();
        });
    }

    [[nodiscard]] std::size_t getMaxFrameSize() const noexcept override { return maxFrameSize_; }
    [[nodiscard]] std::size_t getUnsentByteCount() const override {
        return output_.size() + stream_->unsentBytes();
    }
    [[nodiscard]] bool isCongested() const override { return isCongested_; }
    [[nodiscard]] std::optional<PeerCredentials> getPeerCredentials() const override {
        return stream_->getPeerCredentials();
    }

private:
    using Clock = std::chrono::steady_clock;

    void writeBytes(std::string_view bytes, bool isImmediate) {
        if (bytes.empty() || !stream_->isWritable())
            return;
        isImmediate ? StreamAccess::writeImmediately(*stream_, bytes) : stream_->write(bytes);
        isCongested_ |= stream_->isCongested();
        // The session rejects calls and results past the limit, so only control frames can get this far.
        if (stream_->unsentBytes() / 2 > std::max(maxBufferedBytes_, socketHighWaterMark))
            stream_->abort();
    }

    void flushOutput(bool isImmediate) {
        writeBytes(output_, isImmediate);
        output_.clear();
        releaseIfLarge(output_);
    }

    static void releaseIfLarge(std::string& buffer) noexcept {
        if (buffer.empty() && buffer.capacity() > socketHighWaterMark)
            std::string().swap(buffer);
    }

    void receiveBytes(std::string_view bytes) {
        input_.append(bytes);
        handleInput();
    }

    void handleInput() {
        const auto receiver = delegate.lock();
        if (!receiver)
            return;
        isHandlingInput_ = true;
        std::string_view remaining = input_;
        std::size_t size = 0;
        for (auto flushTime = Clock::now() + maxReplyBatchDelay;
             !isClosed_ && !(isServer_ && isCongested_) && remaining.size() >= frameSizePrefixLength;) {
            size = swapLittleEndian(loadUnaligned<std::uint32_t>(remaining.data()));
            if (size > maxFrameSize_ || size > remaining.size() - frameSizePrefixLength)
                break;
            stream_->loop().reportingErrors(
                [&] { receiver->receiveFrame(remaining.substr(frameSizePrefixLength, size)); });
            remaining.remove_prefix(frameSizePrefixLength + size);
            if (!output_.empty() && !remaining.empty() && Clock::now() > flushTime) {
                flushOutput(true);
                flushTime = Clock::now() + maxReplyBatchDelay;
            }
        }
        isHandlingInput_ = false;
        input_.erase(0, input_.size() - remaining.size());
        releaseIfLarge(input_);
        if (size > maxFrameSize_) {
            const Error error(ErrorCode::limitExceeded,
                              std::format("a frame of {} bytes exceeds the receiver's maxFrameSize of {}",
                                          size, maxFrameSize_));
            sendFrame(createErrorFrame(FrameType::close, 0, error).view(), FrameRoute::allServers, true);
            return fail(error);
        }
        // The last read of an incomplete frame may also contain the start of the next one.
        if (!input_.empty() && size > std::max(input_.capacity(), socketHighWaterMark))
            input_.reserve(size + socketHighWaterMark);
        flushOutput(true);
        if (isServer_ && isCongested_ && !std::exchange(isPaused_, true))
            stream_->pauseReading();
    }

    void updateState() {
        if (!isClosed_ && isCongested_ && stream_->unsentBytes() == 0) {
            isCongested_ = false;
            if (std::exchange(isPaused_, false))
                stream_->resumeReading();
            if (const auto receiver = delegate.lock())
                receiver->channelDidDrain();
            handleInput();
        }
        if (!isClosed_ && stream_->isAtEnd())
            fail(stream_->error().value_or(Error(ErrorCode::io, "the peer closed the connection")));
    }

    void fail(const Error& error) {
        close();
        if (const auto receiver = delegate.lock())
            receiver->channelDidFail(error);
    }

    const Ref<Stream> stream_;
    const std::size_t maxFrameSize_;
    const std::size_t maxBufferedBytes_;
    const bool isServer_;
    Subscription activity_;
    std::string input_;
    std::string output_;
    bool isHandlingInput_ = false;
    bool isCongested_ = false; // From exceeding the high-water mark until all output is sent.
    bool hasSentPost_ = false;
    bool isPaused_ = false;
    bool isClosed_ = false;
};

struct SocketAcceptor {
    Ref<Listener> listener;
    Subscription activity;
};

class SocketTransport final : public RemoteTransport {
public:
    explicit SocketTransport(Endpoint endpoint) noexcept : endpoint_(std::move(endpoint)) {}

    std::shared_ptr<RemoteChannel> connect(const RunLoopRef& loop, const RemoteOptions& options) override {
        return SocketChannel::create(
            StreamAccess::connect(loop, endpoint_, createRemoteStreamOptions(StreamOptions().timeout)),
            options, false);
    }

    std::shared_ptr<void> listen(const RemoteOptions& options, AcceptHandler accept) override {
        auto acceptor = std::make_shared<SocketAcceptor>();
        acceptor->listener = make<Listener>(endpoint_, createRemoteStreamOptions(serverCloseTimeout),
                                            options.socketPermissions);
        acceptor->activity = acceptor->listener->onActivity(
            [weak = Weak<Listener>(acceptor->listener), options, accept = std::move(accept)] {
                const Ref<Listener> listener = weak.lock();
                if (Ref<Stream> stream = listener ? listener->tryAccept() : nullptr)
                    accept(SocketChannel::create(std::move(stream), options, true));
            });
        return acceptor;
    }

    [[nodiscard]] std::string getDescription() const override { return endpoint_.description(); }

private:
    const Endpoint endpoint_;
};

} // namespace
} // namespace detail

RemoteEndpoint::RemoteEndpoint(const Endpoint& endpoint)
    : transport_(std::make_shared<detail::SocketTransport>(endpoint)) {
    if (!endpoint.isUnixSocket())
        throw Error(ErrorCode::unsupported,
                    std::format("remote objects cannot use the TCP endpoint {}, which has no authentication; "
                                "use a Unix socket, or createNatsEndpoint() across machines",
                                endpoint.description()));
}

std::string RemoteEndpoint::description() const {
    return transport_->getDescription();
}

} // namespace carob
