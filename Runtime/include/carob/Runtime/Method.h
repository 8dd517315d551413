#pragma once

/// \file
/// The members that the method macros declare.

#include <carob/Runtime/detail/ClassDescription.h>

namespace carob {

namespace detail {

template <class T>
concept ObjectPointer = std::is_pointer_v<T> && requires { typename std::remove_pointer_t<T>::CarobSelf; };

/// The code that instance and class methods share. `Tag::label` is the complete selector if
/// `Tag::isCompleteSelector`, and otherwise its base name.
template <class Tag, class R, class... P> struct MethodCore {
    using Result = Decayed<R>;

    static constexpr auto selector = methodName<Tag::isCompleteSelector ? 0 : sizeof...(P)>(Tag::label);
    static_assert(countColons(selector.view()) == sizeof...(P),
                  "carob: a selector has one colon for each argument");
    static_assert(!(ObjectPointer<P> || ...),
                  "carob: a method takes an object as a Ref or an Id, not as a pointer");

    [[gnu::always_inline]] static Result sendFrom(ClassHead* cls, Instance* self, P&&... arguments) {
        return dispatchFrom<Result>(cls, site<selector, Result, Decayed<P>...>, self,
                                    toAbiArgument(toDecayed<Decayed<P>>(std::forward<P>(arguments)))...);
    }

    [[gnu::always_inline]] static Result send(Instance* self, P&&... arguments) {
        return sendFrom(Header::isa(*self).load(std::memory_order_acquire), self,
                        std::forward<P>(arguments)...);
    }

    static ClassHead* superclass() { return getSuperclassForSend(Class::of<typename Tag::Owner>().head()); }

    template <auto Body> static Result run(const Imp*, Instance* self, AbiArgument<Decayed<P>>... arguments) {
        if constexpr (std::is_member_function_pointer_v<decltype(Body)>)
            return static_cast<Result>(
                (static_cast<typename Tag::Owner&>(*self).*Body)(fromAbiArgument<P>(arguments)...));
        else
            return static_cast<Result>(
                Body(Class(static_cast<ClassHead*>(self)), fromAbiArgument<P>(arguments)...));
    }

    template <auto Body> static void describe(ClassDescription& description) {
        description.addMethod(selector.view(), signature<Result, Decayed<P>...>,
                              reinterpret_cast<Function>(&run<Body>),
                              !std::is_member_function_pointer_v<decltype(Body)>);
    }
};

} // namespace detail

/// The member that CAROB_METHOD declares. It takes no space. Calling it sends the message.
template <class Tag, class Signature> class Method;

/// \cond
template <class Tag, class R, class... P> class Method<Tag, R(P...)> {
public:
    using Core = detail::MethodCore<Tag, R, P...>;

    Method(const Method&) = delete;

    [[gnu::always_inline]] detail::Decayed<R> operator()(P... arguments) {
        return Core::send(detail::getMemberOwner<Tag>(this), std::forward<P>(arguments)...);
    }

    /// Runs the superclass's method, with its hooks.
    detail::Decayed<R> super(P... arguments) {
        return Core::sendFrom(Core::superclass(), detail::getMemberOwner<Tag>(this),
                              std::forward<P>(arguments)...);
    }

private:
    friend typename Tag::Owner; // The receiver is computed from `this`, so only the owner constructs one.
    Method() = default;
};

template <class Tag, class R, class... P> class Method<Tag, R(P...) const> {
public:
    using Core = detail::MethodCore<Tag, R, P...>;

    Method(const Method&) = delete;

    [[gnu::always_inline]] detail::Decayed<R> operator()(P... arguments) const {
        return Core::send(detail::getMemberOwner<Tag>(this), std::forward<P>(arguments)...);
    }

    detail::Decayed<R> super(P... arguments) const {
        return Core::sendFrom(Core::superclass(), detail::getMemberOwner<Tag>(this),
                              std::forward<P>(arguments)...);
    }

private:
    friend typename Tag::Owner;
    Method() = default;
};
/// \endcond

/// The static member that CAROB_CLASS_METHOD declares. Calling it sends the message to the declaring class.
template <class Tag, class Signature> class ClassMethod;

/// \cond
template <class Tag, class R, class... P> class ClassMethod<Tag, R(P...)> {
public:
    using Core = detail::MethodCore<Tag, R, P...>;

    detail::Decayed<R> operator()(P... arguments) const {
        return Core::send(Class::of<typename Tag::Owner>().head(), std::forward<P>(arguments)...);
    }

    /// Runs the superclass's class method, for the class `self`.
    detail::Decayed<R> super(Class self, P... arguments) const {
        return Core::sendFrom(Class(Core::superclass()).metaclass().head(),
                              &detail::requireInstance(self, "send to super"), std::forward<P>(arguments)...);
    }
};
/// \endcond

} // namespace carob
