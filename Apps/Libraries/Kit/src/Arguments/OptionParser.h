#pragma once

#include "ProgramOption.h"

#include <carob/Kit/Arguments.h>

namespace carob::detail {

/// The text that `--help` and `--version` print.
struct ProgramDescription {
    std::string name;
    std::string summary;
    const ArgumentOptions& options;
};

/// Sets the value of each of `options` that `arguments`, without the program's name, give. `--help` and
/// `--version` print their text and exit. Errors: syntax for an unknown option or a missing value;
/// invalidArgument if `options` conflict with each other.
void readCommandLine(std::span<const char* const> arguments, const ProgramDescription& program,
                     std::span<ProgramOption> options);

} // namespace carob::detail
