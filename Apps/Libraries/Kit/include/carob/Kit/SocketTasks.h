#pragma once

/// \file
/// Sockets for coroutines. The task must be on the socket's loop. Cancelling one loses no input.

#include <carob/Kit/Listener.h>
#include <carob/Notifications/Task.h>

namespace carob {

/// Connects to `endpoint`, and returns the connected stream. Errors: io, naming the endpoint.
CAROB_EXPORT Task<Ref<Stream>> connectTo(Endpoint endpoint, StreamOptions options = {});

/// Returns the next connection that `listener` accepts. Errors: cancelled if the listener closes.
CAROB_EXPORT Task<Ref<Stream>> nextStream(Ref<Listener> listener);

/// Returns the next line or chunk, according to the stream's framing, or nothing at the end of input. Errors:
/// the stream's error.
CAROB_EXPORT Task<std::optional<std::string>> readFrom(Ref<Stream> stream);

/// Waits while the stream is congested, then writes. Errors: those of Stream::write().
CAROB_EXPORT Task<> writeTo(Ref<Stream> stream, std::string bytes);

/// Closes the stream, and waits until all is sent and the peer has closed too. Errors: the stream's error.
CAROB_EXPORT Task<> closeStream(Ref<Stream> stream);

} // namespace carob
