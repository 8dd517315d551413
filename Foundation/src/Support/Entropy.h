#pragma once

#include <cstddef>
#include <span>

namespace carob::detail {

/// Fills up to 256 bytes from the system's secure generator. Errors: io.
void fillWithEntropy(std::span<std::byte> bytes);

} // namespace carob::detail
