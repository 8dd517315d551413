#pragma once

/// \file
/// The code of a method, as a value.

#include <carob/Runtime/MethodSignature.h>
#include <carob/Runtime/Send.h>
#include <carob/Runtime/detail/IntrusivePtr.h>
#include <carob/Runtime/detail/SerializedCallable.h>

namespace carob {

/// As an implementation's second parameter, receives the selector that it was called by.
struct CurrentSelector : Selector {};

namespace detail {

/// The code of a method.
///
/// A permanent body is never freed, so caches store it and call it directly. Any other body is a closure: it
/// is reference-counted, is reached only through an Adapter, and its function receives a BoundClosure as its
/// Imp.
struct CAROB_EXPORT Body : Imp {
    const Signature* signature = nullptr;
    ClassHead* selfClass = nullptr;              ///< The class that `self` must be a kind of; null for any.
    std::ptrdiff_t offset = 0;                   ///< For an accessor, the offset of its ivar.
    void (*destroy)(const Body* body) = nullptr; ///< Null for a permanent body.
    mutable std::atomic<std::uint32_t> references{1};

    void retain() const noexcept {
        if (destroy)
            references.fetch_add(1, std::memory_order_relaxed);
    }
    void release() const noexcept {
        if (destroy && references.fetch_sub(1, std::memory_order_acq_rel) == 1)
            destroy(this);
    }
};

struct BoundClosure : Imp {
    const Body* body;
    Selector selector;
};

template <class F, class R, class Self, bool ReceivesSelector, class... P> struct Closure : Body {
    using Object = std::remove_cvref_t<Self>;

    explicit Closure(F given) : callable(std::move(given)) {
        function = reinterpret_cast<Function>(&call);
        signature = &detail::signature<Decayed<R>, Decayed<P>...>;
        destroy = [](const Body* body) { delete static_cast<const Closure*>(body); };
        // Every object is a Root, though no class has Root for its superclass.
        if constexpr (DeclaredClass<Object>)
            if constexpr (!std::is_same_v<typename Object::CarobSuper, Instance>)
                selfClass = Class::of<Object>().head();
    }

    static decltype(auto) selfFrom(Instance* self) {
        if constexpr (DeclaredClass<Object>)
            return static_cast<Object&>(*self);
        else
            return Id(self).as<Object>();
    }

    static Decayed<R> call(const Imp* imp, Instance* self, AbiArgument<Decayed<P>>... arguments) {
        const auto& bound = *static_cast<const BoundClosure*>(imp);
        const auto& callable = static_cast<const Closure*>(bound.body)->callable;
        if constexpr (ReceivesSelector)
            return static_cast<Decayed<R>>(
                callable(selfFrom(self), CurrentSelector{bound.selector}, fromAbiArgument<P>(arguments)...));
        else
            return static_cast<Decayed<R>>(callable(selfFrom(self), fromAbiArgument<P>(arguments)...));
    }

    std::conditional_t<ReceivesSelector, ThreadSafeCallable<F, Self, CurrentSelector, P...>,
                       ThreadSafeCallable<F, Self, P...>>
        callable;
};

template <class F, class R, class Self, class... P>
Closure<F, R, Self, false, P...>* closureType(R (*)(Self, P...));
template <class F, class R, class Self, class... P>
Closure<F, R, Self, true, P...>* closureType(R (*)(Self, CurrentSelector, P...));

template <class R, class... P> auto functionType(R (*)(P...)) -> R (*)(P...);
template <class R, class C, class... P> auto functionType(R (C::*)(P...)) -> R (*)(P...);
template <class R, class C, class... P> auto functionType(R (C::*)(P...) const) -> R (*)(P...);
template <class F> auto functionType(const F&) -> decltype(functionType(&F::operator()));

/// The function pointer type that matches a function or a lambda that is not generic.
template <class F> using FunctionTypeOf = decltype(detail::functionType(std::declval<F>()));

} // namespace detail

/// The code of a method, or nil. Copies share the code, which lives while a class or a running call refers to
/// it.
///
/// Construct one from a function or a lambda. The first parameter is the receiver: a reference to a declared
/// class, an Id, a value such as String, or a Class for a class method. A CurrentSelector may follow. A
/// `mutable` lambda is called by one thread at a time.
///
///     cls.addMethod("add:", [step](Counter& self, int x) { return self.total() + x * step; });
class CAROB_EXPORT Implementation {
public:
    Implementation() = default;
    Implementation(const detail::Body* body, Selector selector) noexcept : body_(body), selector_(selector) {}

    template <class F, class Closure = std::remove_pointer_t<
                           decltype(detail::closureType<F>(detail::FunctionTypeOf<F>()))>>
    Implementation(F callable)
        : body_(detail::IntrusivePtr<const detail::Body>::adopt(new Closure(std::move(callable)))) {}

    /// Calls the code without lookup or hooks. A CurrentSelector parameter receives the selector under which
    /// the implementation was found.
    /// Errors: nilValue; typeMismatch if the receiver is of another class; as send().
    template <class R = void, class... A> R call(Receiver self, A&&... arguments) const {
        const Caller caller(*this, self, detail::signature<R, detail::Sent<A>...>);
        return detail::Abi<R, detail::AbiArgument<detail::Sent<A>>...>::invoke(
            caller.imp, detail::toInstance(caller.self.word()),
            detail::toAbiArgument(detail::toSent(std::forward<A>(arguments)))...);
    }

    [[nodiscard]] MethodSignature signature() const noexcept {
        return MethodSignature(body_ ? body_->signature : nullptr);
    }
    [[nodiscard]] bool isNil() const noexcept { return !body_; }
    explicit operator bool() const noexcept { return !isNil(); }
    [[nodiscard]] const detail::Body* body() const noexcept { return body_.get(); }

    friend bool operator==(const Implementation& a, const Implementation& b) noexcept {
        return a.body() == b.body();
    }

private:
    /// Validates a call, and selects an Imp that accepts the caller's types.
    struct CAROB_EXPORT Caller : detail::Adapter {
        Caller(const Implementation& implementation, Receiver receiver, const detail::Signature& types);

        detail::IntrusivePtr<const detail::Body> body;
        Selector selector;
        const detail::Signature& signature;
        Id self;
        const detail::Imp* imp = this;
    };

    detail::IntrusivePtr<const detail::Body> body_;
    Selector selector_;
};

} // namespace carob
