#include <carob/Foundation/detail/Hashing.h>

#include "Entropy.h"

#include <array>

// This makes xxHash a build-time dependency only.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace carob::detail {

std::uint64_t hashSecrets[4];

namespace {

alignas(64) std::array<std::byte, XXH3_SECRET_SIZE_MIN> longHashSecret;

// Runs before any static initializer can hash a value.
[[gnu::constructor(101)]] void initializeHashSecrets() {
    // One system call serves both secrets.
    std::array<std::byte, sizeof hashSecrets + sizeof longHashSecret> entropy;
    fillWithEntropy(entropy);
    std::memcpy(hashSecrets, entropy.data(), sizeof hashSecrets);
    std::memcpy(longHashSecret.data(), entropy.data() + sizeof hashSecrets, sizeof longHashSecret);
    // Elements 2 and 3 are multipliers, so they must be odd and large. Element 2 is a constant, because a
    // random multiplier can mix poorly.
    hashSecrets[2] = 0x9E37'79B9'7F4A'7C15;
    hashSecrets[3] |= 0x8000'0000'0000'0001;
}

} // namespace

std::size_t hashLongBytes(std::string_view bytes) noexcept {
    return XXH3_64bits_withSecret(bytes.data(), bytes.size(), longHashSecret.data(), longHashSecret.size());
}

} // namespace carob::detail
