#include "StreamCore.h"

#include "Addresses.h"
#include "OutputDrain.h"

#include <algorithm>
#include <format>
#include <thread>

namespace carob::detail {
namespace {

constexpr std::size_t socketReadSize = 65'536;
constexpr std::size_t readsPerBatch = 256;
constexpr std::size_t maxBatchesInFlight = 2;

struct SocketWrite : uv_write_t {
    std::string bytes;
};

Outcome<std::vector<sockaddr_storage>> lookUpAddresses(const Endpoint& endpoint) {
    Outcome<std::vector<sockaddr_storage>> addresses;
    addresses.capture([&] { return resolveEndpoint(endpoint); });
    return addresses;
}

} // namespace

/// Is queued behind a batch of input on each delegate loop. The destructor decrements `batchesInFlight_` once
/// every loop has run or dropped the batch.
class StreamCore::BatchToken {
public:
    explicit BatchToken(std::shared_ptr<StreamCore> stream) : stream_(std::move(stream)) {
        ++stream_->batchesInFlight_;
    }
    BatchToken(const BatchToken&) = delete;
    BatchToken& operator=(const BatchToken&) = delete;
    ~BatchToken() {
        const auto acknowledge = [stream = stream_] {
            --stream->batchesInFlight_;
            stream->scheduleAdvance();
        };
        stream_->loop.enqueue(acknowledge, WhenFull::exceed);
    }

private:
    std::shared_ptr<StreamCore> stream_;
};

template <class F> void StreamCore::withOwner(uv_stream_t* handle, F step) noexcept {
    if (!handle->data)
        return;
    const auto stream = static_cast<StreamCore*>(static_cast<SocketCore*>(handle->data))->getSharedPointer();
    stream->loop.reportingErrors([&] {
        stream->scheduleAdvance();
        step(*stream);
    });
}

void StreamCore::connect() {
    startTimeout("connect to");
    if (endpoint.isUnixSocket())
        return connectToNextAddress();
    if (hasNumericHost(endpoint))
        return didResolve(lookUpAddresses(endpoint));
    // The lookup has its own thread, so that the program's background work cannot delay it. The thread is
    // detached, because a lookup cannot be interrupted.
    std::thread([weak = std::weak_ptr(getSharedPointer()), runLoop = loop, peer = endpoint] {
        auto finish = [weak, addresses = lookUpAddresses(peer)]() mutable {
            if (const auto stream = weak.lock(); stream && stream->isConnecting())
                stream->didResolve(std::move(addresses));
        };
        runLoop.enqueue(std::move(finish), WhenFull::exceed);
    }).detach();
}

void StreamCore::didResolve(Outcome<std::vector<sockaddr_storage>> addresses) {
    try {
        untriedAddresses_ = addresses.take();
        std::ranges::reverse(untriedAddresses_);
        connectToNextAddress();
    } catch (const Error& error) {
        fail(error);
    }
}

void StreamCore::connectToNextAddress() {
    openHandle();
    const auto onConnect = [](uv_connect_t* finished, int status) {
        const std::unique_ptr<uv_connect_t> owner(finished);
        withOwner(finished->handle, [&](StreamCore& stream) { stream.didConnect(status); });
    };
    auto* request = new uv_connect_t;
    if (endpoint.isUnixSocket())
        return uv_pipe_connect(request, &handle_->pipe, endpoint.path().c_str(), onConnect);
    sockaddr_storage address = untriedAddresses_.back();
    untriedAddresses_.pop_back();
    if (const int status = uv_tcp_connect(request, &handle_->tcp, toGenericAddress(address), onConnect);
        status < 0) {
        delete request;
        didConnect(status);
    }
}

void StreamCore::didConnect(int status) {
    if (status < 0)
        return untriedAddresses_.empty() ? fail(createSocketError("connect to", endpoint, status))
                                         : connectToNextAddress();
    phase_ = Phase::connected;
    isDidConnectPending_ = true;
    untriedAddresses_ = {};
    if (!isClosing_)
        timeout_ = {};
}

void StreamCore::acceptFrom(uv_stream_t& listener) {
    openHandle();
    if (const int status = uv_accept(&listener, &handle_->stream); status < 0)
        return fail(createSocketError("accept a connection on", endpoint, status));
    phase_ = Phase::connected;
    sockaddr_storage peer{};
    int size = sizeof peer;
    if (!endpoint.isUnixSocket() && uv_tcp_getpeername(&handle_->tcp, toGenericAddress(peer), &size) == 0)
        endpoint = toEndpoint(peer);
    scheduleAdvance();
}

void StreamCore::openPipe(int descriptor, bool isWriteEnd) {
    isPipe_ = true;
    phase_ = Phase::connected;
    hasInputEnded_ = isWriteEnd;
    output_ = isWriteEnd ? Output::open : Output::ended;
    scheduleAdvance();
    openHandle();
    if (const int status = uv_pipe_open(&handle_->pipe, descriptor); status < 0)
        throw createSocketError("open", endpoint, status);
}

void StreamCore::write(std::string_view bytes, std::string_view ending) {
    if (!isWritable())
        throw error_.value_or(
            Error(ErrorCode::invalidState,
                  std::format("cannot write to {}: the stream is closed", endpoint.description())));
    if (unsentBytes() + bytes.size() + ending.size() > options_.writeLimit)
        throw Error(ErrorCode::limitExceeded,
                    std::format("cannot write to {}: {} bytes would be unsent, and writeLimit is {} bytes",
                                endpoint.description(), unsentBytes() + bytes.size() + ending.size(),
                                options_.writeLimit));
    outgoing_.append(bytes).append(ending);
    isDidDrainPending_ |= isCongested();
    if (bytesBeingSent_.empty())
        scheduleAdvance();
}

void StreamCore::writeImmediately(std::string_view bytes) {
    if (phase_ == Phase::connected && isWritable() && bytesBeingSent_.empty()) {
        const uv_buf_t buffers[]{{outgoing_.data(), outgoing_.size()},
                                 {const_cast<char*>(bytes.data()), bytes.size()}};
        const unsigned firstIndex = outgoing_.empty() ? 1 : 0;
        const int status = uv_try_write(&handle_->stream, buffers + firstIndex, 2 - firstIndex);
        if (status < 0 && status != UV_EAGAIN) {
            scheduleAdvance();
            return didWrite(status);
        }
        const auto sentCount = static_cast<std::size_t>(std::max(status, 0));
        bytes.remove_prefix(sentCount - std::min(sentCount, outgoing_.size()));
        outgoing_.erase(0, sentCount);
    }
    if (!bytes.empty())
        write(bytes, "");
}

void StreamCore::finishWriting() {
    output_ = std::max(output_, Output::finishing);
    scheduleAdvance();
}

void StreamCore::flush() {
    if (phase_ != Phase::connected || !bytesBeingSent_.empty())
        return;
    if (!outgoing_.empty()) {
        auto* request = new SocketWrite{{}, std::exchange(outgoing_, {})};
        bytesBeingSent_ = request->bytes;
        const uv_buf_t buffer{request->bytes.data(), request->bytes.size()};
        const auto onWrite = [](uv_write_t* finished, int status) {
            const std::unique_ptr<SocketWrite> owner(static_cast<SocketWrite*>(finished));
            withOwner(finished->handle, [&](StreamCore& stream) { stream.didWrite(status); });
        };
        if (const int status = uv_write(request, &handle_->stream, &buffer, 1, onWrite); status < 0) {
            didWrite(status);
            delete request;
        }
    } else if (output_ == Output::finishing) {
        // The kernel has every byte, so libuv's queued shutdown has nothing to wait for.
        ::shutdown(getDescriptor(), SHUT_WR);
        output_ = Output::ended;
    }
}

void StreamCore::didWrite(int status) {
    bytesBeingSent_ = {};
    if (status >= 0)
        return;
    // Input that the peer sent before it closed can still be read.
    if (!error_)
        error_ = createSocketError("write to", endpoint, status);
    output_ = Output::ended;
    isDidDrainPending_ = false;
    std::string().swap(outgoing_);
}

void StreamCore::updateReading() {
    const bool isHandlerPaused = inputHandler_ && pauseCount_ != 0 && !isClosing_;
    const bool shouldRead = phase_ == Phase::connected && !hasInputEnded_ && !isHandlerPaused &&
                            input_.readableBytes() < socketReadSize;
    if (!handle_ || std::exchange(isReading_, shouldRead) == shouldRead)
        return;
    if (!shouldRead) {
        uv_read_stop(&handle_->stream);
        return;
    }
    const auto allocate = [](uv_handle_t*, std::size_t, uv_buf_t* buffer) {
        thread_local std::vector<char> scratch(socketReadSize);
        *buffer = {scratch.data(), scratch.size()};
    };
    const auto onRead = [](uv_stream_t* handle, ssize_t count, const uv_buf_t* buffer) {
        if (count <= 0 || !passToInputHandler(handle, {buffer->base, static_cast<std::size_t>(count)}))
            withOwner(handle, [&](StreamCore& stream) { stream.didRead(count, buffer->base); });
    };
    if (const int status = uv_read_start(&handle_->stream, allocate, onRead); status < 0)
        fail(createSocketError("read from", endpoint, status));
}

bool StreamCore::passToInputHandler(uv_stream_t* handle, std::string_view bytes) noexcept {
    auto* owner = static_cast<StreamCore*>(static_cast<SocketCore*>(handle->data));
    if (!owner || !owner->inputHandler_ || owner->isClosing_)
        return false;
    const auto stream = owner->getSharedPointer();
    stream->loop.reportingErrors([&] {
        stream->inputHandler_(bytes);
        stream->updateReading();
    });
    return true;
}

void StreamCore::didRead(ssize_t count, const char* bytes) {
    if (count == UV_EOF) {
        hasInputEnded_ = true;
        input_.finish();
    } else if (count < 0) {
        fail(createSocketError("read from", endpoint, static_cast<int>(count)));
    } else if (!isClosing_ && !input_.append({bytes, static_cast<std::size_t>(count)})) {
        fail({ErrorCode::limitExceeded, std::format("{} sent a line of more than {} bytes",
                                                    endpoint.description(), options_.maxLineLength)});
    }
    updateReading();
}

std::optional<std::string> StreamCore::tryRead() {
    std::optional<std::string> chunk = input_.take();
    if (!chunk && error_ && isAtEnd())
        throw Error(*error_);
    if (chunk && !isReading_)
        scheduleAdvance();
    return chunk;
}

void StreamCore::resume() {
    if (pauseCount_ == 0)
        throw Error(ErrorCode::invalidState, "the stream is not paused");
    if (--pauseCount_ == 0)
        scheduleAdvance();
}

void StreamCore::deliverInput(const Ref<Stream>& stream) {
    const auto mayDeliver = [&] {
        return pauseCount_ == 0 && delegates.size() != 0 && input_.readableBytes() != 0;
    };
    if (!mayDeliver() || batchesInFlight_ >= maxBatchesInFlight)
        return;
    for (std::size_t count = 0; count < readsPerBatch && mayDeliver(); ++count)
        if (const std::optional<std::string> chunk = input_.take())
            notifyDelegates<"stream:didRead:">(stream, *chunk);
    if (mayDeliver())
        scheduleAdvance();
    if (delegateLoops.empty())
        return;
    const auto token = std::make_shared<BatchToken>(getSharedPointer());
    for (const RunLoopRef& delegateLoop : delegateLoops)
        delegateLoop.enqueue([token] {}, WhenFull::exceed);
}

void StreamCore::advance(const Ref<Socket>& socket) {
    const Ref<Stream> stream(static_cast<Stream*>(socket.get()));
    const auto hasDelegates = [&] { return stream && delegates.size() != 0; };
    if (hasDelegates() && std::exchange(isDidConnectPending_, false))
        notifyDelegates<"streamDidConnect:">(stream);
    if (hasDelegates())
        deliverInput(stream);
    if (hasDelegates() && isWritable() && unsentBytes() == 0 && std::exchange(isDidDrainPending_, false))
        notifyDelegates<"streamDidDrain:">(stream);
    if (hasDelegates() && isAtEnd() && pauseCount_ == 0 && batchesInFlight_ == 0 &&
        !(isPipe_ && isWritable()))
        close();
    flush();
    updateReading();
    if (unsentBytes() == 0)
        terminationBlocker_.reset();
    if (hasInputEnded_ && output_ == Output::ended)
        closeImmediately();
    if (hasDelegates() && isClosed() && isAtEnd() && std::exchange(isDidClosePending_, false))
        notifyDelegates<"stream:didClose:">(stream, error_);
}

void StreamCore::close() {
    if (std::exchange(isClosing_, true))
        return;
    // Input is read to its end and dropped: closing with any unread would reset the connection and lose the
    // output.
    input_.clear();
    hasInputEnded_ |= isPipe_; // A pipe has one direction, so unread input endangers no output.
    finishWriting();
    if (isClosed() || loop.isClosed())
        return;
    terminationBlocker_.emplace(loop);
    startTimeout("finish closing the connection to");
}

void StreamCore::abort() {
    input_.clear();
    closeImmediately();
    scheduleAdvance();
}

void StreamCore::startTimeout(const char* action) {
    const auto countUnsentBytes = [](const StreamCore& stream) {
        return stream.outgoing_.size() +
               (stream.handle_ ? uv_stream_get_write_queue_size(&stream.handle_->stream) : 0);
    };
    timeout_ = loop.after(options_.timeout, [weak = std::weak_ptr(getSharedPointer()), action,
                                             countUnsentBytes, previous = countUnsentBytes(*this)] {
        const auto stream = weak.lock();
        if (stream && countUnsentBytes(*stream) < previous)
            stream->startTimeout(action); // The peer is slow, but still reading.
        else if (stream)
            stream->fail(createSocketError(action, stream->endpoint, UV_ETIMEDOUT));
    });
}

void StreamCore::fail(const Error& error) {
    if (!error_)
        error_ = error;
    input_.dropIncomplete();
    closeImmediately();
    scheduleAdvance();
}

void StreamCore::loopWillClose() noexcept {
    loop.reportingErrors([&] { startOutputDrain(); });
    if (!error_)
        error_.emplace(ErrorCode::cancelled, "the stream's run loop has been destroyed");
    closeImmediately();
}

/// The drain runs after the loop's other sockets have closed, so it never waits for a peer on the same loop.
void StreamCore::startOutputDrain() {
    if (error_ || isPipe_ || (phase_ == Phase::connecting && outgoing_.empty()))
        return;
    const std::size_t queuedCount = handle_ ? uv_stream_get_write_queue_size(&handle_->stream) : 0;
    std::string bytes(bytesBeingSent_.substr(bytesBeingSent_.size() - queuedCount));
    bytes += outgoing_;
    auto drain = std::make_unique<OutputDrain>(getDescriptor(), endpoint, std::move(bytes), options_.timeout);
    if (drain->countUndeliveredBytes() != 0)
        runAfterClose(loop, [drain = std::move(drain)]() mutable { std::exchange(drain, nullptr)->run(); });
}

int StreamCore::getDescriptor() const noexcept {
    uv_os_fd_t descriptor = -1;
    if (handle_)
        uv_fileno(&handle_->handle, &descriptor);
    return descriptor;
}

std::optional<PeerCredentials> StreamCore::getPeerCredentials() const noexcept {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (phase_ != Phase::connected || !endpoint.isUnixSocket() ||
        ::getsockopt(getDescriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return std::nullopt;
    return PeerCredentials{.processId = peer.pid, .userId = peer.uid, .groupId = peer.gid};
}

void StreamCore::closeImmediately() noexcept {
    if (unsentBytes() != 0 && !loop.isClosed())
        resetOnClose(getDescriptor());
    terminationBlocker_.reset();
    phase_ = Phase::closed;
    output_ = Output::ended;
    hasInputEnded_ = true;
    bytesBeingSent_ = {};
    std::string().swap(outgoing_);
    timeout_ = {};
    closeHandle();
}

} // namespace carob::detail
