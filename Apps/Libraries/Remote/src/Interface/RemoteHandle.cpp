#include <carob/Remote/RemoteInspection.h>
#include <carob/Remote/detail/RemoteHandle.h>

#include "Sessions/RemoteSession.h"

#include <carob/Archiving/JSON.h>

#include <format>

namespace carob {
namespace detail {
namespace {

const RemoteTarget& requireMessageTarget(const RemoteHandle& handle) {
    if (!handle.target)
        throw Error(ErrorCode::nilValue, "the RemoteObject is nil");
    return handle.target->getMessageTarget();
}

OutgoingFrame encodeRemoteMessage(FrameType type, const RemoteTarget& target, const RemoteMessage& message) {
    OutgoingFrame frame(type, 0);
    frame.writeTarget(target, message.protocolName);
    frame.writeString(message.selector);
    frame.writeInteger(static_cast<std::uint8_t>(message.arguments.size()));
    for (std::size_t index = 0; index < message.arguments.size(); ++index)
        frame.writeValue(message.arguments[index], message.values[index]);
    return frame;
}

std::shared_ptr<const RemoteTarget> createNamedTarget(const RemoteEndpoint& endpoint, std::string name,
                                                      const RemoteOptions& options) {
    auto target = std::make_shared<RemoteTarget>();
    target->session = RemoteSession::createClient(endpoint, options);
    target->name = std::move(name);
    return target;
}

Task<std::string> requestRemoteJSON(const RemoteTarget& target, OutgoingFrame frame) {
    auto call = std::make_shared<PendingRemoteCall>();
    call->expectsJSON = true;
    call->timeout = target.session->options.timeout;
    return awaitRemoteCall<std::string>(target.session->startCall(std::move(frame), std::move(call)));
}

Task<std::string> requestRemoteDescription(const RemoteTarget& target, std::string_view protocolName) {
    OutgoingFrame frame(FrameType::describe, 0);
    frame.writeTarget(target, protocolName);
    return requestRemoteJSON(target, std::move(frame));
}

} // namespace

// NOLINTBEGIN(performance-unnecessary-value-param): a coroutine outlives its caller's arguments.

Task<RemoteHandle> RemoteHandle::connect(RemoteEndpoint endpoint, std::string name,
                                         std::string_view protocolName, RemoteOptions options) {
    auto target = createNamedTarget(endpoint, std::move(name), options);
    co_await requestRemoteDescription(*target, protocolName);
    co_return RemoteHandle{std::move(target)};
}

RemoteHandle RemoteHandle::wrapLocalObject(const Id& object, const RemoteInterface& interface) {
    if (object.isNil())
        return {};
    auto target = std::make_shared<RemoteTarget>();
    target->local = std::make_shared<ExportedObject>(object, interface, RunLoop::current());
    return {std::move(target)};
}

RemoteCall RemoteHandle::send(const RemoteMessage& message, const RemoteValueType& result) const {
    const RemoteTarget& receiver = requireMessageTarget(*this);
    OutgoingFrame frame = encodeRemoteMessage(FrameType::call, receiver, message);
    frame.needsBoundServer |= result.getInterface != nullptr;
    auto call = std::make_shared<PendingRemoteCall>();
    call->resultType = result;
    call->selector = message.selector;
    call->timeout = timeout.value_or(receiver.session->options.timeout);
    return receiver.session->startCall(std::move(frame), std::move(call));
}

void RemoteHandle::post(const RemoteMessage& message) const {
    const RemoteTarget& receiver = requireMessageTarget(*this);
    receiver.session->runOnLoop(
        [frame = encodeRemoteMessage(FrameType::post, receiver, message)](RemoteSession& session) mutable {
            session.loop.reportingErrors([&] { session.sendPost(frame); });
        });
}

Subscription RemoteHandle::observe(std::string_view protocolName, std::string_view key,
                                   const RemoteValueType& type,
                                   std::function<void(const void*)> callback) const {
    const RemoteTarget& receiver = requireMessageTarget(*this);
    OutgoingFrame frame(FrameType::observe, 0);
    frame.writeTarget(receiver, protocolName);
    frame.writeString(key);
    return receiver.session->addObserver(std::move(frame), type, std::move(callback));
}

Subscription RemoteHandle::onDisconnect(Job callback) const {
    return requireMessageTarget(*this).session->onDisconnect(std::move(callback));
}

void RemoteHandle::close() const {
    if (target && target->session)
        target->session->runOnLoop([owner = target->session](RemoteSession& session) {
            session.close(Error(ErrorCode::cancelled, "the connection was closed"));
        });
}

bool RemoteHandle::isConnected() const noexcept {
    if (!target || target->local)
        return target != nullptr;
    return target->session->isConnected() &&
           (target->referenceId == 0 || target->generation == target->session->getGeneration());
}

Id RemoteHandle::getLocalObject() const noexcept {
    return target && target->local ? target->local->object : Id();
}

bool RemoteHandle::hasSameTarget(const RemoteHandle& other) const noexcept {
    if (!target || !other.target)
        return target == other.target;
    return getLocalObject().word() == other.getLocalObject().word() &&
           target->session == other.target->session && target->referenceId == other.target->referenceId &&
           target->generation == other.target->generation;
}

} // namespace detail

Task<std::vector<RemoteObjectInfo>> listRemoteObjects(RemoteEndpoint endpoint, std::string name,
                                                      RemoteOptions options) {
    const auto target = detail::createNamedTarget(endpoint, std::move(name), options);
    const std::string text = co_await detail::requestRemoteDescription(*target, "");
    co_return fromJSON<std::vector<RemoteObjectInfo>>(text);
}

Task<std::string> callRemoteWithJSON(RemoteEndpoint endpoint, std::string name, std::string selector,
                                     std::vector<std::string> arguments, RemoteOptions options) {
    if (arguments.size() > detail::maxRemoteArgumentCount)
        throw Error(ErrorCode::invalidArgument,
                    std::format("the call has {} arguments, and the limit is {}", arguments.size(),
                                detail::maxRemoteArgumentCount));
    const auto target = detail::createNamedTarget(endpoint, std::move(name), options);
    detail::OutgoingFrame frame(detail::FrameType::callWithJSON, 0);
    frame.writeTarget(*target, "");
    frame.writeString(selector);
    frame.writeInteger(static_cast<std::uint8_t>(arguments.size()));
    for (const std::string& argument : arguments)
        writeEncodedJSON(frame, argument);
    co_return co_await detail::requestRemoteJSON(*target, std::move(frame));
}

// NOLINTEND(performance-unnecessary-value-param)

} // namespace carob
