// The calls that a session runs for its peer.
//
// A call runs directly from the channel's input if its method returns no Task, its object is on the session's
// loop, and no earlier request is queued there. Every other call is spawned on its object's loop, whose queue
// keeps the order.

#include "RemoteSession.h"

#include <carob/Archiving/JSON.h>

#include <format>

namespace carob::detail {

/// A decoded call, which owns its arguments for as long as the method runs.
struct IncomingRemoteCall {
    std::uint64_t id;
    FrameType type;
    ExportHandle target = {};
    const ExportedObject::Method* method = nullptr;
    std::vector<AnyValue> arguments = {};
    std::optional<PeerCredentials> caller = {};

    /// The ID of a failure. That of a post is 0, because no call awaits it.
    [[nodiscard]] std::uint64_t getFailureId() const noexcept { return type == FrameType::post ? 0 : id; }

    /// Sends the message, and returns its result or its Task.
    AnyValue invoke() {
        Argument packed[maxRemoteArgumentCount];
        for (std::size_t index = 0; index < arguments.size(); ++index)
            packed[index] = {arguments[index].get(), Passing::expiring};
        const Site& site = method->returnsTask ? *method->taskSite : *method->directSite;
        const auto dispatchInto = [&](void* storage) {
            dispatchPacked(site, *toInstance(target.exported->object.word()), packed, storage);
        };
        AnyValue result;
        target.runIfExported([&] {
            const RemoteCallerScope scope(caller);
            if (site.signature->result->kind == TypeKind::none)
                dispatchInto(nullptr);
            else
                result.emplace(*site.signature->result, dispatchInto);
        });
        return result;
    }

    [[nodiscard]] OutgoingFrame encodeResult(const AnyValue& result) const {
        OutgoingFrame reply(FrameType::result, id);
        if (type == FrameType::call)
            reply.writeValue(method->result, result.get());
        else if (type == FrameType::callWithJSON)
            writeEncodedJSON(reply, result.type() ? mapToJSON(*result.type(), result.get(), {}) : "");
        return reply;
    }
};

namespace {

/// Passes the reply of a queued call to its session, from any thread. If the task is destroyed before it
/// has a reply, the destructor reports the cancellation.
class RemoteReplySender {
public:
    RemoteReplySender(std::weak_ptr<RemoteSession> session, const IncomingRemoteCall& call,
                      std::shared_ptr<std::atomic<bool>> isCancelled) noexcept
        : session_(std::move(session)), id_(call.id), failureId_(call.getFailureId()),
          isCancelled_(std::move(isCancelled)) {}
    RemoteReplySender(RemoteReplySender&&) noexcept = default;
    ~RemoteReplySender() {
        if (isCancelled_ && !isCancelled() && !session_.expired())
            sendFailure(Error(ErrorCode::cancelled, "the run loop of the remote object has been destroyed"));
    }

    [[nodiscard]] bool isCancelled() const noexcept { return *isCancelled_; }

    void sendFailure(const Error& error) {
        OutgoingFrame reply(FrameType::failure, failureId_);
        reply.writeError(error);
        sendReply(std::move(reply));
    }

