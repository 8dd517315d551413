// A session's channel, and the objects that it passes by reference.

#include "RemoteSession.h"

#include <carob/Notifications/detail/JobCallback.h>

#include <format>

namespace carob::detail {
namespace {

constexpr std::chrono::nanoseconds initialRetryDelay = std::chrono::milliseconds(10);

} // namespace

RemoteSession::RemoteSession(const RunLoopRef& sessionLoop, RemoteOptions sessionOptions)
    : loop(sessionLoop), options(std::move(sessionOptions)) {}

RemoteSession::~RemoteSession() {
    disconnectCallbacks_->close();
    close(Error(ErrorCode::cancelled, "the connection was closed"));
}

std::shared_ptr<RemoteSession> RemoteSession::create(const RunLoopRef& loop, const RemoteOptions& options) {
    const auto destroyOnLoop = [](RemoteSession* session) {
        const auto destroy = [](RemoteSession* released) { delete released; };
        std::unique_ptr<RemoteSession, decltype(destroy)> owner(session);
        if (const RunLoopRef sessionLoop = session->loop; !sessionLoop.isOnThisThread())
            sessionLoop.enqueue([owner = std::move(owner)] {}, WhenFull::exceed);
    };
    std::shared_ptr<RemoteSession> session(new RemoteSession(loop, options), destroyOnLoop);
    session->onLoopClose_ = loop.onClose([weak = std::weak_ptr(session)] {
        if (const auto self = weak.lock())
            self->close(Error(ErrorCode::cancelled, "the connection's run loop has been destroyed"));
    });
    return session;
}

std::shared_ptr<RemoteSession> RemoteSession::createClient(const RemoteEndpoint& endpoint,
                                                           const RemoteOptions& options) {
    auto session = create(RunLoop::current(), options);
    session->transport_ = endpoint.getTransport();
    session->peerDescription_ = endpoint.description();
    return session;
}

std::shared_ptr<RemoteSession> RemoteSession::createServer(const RunLoopRef& loop,
                                                           std::shared_ptr<RemoteChannel> channel,
                                                           std::shared_ptr<ExportRegistry> registry,
                                                           const RemoteOptions& options) {
    auto session = create(loop, options);
    session->registry_ = std::move(registry);
    session->peerCredentials_ = channel->getPeerCredentials();
    session->attachChannel(std::move(channel));
    session->isConnected_ = true;
    return session;
}

std::shared_ptr<const RemoteTarget>
RemoteSession::createLoopback(std::shared_ptr<RemoteChannel> channel,
                              const std::shared_ptr<const ExportedObject>& exported) {
    const auto session = createServer(exported->loop, std::move(channel), nullptr, {});
    session->peerDescription_ = "the local object";
    return session->createProxy(session->passObject(exported));
}

void RemoteSession::attachChannel(std::shared_ptr<RemoteChannel> channel) {
    channel_ = std::move(channel);
    channel_->delegate = weak_from_this();
}

void RemoteSession::openChannel() {
    if (channel_)
        return;
    if (!transport_)
        throw Error(ErrorCode::io, std::format("the connection to {} is closed", peerDescription_));
    attachChannel(transport_->connect(loop, options));
    resubscribeObservers();
}

void RemoteSession::close(const Error& error) noexcept {
    transport_ = nullptr;
    retryTimer_ = {};
    disconnect(error);
    suspendObservers();
    disconnectCallbacks_->close();
}

void RemoteSession::disconnect(const Error& error) noexcept {
    if (!channel_)
        return;
    channel_->delegate.reset();
    std::exchange(channel_, nullptr)->close();
    ++generation_;
    const bool wasConnected = isConnected_.exchange(false);
    passedObjectIds_.clear();
    const auto passedObjects = std::exchange(passedObjects_, {});
    const auto publishers = std::exchange(publishers_, {});
    for (const auto& [id, call] : std::exchange(pendingCalls_, {}))
        call->finish(std::make_exception_ptr(error));
    suspendObservers();
    endRunningCalls();
    loop.reportingErrors([&] { scheduleRetry(); });
    if (wasConnected)
        for (CallbackWalk walk(*disconnectCallbacks_); auto* callback = walk.next<JobCallback>();)
            loop.reportingErrors(callback->job);
}

void RemoteSession::channelDidFail(const Error& error) {
    disconnect(isConnected_ ? createLostConnectionError(error) : error);
}

Error RemoteSession::createLostConnectionError(const Error& cause) const {
    return {ErrorCode::io, std::format("the connection to {} was lost: {}", peerDescription_, cause.what())};
}

Subscription RemoteSession::onDisconnect(Job callback) {
    if (!callback)
        throw Error(ErrorCode::invalidArgument, "the onDisconnect callback is empty");
    return disconnectCallbacks_->add(new JobCallback(std::move(callback)));
}

void RemoteSession::scheduleRetry() {
    if (!transport_ || retryTimer_.isActive() || loop.isClosed())
        return;
    retryDelay_ = std::min(std::max(retryDelay_ * 2, initialRetryDelay), options.maxReconnectDelay);
    retryTimer_ = loop.after(retryDelay_, [weak = weak_from_this()] {
        if (const auto self = weak.lock())
            self->retry();
    });
}

void RemoteSession::retry() {
    retryTimer_ = {};
    if (channel_)
        return resubscribeObservers();
    try {
        openChannel();
    } catch (const Error&) {
        return scheduleRetry();
    }
    // The reply to this request, which no call awaits, shows that the connection is established.
    OutgoingFrame probe(FrameType::describe, ++lastRequestId_);
    probe.writeTarget(RemoteTarget(), "");
    sendControlFrame(probe, FrameRoute::anyServer);
}

void RemoteSession::receiveFrame(std::string_view bytes) {
    if (!channel_)
        return;
    try {
        FrameReader frame(bytes);
        if (frame.getType() != FrameType::close && !isConnected_.load(std::memory_order_relaxed)) {
            isConnected_ = true;
            retryDelay_ = {};
            peerCredentials_ = channel_->getPeerCredentials();
        }
        dispatchFrame(frame);
    } catch (const Error& error) { // An error that concerns only one call never reaches this handler.
        sendControlFrame(createErrorFrame(FrameType::close, 0, error), FrameRoute::allServers);
        disconnect(createLostConnectionError(error));
    }
}

void RemoteSession::dispatchFrame(FrameReader& frame) {
    switch (frame.getType()) {
    case FrameType::call:
    case FrameType::post:
    case FrameType::callWithJSON: return receiveCall(frame);
    case FrameType::describe: return receiveDescribe(frame);
    case FrameType::observe: return receiveObserve(frame);
    case FrameType::cancel: return receiveCancel(frame.getId());
    case FrameType::result: return receiveResult(frame);
    case FrameType::failure: return receiveFailure(frame);
    case FrameType::change: return receiveChange(frame);
    case FrameType::release: return releasePassedObject(frame.getId());
    case FrameType::close: return disconnect(createLostConnectionError(frame.readError()));
    }
    frame.throwMalformed(std::format("a frame has the unknown type {}", static_cast<int>(frame.getType())));
}

void RemoteSession::checkFrameSize(const FrameWriter& frame) const {
    if (frame.size() > channel_->getMaxFrameSize())
        throw Error(ErrorCode::limitExceeded,
                    std::format("a frame of {} bytes exceeds the connection's maximum frame size of {}",
                                frame.size(), channel_->getMaxFrameSize()));
}

void RemoteSession::sendChecked(OutgoingFrame& frame, bool isUrgent) {
    if (frame.receiverProxy && frame.receiverProxy->generation != generation_)
        throw Error(ErrorCode::io,
                    std::format("the object was passed by reference on a connection to {} that "
                                "has ended",
                                peerDescription_));
    openChannel();
    checkFrameSize(frame);
    if (const std::size_t count = channel_->getUnsentByteCount() + frame.size();
        count > options.maxBufferedBytes)
        throw Error(ErrorCode::limitExceeded,
                    std::format("{} bytes to {} would be unsent, and maxBufferedBytes is {}", count,
                                peerDescription_, options.maxBufferedBytes));
    std::size_t addedCount = 0;
    for (const auto& [offset, target] : frame.references) {
        if (target->local)
            addedCount +=
                passedObjectIds_.contains({target->local->object.word(), &target->local->interface}) ? 0 : 1;
        else if (target->session.get() != this || target->referenceId == 0 ||
                 target->generation != generation_)
            throw Error(ErrorCode::unsupported,
                        "a RemoteObject can be passed only if its object is local, or "
                        "was received by reference on the same connection");
    }
    if (passedObjects_.size() + addedCount > options.maxReferences)
        throw Error(ErrorCode::limitExceeded,
                    std::format("{} would hold {} objects by reference, and maxReferences is {}",
                                peerDescription_, passedObjects_.size() + addedCount, options.maxReferences));
    for (const auto& [offset, target] : frame.references) {
        if (!target->local)
            frame.patchByte(offset, static_cast<std::uint8_t>(EncodedValueTag::receiverReference));
        frame.patchInteger(offset + 1, target->local ? passObject(target->local) : target->referenceId);
    }
    channel_->sendFrame(frame.view(),
                        frame.needsBoundServer ? FrameRoute::boundServer : FrameRoute::anyServer, isUrgent);
}

void RemoteSession::sendControlFrame(const FrameWriter& frame, FrameRoute route) {
    if (channel_)
        channel_->sendFrame(frame.view(), route, false);
}

std::uint64_t RemoteSession::passObject(const std::shared_ptr<const ExportedObject>& exported) {
    std::uint64_t& id = passedObjectIds_[{exported->object.word(), &exported->interface}];
    if (id == 0)
        passedObjects_[id = ++lastReferenceId_].exported = exported;
    ++passedObjects_.at(id).proxyCount;
    return id;
}

void RemoteSession::releasePassedObject(std::uint64_t id) {
    const auto found = passedObjects_.find(id);
    if (found == passedObjects_.end() || --found->second.proxyCount != 0)
        return;
    const auto removed = passedObjects_.extract(found);
    const ExportedObject& exported = *removed.mapped().exported;
    passedObjectIds_.erase({exported.object.word(), &exported.interface});
}

const RemoteSession::PassedObject& RemoteSession::getPassedObject(std::uint64_t id) const {
    const auto found = passedObjects_.find(id);
    if (found == passedObjects_.end())
        throw Error(ErrorCode::undefinedKey, std::format("the connection has no object reference {}", id));
    return found->second;
}

std::shared_ptr<const RemoteTarget> RemoteSession::createProxy(std::uint64_t id) {
    auto proxy = std::make_shared<RemoteTarget>();
    proxy->session = shared_from_this();
    proxy->referenceId = id;
    proxy->generation = generation_;
    return proxy;
}

void RemoteSession::releasePeerObject(std::uint64_t id, std::uint64_t generation) noexcept {
    if (generation == generation_)
        loop.reportingErrors([&] { sendControlFrame(FrameWriter(FrameType::release, id)); });
}

RemoteSession::ReceivedValue RemoteSession::readValue(FrameReader& frame) {
    const EncodedValue encoded = readEncodedValue(frame);
    return {encoded, encoded.tag == EncodedValueTag::senderReference && encoded.bits != 0
                         ? createProxy(encoded.bits)
                         : nullptr};
}

AnyValue RemoteSession::decodeValue(const ReceivedValue& received, const RemoteValueType& type) const {
    AnyValue value(*type.type);
    if (!type.getInterface) {
        decodeCopiedValue(received.encoded, type, value.get(), options.maxBufferedBytes);
    } else if (received.encoded.tag == EncodedValueTag::senderReference) {
        static_cast<RemoteHandle*>(value.get())->target = received.proxy;
    } else if (received.encoded.tag == EncodedValueTag::receiverReference) {
        auto target = std::make_shared<RemoteTarget>();
        target->local = getPassedObject(received.encoded.bits).exported;
        target->local->requireProtocol(type.getInterface().names.front());
        static_cast<RemoteHandle*>(value.get())->target = std::move(target);
    } else {
        throwValueTagMismatch(received.encoded, type);
    }
    return value;
}

} // namespace carob::detail
