#pragma once

#include "Subcommands.h"

namespace command {

/// The options that only `find` has.
struct FindArguments {
    std::string pattern;
    std::string format = "text";
    bool ignoresCase = false;
    bool isDateRange = false;
    bool isRegularExpression = false;
    bool searchesOnlyKeys = false;
    bool searchesOnlyValues = false;
};

/// Searches `arguments.files` on all cores, and writes the matches in the order of the files' names.
/// Errors: UsageError for an invalid pattern; io if the output cannot be written.
ExitStatus runFind(const Arguments& arguments, const FindArguments& findArguments);

} // namespace command
