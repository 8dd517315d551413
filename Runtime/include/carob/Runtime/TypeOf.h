#pragma once

/// \file
/// The descriptor of a given C++ type.

#include <carob/Runtime/detail/RecordOperations.h>

namespace carob {

namespace detail {

template <class T> constexpr void describeLifetime(Type& type) {
    type.isTrivial = std::is_trivially_copyable_v<T>;
    type.size = sizeof(T);
    type.alignment = alignof(T);
    if constexpr (std::is_destructible_v<T> && !std::is_abstract_v<T> && !DeclaredClass<T>) {
        type.destroy = Lifetime<T>::destroy;
        if constexpr (std::is_default_constructible_v<T>)
            type.construct = Lifetime<T>::construct;
        if constexpr (isCopyable<T>())
            type.copy = Lifetime<T>::copy;
        if constexpr (std::is_move_constructible_v<T>)
            type.move = Lifetime<T>::move;
        if constexpr (PropertyType<T>)
            type.moveAssign = Lifetime<T>::moveAssign;
    }
}

template <class T> constexpr void describeParts(Type& type) {
    using enum TypeKind;
    constexpr TypeKind kind = shapeOf<T>();
    if constexpr (kind == enumeration) {
        type.element = &TypeDescriptor<std::underlying_type_t<T>>::value;
        if constexpr (requires { TraitsOf<T>::cases; })
            type.cases = namedValues<T>;
    } else if constexpr (kind == optional || kind == sequence || kind == set) {
        type.container = &containerOperations<T>;
        type.element = &TypeDescriptor<ElementOf<T>>::value;
    } else if constexpr (kind == map) {
        type.container = &containerOperations<T>;
        type.key = &TypeDescriptor<typename T::key_type>::value;
        type.element = &TypeDescriptor<typename T::mapped_type>::value;
    } else if constexpr (kind == object || kind == weak) {
        type.object = &objectOperations<T>;
    } else if constexpr (kind == timePoint || kind == duration) {
        type.element = &TypeDescriptor<typename T::rep>::value;
        type.period = {T::period::num, T::period::den};
    } else if constexpr (kind == record) {
        type.fields = {fieldTable<T>.fields, fieldTable<T>.count};
        if constexpr (StructType<T>) {
            type.structName = alternativeName<T>.view();
            for (const RecordField& field : type.fields)
                type.hasFieldAttributes |= !field.attributes.empty();
        }
    } else if constexpr (kind == represented) {
        static_assert(checkPropertyType<RepresentationOf<T>>(),
                      "carob: TypeTraits::encode must return a property type");
        type.element = &TypeDescriptor<RepresentationOf<T>>::value;
        type.representation = &representationOperations<T>;
    }
}

template <class T> constexpr Type describeType() {
    Type type{.kind = shapeOf<T>(), .info = &typeid(T)};
    if constexpr (!std::is_void_v<T>) {
        describeLifetime<T>(type);
        if constexpr (PropertyType<T>) {
            static_assert(std::is_default_constructible_v<T> && std::is_move_assignable_v<T>,
                          "carob: a property type must be default-constructible and movable");
            type.form = formOf<T>();
            type.attributes = getTypeAttributes<T>();
            describeParts<T>(type);
        } else if constexpr (std::is_pointer_v<T>) {
            if constexpr (std::is_scalar_v<std::remove_pointer_t<T>> ||
                          std::is_void_v<std::remove_pointer_t<T>>)
                type.element = &TypeDescriptor<std::remove_cv_t<std::remove_pointer_t<T>>>::value;
        } else if constexpr (shapeOf<T>() < TypeKind::selector) {
            type.kind = TypeKind::opaque;
        }
    }
    return type;
}

template <class T> constinit const Type TypeDescriptor<T>::value = describeType<T>();

} // namespace detail

/// Returns the descriptor of `T`.
template <class T> [[nodiscard]] constexpr const Type& typeOf() noexcept {
    return detail::TypeDescriptor<T>::value;
}

namespace detail {

/// Returns the descriptor of `T`. It is a compile error if a member or an alternative of `T` is unsupported.
template <class T> [[nodiscard]] constexpr const Type& getCheckedType() noexcept {
    (void)checkPropertyType<T>();
    return typeOf<T>();
}

} // namespace detail

} // namespace carob
