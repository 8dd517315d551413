#pragma once

/// \file
/// The token that every observer, hook, handler and timer returns.

#include <carob/Runtime/Export.h>

#include <utility>

namespace carob {

namespace detail {
class Callback;
}

/// Keeps an observer, hook, handler or timer registered. Destroying it or assigning to it cancels it.
///
/// Ownership: the subscription and its source may be destroyed in either order.
/// Threads: cancel() and isActive() may be called concurrently from any thread.
/// Re-entry: a callback may cancel or destroy any subscription, its own included.
class [[nodiscard]] CAROB_EXPORT Subscription final {
public:
    Subscription() noexcept = default;

    /// Adopts one reference to a callback. For the layers that offer subscriptions.
    explicit Subscription(detail::Callback* callback) noexcept : callback_(callback) {}

    Subscription(Subscription&& other) noexcept : callback_(std::exchange(other.callback_, nullptr)) {}
    Subscription& operator=(Subscription&& other) noexcept {
        Subscription previous(std::move(other));
        std::swap(callback_, previous.callback_);
        return *this;
    }
    ~Subscription() {
        if (callback_)
            end();
    }

    /// Cancels the subscription. The callback does not start after this returns. Idempotent.
    ///
    /// Outside any callback, it also waits for calls that are running on other threads, so the callback's
    /// captures may then be freed. Inside a callback it does not wait, and the closure is destroyed after its
    /// last call.
    void cancel() noexcept;

    /// Releases this token and leaves the callback registered for the lifetime of its source.
    void detach() noexcept;

    /// Returns false after cancel(), detach() or a move, and after the source is destroyed.
    [[nodiscard]] bool isActive() const noexcept;

private:
    void end() noexcept;

    detail::Callback* callback_ = nullptr;
};

} // namespace carob
