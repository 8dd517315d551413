#include "Entropy.h"

#include <carob/Runtime/Error.h>

#include <cerrno>
#include <system_error>

#include <sys/random.h>

namespace carob::detail {

void fillWithEntropy(std::span<std::byte> bytes) {
    if (::getentropy(bytes.data(), bytes.size()) != 0)
        throw Error(ErrorCode::io, "cannot get random bytes: " + std::generic_category().message(errno));
}

} // namespace carob::detail
