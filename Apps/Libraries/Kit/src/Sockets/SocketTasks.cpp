#include <carob/Kit/SocketTasks.h>

namespace carob {
namespace {

Awaitable<void> waitForActivity(const Socket& socket) {
    return Awaitable<void>([&socket](const Resumer<void>& resume) { return socket.onActivity(resume); });
}

void throwIfStreamFailed(const Stream& stream) {
    if (const std::optional<Error> error = stream.error())
        throw Error(*error);
}

} // namespace

// NOLINTBEGIN(performance-unnecessary-value-param): a coroutine outlives its caller's arguments.

Task<Ref<Stream>> connectTo(Endpoint endpoint, StreamOptions options) {
    Ref<Stream> stream = Stream::connect(endpoint, options);
    while (stream->isConnecting())
        co_await waitForActivity(*stream);
    throwIfStreamFailed(*stream);
    co_return stream;
}

Task<Ref<Stream>> nextStream(Ref<Listener> listener) {
    for (;;) {
        if (Ref<Stream> stream = listener->tryAccept())
            co_return stream;
        co_await waitForActivity(*listener);
    }
}

Task<std::optional<std::string>> readFrom(Ref<Stream> stream) {
    for (;;) {
        std::optional<std::string> input = stream->tryRead();
        if (input || stream->isAtEnd())
            co_return input;
        co_await waitForActivity(*stream);
    }
}

Task<> writeTo(Ref<Stream> stream, std::string bytes) {
    while (stream->isWritable() && stream->isCongested())
        co_await waitForActivity(*stream);
    stream->write(bytes);
}

Task<> closeStream(Ref<Stream> stream) {
    stream->close();
    while (!stream->isClosed())
        co_await waitForActivity(*stream);
    throwIfStreamFailed(*stream);
}

// NOLINTEND(performance-unnecessary-value-param)

} // namespace carob
