#pragma once

/// \file
/// The calling convention. A method is a function `R(const Imp*, Instance* self, AbiArgument<A>...)`, where
/// `R` and each `A` are decayed types. Scalars are passed by value, and every other type as an Argument.

#include <carob/Runtime/TypeOf.h>

#include <cstring>

namespace carob::detail {

using Function = void (*)();

/// A callable. It is passed to its own function, so that a subclass can carry state.
struct Imp {
    Function function = nullptr;
};

/// What the method may do to an argument.
enum class Passing : std::uintptr_t { constant, modifiable, expiring };

/// An argument that is passed by reference.
struct Argument {
    void* address;
    Passing passing;
};

/// The types of a method or a send. Never freed.
struct Signature {
    const Type* result;
    std::span<const Type* const> arguments;

    /// The function that packs a typed call's arguments for an Adapter. Null in a parsed signature.
    Function (*packer)();

    /// Calls `imp`, which has this signature, and builds its result in raw storage. Null in a parsed
    /// signature.
    void (*call)(const Imp* imp, Instance* self, const Argument* arguments, void* result);
};

/// An Imp for any signature: the signature's packer passes it the arguments as an array.
struct Adapter : Imp {
    /// Builds the result in raw storage, or throws.
    void (*handle)(const Adapter& adapter, Instance* self, Argument* arguments, void* result) = nullptr;
};

template <class T> struct DecayedOf {
    using Type = T;
};
template <> struct DecayedOf<const char*> {
    using Type = std::string;
};
template <> struct DecayedOf<std::string_view> {
    using Type = std::string;
};
template <> struct DecayedOf<std::nullptr_t> {
    using Type = Id;
};

/// The type that a signature records for a parameter or result declared as `T`.
template <class T> using Decayed = typename DecayedOf<std::decay_t<T>>::Type;

template <class T> struct AbiArgumentOf {
    using Type = std::conditional_t<std::is_arithmetic_v<T>, T, Argument>;
};
template <class T>
    requires std::is_enum_v<T>
struct AbiArgumentOf<T> {
    using Type = std::underlying_type_t<T>;
};

/// The ABI type in which the decayed type `T` is passed.
template <class T> using AbiArgument = typename AbiArgumentOf<T>::Type;

/// Converts a value of a decayed type to its ABI type. The result may refer to `value`.
template <class T>
[[gnu::always_inline]] inline AbiArgument<std::remove_cvref_t<T>> toAbiArgument(T&& value) noexcept {
    using Value = std::remove_cvref_t<T>;
    if constexpr (std::is_same_v<AbiArgument<Value>, Argument>) {
        constexpr Passing passing = std::is_const_v<std::remove_reference_t<T>> ? Passing::constant
                                    : std::is_lvalue_reference_v<T>             ? Passing::modifiable
                                                                                : Passing::expiring;
        return {const_cast<Value*>(__builtin_addressof(value)), passing};
    } else {
        return static_cast<AbiArgument<Value>>(value);
    }
}

/// Forwards `value` if it is a `To`, and otherwise constructs a `To` from it.
template <class To, class From> [[gnu::always_inline]] inline decltype(auto) toDecayed(From&& value) {
    if constexpr (std::is_same_v<std::remove_cvref_t<From>, To>)
        return std::forward<From>(value);
    else
        return To(std::forward<From>(value));
}

CAROB_EXPORT [[noreturn]] void throwBadPassing(const Type& type, Passing needed);

/// Converts an ABI argument for a parameter that is declared as `P`.
template <class P>
[[gnu::always_inline]] inline decltype(auto) fromAbiArgument(AbiArgument<Decayed<P>> argumentValue) {
    using Value = Decayed<P>;
    constexpr bool modifies = std::is_lvalue_reference_v<P> && !std::is_const_v<std::remove_reference_t<P>>;
    if constexpr (!std::is_same_v<AbiArgument<Value>, Argument>) {
        static_assert(!modifies, "carob: a method gets numbers by value; to change one, take a pointer");
        return static_cast<Value>(argumentValue);
    } else if constexpr (std::is_same_v<std::decay_t<P>, const char*>) {
        return getValueAt<const Value>(argumentValue.address).c_str();
    } else if constexpr (modifies) {
        if (argumentValue.passing == Passing::constant) [[unlikely]]
            throwBadPassing(typeOf<Value>(), Passing::modifiable);
        return getValueAt<Value>(argumentValue.address);
    } else if constexpr (std::is_lvalue_reference_v<P> || !std::is_same_v<std::decay_t<P>, Value>) {
        return getValueAt<const Value>(argumentValue.address);
    } else {
        if (argumentValue.passing == Passing::expiring)
            return Value(std::move(getValueAt<Value>(argumentValue.address)));
        if constexpr (isCopyable<Value>())
            return Value(getValueAt<const Value>(argumentValue.address));
        else
            throwBadPassing(typeOf<Value>(), Passing::expiring);
    }
}

/// The code that depends only on ABI types, so that many signatures share it.
template <class R, class... W> struct Abi {
    using Pointer = R (*)(const Imp*, Instance*, W...);

    [[gnu::always_inline]] static R invoke(const Imp* imp, Instance* self, W... arguments) {
        return reinterpret_cast<Pointer>(imp->function)(imp, self, arguments...);
    }

    template <class One> static Argument packOne(One& argumentValue) noexcept {
        if constexpr (std::is_same_v<One, Argument>)
            return argumentValue;
        else
            return {&argumentValue, Passing::expiring};
    }

    template <class One> static One unpackOne(const Argument& argument) noexcept {
        One argumentValue;
        std::memcpy(&argumentValue, std::is_same_v<One, Argument> ? &argument : argument.address,
                    sizeof argumentValue);
        return argumentValue;
    }

    static R pack(const Imp* imp, Instance* self, W... arguments) {
        const auto& adapter = *static_cast<const Adapter*>(imp);
        Argument packed[sizeof...(W) + 1]{packOne(arguments)...};
        if constexpr (std::is_void_v<R>) {
            adapter.handle(adapter, self, packed, nullptr);
        } else {
            alignas(R) std::byte storage[sizeof(R)];
            adapter.handle(adapter, self, packed, storage);
            const struct Built {
                R* value;
                ~Built() { value->~R(); }
            } built{std::launder(reinterpret_cast<R*>(storage))};
            return std::move(*built.value);
        }
    }

    static Function packer() { return reinterpret_cast<Function>(&pack); }

    template <std::size_t... I>
    static R unpack(const Imp* imp, Instance* self, [[maybe_unused]] const Argument* arguments,
                    std::index_sequence<I...>) {
        return invoke(imp, self, unpackOne<W>(arguments[I])...);
    }

    static void call(const Imp* imp, Instance* self, const Argument* arguments,
                     [[maybe_unused]] void* result) {
        if constexpr (std::is_void_v<R>)
            unpack(imp, self, arguments, std::index_sequence_for<W...>{});
        else
            ::new (result) R(unpack(imp, self, arguments, std::index_sequence_for<W...>{}));
    }
};

template <class... A> inline constexpr std::array<const Type*, sizeof...(A)> argumentTypes{&typeOf<A>()...};

/// The signature of decayed types `R(A...)`.
template <class R, class... A>
inline constexpr Signature signature{&typeOf<R>(), argumentTypes<A...>, Abi<R, AbiArgument<A>...>::packer,
                                     Abi<R, AbiArgument<A>...>::call};

} // namespace carob::detail
