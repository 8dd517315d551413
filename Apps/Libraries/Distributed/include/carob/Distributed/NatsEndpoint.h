#pragma once

/// \file
/// Remote objects across machines.

#include <carob/Distributed/DistributedNotificationCenter.h>
#include <carob/Remote/RemoteObject.h>
#include <carob/Remote/RemoteServer.h>

namespace carob {

/// Returns the address of the service `serviceName`, for RemoteServer and connectRemote(). It uses the NATS
/// connection of `center`, with its TLS, login and subject prefix, and keeps that connection open.
///
/// The servers of one service are a queue group: each call goes to one of them. Once a client observes a
/// property or passes or requests a reference, all of its calls go to one server until that server is lost.
/// Errors: invalidArgument if `serviceName` is empty or longer than 80 bytes.
CAROB_EXPORT [[nodiscard]] RemoteEndpoint createNatsEndpoint(const DistributedNotificationCenter& center,
                                                             std::string_view serviceName);

} // namespace carob
