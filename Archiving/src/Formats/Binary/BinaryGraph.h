#pragma once

#include "BinaryView.h"
#include "Streaming/ValueSink.h"

#include <carob/Archiving/Limits.h>

namespace carob::detail {

/// Returns the number of object references in `container`.
inline std::size_t getReferenceCount(const BinaryObject& container) noexcept {
    return container.kind == BinaryKind::dictionary ? 2 * container.count() : container.count();
}

inline ContainerKind toContainerKind(const BinaryObject& container) noexcept {
    return container.kind == BinaryKind::dictionary ? ContainerKind::dictionary
           : container.kind == BinaryKind::set      ? ContainerKind::set
                                                    : ContainerKind::array;
}

/// Returns the error for the object `key`, a container that is used as a dictionary key.
[[nodiscard]] Error makeContainerKeyError(const BinaryView& view, std::size_t key);

/// Validates every object that is reachable from `root`, in time proportional to the file size.
/// Errors: syntax, cycle, limitExceeded.
void checkBinaryGraph(const BinaryView& view, std::size_t root, const Limits& limits);

/// Emits the file's value to `sink`, with shared objects expanded and with the entries of duplicate keys.
/// Each range starts at the object's offset. Errors: as checkBinaryGraph().
void emitBinary(const BinaryView& view, ValueSink& sink, const Limits& limits);

} // namespace carob::detail