    void sendReply(OutgoingFrame reply) {
        if (const auto session = std::exchange(session_, {}).lock())
            session->runOnLoop([id = id_, isCancelled = isCancelled_,
                                reply = std::move(reply)](RemoteSession& owner) mutable {
                if (!*isCancelled)
                    owner.finishRunningCall(id, reply);
            });
    }

private:
    std::weak_ptr<RemoteSession> session_;
    std::uint64_t id_;
    std::uint64_t failureId_;
    std::shared_ptr<std::atomic<bool>> isCancelled_;
};

Task<> runQueuedRemoteCall(IncomingRemoteCall call, RemoteReplySender sender) {
    if (sender.isCancelled() && call.type != FrameType::post)
        co_return;
    try {
        AnyValue result = call.invoke();
        if (call.method->returnsTask)
            result = co_await call.method->awaitTask(result.get(), call.caller);
        sender.sendReply(call.encodeResult(result));
    } catch (...) {
        sender.sendFailure(toRemoteError(std::current_exception()));
    }
}

void checkRemoteArguments(const IncomingRemoteCall& call, std::size_t argumentCount) {
    const ExportedObject::Method& method = *call.method;
    if (!method.isImplemented)
        throw Error(
            ErrorCode::unrecognizedSelector,
            std::format("the object does not implement the optional method '{}'", method.getSelector()));
    if (argumentCount != method.arguments.size())
        throw Error(ErrorCode::invalidArgument,
                    std::format("'{}' was sent with {} arguments; expected {}", method.getSelector(),
                                argumentCount, method.arguments.size()));
    if (call.type == FrameType::callWithJSON && method.result.getInterface)
        throw Error(ErrorCode::unsupported,
                    std::format("'{}' returns an object reference, which JSON cannot represent",
                                method.getSelector()));
}

constinit thread_local const std::optional<PeerCredentials>* currentRemoteCaller = nullptr;

} // namespace

RemoteCallerScope::RemoteCallerScope(const std::optional<PeerCredentials>& caller) noexcept
    : previous_(std::exchange(currentRemoteCaller, &caller)) {}

RemoteCallerScope::~RemoteCallerScope() {
    currentRemoteCaller = previous_;
}

RemoteSession::RequestTarget RemoteSession::readRequestTarget(FrameReader& frame) {
    return {frame.readInteger<std::uint64_t>(), frame.readString(), frame.readString()};
}

ExportHandle RemoteSession::resolveTarget(const RequestTarget& target) const {
    ExportHandle handle = target.referenceId == 0 && registry_
                              ? registry_->get(target.name)
                              : ExportHandle{getPassedObject(target.referenceId).exported};
    handle.exported->requireProtocol(target.protocolName);
    return handle;
}

void RemoteSession::receiveCall(FrameReader& frame) {
    const RequestTarget target = readRequestTarget(frame);
    const std::string_view selector = frame.readString();
    const std::size_t argumentCount = frame.readInteger<std::uint8_t>();
    if (argumentCount > maxRemoteArgumentCount)
        frame.throwMalformed(std::format("a call has {} arguments, and the limit is {}", argumentCount,
                                         maxRemoteArgumentCount));
    if (runningCalls_.contains(frame.getId()))
        frame.throwMalformed(std::format("a call has the ID {} of a running call", frame.getId()));
    std::array<ReceivedValue, maxRemoteArgumentCount> values;
    for (std::size_t index = 0; index < argumentCount; ++index)
        values[index] = readValue(frame);

    IncomingRemoteCall call{.id = frame.getId(), .type = frame.getType(), .caller = peerCredentials_};
    const std::uint64_t failureId = call.getFailureId();
    const std::uint64_t generation = generation_;
    try {
        call.target = resolveTarget(target);
        call.method = &call.target.exported->getMethod(selector);
        if (!call.method->isImplemented && call.type == FrameType::post)
            return;
        checkRemoteArguments(call, argumentCount);
        call.arguments.reserve(argumentCount);
        for (std::size_t index = 0; index < argumentCount; ++index) {
            try {
                call.arguments.push_back(decodeValue(values[index], call.method->arguments[index]));
            } catch (const Error& error) {
                throw Error(error.code(),
                            std::format("argument {} of '{}': {}", index + 1, selector, error.message()),
                            error.location());
            }
        }
        if (call.method->returnsTask || queuedStartCount_ != 0 || call.target.exported->loop != loop)
            return queueCall(std::move(call), frame.getFrameSize());
        OutgoingFrame reply = call.encodeResult(call.invoke());
        if (call.type != FrameType::post && generation == generation_)
            sendReply(call.id, reply);
    } catch (...) {
        if (generation == generation_)
            sendFailure(failureId, toRemoteError(std::current_exception()));
    }
}

void RemoteSession::queueCall(IncomingRemoteCall call, std::size_t byteCount) {
    if (runningCalls_.size() >= options.maxPendingCalls)
        throw Error(ErrorCode::limitExceeded,
                    std::format("the receiver is running {} calls of this connection, which is its limit "
                                "maxPendingCalls",
                                runningCalls_.size()));
    if (runningByteCount_ + byteCount > options.maxBufferedBytes)
        throw Error(
            ErrorCode::limitExceeded,
            std::format("the running calls would hold {} bytes, and the receiver's maxBufferedBytes is {}",
                        runningByteCount_ + byteCount, options.maxBufferedBytes));
    const RunLoopRef objectLoop = call.target.exported->loop;
    if (objectLoop.isClosed())
        throw Error(ErrorCode::cancelled, "the run loop of the remote object has been destroyed");
    const std::uint64_t id = call.id;
    RunningCall running{
        {objectLoop}, std::make_shared<std::atomic<bool>>(false), byteCount, call.type == FrameType::post};
    RemoteReplySender sender(weak_from_this(), call, running.isCancelled);
    running.task.subscription = spawn(objectLoop, runQueuedRemoteCall(std::move(call), std::move(sender)));
    if (channel_ && !running.isPost)
        channel_->acknowledgeCall(id);
    runningCalls_.emplace(id, std::move(running));
    runningByteCount_ += byteCount;
    countQueuedStart(objectLoop);
}

void RemoteSession::countQueuedStart(const RunLoopRef& objectLoop) {
    if (objectLoop != loop)
        return;
    ++queuedStartCount_;
    // The job retains the session, so that a queued call can still reply if its caller is local.
    loop.enqueue([self = shared_from_this()] { --self->queuedStartCount_; }, WhenFull::exceed);
}

void RemoteSession::finishRunningCall(std::uint64_t id, OutgoingFrame& reply) {
    auto node = runningCalls_.extract(id);
    if (!node)
        return;
    RunningCall& running = node.mapped();
    running.task.subscription.detach();
    runningByteCount_ -= running.byteCount;
    if (!running.isPost)
        sendReply(id, reply);
    else if (FrameReader(reply.view()).getType() == FrameType::failure)
        sendReply(0, reply);
}

void RemoteSession::sendReply(std::uint64_t id, OutgoingFrame& reply) {
    try {
        sendChecked(reply, runningCalls_.empty());
    } catch (const Error& error) {
        sendFailure(id, Error(error.code(), "cannot send the result of the call: " + error.message()));
    }
}

void RemoteSession::sendFailure(std::uint64_t id, const Error& error) {
    sendControlFrame(createErrorFrame(FrameType::failure, id, error));
}

void RemoteSession::receiveDescribe(FrameReader& frame) {
    const RequestTarget target = readRequestTarget(frame);
    try {
        OutgoingFrame reply(FrameType::result, frame.getId());
        writeEncodedJSON(reply, registry_ ? registry_->describe(target.name, target.protocolName) : "[]");
        sendReply(frame.getId(), reply);
    } catch (const Error& error) {
        sendFailure(frame.getId(), error);
    }
}

void RemoteSession::receiveCancel(std::uint64_t id) {
    const auto publisher = publishers_.extract(id);
    if (auto node = runningCalls_.extract(id)) {
        RunningCall& running = node.mapped();
        *running.isCancelled = true;
        runningByteCount_ -= running.byteCount;
        running.task.cancel();
    }
}

void RemoteSession::endRunningCalls() noexcept {
    runningByteCount_ = 0;
    for (auto& [id, running] : std::exchange(runningCalls_, {})) {
        *running.isCancelled = true;
        // The sender of a post does not wait for it, and may disconnect immediately.
        if (!running.isPost)
            running.task.cancel();
        else if (registry_)
            registry_->adoptTask(std::move(running.task));
        else
            running.task.subscription.detach();
    }
}

} // namespace carob::detail

namespace carob {

std::optional<PeerCredentials> getCallerCredentials() {
    if (!detail::currentRemoteCaller)
        throw Error(ErrorCode::invalidState,
                    "getCallerCredentials() is available only in a remote call, before its first co_await");
    return *detail::currentRemoteCaller;
}

} // namespace carob
