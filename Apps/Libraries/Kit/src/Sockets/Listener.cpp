#include <carob/Kit/Listener.h>

#include "Addresses.h"
#include "SocketFile.h"
#include "StreamCore.h"

#include <deque>

namespace carob {
namespace detail {

/// libuv holds one accepted connection at a time, and leaves the rest with the kernel until that one is
/// taken.
class ListenerCore final : public SocketCore {
public:
    ListenerCore(const Endpoint& address, const StreamOptions& options)
        : SocketCore(RunLoop::current(), address), options_(options) {}

    void listen(std::optional<std::filesystem::perms> permissions) {
        openHandle();
        int status = endpoint.isUnixSocket() ? bindPath(permissions) : bindPort();
        const auto onConnection = [](uv_stream_t* handle, int result) {
            static_cast<ListenerCore*>(static_cast<SocketCore*>(handle->data))->didGetConnection(result);
        };
        if (status >= 0)
            status = uv_listen(&handle_->stream, SOMAXCONN, onConnection);
        if (status < 0)
            throw createSocketError("listen on", endpoint, status);
        sockaddr_storage bound{};
        int size = sizeof bound;
        if (!endpoint.isUnixSocket() &&
            uv_tcp_getsockname(&handle_->tcp, toGenericAddress(bound), &size) == 0)
            endpoint = toEndpoint(bound);
    }

    Ref<Stream> tryAccept() {
        if (!handle_)
            throw Error(ErrorCode::cancelled, "the listener on " + endpoint.description() + " is closed");
        acceptPendingConnection();
        if (accepted_.empty())
            return nullptr;
        Ref<Stream> stream = std::move(accepted_.front());
        accepted_.pop_front();
        return stream;
    }

    void close() override {
        socketFile_.reset();
        closeHandle();
        accepted_.clear();
        scheduleAdvance();
    }

private:
    int bindPath(std::optional<std::filesystem::perms> permissions) {
        // After uv_pipe_bind, libuv would unlink the path on closing, whatever it denotes by then.
        const int descriptor = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (descriptor < 0)
            return uv_translate_sys_error(errno);
        if (const int status = uv_pipe_open(&handle_->pipe, descriptor); status < 0) {
            ::close(descriptor);
            return status;
        }
        socketFile_.emplace(descriptor, endpoint);
        // Nothing can connect before the socket listens.
        return permissions ? uv_translate_sys_error(socketFile_->setPermissions(*permissions)) : 0;
    }

    int bindPort() {
        sockaddr_storage address = resolveEndpoint(endpoint).front();
        return uv_tcp_bind(&handle_->tcp, toGenericAddress(address), 0);
    }

    void didGetConnection(int status) noexcept {
        loop.reportingErrors([&] {
            if (status < 0)
                throw createSocketError("accept a connection on", endpoint, status);
            hasPendingConnection_ = true;
            if (delegates.size() != 0)
                acceptPendingConnection(); // Lets libuv accept the next connection in this iteration.
            scheduleAdvance();
        });
    }

    void acceptPendingConnection() {
        if (!handle_ || !std::exchange(hasPendingConnection_, false))
            return;
        const auto core = std::make_shared<StreamCore>(loop, endpoint, options_);
        accepted_.push_back(make<Stream>(core));
        core->acceptFrom(handle_->stream);
    }

    void advance(const Ref<Socket>& socket) override {
        const Ref<Listener> listener(static_cast<Listener*>(socket.get()));
        while (listener && handle_ && delegates.size() != 0) {
            const Ref<Stream> stream = tryAccept();
            if (!stream)
                return;
            notifyDelegates<"listener:didAccept:">(listener, stream);
        }
    }

    void loopWillClose() noexcept override {
        socketFile_.reset();
        closeHandle();
    }

    const StreamOptions options_;
    std::optional<SocketFile> socketFile_;
    std::deque<Ref<Stream>> accepted_;
    bool hasPendingConnection_ = false;
};

} // namespace detail

CAROB_DEFINE_CLASS(Listener, "CarobListener");

Listener::Listener(const Endpoint& endpoint, const StreamOptions& options,
                   std::optional<std::filesystem::perms> permissions)
    : Socket(std::make_shared<detail::ListenerCore>(endpoint, options)) {
    static_cast<detail::ListenerCore&>(core()).listen(permissions);
}

Ref<Stream> Listener::tryAccept() const {
    return static_cast<detail::ListenerCore&>(core()).tryAccept();
}

} // namespace carob
