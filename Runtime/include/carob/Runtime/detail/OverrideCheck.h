#pragma once

/// \file
/// The compile-time check behind the `override` argument of CAROB_METHOD.

#include <carob/Runtime/Method.h>
#include <carob/Runtime/Property.h>
#include <carob/Runtime/detail/ClassAccess.h>

namespace carob::detail {

/// How closely an inherited member matches a method, in ascending order.
enum class OverrideMatch { none, sameSelector, sameSignature };

/// A selector with its decayed types.
template <FixedString Name, bool IsClassMethod, class R, class... A> struct MethodKey {};

template <FixedString Name, bool IsClassMethod, class R, class... A, FixedString OtherName,
          bool IsOtherClassMethod, class OtherR, class... OtherA>
consteval OverrideMatch matchKeys(MethodKey<Name, IsClassMethod, R, A...>,
                                  MethodKey<OtherName, IsOtherClassMethod, OtherR, OtherA...>) {
    if (Name.view() != OtherName.view() || IsClassMethod != IsOtherClassMethod)
        return OverrideMatch::none;
    return std::is_same_v<R(A...), OtherR(OtherA...)> ? OverrideMatch::sameSignature
                                                      : OverrideMatch::sameSelector;
}

template <bool IsClassMethod, class Tag, class R, class... P>
consteval auto makeMethodKey(const MethodCore<Tag, R, P...>*) {
    return MethodKey<MethodCore<Tag, R, P...>::selector, IsClassMethod, Decayed<R>, Decayed<P>...>();
}

/// The key of a Method or a ClassMethod. Only the latter is a constant.
template <class M>
using KeyOfMethod = decltype(makeMethodKey<std::is_const_v<M>>(static_cast<typename M::Core*>(nullptr)));

/// Matches `Key` against the methods that the member with the tag `Tag` defines.
template <class Key, class Tag> consteval OverrideMatch matchMember() {
    using M = std::remove_pointer_t<decltype(Tag::getMemberType())>;
    if constexpr (AnyProperty<M>) {
        using T = typename M::Value;
        const OverrideMatch getter = matchKeys(Key(), MethodKey<Tag::label, false, T>());
        if (getter != OverrideMatch::none || !M::hasGeneratedSetter)
            return getter;
        return matchKeys(Key(), MethodKey<setterName(Tag::label), false, void, T>());
    } else if constexpr (requires { M::Core::selector; }) {
        return matchKeys(Key(), KeyOfMethod<M>());
    } else {
        return OverrideMatch::none;
    }
}

/// Returns the match of the nearest class, starting at `T`, that defines the selector of `Key`.
template <class Key, class T> consteval OverrideMatch matchInherited() {
    if constexpr (std::is_same_v<T, Instance>) {
        return OverrideMatch::none;
    } else {
        constexpr OverrideMatch match = []<class... Tags>(TagList<Tags...>*) consteval {
            OverrideMatch best = OverrideMatch::none;
            for (const OverrideMatch candidate : {best, matchMember<Key, Tags>()...})
                best = candidate > best ? candidate : best;
            return best;
        }(decltype(ClassAccess::getMemberTags<T>())());
        if constexpr (match != OverrideMatch::none)
            return match;
        else
            return matchInherited<Key, typename T::CarobSuper>();
    }
}

template <class M, class Super>
inline constexpr bool isSelectorInherited = matchInherited<KeyOfMethod<M>, Super>() != OverrideMatch::none;

template <class M, class Super>
inline constexpr bool hasMismatchedTypes =
    matchInherited<KeyOfMethod<M>, Super>() == OverrideMatch::sameSelector;

} // namespace carob::detail
