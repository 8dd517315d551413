#pragma once

#include <cstddef>

// A sanitizer's runtime defines this, and otherwise the address is null.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_heap_size(); // NOLINT(bugprone-reserved-identifier)

/// A sanitizer keeps freed memory and pads stack frames, so a test that measures either asks.
inline bool isSanitized() {
    return &__sanitizer_get_heap_size != nullptr;
}

/// Returns the size of a large input or the length of a long run. Sanitized builds run the same code about
/// fifty times more slowly, so they get a tenth of it.
template <class Count> Count reduceIfSanitized(Count count) {
    return isSanitized() ? count / 10 : count;
}
