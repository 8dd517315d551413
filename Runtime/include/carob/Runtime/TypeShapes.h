#pragma once

/// \file
/// Classifies C++ types by TypeKind and TypeForm, whether or not their elements are property types.

#include <carob/Runtime/Type.h>
#include <carob/Runtime/Weak.h>
#include <carob/Runtime/detail/Reflection.h>
#include <carob/Runtime/detail/StandardTypes.h>

#include <vector>

namespace carob::detail {

template <class T>
using RepresentationOf = std::remove_cvref_t<decltype(TraitsOf<T>::encode(std::declval<const T&>()))>;

/// A `bool` with an address, which the elements of `std::vector<bool>` lack.
struct AddressableBool {
    bool value = false;
};

template <class T> consteval TypeForm formOf() {
    using enum TypeForm;
    if constexpr (!std::is_class_v<T> || HasExplicitTraits<T>)
        return standard;
    else if constexpr (std::is_same_v<T, std::vector<std::byte>>)
        return bytes;
    else if constexpr (isPair<T>)
        return pair;
    else if constexpr (isTuple<T>)
        return tuple;
    else if constexpr (VariantLike<T>)
        return variant;
    else if constexpr (Monostate<T>)
        return monostate;
    else if constexpr (OwningPointer<T>)
        return owningPointer;
    else if constexpr (PathLike<T>)
        return path;
    else
        return CalendarDateLike<T> ? calendarDate : standard;
}

template <class T> consteval TypeKind shapeOf() {
    using enum TypeKind;
    if constexpr (std::is_void_v<T>)
        return none;
    else if constexpr (HasExplicitRepresentation<T>)
        return represented;
    else if constexpr (HasExplicitFields<T>)
        return record;
    else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, AddressableBool>)
        return boolean;
    else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8)
        return std::is_signed_v<T> ? signedInteger : unsignedInteger;
    else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>)
        return floatingPoint;
    else if constexpr (std::is_enum_v<T>)
        return enumeration;
    else if constexpr (std::is_pointer_v<T>)
        return pointer;
    else if constexpr (std::is_same_v<T, std::string>)
        return string;
    else if constexpr (std::is_same_v<T, Selector>)
        return selector;
    else if constexpr (std::is_same_v<T, Class>)
        return classObject;
    else if constexpr (std::is_base_of_v<Handle, T>)
        return object;
    else if constexpr (std::is_base_of_v<WeakHandle, T>)
        return weak;
    else if constexpr (isOptional<T> || OwningPointer<T>)
        return optional;
    else if constexpr (isVector<T> || isArray<T> || NoncontiguousSequence<T>)
        return sequence;
    else if constexpr (UniqueKeyed<T>)
        return MapLike<T> ? map : set;
    else if constexpr (SystemTimeLike<T>)
        return timePoint;
    else if constexpr (DurationLike<T>)
        return duration;
    else if constexpr (PathLike<T> || CalendarDateLike<T>)
        return represented;
    else if constexpr (formOf<T>() != TypeForm::standard || requires { typename DefaultTraits<T>::Fields; })
        return record;
    else
        return opaque;
}

template <class T> struct ElementTypeOf {
    using Type = typename T::value_type;
};
template <OwningPointer T> struct ElementTypeOf<T> {
    using Type = typename T::element_type;
};

/// The element of an optional, a sequence or a set.
template <class T> using ElementOf = typename ElementTypeOf<T>::Type;

/// Returns a TypeList of the types that a container, a variant or a tuple holds. It is empty for other types.
template <class T> consteval auto listElementTypes() {
    using enum TypeKind;
    constexpr TypeKind shape = shapeOf<T>();
    if constexpr (shape == map)
        return TypeList<typename T::key_type, typename T::mapped_type>();
    else if constexpr (shape == optional || shape == sequence || shape == set)
        return TypeList<ElementOf<T>>();
    else if constexpr (shape == record && formOf<T>() != TypeForm::standard && !Monostate<T>)
        return typename TemplateArguments<T>::List();
    else
        return TypeList<>();
}

/// A record that has Fields, from TypeTraits or from reflection.
template <class T>
concept StructType = shapeOf<T>() == TypeKind::record && formOf<T>() == TypeForm::standard;

template <class T, auto Pointer>
using FieldType = std::remove_reference_t<decltype(std::declval<T&>().*Pointer)>;

template <class T, class... A> constexpr std::span<const Attribute> expandAttributes(Attributes<A...>) {
    return attributesOf<T, A...>();
}

/// Returns the attributes of the type `T` itself.
template <class T> constexpr std::span<const Attribute> getTypeAttributes() {
    if constexpr (requires { typename TypeTraits<T>::Attributes; })
        return expandAttributes<T>(typename TypeTraits<T>::Attributes());
    else if constexpr (requires { typename TraitsOf<T>::Attributes; })
        return expandAttributes<T>(typename TraitsOf<T>::Attributes());
    else
        return {};
}

/// Returns the value of the ArchiveName among `attributes`, or else `declaredName`.
constexpr std::string_view getStoredName(std::span<const Attribute> attributes,
                                         std::string_view declaredName) noexcept {
    for (const Attribute& attribute : attributes)
        if (attribute.name == "archiveName")
            return attribute.value;
    return declaredName;
}

} // namespace carob::detail

namespace carob {

/// \cond
template <class A> struct TypeTraits<std::vector<bool, A>> {
    static std::vector<detail::AddressableBool> encode(const std::vector<bool, A>& bits) {
        std::vector<detail::AddressableBool> contents;
        contents.reserve(bits.size());
        for (const bool bit : bits)
            contents.push_back({bit});
        return contents;
    }
    static std::vector<bool, A> decode(const std::vector<detail::AddressableBool>& contents) {
        std::vector<bool, A> bits;
        bits.reserve(contents.size());
        for (const detail::AddressableBool cell : contents)
            bits.push_back(cell.value);
        return bits;
    }
};
/// \endcond

} // namespace carob
