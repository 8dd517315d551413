#pragma once

/// \file
/// The function type of hooks and handlers, which any thread may call.

#include <carob/Runtime/detail/SerializedCallable.h>

#include <functional>

namespace carob {

template <class Signature> class CallbackFunction;

/// A move-only function that several threads may call at once.
///
/// Threads: a callable with a const `operator()` is called directly, so its calls may overlap. A callable
/// that can change its own state, such as a `mutable` lambda or a `std::function`, is called by one thread at
/// a time. Re-entry: a call may cause another call of the same function.
template <class... A> class CallbackFunction<void(A...)> : public std::move_only_function<void(A...) const> {
    using Base = std::move_only_function<void(A...) const>;

public:
    CallbackFunction() noexcept = default;
    CallbackFunction(std::nullptr_t) noexcept {}

    template <class F>
        requires(!std::is_same_v<F, CallbackFunction> && std::is_invocable_v<F&, A...>)
    CallbackFunction(F callable) : Base(wrapCallable(std::move(callable))) {}

private:
    template <class F> static Base wrapCallable(F callable) {
        // These wrappers may be empty, and they hide whether their target is mutable.
        if constexpr (std::is_same_v<F, std::function<void(A...)>> ||
                      std::is_same_v<F, std::move_only_function<void(A...)>>)
            return callable ? Base(detail::SerializedCallable<F>(std::move(callable))) : Base();
        else
            return detail::ThreadSafeCallable<F, A...>(std::move(callable));
    }
};

} // namespace carob
