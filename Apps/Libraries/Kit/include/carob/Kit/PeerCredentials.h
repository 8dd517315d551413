#pragma once

/// \file
/// The identity of the process at the other end of a Unix socket.

#include <cstdint>

namespace carob {

/// The credentials that a process had when it connected or listened. The kernel provides them, so a peer
/// cannot forge them.
struct PeerCredentials {
    std::int32_t processId = 0; ///< 0 if the process is not visible in this PID namespace.
    std::uint32_t userId = 0;   ///< The effective user ID.
    std::uint32_t groupId = 0;  ///< The effective group ID.
};

} // namespace carob
