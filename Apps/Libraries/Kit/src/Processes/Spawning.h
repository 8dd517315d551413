#pragma once

#include <carob/Kit/Process.h>

#include "Support/UniqueDescriptor.h"

#include <array>

namespace carob::detail {

struct SpawnedChild {
    pid_t identifier = 0;
    bool leadsGroup = false;
    std::array<UniqueDescriptor, 3> pipes; ///< The parent's ends, by the child's descriptor number.
};

/// Starts a child with `posix_spawn`. `uv_spawn` is not used, because it copies the parent's page tables,
/// passes on every descriptor that lacks FD_CLOEXEC and every ignored real-time signal, runs a file of
/// unknown format with `/bin/sh`, and connects the child to sockets, on which opening `/dev/stdout` fails.
///
/// Errors: io; invalidArgument.
SpawnedChild spawnChild(const std::vector<std::string>& arguments, const ProcessOptions& options);

} // namespace carob::detail
