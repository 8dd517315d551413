#pragma once

/// \file
/// Accepting connections.

#include <carob/Kit/Stream.h>

namespace carob {

/// Accepts connections, on the loop of the thread that creates it. Add delegates to it, or await it (see
/// SocketTasks.h); until then, connections wait. A stream that nothing retains is closed.
class CAROB_EXPORT Listener : public Socket {
    CAROB_LIBRARY_CLASS(Listener, Socket)
public:
    /// Its streams get `options`. A Unix socket's file is removed on closing, and an abandoned socket file is
    /// replaced. No other file is ever removed. With `permissions`, that file has this mode before any client
    /// can connect, whatever the umask. Errors: io, such as when the address is in use.
    explicit Listener(const Endpoint& endpoint, const StreamOptions& options = {},
                      std::optional<std::filesystem::perms> permissions = std::nullopt);

    /// For a listener with no delegates: a connection that is waiting, or nil. Errors: cancelled once closed.
    [[nodiscard]] Ref<Stream> tryAccept() const;
};

/// The optional methods of a listener's delegates. A failure to accept goes to the loop's error handler.
using ListenerDelegate =
    DeclareProtocol<"ListenerDelegate",
                    OptionalMethod<"listener:didAccept:", void(Ref<Listener>, Ref<Stream>)>>;

} // namespace carob
