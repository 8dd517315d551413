#include "NestingLimit.h"

#include <carob/Runtime/Error.h>

#include <format>
#include <pthread.h>

namespace carob::detail {

CAROB_THREAD_LOCAL ChangeNesting changeNesting{};

namespace {

constexpr std::uint32_t maxChangeDepth = 2000;

/// Enough for one more observer, and for throwing an exception from it.
constexpr std::uintptr_t reservedStackBytes = std::uintptr_t{96} * 1024;

/// Returns the lowest address of this thread's stack, or 0 if the system cannot report it.
std::uintptr_t queryStackLimit() noexcept {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return 0;
    void* address = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &address, &size);
    pthread_attr_destroy(&attributes);
    return reinterpret_cast<std::uintptr_t>(address);
}

bool isStackNearlyFull() noexcept {
    thread_local const std::uintptr_t limit = queryStackLimit();
    // On a stack that is not the thread's own, such as a fiber's, the difference is large or wraps around.
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - limit < reservedStackBytes;
}

} // namespace

void checkChangeNesting() {
    const std::uint32_t depth = changeNesting.depth;
    const bool isUnwinding = changeNesting.hasExceededLimit && depth > 0;
    changeNesting.hasExceededLimit = isUnwinding || depth >= maxChangeDepth ||
                                     (depth >= ChangeNesting::uncheckedDepth && isStackNearlyFull());
    if (changeNesting.hasExceededLimit)
        throw Error(ErrorCode::cycle,
                    std::format("nested changes by observers or bindings exceeded {} levels or the stack "
                                "(current depth {}); an observer may be writing the key that it observes",
                                maxChangeDepth, depth));
}

} // namespace carob::detail
