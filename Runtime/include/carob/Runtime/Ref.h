#pragma once

/// \file
/// A typed strong reference.

#include <carob/Runtime/Handle.h>

#include <compare>
#include <string_view>
#include <type_traits>

namespace carob {

namespace detail {
CAROB_EXPORT [[noreturn, gnu::cold]] void throwNilDereference();
}

/// A strong reference to an object of class `T`, or nil. Compares and hashes by identity.
///
/// `T` may be incomplete. Errors: `->` and `*` on nil throw nilValue.
template <class T> class Ref : public Handle {
public:
    using Target = T;

    constexpr Ref() noexcept = default;
    constexpr Ref(std::nullptr_t) noexcept {}

    /// Retains `object`, which may be `this`.
    Ref(T* object) noexcept : Handle(detail::toWord(object)) {}
    Ref(detail::Adopt adopt, detail::Word word) noexcept : Handle(adopt, word) {}

    template <class U>
        requires(!std::is_same_v<U, T> && std::is_convertible_v<U*, T*>)
    Ref(Ref<U> other) noexcept : Handle(std::move(other)) {}

    [[nodiscard]] T* get() const noexcept { return static_cast<T*>(detail::toInstance(word())); }
    T* operator->() const { return &**this; }
    T& operator*() const {
        if (word() == 0) [[unlikely]]
            detail::throwNilDereference();
        return static_cast<T&>(*detail::toInstance(word()));
    }

    [[nodiscard]] bool isNil() const noexcept { return word() == 0; }
    explicit operator bool() const noexcept { return !isNil(); }

    template <class U> bool operator==(const Ref<U>& other) const noexcept { return word() == other.word(); }
    bool operator==(std::nullptr_t) const noexcept { return isNil(); }
    std::strong_ordering operator<=>(const Ref& other) const noexcept { return word() <=> other.word(); }
};

namespace detail {
template <class T> inline constexpr bool isRef = false;
template <class T> inline constexpr bool isRef<Ref<T>> = true;
} // namespace detail

} // namespace carob

template <class T> struct std::hash<carob::Ref<T>> {
    std::size_t operator()(const carob::Ref<T>& ref) const noexcept { return ref.word() >> 4U; }
};
