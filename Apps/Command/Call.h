#pragma once

#include <span>
#include <string>

namespace command {

/// Replaces this process with `carob-call`, which is a separate program so that the other subcommands load no
/// networking libraries. Errors: io if that program is not installed.
[[noreturn]] void executeCallProgram(std::span<const std::string> arguments);

} // namespace command
