#include <carob/Runtime/detail/SpinLock.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace carob::detail {

void backOff(unsigned attempt) noexcept {
    constexpr unsigned yields = 64;
    if (attempt < yields)
        std::this_thread::yield();
    else
        std::this_thread::sleep_for(std::chrono::microseconds(std::min(attempt - yields + 1, 100U) * 10));
}

} // namespace carob::detail
