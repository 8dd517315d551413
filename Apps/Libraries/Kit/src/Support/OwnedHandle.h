#pragma once

#include <uv.h>

#include <memory>

#include <unistd.h>

namespace carob::detail {

/// Closes a libuv handle on its loop's thread, and frees it in the close callback. Pending requests complete
/// first, and find its `data` null.
struct HandleCloser {
    pid_t ownerProcess = 0;

    void operator()(uv_any_handle* any) const noexcept {
        any->handle.data = nullptr;
        if (::getpid() !=
            ownerProcess) // Closing would remove it from the epoll instance that the parent uses.
            return;
        uv_close(&any->handle, [](uv_handle_t* closed) { delete reinterpret_cast<uv_any_handle*>(closed); });
    }
};

using OwnedHandle = std::unique_ptr<uv_any_handle, HandleCloser>;

/// Creates a handle whose `data` is `owner`. Returns null if `initialize` returns a negative libuv status.
template <class F> OwnedHandle makeHandle(void* owner, F initialize) {
    auto any = std::make_unique<uv_any_handle>();
    if (initialize(*any) < 0)
        return nullptr;
    any->handle.data = owner;
    return OwnedHandle(any.release(), HandleCloser{::getpid()});
}

} // namespace carob::detail
