#include "RemoteTarget.h"

#include "RemoteSession.h"

namespace carob::detail {
namespace {

/// Delivers each frame to the session that sent it.
class LoopbackChannel final : public RemoteChannel {
public:
    explicit LoopbackChannel(const RunLoopRef& loop) noexcept : loop_(loop) {}

    void sendFrame(std::string_view frame, FrameRoute, bool) override {
        // The job retains the session, so that a posted message outlives the last proxy.
        if (auto receiver = delegate.lock())
            loop_.enqueue([receiver, bytes = std::string(frame)] { receiver->receiveFrame(bytes); },
                          WhenFull::exceed);
    }
    void close() noexcept override { delegate.reset(); }
    [[nodiscard]] std::size_t getMaxFrameSize() const noexcept override {
        return RemoteOptions().maxFrameSize;
    }
    [[nodiscard]] std::size_t getUnsentByteCount() const override { return 0; }
    [[nodiscard]] bool isCongested() const override { return false; }

private:
    const RunLoopRef loop_;
};

} // namespace

RemoteTarget::~RemoteTarget() {
    if (referenceId != 0)
        session->runOnLoop([id = referenceId, validGeneration = generation](RemoteSession& owner) {
            owner.releasePeerObject(id, validGeneration);
        });
}

const RemoteTarget& RemoteTarget::getMessageTarget() const {
    if (!local)
        return *this;
    std::call_once(loopbackOnce_, [this] {
        loopbackProxy_ = RemoteSession::createLoopback(std::make_shared<LoopbackChannel>(local->loop), local);
    });
    return *loopbackProxy_;
}

void OutgoingFrame::writeTarget(const RemoteTarget& target, std::string_view protocolName) {
    writeInteger(target.referenceId);
    writeString(target.name);
    writeString(protocolName);
    if (target.referenceId != 0) {
        receiverProxy = target.shared_from_this();
        needsBoundServer = true;
    }
}

void OutgoingFrame::writeValue(const RemoteValueType& type, const void* value) {
    if (!type.getInterface)
        return writeEncodedValue(*this, *type.type, value);
    if (const auto& target = static_cast<const RemoteHandle*>(value)->target) {
        references.push_back({size(), target});
        needsBoundServer = true;
    }
    writeInteger(static_cast<std::uint8_t>(EncodedValueTag::senderReference));
    writeInteger(std::uint64_t{0});
}

void PendingRemoteCall::finish(std::exception_ptr failure) {
    error = std::move(failure);
    MutexLock lock(mutex);
    isFinished.store(true, std::memory_order_release);
    const std::optional<Resumer<void>> resume = std::exchange(waiter, std::nullopt);
    lock.unlock();
    if (resume)
        (*resume)();
}

} // namespace carob::detail
