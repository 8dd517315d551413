#pragma once

#include "InputBuffer.h"
#include "SocketCore.h"

#include <carob/Notifications/detail/LoopSupport.h>

namespace carob::detail {

/// A connection. Its input and its output end separately, and it closes when both have.
class StreamCore final : public SocketCore {
public:
    StreamCore(const RunLoopRef& runLoop, const Endpoint& peer, const StreamOptions& options)
        : SocketCore(runLoop, peer), options_(options), input_(options) {}

    void connect();
    void acceptFrom(uv_stream_t& listener);

    /// Opens the stream on one end of a pipe. It owns `descriptor` unless the call throws.
    void openPipe(int descriptor, bool isWriteEnd);

    void write(std::string_view bytes, std::string_view ending);
    void finishWriting();
    std::optional<std::string> tryRead();
    void pause() noexcept { ++pauseCount_; }
    void resume();
    void close() override;
    void abort();

    /// These implement StreamAccess.
    void setInputHandler(std::function<void(std::string_view)> handler) {
        inputHandler_ = std::move(handler);
    }
    void writeImmediately(std::string_view bytes);

    [[nodiscard]] bool isConnecting() const noexcept { return phase_ == Phase::connecting; }
    [[nodiscard]] bool isClosed() const noexcept { return phase_ == Phase::closed; }
    [[nodiscard]] bool isWritable() const noexcept { return output_ == Output::open; }
    [[nodiscard]] bool isAtEnd() const noexcept {
        return (hasInputEnded_ || isClosing_) && input_.readableBytes() == 0;
    }
    [[nodiscard]] std::size_t unsentBytes() const noexcept {
        return outgoing_.size() + bytesBeingSent_.size();
    }
    [[nodiscard]] bool isCongested() const noexcept { return unsentBytes() > options_.highWaterMark; }
    [[nodiscard]] const std::optional<Error>& error() const noexcept { return error_; }
    [[nodiscard]] std::optional<PeerCredentials> getPeerCredentials() const noexcept;

private:
    enum class Phase { connecting, connected, closed };
    enum class Output { open, finishing, ended };
    class BatchToken;

    /// Runs `step` on the stream that owns a handle, unless the stream has closed that handle.
    template <class F> static void withOwner(uv_stream_t* handle, F step) noexcept;
    std::shared_ptr<StreamCore> getSharedPointer() {
        return std::static_pointer_cast<StreamCore>(shared_from_this());
    }

    void advance(const Ref<Socket>& socket) override;
    void loopWillClose() noexcept override;
    void startOutputDrain();
    [[nodiscard]] int getDescriptor() const noexcept;
    void didResolve(Outcome<std::vector<sockaddr_storage>> addresses);
    void connectToNextAddress();
    void didConnect(int status);
    void didRead(ssize_t count, const char* bytes);
    static bool passToInputHandler(uv_stream_t* handle, std::string_view bytes) noexcept;
    void didWrite(int status);
    void deliverInput(const Ref<Stream>& stream);
    void updateReading();
    void flush();
    void startTimeout(const char* action);
    void fail(const Error& error);
    void closeImmediately() noexcept;

    const StreamOptions options_;
    Phase phase_ = Phase::connecting;
    Output output_ = Output::open;
    bool isPipe_ = false;
    std::vector<sockaddr_storage> untriedAddresses_;
    Subscription timeout_;
    std::optional<Error> error_;

    InputBuffer input_;
    std::function<void(std::string_view)> inputHandler_;
    std::size_t pauseCount_ = 0;
    std::size_t batchesInFlight_ = 0;
    bool isReading_ = false;
    bool hasInputEnded_ = false;
    bool isClosing_ = false;

    std::string outgoing_;
    std::string_view bytesBeingSent_; ///< Owned by the pending write request.
    std::optional<TerminationBlocker> terminationBlocker_;

    bool isDidConnectPending_ = false;
    bool isDidDrainPending_ = false;
    bool isDidClosePending_ = true;
};

} // namespace carob::detail
