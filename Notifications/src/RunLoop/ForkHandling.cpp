#include "ForkHandling.h"

#include <pthread.h>

namespace carob::detail {

unsigned trackForks() noexcept {
    [[maybe_unused]] static const int status = ::pthread_atfork(nullptr, nullptr, [] { ++forkDepth; });
    return forkDepth;
}

} // namespace carob::detail
