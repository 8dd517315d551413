#pragma once

#include <carob/Notifications/Task.h>

namespace carob::detail {

// GCC warns about the frame of a coroutine template whose argument is a local or unnamed-namespace type.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
/// Returns a task that runs `work` on the I/O threads. `work` may take a `std::stop_token`.
template <class F> Task<WorkResult<F>> createIOTask(F work) {
    co_return co_await inIOThreadPool(std::move(work));
}
#pragma GCC diagnostic pop

} // namespace carob::detail
