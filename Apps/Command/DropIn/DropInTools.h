#pragma once

/// \file
/// Replacements for Apple's command-line tools. Each function takes the arguments after the tool's name, and
/// reports errors with the tool's own messages and exit status.

#include "Subcommands.h"

#include <span>

namespace command {

ExitStatus runPlutil(std::span<const std::string> arguments);
ExitStatus runPlistBuddy(std::span<const std::string> arguments);

} // namespace command
