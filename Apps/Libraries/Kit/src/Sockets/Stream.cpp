#include "StreamCore.h"

#include <carob/Kit/detail/StreamAccess.h>

namespace carob {

CAROB_DEFINE_CLASS(Stream, "CarobStream");

Stream::Stream(const std::shared_ptr<detail::StreamCore>& core) : Socket(core) {}

Ref<Stream> Stream::connect(const Endpoint& endpoint, const StreamOptions& options) {
    return detail::StreamAccess::connect(RunLoop::current(), endpoint, options);
}

detail::StreamCore& Stream::stream() const {
    return static_cast<detail::StreamCore&>(core());
}

void Stream::write(std::string_view bytes) const {
    stream().write(bytes, "");
}

void Stream::writeLine(std::string_view line) const {
    if (const std::size_t offset = line.find('\n'); offset != std::string_view::npos)
        throw Error(ErrorCode::invalidArgument, "a line cannot contain a line feed", {.offset = offset});
    stream().write(line, "\n");
}

void Stream::finishWriting() const {
    stream().finishWriting();
}

std::optional<std::string> Stream::tryRead() const {
    return stream().tryRead();
}

void Stream::pauseReading() const {
    stream().pause();
}

void Stream::resumeReading() const {
    stream().resume();
}

void Stream::abort() const {
    stream().abort();
}

bool Stream::isConnecting() const {
    return stream().isConnecting();
}

bool Stream::isWritable() const {
    return stream().isWritable();
}

bool Stream::isCongested() const {
    return stream().isCongested();
}

bool Stream::isAtEnd() const {
    return stream().isAtEnd();
}

bool Stream::isClosed() const {
    return stream().isClosed();
}

std::size_t Stream::unsentBytes() const {
    return stream().unsentBytes();
}

std::optional<Error> Stream::error() const {
    return stream().error();
}

std::optional<PeerCredentials> Stream::getPeerCredentials() const {
    return stream().getPeerCredentials();
}

namespace detail {

Ref<Stream> StreamAccess::connect(const RunLoopRef& loop, const Endpoint& endpoint,
                                  const StreamOptions& options) {
    auto created = make<Stream>(std::make_shared<StreamCore>(loop, endpoint, options));
    created->stream().connect();
    return created;
}

void StreamAccess::setInputHandler(const Stream& stream, std::function<void(std::string_view)> handler) {
    stream.stream().setInputHandler(std::move(handler));
}

void StreamAccess::writeImmediately(const Stream& stream, std::string_view bytes) {
    stream.stream().writeImmediately(bytes);
}

} // namespace detail
} // namespace carob
