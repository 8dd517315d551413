#pragma once

/// \file
/// Loading a value from an unaligned address.

#include <cstring>

namespace carob::detail {

template <class T> T loadUnaligned(const void* bytes) noexcept {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

} // namespace carob::detail
