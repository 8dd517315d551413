#pragma once

/// \file
/// Validation of property lists.

#include <carob/Archiving/Limits.h>
#include <carob/Runtime/Error.h>

#include <vector>

namespace carob {

class Data;

/// Returns the problems in a property list, JSON file or keyed archive, each with its line and column or byte
/// offset: duplicate keys, an archive's out-of-range UIDs, constructs that Apple's reader rejects or
/// misreads, and any error that stops parsing. The result is empty for a valid file. After 1,000 problems,
/// one more Error gives the number that were omitted.
CAROB_EXPORT [[nodiscard]] std::vector<Error> lintPropertyList(const Data& file, const Limits& limits = {});

} // namespace carob
