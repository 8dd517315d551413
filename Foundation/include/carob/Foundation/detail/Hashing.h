#pragma once

/// \file
/// The hash functions behind every value. They are keyed with secrets generated at process start, so an
/// attacker cannot precompute collisions. A hash is valid only within its process.

#include <carob/Runtime/Export.h>
#include <carob/Runtime/detail/Unaligned.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace carob::detail {

CAROB_EXPORT extern std::uint64_t hashSecrets[4];

inline std::uint64_t multiplyAndFold(std::uint64_t a, std::uint64_t b) noexcept {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

/// The hash of two words, in order. Every bit of the result depends on both.
inline std::size_t hashCombine(std::uint64_t first, std::uint64_t second) noexcept {
    return multiplyAndFold(multiplyAndFold(first ^ hashSecrets[0], second ^ hashSecrets[1]), hashSecrets[2]);
}

inline std::size_t hashWord(std::uint64_t word) noexcept {
    return hashCombine(word, 0);
}

/// Hashes more than 32 bytes, with XXH3.
CAROB_EXPORT [[gnu::pure]] std::size_t hashLongBytes(std::string_view bytes) noexcept;

/// Hashes any bytes. Keys and names are usually short, and are hashed inline to avoid a call.
inline std::size_t hashBytes(std::string_view bytes) noexcept {
    if (bytes.size() > 32)
        return hashLongBytes(bytes);
    const char* cursor = bytes.data();
    const char* end = cursor + bytes.size();
    std::uint64_t state = hashSecrets[3] * (bytes.size() + 1);
    if (bytes.size() < 8) {
        std::uint64_t word = 0;
        for (; cursor != end; ++cursor)
            word = word << 8U | static_cast<unsigned char>(*cursor);
        return hashCombine(word, state);
    }
    if (bytes.size() > 16) {
        state = multiplyAndFold(loadUnaligned<std::uint64_t>(cursor) ^ hashSecrets[0],
                                loadUnaligned<std::uint64_t>(cursor + 8) ^ state) +
                hashSecrets[1];
        cursor = end - 16;
    }
    return hashCombine(loadUnaligned<std::uint64_t>(cursor), loadUnaligned<std::uint64_t>(end - 8) ^ state);
}

} // namespace carob::detail
