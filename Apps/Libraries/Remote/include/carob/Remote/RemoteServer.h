#pragma once

/// \file
/// Exporting objects to other processes.

#include <carob/Remote/RemoteEndpoint.h>
#include <carob/Remote/detail/RemoteInterface.h>

namespace carob {

/// How an object is exported.
struct ExportOptions {
    /// The names of the properties that clients may observe.
    std::vector<std::string> observableKeys = {};

    /// The loop on which the object's methods run. The default is the loop that the server's constructor was
    /// given, or else the loop of the thread that exports it, or else the server's loop.
    std::optional<RunLoopRef> loop = {};
};

/// Accepts clients on a run loop, and runs their calls on the objects that it exports.
///
/// Ownership: destroying it withdraws its objects, cancels the running calls and closes its connections.
/// Threads: safe from any thread. On another thread than its loop's, the constructor and the destructor wait
/// for that loop, which must be running or destroyed. Re-entry: an exported method may export and withdraw
/// objects, and may destroy the server.
class CAROB_EXPORT RemoteServer {
public:
    /// Starts listening on `endpoint`, on this thread's loop.
    /// Errors: io, such as when another server uses the socket.
    explicit RemoteServer(const RemoteEndpoint& endpoint, const RemoteOptions& options = {});

    /// Starts listening on `endpoint`, on `loop`, which is also the default loop of the exported objects.
    /// Errors: io; cancelled if `loop` has been destroyed.
    RemoteServer(const RunLoopRef& loop, const RemoteEndpoint& endpoint, const RemoteOptions& options = {});

    RemoteServer(const RemoteServer&) = delete;
    RemoteServer& operator=(const RemoteServer&) = delete;
    ~RemoteServer();

    /// Retains `object`, and lets clients send it the methods of the protocol `P` under `name`, until the
    /// subscription ends. A method may return a `Task<R>` where `P` declares `R`, and the reverse.
    /// Errors: invalidArgument if `name` is empty or in use, or if `object` lacks a required method;
    /// undefinedKey for an observable key that is not a property; nilValue.
    template <class P>
    Subscription exportObject(std::string_view name, Receiver object,
                              const ExportOptions& options = {}) const {
        return addExport(name, object, detail::getRemoteInterface<P>(), options);
    }

    /// Returns the number of connected clients.
    [[nodiscard]] std::size_t getConnectionCount() const noexcept;

private:
    Subscription addExport(std::string_view name, Receiver object, const detail::RemoteInterface& interface,
                           const ExportOptions& options) const;

    class State;
    std::shared_ptr<State> state_;
};

/// Returns the credentials of the process that sent the running remote call, or nothing unless it came
/// through a Unix socket. Errors: invalidState outside a remote call, and after a method's first `co_await`.
CAROB_EXPORT [[nodiscard]] std::optional<PeerCredentials> getCallerCredentials();

} // namespace carob
