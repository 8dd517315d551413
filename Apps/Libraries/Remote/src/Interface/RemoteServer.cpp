#include <carob/Remote/RemoteServer.h>

#include "Sessions/RemoteSession.h"

#include <format>
#include <set>

namespace carob {

class [[gnu::visibility("hidden")]] RemoteServer::State : public std::enable_shared_from_this<State> {
public:
    explicit State(RemoteOptions options) : options_(std::move(options)) {}

    void listen(detail::RemoteTransport& transport) {
        acceptor_ = transport.listen(options_, [weak = weak_from_this()](const auto& channel) {
            if (const auto self = weak.lock())
                self->accept(channel);
        });
    }

    void close() noexcept {
        for (const auto& session : std::exchange(sessions_, {}))
            session->close(Error(ErrorCode::io, "the server has stopped"));
        acceptor_ = nullptr;
        registry->cancelAdoptedTasks();
    }

    const RunLoopRef loop = RunLoop::current();
    const std::shared_ptr<detail::ExportRegistry> registry = std::make_shared<detail::ExportRegistry>();
    std::atomic<std::size_t> connectionCount{0};
    bool exportsOnOwnLoop = false;

private:
    /// Errors: the reason to reject the client of `channel`.
    void checkClient(const detail::RemoteChannel& channel) const {
        if (sessions_.size() >= options_.maxConnections)
            throw Error(ErrorCode::limitExceeded,
                        std::format("the server has {} clients, which is its limit maxConnections",
                                    sessions_.size()));
        if (!options_.acceptsPeer)
            return;
        if (const auto peer = channel.getPeerCredentials(); !peer || !options_.acceptsPeer(*peer))
            throw Error(ErrorCode::io, "the server rejected this client's credentials");
    }

    void accept(const std::shared_ptr<detail::RemoteChannel>& channel) {
        try {
            checkClient(*channel);
        } catch (...) {
            const Error error = detail::toRemoteError(std::current_exception());
            channel->sendFrame(createErrorFrame(detail::FrameType::close, 0, error).view(),
                               detail::FrameRoute::allServers, true);
            return channel->close();
        }
        const auto session = detail::RemoteSession::createServer(loop, channel, registry, options_);
        sessions_.insert(session);
        connectionCount = sessions_.size();
        session
            ->onDisconnect([weak = weak_from_this(), weakSession = std::weak_ptr(session)] {
                if (const auto self = weak.lock()) {
                    self->sessions_.erase(weakSession.lock());
                    self->connectionCount = self->sessions_.size();
                }
            })
            .detach();
    }

    const RemoteOptions options_;
    std::set<std::shared_ptr<detail::RemoteSession>> sessions_;
    std::shared_ptr<void> acceptor_;
};

RemoteServer::RemoteServer(const RemoteEndpoint& endpoint, const RemoteOptions& options)
    : state_(std::make_shared<State>(options)) {
    state_->listen(*endpoint.getTransport());
}

RemoteServer::RemoteServer(const RunLoopRef& loop, const RemoteEndpoint& endpoint,
                           const RemoteOptions& options) {
    loop.postAndWait([&] {
        state_ = std::make_shared<State>(options);
        state_->exportsOnOwnLoop = true;
        state_->listen(*endpoint.getTransport());
    });
}

RemoteServer::~RemoteServer() {
    state_->registry->removeAll();
    try {
        state_->loop.postAndWait([&] { state_->close(); });
    } catch (const Error&) { // The loop's queue is full, or its destruction has closed the connections.
        state_->loop.enqueue([state = state_] { state->close(); }, detail::WhenFull::exceed);
    }
}

std::size_t RemoteServer::getConnectionCount() const noexcept {
    return state_->connectionCount;
}

Subscription RemoteServer::addExport(std::string_view name, Receiver object,
                                     const detail::RemoteInterface& interface,
                                     const ExportOptions& options) const {
    const RunLoopRef* threadLoop = state_->exportsOnOwnLoop ? nullptr : RunLoop::currentIfAny();
    const RunLoopRef loop = options.loop.value_or(threadLoop ? *threadLoop : state_->loop);
    return state_->registry->add(
        name, std::make_shared<detail::ExportedObject>(Id(object), interface, loop, options.observableKeys));
}

} // namespace carob
