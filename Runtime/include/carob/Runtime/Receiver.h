#pragma once

/// \file
/// The parameter type for any object.

#include <carob/Runtime/Handle.h>

#include <concepts>

namespace carob {

/// The parameter type for "any object": a Ref, an Id, a value, a Class, `this` or `*this`.
/// It does not retain the object, so use it only as a parameter.
class Receiver {
public:
    constexpr Receiver(std::nullptr_t) noexcept {}
    Receiver(const Handle& handle) noexcept : word_(handle.word()) {}
    Receiver(const Instance* instance) noexcept : word_(detail::toWord(instance)) {}
    Receiver(const Instance& instance) noexcept : Receiver(&instance) {}

    /// Converts a stored property that holds an object.
    template <class P>
        requires std::derived_from<typename P::Value, Handle> && (P::isReadInPlace)
    Receiver(const P& property) noexcept : Receiver(property()) {}

    [[nodiscard]] bool isNil() const noexcept { return word_ == 0; }
    [[nodiscard]] detail::Word word() const noexcept { return word_; }

    /// Returns the allocated object; null for nil and for an immediate, such as a small number.
    [[nodiscard]] Instance* instance() const noexcept {
        return detail::isImmediate(word_) ? nullptr : detail::toInstance(word_);
    }

private:
    detail::Word word_ = 0;
};

namespace detail {

/// A member that CAROB_PROPERTY or CAROB_COMPUTED declares.
template <class P>
concept AnyProperty = requires { P::isReadInPlace; };

/// Returns the allocated object, for an operation that needs identity. `action` follows "cannot" in the
/// error.
/// Errors: nilValue for nil; unsupported for an immediate.
CAROB_EXPORT Instance& requireInstance(Receiver object, const char* action);

} // namespace detail
} // namespace carob
