#pragma once

/// \file
/// Connections over TCP and Unix sockets.

#include <carob/Kit/Endpoint.h>
#include <carob/Kit/PeerCredentials.h>
#include <carob/Notifications/MulticastDelegate.h>
#include <carob/Runtime/Error.h>

namespace carob {

namespace detail {
class SocketCore;
class StreamCore;
struct StreamAccess;
} // namespace detail

/// The unit that one read from a stream returns.
enum class Framing {
    lines, ///< A line, without its `\n` or `\r\n`. The last one needs neither.
    bytes, ///< All bytes that have arrived.
};

/// How a stream frames its input, and how much it may buffer.
struct StreamOptions {
    Framing framing = Framing::lines;

    /// In bytes, without the line ending. A longer line closes the stream with limitExceeded.
    std::size_t maxLineLength = 65'536;

    /// The stream is congested while more than this many bytes wait to be sent.
    std::size_t highWaterMark = 262'144;

    /// A write that would leave more than this many bytes unsent throws limitExceeded.
    std::size_t writeLimit = 16'777'216;

    /// How long connecting may take, and how long closing waits for a peer that reads nothing.
    RunLoopRef::Duration timeout = std::chrono::seconds(30);
};

/// The base class of Stream and Listener.
///
/// Ownership: the last release closes the socket, and so does destroying its loop. Delegates are held weakly.
/// Threads: calls from another thread than its loop's throw invalidState, except loop(), endpoint() and
/// releasing. Re-entry: events come from the loop, never from inside a call, and a delegate may do anything
/// to the socket.
class CAROB_EXPORT Socket : public Object {
    CAROB_LIBRARY_CLASS(Socket, Object)
public:
    ~Socket();

    [[nodiscard]] const RunLoopRef& loop() const noexcept;

    /// A stream's peer, or a listener's address with its actual port.
    [[nodiscard]] const Endpoint& endpoint() const noexcept;

    /// Delegates are called directly on the socket's thread, unless `delivery` names a loop.
    void addDelegate(Receiver delegate, const Delivery& delivery = Delivery::immediate) const;
    void removeDelegate(Receiver delegate) const;

    /// Calls `callback` after each change of the socket's state.
    Subscription onActivity(Job callback) const;

    /// A listener stops listening. A stream sends its remaining output, discards further input, and then
    /// closes, even if the application terminates meanwhile. Repeated calls have no effect.
    void close() const;

protected:
    explicit Socket(std::shared_ptr<detail::SocketCore> core);

    /// Errors: invalidState on another thread than the loop's.
    [[nodiscard]] detail::SocketCore& core() const;

private:
    std::shared_ptr<detail::SocketCore> core_;
};

/// A TCP or Unix-socket connection. Add delegates to it, or await it (see SocketTasks.h).
///
/// Memory is bounded in both directions. The stream stops reading from the peer while its buffered input is
/// unread, or while a delegate on another loop is behind; and it rejects writes past its limit. With
/// delegates, the peer's end of input closes the stream once they have received all input.
class CAROB_EXPORT Stream : public Socket {
    CAROB_LIBRARY_CLASS(Stream, Socket)
public:
    /// Starts connecting, on this thread's loop. Writes wait for the connection; a failure closes the stream.
    [[nodiscard]] static Ref<Stream> connect(const Endpoint& endpoint, const StreamOptions& options = {});

    /// \cond
    explicit Stream(const std::shared_ptr<detail::StreamCore>& core);
    /// \endcond

    /// Queues bytes, all or none. Errors: limitExceeded past the write limit; unless isWritable(), the
    /// stream's error, or else invalidState.
    void write(std::string_view bytes) const;

    /// Queues `line` and `\n`. Errors: those of write(); invalidArgument if `line` contains `\n`.
    void writeLine(std::string_view line) const;

    /// Ends the output once it is sent, and continues reading.
    void finishWriting() const;

    /// For a stream with no delegates: the next line or bytes that have arrived, if any.
    /// Errors: the stream's error, once all earlier input has been read.
    [[nodiscard]] std::optional<std::string> tryRead() const;

    /// Suspends delivery to the delegates until resumeReading(). Calls nest.
    void pauseReading() const;
    void resumeReading() const;

    /// Closes immediately, and drops unsent output and unread input.
    void abort() const;

    [[nodiscard]] bool isConnecting() const;
    [[nodiscard]] bool isWritable() const;
    [[nodiscard]] bool isCongested() const;
    [[nodiscard]] bool isAtEnd() const; ///< All input has been read, and no more will come.
    [[nodiscard]] bool isClosed() const;
    [[nodiscard]] std::size_t unsentBytes() const;

    /// The first error: io, limitExceeded, or cancelled if the loop was destroyed.
    [[nodiscard]] std::optional<Error> error() const;

    /// Returns the peer's credentials, or nothing unless the stream is a connected Unix socket.
    [[nodiscard]] std::optional<PeerCredentials> getPeerCredentials() const;

private:
    friend struct detail::StreamAccess;

    [[nodiscard]] detail::StreamCore& stream() const;
};

/// The optional methods of a stream's delegates. `streamDidDrain:` comes when a stream that was congested has
/// sent everything. `stream:didClose:` comes once, last, with the error if there was one.
using StreamDelegate =
    DeclareProtocol<"StreamDelegate", OptionalMethod<"streamDidConnect:", void(Ref<Stream>)>,
                    OptionalMethod<"stream:didRead:", void(Ref<Stream>, std::string)>,
                    OptionalMethod<"streamDidDrain:", void(Ref<Stream>)>,
                    OptionalMethod<"stream:didClose:", void(Ref<Stream>, std::optional<Error>)>>;

} // namespace carob
