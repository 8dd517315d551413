#pragma once

/// \file
/// A borrowed callable.

#include <type_traits>
#include <utility>

namespace carob {

template <class Signature> class FunctionRef;

/// A non-owning reference to a callable. Use it only as a parameter type.
template <class R, class... A> class FunctionRef<R(A...)> {
public:
    template <class F>
        requires(!std::is_same_v<F, FunctionRef> && std::is_invocable_r_v<R, const F&, A...>)
    FunctionRef(const F& callable) noexcept
        : callable_(&callable), call_([](const void* erased, A... arguments) -> R {
              return static_cast<R>((*static_cast<const F*>(erased))(std::forward<A>(arguments)...));
          }) {}

    R operator()(A... arguments) const { return call_(callable_, std::forward<A>(arguments)...); }

private:
    const void* callable_;
    R (*call_)(const void*, A...);
};

} // namespace carob
