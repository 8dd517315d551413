#pragma once

#include "ValueSink.h"

#include <memory>

namespace carob::detail {

/// The scalar types that a writer supports in addition to strings and data.
enum class SupportedScalars {
    numberText, ///< Numbers only, which the writer receives through ValueSink::numberLiteral().
    allExceptNull,
};

/// Returns a sink that forwards to `target`, converting each unsupported value: a set to an array, a key to a
/// string, null to the empty string, and any other scalar to its text.
[[nodiscard]] std::unique_ptr<ValueSink> makeLossyFilter(ValueSink& target, SupportedScalars supported);

} // namespace carob::detail
