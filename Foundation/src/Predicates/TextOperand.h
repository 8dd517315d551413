#pragma once

#include <carob/Foundation/String.h>

namespace carob::detail {

/// Returns `value` as the operand of a text comparison. A `std::string` that is not valid UTF-8 is boxed as a
/// Data; each of its invalid sequences becomes U+FFFD. Errors: typeMismatch if `value` is not text.
String toTextOperand(const Id& value);

} // namespace carob::detail
