#pragma once

/// \file
/// A reference to any object.

#include <carob/Runtime/Class.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/Ref.h>

#include <expected>

namespace carob {

/// Converts a C++ value to an object and back, with `static Id box(const T&)` and `static T unbox(const
/// Id&)`. Foundation specializes it for every property type.
template <class T> struct Boxing;

namespace detail {

/// A class that has a CAROB_CLASS, or inherits one.
template <class T>
concept DeclaredClass = std::is_base_of_v<Instance, T>;

/// A handle that is never nil, such as String or Array. Its type has `static Class classObject()`, and
/// `static T from(const Id&)`, which throws typeMismatch or nilValue.
template <class T>
concept ValueHandle = std::is_base_of_v<Handle, T> && requires { T::classObject(); };

template <class T>
concept Boxable = !std::is_convertible_v<const T&, Receiver> && requires { &Boxing<T>::box; };

/// Retains `object` after checking that it is a kind of `cls`. An immediate is copied to an allocated object.
/// Nil gives nil. Errors: typeMismatch.
CAROB_EXPORT Word retainAsKindOf(Receiver object, Class cls);

/// Casts `object` to a Class; nil gives nil. Errors: typeMismatch if it is not a class object.
CAROB_EXPORT Class asClass(Receiver object);

} // namespace detail

/// A strong reference to any object, or nil. With Foundation, any property type converts to one.
class CAROB_EXPORT Id : public Handle {
public:
    constexpr Id() noexcept = default;
    constexpr Id(detail::Adopt adopt, detail::Word word) noexcept : Handle(adopt, word) {}

    Id(const Id&) noexcept = default;
    Id(Id&&) noexcept = default;
    Id& operator=(const Id&) & noexcept = default;
    Id& operator=(Id&&) & noexcept = default;

    /// Assigning to a temporary, as in `array[0] = 9`, would store nothing.
    void operator=(const Id&) && = delete; // To change a collection's element, call set() or replace().

    /// Converts a handle, an object, a pointer to an object, a class or `nullptr`.
    template <class T>
        requires std::is_convertible_v<const T&, Receiver>
    Id(const T& object) noexcept : Handle(Receiver(object).word()) {}

    template <class T> Id(Ref<T>&& object) noexcept : Handle(std::move(object)) {}

    template <detail::Boxable T> Id(const T& value) : Id(Boxing<T>::box(value)) {}

    [[nodiscard]] bool isNil() const noexcept { return word() == 0; }

    /// Whether the object's class is `T` or a subclass. `T` is a declared class or a value type such as
    /// String.
    template <class T> [[nodiscard]] bool is() const {
        if constexpr (detail::ValueHandle<T>)
            return classOf(*this).isSubclassOf(T::classObject());
        else
            return classOf(*this).isSubclassOf(Class::of<T>());
    }

    /// Converts the value to `T`. `as<Student>()` and `as<Ref<Student>>()` both return a `Ref<Student>`.
    /// Errors: typeMismatch unless the conversion is lossless; nilValue for nil if `T` cannot be nil.
    template <class T> [[nodiscard]] auto as() const {
        if constexpr (std::is_same_v<T, Id>)
            return *this;
        else if constexpr (std::is_same_v<T, Class>)
            return detail::asClass(*this);
        else if constexpr (detail::isRef<T>)
            return as<typename T::Target>();
        else if constexpr (detail::DeclaredClass<T>)
            return Ref<T>(detail::Adopt{}, detail::retainAsKindOf(*this, Class::of<T>()));
        else if constexpr (detail::ValueHandle<T>)
            return T::from(*this);
        else
            return Boxing<T>::unbox(*this);
    }

    /// Converts the value as as() does, and returns a `std::expected` of the result or of the Error that as()
    /// would throw. To test only the class, is() is faster.
    template <class T> [[nodiscard]] auto tryAs() const {
        using Result = std::expected<decltype(as<T>()), Error>;
        try {
            return Result(std::in_place, as<T>());
        } catch (const Error& error) {
            return Result(std::unexpect, error);
        }
    }

    /// Returns the word without releasing its reference, and sets this handle to nil.
    [[nodiscard]] detail::Word leakWord() noexcept { return exchangeWord(0); }
};

} // namespace carob
