#pragma once

/// \file
/// The fields in the descriptors of structs, tuples and variants.

#include <carob/Runtime/detail/TypeOperations.h>

namespace carob::detail {

template <class T, auto Pointer> void* getFieldAddress(const void* record) {
    return __builtin_addressof(getValueAt<T>(record).*Pointer);
}

/// Instantiating this for an unsupported `Member` is a compile error that shows the field's `Name`.
template <FixedString Name, class Member> struct CheckedField {
    static_assert(checkPropertyType<Member>(),
                  "carob: a field in this carob::TypeTraits has a type that needs carob::TypeTraits too");
};

/// Appends the description of a field. A Transient field of an unsupported type has none.
template <class T, FixedString Name, auto Pointer, class... A>
constexpr void appendField(RecordField* fields, std::size_t& count, Field<Name, Pointer, A...>) {
    using Member = FieldType<T, Pointer>;
    constexpr bool isTransient = (std::is_same_v<A, Transient> || ...);
    static_assert(!((std::is_same_v<A, ReadOnly> || std::is_same_v<A, Copy> || std::is_same_v<A, Atomic> ||
                     std::is_same_v<A, Dynamic>) ||
                    ...),
                  "carob: ReadOnly, Copy, Atomic and Dynamic need accessors, which a struct's field lacks");
    if constexpr (PropertyType<Member>) {
        RecordField& field = fields[count++];
        field = {Name.view(), &TypeDescriptor<Member>::value, getFieldAddress<T, Pointer>, Name.view()};
        if constexpr (sizeof...(A) != 0) {
            field.attributes = attributesOf<Member, A...>();
            field.storedName = getStoredName(field.attributes, field.name);
            field.isTransient = isTransient;
        }
    } else if constexpr (!isTransient) {
        (void)sizeof(CheckedField<Name, Member>);
    }
}

template <std::size_t Capacity> struct FieldTable {
    RecordField fields[Capacity + 1]{};
    std::size_t count = 0;
};

template <class T, class... F> consteval FieldTable<sizeof...(F)> describeStructFields(Fields<F...>) {
    FieldTable<sizeof...(F)> table;
    (appendField<T>(table.fields, table.count, F()), ...);
    return table;
}

template <std::size_t Index>
inline constexpr ConstantText<20> indexName = [] {
    ConstantText<20> text;
    std::size_t scale = 1;
    while (Index / scale >= 10)
        scale *= 10;
    for (; scale != 0; scale /= 10)
        text += std::string_view("0123456789").substr(Index / scale % 10, 1);
    return text;
}();

template <class T, std::size_t Index, class Element> consteval RecordField describeTupleElement() {
    const std::string_view name = !isPair<T> ? indexName<Index>.view() : Index == 0 ? "first" : "second";
    return {
        name, &TypeDescriptor<Element>::value,
        [](const void* tuple) -> void* { return __builtin_addressof(std::get<Index>(getValueAt<T>(tuple))); },
        name};
}

CAROB_EXPORT [[noreturn]] void throwCannotClearAlternative();

/// Describes the variant `V` as an optional that is engaged if the variant holds the alternative at `Index`.
template <class V, std::size_t Index, class Element> struct AlternativeView {
    static constexpr ContainerOperations operations{
        .size = [](const void* v) -> std::size_t { return getValueAt<V>(v).index() == Index ? 1 : 0; },
        .clear =
            [](void* v) {
                if (getValueAt<V>(v).index() == Index)
                    throwCannotClearAlternative();
            },
        .elements = [](const void* v) -> void* {
            return getValueAt<V>(v).index() == Index ? __builtin_addressof(get<Index>(getValueAt<V>(v)))
                                                     : nullptr;
        },
        .append = [](void* v) -> void* {
            return __builtin_addressof(getValueAt<V>(v).template emplace<Index>());
        },
    };
    static constexpr Type type{.kind = TypeKind::optional,
                               .isTrivial = std::is_trivially_copyable_v<Element>,
                               .info = &typeid(AlternativeView),
                               .container = &operations,
                               .element = &TypeDescriptor<Element>::value};
};

template <class T> constexpr std::span<const Attribute> getAlternativeAttributes() {
    if constexpr (shapeOf<T>() == TypeKind::optional)
        return getAlternativeAttributes<ElementOf<T>>();
    else
        return getTypeAttributes<T>();
}

inline void* getVariantAddress(const void* variant) {
    return const_cast<void*>(variant);
}

template <class V, std::size_t Index, class Element> consteval RecordField describeAlternative() {
    const std::string_view name = alternativeName<Element>.view();
    return {name, &AlternativeView<V, Index, Element>::type, getVariantAddress, name,
            getAlternativeAttributes<Element>()};
}

template <class T, class... E, std::size_t... Index>
consteval FieldTable<sizeof...(E)> describeElements(TypeList<E...>, std::index_sequence<Index...>) {
    if constexpr (VariantLike<T>)
        return {{describeAlternative<T, Index, E>()...}, sizeof...(E)};
    else
        return {{describeTupleElement<T, Index, E>()...}, sizeof...(E)};
}

template <class T> consteval auto describeFields() {
    if constexpr (StructType<T>)
        return describeStructFields<T>(typename TraitsOf<T>::Fields());
    else
        return describeElements<T>(listElementTypes<T>(),
                                   std::make_index_sequence<decltype(listElementTypes<T>())::size>());
}

template <class T> inline constexpr auto fieldTable = describeFields<T>();

} // namespace carob::detail
