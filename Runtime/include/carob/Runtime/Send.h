#pragma once

/// \file
/// Sending messages.

#include <carob/Runtime/FixedString.h>
#include <carob/Runtime/detail/Signature.h>

namespace carob {

namespace detail {

/// A selector with the types that a sender uses. Its address is the cache key, so a hit has checked the
/// types too, and a call site needs neither a static initialiser nor a guard. Never freed.
struct Site {
    std::string_view name;
    const Signature* signature;
    std::uint32_t bucket;
};

template <FixedString Name, class R, class... A>
inline constexpr Site site{Name.view(), &signature<R, A...>, hashName(Name.view()) % bucketCount};

/// A Site for a selector known only at run time.
struct DynamicSite : Site {
    const DynamicSite* next;
};

CAROB_EXPORT const Site& addSite(Selector selector, const Signature& signature);

inline const Site& siteFor(Selector selector, const Signature& signature) {
    for (const DynamicSite* existing = selector.data().sites.load(std::memory_order_acquire); existing;
         existing = existing->next)
        if (existing->signature == &signature)
            return *existing;
    return addSite(selector, signature);
}

/// Searches the second-level cache and then the class hierarchy. Never null: with no method, the Imp
/// forwards.
CAROB_EXPORT const Imp* lookUpUncached(ClassHead* cls, const Site& site);

/// Returns the Imp that instances of `cls` run for `site`, which is callable with the site's signature.
[[gnu::always_inline]] inline const Imp* lookUp(ClassHead* cls, const Site& site) {
    const Bucket& bucket = cls->cache[site.bucket];
    if (bucket.key.load(std::memory_order_acquire) == &site) [[likely]]
        return bucket.imp.load(std::memory_order_acquire);
    return lookUpUncached(cls, site);
}

template <class R, class... W>
[[gnu::noinline]] R dispatchUncached(ClassHead* cls, const Site& site, Instance* self, W... arguments) {
    return Abi<R, W...>::invoke(lookUpUncached(cls, site), self, arguments...);
}

/// Runs the method that `cls` has for the site.
template <class R, class... W>
[[gnu::always_inline]] inline R dispatchFrom(ClassHead* cls, const Site& site, Instance* self,
                                             W... arguments) {
    // The miss makes the call too, so that a hit need not keep the arguments across a lookup.
    const Bucket& bucket = cls->cache[site.bucket];
    if (bucket.key.load(std::memory_order_acquire) != &site) [[unlikely]]
        return dispatchUncached<R>(cls, site, self, arguments...);
    return Abi<R, W...>::invoke(bucket.imp.load(std::memory_order_acquire), self, arguments...);
}

template <class R, class... W>
[[gnu::always_inline]] inline R dispatch(const Site& site, Instance* self, W... arguments) {
    return dispatchFrom<R>(Header::isa(*self).load(std::memory_order_acquire), site, self, arguments...);
}

/// Returns an allocated object that is equal to `immediate`.
CAROB_EXPORT Id materialize(Word immediate);
CAROB_EXPORT [[noreturn]] void throwNoResultFromNil(const Site& site);

/// Returns the class at which a send to super from `cls` starts. Errors: invalidState in a root class.
CAROB_EXPORT ClassHead* getSuperclassForSend(ClassHead* cls);

template <class R, class... W>
[[gnu::noinline]] R dispatchToWord(const Site& site, Word word, W... arguments) {
    if (word != 0)
        return dispatch<R>(site, toInstance(materialize(word).word()), arguments...);
    if constexpr (std::is_void_v<R> || std::is_default_constructible_v<R>)
        return R();
    else
        throwNoResultFromNil(site);
}

template <class R, class... W>
[[gnu::always_inline]] inline R dispatchTo(const Site& site, Receiver receiver, W... arguments) {
    if (isInstance(receiver.word())) [[likely]]
        return dispatch<R>(site, toInstance(receiver.word()), arguments...);
    return dispatchToWord<R>(site, receiver.word(), arguments...);
}

template <class T> struct SentOf {
    using Type = Decayed<T>;
};
template <class T>
    requires requires { typename T::CarobSelf; }
struct SentOf<T*> {
    using Type = Ref<T>;
};
template <> struct SentOf<char*> {
    using Type = std::string;
};
template <AnyProperty P> struct SentOf<P> {
    using Type = typename P::Value;
};

/// The type that a sender's argument is sent as: a string for text, a Ref for `this`, and its value for a
/// property.
template <class T> using Sent = typename SentOf<std::decay_t<T>>::Type;

/// Converts a sender's argument to its Sent type.
template <class T> [[gnu::always_inline]] inline decltype(auto) toSent(T&& argument) {
    if constexpr (AnyProperty<std::decay_t<T>>)
        return argument();
    else
        return toDecayed<Sent<T>>(std::forward<T>(argument));
}

template <FixedString Name, std::size_t Count> consteval void checkArity() {
    static_assert(countColons(Name.view()) == Count, "carob: a selector has one colon for each argument");
}

/// Sends with packed arguments of the site's types, and builds the result in raw storage.
CAROB_EXPORT void dispatchPacked(const Site& site, Instance& self, Argument* arguments, void* result);

} // namespace detail

/// Sends a message: `send<"greet:", std::string>(person, "Wang")`. A send to nil returns `R()`.
///
/// If the method's types differ from the sender's, values are converted losslessly.
/// Errors: typeMismatch if a conversion would be lossy; unrecognizedSelector; any exception from the method.
template <FixedString Name, class R = void, class... A>
[[gnu::always_inline]] inline R send(Receiver receiver, A&&... arguments) {
    detail::checkArity<Name, sizeof...(A)>();
    return detail::dispatchTo<R>(detail::site<Name, R, detail::Sent<A>...>, receiver,
                                 detail::toAbiArgument(detail::toSent(std::forward<A>(arguments)))...);
}

/// Sends a message whose selector is known only at run time.
template <class R = void, class... A> R send(Receiver receiver, Selector selector, A&&... arguments) {
    return detail::dispatchTo<R>(detail::siteFor(selector, detail::signature<R, detail::Sent<A>...>),
                                 receiver,
                                 detail::toAbiArgument(detail::toSent(std::forward<A>(arguments)))...);
}

/// Sends a message to `self`, starting the search above `cls`.
/// Errors: as send(); invalidArgument unless `self` is a kind of `cls`.
template <class R = void, class... A>
R sendSuper(Class cls, Receiver self, Selector selector, A&&... arguments) {
    const Id receiver(detail::Adopt{}, detail::retainAsKindOf(self, cls));
    return detail::dispatchFrom<R>(detail::getSuperclassForSend(cls.head()),
                                   detail::siteFor(selector, detail::signature<R, detail::Sent<A>...>),
                                   &detail::requireInstance(receiver, "send to super"),
                                   detail::toAbiArgument(detail::toSent(std::forward<A>(arguments)))...);
}

/// Sends a message whose selector and arguments are known only at run time. The arguments are unboxed to the
/// method's types, and the result is boxed; it is nil for `void`. Errors: as send().
CAROB_EXPORT Id sendBoxed(Receiver receiver, Selector selector, std::span<const Id> arguments = {});

} // namespace carob
