#pragma once

/// \file
/// Mutual exclusion for the calls of a callable that changes its own state.

#include <carob/Runtime/Export.h>

#include <atomic>
#include <type_traits>
#include <utility>

namespace carob::detail {

/// Identifies the thread that is running a SerializedCallable; null while none is.
using CallOwner = std::atomic<const void*>;

/// Makes this thread the owner for a scope, after waiting for the current owner's call to return.
///
/// It does not wait if the owner is this thread, or is blocked, directly or through other threads, on a call
/// that this thread owns. Such an owner cannot resume before this scope ends, so the call is an ordinary
/// re-entrant one, and callables that call each other cannot deadlock.
class CAROB_EXPORT SerializedCallScope {
public:
    explicit SerializedCallScope(CallOwner& owner);
    SerializedCallScope(const SerializedCallScope&) = delete;
    SerializedCallScope& operator=(const SerializedCallScope&) = delete;
    ~SerializedCallScope() {
        if (acquired_)
            acquired_->store(nullptr, std::memory_order_release);
    }

private:
    CallOwner* acquired_; // Null in a re-entrant call.
};

/// Gives `F` a const `operator()` that runs on one thread at a time. It must outlive its calls.
template <class F> class SerializedCallable {
public:
    explicit SerializedCallable(F callable) : callable_(std::move(callable)) {}
    SerializedCallable(SerializedCallable&& other) noexcept(std::is_nothrow_move_constructible_v<F>)
        : callable_(std::move(other.callable_)) {}

    template <class... A> std::invoke_result_t<F&, A...> operator()(A&&... arguments) const {
        const SerializedCallScope scope(owner_);
        return callable_(std::forward<A>(arguments)...);
    }

private:
    mutable F callable_;
    mutable CallOwner owner_{nullptr};
};

/// `F` itself if a const `F` can be called with arguments `A`, and otherwise a SerializedCallable.
template <class F, class... A>
using ThreadSafeCallable = std::conditional_t<std::is_invocable_v<const F&, A...>, F, SerializedCallable<F>>;

} // namespace carob::detail
